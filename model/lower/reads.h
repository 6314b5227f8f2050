/* What a compiled process reads, and how. */
#ifndef MODEL_LOWER_READS_H
#define MODEL_LOWER_READS_H

#include "model/formula/drafts.h"

typedef enum { READ_PRESENT, READ_PREV, READ_AGO } ReadKind;

typedef struct {
    ReadKind kind;
    uint32_t resource;
    uint32_t trail; /* of READ_AGO */
} Read;

/* Fills an array of Read with what the process reads other than through a window. Constants are left out. */
void job_reads(const Model *model, const ProcessDraft *job, GArray *reads);
/* Whether its formulas have such an instruction. `service` counts only with OP_SERVICE. */
bool job_has(const ProcessDraft *job, Operation operation, ServiceId service);
/* The shortest of the hour, day, month and year that it reads from the time. Zero for none. */
Duration job_calendar_period(const ProcessDraft *job);
bool job_has_own_trigger(const ProcessDraft *job);
/* Formulas with no trigger of their own, that read neither `dt`, `elapsed`, the past nor chance. */
bool job_is_plain(const ProcessDraft *job);

#endif
