/* Chooses the cases on which a gate compares costs. */
#ifndef FRAMECHECK_GATE_PLAN_H
#define FRAMECHECK_GATE_PLAN_H

#include "supervisor/timing/series.h"

typedef struct {
    series depths;
    double threshold;
} gate_wanted_series;

typedef FC_LIST(gate_wanted_series) gate_plan;

/* Returns the series of the settings' cases, or else the default ones. A case that names no API is
 * timed through the first of each method that both sides can be timed by. `flags` are those that
 * added methods to the check. What will not be timed is added to the results as omissions. A case
 * that does not fit head's vocabulary ends the program. */
gate_plan gate_plan_make(const subject *base, const subject *head, const gate_settings *settings,
                         const fc_strings *flags, fc_results *results);

#endif
