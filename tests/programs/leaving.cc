/* Calls a function of leaving.S once. The first argument says how that call ends, and the second on
 * which stack it is made. */
#include <csetjmp>
#include <cstdlib>
#include <map>
#include <pthread.h>
#include <string>
#include <ucontext.h>

using action = void (*)();
extern "C" void chosen(action leave);
extern "C" void switch_stack(void **from, void *to);

namespace {

jmp_buf escape;
ucontext_t home, away, last;
void *suspended[2];
action leave;

void call() {
    try {
        if (!setjmp(escape))
            chosen(leave);
    } catch (int) {
    }
    exit(0);
}

void in_thread() {
    pthread_t thread;
    pthread_create(
        &thread, nullptr, [](void *) -> void * { return call(), nullptr; }, nullptr);
    pthread_join(thread, nullptr);
}

void in_fiber() {
    getcontext(&away);
    away.uc_stack = {malloc(1 << 17), 0, 1 << 17};
    makecontext(&away, call, 0);
    swapcontext(&home, &away);
}

/* The coroutine's stack is an array on the thread's, and each resumes the other. */
void in_coroutine() {
    alignas(16) void *stack[1 << 14];
    void **top = std::end(stack) - 2;
    top[1] = nullptr;
    top[0] = reinterpret_cast<void *>(+[] {
        switch_stack(&suspended[1], suspended[0]);
        call();
    });
    switch_stack(&suspended[0], top);
    switch_stack(&suspended[0], suspended[1]);
}

/* The new stack lies in the frame of the very function that moves to it. */
void on_array() {
    alignas(16) void *stack[1 << 14] = {};
    asm volatile("mov %0, %%rsp; jmp *%1" : : "r"(std::end(stack) - 1), "r"(call) : "memory");
}

} // namespace

int main(int, char **words) {
    std::map<std::string, action> named = {{"return", [] {}},
                                           {"throw", [] { throw 1; }},
                                           {"longjmp", [] { longjmp(escape, 1); }},
                                           {"setcontext", [] { setcontext(&last); }},
                                           {"exit", [] { exit(0); }},
                                           {"pthread_exit", [] { pthread_exit(nullptr); }},
                                           {"first", call},
                                           {"thread", in_thread},
                                           {"fiber", in_fiber},
                                           {"array", on_array},
                                           {"coroutine", in_coroutine}};
    leave = named.at(words[1]);
    static volatile int passes;
    getcontext(&last);
    if (passes++ == 0)
        named.at(words[2])();
}
