#include "supervisor/check/summary.h"
#include "core/shapes/vocabulary.h"
#include "supervisor/isolation/symbols.h"
#include "supervisor/results/combine.h"
#include "supervisor/results/describe.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/text.h"

fc_check summary_begin(const subject *which, const char *unavailable) {
    return (fc_check){.subject = which->name,
                      .family = which->family,
                      .version = which->version,
                      .verdict = unavailable ? "unavailable" : "pass",
                      .reason = unavailable,
                      .optional = which->optional,
                      .headline = which->headline};
}

static batch_result total_of(const job *of) {
    batch_result total = {0};
    for (size_t i = 0; i < of->plan.batches.count; i++) {
        const batch_result *part = &of->results[i];
        total.begun |= job_runs_batch(of, i);
        total.cases += part->cases;
        total.failed += part->failed;
        total.limited += part->limited;
        total.unmatched += part->unmatched;
        total.skipped += part->skipped;
        total.deepest = fc_max(total.deepest, part->deepest);
        total.too_slow |= part->too_slow;
        total.too_deadly |= part->too_deadly;
        total.trouble = total.trouble ? total.trouble : part->trouble;
    }
    return total;
}

/* The depth of the last level before the first that was left out or cut short; 0 if none was. */
static size_t depth_fully_checked(const job *of, size_t slow_depth) {
    size_t first_short = SIZE_MAX, depth = 1;
    for (size_t i = 0; i < of->plan.batches.count; i++) {
        const batch *part = &of->plan.batches.items[i];
        bool cut = !of->results[i].begun || of->results[i].too_slow ||
                   (part->section == SECTION_DEEP && part->depth + 16 >= slow_depth);
        if (job_runs_batch(of, i) && cut)
            first_short = fc_min(first_short, part->level);
    }
    for (size_t i = 0; i < of->plan.batches.count; i++)
        if (of->plan.batches.items[i].level < fc_max(first_short, 1))
            depth = fc_max(depth, of->results[i].deepest);
    return first_short == SIZE_MAX ? 0 : depth;
}

static void add_notes(const job *of, const batch_result *total, size_t slow_depth,
                      fc_check *check) {
    size_t depth = interrupt_seen() ? 0 : depth_fully_checked(of, slow_depth);
    check->notes = of->notes;
    if (depth) {
        check->deepest = fc_min(check->deepest, depth);
        KEEP_PUSH(check->notes,
                  keep_format("not checked beyond depth %zu: deeper stacks would take too long",
                              check->deepest));
    }
    if (total->skipped && (total->too_deadly || total->too_slow))
        KEEP_PUSH(check->notes, keep_format("some cases were left out %s",
                                            total->too_slow ? "because the subject is slow"
                                                            : "after repeated crashes or hangs"));
    if (total->unmatched)
        KEEP_PUSH(check->notes, keep_format("%zu cases did not run on %s; those were judged by the "
                                            "truth alone",
                                            total->unmatched, of->base->subject->name));
    for (size_t i = 0; of->base && i < of->base->notes.count; i++)
        if (!text_list_contains(&of->notes, of->base->notes.items[i]))
            KEEP_PUSH(check->notes,
                      keep_format("%s: %s", of->base->subject->name, of->base->notes.items[i]));
}

/* Beside the ordinary APIs, a fault of every capture that is watched or stepped would hide which
 * kinds the subject can walk. */
static bool is_aside(const diagnosis *made) {
    const job *of = made->suspect.job;
    return of->plan.ordinary_apis.count &&
           vocabulary_method_of(of->plan.vocabulary, made->suspect.call.query.api)->has_own_stacks;
}

/* A kind is blamed for the findings that it causes, and shares those of plain frames. */
static const char *result_for_kind(size_t kind, const bucket *buckets, size_t bucket_count) {
    const char *result = "right";
    for (const bucket *each = buckets; each < buckets + bucket_count; each++) {
        FC_EACH (made, each->diagnoses) {
            if (is_aside(made))
                continue;
            const fc_shape *causes = &made->causes;
            bool blamed = causes->count == 0 && (kind == 0 || each->kind_shows[kind]);
            FC_EACH (cause, *causes)
                blamed |= cause->kind == kind && (causes->count == 1 || each->kind_shows[kind]);
            if (blamed && made->suspect.status != FAILURE_LIMIT)
                return made->finding.fault;
            result = blamed ? "limit" : result;
        }
    }
    return result;
}

