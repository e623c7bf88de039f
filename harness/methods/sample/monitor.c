#include "methods/sample/monitor.h"
#include "platform/context.h"
#include "platform/linux/sampler.h"
#include <time.h>

/* No machine is so busy that a thread waits this many seconds for a core. */
#define SIGNAL_IS_LOST 60.0

void monitor_nap(void) {
    nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
}

/* False if the target had not reached its system call yet. */
static bool capture_stopped(monitor *self, const sample_post *post, const ucontext_t *at) {
    uint64_t pc = context_pc(at);
    if (!post->spinner_return && instruction_at(pc) != INSTRUCTION_SYSTEM_CALL)
        return false;
    self->samples[self->taken] =
        (sample){post, pc, .answers = capture_guarded(self->request, at, self->count, &self->room)};
    return true;
}

static void sample_one_post(monitor *self, const sample_post *post) {
    static suspension stop;
    for (size_t end = self->taken + self->samples_a_post; self->taken < end;) {
        self->lost_signal |= !sampler_suspend(&stop, atomic_load(&post->thread), SIGNAL_IS_LOST);
        if (self->lost_signal)
            return;
        bool captured = capture_stopped(self, post, stop.context);
        sampler_resume(&stop);
        if (captured)
            self->samples[self->taken++].paused = stop.paused;
        else
            monitor_nap();
    }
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
    monitor_prepare();
    atomic_store(&self->ready, true);
    for (sample_post *post = self->posts; post < self->posts + self->post_count; post++) {
        while (!atomic_load(&post->thread) && !atomic_load(&self->finished))
            monitor_nap();
        if (!atomic_load(&post->thread))
            return;
        if (!self->lost_signal)
            sample_one_post(self, post);
        post_release(post);
        if (!self->lost_signal)
            chase(atomic_load(&post->thread));
    }
}
