#include "stacks/language/conversation.h"
#include "platform/linux/process.h"
#include "support/encoding.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

const char *conversation_folder(void) {
    static const char *folder;
    if (!folder) {
        /* Interpreters print some paths with their links resolved. */
        char *real = realpath(path_scratch("."), NULL);
        folder = keep_format("%s/", real ? real : path_scratch("."));
        free(real);
    }
    return folder;
}

static const char *in_folder(const char *name) {
    return keep_format("%s%s", conversation_folder(), name);
}

bool conversation_write_file(const char *name, const char *content, fc_problem *problem) {
    FILE *file = fopen(in_folder(name), "we");
    bool written = file && fputs(content, file) >= 0;
    return (file && fclose(file) == 0 && written) ||
           problem_unavailable(problem, "cannot write %s: %s", in_folder(name), strerror(errno));
}

static void add_arguments(process_plan *plan, const interpreter *subject, const char *key,
                          const char *driver_folder) {
    fc_strings lines = text_split(section_get_or(subject->settings, key, ""), "\n");
    FC_EACH (line, lines) {
        char *filled =
            template_filled(*line, VALUES({"program", in_folder(subject->language->program)},
                                          {"drivers", driver_folder}));
        KEEP_PUSH(plan->arguments, keep_block(filled));
    }
}

static process_plan make_plan(const interpreter *subject, const char *purpose) {
    process_plan plan = {0};
    const char *drivers = subject->language->folder;
    KEEP_PUSH(plan.arguments, subject->target.path);
    /* A user's capture may need the packages that a lean start leaves out. */
    if (!subject->target.capture)
        add_arguments(&plan, subject, "lean_start", drivers);
    FC_EACH (argument, subject->target.arguments)
        KEEP_PUSH(plan.arguments, *argument);
    add_arguments(&plan, subject, purpose, drivers);
    KEEP_PUSH(plan.environment, keep_format("FRAMECHECK_DRIVERS=%s", drivers));
    KEEP_PUSH(plan.environment, keep_format("FRAMECHECK_FOLDER=%s", conversation_folder()));
    fc_strings defaults = text_split(section_get_or(subject->settings, "environment", ""), "\n");
    FC_EACH (setting, defaults)
        if (!getenv(text_split(*setting, "=").items[0]))
            KEEP_PUSH(plan.environment, *setting);
    return plan;
}

bool conversation_start(conversation *self, const interpreter *subject, const char *purpose,
                        fc_problem *problem) {
    *self = (conversation){0};
    int ends[2], output = open(in_folder("output"), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (output < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        problem_unavailable(problem, "cannot connect to an interpreter: %s", strerror(errno));
        if (output >= 0)
            close(output);
        return false;
    }
    process_plan plan = make_plan(subject, purpose);
    plan.descriptors[1] = plan.descriptors[2] = output;
    plan.descriptors[3] = plan.descriptors[4] = ends[1];
    pid_t pid = 0;
    bool started = process_start(&plan, &pid, problem);
    close(output);
    close(ends[1]);
    if (started)
        *self = (conversation){.pid = pid, .socket = ends[0]};
    else
        close(ends[0]);
    return started;
}

void conversation_send(conversation *self, const char *lines) {
    /* A failure shows as the end of the answers. */
    for (ssize_t sent = 0; *lines && sent >= 0; lines += sent < 0 ? 0 : sent)
        sent = TEMP_FAILURE_RETRY(send(self->socket, lines, strlen(lines), MSG_NOSIGNAL));
}

static int end_process(conversation *self) {
    close(self->socket);
    free(self->received.items);
    int status = process_end(self->pid);
    *self = (conversation){0};
    return status;
}

void conversation_stop(conversation *self) {
    if (self->pid)
        end_process(self);
}

/* The start, since that is where an interpreter says why it died; a memory map may follow. */
static const char *start_of_output(void) {
    enum { MOST_LINES = 12 };
    char block[2048];
    FILE *file = fopen(in_folder("output"), "re");
    size_t length = file ? fread(block, 1, sizeof block, file) : 0;
    if (file)
        fclose(file);
    text start = {0};
    for (size_t at = 0, lines = 0; at < length && lines < MOST_LINES;) {
        size_t character = block[at] ? utf8_length(block + at, length - at) : 0;
        text_add_bytes(&start, character ? block + at : "?", fc_max(character, 1));
        lines += block[at] == '\n';
        at += fc_max(character, 1);
    }
    return start.count ? text_keep(&start) : NULL;
}

/* A process closes its descriptors a moment before it can be waited for. */
static void await_exit(pid_t pid) {
    siginfo_t ended = {0};
    for (int tries = 0; tries < 2000 && !ended.si_pid; tries++)
        if (waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || !ended.si_pid)
            poll(NULL, 0, 1);
}

static char *give_up(conversation *self, fc_fault fault, double timeout) {
    if (fault == FC_CRASH)
        await_exit(self->pid);
    int status = end_process(self);
    self->fault = fault;
    self->fate =
        fault == FC_CRASH ? process_fate(status) : keep_format("gave no answer in %.1f s", timeout);
    self->output = start_of_output();
    return NULL;
}

static char *take_line(conversation *self) {
    if (self->consumed == self->received.count)
        return NULL;
    char *line = self->received.items + self->consumed;
    char *end = memchr(line, '\n', self->received.count - self->consumed);
    if (!end)
        return NULL;
    *end = '\0';
    self->consumed = (size_t)(end + 1 - self->received.items);
    return line;
}

char *conversation_receive(conversation *self, double timeout) {
    char *line = take_line(self), block[65536];
    if (line)
        return line;
    if (self->consumed == self->received.count)
        self->consumed = self->received.count = 0;
    process_meter meter = process_meter_start(self->pid);
    while (!(line = take_line(self))) {
        if (poll(&(struct pollfd){.fd = self->socket, .events = POLLIN}, 1, 20) <= 0) {
            if (process_meter_read(&meter) > timeout)
                return give_up(self, FC_HANG, timeout);
            continue;
        }
        ssize_t got = TEMP_FAILURE_RETRY(read(self->socket, block, sizeof block));
        if (got <= 0)
            return give_up(self, FC_CRASH, timeout);
        text_add_bytes(&self->received, block, (size_t)got);
    }
    return line;
}
