#include "methods/shared/score.h"
#include "framecheck/figures.h"
#include "support/heap.h"

fc_outcome score_pair(query_score *score, fc_truth truth, capture_pair answers,
                      const char *detail) {
    const method_request *request = score->request;
    answers.whole.detail = answers.window.detail = detail;
    judge_by_truth(request->judge, truth);
    fc_outcome outcome = judge_capture(request->judge, &answers.whole,
                                       captures_whole_only(request) ? NULL : &answers.window);
    score->captures++;
    score->right += !outcome.fault;
    score->excused += outcome.limit != NULL;
    return outcome;
}

bool score_against(query_score *score, fc_trace undisturbed, fc_answer answer, const char *detail) {
    answer.index = score->request->index;
    answer.window = (fc_query){.count = FC_ALL};
    answer.detail = detail;
    judge_by_trace(score->request->judge, undisturbed);
    return !judge_capture(score->request->judge, &answer, NULL).fault;
}

void score_add_figures(query_score *score, const char *about) {
    if (!score->captures)
        return;
    PUSH(score->figures,
         (fc_figure){.name = FC_CAPTURES, .about = about, .value = score->captures});
    PUSH(score->figures, (fc_figure){.name = FC_RIGHT, .about = about, .value = score->right});
    PUSH(score->figures, (fc_figure){.name = FC_EXCUSED, .about = about, .value = score->excused});
    score->captures = score->right = score->excused = 0;
}

void score_pass_on(query_score *score) {
    const method_request *request = score->request;
    fc_driver *driver = request->judge->driver;
    FC_EACH (figure, score->figures)
        if (driver->measured)
            driver->measured(driver, request->index, figure);
    free(score->figures.items);
}

void score_finish(query_score *score) {
    judge_end_captures(score->request->judge, score->request->index, score->extent);
    score_pass_on(score);
}
