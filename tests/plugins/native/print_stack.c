/* Builds stacks with no engine around them, and prints for each one line of JSON: the truth, and
 * what backtrace(3) and the frame-pointer walk make of it.
 *
 *     print_stack MODULE_FOLDER 'plain:O2 signal' 'tail plain' ...
 *
 * With no shapes, it lists the kinds that can be built here. */
#include "fixtures/native/native.h"
#include <execinfo.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LINKS = 64, MOST_ENTRIES = 512 };

static fc_vocabulary vocabulary;

static fc_link parse_link(char *word) {
    const char *name = strsep(&word, ":");
    fc_link link = {0};
    while (link.kind < vocabulary.kind_count && strcmp(vocabulary.kinds[link.kind].name, name) != 0)
        link.kind++;
    if (link.kind == vocabulary.kind_count)
        abort();
    while ((name = strsep(&word, ":"))) {
        link.attributes |= strcmp(name, "same") == 0 ? FC_SAME : 0;
        for (size_t i = 0; i < vocabulary.attribute_count; i++)
            if (strcmp(vocabulary.attributes[i].name, name) == 0)
                link.attributes |= vocabulary.attributes[i].bit;
    }
    return link;
}

static void print_answer(const char *name, void *const *addresses, size_t count) {
    printf(", \"%s\": [", name);
    for (size_t i = 0; i < count; i++)
        printf("%s%" PRIuPTR, i ? ", " : "", (uintptr_t)addresses[i]);
    printf("]");
}

static bool next_call(native_visitor *visitor, native_truth truth, native_call *call) {
    static void *out[MOST_ENTRIES];
    native_capture *glibc = (native_capture *)(void (*)(void))backtrace;
    (void)visitor;
    if (!call->function) {
        printf("{\"truth\": [");
        for (size_t i = 0; i < truth.count; i++)
            printf("%s[%" PRIu64 ", %d]", i ? ", " : "", truth.entries[i].address,
                   truth.entries[i].gap);
        printf("]");
        *call = (native_call){framecheck_capture, out, 0, MOST_ENTRIES, .times = 1};
    } else if (call->function == framecheck_capture) {
        print_answer("frame-pointers", out, call->result);
        *call = (native_call){glibc, out, MOST_ENTRIES, .times = 1};
    } else {
        print_answer("glibc", out, (size_t)(int)call->result);
        printf("}\n");
        return false;
    }
    return true;
}

int main(int count, char **arguments) {
    native_vocabulary(arguments[1], &vocabulary);
    framecheck_setup();
    for (size_t i = 0; count == 2 && i < vocabulary.kind_count; i++)
        if (!vocabulary.kinds[i].unavailable)
            puts(vocabulary.kinds[i].name);

    for (int i = 2; i < count; i++) {
        fc_link links[MOST_LINKS];
        fc_shape shape = {.items = links};
        for (char *word; shape.count < MOST_LINKS && (word = strsep(&arguments[i], " "));)
            links[shape.count++] = parse_link(word);
        fc_problem problem;
        if (!native_stack_run(&shape, &(native_visitor){.next_call = next_call}, &problem)) {
            fprintf(stderr, "%s\n", problem.message);
            return 1;
        }
    }
    return 0;
}
