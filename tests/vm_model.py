"""The VM family once more, in Python and from its definition, for the tests to compare with."""
import re

from helpers import write_plugin

# A right algorithm, with a place for a fault before it and one after it.
TEMPLATE = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ptrdiff_t right(const fc_frame *f, size_t depth, size_t skip, size_t count, fc_entry *out) {
    size_t at = depth, n = 0, lined = 0;
    for (; skip > 0; skip -= f[--at].kind != FC_HIDDEN)
        if (at == 0)
            return FC_PAST_END;
    while (at > 0 && (n < count || lined < n)) {
        fc_frame frame = f[--at];
        if (frame.kind != FC_HIDDEN && n < count)
            out[n++] = (fc_entry){frame.name, 0};
        while (frame.kind == FC_METHOD && lined < n)
            out[lined++].line = frame.line;
    }
    return (ptrdiff_t)n;
}

static size_t longest_run(const fc_frame *f, size_t depth, uint32_t kind) {
    size_t run = 0, longest = 0;
    for (size_t i = 0; i < depth; i++) {
        run = f[i].kind == kind ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    return longest;
}

static void spin(void) {
    for (volatile int forever = 1; forever;) {}
}

static size_t calls;

ptrdiff_t framecheck_capture_vm(const fc_frame *f, size_t depth, size_t skip, size_t count,
                                fc_entry *out) {
    calls++;
    BEFORE
    ptrdiff_t n = right(f, depth, skip, count, out);
    AFTER
    return n;
}
"""


def plant(folder, before="", after="", name="mine.c", extra=""):
    source = TEMPLATE.replace("BEFORE", before).replace("AFTER", after)
    return write_plugin(folder, source + extra, name)


def expand(shape):
    """The links of a shape that framecheck printed."""
    groups = [[]]
    last = []
    for token in re.findall(r"[()]|\*\d+|[^\s()*]+", shape):
        if token == "(":
            groups.append([])
        elif token.startswith("*"):
            groups[-1] += last * (int(token[1:]) - 1)
        else:
            last = groups.pop() if token == ")" else [token]
            groups[-1] += last
    return groups[0]


def frames_of(shape):
    frames, first = [], {}
    for position, link in enumerate(expand(shape)):
        kind, *attributes = link.split(":")
        if "same" in attributes:
            position = first.setdefault(kind, position)
        lines = [int(word) for word in attributes if word.isdigit()] or [position + 1]
        frames.append({"kind": kind, "name": f"{kind[0]}{position}", "line": lines[0]})
    return frames


def entries_of(frames, first=0, end=None):
    """The visible frames among frames[first:end], outermost first, with borrowed lines."""
    entries, line = [], 0
    for position, frame in enumerate(frames[:end]):
        line = frame["line"] if frame["kind"] == "method" else line
        if frame["kind"] != "hidden" and position >= first:
            entries.append([frame["name"], line])
    return entries


def truth(frames, skip, count):
    whole = entries_of(frames)[::-1]
    return None if skip > len(whole) else whole[skip:][:count]


def listed(entries):
    return None if entries is None else [[entry["name"], entry["line"]] for entry in entries]


def raw_window(frames, skip, count):
    end = len(frames) - skip
    return (0 if count is None else max(0, end - count)), end


def ruby_3_0_0(frames, skip, count):
    if skip > len(frames):
        return None
    return entries_of(frames, *raw_window(frames, skip, count))[::-1]


def ruby_first_fix(frames, skip, count):
    if skip > len(frames):
        return None
    first, end = raw_window(frames, skip, count)
    return entries_of(frames, first)[:end - first][::-1]


def ruby_3_0_1(frames, skip, count):
    if skip > len(frames):
        return None
    start, end = raw_window(frames, skip, count)
    hidden = [frame["kind"] == "hidden" for frame in frames]
    owed = sum(hidden[start:end])
    if not any(hidden[:start]):
        start, owed = max(0, start - owed), 0
    while owed > 0 and start > 0:
        owed -= not hidden[start]
        start -= 1
    answer = entries_of(frames, start, end)[::-1]
    return "crash" if count is not None and len(answer) > count else answer
