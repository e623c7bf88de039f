/* The handler of a stack overflow runs on an alternate stack, and should find the recursion.
 * GetStackTrace in Abseil 20220623 refuses a step down, or one of over 100,000 bytes up. It makes
 * an exception for this step only when given the signal's context, as with -DCONTEXT.
 *
 *     c++ overflow.cc -DCONTEXT -labsl_stacktrace && ./a.out  # the recursion is found
 *     c++ overflow.cc -labsl_stacktrace && ./a.out            # the recursion is lost
 */
#include <absl/debugging/stacktrace.h>
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <sys/resource.h>
#include <unistd.h>

static void *return_to_recursion;

static void recurse() {
    return_to_recursion = __builtin_return_address(0);
    recurse();
}

static void handler(int, siginfo_t *, void *context) {
    constexpr int room = 32;
    void *frames[room];
#ifdef CONTEXT
    int depth = absl::GetStackTraceWithContext(frames, room, 0, context, nullptr);
#else
    int depth = absl::GetStackTrace(frames, room, 0);
#endif
    bool found = std::count(frames, frames + depth, return_to_recursion) > 0;
    dprintf(STDOUT_FILENO, "the recursion is %s\n", found ? "found" : "lost");
    _exit(!found);
}

int main() {
    static char memory[64 * 1024];
    const stack_t alternate = {memory, 0, sizeof memory};
    const rlimit one_megabyte = {1 << 20, 1 << 20};
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    if (setrlimit(RLIMIT_STACK, &one_megabyte) || sigaltstack(&alternate, nullptr) ||
        sigaction(SIGSEGV, &action, nullptr))
        return 2;
    recurse();
}
