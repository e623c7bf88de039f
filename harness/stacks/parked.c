#include "stacks/parked.h"
#include "platform/linux/descendants.h"
#include "support/clock.h"
#include "support/problem.h"

const char *const parked_state_names[] = {"spinning", "blocked", "running"};

static bool settles(const parked_stack *stack, parked_state state) {
    /* That is far more than the way back from the system call that made the announcement. */
    const double spun_seconds = 2e-3, deadline = clock_wall_seconds() + 30;
    clockid_t clock;
    if (clock_getcpuclockid(stack->pid, &clock) != 0)
        return false;
    for (double began = clock_seconds(clock); clock_wall_seconds() < deadline; usleep(200)) {
        char now = descendants_status(stack->pid, stack->tid).state;
        if (!now || now == 'Z')
            return false;
        if (state == PARKED_BLOCKED ? now == 'S' : clock_seconds(clock) - began > spun_seconds)
            return true;
    }
    return false;
}

bool parked_visit(parked_visitor *visitor, parked_stack *stack, fc_problem *problem) {
    if (!descendants_include(stack->pid))
        return problem_unavailable(problem, "the stack stands in a process that is not ours");
    return settles(stack, visitor->state)
               ? visitor->visit(visitor, stack, problem)
               : problem_unavailable(problem, "the process did not stay where it was parked");
}
