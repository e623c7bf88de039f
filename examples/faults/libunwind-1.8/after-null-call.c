/* One capture is made in the handler of a call through a null pointer. From then on, unw_backtrace
 * of libunwind 1.8.1 and 1.8.3 stops at the frame of any signal. Version 1.6.2 finds main each
 * time.
 *
 *     cc after-null-call.c -DUNW_BACKTRACE -lunwind && ./a.out          # main is lost
 *     cc after-null-call.c -DSOUND -DUNW_BACKTRACE -lunwind && ./a.out  # main is found
 *     cc after-null-call.c -DUNW_STEP -lunwind && ./a.out               # main is found
 */
#include "../capture.h"
#include <setjmp.h>
#include <signal.h>

static sigjmp_buf back;
static void *in_main;

static void handler(int number) {
    capture();
    siglongjmp(back, number);
}

static void caller(void (*function)(void)) {
    in_main = __builtin_return_address(0);
    if (!sigsetjmp(back, 1))
        function();
}

static void send_signal(void) {
    raise(SIGUSR1);
}

int main(void) {
    signal(SIGSEGV, handler);
    signal(SIGUSR1, handler);
#ifndef SOUND
    caller(NULL);
#endif
    caller(send_signal);
    int lost = 1;
    for (int i = 0; i < depth; i++)
        lost &= frames[i] != in_main;
    printf("main is %s\n", lost ? "lost" : "found");
    return lost;
}
