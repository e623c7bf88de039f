/* Code whose table is registered at run time, as a JIT does. */
#include "registered.h"
#include "fixtures/native/modules.h"
#include <dlfcn.h>
#include <link.h>

/* libgcc takes a list of entries, and LLVM's libunwind just one. This table is both. */
static void register_with_each_library(void *table) {
    /* glibc's backtrace loads it only when first called. */
    dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL);
    for (const struct link_map *each = _r_debug.r_map; each; each = each->l_next) {
        void *library = dlopen(each->l_name, RTLD_NOW | RTLD_NOLOAD);
        void (*add)(void *) = library ? (void (*)(void *))dlsym(library, "__register_frame") : NULL;
        Dl_info about;
        struct link_map *owner = NULL;
        if (add && dladdr1((void *)add, &about, (void **)&owner, RTLD_DL_LINKMAP) && owner == each)
            add(table);
    }
}

native_copies registered_frames(fc_link link, fc_problem *problem) {
    static native_copies frames;
    (void)link;
    if (!frames && (frames = native_module_symbol("registered", "frames", NULL, problem)))
        register_with_each_library(native_module_symbol("registered", "table", NULL, problem));
    return frames;
}
