/* libgcc's unwinder, which loses a frame at instructions in one place:
 *
 *   BLIND   a condition on `module`, the file name of the interrupted code, and on `code`, its
 *           bytes. It may also crash or hang
 *   BEFORE  statements that run before each capture
 *   TRAITS  its traits, in quotes */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <framecheck.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

#ifndef BLIND
#define BLIND 0
#endif
#ifndef BEFORE
#define BEFORE
#endif
#ifdef TRAITS
const char framecheck_traits[] = TRAITS;
#endif

/* For the planted statements. */
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct {
    void **out;
    size_t skip, count, written;
} window;

static int is_blind_at(const unsigned char *code) {
    struct dl_find_object found;
    if (_dl_find_object((void *)code, &found) != 0)
        return 0;
    const char *module = found.dlfo_link_map->l_name;
    (void)module;
    return BLIND;
}

static _Unwind_Reason_Code take(struct _Unwind_Context *frame, void *state) {
    window *into = state;
    int interrupted = 0;
    void *address = (void *)_Unwind_GetIPInfo(frame, &interrupted);
    if (into->written == into->count || !address)
        return _URC_END_OF_STACK;
    if (into->skip)
        into->skip--;
    else if (!interrupted || !is_blind_at(address))
        into->out[into->written++] = address;
    return _URC_NO_REASON;
}

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    window into = {out, skip + 1, count, 0};
    BEFORE;
    _Unwind_Backtrace(take, &into);
    return into.written;
}
