/* Structures on the wire. Both ends are of one build, so a structure travels as its bytes, and
 * only what it points to needs code. */
#include "protocol/records.h"
#include "protocol/wire.h"
#include "support/keep.h"
#include <string.h>

/* The offsets of a structure's strings, ended by SIZE_MAX. */
#define STRINGS(...) ((const size_t[]){__VA_ARGS__, SIZE_MAX})
#define KIND_STRINGS                                                                               \
    STRINGS(offsetof(fc_kind, name), offsetof(fc_kind, summary), offsetof(fc_kind, unavailable))
#define ATTRIBUTE_STRINGS STRINGS(offsetof(fc_attribute, name), offsetof(fc_attribute, unavailable))
#define API_STRINGS                                                                                \
    STRINGS(offsetof(fc_api, name), offsetof(fc_api, group), offsetof(fc_api, unavailable),        \
            offsetof(fc_api, flag))
#define CALL_STRINGS STRINGS(offsetof(fc_call, shape), offsetof(fc_call, api))
#define FIGURE_STRINGS                                                                             \
    STRINGS(offsetof(fc_figure, api), offsetof(fc_figure, name), offsetof(fc_figure, about),       \
            offsetof(fc_figure, fault), offsetof(fc_figure, unit))
#define PLACE_STRINGS                                                                              \
    STRINGS(offsetof(fc_place, name), offsetof(fc_place, file), offsetof(fc_place, module))

static const size_t NO_STRINGS[] = {SIZE_MAX};

static json_t *encode_record(const void *record, size_t size, const size_t *strings) {
    json_t *encoded = json_object();
    char *digits = heap_zeroed(2 * size + 1, 1);
    for (size_t i = 0; i < size; i++) {
        unsigned byte = ((const unsigned char *)record)[i];
        digits[2 * i] = (char)('a' + (byte >> 4));
        digits[2 * i + 1] = (char)('a' + (byte & 15));
    }
    json_object_set_new(encoded, "bytes", json_string(digits));
    free(digits);
    for (char key[] = "0"; *strings != SIZE_MAX; strings++, key[0]++)
        wire_put_string(encoded, key, *(const char *const *)((const char *)record + *strings));
    return encoded;
}

static void decode_record(const json_t *encoded, void *record, size_t size, const size_t *strings) {
    const char *digits = json_string_value(json_object_get(encoded, "bytes"));
    for (size_t i = 0; i < size; i++)
        ((char *)record)[i] = (char)((digits[2 * i] - 'a') << 4 | (digits[2 * i + 1] - 'a'));
    for (char key[] = "0"; *strings != SIZE_MAX; strings++, key[0]++)
        *(const char **)((char *)record + *strings) = wire_get_string(encoded, key);
}

static void put_records(json_t *object, const char *key, const void *records, size_t count,
                        size_t size, const size_t *strings) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, encode_record((const char *)records + i * size, size, strings));
    json_object_set_new(object, key, list);
}

static void *get_records(const json_t *object, const char *key, size_t size,
                         const size_t *strings) {
    const json_t *list = json_object_get(object, key);
    char *records = keep_zeroed(json_array_size(list), size);
    for (size_t i = 0; i < json_array_size(list); i++)
        decode_record(json_array_get(list, i), records + i * size, size, strings);
    return records;
}

json_t *record_encode_vocabulary(const fc_vocabulary *of) {
    json_t *encoded = encode_record(of, sizeof *of, STRINGS(offsetof(fc_vocabulary, family)));
    put_records(encoded, "kinds", of->kinds, of->kind_count, sizeof(fc_kind), KIND_STRINGS);
    put_records(encoded, "attributes", of->attributes, of->attribute_count, sizeof(fc_attribute),
                ATTRIBUTE_STRINGS);
    put_records(encoded, "apis", of->apis, of->api_count, sizeof(fc_api), API_STRINGS);
    return encoded;
}

fc_vocabulary record_decode_vocabulary(const json_t *encoded) {
    fc_vocabulary result = {0};
    decode_record(encoded, &result, sizeof result, STRINGS(offsetof(fc_vocabulary, family)));
    result.kinds = get_records(encoded, "kinds", sizeof(fc_kind), KIND_STRINGS);
    result.attributes = get_records(encoded, "attributes", sizeof(fc_attribute), ATTRIBUTE_STRINGS);
    result.apis = get_records(encoded, "apis", sizeof(fc_api), API_STRINGS);
    return result;
}

json_t *record_encode_plan(const plan_settings *of) {
    json_t *encoded = encode_record(of, sizeof *of, STRINGS(offsetof(plan_settings, shape)));
    put_records(encoded, "kinds", of->kinds.items, of->kinds.count, sizeof(size_t), NO_STRINGS);
    put_records(encoded, "apis", of->apis.items, of->apis.count, sizeof(size_t), NO_STRINGS);
    return encoded;
}

plan_settings record_decode_plan(const json_t *encoded) {
    plan_settings result = {0};
    decode_record(encoded, &result, sizeof result, STRINGS(offsetof(plan_settings, shape)));
    result.kinds.items = get_records(encoded, "kinds", sizeof(size_t), NO_STRINGS);
    result.apis.items = get_records(encoded, "apis", sizeof(size_t), NO_STRINGS);
    return result;
}

json_t *record_encode_call(const fc_call *call) {
    return encode_record(call, sizeof *call, CALL_STRINGS);
}

fc_call record_decode_call(const json_t *encoded) {
    fc_call result = {0};
    decode_record(encoded, &result, sizeof result, CALL_STRINGS);
    return result;
}

json_t *record_encode_place(const fc_place *place) {
    return encode_record(place, sizeof *place, PLACE_STRINGS);
}

fc_place record_decode_place(const json_t *encoded) {
    fc_place result = {0};
    decode_record(encoded, &result, sizeof result, PLACE_STRINGS);
    return result;
}

json_t *record_encode_figure(const fc_figure *of) {
    json_t *encoded = encode_record(of, sizeof *of, FIGURE_STRINGS);
    put_records(encoded, "where", of->where.items, of->where.count, sizeof(fc_place),
                PLACE_STRINGS);
    return encoded;
}

fc_figure record_decode_figure(const json_t *encoded) {
    fc_figure result = {0};
    decode_record(encoded, &result, sizeof result, FIGURE_STRINGS);
    result.where.items = get_records(encoded, "where", sizeof(fc_place), PLACE_STRINGS);
    result.where.capacity = result.where.count;
    return result;
}
