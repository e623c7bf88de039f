/* Things that programs do, and that following them could get wrong. The first argument names one.
 * Each prints what it saw, and calls `planted` only once it has done the hard thing, so a fault
 * found there shows that checking went on. */
#include <atomic>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdexcept>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>
#include <vector>

extern "C" long planted(long n);

#define APART __attribute__((noinline, noclone))

namespace {

char **arguments;
volatile long seen;
sigjmp_buf escape;

void report() {
    printf("planted %ld\n", planted(41));
}

void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags = 0) {
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | flags;
    sigaction(number, &action, nullptr);
}

void use_alternate_stack() {
    stack_t stack = {malloc(1 << 17), 0, 1 << 17};
    sigaltstack(&stack, nullptr);
}

void report_child(pid_t child) {
    int status = 0;
    waitpid(child, &status, 0);
    printf("child %#x\n", status);
}

APART long recurse(long depth, void (*leaf)()) {
    if (depth)
        seen = recurse(depth - 1, leaf) + 1;
    else
        leaf();
    return seen;
}

void threads() {
    std::atomic<long> sum{0};
    std::vector<std::thread> all;
    for (int i = 0; i < 6; i++)
        all.emplace_back([&sum, i] {
            for (long n = 0; n < 100000; n++)
                sum += i == 5 && n == 99999 ? planted(n) : n;
        });
    for (std::thread &each : all)
        each.join();
    printf("%ld\n", sum.load());
}

void cancelled_thread() {
    struct last_words {
        ~last_words() {
            report();
        }
    };
    pthread_t thread;
    void *result = nullptr;
    pthread_create(
        &thread, nullptr,
        [](void *) -> void * {
            last_words said;
            for (;;)
                pause();
        },
        nullptr);
    usleep(50000);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    printf("%d\n", result == PTHREAD_CANCELED);
}

void small_thread() {
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
    pthread_create(
        &thread, &small, [](void *) -> void * { return (void *)(seen = planted(1)); }, nullptr);
    pthread_join(thread, nullptr);
    printf("%ld\n", seen);
}

void nested_handlers() {
    use_alternate_stack();
    handle(
        SIGUSR2, [](int, siginfo_t *, void *) { seen = planted(seen); }, SA_ONSTACK);
    handle(SIGUSR1, [](int, siginfo_t *, void *) { raise(SIGUSR2); });
    raise(SIGUSR1);
    printf("%ld\n", seen);
}

/* The handler must be shown the instruction itself, and be able to change what follows. */
void repaired_fault() {
    handle(SIGILL, [](int, siginfo_t *info, void *context) {
        greg_t *registers = static_cast<ucontext_t *>(context)->uc_mcontext.gregs;
        seen = registers[REG_RIP] == registers[REG_RDX] &&
               registers[REG_RIP] == reinterpret_cast<greg_t>(info->si_addr);
        registers[REG_RIP] += 2;
        registers[REG_RAX] = planted(6);
    });
    long result = 0;
    asm volatile("lea 1f(%%rip), %%rdx\n1: ud2" : "+a"(result) : : "rdx", "memory");
    printf("%ld %ld\n", seen, result);
}

void own_traps() {
    sigset_t traps, now;
    sigemptyset(&traps);
    sigaddset(&traps, SIGTRAP);
    handle(SIGTRAP, [](int, siginfo_t *, void *) { seen = seen + 1; });
    asm volatile("int3" : : : "memory");
    sigprocmask(SIG_BLOCK, &traps, nullptr);
    raise(SIGTRAP);
    report();
    sigprocmask(SIG_UNBLOCK, &traps, &now);
    printf("%ld %d\n", seen, sigismember(&now, SIGTRAP));
}

/* Signals arrive at any instruction, and must spoil no register, flag or red zone. */
void timer_storm() {
    handle(
        SIGALRM, [](int, siginfo_t *, void *) { seen = seen + 1; }, SA_RESTART);
    itimerval often = {{0, 200}, {0, 200}}, never = {};
    setitimer(ITIMER_REAL, &often, nullptr);
    unsigned long wrong = 0;
    while (seen < 1000) {
        int numbers[64];
        for (int i = 0; i < 64; i++)
            numbers[i] = i * 37 % 64;
        qsort(numbers, 64, sizeof *numbers, [](const void *a, const void *b) {
            return *static_cast<const int *>(a) - *static_cast<const int *>(b);
        });
        for (int i = 0; i < 64; i++)
            wrong += numbers[i] != i;
    }
    setitimer(ITIMER_REAL, &never, nullptr);
    printf("%lu\n", wrong);
    report();
}

void interrupted_read() {
    int ends[2];
    char byte = 0;
    if (pipe(ends) != 0)
        abort();
    handle(SIGALRM, [](int, siginfo_t *, void *) {});
    ualarm(100000, 100000);
    ssize_t got = read(ends[0], &byte, 1);
    int why = errno;
    ualarm(0, 0);
    printf("%zd %d\n", got, why == EINTR);
    report();
}

void long_jump() {
    if (!sigsetjmp(escape, 0))
        recurse(30, [] { siglongjmp(escape, 1); });
    recurse(3, report);
}

void jump_from_overflow() {
    use_alternate_stack();
    handle(
        SIGSEGV, [](int, siginfo_t *, void *) { siglongjmp(escape, 1); }, SA_ONSTACK);
    if (!sigsetjmp(escape, 1))
        recurse(-1, abort);
    report();
}

