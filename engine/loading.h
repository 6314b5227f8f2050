/* Loads a model, afresh or as a store has kept it. */
#ifndef ENGINE_LOADING_H
#define ENGINE_LOADING_H

#include "engine/host.h"
#include "model/model.h"

typedef struct {
    Archive *archive;
    Diagnostics *diagnostics;
    Model *model; /* NULL after errors */
} Loaded;

/* Loads through `archive`, which it takes over. It reports nothing. Free the result whether or not it has a model. */
Loaded loading_load(const EngineHost *host, Archive *archive, LoadOptions options);
/* The same for a model that is only looked at, and may have errors: see model_load_partly(). */
Loaded loading_load_partly(const EngineHost *host, Archive *archive, LoadOptions options);
void loading_free(Loaded *loaded);

/* The files that a run was loaded from, as they were then. NULL after saying why not. */
Archive *loading_stored_archive(const EngineHost *host, Store *store, const StoredRun *run);
LoadOptions loading_stored_options(const StoredRun *run);
/* Says which of the archive's files are gone or differ by now, and then `advice`. */
void loading_warn_of_changes(const EngineHost *host, const Archive *archive, const char *advice);

#endif
