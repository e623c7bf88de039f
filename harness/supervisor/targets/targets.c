#include "supervisor/targets/targets.h"
#include "platform/registers.h"
#include "supervisor/settings/target_settings.h"
#include "supervisor/targets/keeper.h"
#include "support/files.h"
#include "support/keep.h"
#include "support/paths.h"
#include "support/problem.h"
#include "support/text.h"

static target_list opened;

const char *targets_why_missing(const target *which) {
    const char *launcher = which->launcher.count ? which->launcher.items[0] : NULL;
    const char *absent = launcher && !path_find_program(launcher) ? launcher
                         : !path_find_program(which->cc)          ? which->cc
                                                                  : NULL;
    const char *program = which->driver ? which->driver : "framecheck-worker";
    const char *build = keep_format("scripts/targets %s", which->name);
    bool is_built = file_exists(keep_format("%s/%s", which->folder, program));
    if (absent)
        return keep_format(
            "%s was not found. To install what --target %s needs: apt-get install %s%s", absent,
            which->name, which->packages,
            is_built ? "" : keep_format(", and then in framecheck's source: %s", build));
    return is_built
               ? NULL
               : keep_format("framecheck was built without the target %s. In its source, run: %s",
                             which->name, build);
}

const target *targets_open(const char *name) {
    fc_problem problem;
    target *which = name ? target_settings_find(name, &problem) : NULL;
    if (!name || (text_equal(which ? which->name : name, ARCHITECTURE_NAME) &&
                  (!which || !which->launcher.count)))
        return NULL;
    if (!which)
        problem_exit_with(&problem);
    FC_EACH (each, opened)
        if (*each == which)
            return which;
    KEEP_PUSH(opened, which);
    which->unavailable = targets_why_missing(which);
    if (which->unavailable || !which->driver)
        return which;
    target_settings_place_state(which, keep_format("%s/%s", path_cache("targets"), which->name));
    if (!keeper_start(which, &problem))
        which->unavailable = keep_string(problem.message);
    return which;
}

const char *targets_launcher(const target *which) {
    return which->launcher.count ? text_command(&which->launcher) : "none";
}

void targets_describe(fc_results *results) {
    fc_strings all = {0};
    FC_EACH (each, opened) {
        const target *one = *each;
        KEEP_PUSH(all,
                  keep_format("%s (%s%slauncher: %s)", one->name, one->system ? one->system : "",
                              one->system ? ", " : "", targets_launcher(one)));
    }
    if (all.count)
        KEEP_PUSH(results->machine, (fc_fact){FC_FACT_TARGET, text_join(&all, "; ")});
}
