/* `resample` in `data`: each year of the run takes a whole year of the record. The years are chosen as the model loads,
 * so each replicate has a plan of its own. */
#ifndef MODEL_DATA_RESAMPLE_H
#define MODEL_DATA_RESAMPLE_H

#include "model/model.h"

typedef enum { RESAMPLE_NONE, RESAMPLE_RANDOM, RESAMPLE_SEQUENTIAL } Resampling;

/* A series that holds its whole record so far. */
typedef struct {
    Series *series;
    Resampling how;
    int months;  /* if each row is the total of this many calendar months; otherwise 0 */
    bool filled; /* something else can supply what it lacks */
    Location where;
    uint32_t years; /* that all the series cover, once resample_all() has found them */
} Resampled;

void resample_add(Model *model, Resampled resampled);
/* Once all series are read: gives each that was added the rows of this replicate's years. */
void resample_all(Model *model);
/* After how many replicates the same years come again, or 0 if they do not. */
uint32_t resample_cycle(const Model *model);

#endif
