/* --crash-log, which stands in for --shape. */
#ifndef FRAMECHECK_CRASH_LOG_FLAG_H
#define FRAMECHECK_CRASH_LOG_FLAG_H

/* Says on standard error what it read. Bad input ends the program. */
const char *shape_of_crash_log(const char *path);

#endif
