/* Seeded random numbers (SplitMix64), the same on every machine. */
#ifndef FRAMECHECK_SUPPORT_RANDOM_H
#define FRAMECHECK_SUPPORT_RANDOM_H

#include "framecheck/basics.h"

typedef struct {
    uint64_t state;
} random_source;

static inline uint64_t random_next(random_source *source) {
    uint64_t bits = source->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* From 0 to bound - 1; 0 if bound is 0. */
static inline uint64_t random_below(random_source *source, uint64_t bound) {
    return (uint64_t)((__extension__(unsigned __int128) random_next(source) * bound) >> 64);
}

/* Folds a value into a hash, or a label into a seed to get an independent stream. */
static inline uint64_t random_mix(uint64_t seed, uint64_t value) {
    random_source source = {seed};
    source.state = random_next(&source) ^ value;
    return random_next(&source);
}

static inline uint64_t random_mix_bytes(uint64_t hash, const char *bytes, size_t length) {
    for (size_t i = 0; i < length; i++)
        hash = random_mix(hash, (unsigned char)bytes[i]);
    return random_mix(hash, length);
}

#endif
