/* The variables of the libraries that were loaded for the subject, as they were after its set-up.
 */
#ifndef FRAMECHECK_AGENT_SNAPSHOT_H
#define FRAMECHECK_AGENT_SNAPSHOT_H

#include <link.h>

/* Takes those of this library, which may be null, and of all that were loaded after it. */
void snapshot_take(const struct link_map *first);
/* Puts them back, except in a library that the program has come to use too. */
void snapshot_restore(void);

#endif
