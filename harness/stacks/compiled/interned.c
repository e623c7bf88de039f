#include "stacks/compiled/interned.h"
#include "support/keep.h"
#include <jansson.h>

static json_t *numbers;
static fc_strings strings;

uint32_t interned_number(const char *string) {
    if (!string)
        return 0;
    numbers = numbers ? numbers : json_object();
    const json_t *known = json_object_get(numbers, string);
    if (known)
        return (uint32_t)json_integer_value(known);
    KEEP_PUSH(strings, keep_string(string));
    json_object_set_new_nocheck(numbers, string, json_integer((json_int_t)strings.count));
    return (uint32_t)strings.count;
}

const char *interned_at(uint32_t number) {
    return number ? strings.items[number - 1] : NULL;
}
