/* From the records of a run to findings, one for each function and class of fault. */
#ifndef FRAMECHECK_PROGRAM_FINDINGS_H
#define FRAMECHECK_PROGRAM_FINDINGS_H

#include "supervisor/collect/program/run.h"

/* Where a record is reported. */
typedef enum {
    AS_NOTHING,
    AS_FINDING,
    AS_SHARED, /* A finding that the base has too. */
    AS_LIMIT,
    AS_INPUT_FAULT
} record_role;

typedef struct {
    const logged_record *record;
    record_role role;
} cast_record;

typedef FC_LIST(cast_record) cast_list;

/* Returns the findings of one role, those with the most places first. They lack a subject and a
 * command. At most `most` are made. */
fc_findings findings_from(const program_log *log, const cast_list *records, record_role role,
                          size_t most);

/* Returns the path of a module, or words for generated code. */
const char *findings_module_name(const program_log *log, size_t module);

#endif
