#include "families/native_safety/hazards.h"
#include <sys/syscall.h>

enum { FIRST = 1, SECOND = 2, THIRD = 4 };

#define ALLOCATES(function, sizes)                                                                 \
    { function, FC_ALLOCATES, .size_arguments = (sizes) }
#define LOCKS(function)                                                                            \
    { function, .fault = FC_LOCKS }

/* clang-format off */
const hazard hazardous_functions[] = {
    ALLOCATES("malloc", FIRST), ALLOCATES("calloc", FIRST | SECOND), ALLOCATES("realloc", SECOND),
    ALLOCATES("posix_memalign", THIRD), ALLOCATES("aligned_alloc", SECOND),
    ALLOCATES("memalign", SECOND), ALLOCATES("valloc", FIRST), ALLOCATES("pvalloc", FIRST),
    ALLOCATES("free", 0),
    /* A preloaded allocator's operator new and new[] need not go through its malloc. */
    ALLOCATES("_Znwm", FIRST), ALLOCATES("_Znam", FIRST),

    LOCKS("pthread_mutex_lock"), LOCKS("pthread_mutex_trylock"), LOCKS("pthread_mutex_timedlock"),
    LOCKS("pthread_mutex_clocklock"), LOCKS("pthread_spin_lock"), LOCKS("pthread_spin_trylock"),
    LOCKS("pthread_rwlock_rdlock"), LOCKS("pthread_rwlock_tryrdlock"),
    LOCKS("pthread_rwlock_timedrdlock"), LOCKS("pthread_rwlock_clockrdlock"),
    LOCKS("pthread_rwlock_wrlock"), LOCKS("pthread_rwlock_trywrlock"),
    LOCKS("pthread_rwlock_timedwrlock"), LOCKS("pthread_rwlock_clockwrlock"),
    LOCKS("sem_wait"), LOCKS("sem_timedwait"), LOCKS("sem_clockwait"),

    /* The loader's lock is a mutex too, but these say who took it. */
    LOCKS("dl_iterate_phdr"), LOCKS("dladdr"), LOCKS("dladdr1"), LOCKS("dlopen"), LOCKS("dlsym"),

    /* These take one of libc's own locks, with inline code that no breakpoint can find. */
    LOCKS("flockfile"), LOCKS("fopen"), LOCKS("fclose"), LOCKS("fflush"), LOCKS("fread"),
    LOCKS("fgets"), LOCKS("fwrite"), LOCKS("fputs"), LOCKS("fputc"), LOCKS("putc"), LOCKS("puts"),
    LOCKS("putchar"), LOCKS("printf"), LOCKS("fprintf"), LOCKS("vfprintf"), LOCKS("__printf_chk"),
    LOCKS("__fprintf_chk"), LOCKS("__vfprintf_chk"), LOCKS("syslog"), LOCKS("random"),
    LOCKS("localtime"), LOCKS("localtime_r"), LOCKS("gmtime"), LOCKS("gmtime_r"), LOCKS("tzset"),
    LOCKS("setenv"), LOCKS("__cxa_atexit"), LOCKS("pthread_getattr_np"), LOCKS("mallinfo2"),
    {0}};
/* clang-format on */

const hazard hazardous_system_calls[] = {{"mmap", FC_ALLOCATES, SECOND, SYS_mmap},
                                         {"mremap", FC_ALLOCATES, THIRD, SYS_mremap},
                                         {"munmap", FC_ALLOCATES, 0, SYS_munmap},
                                         {"brk", FC_ALLOCATES, 0, SYS_brk},
                                         {"shmat", FC_ALLOCATES, 0, SYS_shmat},
                                         {"flock", FC_LOCKS, 0, SYS_flock},
                                         {0}};

const hazard errno_hazard = {"errno", .fault = FC_CHANGES_ERRNO};
const hazard signal_mask_hazard = {"signal mask", .fault = FC_CHANGES_SIGNAL_MASK};
const hazard descriptor_hazard = {"descriptors", .fault = FC_LEAKS_DESCRIPTOR};
