/* Processes that would see only samples of something that changes between their ticks, though nobody asked for
 * samples. Where the result is added up, a plain formula is made to follow its inputs, and any other process is
 * refused. */
#ifndef MODEL_LOWER_SAMPLING_H
#define MODEL_LOWER_SAMPLING_H

#include "model/model.h"

typedef struct {
    uint32_t clock, resource;
    bool *changes; /* set if the resource may change between the clock's ticks, and otherwise left as it is */
} SampleQuestion;

/* Before sampling_resolve(). It sorts the questions. */
void sampling_answer(Model *model, GArray *questions);
/* Likewise. By process: whether it is a stock, or is added up and runs at times that the user did not choose for it. To
 * g_free(). */
bool *sampling_find_sums(Model *model);
void sampling_resolve(Model *model);
void sampling_watch_lapses(Model *model);

#endif
