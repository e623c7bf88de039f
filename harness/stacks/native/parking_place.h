/* The function in which a parked machine stack waits. */
#ifndef FRAMECHECK_NATIVE_PARKING_PLACE_H
#define FRAMECHECK_NATIVE_PARKING_PLACE_H

#include "fixtures/native/native.h"

/* Takes the subject's place at the leaf's call site. It sets the first word of `arrived`, and then
 * blocks or spins for ever. */
size_t parking_place(void **arrived, size_t blocks, size_t unused);

bool parking_place_holds(uint64_t address);

#endif
