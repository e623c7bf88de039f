/* A driver builds native stacks and calls the subject on a system where the worker cannot run. They
 * speak in lines on its standard input and output. Numbers are in hexadecimal.
 *
 *     worker                    driver
 *                               hello SYSTEM
 *     load PATH                 traits WORDS, version WORDS, code BASE OFFSET BYTES NAME ..., ready
 *                               or: refused WHY, or: cannot WHY
 *     build COUNT LINK...       truth COUNT (WORD GAP-AND-FLAGS)... CHECKSUM, or: cannot WHY
 *     call SKIP COUNT           answer RESULT IS-INTACT ENTRY... CHECKSUM
 *     end
 *
 * During a call it may say "busy" and later "back"; or "dying HOW" or "overrun", of which it may
 * yet recover. Any other line, and a death or a silence that it has not announced, is put down to
 * the launcher. */
#ifndef FRAMECHECK_DRIVEN_DRIVER_H
#define FRAMECHECK_DRIVEN_DRIVER_H

#include "fixtures/native/native.h"
#include "stacks/conversation.h"
#include "subjects/loaded.h"

/* A stretch of one module's code. */
typedef struct {
    uint64_t base, offset, bytes;
    const char *name;
} driver_code;

typedef struct {
    const char *system, *traits, *version;
    FC_LIST(driver_code) code;
    conversation talk;
    fc_activity *activity;
} driver;

/* Starts it, and has it load the subject if there is one. */
bool driver_start(driver *self, const loaded_subject *subject, fc_problem *problem);

/* Does as native_stack_run, for calls into the guarded buffer. `query` is kept up to date by the
 * visitor. If the subject crashes or hangs, this ends the worker too, and tells the supervisor why.
 */
bool driver_run(driver *self, const fc_shape *shape, native_visitor *visitor,
                const volatile uint64_t *query, fc_problem *problem);

#endif
