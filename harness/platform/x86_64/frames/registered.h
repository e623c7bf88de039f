/* The kind `registered`. */
#ifndef FRAMECHECK_FRAMES_REGISTERED_H
#define FRAMECHECK_FRAMES_REGISTERED_H

#include "fixtures/native/frame.h"

/* On its first call, it hands the table to each loaded library that has __register_frame. */
native_loader registered_frames;

#endif
