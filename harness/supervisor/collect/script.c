#include "supervisor/collect/script.h"
#include "core/shapes/vocabulary.h"
#include "platform/linux/descendants.h"
#include "platform/linux/environment.h"
#include "platform/linux/process.h"
#include "protocol/records.h"
#include "protocol/wire.h"
#include "reports/shared/words.h"
#include "supervisor/collect/generated/job.h"
#include "supervisor/findings/findings.h"
#include "supervisor/isolation/worker.h"
#include "supervisor/probe/probe.h"
#include "supervisor/probe/reproduce.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include <unistd.h>

typedef struct {
    const subject *which;
    collection *to;
    worker *asking;
    fc_strings apis, environment;
} script_run;

static void note(const script_run *self, unjudged_reason reason, const char *detail) {
    accounting_note(&self->to->account.unjudged, reason, 0, detail);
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
    job planned = {.subject = self->which, .settings = self->to->settings};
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
            text_list_add_once(&self->to->check.apis, vocabulary_api_group(vocabulary, *api));
        } else if (self->to->settings->apis.count) {
            note(self, UNJUDGED_NOT_IN_SCRIPTS, NULL);
        }
    }
    return self->apis.count || problem_refuse(problem, "--api %s cannot be asked in a script",
                                              text_join(&self->to->settings->apis, ", "));
}

static bool start(script_run *self, pid_t *pid, fc_problem *problem) {
    fc_strings words = {0}, added = {0};
    KEEP_PUSH(words, self->which->path);
    FC_EACH (word, self->which->arguments)
        KEEP_PUSH(words, *word);
    FC_EACH (word, self->to->settings->program.command)
        KEEP_PUSH(words, *word);
    FC_EACH (variable, self->which->environment)
        KEEP_PUSH(added, *variable);
    FC_EACH (variable, self->environment)
        KEEP_PUSH(added, *variable);
    fc_strings all = environment_of_user_with(&added);
    const char *file = path_find_program(self->which->path);
    process_plan plan = {words, .file = file ? file : self->which->path,
                         .users_environment = (char **)all.items};
    plan.descriptors[STDOUT_FILENO] =
        self->to->settings->program.output_to_error ? STDERR_FILENO : 0;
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
    wire_put_size(message, "milliseconds", (size_t)(1e3 * self->to->settings->seconds + 0.999));
    json_t *reply = request(self, message, problem);
    bool has_ended = process_has_ended(pid);
    int status = process_end(pid);
    self->to->account.ending = (program_ending){true, !has_ended, status};
    worker_stop(self->asking);
    self->asking = NULL;
    if (!has_ended)
        descendants_end_all_but(&(process_list){0});
    return reply;
}

static void add_failure(const script_run *self, const char *key, const json_t *encoded) {
    const fc_vocabulary *vocabulary = &self->which->vocabulary;
    script_record *record = keep_zeroed(1, sizeof *record);
    *record = (script_record){keep_string(key),
                              wire_get_string(encoded, "stop"),
                              {.call = record_decode_call(json_object_get(encoded, "call")),
                               .depth = wire_get_size(encoded, "depth"),
                               .in_code.region = wire_get_string(encoded, "region")},
                              wire_get_strings(encoded, "kinds"),
                              json_object_get(encoded, "frame_kinds"),
                              wire_get_strings(encoded, "frame_kinds"),
                              wire_get_size(encoded, "is_inside")};
    fc_finding *shown = &record->evidence;
    probe_read_outcome(encoded, shown);
    size_t api = 0;
    vocabulary_find_api(vocabulary, shown->call.api, &api, &(fc_problem){0});
    const char *group = vocabulary_api_group(vocabulary, api);
    /* Slow APIs get few windows, so a generated stack cannot tell which of their forms fails. */
    for (size_t i = 0; i < vocabulary->api_count; i++)
        if (i == api || (vocabulary->apis[api].few_windows &&
                         text_equal(vocabulary->apis[i].function, vocabulary->apis[api].function)))
            text_list_add_once(&shown->apis, vocabulary_api_group(vocabulary, i));
    fc_fault fault = (fc_fault)wire_get_size(encoded, "fault");
    const char *pattern =
        keep_format("%s %d", group, record->is_about_one_frame ? fault : FC_NO_FAULT);
    KEEP_PUSH(
        self->to->failures,
        (collected_failure){
            fault, shown->trait,
            .unit = keep_format("%s %d %s %s", pattern, fault, shown->site.file, shown->site.name),
            .extent = record_decode_extent(json_object_get(encoded, "extent")), .api = group,
            .pattern = pattern, .record = record});
}

