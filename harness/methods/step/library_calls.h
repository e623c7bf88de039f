/* Code to step through besides the frames of a shape. */
#ifndef FRAMECHECK_STEP_LIBRARY_CALLS_H
#define FRAMECHECK_STEP_LIBRARY_CALLS_H

/* Calls a leaf with no frame, a PLT stub that is still unbound the first time, the vDSO, a system
 * call, and libc's assembly and compiled code with a callback. It allocates and locks nothing. */
void library_calls_make(void);

#endif
