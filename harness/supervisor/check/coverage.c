#include "supervisor/check/coverage.h"
#include "core/shapes/vocabulary.h"
#include "framecheck/figures.h"
#include "reports/shared/words.h"
#include "supervisor/results/combine.h"
#include "support/interrupt.h"
#include "support/keep.h"
#include "support/text.h"

typedef struct {
    const job *job;
    fc_check *check;
    fc_results *results;
    size_t only_slow,
        slow_depth; /* Hangs that proved to be slowness, and the least depth of one. */
    size_t levels;  /* How many levels of depth were affordable. */
    size_t unjudged;
    const char *trouble;
} coverage;

static const char NO_TRUTH[] = "the interpreter's own full backtrace is wrong, so the capture "
                               "cannot be judged; a check without the capture shows the fault";

static void omit(const coverage *self, size_t cases, const char *what) {
    results_add_omission(self->results, (fc_omission){self->job->subject->name, what, cases});
}

static void add_gap(const coverage *self, const char *why) {
    results_add_gap(self->results, self->job->subject->name, why);
}

/* The shallow stacks of the first level are never too deep. */
static size_t affordable_levels(const coverage *self) {
    const job *of = self->job;
    size_t levels = of->levels_allowed;
    for (size_t i = 0; i < of->plan.batches.count; i++) {
        const batch *part = &of->plan.batches.items[i];
        bool slow = of->results[i].cut == BATCH_TOO_SLOW ||
                    (self->only_slow && part->depth + 16 >= self->slow_depth);
        if (job_runs_batch(of, i) && slow && part->level)
            levels = fc_min(levels, part->level);
    }
    return levels;
}

static void add_counts(coverage *self) {
    const job *of = self->job;
    fc_check *check = self->check;
    for (const batch_result *part = of->results; part < of->results + of->plan.batches.count;
         part++) {
        check->cases += part->cases;
        check->failed += part->failed;
        check->limited += part->limited;
        check->skipped += part->skipped + part->excluded + part->unjudged;
        self->unjudged += part->unjudged;
        check->deepest = fc_max(check->deepest, part->deepest);
        self->trouble = self->trouble ? self->trouble : part->trouble;
    }
    check->cases -= self->only_slow;
    check->failed -= self->only_slow;
    check->skipped += self->only_slow;
}

static void note_depth(const coverage *self) {
    const job *of = self->job;
    size_t depth = 1;
    bool stopped = false;
    for (size_t i = 0; i < of->plan.batches.count; i++) {
        bool within = of->plan.batches.items[i].level < self->levels;
        depth = within ? fc_max(depth, of->results[i].deepest) : depth;
        stopped |= !within && job_runs_batch(of, i);
    }
    if (!stopped)
        return;
    self->check->deepest = fc_min(self->check->deepest, depth);
    KEEP_PUSH(self->check->notes,
              keep_format("not checked beyond depth %zu: deeper stacks would take too long",
                          self->check->deepest));
    omit(self, 0, keep_format("stacks beyond depth %s", words_number(self->check->deepest)));
}

static void note_cuts(const coverage *self) {
    const job *of = self->job;
    size_t excluded = 0, unmatched = 0, lost[BATCH_TROUBLE + 1] = {0};
    bool lacks_history = false, overflowed = false;
    for (size_t i = 0; i < of->plan.batches.count; i++) {
        const batch_result *part = &of->results[i];
        excluded += part->excluded;
        unmatched += part->unmatched;
        lost[part->cut] += of->plan.batches.items[i].level < self->levels ? part->skipped : 0;
        lacks_history |= part->lacks_history;
        overflowed |= part->overflowed;
    }
    bool slow_when_shallow = self->only_slow && self->levels == of->plan.levels;
    lost[BATCH_TOO_SLOW] += slow_when_shallow ? self->only_slow : 0;
    if (excluded)
        omit(self, excluded, "cases that would repeat a crash or a hang");
    if (lost[BATCH_TOO_DEADLY])
        add_gap(self, keep_format("%s were left out after repeated crashes or hangs",
                                  words_counted(lost[BATCH_TOO_DEADLY], "case")));
    if (lost[BATCH_TOO_SLOW])
        add_gap(
            self,
            keep_format("%s were left out because the subject is slow; --time runs as many as fit",
                        words_counted(lost[BATCH_TOO_SLOW], "case")));
    if (lacks_history && of->settings->seconds > 0)
        omit(self, 0, "a long history of calls in one process");
    else if (lacks_history)
        add_gap(self, "no process lived long enough for a long history of calls");
    if (self->unjudged)
        add_gap(self, keep_format("in %s %s", words_counted(self->unjudged, "case"), NO_TRUTH));
    if (overflowed)
        add_gap(self, "it fails in too many ways to keep each");
    if (unmatched)
        KEEP_PUSH(self->check->notes,
                  keep_format("%zu cases did not run on %s; those were judged by the truth alone",
                              unmatched, of->partner->name));
}

