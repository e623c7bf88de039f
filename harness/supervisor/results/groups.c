#include "supervisor/results/groups.h"
#include "reports/shared/grouping.h"
#include "support/keep.h"

size_t groups_renumber(fc_findings *findings) {
    size_t *firsts = grouping_firsts(findings), count = 0;
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].group)
            findings->items[i].group = firsts[i] == i ? ++count : findings->items[firsts[i]].group;
    free(firsts);
    return count;
}

void groups_append(fc_findings *to, const fc_findings *from) {
    fc_findings added = {0};
    FC_EACH (finding, *from)
        PUSH(added, *finding);
    groups_renumber(&added);
    size_t taken = groups_renumber(to);
    FC_EACH (finding, added) {
        finding->group += finding->group ? taken : 0;
        KEEP_PUSH(*to, *finding);
    }
    free(added.items);
}

void groups_join(fc_findings *findings, fc_finding *kept, const fc_finding *dropped) {
    const fc_finding former = *dropped;
    if (!kept->group)
        kept->group = former.group;
    FC_EACH (finding, *findings)
        if (fc_same_group(finding, &former))
            finding->group = kept->group;
}
