/* The stack and query that a timing request names. */
#ifndef FRAMECHECK_TIMING_TIMED_CASE_H
#define FRAMECHECK_TIMING_TIMED_CASE_H

#include "core/shapes/shapes.h"
#include "core/shapes/vocabulary.h"
#include "protocol/records.h"
#include "protocol/timing.h"
#include "worker/serve.h"

typedef struct {
    fc_shape shape; /* On the heap. */
    fc_query query;
} timed_case;

/* Returns false if the shape or the API is not in the vocabulary. The caller frees the shape. */
static inline bool timed_case_read(const worker_session *session, const json_t *request,
                                   timed_case *wanted, fc_problem *problem) {
    const fc_vocabulary *vocabulary = &session->methods.vocabulary;
    fc_call call = record_decode_call(request);
    wanted->query = (fc_query){.skip = call.skip, .count = call.count};
    return vocabulary_find_api(vocabulary, call.api, &wanted->query.api, problem) &&
           shape_parse(vocabulary, call.shape, &wanted->shape, problem);
}

#endif
