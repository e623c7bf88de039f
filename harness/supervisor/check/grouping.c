#include "supervisor/check/grouping.h"

void grouping_apply(bucket *buckets, size_t count) {
    (void)buckets, (void)count;
}
