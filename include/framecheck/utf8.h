/* Telling UTF-8 from other bytes, for both the readers and the reports. */
#ifndef FRAMECHECK_UTF8_H
#define FRAMECHECK_UTF8_H

#include "framecheck/basics.h"

/* The length of the well-formed UTF-8 character at `at`, or 0 if there is none. */
static inline size_t utf8_length(const char *at, size_t available) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)at[0];
    if (lead < 0x80)
        return 1;
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead > 0xf4 || length > available)
        return 0;
    uint32_t code = lead & (0xffU >> (length + 1));
    for (size_t i = 1; i < length; i++) {
        if (((unsigned char)at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | ((unsigned char)at[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

#endif