/* Not every query of a plan is a case, as an API may be unable to express it. So the size of the
 * whole is reckoned from the part that was run. */
static void note_share(const coverage *self) {
    const job *of = self->job;
    double all = 0, done = 0;
    for (size_t i = 0; of->settings->seconds > 0 && i < of->plan.batches.count; i++) {
        const batch *part = &of->plan.batches.items[i];
        if (!job_runs_batch(of, i) || part->level >= self->levels)
            continue;
        double cases = (double)plan_cases_in(&of->plan, i);
        all += cases;
        done += of->results[i].finished
                    ? cases
                    : cases * (double)of->results[i].next.trial / (double)part->trials;
    }
    size_t reached = self->check->cases + self->check->skipped;
    if (done < all)
        self->check->planned =
            fc_max(reached + 1, (size_t)(done > 0 ? (double)reached * all / done : all));
}

/* Whether the flag's APIs were put to the subject, and none of them could answer. */
static bool flag_came_to_nothing(const job *of, const char *flag) {
    size_t begun = 0, cases = 0;
    for (size_t i = 0; i < of->plan.batches.count; i++) {
        if (!text_equal(
                vocabulary_method_of(of->plan.vocabulary, of->plan.batches.items[i].api)->flag,
                flag))
            continue;
        begun += of->results[i].begun;
        cases += of->results[i].cases;
    }
    return begun && !cases && !of->settings->shards && !of->settings->has_batch &&
           !interrupt_seen();
}

static void note_what_the_plan_lacks(const coverage *self) {
    const job *of = self->job;
    for (const job *side = of; side; side = side->base) {
        FC_EACH (note, side->notes)
            if (side == of || !text_list_contains(&of->notes, *note))
                KEEP_PUSH(self->check->notes,
                          side == of ? *note : keep_format("%s: %s", side->subject->name, *note));
        FC_EACH (what, side->omissions)
            omit(self, 0, *what);
    }
    FC_EACH (why, of->gaps)
        add_gap(self, *why);
    FC_EACH (flag, of->settings->added_apis)
        if (!self->trouble && flag_came_to_nothing(of, *flag))
            add_gap(self, keep_format("--%s cannot be applied to this stack", *flag));
}

static void note_hot_stacks(const coverage *self) {
    size_t compiled = 0, others = 0;
    const char *why_not = NULL;
    FC_EACH (figure, self->check->figures) {
        compiled += text_equal(figure->name, FC_HOT_COMPILED) ? figure->value : 0;
        if (text_equal(figure->name, FC_HOT_INTERPRETED)) {
            others += figure->value;
            why_not = figure->about;
        }
    }
    if (compiled)
        KEEP_PUSH(self->check->notes, keep_format("code was compiled on %zu of %s", compiled,
                                                  words_counted(compiled + others, "hot stack")));
    if (compiled || !others)
        return;
    KEEP_PUSH(self->check->notes, keep_format("no hot stack had compiled code: %s", why_not));
    omit(self, 0, "code that a JIT compiled");
}

/* Failures with no finding were cut off by an interrupt, and are no pass either. */
static void correct_verdict(const coverage *self) {
    fc_check *check = self->check;
    bool had_work = false;
    for (size_t i = 0; i < self->job->plan.batches.count; i++)
        had_work |= job_runs_batch(self->job, i);
    bool unexplained = check->failed && (interrupt_seen() || !self->job->partner);
    if (check->verdict != FC_PASS || !(unexplained || (!check->cases && had_work)))
        return;
    check->verdict = check->failed ? FC_FAIL : FC_UNAVAILABLE;
    check->reason = self->trouble    ? self->trouble
                    : check->failed  ? NULL
                    : self->unjudged ? NO_TRUTH
                    : check->skipped ? "it is too slow for this stack"
                                     : "no case ran";
}

void coverage_add(const job *of, const bucket *buckets, size_t bucket_count, fc_check *check,
                  fc_results *results) {
    coverage self = {of, check, results, .slow_depth = SIZE_MAX};
    for (const bucket *each = buckets; each < buckets + bucket_count; each++) {
        self.only_slow += each->only_slow;
        self.slow_depth = each->only_slow ? each->slow_depth : self.slow_depth;
        if (each->cut_short && !interrupt_seen())
            add_gap(&self, keep_format("it has too many different findings of %s to shrink each",
                                       fc_fault_name(each->fault)));
    }
    self.levels = affordable_levels(&self);
    add_counts(&self);
    note_what_the_plan_lacks(&self);
    note_hot_stacks(&self);
    if (!interrupt_seen()) {
        note_depth(&self);
        note_cuts(&self);
        note_share(&self);
    }
    if (self.trouble)
        add_gap(&self, self.trouble);
    correct_verdict(&self);
}
