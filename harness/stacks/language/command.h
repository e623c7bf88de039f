/* The command that starts an interpreter, as framecheck runs it and as a user would type it. */
#ifndef FRAMECHECK_LANGUAGE_COMMAND_H
#define FRAMECHECK_LANGUAGE_COMMAND_H

#include "stacks/conversation.h"
#include "stacks/language/interpreter.h"

/* Returns the interpreter and its arguments. `purpose` is the key of [language] that holds the last
 * of them, and `program` is the path of the generated file. Results here are in kept memory. */
fc_strings command_words(const interpreter *self, const char *purpose, const char *program);
/* Returns the language's NAME=value for each name that is not set already. */
fc_strings command_default_environment(const interpreter *self);

/* Returns how to start the interpreter on the generated program, and starts it so. */
process_plan command_plan(const interpreter *self, const char *purpose);
bool command_start(conversation *talk, const interpreter *self, const char *purpose,
                   fc_problem *problem);

/* Returns one line for a shell, which runs the stand-alone program of this shape from the current
 * folder with the subject's arguments and environment. It holds no control characters. */
const char *command_for_user(const interpreter *self, const fc_shape *shape);

#endif
