/* _Unwind_Backtrace, the unwinder behind C++ exceptions. libgcc and LLVM's libunwind both have it,
 * and this file is linked once with each. */
#include <framecheck.h>
#include <unwind.h>

const void *const framecheck_provider = (const void *)_Unwind_Backtrace;

typedef struct {
    void **out;
    size_t to_skip, room, written;
} window;

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument) {
    window *wanted = argument;
    if (wanted->to_skip > 0) {
        wanted->to_skip--;
        return _URC_NO_REASON;
    }
    wanted->out[wanted->written++] = (void *)_Unwind_GetIP(context);
    return wanted->written < wanted->room ? _URC_NO_REASON : _URC_END_OF_STACK;
}

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    if (count == 0 || skip == SIZE_MAX)
        return 0;
    /* The first frame visited is this function's. */
    window wanted = {.out = out, .to_skip = skip + 1, .room = count};
    _Unwind_Backtrace(visit_frame, &wanted);
    return wanted.written;
}
