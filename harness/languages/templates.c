#include "languages/templates.h"
#include "support/keep.h"
#include "support/problem.h"
#include <string.h>

static const char INDENT[] = "    ";

static template_section *begin_section(const char *line, template_sections *sections) {
    int inside = (int)strlen(line) - 2, type = (int)strcspn(line + 1, " ]");
    template_section *added = keep_zeroed(1, sizeof *added);
    added->type = keep_format("%.*s", type, line + 1);
    added->name = type < inside ? keep_format("%.*s", inside - type - 1, line + type + 2) : "";
    KEEP_PUSH(*sections, added);
    return added;
}

static bool add_to_section(const char *line, template_section *current) {
    if (text_starts_with(line, INDENT) && current->fields.count) {
        template_field *last = &current->fields.items[current->fields.count - 1];
        last->value =
            keep_format("%s%s%s", last->value, *last->value ? "\n" : "", line + strlen(INDENT));
        return true;
    }
    const char *equals = strstr(line, " =");
    if (!equals)
        return false;
    const char *key = keep_format("%.*s", (int)(equals - line), line);
    KEEP_PUSH(current->fields, ((template_field){key, equals + 2 + strspn(equals + 2, " ")}));
    return true;
}

bool template_parse(const char *source, template_sections *sections, fc_problem *problem) {
    template_section *current = NULL;
    fc_strings lines = text_split(source, "\n");
    FC_EACH (line, lines) {
        if (**line == '[' && text_ends_with(*line, "]"))
            current = begin_section(*line, sections);
        else if (**line != '#' && (!current || !add_to_section(*line, current)))
            return problem_unavailable(
                problem, "expected a [section] or 'key = value', not '%.200s'", *line);
    }
    return true;
}

const template_section *template_find(const template_sections *sections, const char *type,
                                      const char *name) {
    FC_EACH (each, *sections)
        if (text_equal((*each)->type, type) && (!name || text_equal((*each)->name, name)))
            return *each;
    return NULL;
}

const char *template_get_or(const template_section *of, const char *key, const char *otherwise) {
    for (size_t i = 0; of && i < of->fields.count; i++)
        if (text_equal(of->fields.items[i].key, key))
            return of->fields.items[i].value;
    return otherwise;
}

const char *template_get(const template_section *of, const char *key) {
    return template_get_or(of, key, NULL);
}

size_t template_number(const template_section *of, const char *key, size_t otherwise) {
    const char *value = template_get(of, key);
    return value ? strtoull(value, NULL, 10) : otherwise;
}

static bool is_placeholder(const char *at, const char *key) {
    return *at == '@' && text_starts_with(at + 1, key) && at[1 + strlen(key)] == '@';
}

static void add_indented(text *to, const char *value, const char *line_of_pattern) {
    size_t indent = strspn(line_of_pattern, " ");
    for (const char *end; (end = strchr(value, '\n')); value = end + 1) {
        text_add_bytes(to, value, (size_t)(end - value) + 1);
        text_add_bytes(to, line_of_pattern, indent);
    }
    text_add_bytes(to, value, strlen(value));
}

void template_fill(text *to, const char *pattern, const template_field *values) {
    const char *line = pattern;
    for (const char *at = pattern; *at;) {
        const template_field *value = values;
        while (value->key && !is_placeholder(at, value->key))
            value++;
        if (value->key) {
            add_indented(to, value->value, line);
            at += strlen(value->key) + 2;
            continue;
        }
        size_t plain = *at == '\n' ? 1 : 1 + strcspn(at + 1, "@\n");
        text_add_bytes(to, at, plain);
        if (*at == '\n')
            line = at + 1;
        at += plain;
    }
}

char *template_filled(const char *pattern, const template_field *values) {
    text filled = {0};
    text_add_bytes(&filled, "", 0);
    template_fill(&filled, pattern, values);
    return filled.items;
}

size_t template_line_of(const char *pattern, const char *key) {
    size_t line = 1;
    for (const char *at = pattern; at && *at; at++) {
        if (is_placeholder(at, key))
            return line;
        line += *at == '\n';
    }
    return 0;
}

size_t template_count_newlines(const char *string) {
    size_t count = 0;
    for (; *string; string++)
        count += *string == '\n';
    return count;
}
