#include "worker/hang_monitor.h"
#include "fixtures/native/machine.h"
#include "platform/linux/sampler.h"
#include "worker/serve.h"
#include <poll.h>

void hang_monitor_show(const ucontext_t *context) {
    snapshot *shown = &worker_shared->snapshot;
    if (atomic_load(&shown->stage) != SNAPSHOT_WANTED)
        return;
    shown->pc = (uint64_t)machine_interrupted_address(context);
    shown->register_count = machine_dwarf_registers(context, shown->registers);
    atomic_store(&shown->stage, SNAPSHOT_TAKEN);
    while (atomic_load(&shown->stage) == SNAPSHOT_TAKEN)
        poll(NULL, 0, 1);
}

/* The thread is never resumed: the supervisor ends a worker that hangs. */
static void on_request(int number) {
    static suspension stop;
    (void)number;
    sampler_install();
    if (sampler_suspend(&stop, worker_shared->activity.thread, 0.25))
        hang_monitor_show(stop.context);
    else
        atomic_store(&worker_shared->snapshot.stage, SNAPSHOT_REFUSED);
}

void hang_monitor_install(void) {
    sigaction(MONITOR_SIGNAL, &(struct sigaction){.sa_handler = on_request}, NULL);
}
