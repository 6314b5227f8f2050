/* A table of numbers in a temporary file, which is written by rows and read by columns. So a long sample needs memory
 * for one column only. Each function reports what goes wrong, and then gives NULL or false. */
#ifndef ENGINE_ANALYSIS_COLUMNS_H
#define ENGINE_ANALYSIS_COLUMNS_H

#include "engine/host.h"

typedef struct NumberTable NumberTable;

/* It lives in the arena. */
NumberTable *number_table_new(const EngineHost *host, uint32_t width, Arena *arena);
bool number_table_add(NumberTable *table, const double *const *rows, size_t count);
size_t number_table_length(const NumberTable *table);
/* Reads the first `count` numbers of a column. */
bool number_table_read(const NumberTable *table, uint32_t column, double *numbers, size_t count);

#endif
