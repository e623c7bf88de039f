#include "supervisor/json/output.h"
#include "framecheck/utf8.h"
#include "support/files.h"
#include "support/keep.h"
#include <string.h>

static json_t *valid_string(const char *value) {
    char *copy = keep_format("%s", value);
    for (size_t at = 0, length = strlen(copy), step = 0; at < length; at += fc_max(step, 1))
        if (!(step = utf8_length(copy + at, length - at)))
            copy[at] = '?';
    return json_string(copy);
}

void output_string(json_t *object, const char *key, const char *value) {
    if (value)
        json_object_set_new(object, key, valid_string(value));
}

void output_strings(json_t *object, const char *key, const fc_strings *values) {
    json_t *list = json_array();
    FC_EACH (value, *values)
        json_array_append_new(list, valid_string(*value));
    json_object_set_new(object, key, list);
}

void output_number(json_t *object, const char *key, size_t value) {
    if (value > (size_t)1 << 53)
        output_string(object, key, keep_format("%zu", value));
    else
        json_object_set_new(object, key, json_integer((json_int_t)value));
}

void output_count(json_t *object, const char *key, size_t value) {
    if (value == SIZE_MAX)
        output_string(object, key, "all");
    else
        output_number(object, key, value);
}

bool output_save(const char *path, json_t *value, fc_problem *problem) {
    file_writer writer;
    bool begun = file_begin(&writer, path, problem);
    if (begun) {
        json_dumpf(value, writer.stream, JSON_INDENT(2));
        fputc('\n', writer.stream);
    }
    json_decref(value);
    return begun && file_commit(&writer, problem);
}
