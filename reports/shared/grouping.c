#include "reports/shared/grouping.h"
#include "support/keep.h"

bool grouping_is_known(const fc_finding *finding) {
    return finding->known || finding->shared;
}

static bool leads_before(const fc_finding *a, const fc_finding *b) {
    if (grouping_is_known(a) != grouping_is_known(b))
        return grouping_is_known(b);
    return a->depth < b->depth;
}

static grouping_group group_of(const fc_findings *findings, const fc_finding *first) {
    grouping_group group = {.lead = first};
    FC_EACH (finding, *findings)
        if (fc_same_group(finding, first) && leads_before(finding, group.lead))
            group.lead = finding;
    FC_EACH (finding, *findings)
        if (fc_same_group(finding, first) && finding != group.lead)
            KEEP_PUSH(group.others, finding);
    return group;
}

grouping_list grouping_of(const fc_findings *findings, bool known) {
    grouping_list groups = {0};
    FC_EACH (finding, *findings) {
        const fc_finding *first = findings->items;
        while (!fc_same_group(first, finding))
            first++;
        if (first != finding)
            continue;
        grouping_group group = group_of(findings, first);
        if (grouping_is_known(group.lead) == known)
            KEEP_PUSH(groups, group);
    }
    return groups;
}
