#include "stacks/compiled/transcript.h"
#include "support/heap.h"
#include <string.h>

enum { MOST_FRAMES_AN_ADDRESS = 4096 };

static const tool_question *next_question(transcript *self) {
    while (self->next < self->questions->count &&
           self->questions->items[self->next].address->module != self->module)
        self->next++;
    return self->next < self->questions->count ? &self->questions->items[self->next] : NULL;
}

static bool is_between_answers(const transcript *self) {
    return !self->name && (!self->current || self->current->frames.count);
}

bool transcript_take_line(transcript *self, char *line) {
    line[strcspn(line, "\r")] = '\0';
    if (self->name) {
        bool taken = reading_add_frame(self->current, self->name, line, false);
        free(self->name);
        self->name = NULL;
        return taken && self->current->frames.count <= MOST_FRAMES_AN_ADDRESS;
    }
    self->blank_lines = *line ? 0 : self->blank_lines + 1;
    if (!*line)
        return self->blank_lines <= MOST_FRAMES_AN_ADDRESS;
    char *end = line;
    uint64_t echoed = text_starts_with(line, "0x") ? strtoull(line, &end, 16) : 0;
    if (*end) {
        self->name = self->current ? heap_format("%s", line) : NULL;
        return self->name;
    }
    const tool_question *question = next_question(self);
    if (!question || echoed != question->address->offset - 1 || !is_between_answers(self))
        return false;
    self->current = question->answer;
    self->next++;
    return true;
}

bool transcript_is_complete(transcript *self) {
    return !next_question(self) && is_between_answers(self);
}
