/* --crash-log, which stands in for --shape. */
#ifndef FRAMECHECK_CLI_CRASH_LOG_FLAG_H
#define FRAMECHECK_CLI_CRASH_LOG_FLAG_H

/* Says on standard error what it read. Bad input ends the program. */
const char *crash_log_flag_shape(const char *path);

#endif
