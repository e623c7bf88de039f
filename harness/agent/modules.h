/* From an address in this process to its place in the log, and its row of the unwind tables. */
#ifndef FRAMECHECK_AGENT_MODULES_H
#define FRAMECHECK_AGENT_MODULES_H

#include "protocol/program_log.h"

/* Takes an address in the decoder's code, and the subject's dynamic section. They came with the
 * agent, so their destructors are not the program's own. Either may be null. */
void modules_leave_out(const void *decoder, const void *subject);

/* These two are the tracer's `see_code` and `wants`. */
void *modules_see_code(const tracer_code *code);
unsigned modules_stops_wanted(const tracer_code *code, uint64_t address, uint64_t end,
                              bool is_recheck);

logged_place modules_place_in(const tracer_code *code, uint64_t address, bool is_instruction);

/* Tells whether an address is in the agent's own code. */
bool modules_is_agents(uint64_t address);

/* Only one thread at a time may be in this, or in modules_function_at. */
logged_place modules_place_of(uint64_t address, bool is_instruction);

/* Returns the place of an instruction in any library, whether the program has run it or not. */
logged_place modules_place_of_guest(uint64_t address);

/* Returns the offset at which the table's entry for a place begins, or the code that has none. */
uint64_t modules_function_at(uint64_t address, bool is_instruction);

#endif
