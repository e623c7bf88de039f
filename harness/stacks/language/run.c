/* Obeying the engine's orders on one stack, and saying what each answer should have been.
 *
 * Truth has three layers. The first view must show the landmarks. A window must be that slice of
 * its API's view. And APIs agree, since each either has the first view or is compared with it. */
#include "core/judge/judge.h"
#include "stacks/language/echoes.h"
#include "stacks/language/landmarks.h"
#include "stacks/language/programs.h"
#include "stacks/language/stack.h"
#include "support/keep.h"
#include "support/problem.h"
#include <string.h>

/* Orders sent ahead of their answers. */
enum { ORDERS_AT_ONCE = 128 };
/* A start and a crash report are dear, so a function that keeps dying is left alone. */
enum { MOST_DEATHS = 2 };

typedef struct {
    bool taken, reported;
    answer whole;
} view;

/* What is known of the latest stack. It outlives the run, for the reproducer. */
static struct {
    live_stack stack;
    view *views;
    bool landmarks_hold;
    entry_list landmarks, seen_landmarks;
} latest;

typedef struct {
    const interpreter *subject;
    fc_driver *driver;
    const fc_order *order;
    section_list deaths; /* The function that was asked, for each crash or hang. */
    answer got;
    wrong_answers held;
    fc_problem *problem;
} asking;

static bool exchange(size_t capture_number, uint64_t times, const arguments *numbers,
                     answer *result, fc_problem *problem) {
    if (!stack_build(&latest.stack, problem))
        return false;
    text order = {0};
    stack_order(&order, capture_number, times, numbers);
    conversation_send(&latest.stack.talk, order.items);
    free(order.items);
    return stack_answer(&latest.stack, times ? CONVERSATION_LOOP_SECONDS : 0, result, problem);
}

static bool take_view(const asking *self, size_t which) {
    view *wanted = &latest.views[which];
    if (wanted->taken)
        return true;
    if (!exchange(view_number(self->subject, which), 0, NULL, &wanted->whole, self->problem))
        return false;
    wanted->taken = true;
    if (which == 0)
        latest.landmarks_hold =
            landmarks_compare(self->subject->language, &latest.stack.program.landmarks,
                              &wanted->whole.entries, &latest.landmarks, &latest.seen_landmarks);
    return true;
}

/* An exception stands in the answer as an entry of its own, and is a wrong frame in any window. */
static fc_outcome outcome_of(answer *got, size_t index) {
    fc_outcome outcome = {
        .index = index, .fault = got->fault, .detail = got->detail, .output = got->output};
    if (got->raised) {
        got->entries.count = 0;
        PUSH(got->entries, entry_make("", 0, "(an exception)"));
        outcome.fault = FC_WRONG_FRAME;
        outcome.detail = keep_format("The call raised %s", got->raised);
    }
    outcome.actual = got->past_end ? (fc_trace){FC_PAST_END, NULL} : entries_trace(&got->entries);
    return outcome;
}

/* Where the stack itself is not as it was built, every view shares that fault. */
static size_t view_for(const capture *api) {
    const answer *first = &latest.views[0].whole;
    return first->fault || first->raised || latest.landmarks_hold ? api->view : 0;
}

static bool view_is_sound(size_t which) {
    const answer *whole = &latest.views[which].whole;
    return !whole->fault && !whole->raised && (which != 0 || latest.landmarks_hold);
}

/* No window can be judged by a full backtrace that is wrong itself, so that is the finding. */
static void report_view(const asking *self, size_t index, size_t which) {
    view *wrong = &latest.views[which];
    fc_outcome outcome = outcome_of(&wrong->whole, index);
    if (which == 0) {
        outcome.instead = &(fc_query){0, FC_ALL, self->subject->plainest_api};
        outcome.expected = outcome.whole = entries_trace(&latest.landmarks);
        if (!outcome.detail) {
            outcome.actual = entries_trace(&latest.seen_landmarks);
            outcome.detail = "The full backtrace is wrong. Only generated frames are listed.";
        }
        outcome.echo = wrong->reported;
        wrong->reported = true;
    }
    self->driver->answered(self->driver, &outcome);
}

static void report_answer(asking *self, size_t index) {
    fc_query query = self->order->queries[index];
    const capture *api = &self->subject->apis.items[query.api];
    const char *sign_of_end = capture_get(api, "raises_past_end");
    if (self->got.raised && sign_of_end && text_starts_with(self->got.raised, sign_of_end))
        self->got.raised = NULL;
    fc_outcome outcome = outcome_of(&self->got, index);
    outcome.whole = entries_trace(&latest.views[api->view].whole.entries);
    outcome.expected = trace_window(outcome.whole, query.skip, query.count);
    if (capture_blurs_end(api, query)) {
        outcome.expected.count += outcome.expected.count == FC_PAST_END;
        outcome.actual.count += outcome.actual.count == FC_PAST_END;
    }
    if (self->got.fault)
        PUSH(self->deaths, api->source);
    echoes_offer(&self->held, query, &outcome, self->driver);
}