/* Several windows that agree in their skip or their count show that the fault needs that value. */
static fc_finding describe(const collection *seen, const collected_failure *first, size_t count) {
    fc_finding made = ((const script_record *)first->record)->evidence;
    bool same_skip = true, same_count = true;
    for (size_t i = 1; i < count; i++) {
        const fc_call *call = &((const script_record *)first[i].record)->evidence.call;
        same_skip &= call->skip == made.call.skip;
        same_count &= call->count == made.call.count;
    }
    made.bounds = (fc_bounds){same_skip && !same_count, same_count && !same_skip, made.call.skip,
                              .smallest_count = made.call.count};
    made.apis = (fc_strings){0};
    made.in_code.function = made.site.name;
    made.detail = keep_format("%s%sThe call was %s.%s", made.detail ? made.detail : "",
                              made.detail ? " " : "", words_query(&made.call),
                              seen->base ? "" : " No generated stack was found to show it.");
    made.reproduce = reproduce_script(seen->subject, made.call.api, &seen->settings->program);
    return made;
}

static unjudged_reason ask_base(const collection *self, const collected_failure *at,
                                baseline_cell *cell) {
    const script_record *record = at->record;
    const collection *base = self->of_base;
    FC_EACH (other, base->failures)
        if (text_equal(((const script_record *)other->record)->key, record->key))
            baseline_note(cell, &(fc_outcome){.fault = other->fault,
                                              .limit = other->excuse,
                                              .extent = other->extent});
    /* An API that only the head has is held against the truth alone. */
    if (!text_list_contains(&base->check.apis, at->api))
        return UNJUDGED_NONE;
    cell->ran |= text_list_contains(base->own, record->stop);
    return cell->ran ? UNJUDGED_NONE : UNJUDGED_BASE_DID_NOT_RUN_IT;
}

static bool take_result(script_run *self, const json_t *reply, fc_problem *problem) {
    fc_check *check = &self->to->check;
    fc_strings troubles = wire_get_strings(reply, "troubles"),
               *stops = keep_zeroed(1, sizeof *stops);
    size_t unfinished = wire_get_size(reply, "unfinished");
    check->cases = wire_get_size(reply, "cases");
    check->failed = wire_get_size(reply, "failed");
    check->deepest = wire_get_size(reply, "deepest");
    if (!check->cases)
        return problem_unavailable(
            problem, "no stack of the script was checked: %s",
            troubles.count ? troubles.items[0]
                           : "it made no call, or its flags keep the runtime from being followed");
    KEEP_PUSH(check->notes,
              keep_format("the script was asked on %s",
                          words_counted(wire_get_size(reply, "stops"), "different stack")));
    FC_EACH (trouble, troubles)
        note(self, UNJUDGED_TROUBLE, *trouble);
    if (unfinished)
        note(self, UNJUDGED_NOT_EVERY_API, words_counted(unfinished, "stack"));
    if (wire_get_size(reply, "dead_apis"))
        note(self, UNJUDGED_WOULD_DIE_AGAIN, NULL);
    if (wire_get_size(reply, "was_stopped"))
        note(self, UNJUDGED_REST_OF_SCRIPT, NULL);
    *stops = wire_get_strings(reply, "stop_ids");
    self->to->own = stops;
    const char *key = NULL;
    json_t *each = NULL;
    json_object_foreach (json_object_get(reply, "failures"), key, each)
        add_failure(self, key, each);
    return true;
}

static collection collect_one(const subject *which, const subject *base,
                              const check_settings *settings) {
    const program_settings *script = &settings->program;
    const char *first = script->command.items[0];
    if (script->modules.count)
        problem_exit(FC_EXIT_BAD_INPUT, "--module is for native code, and %s is a runtime",
                     which->name);
    if (*first != '-' && !which->arguments.count && !file_exists(first))
        problem_exit(FC_EXIT_BAD_INPUT,
                     "%s: there is no such script; the words after -- are the runtime's arguments",
                     first);
    collection made = findings_begin(which, base, settings);
    made.check.program = text_command(&script->command);
    made.describe = describe;
    script_run self = {which, .to = &made};
    fc_problem problem;
    json_t *reply = NULL;
    if (!which->unavailable && !(prepare(&self, &problem) && (reply = follow(&self, &problem)) &&
                                 take_result(&self, reply, &problem))) {
        if (!problem.unavailable)
            problem_exit_with(&problem);
        made.check.reason = keep_string(problem.message);
    }
    json_decref(reply);
    worker_stop(self.asking);
    return made;
}

static void add_base(const collection *base, collection *head) {
    head->of_base = base;
    head->ask_base = ask_base;
    head->account.base_ending = base->account.ending;
    head->account.judged_on_base = base->check.cases;
    head->account.judged_on_base_alone =
        base->check.cases - fc_min(base->check.cases, head->check.cases);
}

void script_collect(const subject_list *subjects, const subject *base,
                    const check_settings *settings, collection_list *to) {
    settings = check_settings_for_runs(settings, subjects->count + (base != NULL));
    collection *before = keep_zeroed(1, sizeof *before);
    if (base && (*before = collect_one(base, NULL, settings)).check.reason) {
        KEEP_PUSH(*to, *before);
        return;
    }
    for (size_t i = 0; i < subjects->count && !interrupt_seen(); i++) {
        collection made = collect_one(subjects->items[i], base, settings);
        if (base)
            add_base(before, &made);
        KEEP_PUSH(*to, made);
    }
}
