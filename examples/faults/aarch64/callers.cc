/* A backtrace from below one function should hold the address in main that called it. Build with
 * aarch64-linux-gnu-g++ -O1, and run with qemu-aarch64 -cpu max. PAC is
 * -mbranch-protection=pac-ret.
 *
 * libunwind 1.6.2 knows neither signed return addresses nor SVE's register VG, and its
 * unw_backtrace takes one off each address. LLVM's libunwind 14 aborts at VG. Abseil 20220623
 * leaves a signature on, and without the signal's context it does not leave an alternate stack.
 *
 *     callers.cc                                   # main is found
 *     callers.cc PAC                               # main is found
 *     callers.cc -DSIGNAL                          # main is found
 *     callers.cc -DSVE -march=armv8.2-a+sve        # main is found
 *     callers.cc -DUNW_STEP -lunwind               # main is found
 *     callers.cc -DUNW_STEP -DSIGNAL -lunwind      # main is found
 *     callers.cc -DUNW_STEP PAC -lunwind           # Segmentation fault
 *     callers.cc -DUNW_STEP -DSVE -march=armv8.2-a+sve -lunwind  # main is lost
 *     callers.cc -DUNW_BACKTRACE -lunwind          # main is one byte too low
 *     callers.cc -DUNW_BACKTRACE -DSIGNAL -lunwind # main is one byte too low
 *     callers.cc -DUNW_BACKTRACE PAC -lunwind      # main is lost
 *     callers.cc -DSIGNAL -l:libunwind.so.1        # main is found
 *     callers.cc -DSVE -march=armv8.2-a+sve -l:libunwind.so.1    # Aborted
 *     callers.cc -DABSEIL -DSIGNAL -labsl_stacktrace             # main is found
 *     callers.cc -DABSEIL -DSIGNAL -DALTERNATE -labsl_stacktrace # main is lost
 *     callers.cc -DABSEIL PAC -labsl_stacktrace    # main keeps its signature
 */
#include "../capture.h"
#include <csignal>
#include <cstdint>
#include <sys/syscall.h>
#ifdef SVE
#include <arm_sve.h>
#endif

static uintptr_t return_to_main;

static void report(int) {
    const char *result = "is lost";
    capture();
    for (int i = 0; i < depth; i++) {
        uintptr_t address = (uintptr_t)frames[i];
        result = address == return_to_main               ? "is found"
                 : address == return_to_main - 1         ? "is one byte too low"
                 : address << 16 == return_to_main << 16 ? "keeps its signature"
                                                         : result;
    }
    dprintf(STDOUT_FILENO, "main %s\n", result);
    _exit(0);
}

__attribute__((noinline)) static void function() {
    return_to_main = (uintptr_t)__builtin_return_address(0);
    void (*volatile next)(int) = report;
#ifdef SVE
    svint32_t vector = svdup_s32(0);
    asm volatile("" : : "r"(&vector) : "memory");
#endif
#ifdef SIGNAL
    syscall(SYS_kill, getpid(), SIGUSR1);
#endif
    next(0);
    asm volatile("");
}

int main() {
    struct sigaction action = {};
    action.sa_handler = report;
#ifdef ALTERNATE
    static char memory[64 * 1024];
    const stack_t alternate = {memory, 0, sizeof memory};
    sigaltstack(&alternate, nullptr);
    action.sa_flags = SA_ONSTACK;
#endif
    sigaction(SIGUSR1, &action, nullptr);
    function();
    return 1;
}
