#include "methods/sample/monitor.h"
#include "platform/context.h"

#include <time.h>

/* No machine is so busy that a thread waits this many seconds for a core. */
#define SIGNAL_IS_LOST 60.0

void monitor_nap(void) {
    nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
}

bool monitor_stop_target(monitor *self, const sample_post *post, suspension *stop) {
    while (sampler_suspend(stop, atomic_load(&post->thread), SIGNAL_IS_LOST)) {
        /* A target that blocks may not have reached its system call yet. */
        if (post->spinner_return || context_is_system_call(context_pc(stop->context)))
            return true;
        sampler_resume(stop);
        monitor_nap();
    }
    self->lost_signal = true;
    return false;
}

void monitor_take_samples(monitor *self, const sample_post *post) {
    static suspension stop;
    for (size_t i = 0; i < self->samples_a_post && monitor_stop_target(self, post, &stop); i++) {
        sample *next = &self->samples[self->taken++];
        *next = (sample){post, context_pc(stop.context),
                         .answers =
                             captures_take(self->request, stop.context, self->count, &self->room)};
        sampler_resume(&stop);
        next->paused = stop.paused;
    }
}

fc_truth monitor_truth(monitor *self, const sample_post *post, uint64_t pc) {
    self->truth.items[0].word = pc;
    self->truth.items[1] = post->spinner_return
                               ? (fc_truth_entry){.word = post->spinner_return}
                               : (fc_truth_entry){.gap = 1, .flags = FC_NO_FRAME_POINTER};
    return (fc_truth){self->truth.items, self->truth.count};
}

/* Where the signal finds a thread that is leaving is a matter of luck, so no verdict rests on it.
 * But the sampler must come through, whether or not the thread is still there. */
static void chase(pid_t thread) {
    static suspension stop;
    if (sampler_suspend(&stop, thread, SIGNAL_IS_LOST))
        sampler_resume(&stop);
}

void monitor_run(void *state) {
    monitor *self = state;
    sampler_install();
    targets_prepare_monitor();
    atomic_store(&self->ready, true);
    for (sample_post *post = self->posts; post < self->posts + self->post_count; post++) {
        while (!atomic_load(&post->thread) && !atomic_load(&self->finished))
            monitor_nap();
        if (!atomic_load(&post->thread))
            return;
        if (!self->lost_signal)
            self->work(self, post);
        targets_release(post);
        if (!self->lost_signal)
            chase(atomic_load(&post->thread));
    }
}
