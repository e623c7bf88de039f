#include "supervisor/timing/machine.h"
#include "support/keep.h"
#include "support/text.h"
#include <gnu/libc-version.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

/* The value on the first line that begins with `key`, as in `key : value` or `key="value"`. */
static const char *value_in_file(const char *path, const char *key) {
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    const char *value = NULL;
    for (char line[512]; !value && fgets(line, sizeof line, file);) {
        if (!text_starts_with(line, key))
            continue;
        const char *start = line + strlen(key);
        start += strspn(start, " \t:=\"");
        value = keep_format("%.*s", (int)strcspn(start, "\"\n"), start);
    }
    fclose(file);
    return value;
}

static void add_fact(fc_results *results, const char *name, const char *value) {
    if (value)
        KEEP_PUSH(results->machine, (fc_fact){name, value});
}

void machine_describe(fc_results *results) {
    struct utsname kernel = {0};
    uname(&kernel);
    add_fact(results, "cpu", value_in_file("/proc/cpuinfo", "model name"));
    add_fact(results, "architecture", keep_string(kernel.machine));
    add_fact(results, "cores", keep_format("%ld", sysconf(_SC_NPROCESSORS_ONLN)));
    add_fact(results, "system", value_in_file("/etc/os-release", "PRETTY_NAME"));
    add_fact(results, "kernel", keep_format("%s %s", kernel.sysname, kernel.release));
    add_fact(results, "compiler", COMPILER);
    add_fact(results, "glibc", gnu_get_libc_version());
    add_fact(results, "jansson", JANSSON_VERSION);
    add_fact(results, "google-benchmark", FRAMECHECK_BENCHMARK_VERSION);
}
