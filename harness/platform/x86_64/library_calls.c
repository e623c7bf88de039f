#include "platform/make_library_calls.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* In assembly, because compilers disagree on whether a leaf keeps a frame pointer. */
int frameless_leaf(int number);
__asm__(".pushsection .text\n"
        ".type frameless_leaf, @function\n"
        "frameless_leaf:\n"
        ".cfi_startproc\n"
        "    lea 1(%rdi), %eax\n"
        "    ret\n"
        ".cfi_endproc\n"
        ".size frameless_leaf, . - frameless_leaf\n"
        ".popsection");

/* Nothing else in the worker calls strverscmp, so its first call goes through the loader. */
static int compare_versions(const void *left, const void *right) {
    return strverscmp(left, right);
}

void make_library_calls(void) {
    char versions[3][16] = {"1.10", "1.2"};
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    snprintf(versions[2], sizeof *versions, "1.%d", frameless_leaf(getpgrp() > 0));
    qsort(versions, 3, sizeof *versions, compare_versions);
    __asm__ volatile("" : : "r"(strlen(versions[0])));
}