void exception() {
    try {
        recurse(20, [] { throw std::runtime_error("thrown"); });
    } catch (const std::exception &caught) {
        puts(caught.what());
        report();
    }
}

void fibers() {
    static ucontext_t home, away;
    getcontext(&away);
    away.uc_stack = {malloc(1 << 17), 0, 1 << 17};
    away.uc_link = &home;
    makecontext(
        &away,
        [] {
            recurse(4, [] { swapcontext(&away, &home); });
            report();
        },
        0);
    for (int i = 0; i < 2; i++)
        recurse(i, [] { printf("%d\n", swapcontext(&home, &away)); });
}

void forked() {
    pid_t child = fork();
    if (!child)
        _exit(static_cast<int>(planted(6)));
    report_child(child);
}

char *const *plain_command() {
    static char *words[] = {arguments[0], const_cast<char *>("plain"), nullptr};
    return words;
}

void vforked() {
    char *const *command = plain_command();
    pid_t child = vfork();
    if (!child) {
        execve(command[0], command, environ);
        _exit(127);
    }
    report_child(child);
}

void spawned_with_no_environment() {
    pid_t child = 0;
    printf("%d\n", posix_spawn(&child, "./missing", nullptr, nullptr, plain_command(), nullptr));
    fflush(stdout);
    posix_spawn(&child, arguments[0], nullptr, nullptr, plain_command(), nullptr);
    report_child(child);
}

void replaced() {
    execv("./missing", plain_command());
    execv(arguments[0], plain_command());
}

/* The second library lands where the first was, with other code. */
void loaded() {
    for (const char *name : {"./other.so", "./planted.so", "./other.so"}) {
        void *library = dlopen(name, RTLD_NOW);
        printf("%ld\n", reinterpret_cast<long (*)(long)>(dlsym(library, "planted"))(1));
        dlclose(library);
    }
}

void write_function(unsigned char *code, int result) {
    code[0] = 0xb8; /* mov $result, %eax; ret */
    memcpy(code + 1, &result, sizeof result);
    code[5] = 0xc3;
}

/* Code changes in place, behind a change of protection, and through a second mapping. */
void rewritten() {
    const int all = PROT_READ | PROT_WRITE | PROT_EXEC, file = memfd_create("code", 0);
    if (ftruncate(file, 4096) != 0)
        abort();
    void *open = mmap(nullptr, 4096, all, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *flipped = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *written = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    void *run = mmap(nullptr, 4096, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
    for (int i = 0; i < 4; i++) {
        mprotect(flipped, 4096, PROT_READ | PROT_WRITE);
        for (void *code : {open, flipped, written})
            write_function(static_cast<unsigned char *>(code), i);
        mprotect(flipped, 4096, PROT_READ | PROT_EXEC);
        for (void *code : {open, flipped, run})
            printf("%d\n", reinterpret_cast<int (*)()>(code)());
    }
    report();
}

/* HotSpot sets EFLAGS.AC for a few instructions of generated code, to identify the processor. */
void alignment_checking() {
    auto *page = static_cast<unsigned char *>(mmap(
        nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    long result = 0, flags = 0;
    write_function(page + 1, 7);
    asm volatile("sub $128, %%rsp; pushf; pushf; orl $0x40000, (%%rsp); popf\n"
                 "call *%2; pushf; pop %1; popf; add $128, %%rsp"
                 : "=&a"(result), "=r"(flags)
                 : "r"(page + 1), "r"(__builtin_frame_address(0)) /* The table then uses rbp. */
                 : "memory");
    printf("%ld %#lx\n", result, flags & 0x40000);
    report();
}

void introspection() {
    void *frames[32];
    Dl_info about;
    for (int i = 0, count = backtrace(frames, 32); i < count && dladdr(frames[i], &about); i++)
        printf("%s+%#tx\n", basename(about.dli_fname),
               static_cast<char *>(frames[i]) - static_cast<char *>(about.dli_fbase));
    for (char **each = environ; *each; each++)
        puts(*each);
    for (int number = 1; number < 32; number++) {
        struct sigaction action = {};
        sigaction(number, nullptr, &action);
        printf("%d", action.sa_handler == SIG_DFL);
    }
    printf(" descriptor %d\n", open("/dev/null", O_RDONLY));
    report();
}

void deep() {
    recurse(100000, report);
}

void at_exit() {
    atexit(report);
    exit(7);
}

void crash() {
    report();
    fflush(stdout);
    *static_cast<volatile int *>(nullptr) = 1;
}

const struct {
    const char *name;
    void (*run)();
} scenarios[] = {
#define ROW(name)                                                                                  \
    { #name, name }
    {"plain", report},
    ROW(threads),
    ROW(cancelled_thread),
    ROW(small_thread),
    ROW(nested_handlers),
    ROW(repaired_fault),
    ROW(own_traps),
    ROW(timer_storm),
    ROW(interrupted_read),
    ROW(long_jump),
    ROW(exception),
    ROW(jump_from_overflow),
    ROW(fibers),
    ROW(forked),
    ROW(spawned_with_no_environment),
    ROW(vforked),
    ROW(replaced),
    ROW(loaded),
    ROW(rewritten),
    ROW(alignment_checking),
    ROW(introspection),
    ROW(deep),
    ROW(at_exit),
    ROW(crash)};

} // namespace

int main(int count, char **words) {
    arguments = words;
    for (const auto &each : scenarios)
        if (count < 2)
            puts(each.name);
        else if (strcmp(each.name, words[1]) == 0)
            each.run();
    return 0;
}
