/* libunwind's unw_backtrace, which caches a simple rule for each address and falls back on unw_step
 * where one will not do. It has the form of backtrace(3), so it is called with no adapter. */
#define UNW_LOCAL_ONLY
#include <framecheck.h>
#include <libunwind.h>

/* Where there is no table it guesses, by the frame pointer. */
const char framecheck_traits[] = "needs-unwind-tables";
const void *const framecheck_provider = (const void *)unw_backtrace;

/* libunwind's manual asks its caller to do this. */
void framecheck_library_unloaded(void) {
    unw_flush_cache(unw_local_addr_space, 0, 0);
}
