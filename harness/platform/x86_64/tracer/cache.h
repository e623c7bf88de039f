/* Where copied code is kept, and the way from an original address to its copy and back.
 *
 * Changing it needs the lock. The routines and cache_holding read it without. */
#ifndef FRAMECHECK_TRACER_CACHE_H
#define FRAMECHECK_TRACER_CACHE_H

#include "platform/x86_64/tracer/regions.h"

typedef enum {
    COPY_OF_PLAIN,
    COPY_OF_TRANSFER, /* It ends in a routine. */
    COPY_OF_SYSTEM_CALL,
    COPY_OF_UNSUPPORTED,
    /* These stand for no instruction: a thread in one has come to `original`. */
    COPY_PASSAGE,
    COPY_STUB, /* It traps, so that the branch that led here can be sent on directly. */
    COPY_WAY_OUT
} copy_kind;

enum { NO_SCRATCH = 0xff, SPILL_BYTES = 9 };

/* The copy of one instruction. Its code has up to four parts:
 *
 *     guard   if the original may change, traps when it has
 *     stop    one byte: a trap, and a nop once the client has seen enough
 *     body    does what the instruction does, perhaps with a register spilled first
 *     tail    runs when that is done: puts the register back, and goes on */
typedef struct copy copy;
struct copy {
    uint64_t original;
    union {
        copy *next;      /* In its bucket. */
        uint8_t *branch; /* In a stub: the displacement that leads to it. */
    };
    uint8_t *code;
    uint16_t pops; /* The bytes of arguments that a return drops. */
    uint8_t length;
    bool stops_after_call;
    bool in_handler; /* Signal handlers run copies of their own, which have their own stops. */
    uint8_t kind, routine;
    uint8_t guard_end, body, tail; /* Offsets in `code`. */
    uint8_t scratch;    /* The index in a context of the register that the body spills. */
    uint16_t visits[2]; /* Before it, and after its call. */
};

_Static_assert(offsetof(copy, code) == COPY_CODE && offsetof(copy, pops) == COPY_POPS &&
                   offsetof(copy, stops_after_call) == COPY_STOPS_AFTER_CALL &&
                   offsetof(copy, in_handler) == COPY_IN_HANDLER,
               "offsets.h");

enum { CHUNK_BYTES = 32 << 10, CHUNK_COPIES = 2048 };

/* Room for the copies of one region. They stand in the order of their code. */
struct chunk {
    region *owner;
    chunk *older;
    uint8_t *start, *end_of_used;
    size_t count;
    copy copies[CHUNK_COPIES];
};

/* Returns false if this process may not generate code. */
bool cache_reserve(void);

/* Returns the region's newest chunk, or a new one if that has not this much room. */
chunk *cache_room(region *owner, size_t bytes, size_t copies);

/* Makes a finished copy the one for its address. */
void cache_publish(copy *made);
/* Takes a copy that is not the newest for its address out of use. */
void cache_withdraw(const copy *old);
/* Returns the first copy of the address that comes after `newer`, or the newest; or null. */
copy *cache_find(uint64_t original, bool in_handler, const copy *newer);

/* Returns the copy whose code holds this address, or null. */
copy *cache_holding(uint64_t address);
region *cache_owner(const copy *of);

/* Drops the copies of a region. Their room is used again only if no thread can be in them. */
void cache_drop(region *owner, bool reusable);

#endif
