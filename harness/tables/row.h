/* What an unwind table says at one address. */
#ifndef FRAMECHECK_TABLES_ROW_H
#define FRAMECHECK_TABLES_ROW_H

#include "platform/registers.h"

typedef enum {
    RULE_SAME,
    RULE_UNDEFINED,
    RULE_AT_OFFSET, /* From the CFA, the caller's stack pointer. */
    RULE_IS_OFFSET,
    RULE_IN_REGISTER, /* Plus `value`. */
    RULE_AT_EXPRESSION,
    RULE_IS_EXPRESSION
} rule_kind;

/* How to find one of the caller's registers. */
typedef struct {
    uint8_t kind, base;
    uint32_t length; /* Of an expression, whose address is `value`. */
    int64_t value;
} table_rule;

typedef enum { ROW_FOUND, ROW_ABSENT, ROW_DAMAGED } row_state;

typedef struct {
    row_state state;
    uint64_t start; /* Of the function's entry; or if there is none, of the code that has none. */
    uint64_t end;   /* Of the entry, if there is one. */
    bool is_signal_frame; /* What it leads to is an instruction, and not a return address. */
    table_rule cfa, rules[REGISTERS]; /* That for PC_REGISTER gives the return address. */
    int64_t cfa_offset; /* The latest. It outlasts an expression, as hand-written tables assume. */
} table_row;

#endif
