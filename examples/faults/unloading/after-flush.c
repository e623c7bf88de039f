/* A library is unloaded, unw_flush_cache is called, and another is loaded at the same address.
 * unw_backtrace of libunwind 1.6.2 and 1.8.3 still uses the first library's rules, since that call
 * does not empty its own cache. unw_step finds main.
 *
 *     cc after-flush.c -DFRAME=8 -shared -o former.so
 *     cc after-flush.c -DFRAME=24 -shared -o successor.so
 *     cc after-flush.c -DUNW_BACKTRACE -lunwind && ./a.out  # main is lost
 *     cc after-flush.c -DUNW_STEP -lunwind && ./a.out       # main is found
 */
#ifdef FRAME

#define TEXT(number) #number
#define NUMBER(number) TEXT(number)

/* Both libraries make their call at one offset, from frames of different size. */
/* clang-format off */
__asm__(".globl calls_back\n"
        "calls_back:\n"
        ".cfi_startproc\n"
        "sub $" NUMBER(FRAME) ", %rsp\n"
        ".cfi_adjust_cfa_offset " NUMBER(FRAME) "\n"
        "movq $0, " NUMBER(FRAME) "-16(%rsp)\n"
        "call *%rdi\n"
        "add $" NUMBER(FRAME) ", %rsp\n"
        ".cfi_adjust_cfa_offset -" NUMBER(FRAME) "\n"
        "ret\n"
        ".cfi_endproc\n");
/* clang-format on */

#else
#include "../capture.h"
#include <dlfcn.h>

static void *in_main;

static void capture_through(const char *path) {
    in_main = __builtin_return_address(0);
    void *library = dlopen(path, RTLD_NOW);
    ((void (*)(void (*)(void)))dlsym(library, "calls_back"))(capture);
    dlclose(library);
    unw_flush_cache(unw_local_addr_space, 0, 0);
}

int main(void) {
    capture(); /* libunwind maps its caches now, and not where the first library has been. */
    capture_through("./former.so");
    capture_through("./successor.so");
    int lost = 1;
    for (int i = 0; i < depth; i++)
        lost &= frames[i] != in_main;
    printf("main is %s\n", lost ? "lost" : "found");
    return lost;
}
#endif
