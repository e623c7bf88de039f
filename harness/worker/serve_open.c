/* The first request: load the subject, find its family, and describe both. */
#include "protocol/records.h"
#include "protocol/wire.h"
#include "stacks/sources.h"
#include "support/paths.h"
#include "support/problem.h"
#include "support/suggestion.h"
#include "worker/serve.h"
#include <dlfcn.h>
#include <string.h>
#include <strings.h>

static bool add_trait(fc_traits *traits, const char *word, fc_problem *problem) {
    const struct {
        const char *name;
        bool *flag;
    } flags[] = {{"needs-frame-pointers", &traits->needs_frame_pointers},
                 {"needs-unwind-tables", &traits->needs_unwind_tables},
                 {"call-site-addresses", &traits->call_site_addresses}};
    static const char max_depth[] = "max-depth=";
    if (strncasecmp(word, max_depth, strlen(max_depth)) == 0) {
        uint64_t depth = 0;
        if (!text_to_number(word + strlen(max_depth), &depth, problem))
            return problem_at(problem, "the trait max-depth");
        traits->max_depth = depth;
        return depth || problem_refuse(problem, "the trait max-depth must be at least 1");
    }
    suggestion nearest = {.typed = word};
    suggestion_offer(&nearest, "max-depth=N");
    for (size_t i = 0; i < FC_COUNT(flags); i++) {
        if (strcasecmp(flags[i].name, word) == 0)
            return *flags[i].flag = true;
        suggestion_offer(&nearest, flags[i].name);
    }
    return problem_refuse(problem, "'%s' is not a trait%s", word, suggestion_text(&nearest));
}

static bool add_traits(fc_traits *traits, const char *words, fc_problem *problem) {
    fc_strings each = text_split(words ? words : "", " ,\t\r\n");
    FC_EACH (word, each)
        if (!add_trait(traits, *word, problem))
            return false;
    return true;
}

static bool family_by_export(worker_session *session, fc_problem *problem) {
    fc_strings symbols = {0};
    for (const fc_family *const *family = families; *family; family++) {
        const char *symbol = (*family)->plugin_symbol;
        if (symbol)
            text_list_add_once(&symbols, symbol);
        if (!symbol || !dlsym(session->target.library, symbol))
            continue;
        if (session->family)
            return problem_refuse(problem, "it exports both %s and %s; a plug-in serves one family",
                                  session->family->plugin_symbol, symbol);
        session->family = *family;
    }
    return session->family ||
           problem_refuse(
               problem,
               "it exports neither %s; the function must not be static, and needs extern \"C\" "
               "in C++ (for a function like backtrace(3), write LIBRARY:SYMBOL)",
               text_join(&symbols, " nor "));
}

static bool has_name(const fc_family *family, const char *name) {
    if (!family->names)
        return text_equal(family->name, name);
    fc_strings names = family->names();
    return text_list_contains(&names, name);
}

static bool find_family(worker_session *session, const char *name, fc_problem *problem) {
    if (!name)
        return family_by_export(session, problem);
    for (const fc_family *const *family = families; *family && !session->family; family++)
        if (has_name(*family, name))
            session->family = *family;
    return session->family || problem_unavailable(problem, "this build has no %s family", name);
}

/* dlsym also searches what a library depends on. Built-in subjects rely on that, but a user who
 * names the wrong library would see another one pass in its place. */
static bool defines_symbol(const fc_target *target, fc_problem *problem) {
    void *function = dlsym(target->library, target->symbol);
    if (!function)
        return problem_refuse(problem, "the library has no symbol '%s'", target->symbol);
    Dl_info found;
    void *named = NULL, *owner = NULL;
    bool known = dlinfo(target->library, RTLD_DI_LINKMAP, &named) == 0 &&
                 dladdr1(function, &found, &owner, RTLD_DL_LINKMAP);
    return !known || owner == named || text_starts_with(target->path, path_resource("subjects")) ||
           problem_refuse(problem, "the library does not define '%s'; it takes it from %s",
                          target->symbol, found.dli_fname);
}

static bool load_library(fc_target *target, fc_problem *problem) {
    target->library = dlopen(target->path, RTLD_NOW | RTLD_LOCAL);
    if (!target->library)
        return problem_refuse(problem, "cannot load it: %s", dlerror());
    if (target->symbol && !defines_symbol(target, problem))
        return false;
    return add_traits(&target->traits, dlsym(target->library, "framecheck_traits"), problem);
}

static void call_setup(void *library) {
    void (*setup)(void) = library ? (void (*)(void))dlsym(library, "framecheck_setup") : NULL;
    if (setup)
        setup();
}

static json_t *describe(const worker_session *session) {
    json_t *reply = json_object();
    wire_put_string(reply, "version", session->opened.version);
    wire_put_string(reply, "memo", session->opened.memo);
    json_object_set_new(reply, "vocabulary", record_encode_vocabulary(&session->opened.vocabulary));
    return reply;
}

json_t *serve_open(worker_session *session, const json_t *request, fc_problem *problem) {
    fc_target *target = &session->target;
    *target = (fc_target){.family = wire_get_string(request, "family"),
                          .path = wire_get_string(request, "path"),
                          .symbol = wire_get_string(request, "symbol"),
                          .capture = wire_get_string(request, "capture"),
                          .memo = wire_get_string(request, "memo"),
                          .arguments = wire_get_strings(request, "arguments"),
                          .activity = session->activity};
    const char *family = target->family;
    if (family && !find_family(session, family, problem))
        return NULL;
    bool is_library = target->path && (!family || session->family->plugin_symbol);
    if ((is_library && !load_library(target, problem)) ||
        (!family && !find_family(session, NULL, problem)) ||
        !add_traits(&target->traits, wire_get_string(request, "traits"), problem) ||
        !session->family->open(target, &session->opened, problem))
        return NULL;
    call_setup(target->library);
    return wire_get_size(request, "describe") ? describe(session) : json_object();
}
