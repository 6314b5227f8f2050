/* From the ways in which files spell units to the way in which a model does. */
#ifndef MODEL_DATA_STATED_SPELLING_H
#define MODEL_DATA_STATED_SPELLING_H

#include "model/model.h"

/* `Deg F` gives `degF`, and `mg N/L` gives `mg/L`. A word with several meanings, such as `gpm`, gives one of them and
 * sets `*ambiguous`. Free the result with g_free(). */
char *stated_spelling(Model *model, const char *text, bool *ambiguous);
/* Whether the text matches a regular expression, which is compiled once for the model. */
bool stated_spelling_matches(Model *model, const char *pattern, const char *text);

#endif