static void add_kinds(const job *of, const bucket *buckets, size_t bucket_count, fc_check *check) {
    const fc_vocabulary *vocabulary = &of->subject->vocabulary;
    if (of->settings->shape || of->settings->has_batch || interrupt_seen())
        return;
    FC_EACH (kind, of->plan.settings.kinds)
        KEEP_PUSH(check->kinds, (fc_kind_result){vocabulary->kinds[*kind].name,
                                                 result_for_kind(*kind, buckets, bucket_count)});
    for (size_t i = 0; i < vocabulary->kind_count && !of->settings->frames.count; i++)
        if (vocabulary->kinds[i].unavailable)
            KEEP_PUSH(check->kinds, (fc_kind_result){vocabulary->kinds[i].name, "unavailable"});
}

/* A finding that took another fault's name belongs to that fault's bucket, or else to the first. */
static bool is_reported_elsewhere(const diagnosis *made, const bucket *from, const bucket *buckets,
                                  size_t bucket_count) {
    if (made->suspect.fault == from->fault)
        return false;
    for (const bucket *each = buckets; each < buckets + bucket_count; each++)
        FC_EACH (other, each->diagnoses)
            if ((each->fault == made->suspect.fault || each < from) && diagnosis_alike(made, other))
                return true;
    return false;
}

static void add_findings(const bucket *from, const bucket *buckets, size_t bucket_count,
                         fc_check *check, fc_results *results) {
    FC_EACH (made, from->diagnoses) {
        if (is_reported_elsewhere(made, from, buckets, bucket_count))
            continue;
        bool limit = made->suspect.status == FAILURE_LIMIT;
        KEEP_PUSH(*(limit ? &results->limits : &results->findings), made->finding);
        if (!limit && !text_equal(check->verdict, "fail"))
            check->verdict = made->finding.shared ? "known" : "fail";
    }
    check->cases -= from->only_slow;
    check->failed -= from->only_slow;
    check->skipped += from->only_slow;
}

static void add_figures(const job *of, fc_check *check) {
    for (size_t i = 0; i < of->plan.batches.count; i++)
        FC_EACH (figure, of->results[i].figures)
            results_add_figure(&check->figures, figure);
    FC_EACH (figure, check->figures)
        symbols_resolve(&figure->where);
}

/* Whether the flag's APIs were put to the subject, and none of them could answer. */
static bool flag_came_to_nothing(const job *of, const char *flag) {
    size_t begun = 0, cases = 0;
    for (size_t i = 0; i < of->plan.batches.count; i++) {
        if (!text_equal(
                vocabulary_method_of(of->plan.vocabulary, of->plan.batches.items[i].api)->flag,
                flag))
            continue;
        begun += of->results[i].begun;
        cases += of->results[i].cases;
    }
    return begun && !cases && !of->settings->shards && !of->settings->has_batch &&
           !interrupt_seen();
}

static void add_gaps(const job *of, const char *trouble, fc_results *results) {
    FC_EACH (flag, of->settings->added_apis)
        if (!trouble && flag_came_to_nothing(of, *flag))
            trouble = keep_format("--%s cannot be applied to this stack", *flag);
    if (trouble)
        KEEP_PUSH(results->gaps,
                  keep_format("%s was not fully checked: %s", of->subject->name, trouble));
}

void summary_add(const job *of, const bucket *buckets, size_t bucket_count, fc_results *results) {
    fc_check check = summary_begin(of->subject, of->unavailable);
    if (of->unavailable) {
        KEEP_PUSH(results->checks, check);
        return;
    }
    batch_result total = total_of(of);
    check.cases = total.cases;
    check.failed = total.failed;
    check.limited = total.limited;
    check.skipped = total.skipped;
    check.deepest = total.deepest;
    size_t slow_depth = SIZE_MAX;
    for (const bucket *each = buckets; each < buckets + bucket_count; each++) {
        add_findings(each, buckets, bucket_count, &check, results);
        slow_depth = each->only_slow ? each->slow_depth : slow_depth;
    }
    add_notes(of, &total, slow_depth, &check);
    add_kinds(of, buckets, bucket_count, &check);
    add_figures(of, &check);
    FC_EACH (api, of->plan.settings.apis)
        if (of->subject->vocabulary.api_count > 1)
            text_list_add_once(&check.apis, vocabulary_api_group(&of->subject->vocabulary, *api));
    results_describe_family(&of->subject->vocabulary, &check, results);
    add_gaps(of, total.trouble, results);
    /* Failures with no finding were cut off by an interrupt, and are no pass either. */
    if (text_equal(check.verdict, "pass") && (check.failed || (!check.cases && total.begun))) {
        check.verdict = check.failed ? "fail" : "unavailable";
        check.reason = total.trouble   ? total.trouble
                       : check.failed  ? NULL
                       : check.skipped ? "it is too slow for this stack"
                                       : "no case ran";
    }
    KEEP_PUSH(results->checks, check);
}
