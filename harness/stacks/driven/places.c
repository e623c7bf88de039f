#include "stacks/driven/places.h"
#include "stacks/guard.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/paths.h"
#include <inttypes.h>
#include <string.h>

const driver_code *places_code_at(const driver *in, uint64_t address) {
    FC_EACH (code, in->code)
        if (address - code->base - code->offset <= code->bytes)
            return code;
    return NULL;
}

typedef struct {
    const driver_code *code;
    conversation talk; /* Its pid is 0 if there is no file, or no program to read it. */
} reader;

static conversation *reader_for(const driver *in, const loaded_subject *subject,
                                const driver_code *code) {
    static FC_LIST(reader) readers;
    FC_EACH (each, readers)
        if (each->code == code)
            return &each->talk;
    const char *program = subject->driver.items[subject->driver.count - 1];
    const char *file = text_equal(basename(subject->path), code->name)
                           ? subject->path
                           : path_beside(program, code->name);
    const char *words[] = {subject->addr2line, "-afi", "-j", ".text", "-e", file};
    reader made = {.code = code};
    if (file_exists(file))
        conversation_start_on_streams(&made.talk,
                                      (process_plan){.arguments = {words, FC_COUNT(words), 0}},
                                      &in->activity->child, &(fc_problem){0});
    KEEP_PUSH(readers, made);
    return &readers.items[readers.count - 1].talk;
}

static const char *next_line(conversation *talk) {
    return talk->pid ? conversation_receive(talk, CONVERSATION_START_SECONDS) : NULL;
}

/* The answer is the address, and then a name and a source line for each inlined call and for the
 * real function. A second question shows where that ends. */
static fc_place look_up(conversation *talk, uint64_t within_code) {
    fc_place place = {0};
    conversation_send(talk, keep_format("%" PRIx64 "\nffffffff\n", within_code - 1));
    next_line(talk);
    for (const char *line; (line = next_line(talk)) && !text_starts_with(line, "0x");) {
        place.name = *line == '?' ? NULL : keep_string(line);
        const char *colon = (line = next_line(talk)) ? strrchr(line, ':') : NULL;
        place.line = colon ? strtoull(colon + 1, NULL, 10) : 0;
        place.file = place.line ? keep_format("%.*s", (int)(colon - line), line) : NULL;
    }
    next_line(talk);
    next_line(talk);
    return place;
}

fc_place places_describe(const driver *in, const loaded_subject *subject, uint64_t address) {
    /* A deep stack has few different addresses. */
    static struct {
        uint64_t address;
        fc_place place;
    } memos[4093];
    const driver_code *code = places_code_at(in, address);
    if (!code)
        return (fc_place){.name = address == GUARD_POISON ? "(never written)"
                                                          : keep_format("0x%" PRIx64, address)};
    __typeof__(*memos) *memo = &memos[address % FC_COUNT(memos)];
    if (memo->address == address)
        return memo->place;
    conversation *talk = reader_for(in, subject, code);
    memo->address = address;
    memo->place = talk->pid ? look_up(talk, address - code->base - code->offset) : (fc_place){0};
    memo->place.module = memo->place.name ? NULL : code->name;
    memo->place.offset = address - code->base;
    return memo->place;
}
