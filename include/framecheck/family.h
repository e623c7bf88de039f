/* A family builds stacks, knows their truth, and puts queries to a subject.
 *
 * Families live in the worker process, which opens one subject in its life. Everything else
 * (generation, judging, shrinking, isolation, timing, reports) is the engine's, and reaches a
 * family only through this interface. */
#ifndef FRAMECHECK_FAMILY_H
#define FRAMECHECK_FAMILY_H

#include "framecheck/results.h"
#include "framecheck/shape.h"
#include <stdatomic.h>
#include <unistd.h>

/* The limits that a subject admits to; see framecheck_traits. */
typedef struct {
    bool needs_frame_pointers, needs_unwind_tables, call_site_addresses;
    size_t max_depth; /* 0 for none. */
} fc_traits;

typedef struct fc_activity fc_activity;

/* The subject to open. With neither library nor path, only the vocabulary is wanted. */
typedef struct {
    const char *family;   /* The name by which the family was asked for, or null. */
    void *library;        /* A plug-in or library, from dlopen with RTLD_LOCAL. */
    const char *symbol;   /* A backtrace(3)-style function in it, or null for a plug-in. */
    const char *path;     /* The library's file, or the interpreter's. */
    fc_strings arguments; /* For an interpreter. */
    const char *capture;  /* For an interpreter: a file that defines the user's own API. */
    fc_traits traits;
    const char *memo;      /* What `open` left in an earlier worker for this subject, or null. */
    fc_activity *activity; /* For a family whose subject runs in a child process. */
} fc_target;

typedef struct {
    fc_vocabulary vocabulary;
    const char *version; /* Who really answers, such as "libunwind 1.6.2"; may be null. */
    const char *memo;    /* Anything dear to discover, for later workers; may be null. */
} fc_opened;

/* A backtrace, innermost first. Two entries are the same frame exactly when they are equal. */
typedef struct {
    ptrdiff_t count; /* Or FC_PAST_END. */
    const uint64_t *entries;
} fc_trace;

/* The first wrong step, in a family whose subjects walk outward, so that all that follows it is a
 * consequence. All zeroes elsewhere. */
typedef struct {
    size_t place; /* Of the first frame that was not found: from 1, at the innermost end. */
    size_t frame; /* Stands for the last that was, and is the same in every process. */
} fc_loss;

/* What one query brought. The engine compares `expected` with `actual` unless `fault` is set. */
typedef struct {
    size_t index; /* Of the query, in its order. */
    fc_trace expected, actual;
    fc_trace whole;    /* The full true backtrace, by which a wrong start is recognised. */
    fc_fault fault;    /* What no comparison shows: an overrun, an interpreter's crash. */
    const char *limit; /* A declared trait that excuses the difference, if there is one. */
    /* The difference merely repeats that of another query of this order, so it counts as failed
     * but is not shrunk. Never set when the order holds a single query. */
    bool echo;
    fc_loss loss;
    const fc_query *instead; /* The traces belong to this query, which had to be asked as well. */
    const char *detail;      /* A sentence on what happened, where the family can know it. */
    const char *hint;        /* A trait that would fit the difference. */
    const char *output;      /* What a process that the family started printed. */
} fc_outcome;

typedef enum {
    FC_ASK,   /* Put each query to the subject, and call `answered`. */
    FC_REPEAT /* Put queries[0] `times` times without judging, and call `timed` once. */
} fc_action;

typedef struct {
    fc_action action;
    const fc_query *queries;
    size_t query_count;
    uint64_t times;
    bool control; /* Repeat with an empty subject, to measure the loop itself. */
} fc_order;

typedef struct {
    double ns;      /* For all the repetitions, on the monotonic clock, and nothing else. */
    double objects; /* Objects that an interpreter allocated in them; NAN where not counted. */
} fc_cost;

/* A wait for a subject that runs in a child of the worker. The supervisor meters that process. When
 * the timeout has passed, it takes the wait back and kills the process, and the worker goes on. */
typedef struct {
    _Atomic uint64_t wait; /* Odd while the worker waits. Whoever makes it even ends the wait. */
    volatile pid_t pid;
    volatile double extra_seconds; /* Allowed on top of the timeout of one query. */
    volatile double timeout;       /* The seconds after which the supervisor ended a wait. */
} fc_child;

/* Shared with the supervising process, which ties a crash or a hang to the query named here. */
struct fc_activity {
    volatile uint64_t beat; /* Odd while the subject runs. */
    volatile uint64_t query;
    volatile pid_t thread; /* That made the latest call. */
    /* Libraries have breakpoints, which kill a thread that meets one with SIGTRAP blocked. */
    volatile bool has_breakpoints;
    fc_child child;
};

/* A family brackets every call into a subject in its own process with these two. */
static inline void fc_enter_subject(fc_activity *activity, size_t query_index) {
    static _Thread_local pid_t thread;
    activity->thread = thread = thread ? thread : gettid();
    activity->query = query_index;
    activity->beat = activity->beat + 1;
}

static inline void fc_leave_subject(fc_activity *activity) {
    activity->beat = activity->beat + 1;
}

/* Begins a wait for a child, and returns its number for fc_end_wait. */
static inline uint64_t fc_begin_wait(fc_child *child, pid_t pid, double extra_seconds) {
    child->pid = pid;
    child->extra_seconds = extra_seconds;
    return ++child->wait;
}

/* Returns false if the other side has ended this wait first. For the worker, that is a hang. */
static inline bool fc_end_wait(fc_child *child, uint64_t wait) {
    return atomic_compare_exchange_strong(&child->wait, &wait, wait + 1);
}

/* The engine's side of one stack. The family pulls orders from the innermost frame, so that no
 * frame of the engine lies between the stack and the subject. */
typedef struct fc_driver fc_driver;
struct fc_driver {
    /* False when there are no more orders, and the stack is to be torn down. */
    bool (*next)(fc_driver *driver, fc_order *order);
    /* Once for each query that the API can express, and once more for each further fault. The
     * outcome need only live for the call. */
    void (*answered)(fc_driver *driver, const fc_outcome *outcome);
    /* Null where figures are not kept. The figure need only live for the call. */
    void (*measured)(fc_driver *driver, size_t query_index, const fc_figure *figure);
    /* May be null. The subject is committing this fault, and a signal has stopped it there with
     * this ucontext_t, from which the finding gets its place. Safe in that signal's handler. */
    void (*caught)(fc_driver *driver, fc_fault fault, const void *context);
    void (*timed)(fc_driver *driver, fc_cost cost);
    fc_activity *activity;
};

typedef struct {
    const char *name;
    /* Optional. The names by which it is asked for, if it stands for several families. */
    fc_strings (*names)(void);
    const char *plugin_symbol; /* The export that marks a plug-in as this family's, or null. */
    bool (*open)(const fc_target *target, fc_opened *opened, fc_problem *problem);
    /* Builds the stack and obeys the driver. False if the stack could not be built, which is
     * never the subject's fault. */
    bool (*run)(const fc_shape *shape, fc_driver *driver, fc_problem *problem);
    /* Whether two unequal entries differ only in their line. */
    bool (*same_function)(uint64_t a, uint64_t b);
    /* Called from within `answered`. Gives a name and line, or a module and offset that the
     * supervisor resolves. Its strings need only live until the next call. */
    fc_place (*describe)(uint64_t entry);
    /* Optional. Called after `run` with the same shape: the source of a stand-alone program that
     * exits non-zero while this query goes wrong. The caller frees it. */
    char *(*program)(const fc_shape *shape, fc_query query);
} fc_family;

#endif
