/* The kinds that begin a new stack. */
#ifndef FRAMECHECK_WINDOWS_STACKS_H
#define FRAMECHECK_WINDOWS_STACKS_H

#include "fixtures/native/frame.h"

native_frame stacks_thread_frame, stacks_fiber_frame;

#endif
