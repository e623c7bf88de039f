/* Whether a loaded library's symbols bind as they would in a program that links it.
 *
 * The loader takes a symbol from the first library that defines it. In a program, the order is
 * preloads, the libraries on its link line, libc, and then what all of those depend on. dlopen puts
 * a library after libc, so one that has a `backtrace` of its own would get glibc's. RTLD_DEEPBIND
 * is no cure, as it also passes over preloads and the program's copies of variables such as
 * `environ`. Only a preload has the place of a linked library. */
#ifndef FRAMECHECK_SUBJECTS_BINDING_H
#define FRAMECHECK_SUBJECTS_BINDING_H

#include "subjects/loaded.h"
#include "subjects/subject.h"

/* `library` is the subject's handle. If its place makes a difference, this sets loaded->link_line,
 * and the subject must not be used in this process. It returns false, with a problem that makes the
 * subject unavailable, if programs would differ or no worker can bind as they do. */
bool binding_check(const subject *which, void *library, loaded_subject *loaded,
                   fc_problem *problem);

#endif
