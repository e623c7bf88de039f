/* Asking the subject at a stop, and placing what the judge finds. */
#ifndef FRAMECHECK_AGENT_QUESTIONS_H
#define FRAMECHECK_AGENT_QUESTIONS_H

#include "agent/stop.h"

/* Asks by each of the subject's functions. Returns false if it never came to the checked entry. */
bool questions_ask(const judged_stop *stop);

#endif
