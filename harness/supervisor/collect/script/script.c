#include "supervisor/collect/script/script.h"
#include "core/shapes/vocabulary.h"
#include "platform/linux/descendants.h"
#include "platform/linux/process.h"
#include "protocol/records.h"
#include "protocol/wire.h"
#include "reports/shared/words.h"
#include "supervisor/check/summary.h"
#include "supervisor/collect/generated/job.h"
#include "supervisor/collect/script/rebuild.h"
#include "supervisor/isolation/worker.h"
#include "supervisor/probe/probe.h"
#include "supervisor/probe/reproduce.h"
#include "supervisor/results/combine.h"
#include "supervisor/results/groups.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include <unistd.h>

typedef struct {
    const subject *which;
    const program_settings *script;
    const check_settings *settings;
    fc_results *results;
    fc_check check;
    worker *asking;
    fc_strings apis, environment;
} script_run;

static void omit(const script_run *self, const char *what) {
    results_add_omission(self->results, (fc_omission){self->which->name, what, 0});
}

static json_t *request(const script_run *self, json_t *message, fc_problem *problem) {
    worker_reply reply = worker_call(self->asking, message, PROBE_TIMEOUT);
    if (reply.status == WORKER_TROUBLE)
        *problem = reply.trouble;
    else if (reply.status == WORKER_DIED)
        problem_unavailable(problem, "framecheck's worker died: %s", reply.detail);
    return reply.status == WORKER_REPLIED ? reply.message : NULL;
}

/* The APIs are those that a check would ask, less those that are no use on a stack of others. */
static bool prepare(script_run *self, fc_problem *problem) {
    job planned = {.subject = self->which, .settings = self->settings};
    json_t *reply = NULL;
    if (!job_plan(&planned, problem) ||
        !(self->asking = worker_start(self->which, NULL, problem)) ||
        !(reply = request(self, json_pack("{s:s}", "request", "prepare-script"), problem)))
        return false;
    fc_strings possible = wire_get_strings(reply, "apis");
    self->environment = wire_get_strings(reply, "environment");
    json_decref(reply);
    const fc_vocabulary *vocabulary = &self->which->vocabulary;
    FC_EACH (api, planned.plan.settings.apis) {
        const char *name = vocabulary->apis[*api].name;
        if (text_list_contains(&possible, name)) {
            KEEP_PUSH(self->apis, name);
            text_list_add_once(&self->check.apis, vocabulary_api_group(vocabulary, *api));
        } else if (self->settings->apis.count) {
            omit(self, "APIs that cannot be asked in a script");
        }
    }
    return self->apis.count || problem_refuse(problem, "--api %s cannot be asked in a script",
                                              text_join(&self->settings->apis, ", "));
}

static bool start(script_run *self, pid_t *pid, fc_problem *problem) {
    fc_strings words = {0}, added = {0};
    KEEP_PUSH(words, self->which->path);
    FC_EACH (word, self->which->arguments)
        KEEP_PUSH(words, *word);
    FC_EACH (word, self->script->command)
        KEEP_PUSH(words, *word);
    FC_EACH (variable, self->which->environment)
        KEEP_PUSH(added, *variable);
    FC_EACH (variable, self->environment)
        KEEP_PUSH(added, *variable);
    fc_strings all = process_environment_with(&added);
    const char *file = path_find_program(self->which->path);
    process_plan plan = {words, .file = file ? file : self->which->path,
                         .users_environment = (char **)all.items};
    plan.descriptors[STDOUT_FILENO] = self->script->output_to_error ? STDERR_FILENO : 0;
    descendants_keep();
    bool started = process_start(&plan, pid, problem);
    free(all.items);
    return started;
}

static json_t *follow(script_run *self, fc_problem *problem) {
    pid_t pid = 0;
    if (!start(self, &pid, problem))
        return NULL;
    json_t *message = json_pack("{s:s}", "request", "script");
    wire_put_strings(message, "apis", &self->apis);
    wire_put_size(message, "pid", (size_t)pid);
    wire_put_size(message, "milliseconds", (size_t)(1e3 * self->script->seconds + 0.999));
    json_t *reply = request(self, message, problem);
    bool has_ended = process_has_ended(pid);
    int status = process_end(pid);
    self->check.program_status = has_ended ? process_fate(status) : "was stopped";
    worker_stop(self->asking);
    self->asking = NULL;
    if (!has_ended)
        descendants_end_all_but(&(process_list){0});
    return reply;
}

