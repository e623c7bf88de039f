/* The rest of a program that tests one unwind rule. It calls `unusual`, a function in assembly that
 * ends in ud2, and says whether a backtrace from the signal's handler reaches main. */
#pragma once
#include "capture.h"
#include <signal.h>

#define FUNCTION(name, body)                                                                       \
    __asm__(".text\n.type " #name ", @function\n" #name ":\n.cfi_startproc\n" body                 \
            ".cfi_endproc\n.size " #name ", . - " #name "\n")

void unusual(void);
static void *return_to_main;

static void handler(int number) {
    int found = 0;
    capture();
    for (int i = 0; i < depth; i++)
        found |= frames[i] == return_to_main;
    dprintf(STDOUT_FILENO, "main is %s\n", found ? "found" : "lost");
    _exit(!found);
}

/* With no frame pointer, it is found only if the stack pointer was unwound rightly. */
__attribute__((noipa, optimize("omit-frame-pointer"))) static void caller(void) {
    return_to_main = __builtin_return_address(0);
    unusual();
    __asm__ volatile("");
}

int main(void) {
    signal(SIGILL, handler);
    caller();
    return 2;
}
