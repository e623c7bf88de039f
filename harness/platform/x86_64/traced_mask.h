/* The signal mask of a traced thread.
 *
 * Tracing lives on SIGTRAP and SIGSYS, and the kernel kills a thread that raises either while it is
 * blocked. Unwinders block every signal, so the tracer answers rt_sigprocmask itself: those two
 * stay open, and the thread is told what it expects to hear. One thread is traced at a time. */
#ifndef FRAMECHECK_X86_64_TRACED_MASK_H
#define FRAMECHECK_X86_64_TRACED_MASK_H

#include "platform/x86_64/tracing.h"
#include <signal.h>

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
#define TRACING_SIGNALS (SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS))

enum { LAST_SIGNAL = 64 };

/* struct sigaction as the kernel has it. */
typedef struct {
    uint64_t handler, flags, restorer, mask;
} kernel_action;

long traced_mask_sigaction(uint64_t number, const kernel_action *action, kernel_action *old);

/* The rt_sigaction whose arguments are in the registers. */
static inline long traced_mask_carry_out_sigaction(const ucontext_t *at) {
    return traced_mask_sigaction(context_argument(at, 0), (kernel_action *)context_argument(at, 1),
                                 (kernel_action *)context_argument(at, 2));
}

/* Keeps the handler of this signal from blocking the two, until it is next replaced. */
void traced_mask_open_handler(uint64_t number);

/* Bracket the tracing. The end blocks whichever of the two the thread believes to be blocked. */
void traced_mask_begin(void);
void traced_mask_end(void);

/* Carries out the rt_sigprocmask whose arguments are in the registers, and sets its result. */
void traced_mask_emulate(ucontext_t *at);
/* Does the same for any thread and any signals that are to stay open, and returns the result.
 * `believed` holds those of them that the thread takes to be blocked. */
long traced_mask_carry_out(ucontext_t *at, uint64_t kept_open, uint64_t *believed);

#endif
