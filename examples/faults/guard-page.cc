/* A saved frame pointer leads to a guard page just above the stack. The walk should end there.
 * GetStackTrace in Abseil 20220623 reads any aligned address up to 100,000 bytes further up.
 * GetStackFrames, which -DFRAMES calls, tests the address first.
 *
 *     c++ guard-page.cc -DFRAMES -labsl_stacktrace && ./a.out  # the walk ends
 *     c++ guard-page.cc -labsl_stacktrace && ./a.out           # Segmentation fault
 */
#include <absl/debugging/stacktrace.h>
#include <cstdio>
#include <pthread.h>
#include <sys/mman.h>

constexpr int stack_bytes = 64 * 1024, page_bytes = 4096, room = 32;
alignas(page_bytes) static char memory[stack_bytes + page_bytes];
static char *const guard = memory + stack_bytes;
static int depth;

static void *victim(void *) {
    void *frames[room], **saved = static_cast<void **>(__builtin_frame_address(0));
    void *sound = *saved;
    *saved = guard + 64;
#ifdef FRAMES
    int sizes[room];
    depth = absl::GetStackFrames(frames, sizes, room, 0);
#else
    depth = absl::GetStackTrace(frames, room, 0);
#endif
    *saved = sound;
    return nullptr;
}

int main() {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    if (mprotect(guard, page_bytes, PROT_NONE) ||
        pthread_attr_setstack(&attributes, memory, stack_bytes) ||
        pthread_create(&thread, &attributes, victim, nullptr))
        return 2;
    pthread_join(thread, nullptr);
    std::puts(depth > 0 ? "the walk ends" : "no frames");
    return depth == 0;
}
