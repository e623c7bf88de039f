#include "worker/relaying.h"
#include "platform/linux/pages.h"
#include "platform/linux/process.h"
#include "protocol/relay.h"
#include "protocol/wire.h"
#include "support/heap.h"
#include "support/paths.h"
#include "support/problem.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

enum { TICK_MS = 10 };

static struct {
    pid_t worker;
    int socket;
    const shared_memory *shared;
    shared_memory *sent;
    process_meter meter;
    text requests, replies;
    bool is_awaited; /* A request has no reply yet. */
} relay;

static _Noreturn void leave(void) {
    if (relay.worker)
        process_end(relay.worker);
    _exit(0);
}

static void send_up(json_t *message) {
    if (json_dumpf(message, stdout, JSON_COMPACT) != 0 || puts("") < 0 || fflush(stdout) != 0)
        leave();
    json_decref(message);
}

static void report(relay_report state) {
    state.spent = process_meter_read(&relay.meter);
    state.blocked = relay.meter.blocked;
    send_up(relay_encode(state, relay.shared, relay.sent));
}

static _Noreturn void report_end(void) {
    int status = process_end(relay.worker);
    relay.worker = 0;
    report((relay_report){.has_ended = true, .status = status});
    leave();
}

static void pass_requests(void) {
    for (json_t *request; (request = wire_take(&relay.requests));) {
        if (json_object_get(request, RELAY_HALT))
            report_end();
        wire_send(relay.socket, request);
        relay.is_awaited = true;
    }
}

static void pass_replies(void) {
    if (!wire_read(relay.socket, &relay.replies))
        report_end();
    for (json_t *reply; (reply = wire_take(&relay.replies));) {
        report((relay_report){.has_reply = true});
        send_up(reply);
        relay.is_awaited = false;
    }
}

static _Noreturn void serve(void) {
    signal(SIGPIPE, SIG_IGN);
    relay.sent = heap_zeroed(1, sizeof *relay.sent);
    relay.meter = process_meter_start(relay.worker);
    for (;;) {
        pass_requests();
        struct pollfd sources[] = {{STDIN_FILENO, POLLIN, 0}, {relay.socket, POLLIN, 0}};
        if (poll(sources, FC_COUNT(sources), relay.is_awaited ? TICK_MS : -1) == 0)
            report((relay_report){0});
        if (sources[1].revents)
            pass_replies();
        if (sources[0].revents && !wire_read(STDIN_FILENO, &relay.requests))
            leave();
    }
}

/* An emulator cannot start the worker again, so it is told the loader's variables beforehand. */
static void take_environment(const fc_strings *variables) {
    bool needs_loading = false;
    fc_strings all = process_environment_with(variables);
    for (const char **variable = all.items; *variable; variable++) {
        bool is_set = false;
        for (char **present = environ; *present; present++)
            is_set |= text_equal(*present, *variable);
        needs_loading |= !is_set && relay_is_for_loader(*variable);
    }
    environ = (char **)all.items;
    const char *worker = path_resource("framecheck-worker");
    if (needs_loading && execl(worker, worker, NULL) != 0)
        problem_exit(FC_EXIT_UNSURE, "this launcher cannot pass on the loader's variables");
}

static void become_worker(int socket, int memory, const fc_strings *environment) {
    int nothing = open("/dev/null", O_RDWR);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(nothing, STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    dup2(socket, SOCKET_DESCRIPTOR);
    dup2(memory, SHARED_DESCRIPTOR);
    close(nothing);
    close(socket);
    close(memory);
    close(relay.socket);
    take_environment(environment);
}

void relaying_start(void) {
    /* What is opened next must not land where the worker's descriptors go. */
    for (int descriptor = SOCKET_DESCRIPTOR; descriptor <= BASELINE_DESCRIPTOR; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            dup2(STDERR_FILENO, descriptor);
    json_t *first = NULL;
    while (!(first = wire_take(&relay.requests)))
        if (!wire_read(STDIN_FILENO, &relay.requests))
            leave();
    int sockets[2], memory = pages_create_file(sizeof *relay.shared);
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0 || (relay.worker = fork()) < 0)
        problem_exit(FC_EXIT_UNSURE, "the relay cannot start a worker: %s", strerror(errno));
    relay.socket = sockets[0];
    if (relay.worker == 0) {
        fc_strings environment = wire_get_strings(first, RELAY_ENVIRONMENT);
        become_worker(sockets[1], memory, &environment);
        return;
    }
    close(sockets[1]);
    relay.shared = pages_map_file(NULL, sizeof *relay.shared, PROT_READ, memory);
    serve();
}
