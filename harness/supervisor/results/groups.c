#include "supervisor/results/groups.h"
#include "support/keep.h"

size_t groups_renumber(fc_findings *findings) {
    size_t *numbers = heap_zeroed(findings->count, sizeof *numbers), count = 0;
    for (size_t i = 0; i < findings->count; i++) {
        if (!findings->items[i].group)
            continue;
        size_t first = 0;
        while (!fc_same_group(&findings->items[first], &findings->items[i]))
            first++;
        numbers[i] = first == i ? ++count : numbers[first];
    }
    for (size_t i = 0; i < findings->count; i++)
        findings->items[i].group = numbers[i];
    free(numbers);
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
