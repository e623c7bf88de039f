#include "reports/schema.h"

_Static_assert(sizeof(size_t) == sizeof(uint64_t), "FIELD_NUMBER serves both types");

/* A row for a member of the struct that OWNER names. The JSON key is the member's name. */
#define FIELD(member, ...)                                                                         \
    { .name = #member, .offset = offsetof(OWNER, member), .type = __VA_ARGS__ }
#define RECORD(name, ...)                                                                          \
    static const schema_field name##_fields[] = {__VA_ARGS__};                                     \
    static const schema_record name = {sizeof(OWNER), name##_fields, FC_COUNT(name##_fields)}

/* A verdict decides the exit code, so one that is misspelt must not read as harmless. */
static const char *const check_verdicts[] = {"pass", "fail", "known", "unavailable", NULL};
static const char *const replay_verdicts[] = {"pass", "fail", "unavailable", NULL};
static const char *const cost_verdicts[] = {"same", "faster", "slower", "inconclusive", NULL};

/* clang-format off */
#define OWNER fc_place
RECORD(place,
    FIELD(name, FIELD_NAME),
    FIELD(line, FIELD_NUMBER),
    FIELD(file, FIELD_STRING),
    FIELD(module, FIELD_STRING),
    FIELD(offset, FIELD_NUMBER, .sparse = true),
    FIELD(is_instruction, FIELD_FLAG, .sparse = true),
    FIELD(within, FIELD_NUMBER, .sparse = true));
#undef OWNER

#define OWNER fc_call
RECORD(call,
    FIELD(shape, FIELD_STRING, .required = true),
    FIELD(skip, FIELD_NUMBER),
    FIELD(count, FIELD_COUNT),
    FIELD(api, FIELD_STRING),
    FIELD(times, FIELD_NUMBER, .sparse = true));
#undef OWNER

#define OWNER fc_finding
RECORD(finding,
    FIELD(subject, FIELD_STRING, .required = true),
    FIELD(family, FIELD_STRING),
    FIELD(fault, FIELD_STRING, .required = true),
    FIELD(group, FIELD_NUMBER, .sparse = true),
    FIELD(call, FIELD_INLINE, .record = &call),
    FIELD(after, FIELD_LIST, .record = &call),
    FIELD(kinds, FIELD_STRINGS),
    FIELD(apis, FIELD_STRINGS),
    FIELD(depth, FIELD_NUMBER),
    FIELD(shrunk_from, FIELD_NUMBER),
    FIELD(expected, FIELD_LISTING, .record = &place),
    FIELD(actual, FIELD_LISTING, .record = &place),
    FIELD(where, FIELD_LIST, .record = &place),
    FIELD(detail, FIELD_STRING),
    FIELD(hint, FIELD_STRING),
    FIELD(output, FIELD_STRING),
    FIELD(program, FIELD_STRING),
    FIELD(reproduce, FIELD_STRING),
    FIELD(trait, FIELD_STRING),
    FIELD(known, FIELD_FLAG),
    FIELD(shared, FIELD_FLAG),
    FIELD(note, FIELD_STRING),
    FIELD(link, FIELD_STRING));
#undef OWNER

#define OWNER fc_kind_result
RECORD(kind_result,
    FIELD(kind, FIELD_STRING, .required = true),
    FIELD(result, FIELD_STRING, .required = true));
#undef OWNER

#define OWNER fc_figure
RECORD(figure,
    FIELD(api, FIELD_STRING),
    FIELD(name, FIELD_STRING, .required = true),
    FIELD(about, FIELD_STRING, .required = true),
    FIELD(fault, FIELD_STRING),
    FIELD(where, FIELD_LIST, .record = &place),
    FIELD(value, FIELD_NUMBER),
    FIELD(unit, FIELD_STRING),
    FIELD(is_peak, FIELD_FLAG, .sparse = true));
#undef OWNER

#define OWNER fc_check
RECORD(check,
    FIELD(subject, FIELD_STRING, .required = true),
    FIELD(family, FIELD_STRING),
    FIELD(version, FIELD_STRING),
    FIELD(cases, FIELD_NUMBER),
    FIELD(failed, FIELD_NUMBER),
    FIELD(verdict, FIELD_STRING, .required = true, .choices = check_verdicts),
    FIELD(reason, FIELD_STRING),
    FIELD(optional, FIELD_FLAG),
    FIELD(headline, FIELD_FLAG),
    FIELD(limited, FIELD_NUMBER),
    FIELD(skipped, FIELD_NUMBER),
    FIELD(planned, FIELD_NUMBER, .sparse = true),
    FIELD(deepest, FIELD_NUMBER),
    FIELD(notes, FIELD_STRINGS),
    FIELD(apis, FIELD_STRINGS),
    FIELD(kinds, FIELD_LIST, .record = &kind_result),
    FIELD(figures, FIELD_LIST, .record = &figure));
#undef OWNER

#define OWNER fc_omission
RECORD(omission,
    FIELD(subject, FIELD_STRING),
    FIELD(what, FIELD_STRING, .required = true),
    FIELD(cases, FIELD_NUMBER));
#undef OWNER

#define OWNER fc_gone
RECORD(gone,
    FIELD(subject, FIELD_STRING, .required = true),
    FIELD(fault, FIELD_STRING, .required = true),
    FIELD(kinds, FIELD_STRINGS));
#undef OWNER

#define OWNER fc_replay
RECORD(replay,
    FIELD(name, FIELD_STRING, .required = true),
    FIELD(subject, FIELD_STRING),
    FIELD(title, FIELD_STRING),
    FIELD(link, FIELD_STRING),
    FIELD(basis, FIELD_STRING),
    FIELD(expected, FIELD_STRING),
    FIELD(got, FIELD_STRING),
    FIELD(verdict, FIELD_STRING, .required = true, .choices = replay_verdicts),
    FIELD(optional, FIELD_FLAG));
#undef OWNER

#define OWNER fc_column
RECORD(column,
    FIELD(subject, FIELD_STRING, .required = true),
    FIELD(fault, FIELD_STRING),
    FIELD(trait, FIELD_STRING),
    FIELD(answer, FIELD_LISTING, .record = &place));
#undef OWNER

#define OWNER fc_difference
RECORD(difference,
    FIELD(call, FIELD_INLINE, .record = &call),
    FIELD(truth, FIELD_LISTING, .record = &place),
    FIELD(columns, FIELD_LIST, .record = &column));
#undef OWNER

#define OWNER fc_timing
RECORD(timing,
    FIELD(subject, FIELD_STRING, .required = true),
    FIELD(family, FIELD_STRING),
    FIELD(call, FIELD_INLINE, .record = &call),
    FIELD(window, FIELD_STRING),
    FIELD(depth, FIELD_NUMBER),
    FIELD(wrong, FIELD_STRING),
    FIELD(ns, FIELD_FIGURE),
    FIELD(ns_low, FIELD_FIGURE),
    FIELD(ns_high, FIELD_FIGURE),
    FIELD(ns_per_frame, FIELD_FIGURE),
    FIELD(allocations, FIELD_FIGURE),
    FIELD(bytes, FIELD_FIGURE),
    FIELD(median_ns, FIELD_FIGURE),
    FIELD(p99_ns, FIELD_FIGURE),
    FIELD(max_ns, FIELD_FIGURE),
    FIELD(timer_ns, FIELD_FIGURE),
    FIELD(first_ns, FIELD_FIGURE),
    FIELD(process_ns, FIELD_FIGURE),
    FIELD(process_error_ns, FIELD_FIGURE),
    FIELD(bare_process_ns, FIELD_FIGURE),
    FIELD(iterations, FIELD_NUMBER),
    FIELD(threads, FIELD_NUMBER),
    FIELD(rank, FIELD_NUMBER),
    FIELD(tied, FIELD_FLAG));
#undef OWNER

#define OWNER fc_growth
RECORD(growth,
    FIELD(subject, FIELD_STRING, .required = true),
    FIELD(window, FIELD_STRING),
    FIELD(growth, FIELD_STRING, .required = true),
    FIELD(exponent, FIELD_FIGURE));
#undef OWNER

#define OWNER fc_comparison
RECORD(comparison,
    FIELD(base, FIELD_STRING),
    FIELD(head, FIELD_STRING),
    FIELD(call, FIELD_INLINE, .record = &call),
    FIELD(depth, FIELD_NUMBER),
    FIELD(metric, FIELD_STRING),
    FIELD(ratio, FIELD_FIGURE),
    FIELD(ratio_low, FIELD_FIGURE),
    FIELD(ratio_high, FIELD_FIGURE),
    FIELD(verdict, FIELD_STRING, .required = true, .choices = cost_verdicts),
    FIELD(threshold, FIELD_FIGURE),
    FIELD(base_value, FIELD_FIGURE),
    FIELD(head_value, FIELD_FIGURE),
    FIELD(pairs, FIELD_NUMBER),
    FIELD(detail, FIELD_STRING));
#undef OWNER

#define OWNER fc_results
static const schema_field results_fields[] = {
    FIELD(command, FIELD_STRING),
    FIELD(version, FIELD_STRING),
    FIELD(seed, FIELD_SEED),
    FIELD(shard, FIELD_NUMBER, .sparse = true),
    FIELD(shards, FIELD_NUMBER, .sparse = true),
    FIELD(plan, FIELD_STRING),
    FIELD(interrupted, FIELD_FLAG),
    FIELD(inconclusive_passes, FIELD_FLAG, .sparse = true),
    FIELD(inconclusive_fails, FIELD_FLAG, .sparse = true),
    FIELD(machine, FIELD_FACTS),
    FIELD(notes, FIELD_STRINGS),
    FIELD(gaps, FIELD_STRINGS),
    FIELD(omissions, FIELD_LIST, .record = &omission),
    FIELD(checks, FIELD_LIST, .record = &check),
    FIELD(findings, FIELD_LIST, .record = &finding),
    FIELD(limits, FIELD_LIST, .record = &finding),
    FIELD(gone, FIELD_LIST, .record = &gone),
    FIELD(replays, FIELD_LIST, .record = &replay),
    FIELD(differences, FIELD_LIST, .record = &difference),
    FIELD(timings, FIELD_LIST, .record = &timing),
    FIELD(growths, FIELD_LIST, .record = &growth),
    FIELD(comparisons, FIELD_LIST, .record = &comparison)};
/* clang-format on */

const schema_record results_schema = {sizeof(OWNER), results_fields, FC_COUNT(results_fields)};
