/* RtlCaptureStackBackTrace in Wine 8.0. It walks on past the root of a thread, and counts in 16
 * bits. None of this says anything of Microsoft's own. Build with x86_64-w64-mingw32-gcc, and run
 * with wine.
 *
 *     capture.c -DDEPTH=300 -DSKIP=255 -DCOUNT=10     # 10 entries
 *     capture.c -DDEPTH=0 -DSKIP=0 -DCOUNT=100        # 8 entries, 4 past the root
 *     capture.c -DDEPTH=71000 -DSKIP=0 -DCOUNT=65535  # 65535 entries
 *     capture.c -DDEPTH=71000 -DSKIP=0 -DCOUNT=65536  # 0 entries
 *     capture.c -DDEPTH=71000 -DSKIP=0 -DCOUNT=70000  # 4464 entries, the first overwritten
 */
#include <stdio.h>
#include <windows.h>

static void *frames[COUNT];

static void recurse(int depth) {
    if (depth > 0) {
        recurse(depth - 1);
        return;
    }
    /* The root is RtlUserThreadStart, which has an entry in the function table. */
    void *root = (void *)GetProcAddress(GetModuleHandleA("ntdll.dll"), "RtlUserThreadStart");
    int count = RtlCaptureStackBackTrace(SKIP, COUNT, frames, NULL), past_root = 0;
    for (int i = 0; i < count; i++) {
        DWORD64 base = 0;
        RUNTIME_FUNCTION *function = RtlLookupFunctionEntry((DWORD64)frames[i], &base, NULL);
        if (function && base + function->BeginAddress == (DWORD64)root)
            past_root = count - i - 1;
    }
    /* The first entry is this call's own site, and the second that of the recursion. */
    BOOL overwritten = SKIP == 0 && count > 1 && frames[0] == frames[1];
    printf(past_root ? "%d entries, %d past the root" : "%d entries", count, past_root);
    puts(overwritten ? ", the first overwritten" : "");
}

static DWORD start(void *unused) {
    recurse(DEPTH);
    return 0;
}

int main(void) {
    HANDLE thread = CreateThread(NULL, 64 << 20, start, NULL, 0, NULL);
    return WaitForSingleObject(thread, INFINITE);
}
