/* The agent's side of the log. Any thread of any process may call these at any time. */
#ifndef FRAMECHECK_AGENT_LOG_H
#define FRAMECHECK_AGENT_LOG_H

#include "protocol/program_log.h"

extern program_log *log_shared;

bool log_open(const char *path);

/* Notes, once, why the run cannot count as a pass. `what` follows the program's name. */
void log_complain(const char *what);

/* Returns the index of a file's module, which the first process to run it adds. */
size_t log_module(const char *path, uint64_t inode, uint64_t code_start, uint64_t code_bytes);

/* Counts a place as having run, and as judged unless there is a reason. */
void log_outcome(logged_place place, put_off_reason reason);
/* Sets bits of a place's mark, and returns what it was. */
place_mark log_mark(logged_place place, place_mark bits);

/* As program_log_add, with a complaint if there is no room. */
uint32_t log_record(const logged_record *made);

#endif
