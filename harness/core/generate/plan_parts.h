/* What a plan is made of. plan.h makes one. */
#ifndef FRAMECHECK_GENERATE_PLAN_PARTS_H
#define FRAMECHECK_GENERATE_PLAN_PARTS_H

#include "framecheck/shape.h"

typedef FC_LIST(size_t) index_list;
typedef FC_LIST(fc_query) query_list;

typedef struct {
    uint64_t seed;
    fc_effort effort; /* In place of the vocabulary's, since both sides of a gate need one plan. */
    index_list kinds, apis; /* To generate and to ask; neither is empty. */
    const char *shape;      /* Pins the stack. */
    const char *built_with; /* Pins how it is built. */
    bool has_skip, has_count;
    size_t skip, count;
    bool has_exhaustive; /* Every stack up to this depth, and nothing else. */
    size_t exhaustive;
    bool quick;
    bool may_stop_early; /* So it has a batch with every kind, which runs before all others. */
} plan_settings;

typedef enum {
    SECTION_PINNED,
    SECTION_EXHAUSTIVE, /* Every short stack, with every window. */
    SECTION_VARIANTS,   /* Each kind with each attribute and number, between plain frames. */
    SECTION_RANDOM,
    SECTION_LONG_LIFE, /* Many look-alike calls in one process, to bring out kept state. */
    SECTION_SWEEP,     /* Every depth, skip and count in a range. */
    SECTION_RUNS,      /* Runs of one kind, of every length in a range. */

    SECTION_ROUND,      /* Depths on both sides of powers of two and ten. */
    SECTION_PLAIN,      /* For an API with stacks of its own: one plain stack. */
    SECTION_KINDS,      /* Each kind, between plain frames. */
    SECTION_DEEP,       /* Long runs and repeats, the same patterns at each level of depth. */
    SECTION_DEPTHS,     /* A plain stack of every depth in a range. */
    SECTION_PACKS,      /* A stack of many links, and its parts. */
    SECTION_LIMITS,     /* The windows around one of the effort's limits. */
    SECTION_THRESHOLDS, /* Backtraces of about each round length, with windows that end there. */
    SECTION_BUILDS      /* A compiled stack with every kind, or the pinned one, in one build. */
} section;

enum { LONG_LIFE_DEPTH = 6, LONG_LIFE_CALLS = 32 }; /* Of each trial in that section. */

/* In SECTION_THRESHOLDS: a stack for each round number and its two neighbours, and the greatest
 * number that every API is asked. */
enum { THRESHOLD_SIDES = 3, THRESHOLD_FOR_EVERY_API = 1024 };

/* The trials that one worker process runs. */
typedef struct {
    section section;
    size_t level; /* 0 for shallow stacks; each later level is deeper, and waits for the last. */
    size_t depth; /* The greatest, roughly. */
    size_t first, stride, trials; /* Its trials are first, first + stride, ... of the section. */
    size_t api;                   /* The one that it asks, if that has stacks of its own; else 0. */
    size_t shallowest;            /* In SECTION_DEPTHS, the depth just before its range. */
    size_t first_variant;         /* In SECTION_PACKS, where its links begin. */
} batch;

typedef struct {
    const fc_vocabulary *vocabulary;
    plan_settings settings;
    index_list ordinary_apis; /* Those of the settings that have no stacks of their own. */
    fc_shape pinned;
    fc_shape variants;        /* Every link that may be generated. */
    fc_shape built_with;      /* The pinned choices of build, which every stack gets. */
    FC_LIST(uint64_t) builds; /* Those of SECTION_BUILDS; see builds.h. */
    size_t exhaustive_stacks;
    FC_LIST(batch) batches;
    size_t levels;
} check_plan;

/* One stack and its queries. Both lists are on the heap, and are reused from trial to trial. */
typedef struct {
    fc_shape shape;
    query_list queries;
} trial;

#endif
