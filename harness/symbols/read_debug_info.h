/* What read-debug-info and its caller agree on. */
#ifndef FRAMECHECK_SYMBOLS_READ_DEBUG_INFO_H
#define FRAMECHECK_SYMBOLS_READ_DEBUG_INFO_H

/* In place of a name, where something is written that libdw cannot decode. That is no fault of the
 * information, and so no excuse for a subject. */
#define DEBUG_INFO_NOT_READ "(not read)"

#endif
