/* libgcc's unwinder, which stops after an interrupted `xchg %ax, %ax; xchg` or `xchg; ret`. */
#include "framecheck.h"
#include <string.h>
#include <unwind.h>

typedef struct {
    void **out;
    size_t skip, count, written;
} window;

static _Unwind_Reason_Code take(struct _Unwind_Context *frame, void *state) {
    window *into = state;
    int interrupted = 0;
    const char *address = (const char *)_Unwind_GetIPInfo(frame, &interrupted);
    if (into->written == into->count || !address)
        return _URC_END_OF_STACK;
    if (into->skip)
        into->skip--;
    else
        into->out[into->written++] = (void *)address;
    if (interrupted &&
        (!strncmp(address, "\x66\x90\x66\x90", 4) || !strncmp(address, "\x66\x90\xc3", 3)))
        return _URC_END_OF_STACK;
    return _URC_NO_REASON;
}

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    window into = {out, skip + 1, count, 0};
    _Unwind_Backtrace(take, &into);
    return into.written;
}
