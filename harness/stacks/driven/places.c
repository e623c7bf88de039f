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
    const char *words[] = {subject->addr2line, "-f", "-j", ".text", "-e", file};
    reader made = {.code = code};
    if (file_exists(file))
        conversation_start_on_streams(&made.talk,
                                      (process_plan){.arguments = {words, FC_COUNT(words), 0}},
                                      &in->activity->child, &(fc_problem){0});
    KEEP_PUSH(readers, made);
    return &readers.items[readers.count - 1].talk;
}

static const char *next_line(conversation *talk) {
    const char *line = talk->pid ? conversation_receive(talk, CONVERSATION_START_SECONDS) : NULL;
    return line && *line != '?' ? keep_string(line) : NULL;
}

static fc_place look_up(const driver *in, const loaded_subject *subject, const driver_code *code,
                        uint64_t address) {
    fc_place place = {.offset = address - code->base};
    conversation *talk = reader_for(in, subject, code);
    if (talk->pid)
        conversation_send(talk, keep_format("%" PRIx64 "\n", place.offset - code->offset - 1));
    place.name = next_line(talk);
    place.module = place.name ? NULL : code->name;
    const char *source = next_line(talk), *colon = source ? strrchr(source, ':') : NULL;
    if (colon && (place.line = strtoull(colon + 1, NULL, 10)))
        place.file = keep_format("%.*s", (int)(colon - source), source);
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
    if (memo->address != address)
        *memo = (__typeof__(*memos)){address, look_up(in, subject, code, address)};
    return memo->place;
}
