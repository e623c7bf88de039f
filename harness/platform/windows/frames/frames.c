/* The table of kinds, and where each finds its copies. */
#include "platform/windows/frames/frames.h"
#include "fixtures/native/copies.h"
#include "fixtures/native/kinds.h"
#include "platform/windows/frames/exception.h"
#include "platform/windows/frames/stacks.h"
#include <windows.h>

#define PROBED(name, bytes)                                                                        \
    static void name(native_trail *trail) {                                                        \
        char bulk[bytes];                                                                          \
        native_enter(trail, RETURN_ADDRESS, 0)(trail);                                             \
        KEEP_LOCAL(bulk);                                                                          \
    }
#define NEAR_FRAME(name) PROBED(name, 8 << 10)
#define FAR_FRAME(name) PROBED(name, 600 << 10)
COPIES(TIMES_4, NEAR_FRAME, probed, probed_frames);
COPIES(TIMES_4, FAR_FRAME, probed_far, probed_far_frames);

/* From assembly.S. */
extern native_frame *const saved_xmm_frames[], *const chained_frames[];
extern const char jit_template[], registered_template[], template_unwind_information[];
enum { TEMPLATE_BYTES = 64, UNWIND_INFORMATION_BYTES = 8 };

static native_copies library;
static native_frame *jit[NATIVE_COPIES], *registered[NATIVE_COPIES];

#define LOADER(name)                                                                               \
    static native_copies load_##name(fc_link link, fc_problem *problem) {                          \
        (void)link, (void)problem;                                                                 \
        return name;                                                                               \
    }
LOADER(library)
LOADER(jit)
LOADER(registered)

/* The unwind information lies at the start of the page, and the copies follow it. */
static char *generate(const char *template, native_frame **frames) {
    char *page = VirtualAlloc(NULL, 4096, MEM_COMMIT | MEM_RESERVE, PAGE_EXECUTE_READWRITE);
    for (size_t i = 0; page && i < NATIVE_COPIES; i++)
        frames[i] = memcpy(page + (i + 1) * TEMPLATE_BYTES, template, TEMPLATE_BYTES);
    return page ? memcpy(page, template_unwind_information, UNWIND_INFORMATION_BYTES) : NULL;
}

static bool generate_and_register(void) {
    static RUNTIME_FUNCTION table[NATIVE_COPIES];
    for (DWORD i = 0; i < NATIVE_COPIES; i++)
        table[i] = (RUNTIME_FUNCTION){(i + 1) * TEMPLATE_BYTES, (i + 2) * TEMPLATE_BYTES, 0};
    char *page = generate(registered_template, registered);
    return page && RtlAddFunctionTable(table, NATIVE_COPIES, (DWORD64)page);
}

bool frames_prepare(fc_problem *problem) {
    HMODULE module = LoadLibraryExW(
        L"frames.dll", NULL, LOAD_LIBRARY_SEARCH_APPLICATION_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32);
    library = module ? (native_copies)(void *)GetProcAddress(module, "in_library") : NULL;
    return (library && generate(jit_template, jit) && generate_and_register()) ||
           native_cannot(problem, "the frames could not be prepared: error %lu", GetLastError());
}

#define MEMBERS(...) __VA_ARGS__
#define COMPILED(name, copies) .variants = {name##_O0, name##_O2}, .copy_count = (copies)
#define TABLE(name) .variants = {name##_frames}, .copy_count = NATIVE_COPIES
#define LOADED(loader) .load = (loader), .copy_count = NATIVE_COPIES
#define DECLARE(name) extern native_frame *const name##_O0[], *const name##_O2[]
DECLARE(plain);
DECLARE(tail);
DECLARE(inlining);
DECLARE(vla);
DECLARE(aligned);
DECLARE(big);
DECLARE(noreturn);
DECLARE(epilogues);
DECLARE(no_fp);

const native_kind native_kinds[] = {
#define KIND(about, ...) {{MEMBERS about}, __VA_ARGS__},
#include "platform/windows/kinds.inc"
};

const size_t native_kind_count = FC_COUNT(native_kinds);
