/* Telling whether two shards checked the same thing, though on other machines or in other folders.
 */
#ifndef FRAMECHECK_RESULTS_FINGERPRINT_H
#define FRAMECHECK_RESULTS_FINGERPRINT_H

#include "subjects/subject.h"

/* Returns a digest of a prepared subject: its name, version and settings, and the contents of its
 * source, headers, library or interpreter, and of the libraries that those link. No folder's name
 * counts, and the system's headers and libraries count only through the version. It runs the
 * compiler or ldd, so it takes a moment. */
uint64_t fingerprint_of(const subject *which);

/* Returns the digest with a string mixed in. Null differs from every string. */
uint64_t fingerprint_with(uint64_t digest, const char *string);

#endif
