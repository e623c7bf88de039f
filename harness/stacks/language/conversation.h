/* A running interpreter, which reads orders from descriptor 3 and answers on descriptor 4. */
#ifndef FRAMECHECK_LANGUAGE_CONVERSATION_H
#define FRAMECHECK_LANGUAGE_CONVERSATION_H

#include "stacks/language/interpreter.h"
#include <sys/types.h>

/* Seconds that an interpreter may take to start and build a stack. */
#define STARTING_TIMEOUT 30.0

typedef struct {
    pid_t pid; /* 0 when none is running. */
    int socket;
    text received;
    size_t consumed;
    /* After conversation_receive returned null, in kept memory. */
    fc_fault fault;
    const char *fate, *output;
} conversation;

/* Where the generated program goes, ending in a slash. */
const char *conversation_folder(void);

/* `purpose` is the key of [language] that holds the interpreter's last arguments. */
bool conversation_start(conversation *self, const interpreter *subject, const char *purpose,
                        fc_problem *problem);
void conversation_send(conversation *self, const char *lines);
/* The next line, valid until the next call. Null if the interpreter died, or spent `timeout`
 * seconds without answering; it has then been stopped. */
char *conversation_receive(conversation *self, double timeout);
void conversation_stop(conversation *self);

/* Writes a file in the conversation's folder. */
bool conversation_write_file(const char *name, const char *content, fc_problem *problem);

#endif
