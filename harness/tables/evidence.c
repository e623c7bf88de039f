#include "tables/evidence.h"
#include <inttypes.h>
#include <stdio.h>

static void describe_rule(table_rule rule, char *to, size_t room) {
    static const char *const words[] = {[RULE_SAME] = "is unchanged",
                                        [RULE_UNDEFINED] = "is undefined",
                                        [RULE_AT_EXPRESSION] = "is where an expression leads",
                                        [RULE_IS_EXPRESSION] = "is an expression"};
    if (rule.kind == RULE_IN_REGISTER)
        snprintf(to, room, "is %s%+" PRId64,
                 rule.base < REGISTERS ? register_names[rule.base] : "?", rule.value);
    else if (rule.kind == RULE_AT_OFFSET || rule.kind == RULE_IS_OFFSET)
        snprintf(to, room, "is %sCFA%+" PRId64, rule.kind == RULE_AT_OFFSET ? "at " : "",
                 rule.value);
    else
        snprintf(to, room, "%s", words[rule.kind]);
}

void evidence_describe(const table_evidence *evidence, char *to, size_t room) {
    char rule[64], said[64] = "leads nowhere";
    describe_rule(evidence->rule, rule, sizeof rule);
    if (evidence->is_known)
        snprintf(said, sizeof said, "gives 0x%" PRIx64, evidence->said);
    if (evidence->row != ROW_FOUND)
        snprintf(to, room, "%s",
                 evidence->row == ROW_ABSENT
                     ? "No unwind table covers this code."
                     : "The unwind table's entry for this code is damaged.");
    else if (evidence->column == STACK_REGISTER)
        snprintf(to, room,
                 "The table says that the frame's address (CFA) %s. In truth it is %s%+" PRId64 ".",
                 rule, register_names[STACK_REGISTER], (int64_t)evidence->truth);
    else
        snprintf(to, room,
                 "The table says that the caller's %s %s, which %s. In truth it is 0x%" PRIx64 ".",
                 register_names[evidence->column], rule, said, evidence->truth);
}
