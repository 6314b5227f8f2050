/* Turns the means that a situation's runs have left in the store into percentile bands. */
#ifndef ENGINE_STUDY_BANDS_H
#define ENGINE_STUDY_BANDS_H

#include "db/store/study.h"

/* Every run of the situation must have its values. It holds a few periods in memory at a time. On false, see
 * store_error(). */
bool bands_store(Store *store, const Study *study, uint32_t situation);

#endif
