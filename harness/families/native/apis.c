/* The ways to ask a native subject for a backtrace. */
#include "families/native/native_family.h"

const native_api native_apis[] = {
    {.api = {.name = "call"}},
};

const size_t native_api_count = FC_COUNT(native_apis);
