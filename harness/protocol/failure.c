#include "protocol/failure.h"
#include "core/shapes/vocabulary.h"
#include "support/heap.h"
#include "support/random.h"

uint64_t failure_signature(const fc_vocabulary *vocabulary, const fc_shape *shape, size_t api,
                           fc_fault fault, failure_status status, bool base_ran) {
    uint64_t signature = ((uint64_t)fault * FAILURE_STATUSES + status) * 2 + base_ran;
    for (const char *at = vocabulary_api_group(vocabulary, api); *at; at++)
        signature = random_mix(signature, (unsigned char)*at);
    uint32_t *attributes = heap_zeroed(vocabulary->kind_count, sizeof *attributes);
    FC_EACH (link, *shape)
        attributes[link->kind] |= (uint32_t)link->attributes << 1 | 1;
    for (size_t kind = 0; kind < vocabulary->kind_count; kind++)
        signature = random_mix(signature, attributes[kind]);
    free(attributes);
    return signature;
}
