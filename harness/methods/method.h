/* A method decides when and how a capture is taken. Each is a folder here and a row in methods.c.
 *
 * A method has a stack source build the stack, asks the subject, and hands the raw answers to the
 * judge. It never compares them itself. */
#ifndef FRAMECHECK_METHODS_METHOD_H
#define FRAMECHECK_METHODS_METHOD_H

#include "stacks/source.h"

typedef struct method_variant method_variant;

/* What a method is to work on. */
typedef struct {
    const loaded_subject *subject;
    stack_source *source;
    const fc_shape *shape;
    judge *judge;
    fc_activity *activity; /* Every call into the subject must be bracketed in this. */
    /* For `ask` and `time`: the variant that is wanted. For `ask`: the query, and its index. */
    const method_variant *variant;
    fc_query query;
    size_t index;
} method_request;

/* Runs with no stack built. Returns false if the work could not be done, which is never the
 * subject's fault. */
typedef bool method_function(const method_request *request, fc_problem *problem);

/* One way to apply a method, which users name with --api. */
struct method_variant {
    fc_api api;
    /* Answers one query. It reports nothing if the variant does not apply to the shape. */
    method_function *ask;
    const void *data; /* Its meaning is the method's own. */
};

typedef struct {
    fc_method description;
    bool needs_machine_frames; /* It is not offered with a source that has none. */
    bool is_for_tools;         /* Tools are offered only such methods, and no other subject is. */
    /* These three may be null. The first adapts one of its APIs to the request's subject and
     * source, and returns whether it is offered at all. The second replaces the source's effort.
     * The last runs once, on the empty stack and with no judge, to learn whether the subject works
     * here. */
    bool (*adapt)(const method_request *request, fc_api *api);
    void (*set_effort)(fc_effort *effort);
    method_function *try_out;
    /* May be null. Returns why this subject cannot be asked so on this machine, or null. */
    const char *(*unavailable)(const loaded_subject *subject);

    /* With no variants, it has the source's own APIs. `run` obeys every order to ask. If that is
     * null, each query is answered by its variant. */
    const method_variant *variants;
    size_t variant_count;
    method_function *run;

    /* Builds the stack once, and obeys orders both to ask and to repeat one query, pulling all of
     * them on one thread. It is needed if any of its APIs can be timed. */
    method_function *time;
} method_type;

#endif
