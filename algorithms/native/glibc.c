/* glibc's backtrace(3), which loads libgcc's unwinder on first use. It is called with no adapter.
 */
#include <execinfo.h>
#include <framecheck.h>

const void *const framecheck_provider = (const void *)backtrace;
