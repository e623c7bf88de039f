/* Telling another spelling of a function or a file from another function or file. */
#ifndef FRAMECHECK_COMPILED_SPELLING_H
#define FRAMECHECK_COMPILED_SPELLING_H

#include <stdbool.h>

/* Returns a name, interned, without what is only spelling: mangling (if `may_be_mangled`), a return
 * type, parameters, qualifiers, a clone's suffix, an offset, and scopes that have no name. */
const char *spelling_bare_name(const char *spelled, bool may_be_mangled);

/* Tells whether a bare name is the true one, less any outer scopes or template arguments. */
bool spelling_names_function(const char *bare, const char *true_name);

/* Returns the path, interned, with its . and .. resolved by the text alone. */
const char *spelling_plain_path(const char *path);

/* Tells whether a plain path is the true, absolute one, or a relative one that it ends in. */
bool spelling_names_file(const char *plain, const char *true_path);

#endif
