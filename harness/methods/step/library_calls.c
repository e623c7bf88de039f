#include "methods/step/library_calls.h"
#include "platform/context.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Nothing else in the worker calls strverscmp, so its first call goes through the loader. */
static int compare_versions(const void *left, const void *right) {
    return strverscmp(left, right);
}

void library_calls_make(void) {
    char versions[3][16] = {"1.10", "1.2"};
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    snprintf(versions[2], sizeof *versions, "1.%d",
             (getpgrp() > 0) + (context_stack_pointer() != NULL));
    qsort(versions, 3, sizeof *versions, compare_versions);
    __asm__ volatile("" : : "r"(strlen(versions[0])));
}
