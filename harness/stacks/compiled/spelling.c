#include "stacks/compiled/spelling.h"
#include "stacks/compiled/interned.h"
#include "support/text.h"
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

/* Returns the place after the bracket that closes this one, or the end. */
static const char *past_brackets(const char *at) {
    for (size_t depth = 0; *at; at++) {
        depth += strchr("(<{[", *at) != NULL;
        if (strchr(")>}]", *at) && --depth == 0)
            return at + 1;
    }
    return at;
}

static bool ends_in_scope(const text *name) {
    return !name->count || text_ends_with(name->items, "::");
}

/* Copies or passes over the next piece of a demangled name, and returns the place after it. */
static const char *take_piece(const char *at, text *name) {
    static const char call[] = "operator()";
    size_t word = text_starts_with(at, call) ? strlen(call) : strcspn(at, "(<{[' :.+@");
    if (word) {
        /* clang calls a lambda's class $_0. */
        if (!text_starts_with(at, "$_"))
            text_add_bytes(name, at, word);
        return at + word;
    }
    if (*at == '\'')
        return strchr(at + 1, '\'') ? strchr(at + 1, '\'') + 1 : at + strlen(at);
    if (*at == ':') {
        if (!ends_in_scope(name))
            text_add(name, "::");
        return at + strspn(at, ":");
    }
    const char *end = past_brackets(at);
    /* The generator's template arguments are numbers, which have one spelling. */
    if (*at == '<' && at + 2 + strspn(at + 1, "0123456789") == end)
        text_add_bytes(name, at, (size_t)(end - at));
    return end;
}

const char *spelling_bare_name(const char *spelled, bool may_be_mangled) {
    if (!spelled)
        return NULL;
    char *symbol = strndup(spelled, strcspn(spelled, ".+@"));
    char *demangled = symbol && may_be_mangled ? cplus_demangle_v3(symbol, DMGL_PARAMS) : NULL;
    text name = {0};
    for (const char *at = demangled ? demangled : spelled, *start = at; !strchr(".+@", *at);) {
        if (*at != ' ') {
            at = take_piece(at, &name);
            continue;
        }
        if ((at > start && at[-1] == ')') || strchr("[(+", at[1]))
            break;
        name.count = 0; /* That was the return type. */
        text_add_bytes(&name, "", 0);
        at++;
    }
    const char *bare = interned_kept(text_string(&name));
    free(name.items);
    free(demangled);
    free(symbol);
    return bare;
}

static bool ends_with_scope(const char *whole, size_t length, const char *end) {
    size_t part = strlen(end);
    return part && part <= length && strncmp(whole + length - part, end, part) == 0 &&
           (part == length || whole[length - part - 1] == ':');
}

bool spelling_names_function(const char *bare, const char *true_name) {
    return bare && true_name &&
           (ends_with_scope(true_name, strlen(true_name), bare) ||
            ends_with_scope(true_name, strcspn(true_name, "<"), bare));
}

const char *spelling_plain_path(const char *path) {
    if (!path)
        return NULL;
    text plain = {0};
    for (const char *at = path; *at; at += strspn(at, "/")) {
        size_t length = strcspn(at, "/");
        bool is_dots = length <= 2 && strspn(at, ".") >= length;
        if (is_dots && length == 2 && plain.count) {
            plain.count = (size_t)(strrchr(plain.items, '/') - plain.items);
            plain.items[plain.count] = '\0';
        } else if (!is_dots) {
            text_add(&plain, "/%.*s", (int)length, at);
        }
        at += length;
    }
    const char *kept = interned_kept(text_string(&plain) + (*path != '/' && plain.count));
    free(plain.items);
    return kept;
}

bool spelling_names_file(const char *plain, const char *true_path) {
    if (!plain || !true_path || !*plain || !text_ends_with(true_path, plain))
        return false;
    size_t before = strlen(true_path) - strlen(plain);
    return before == 0 || (*plain != '/' && true_path[before - 1] == '/');
}
