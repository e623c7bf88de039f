/* The sampled APIs: a target at the innermost frame is sampled from another thread, and the answers
 * are judged after it has been let go. */
#include "framecheck/figures.h"
#include "methods/sample/monitor.h"
#include "methods/shared/fresh_thread.h"
#include "methods/shared/safety_apis.h"
#include "support/keep.h"
#include "support/problem.h"

typedef struct {
    const char *about;
    sample_target *target;
    size_t posts;    /* More than one means other threads, on which the shape is not. */
    bool under_libc; /* Which has no frame pointers. */
} scene;

enum { SAMPLES = 400, MOST_KEPT_ENTRIES = 1 << 19, MOST_TARGET_FRAMES = 16 };

static struct {
    const scene *scene;
    monitor *monitor;
    pthread_t thread;
    bool started, took_place;
    entry_list truth;
    uint64_t *entries;
    fc_problem *problem;
} current;

static size_t be_target(void **out, size_t skip, size_t count) {
    (void)out, (void)skip, (void)count;
    while (!atomic_load(&current.monitor->ready))
        monitor_nap();
    current.took_place = current.scene->target(current.monitor->posts);
    atomic_store(&current.monitor->finished, true);
    return 0;
}

/* The first two entries are the sample's own, and are filled in by judge_samples. */
static void plan_samples(monitor *plan, native_truth stack) {
    native_entry inner[] = {{.flags = NATIVE_INTERRUPTED},
                            {0},
                            {.gap = current.scene->under_libc ? MOST_TARGET_FRAMES : 1,
                             .flags = current.scene->under_libc ? NATIVE_NO_FRAME_POINTER : 0}};
    stack.count = plan->post_count == 1 ? stack.count : 0;
    current.truth = truth_behind(inner, FC_COUNT(inner), stack);
    plan->count = native_count_for_all((native_truth){current.truth.items, current.truth.count});
    plan->samples_a_post =
        fc_max(fc_min(SAMPLES, MOST_KEPT_ENTRIES / plan->count) / plan->post_count, 1);
    plan->posts = heap_zeroed(plan->post_count, sizeof *plan->posts);
    plan->samples = heap_zeroed(plan->post_count * plan->samples_a_post, sizeof *plan->samples);
    plan->room = current.entries = heap_zeroed(
        plan->post_count * plan->samples_a_post * 2 * plan->count, sizeof *current.entries);
}

static bool next_call(native_visitor *visitor, native_truth truth, native_call *call) {
    (void)visitor;
    if (current.started) {
        pthread_join(current.thread, NULL);
        return false;
    }
    plan_samples(current.monitor, truth);
    *call = (native_call){.function = be_target, .times = 1};
    current.started =
        fresh_thread_start(&current.thread, monitor_run, current.monitor, current.problem);
    return current.started;
}

static void judge_samples(answer_sheet *sheet, const monitor *done) {
    const char *detail = keep_format(
        "Through framecheck_capture_at, of another thread that was %s.", current.scene->about);
    for (const sample *one = done->samples; one < done->samples + done->taken; one++) {
        uint64_t spinner = one->post->spinner_return;
        current.truth.items[0].address = one->pc;
        current.truth.items[1] = spinner
                                     ? (native_entry){.address = spinner}
                                     : (native_entry){.gap = 1, .flags = NATIVE_NO_FRAME_POINTER};
        sheet_judge(sheet, (native_truth){current.truth.items, current.truth.count}, &one->answers,
                    detail);
    }
    sheet_add_score(sheet, current.scene->about);
}

static int compare_pauses(const void *left, const void *right) {
    double a = ((const sample *)left)->paused, b = ((const sample *)right)->paused;
    return (a > b) - (a < b);
}

static void add_pause(answer_sheet *sheet, const char *name, const monitor *sorted,
                      size_t percent) {
    double seconds = sorted->samples[(sorted->taken - 1) * percent / 100].paused;
    PUSH(sheet->figures, (fc_figure){.name = name,
                                     .about = current.scene->about,
                                     .unit = "ns",
                                     .value = (uint64_t)(seconds * 1e9),
                                     .is_peak = true});
}

static void report_samples(const monitor *done) {
    answer_sheet sheet = {.request = done->request};
    judge_samples(&sheet, done);
    /* Pauses grow with depth, so they are comparable only on one case. */
    if (done->request->shape->count == 0 && asks_for_everything(done->request)) {
        qsort(done->samples, done->taken, sizeof *done->samples, compare_pauses);
        add_pause(&sheet, FC_PAUSE_MEDIAN, done, 50);
        add_pause(&sheet, FC_PAUSE_P99, done, 99);
    }
    sheet_hand_in(&sheet);
}

static bool ask(const native_request *request, const scene *which, fc_problem *problem) {
    if (which->posts > 1 && request->shape->count)
        return true;
    monitor sampling = {.request = request, .post_count = which->posts};
    current = (__typeof__(current)){.scene = which, .monitor = &sampling, .problem = problem};
    bool fine =
        native_stack_run(request->shape, &(native_visitor){.next_call = next_call}, problem) &&
        current.started &&
        (current.took_place ||
         problem_unavailable(problem, "cannot keep a thread %s", which->about)) &&
        (!sampling.lost_signal ||
         problem_unavailable(problem, "a thread did not stop for SIGPROF"));
    if (fine)
        report_samples(&sampling);
    free(sampling.posts);
    free(sampling.samples);
    free(current.entries);
    free(current.truth.items);
    return fine;
}

const char *sampling_unavailable(const native_subject *subject) {
    return subject->capture_at ? NULL : "the subject does not export framecheck_capture_at";
}

bool ask_sampled_spinning(const native_request *request, fc_problem *problem) {
    return ask(request, &(scene){"spinning", target_spin, 1, false}, problem);
}

bool ask_sampled_blocked(const native_request *request, fc_problem *problem) {
    return ask(request, &(scene){"blocked in a system call", target_block, 1, true}, problem);
}

bool ask_sampled_allocating(const native_request *request, fc_problem *problem) {
    return ask(request,
               &(scene){"holding the allocator's lock", target_hold_allocator_lock, 1, true},
               problem);
}

bool ask_sampled_loading(const native_request *request, fc_problem *problem) {
    return ask(request, &(scene){"holding the loader's lock", target_hold_loader_lock, 1, true},
               problem);
}

bool ask_sampled_exiting(const native_request *request, fc_problem *problem) {
    return ask(request,
               &(scene){"starting or exiting", target_start_and_exit, START_AND_EXIT_POSTS, true},
               problem);
}
