/* The kinds whose next frame is called while an exception is dispatched. */
#ifndef FRAMECHECK_WINDOWS_EXCEPTION_H
#define FRAMECHECK_WINDOWS_EXCEPTION_H

#include "fixtures/native/frame.h"

native_frame exception_trap_frame, exception_handler_frame, exception_filter_frame;

#endif