static bool keeps_dying(const asking *self, fc_query query) {
    size_t deaths = 0;
    FC_EACH (function, self->deaths)
        deaths += *function == self->subject->apis.items[query.api].source;
    return deaths >= MOST_DEATHS;
}

static bool can_ask(const asking *self, fc_query query, arguments *numbers) {
    const capture *api = &self->subject->apis.items[query.api];
    return !self->subject->vocabulary.apis[query.api].unavailable && view_is_sound(view_for(api)) &&
           !keeps_dying(self, query) &&
           arguments_for(api, query, latest.views[api->view].whole.entries.count, numbers);
}

/* Asks some of the queries from `*next` on, and moves it past those that were dealt with. */
static bool ask_some(asking *self, size_t *next) {
    size_t asked[ORDERS_AT_ONCE], count = 0;
    text orders = {0};
    for (; *next < self->order->query_count && count < ORDERS_AT_ONCE; ++*next) {
        fc_query query = self->order->queries[*next];
        arguments numbers;
        if (can_ask(self, query, &numbers)) {
            stack_order(&orders, query.api, 0, &numbers);
            asked[count++] = *next;
        }
    }
    bool built = count && stack_build(&latest.stack, self->problem);
    if (built)
        conversation_send(&latest.stack.talk, orders.items);
    free(orders.items);
    for (size_t i = 0; built && i < count; i++) {
        if (!stack_answer(&latest.stack, 0, &self->got, self->problem))
            return false;
        report_answer(self, asked[i]);
        if (self->got.fault) {
            *next = asked[i] + 1;
            break;
        }
    }
    return built || !count;
}

static bool ask(asking *self) {
    if (!take_view(self, 0))
        return false;
    for (size_t i = 0; i < self->order->query_count; i++) {
        size_t which = view_for(&self->subject->apis.items[self->order->queries[i].api]);
        if (!take_view(self, which))
            return false;
        /* A user's capture is not to blame for that, and goes unjudged on this stack. */
        if (!view_is_sound(which) && self->order->queries[i].api >= self->subject->plainest_api)
            report_view(self, i, which);
    }
    for (size_t next = 0; next < self->order->query_count;)
        if (!ask_some(self, &next))
            return false;
    return true;
}

static bool repeat(asking *self) {
    fc_query query = self->order->queries[0];
    const char *name = self->subject->vocabulary.apis[query.api].name;
    arguments numbers;
    if (!take_view(self, 0) || !take_view(self, self->subject->apis.items[query.api].view))
        return false;
    if (!can_ask(self, query, &numbers))
        return problem_unavailable(self->problem, "%s cannot be asked for this window", name);
    size_t number = self->order->control ? control_number(self->subject) : query.api;
    if (!exchange(number, fc_max(self->order->times, 1), &numbers, &self->got, self->problem))
        return false;
    if (self->got.fault || self->got.raised)
        return problem_unavailable(self->problem, "%s could not be timed. %s", name,
                                   outcome_of(&self->got, 0).detail);
    self->driver->timed(self->driver, self->got.cost);
    return true;
}

static void forget_views(const interpreter *self) {
    if (!latest.views)
        latest.views = keep_zeroed(self->views.count, sizeof *latest.views);
    for (size_t i = 0; i < self->views.count; i++)
        latest.views[i].taken = latest.views[i].reported = false;
}

bool interpreter_run(const interpreter *self, const fc_shape *shape, fc_driver *driver,
                     fc_problem *problem) {
    forget_views(self);
    bool going = stack_prepare(&latest.stack, self, shape, problem);
    for (fc_order order; going && driver->next(driver, &order);) {
        asking now = {.subject = self, .driver = driver, .order = &order, .problem = problem};
        latest.views[0].reported = false;
        going = order.action == FC_ASK ? ask(&now) : repeat(&now);
        echoes_release(&now.held, self, driver);
        free(now.deaths.items);
        free(now.got.entries.items);
    }
    stack_end(&latest.stack);
    return going;
}

char *interpreter_reproducer(const interpreter *self, const fc_shape *shape, fc_query query) {
    size_t which = view_for(&self->apis.items[query.api]);
    if (which == 0 && !view_is_sound(0))
        return program_for_landmarks(self, shape);
    return program_for_query(self, shape, query, latest.views[which].whole.entries.count);
}
