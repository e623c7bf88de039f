/* A captured backtrace has no addresses in it, so its frames have to be dealt out to them. That
 * only decides where a fault is seen, and what it is called: no way of dealing makes a wrong one
 * right. */
#ifndef FRAMECHECK_COMPILED_WHOLE_H
#define FRAMECHECK_COMPILED_WHOLE_H

#include "stacks/compiled/stack.h"

/* Returns, on the heap, the index of each address's first frame, and then the end of the last's.
 * The frames of the C library beyond main belong to none. */
size_t *whole_deal(const compiled_stack *stack, const reading *whole);

#endif
