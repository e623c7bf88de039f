#include "methods/shared/captures.h"
#include "support/heap.h"
#include <string.h>

fc_truth_list captures_truth_behind(const fc_truth_entry *inner, size_t count, fc_truth outer) {
    fc_truth_list entries = {0};
    for (size_t i = 0; i < count + outer.count; i++)
        PUSH(entries, i < count ? inner[i] : outer.entries[i - count]);
    return entries;
}

fc_answer captures_keep(const method_request *request, const native_call *call, fc_query window,
                        uint64_t **room) {
    fc_answer answer = call_answer(request->subject, call, request->index, window);
    answer.trace.entries =
        memcpy(*room, answer.trace.entries, trace_length(answer.trace) * sizeof **room);
    *room += trace_length(answer.trace);
    return answer;
}

capture_pair captures_take(const method_request *request, const ucontext_t *at, size_t all,
                           uint64_t **room) {
    const loaded_subject *subject = request->subject;
    capture_pair answers = {0};
    /* Volatile, so that the compiler cannot give each call a site of its own. */
    for (volatile int partial = 0; partial <= !captures_whole_only(request); partial++) {
        fc_query window = partial ? request->query : (fc_query){.count = FC_ALL};
        native_call call = call_guarded(subject, call_within(subject, all, window));
        activity_enter_subject(request->activity, request->index);
        call.result = captures_call(subject, at, call.out, call.skip, call.count);
        activity_leave_subject(request->activity);
        *(partial ? &answers.window : &answers.whole) = captures_keep(request, &call, window, room);
    }
    return answers;
}
