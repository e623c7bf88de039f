/* The collector for a runtime in a user's own script or test suite. It runs each runtime once, with
 * the program's words as its arguments. */
#ifndef FRAMECHECK_COLLECT_SCRIPT_H
#define FRAMECHECK_COLLECT_SCRIPT_H

#include "supervisor/findings/collection.h"

/* The `record` of each failure. */
typedef struct {
    const char *key, *stop; /* See worker/script_failures.h. */
    fc_finding evidence;    /* Its `apis` are those that may share the fault. */
    fc_strings stack_kinds; /* The kinds of frame that the stack may hold. */
    bool is_about_one_frame;
    fc_strings frame_kinds; /* Those that may have spoilt that frame. */
    bool is_inside;         /* It is a window that is well away from the outer end. */
} script_record;

collector script_collect;

#endif
