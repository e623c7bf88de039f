/* The relay's side of protocol/relay.h. */
#ifndef FRAMECHECK_WORKER_RELAYING_H
#define FRAMECHECK_WORKER_RELAYING_H

/* Forks, and becomes the relay. It returns only in the child, which then has the descriptors that a
 * supervisor would have given it. */
void relaying_start(void);

#endif
