/* A frame that holds scalable vectors. Its table gives its size in terms of the register VG. */
#include "fixtures/native/copies.h"
#include <arm_sve.h>

#define FRAME(name)                                                                                \
    static void name(native_trail *trail) {                                                        \
        svint32_t first = svdup_s32(0), second = svdup_s32(0);                                     \
        trail->enter(trail, RETURN_ADDRESS, 0)(trail);                                             \
        KEEP_LOCAL(&first);                                                                        \
        KEEP_LOCAL(&second);                                                                       \
    }

COPIES(TIMES_4, FRAME, sve, in_library);
