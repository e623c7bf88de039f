/* An unwinder that gets past a null call. Like gdb, it takes a frame with no code for one that has
 * only just been called. */
#define UNW_LOCAL_ONLY
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <framecheck.h>
#include <libunwind.h>
#include <string.h>

static const char returns_from_signal[] = {0x48, 0xc7, 0xc0, 0x0f}; /* mov $15, %rax */

size_t framecheck_capture_at(const ucontext_t *at, void **out, size_t skip, size_t count) {
    ucontext_t now = *at;
    unw_cursor_t cursor;
    size_t written = 0;
    unw_init_local2(&cursor, &now, UNW_INIT_SIGNAL_FRAME);
    for (int more = 1; more > 0 && written < count;) {
        unw_word_t pc, sp;
        unw_get_reg(&cursor, UNW_REG_IP, &pc);
        unw_get_reg(&cursor, UNW_REG_SP, &sp);
        if (skip)
            skip--;
        else
            out[written++] = (void *)pc;
        if (!pc) {
            now.uc_mcontext.gregs[REG_RIP] = *(greg_t *)sp;
            now.uc_mcontext.gregs[REG_RSP] += sizeof(greg_t);
            unw_init_local(&cursor, &now);
        } else if (memcmp((void *)pc, returns_from_signal, sizeof returns_from_signal) == 0) {
            now.uc_mcontext = ((ucontext_t *)sp)->uc_mcontext;
            unw_init_local2(&cursor, &now, UNW_INIT_SIGNAL_FRAME);
        } else {
            more = unw_step(&cursor);
        }
    }
    return written;
}
