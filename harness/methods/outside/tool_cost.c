#include "methods/outside/tool_cost.h"
#include "platform/linux/descendants.h"
#include "platform/linux/process.h"
#include "stacks/command_cost.h"
#include "support/clock.h"
#include "support/keep.h"
#include "support/problem.h"
#include "tools/placeholders.h"
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>

/* Exit codes are left out, as they are when the answer is judged. */
static const char *script_of(const tool_look *look) {
    const outside_command *commands[] = {&look->before, &look->command};
    text script = {0};
    for (size_t i = 0; i < FC_COUNT(commands); i++) {
        FC_EACH (word, commands[i]->words)
            text_add_word(&script, *word);
        text_add(&script, "%s", commands[i]->words.count ? " >/dev/null;" : "");
    }
    text_add_word(&script, ":");
    return text_keep(&script);
}

static char state_of(const parked_stack *stack) {
    return descendants_status(stack->pid, stack->tid).state;
}

static bool run_meter(tool_look *look, fc_strings words, uint64_t times, fc_problem *problem) {
    outside_command meter = look->command;
    meter.words = words;
    meter.target = NULL; /* Watching it would add to the time for which it seems stopped. */
    meter.extra_seconds *= (double)(2 * times);
    const outside_result *result = &look->result;
    if (!outside_command_run(&meter, &look->result, problem))
        return false;
    if (result->hang || result->status)
        return problem_unavailable(problem, "it could not be timed: %s %s: %s", words.items[0],
                                   result->hang ? result->hang : process_fate(result->status),
                                   text_string(&result->errors));
    return state_of(look->stack) != 'Z' ||
           problem_unavailable(problem, "it could not be timed, as it ends its target");
}

/* Stops the target, which brings the kernel's figures up to date, and returns the nanoseconds for
 * which it has run or waited for a core; or NAN. */
static double stop_and_read_busy_ns(const parked_stack *stack) {
    kill(stack->pid, SIGSTOP);
    for (char state; (state = state_of(stack)) && state != 'T' && state != 'Z';)
        sched_yield();
    FILE *file = fopen(keep_format("/proc/%d/task/%d/schedstat", stack->pid, stack->tid), "re");
    double running = 0, waiting = 0;
    char line[128], *rest = NULL;
    if (file && fgets(line, sizeof line, file)) {
        running = strtod(line, &rest);
        waiting = strtod(rest, NULL);
    }
    if (file)
        fclose(file);
    return running > 0 ? running + waiting : NAN;
}

/* A spinning thread is stopped whenever it neither runs nor waits for a core. Noise only adds to
 * that, so the least of some looks is taken. */
static bool weigh(tool_look *look, const char *script, fc_cost *cost, fc_problem *problem) {
    enum { LOOKS = 5 };
    bool fine = true;
    double busy = stop_and_read_busy_ns(look->stack), least = NAN;
    for (size_t i = 0; fine && i < LOOKS; i++) {
        double began = clock_wall_seconds(), before = busy;
        kill(look->stack->pid, SIGCONT);
        fine = run_meter(look, command_cost_scales(script), 1, problem);
        busy = stop_and_read_busy_ns(look->stack);
        least = fmin(least, 1e9 * (clock_wall_seconds() - began) - (busy - before));
        cost->peak_bytes = fmax(cost->peak_bytes, strtod(text_string(&look->result.output), NULL));
    }
    if (!placeholders_include(&look->subject->tool->description, PLACEHOLDER_CORE))
        cost->stopped_ns = least < 0 ? 0 : least;
    return fine;
}

/* A gate keeps its workers to one core, which the tool would have to share with the spinning. */
static void move_to_other_cores(pid_t thread) {
    cpu_set_t own, others;
    CPU_ZERO(&others);
    if (sched_getaffinity(0, sizeof own, &own) != 0 || CPU_COUNT(&own) > 1)
        return;
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        if (!CPU_ISSET(core, &own))
            CPU_SET(core, &others);
    sched_setaffinity(thread, sizeof others, &others);
}

bool tool_cost_measure(tool_look *look, const fc_order *order, fc_cost *cost, fc_problem *problem) {
    *cost = (fc_cost){.objects = NAN, .bytes = NAN, .stopped_ns = NAN};
    const char *script = order->control ? ":" : script_of(look);
    move_to_other_cores(look->stack->tid);
    if (order->counts_memory)
        return order->control || weigh(look, script, cost, problem);
    bool fine = run_meter(look, command_cost_timer(script, order->times), order->times, problem);
    cost->ns = command_cost_timed_ns(order->times);
    return fine;
}
