/* Loading the subject, and describing it and the system to the worker. */
#ifndef FRAMECHECK_WINDOWS_LOADING_H
#define FRAMECHECK_WINDOWS_LOADING_H

#include "fixtures/native/native.h"

/* Sends the first line, which says what system this really is. */
void loading_say_hello(void);

/* Answers the order to load the DLL at a path in UTF-8. Returns null if it has said why it cannot.
 */
native_capture *loading_subject(const char *path);

#endif
