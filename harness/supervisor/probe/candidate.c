#include "supervisor/probe/candidate.h"
#include "core/shapes/shapes.h"
#include "support/keep.h"

fc_call candidate_call(const fc_vocabulary *vocabulary, const candidate *of) {
    return (fc_call){.shape = keep_block(shape_format(vocabulary, &of->shape)),
                     .skip = of->query.skip,
                     .count = of->query.count,
                     .api = of->query.api ? vocabulary->apis[of->query.api].name : NULL,
                     .times = 1};
}

candidate candidate_from(const trial *made, size_t query) {
    return (candidate){shape_copy(&made->shape), made->queries.items[query]};
}
