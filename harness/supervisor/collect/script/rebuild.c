#include "supervisor/collect/script/rebuild.h"
#include "reports/shared/listings.h"
#include "reports/shared/words.h"
#include "supervisor/check/check.h"
#include "supervisor/results/groups.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/text.h"

enum { MOST_REBUILDS = 24, KINDS_WORTH_PAIRING = 8 };

/* One miscount is a wrong start in one window, and a wrong end in another. */
static bool is_same_sort(const fc_finding *a, const fc_finding *b) {
    return text_equal(a->fault, b->fault) || (fc_fault_is_named(a->fault, FC_CLASS_WRONG_ANSWER) &&
                                              fc_fault_is_named(b->fault, FC_CLASS_WRONG_ANSWER));
}

static bool explains(const fc_finding *found, const fc_finding *failure) {
    bool has_kinds = true;
    FC_EACH (kind, found->stack.kinds)
        has_kinds &= text_list_contains(&failure->stack.kinds, text_split(*kind, ":").items[0]);
    bool has_api = false;
    FC_EACH (api, failure->apis)
        has_api |= text_list_contains(&found->apis, *api);
    return has_kinds && has_api && is_same_sort(found, failure);
}

static const char *entry_at(const fc_listing *listing, size_t index) {
    return listing->past_end               ? "past-the-end"
           : index < listing->places.count ? listings_place(&listing->places.items[index])
                                           : "nothing";
}

static const char *what_the_script_showed(const fc_finding *failure) {
    const fc_listing *expected = &failure->expected, *actual = &failure->actual;
    const char *query = words_query(&failure->call);
    if (!actual->present)
        return keep_format("There, %s ended in a %s.", query, failure->fault);
    size_t at = 0;
    while (at < fc_min(expected->places.count, actual->places.count) &&
           text_equal(entry_at(expected, at), entry_at(actual, at)))
        at++;
    return keep_format("There, %s gave %s in place of %s.", query, entry_at(actual, at),
                       entry_at(expected, at));
}

static const char *kinds_of(const fc_finding *finding) {
    return text_join(&finding->stack.kinds, " ");
}

static const fc_finding *explanation(const fc_findings *all, const fc_finding *failure) {
    FC_EACH (found, *all)
        if (explains(found, failure))
            return found;
    return NULL;
}

static fc_finding with_place(fc_finding found, const fc_finding *failure) {
    found.site = failure->site;
    found.stack.shrunk_from = failure->depth;
    found.detail =
        keep_format("%s%s%s The same kinds of frame show this.", found.detail ? found.detail : "",
                    found.detail ? " " : "", what_the_script_showed(failure));
    return found;
}

/* One check serves all the open failures on stacks that are like that of `first`. It reports one
 * cause for only some forms of a function, so it is repeated while it returns true. */
static bool rebuild(const subject *which, const fc_findings *failures, const fc_finding *first,
                    check_settings settings, fc_findings *findings) {
    const fc_vocabulary *vocabulary = &which->vocabulary;
    fc_findings open = {0}, kept = {0};
    FC_EACH (failure, *failures) {
        if (!text_equal(kinds_of(failure), kinds_of(first)) || explanation(findings, failure))
            continue;
        KEEP_PUSH(open, *failure);
        text_list_add_once(&settings.apis, failure->call.api);
    }
    for (size_t i = 0; i < vocabulary->kind_count; i++)
        if (!vocabulary->kinds[i].unavailable &&
            (!i || text_list_contains(&first->stack.kinds, vocabulary->kinds[i].name)))
            KEEP_PUSH(settings.frames, vocabulary->kinds[i].name);
    if (!open.count || (settings.exhaustive > 1 && settings.frames.count > KINDS_WORTH_PAIRING))
        return false;
    fc_results results = {0};
    check_subjects(&(subject_list){(subject **)&which, 1, 1}, &settings, &results);
    FC_EACH (found, results.findings) {
        const fc_finding *shown = NULL;
        FC_EACH (failure, open)
            shown = !shown && explains(found, failure) ? failure : shown;
        if (shown)
            KEEP_PUSH(kept, with_place(*found, shown));
    }
    groups_append(findings, &kept);
    FC_EACH (later, *findings)
        for (fc_finding *earlier = findings->items; earlier < later; earlier++)
            if (later->stack.kinds.count && text_equal(kinds_of(earlier), kinds_of(later)) &&
                is_same_sort(earlier, later))
                groups_join(findings, earlier, later);
    return kept.count;
}

/* With no shape, it is known by its place, as a finding in any user's program is. */
static fc_finding left_in_place(fc_finding failure) {
    failure.origin = FC_AT_SITE;
    failure.in_code.function = failure.site.name;
    failure.detail = keep_format("%s%sThe call was %s. No generated stack was found to show it.",
                                 failure.detail ? failure.detail : "", failure.detail ? " " : "",
                                 words_query(&failure.call));
    failure.stack.kinds = (fc_strings){0};
    failure.apis.count = 1;
    return failure;
}

fc_findings rebuild_failures(const subject *which, const fc_findings *failures,
                             const check_settings *given) {
    check_settings settings = {
        .seed = given->seed, .has_exhaustive = true, .has_known_faults = given->has_known_faults};
    fc_findings findings = {0}, left = {0};
    fc_strings tried = {0};
    FC_EACH (failure, *failures) {
        if (explanation(&findings, failure) || text_list_contains(&tried, kinds_of(failure)) ||
            tried.count == MOST_REBUILDS || interrupt_seen())
            continue;
        KEEP_PUSH(tried, kinds_of(failure));
        for (settings.exhaustive = 1; settings.exhaustive <= 2; settings.exhaustive++)
            while (rebuild(which, failures, failure, settings, &findings))
                continue;
    }
    FC_EACH (failure, *failures) {
        if (explanation(&findings, failure))
            continue;
        fc_finding made = left_in_place(*failure);
        made.group = left.count + 1;
        FC_EACH (other, left)
            if (is_same_sort(other, &made) && text_equal(other->apis.items[0], made.apis.items[0]))
                made.group = other->group;
        KEEP_PUSH(left, made);
    }
    groups_append(&findings, &left);
    return findings;
}
