/* One backtrace, by the unwinder that the build command names.
 *
 *     (nothing)                   libgcc
 *     -l:libunwind.so.1           LLVM's libunwind, which has the same interface
 *     -DGLIBC                     glibc's backtrace
 *     -DUNW_STEP -lunwind         libunwind's unw_step
 *     -DUNW_BACKTRACE -lunwind    libunwind's unw_backtrace
 *     -DLIBDW -ldw                elfutils
 *     -DABSEIL -labsl_stacktrace  Abseil, in C++
 *
 * Include this first, since it asks for glibc's extensions. */
#pragma once
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define UNW_LOCAL_ONLY
#include <stdio.h>
#include <unistd.h>

enum { ROOM = 32 };
static void *frames[ROOM];
static int depth;

#if defined(GLIBC)
#include <execinfo.h>

static void walk(void) {
    depth = backtrace(frames, ROOM);
}

#elif defined(UNW_BACKTRACE)
#include <libunwind.h>

static void walk(void) {
    depth = unw_backtrace(frames, ROOM);
}

#elif defined(UNW_STEP)
#include <libunwind.h>

static void walk(void) {
    unw_context_t registers;
    unw_cursor_t cursor;
    unw_getcontext(&registers);
    unw_init_local(&cursor, &registers);
    while (depth < ROOM && unw_step(&cursor) > 0)
        unw_get_reg(&cursor, UNW_REG_IP, (unw_word_t *)&frames[depth++]);
}

#elif defined(ABSEIL)
#include <absl/debugging/stacktrace.h>

static void walk(void) {
    depth = absl::GetStackTrace(frames, ROOM, 0);
}

#elif defined(LIBDW)
#include <elfutils/libdwfl.h>
#include <signal.h>
#include <sys/wait.h>

static int visit(Dwfl_Frame *frame, void *unused) {
    dwfl_frame_pc(frame, (Dwarf_Addr *)&frames[depth++], NULL);
    return depth < ROOM ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* As eu-stack does, this reads another process: a stopped copy, whose addresses are ours. */
static void walk(void) {
    static const Dwfl_Callbacks files = {.find_elf = dwfl_linux_proc_find_elf,
                                         .find_debuginfo = dwfl_build_id_find_debuginfo};
    pid_t copy = fork();
    if (copy < 0)
        _exit(2);
    if (copy == 0)
        _exit(raise(SIGSTOP));
    waitpid(copy, NULL, WUNTRACED);
    Dwfl *session = dwfl_begin(&files);
    dwfl_linux_proc_report(session, copy);
    dwfl_report_end(session, NULL, NULL);
    dwfl_linux_proc_attach(session, copy, false);
    dwfl_getthread_frames(session, copy, visit, NULL);
    kill(copy, SIGKILL);
    waitpid(copy, NULL, 0);
    if (depth == 0) {
        dprintf(STDOUT_FILENO, "ptrace is denied\n");
        _exit(2);
    }
}

#else
#include <unwind.h>

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *unused) {
    frames[depth++] = (void *)_Unwind_GetIP(context);
    return depth < ROOM ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void walk(void) {
    _Unwind_Backtrace(visit, NULL);
}
#endif

static void capture(void) {
    depth = 0;
    walk();
}
