#include "supervisor/check/summary.h"
#include "core/shapes/choices.h"
#include "core/shapes/vocabulary.h"
#include "supervisor/check/coverage.h"
#include "supervisor/isolation/sites.h"
#include "supervisor/isolation/symbols.h"
#include "supervisor/results/combine.h"
#include "supervisor/results/describe.h"
#include "supervisor/results/groups.h"
#include "supervisor/targets/targets.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/text.h"

fc_check summary_begin(const subject *which, const char *unavailable) {
    return (fc_check){.subject = which->name,
                      .family = which->family,
                      .version = which->version,
                      .summary = which->summary,
                      .target = which->target ? which->target->name : NULL,
                      .launcher = which->target ? targets_launcher(which->target) : NULL,
                      .verdict = unavailable ? FC_UNAVAILABLE : FC_PASS,
                      .reason = unavailable,
                      .optional = which->optional,
                      .headline = which->headline};
}

const char *summary_runtime(const subject *which) {
    text words = {0};
    FC_EACH (variable, which->environment)
        text_add_word(&words, *variable);
    FC_EACH (argument, which->arguments)
        text_add_word(&words, *argument);
    const char *flags = text_keep(&words);
    return which->description && *flags ? keep_format("%s, with %s", which->description, flags)
                                        : which->description;
}

/* Beside the ordinary APIs, a fault of every capture that is watched or stepped would hide which
 * kinds the subject can walk. */
static bool is_aside(const diagnosis *made) {
    const job *of = made->suspect.job;
    return of->plan.ordinary_apis.count &&
           vocabulary_method_of(of->plan.vocabulary, made->suspect.call.query.api)->has_own_stacks;
}

/* A kind is blamed for the findings that it causes, and shares those of plain frames. A compiled
 * stack has no kind alone, so there each is taken to. */
static const char *result_for_kind(size_t kind, const bucket *buckets, size_t bucket_count) {
    const char *result = "right";
    for (const bucket *each = buckets; each < buckets + bucket_count; each++) {
        FC_EACH (made, each->diagnoses) {
            if (is_aside(made))
                continue;
            const fc_shape *causes = &made->causes;
            bool shows = each->kind_shows[kind] || each->job->plan.vocabulary->choice_count;
            bool blamed = causes->count == 0 && (kind == 0 || shows);
            FC_EACH (cause, *causes)
                blamed |= cause->kind == kind && (causes->count == 1 || shows);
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
    /* A stack that could not be built ends its batch, and some kinds may then not have run. */
    for (size_t i = 0; i < of->plan.batches.count; i++)
        if (of->results[i].trouble)
            return;
    FC_EACH (kind, of->plan.settings.kinds)
        KEEP_PUSH(check->kinds, (fc_kind_result){vocabulary->kinds[*kind].name,
                                                 result_for_kind(*kind, buckets, bucket_count)});
    uint64_t built = 0;
    FC_EACH (build, of->plan.builds)
        built |= *build;
    CHOICES_EACH (kind, vocabulary) {
        const fc_kind *choice = &vocabulary->kinds[kind];
        if (built & choices_bit(vocabulary, kind))
            KEEP_PUSH(check->kinds,
                      (fc_kind_result){choice->name, result_for_kind(kind, buckets, bucket_count)});
    }
    for (size_t i = 0; i < vocabulary->kind_count && !of->settings->frames.count; i++)
        if (vocabulary->kinds[i].unavailable && !vocabulary->kinds[i].on_request)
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

/* The judge names a fault of the input where it would name a trait, and gives the site unless it is
 * one of the tables. Only a method that stops at an instruction reads those, and that is the site.
 */
static fc_finding as_input_fault(fc_finding limit) {
    limit.fault = limit.trait;
    limit.trait = NULL;
    if (fc_has_site(&limit))
        return limit;
    FC_EACH (place, limit.expected.places)
        if (place->is_instruction && !fc_has_site(&limit))
            limit.site = *place;
    limit.code =
        limit.site.module ? sites_code(&limit.site, limit.site.offset - limit.site.within) : NULL;
    limit.label = sites_label(&limit.site, limit.fault);
    return limit;
}

static void add_findings(const bucket *from, const bucket *buckets, size_t bucket_count,
                         fc_check *check, fc_results *found) {
    FC_EACH (made, from->diagnoses) {
        if (is_reported_elsewhere(made, from, buckets, bucket_count))
            continue;
        bool limit = made->suspect.status == FAILURE_LIMIT;
        if (limit && fc_fault_is_named(made->finding.trait, FC_CLASS_INPUT))
            KEEP_PUSH(found->input_faults, as_input_fault(made->finding));
        else
            KEEP_PUSH(*(limit ? &found->limits : &found->findings), made->finding);
        if (!limit && check->verdict != FC_FAIL)
            check->verdict = made->finding.shared ? FC_KNOWN : FC_FAIL;
    }
}

static void add_figures(const job *of, fc_check *check) {
    for (size_t i = 0; i < of->plan.batches.count; i++)
        FC_EACH (figure, of->results[i].figures)
            if (!of->subject->target || !text_equal(figure->unit, "ns")) /* It may be emulated. */
                results_add_figure(&check->figures, figure);
    FC_EACH (figure, check->figures)
        symbols_resolve(&figure->where);
}

void summary_add(const job *of, const bucket *buckets, size_t bucket_count, fc_results *results) {
    fc_check check = summary_begin(of->subject, of->unavailable);
    if (of->unavailable) {
        KEEP_PUSH(results->checks, check);
        return;
    }
    fc_results found = {0};
    for (const bucket *each = buckets; each < buckets + bucket_count; each++)
        add_findings(each, buckets, bucket_count, &check, &found);
    FC_EACH (finding, found.findings)
        finding->runtime = summary_runtime(of->subject);
    groups_append(&results->findings, &found.findings);
    groups_append(&results->limits, &found.limits);
    groups_append(&results->input_faults, &found.input_faults);
    add_kinds(of, buckets, bucket_count, &check);
    add_figures(of, &check);
    FC_EACH (api, of->plan.settings.apis)
        if (of->subject->vocabulary.api_count > 1)
            text_list_add_once(&check.apis, vocabulary_api_group(&of->subject->vocabulary, *api));
    results_describe_family(&of->subject->vocabulary, &check, results);
    coverage_add(of, buckets, bucket_count, &check, results);
    KEEP_PUSH(results->checks, check);
}
