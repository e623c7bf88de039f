/* Noticing the unwind tables that a program registers for code that it generates. Only those given
 * to a shared libgcc or libunwind are seen, as they are all that a subject could see. */
#ifndef FRAMECHECK_AGENT_REGISTRATIONS_H
#define FRAMECHECK_AGENT_REGISTRATIONS_H

#include "tables/tables.h"
#include <ucontext.h>

/* Looks for the registering functions in a library that is about to run. */
void registrations_find_in(const loaded_file *file, const char *soname);
/* Tells whether one of them begins at an address. */
bool registrations_are_made_at(uint64_t address);
/* Takes a thread that stands at one. Only one thread at a time may be in this, or reading rows. */
void registrations_note(const ucontext_t *at);

#endif