static fc_findings failures_in(const script_run *self, const json_t *reply) {
    const fc_vocabulary *vocabulary = &self->which->vocabulary;
    fc_findings failures = {0};
    const char *key = NULL;
    json_t *each = NULL;
    json_object_foreach (json_object_get(reply, "failures"), key, each) {
        fc_finding found = {self->which->name,
                            self->which->family,
                            fc_fault_name(wire_get_size(each, "fault")),
                            record_decode_call(json_object_get(each, "call")),
                            .stack.kinds = wire_get_strings(each, "kinds"),
                            .depth = wire_get_size(each, "depth"),
                            .runtime = summary_runtime(self->which)};
        size_t api = 0;
        vocabulary_find_api(vocabulary, found.call.api, &api, &(fc_problem){0});
        KEEP_PUSH(found.apis, vocabulary_api_group(vocabulary, api));
        /* A dear API is rebuilt with too few windows to tell its forms apart. */
        for (size_t i = 0; vocabulary->apis[api].few_windows && i < vocabulary->api_count; i++)
            if (text_equal(vocabulary->apis[i].function, vocabulary->apis[api].function))
                text_list_add_once(&found.apis, vocabulary_api_group(vocabulary, i));
        found.reproduce = reproduce_script(self->which, found.call.api, &self->script->command);
        probe_read_outcome(each, &found);
        KEEP_PUSH(failures, found);
    }
    return failures;
}

static bool take_result(script_run *self, const json_t *reply, fc_problem *problem) {
    fc_check *check = &self->check;
    fc_strings troubles = wire_get_strings(reply, "troubles");
    size_t stops = wire_get_size(reply, "stops"), unfinished = wire_get_size(reply, "unfinished");
    check->cases = wire_get_size(reply, "cases");
    check->failed = wire_get_size(reply, "failed");
    check->deepest = wire_get_size(reply, "deepest");
    if (!check->cases)
        return problem_unavailable(
            problem, "no stack of the script was checked: %s",
            troubles.count ? troubles.items[0]
                           : "it made no call, or its flags keep the runtime from being followed");
    KEEP_PUSH(check->notes,
              keep_format("the script was asked on %s", words_counted(stops, "different stack")));
    FC_EACH (trouble, troubles)
        results_add_gap(self->results, check->subject, *trouble);
    if (unfinished)
        results_add_gap(
            self->results, check->subject,
            keep_format("on %s not every API was asked", words_counted(unfinished, "stack")));
    if (wire_get_size(reply, "dead_apis"))
        omit(self, "cases that would repeat a crash or a hang");
    if (wire_get_size(reply, "was_stopped"))
        omit(self, "the rest of the script");
    fc_findings failures = failures_in(self, reply);
    fc_findings findings = rebuild_failures(self->which, &failures, self->settings);
    check->verdict = findings.count ? FC_FAIL : FC_PASS;
    groups_append(&self->results->findings, &findings);
    return true;
}

void script_check(const subject *which, const program_settings *script,
                  const check_settings *settings, fc_results *results) {
    const char *first = script->command.items[0];
    if (script->modules.count)
        problem_exit(FC_EXIT_BAD_INPUT, "--module is for native code, and %s is a runtime",
                     which->name);
    if (*first != '-' && !which->arguments.count && !file_exists(first))
        problem_exit(FC_EXIT_BAD_INPUT,
                     "%s: there is no such script; the words after -- are the runtime's arguments",
                     first);
    script_run self = {which, script, settings, results,
                       .check = summary_begin(which, which->unavailable)};
    self.check.program = text_command(&script->command);
    fc_problem problem;
    json_t *reply = NULL;
    if (!which->unavailable && !(prepare(&self, &problem) && (reply = follow(&self, &problem)) &&
                                 take_result(&self, reply, &problem))) {
        if (!problem.unavailable)
            problem_exit_with(&problem);
        self.check.verdict = FC_UNAVAILABLE;
        self.check.reason = keep_string(problem.message);
    }
    json_decref(reply);
    worker_stop(self.asking);
    KEEP_PUSH(results->checks, self.check);
}
