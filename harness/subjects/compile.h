/* Compiling a plug-in's source. */
#ifndef FRAMECHECK_SUBJECTS_COMPILE_H
#define FRAMECHECK_SUBJECTS_COMPILE_H

#include "subjects/subject.h"

/* Builds which->source into a temporary library, and sets which->path. */
bool compile_plugin(subject *which, fc_problem *problem);

#endif
