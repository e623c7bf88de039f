#include "cli/crash_log_flag.h"
#include "supervisor/crash_log/crash_log.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/problem.h"

enum { MOST_FRAMES_SHOWN = 200 };

const char *crash_log_flag_shape(const char *path) {
    fc_problem problem;
    text bytes = {0};
    crash_log log;
    if (!file_read_bytes(path, CRASH_LOG_MOST_BYTES, &bytes, &problem))
        problem_exit_with(&problem);
    bool parsed = crash_log_parse(text_string(&bytes), bytes.count, &log, &problem);
    free(bytes.items);
    if (!parsed)
        problem_exit(FC_EXIT_BAD_INPUT, "%s: %s", path, problem.message);
    if (log.more_dumps)
        fprintf(stderr, "framecheck: the log holds several stacks; taking the first\n");
    if (log.left_out)
        fprintf(stderr, "framecheck: the log lacks %zu of its frames; going on without them\n",
                log.left_out);
    if (log.frames <= MOST_FRAMES_SHOWN)
        fprintf(stderr, "framecheck: --crash-log: the log's stack is --shape '%s'\n", log.shape);
    return keep_block(log.shape);
}
