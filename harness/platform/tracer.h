/* Follows the calls, returns and signals of this process's threads, and stops them at whichever
 * instructions its client wants.
 *
 * A followed thread runs a copy of its code that keeps a shadow stack. Its real stack and registers
 * are what they would have been, so an unwinder sees nothing of the copy. The tracer stands between
 * the thread and the kernel for signals, new threads, new processes and changes to mapped code.
 *
 * The client's functions run in a signal handler, and are not themselves followed. Without
 * ARCHITECTURE_FOLLOWS_PROGRAMS, only one thread is followed, it is stopped everywhere, and the
 * client needs only `visit`, `frame_ended` and `complain`. */
#ifndef FRAMECHECK_PLATFORM_TRACER_H
#define FRAMECHECK_PLATFORM_TRACER_H

#include "platform/registers.h"
#include <signal.h>

/* A mapping that may be executed. */
typedef struct {
    uint64_t start, end;
    uint64_t image; /* The address of its file's ELF header, or 0 for generated code. */
    uint64_t inode;
    const char *path;
    void *note; /* The client's, from `see_code`. */
} tracer_code;

/* One call or signal that has not yet returned. */
typedef struct {
    uint64_t slot;    /* The stack pointer on entry to the function, or the interrupted context. */
    uint64_t address; /* Where the call returns to, or the instruction that was interrupted. */
    uint64_t saved[SAVED_REGISTERS]; /* What the caller had in the registers that calls preserve. */
    uint64_t interrupted_sp;         /* 0 for a call. */
    uint64_t mark;                   /* The client's. It is told when a marked frame ends. */
} tracer_frame;

typedef enum {
    TRACER_RETURNED,
    TRACER_PASSED_OVER, /* A function further in left by longjmp, an exception or the like. */
    /* Its function replaced the stack or its own return address. No one backtrace is the true one
     * while such a function runs. */
    TRACER_SWITCHED
} tracer_ending;

enum {
    TRACER_BEFORE = 1,    /* Stop before the instruction. */
    TRACER_AFTER_CALL = 2 /* If it is a call, stop at the entry of the function that it calls. */
};

typedef struct {
    const ucontext_t *at;    /* As a signal would show it. The handler's own context is this one. */
    unsigned why;            /* One of the above. */
    const tracer_code *code; /* That holds the instruction, or the call. */
    unsigned visits;         /* How often this stop has been made before. */
    /* The instruction has just faulted, or runs inside a signal handler. What was seen at it before
     * does not cover that. If a call has led to an address with no code, `why` is
     * TRACER_AFTER_CALL. */
    bool is_recheck;
    /* The frames that are known, outermost first. Others may lie further out: those from before
     * the tracing, and those beneath a stack that was never seen being built. */
    tracer_frame *frames;
    size_t frame_count;
} tracer_stop;

/* The part of a thread's signal state that the tracer keeps from the kernel, and that would be lost
 * in an exec. Each has a bit for each signal. */
typedef struct {
    uint64_t blocked, ignored;
} tracer_signals;

typedef struct {
    /* May be null. It is called as a visit is, before the first instruction. */
    void (*begin)(void);
    /* May be null. Returns the note for a mapping, before any of it runs. */
    void *(*see_code)(const tracer_code *code);
    /* Returns the stops that are wanted at the instruction from `address` to `end`. It is asked
     * again, with `is_recheck`, when the instruction first runs inside a signal handler. */
    unsigned (*wants)(const tracer_code *code, uint64_t address, uint64_t end, bool is_recheck);
    /* Returns whether to make this stop again. Several threads may be in it at once. */
    bool (*visit)(const tracer_stop *stop);
    void (*frame_ended)(const tracer_frame *frame, tracer_ending how, const ucontext_t *at);
    /* May be null. Tells a jump that starts a function on a new stack from one within a frame. */
    bool (*begins_function)(uint64_t address);
    /* The program does something that cannot be followed faithfully. */
    void (*complain)(const char *what);
    /* May be null. A fault, an abort or a SIGTRAP has come during a visit: from what the thread did
     * if `is_own`, and otherwise from elsewhere. This may leave by longjmp. If it returns false,
     * the signal goes to the handler that the process has for it. */
    bool (*interrupted)(siginfo_t *info, ucontext_t *at, bool is_own);
    /* May be null. It brackets a fork, in both processes, and comes before the process ends. */
    void (*hold_visits)(bool held);
    /* May be null. Returns the environment for an exec, built in `room`. */
    char **(*before_exec)(const char *path, char **environment, tracer_signals kept, void *room,
                          size_t bytes);
    void (*exec_failed)(void *room);
    /* Stops are made on the thread's own stack even where that is not known to have room. */
    bool trusts_stacks;
    /* A fault of the program's own is a stop too, once for each instruction and caller. */
    bool stops_at_faults;
} tracer_client;

#define TRACER_NEEDS_ZYDIS "this framecheck was built without Zydis 4, so it cannot follow code"

/* Returns why nothing can be followed on this machine, or null. Where there is a reason, nothing
 * else here may be called. */
const char *tracer_unavailable(void);

/* Follows the calling thread from here on, and all that it starts. */
void tracer_start(const tracer_client *client, tracer_signals kept);
/* Lets the calling thread run freely again. It must be the only one that is followed. */
void tracer_stop_following(void);

/* The rest is for the client's functions. */

/* Copies out the mapping that holds an address, if code in it has run. */
bool tracer_find_code(uint64_t address, tracer_code *found);
/* Likewise for any code that is mapped. It is slow if there is none. */
bool tracer_map_code(uint64_t address, tracer_code *found);
/* Returns a number that changes whenever code is unmapped. */
uint64_t tracer_generation(void);
/* Returns false, and does not crash, if the memory cannot be read. */
bool tracer_read(uint64_t address, void *to, size_t bytes);

#endif
