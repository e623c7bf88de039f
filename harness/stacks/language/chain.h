/* Turning a shape into source code, and knowing which frames that code must show. */
#ifndef FRAMECHECK_LANGUAGE_CHAIN_H
#define FRAMECHECK_LANGUAGE_CHAIN_H

#include "stacks/language/interpreter.h"

/* A frame that the generator knows to be on the stack. */
typedef struct {
    char name[24]; /* Empty for a block, a lambda or the top level, whose labels vary. */
    uint32_t line; /* 0 where it varies between versions. */
} landmark;

typedef FC_LIST(landmark) landmark_list;

typedef struct {
    text source;
    landmark_list landmarks; /* Outermost first. */
    uint32_t leaf_first_line, leaf_last_line;
} chain;

/* What runs in the innermost frame. */
typedef struct {
    const char *code;
    const char *define;  /* The function that `code` calls, if the leaf needs one; or null. */
    const char *heading; /* The program's first lines. */
    bool stands_alone;
} chain_leaf;

chain chain_build(const interpreter *self, const fc_shape *shape, const chain_leaf *leaf);
void chain_free(chain *built);

/* The generated function that a label names, such as "m3" in "Object#m3"; null if it is another,
 * or a block within one. */
const char *chain_generated_name(const char *label);

#endif
