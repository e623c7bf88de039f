/* From a query to the arguments of a call, and from its result to an answer. */
#include "stacks/guard.h"
#include "stacks/native/native_family.h"

enum {
    /* Beyond the longest right answer, so that invented frames have room to show. */
    SPARE_ENTRIES = 16,
    /* Counts up to here reach the subject unchanged on any stack, past every 16-bit limit. */
    EXACT_COUNTS = 70000
};

size_t native_count_for_all(native_truth truth) {
    size_t longest = 0;
    for (size_t i = 0; i < truth.count; i++)
        longest += fc_max(truth.entries[i].gap, 1);
    return longest + SPARE_ENTRIES;
}

native_call native_arguments(const native_subject *subject, size_t all, fc_query query) {
    size_t count = query.count > fc_max(all, EXACT_COUNTS) ? all : query.count;
    native_call call = {
        .function = subject->capture, .skip = query.skip, .count = count, .times = 1};
    if (subject->backtrace_style) {
        /* The second argument is the size. The third, which the function ignores, is the count. */
        size_t skip = fc_min(query.skip, all);
        call.count = fc_min(count, fc_max(all, EXACT_COUNTS) - skip);
        call.skip = skip + call.count;
    }
    return call;
}

size_t native_room(const native_subject *subject, const native_call *call) {
    return subject->backtrace_style ? call->skip : call->count;
}

native_call native_call_for(const native_subject *subject, native_truth truth, fc_query query) {
    native_call call = native_arguments(subject, native_count_for_all(truth), query);
    call.out = (void **)guard_prepare(native_room(subject, &call));
    return call;
}

bool native_answer(const native_subject *subject, const native_call *call, fc_trace *answer) {
    size_t room = native_room(subject, call);
    ptrdiff_t claimed = subject->backtrace_style ? (int)call->result : (ptrdiff_t)call->result;
    *answer = (fc_trace){claimed, (const uint64_t *)call->out};
    if (claimed == FC_PAST_END)
        return guard_intact();

    size_t length = fc_min((size_t)claimed, room), skipped = fc_min(room - call->count, length);
    answer->count = (ptrdiff_t)(length - skipped);
    answer->entries += skipped;
    return (size_t)claimed <= room && guard_intact();
}
