/* The ways to ask a native subject for a backtrace. */
#include "stacks/native/native_family.h"

#ifdef __x86_64__
#include "methods/shared/safety_apis.h"
#define X86_64_MISSING NULL
#define ANSWERED_BY(function, obstacle) .ask = (function), .unavailable = (obstacle)
#else
#define X86_64_MISSING "written for x86-64 only"
#define ANSWERED_BY(function, obstacle) .ask = NULL
#endif

#define ON_REQUEST(api_name, flag_name, ...)                                                       \
    .api = {.name = (api_name),                                                                    \
            .unavailable = X86_64_MISSING,                                                         \
            .on_request = true,                                                                    \
            .flag = (flag_name),                                                                   \
            .own = {__VA_ARGS__}}

const native_api native_apis[] = {
    {.api = {.name = "call"}},

    {ON_REQUEST("safety", "safety", .windows = 3, .shallow_windows = 12, .deepest = 70000,
                .each_kind = true),
     ANSWERED_BY(ask_safety, observing_unavailable)},
    {ON_REQUEST("reentry", "safety", .windows = 1, .shallow_windows = 4, .deepest = 200),
     ANSWERED_BY(ask_reentry, observing_unavailable)},
    {ON_REQUEST("reentry-growing", "safety", .windows = 1),
     ANSWERED_BY(ask_growing_reentry, observing_unavailable)},

    {ON_REQUEST("every-instruction", "every-instruction", .windows = 1, .shallow_windows = 12,
                .deepest = 3, .each_variant = true),
     ANSWERED_BY(ask_every_instruction, NULL)},
    {ON_REQUEST("every-instruction-libc", "every-instruction", .windows = 1),
     ANSWERED_BY(ask_every_library_instruction, NULL)},

    {ON_REQUEST("sampled-spinning", "cross-thread", .windows = 1, .shallow_windows = 12,
                .deepest = 10000, .each_kind = true),
     ANSWERED_BY(ask_sampled_spinning, sampling_unavailable)},
    {ON_REQUEST("sampled-blocked", "cross-thread", .windows = 1, .deepest = 3),
     ANSWERED_BY(ask_sampled_blocked, sampling_unavailable)},
    {ON_REQUEST("sampled-in-malloc", "cross-thread", .windows = 1),
     ANSWERED_BY(ask_sampled_allocating, sampling_unavailable)},
    {ON_REQUEST("sampled-in-loader", "cross-thread", .windows = 1),
     ANSWERED_BY(ask_sampled_loading, sampling_unavailable)},
    {ON_REQUEST("sampled-exiting", "cross-thread", .windows = 1),
     ANSWERED_BY(ask_sampled_exiting, sampling_unavailable)},
};

const size_t native_api_count = FC_COUNT(native_apis);
