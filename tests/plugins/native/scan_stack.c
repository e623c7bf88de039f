/* A witness that reads no unwind table and follows no frame pointer. On Windows, it reports each
 * word of the stack that is the address after a call, so stale ones too. */
#include <framecheck.h>
#include <windows.h>

static BOOL follows_call(const unsigned char *code) {
    MEMORY_BASIC_INFORMATION about;
    if (!VirtualQuery(code - 6, &about, sizeof about) || about.Protect < PAGE_EXECUTE_READ ||
        about.Protect > PAGE_EXECUTE_WRITECOPY)
        return FALSE;
    return code[-5] == 0xe8 || (code[-2] == 0xff && (code[-1] & 0x38) == 0x10);
}

size_t framecheck_capture(void **out, size_t skip, size_t count) {
    size_t found = 0;
    (void)skip;
    for (unsigned char **word = __builtin_frame_address(0);
         word < (unsigned char **)((NT_TIB *)NtCurrentTeb())->StackBase && found < count; word++)
        if (*word && follows_call(*word))
            out[found++] = *word;
    return found;
}
