/* What series and tables have in common, but for their numbers, which model/data/number_column.h reads. */
#ifndef MODEL_DATA_DATA_COLUMN_H
#define MODEL_DATA_DATA_COLUMN_H

#include "model/model.h"

typedef struct {
    bool made;
    const void *result; /* NULL after an error */
} DataMemo;

/* Where to keep what these keys give for this `use`, so that the objects of a type share it. It lives as long as the
 * model. */
DataMemo *data_memo(Model *model, const Node *spec, const char *row_name, const char *use);

/* `true` or `false` for the ways in which people and databases write them; any other cell as it is. */
const char *data_column_flag(const char *cell);
/* The word that the cell is, or else the only one that it is in another letter case; otherwise the cell. */
const char *data_column_word(const char *cell, const char *const *words, size_t count);
/* A text without its letter case, and with `_` for each run of spaces and hyphens. Free it with g_free(). */
char *data_column_loose_word(const char *text);
/* Finds the word that the cell is, or else the only one that it loosely is, as `Above Normal` is `above_normal`. */
bool data_column_find_word(const char *cell, const char *const *words, size_t count, uint32_t *place);
/* Whichever of the first two suits the type. */
const char *data_column_respell(const char *cell, const ValueType *type);

#endif
