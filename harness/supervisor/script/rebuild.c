#include "supervisor/script/rebuild.h"
#include "core/shapes/vocabulary.h"
#include "reports/shared/listings.h"
#include "reports/shared/words.h"
#include "supervisor/check/check.h"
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
    bool has_kinds = !found->function;
    FC_EACH (kind, found->kinds)
        has_kinds &= text_list_contains(&failure->kinds, text_split(*kind, ":").items[0]);
    return has_kinds && is_same_sort(found, failure) &&
           text_list_contains(&found->apis, failure->apis.items[0]);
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

static bool rebuild(const subject *which, const fc_finding *failure, const check_settings *given,
                    fc_finding *rebuilt) {
    const fc_vocabulary *vocabulary = &which->vocabulary;
    check_settings settings = {
        .seed = given->seed, .has_exhaustive = true, .has_known_faults = given->has_known_faults};
    KEEP_PUSH(settings.apis, failure->call.api);
    for (size_t i = 0; i < vocabulary->kind_count; i++)
        if (!vocabulary->kinds[i].unavailable &&
            (!i || text_list_contains(&failure->kinds, vocabulary->kinds[i].name)))
            KEEP_PUSH(settings.frames, vocabulary->kinds[i].name);
    size_t deepest = settings.frames.count <= KINDS_WORTH_PAIRING ? 2 : 1;
    for (settings.exhaustive = 1; settings.exhaustive <= deepest; settings.exhaustive++) {
        fc_results results = {0};
        check_subjects(&(subject_list){(subject **)&which, 1, 1}, &settings, &results);
        const fc_finding *best = NULL;
        FC_EACH (found, results.findings)
            if (is_same_sort(found, failure) && (!best || text_equal(found->fault, failure->fault)))
                best = found;
        if (!best)
            continue;
        *rebuilt = *best;
        rebuilt->site = failure->site;
        rebuilt->shrunk_from = failure->depth;
        rebuilt->detail = keep_format("%s%s%s A stack of the same kinds of frame shows this.",
                                      best->detail ? best->detail : "", best->detail ? " " : "",
                                      what_the_script_showed(failure));
        return true;
    }
    return false;
}

/* With no shape, it is known by its place, as a finding in any user's program is. */
static fc_finding left_in_place(fc_finding failure) {
    failure.function = failure.site.name;
    failure.detail = keep_format("%s%sThe call was %s. No generated stack was found to show it.",
                                 failure.detail ? failure.detail : "", failure.detail ? " " : "",
                                 words_query(&failure.call));
    failure.kinds = (fc_strings){0};
    return failure;
}

fc_findings rebuild_failures(const subject *which, const fc_findings *failures,
                             const check_settings *settings) {
    fc_findings findings = {0};
    size_t rebuilds = 0;
    FC_EACH (failure, *failures) {
        bool is_explained = false;
        FC_EACH (found, findings)
            is_explained |= explains(found, failure);
        if (is_explained)
            continue;
        fc_finding made;
        if (rebuilds++ >= MOST_REBUILDS || interrupt_seen() ||
            !rebuild(which, failure, settings, &made))
            made = left_in_place(*failure);
        made.group = findings.count + 1;
        FC_EACH (found, findings)
            if (is_same_sort(found, &made) && !found->function == !made.function &&
                text_equal(text_join(&found->kinds, " "), text_join(&made.kinds, " ")) &&
                (made.kinds.count || text_equal(found->apis.items[0], made.apis.items[0])))
                made.group = found->group;
        KEEP_PUSH(findings, made);
    }
    return findings;
}
