#include "stacks/compiled/reading.h"
#include "stacks/compiled/interned.h"
#include "stacks/compiled/spelling.h"
#include "support/keep.h"
#include <string.h>

static void cut_at(char *string, const char *marker) {
    char *found = strstr(string, marker);
    if (found)
        *found = '\0';
}

/* Takes ":12" or ":?" off the end. */
static bool take_number(char *location, uint32_t *number) {
    char *colon = strrchr(location, ':');
    if (!colon || !colon[1] ||
        (!text_equal(colon, ":?") && colon[1 + strspn(colon + 1, "0123456789")]))
        return false;
    *number = (uint32_t)fc_min(strtoull(colon + 1, NULL, 10), UINT32_MAX);
    *colon = '\0';
    return true;
}

static const char *unless_unknown(const char *string) {
    return string && string[strspn(string, "?")] ? interned_kept(string) : NULL;
}

read_frame reading_frame(const char *name, const char *file, uint32_t line, bool may_be_mangled) {
    read_frame frame = {unless_unknown(name), unless_unknown(file), .line = line};
    frame.bare_name = spelling_bare_name(frame.name, may_be_mangled);
    frame.plain_file = spelling_plain_path(frame.file);
    return frame;
}

bool reading_add_frame(reading *to, const char *name, char *location, bool may_be_mangled) {
    uint32_t line = 0;
    cut_at(location, " (discriminator ");
    if (!take_number(location, &line))
        return false;
    take_number(location, &line); /* If there is another, the first was a column. */
    char *own_name = heap_format("%s", name);
    cut_at(own_name, " inlined at ");
    PUSH(to->frames, reading_frame(own_name, location, line, may_be_mangled));
    free(own_name);
    return true;
}

void reading_note_end(reading *to, const conversation *ended, const char *who) {
    to->fault = ended->fault;
    to->detail =
        keep_format("%s %s%s.", who, ended->fate, ended->exited ? " before it had answered" : "");
    to->output = ended->output;
}

void reading_clear(reading *self) {
    free(self->frames.items);
    *self = (reading){0};
}
