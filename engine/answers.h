/* What the user supplies to a run. Each function reports to `model->diagnostics`, and then gives false.
 * Resources are those of the whole plan (model/structures.h). */
#ifndef ENGINE_ANSWERS_H
#define ENGINE_ANSWERS_H

#include "engine/host.h"
#include "model/model.h"

/* Appends the rows of a file with the columns `time,resource,value` to a GArray of Answer. `path` is as the user typed
 * it. The file is read afresh from the current directory, and does not enter the model's archive. */
bool answers_read_file(Model *model, const char *path, GArray *answers);
/* The same for a file that serves several situations: a row for what takes no answer in this one is passed over, and
 * its resource's path, to g_free(), is added to the set. */
bool answers_read_common_file(Model *model, const char *path, GArray *answers, GHashTable *passed_over);

/* These report nothing: on failure `*why` is a cause to g_free(), so that a terminal can ask again. */
uint32_t answers_find_resource(const Model *model, const char *path, char **why);
bool answers_parse_value(Model *model, uint32_t resource, const char *text, double *value, char **why);
/* Reads `[PATH=]VALUE [at TIME] [for DURATION | for now | until TIME]`. `answer` comes with the time and the resource,
 * or NO_ID, that count where the text names none. */
bool answers_parse(Model *model, const char *text, Answer *answer, char **why);

/* A GArray of Answer: the rows of the files, and then the texts, which are at `time` unless they say otherwise. Either
 * list may be NULL. It reports to the host, and then gives NULL. */
GArray *answers_gather(const EngineHost *host, Model *model, const char *const *files, const char *const *texts,
                       Time time);

#endif
