/* Builds stacks with no engine around them, and prints for each one line of JSON: the truth, and
 * what the frame-pointer walk makes of it. With ASK_GLIBC set, backtrace(3) is asked too.
 *
 *     print_stack MODULE_FOLDER 'plain:O2 signal' 'tail plain' ...
 *
 * With no shapes, it lists the kinds that can be built here. */
#include "fixtures/native/native.h"
#include <ctype.h>
#include <execinfo.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LINKS = 64, MOST_ENTRIES = 512 };

static fc_vocabulary vocabulary;
static void *former_site; /* In the library that `replaced` unloads. */

static fc_link parse_link(char *word) {
    const char *name = strsep(&word, ":");
    fc_link link = {0};
    while (link.kind < vocabulary.kind_count && strcmp(vocabulary.kinds[link.kind].name, name) != 0)
        link.kind++;
    if (link.kind == vocabulary.kind_count)
        abort();
    while ((name = strsep(&word, ":"))) {
        link.attributes |= strcmp(name, "same") == 0 ? FC_SAME : 0;
        if (isdigit((unsigned char)*name)) {
            link.attributes |= FC_NUMBERED;
            link.number = (uint32_t)strtoul(name, NULL, 10);
        }
        for (size_t i = 0; i < vocabulary.attribute_count; i++)
            if (strcmp(vocabulary.attributes[i].name, name) == 0)
                link.attributes |= vocabulary.attributes[i].bit;
        const fc_kind *kind = &vocabulary.kinds[link.kind];
        for (uint32_t i = 0; i < kind->form_count; i++)
            if (strcmp(vocabulary.forms[kind->first_form + i].name, name) == 0)
                link.number = i;
    }
    return link;
}

static void print_answer(const char *name, void *const *addresses, size_t count) {
    printf(", \"%s\": [", name);
    for (size_t i = 0; i < count; i++)
        printf("%s%" PRIuPTR, i ? ", " : "", (uintptr_t)addresses[i]);
    printf("]");
}

static void glance(native_visitor *visitor) {
    (void)visitor;
    former_site = __builtin_return_address(0);
}

static bool next_call(native_visitor *visitor, fc_truth truth, native_call *call) {
    static void *out[MOST_ENTRIES];
    native_capture *glibc = (native_capture *)(void (*)(void))backtrace;
    (void)visitor;
    if (!call->function) {
        printf("{\"former\": %" PRIuPTR ", \"truth\": [", (uintptr_t)former_site);
        for (size_t i = 0; i < truth.count; i++)
            printf("%s[%" PRIu64 ", %d]", i ? ", " : "", truth.entries[i].word,
                   truth.entries[i].gap);
        printf("]");
        *call = (native_call){framecheck_capture, out, 0, MOST_ENTRIES, .times = 1};
        return true;
    }
    bool walked = call->function == framecheck_capture;
    print_answer(walked ? "frame-pointers" : "glibc", out, (size_t)(int)call->result);
    if (walked && getenv("ASK_GLIBC")) {
        *call = (native_call){glibc, out, MOST_ENTRIES, .times = 1};
        return true;
    }
    printf("}\n");
    return false;
}

static void *print_stacks(void *argument) {
    framecheck_setup();
    for (char **words = argument; *words; words++) {
        fc_link links[MOST_LINKS];
        fc_shape shape = {.items = links};
        for (char *word, *rest = *words; shape.count < MOST_LINKS && (word = strsep(&rest, " "));)
            links[shape.count++] = parse_link(word);
        fc_problem problem;
        native_visitor visitor = {.next_call = next_call, .glance = glance};
        if (!native_stack_run(&shape, &visitor, &problem)) {
            fprintf(stderr, "%s\n", problem.message);
            exit(1);
        }
    }
    return NULL;
}

int main(int count, char **arguments) {
    native_vocabulary(arguments[1], &vocabulary);
    for (size_t i = 0; count == 2 && i < vocabulary.kind_count; i++)
        if (!vocabulary.kinds[i].unavailable)
            puts(vocabulary.kinds[i].name);
    /* As in the worker, since nothing can lie above the main thread's stack. */
    pthread_t thread;
    return pthread_create(&thread, NULL, print_stacks, arguments + 2) || pthread_join(thread, NULL);
}
