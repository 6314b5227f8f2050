/* The plan's processes: their triggers, clocks and ranks. */
#ifndef MODEL_LOWER_PROCESSES_H
#define MODEL_LOWER_PROCESSES_H

#include "model/model.h"

/* It ends with NULL. */
extern const char *const PROCESS_KEYS[];

void processes_declare(Model *model);
void processes_schedule(Model *model);
uint32_t clock_every(Model *model, Time from, Time to, Duration period);

#endif
