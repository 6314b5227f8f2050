/* What every call of the library does on its way in and out, and the EngineHost that it gives to the engine. */
#ifndef ENGINE_API_CALL_H
#define ENGINE_API_CALL_H

#include <locale.h>
#include <stdatomic.h>

#include "base/arena.h"
#include "engine/api/messages.h"

struct situ_context {
    atomic_int references;
    situ_context_options options;
    const EngineHost *own_host; /* see supervised.h; otherwise NULL */
    double time_limit;          /* for one execution, in seconds */
};

/* Gives the context, with another reference for situ_context_free(). */
situ_context *context_share(situ_context *context);

/* It must stay at one address. A run keeps one for all its calls, since its session keeps the host. */
typedef struct {
    const situ_context *context; /* or NULL */
    EngineHost host;
    MessageList *messages; /* of the calling thread */
    bool trusts;           /* the modules of a store */
    double done;           /* for the context's `progress` */

    /* Its own. */
    RunMonitor monitor;
    ExecutionLimits limits;
    Time start, end; /* of the run under way */
    gint64 next_progress;
    bool is_interrupted;
    locale_t host_locale;
} Call;

void call_prepare(Call *call, const situ_context *context);
/* Clears this thread's messages, and gives it the C locale until call_end(). */
void call_enter(Call *call);
/* Both of those. */
void call_begin(Call *call, const situ_context *context);
/* Gives `status`. */
situ_status call_end(Call *call, situ_status status);

/* Gives this thread the C locale, in which numbers have a decimal point. Returns the one before, for uselocale(). */
locale_t call_use_c_locale(void);

/* Copies a struct of options, which starts with its size and may be NULL. The fields that an older caller lacks are
 * zero. False after saying that the size is wrong, or that a newer caller has set a field that is unknown here. */
bool call_options(Call *call, void *copy, size_t size, const void *given);
/* False after saying that this argument is NULL. */
bool call_requires(Call *call, const void *argument, const char *name);
/* A whole call, which only says that this argument is NULL. Gives SITU_BAD_INPUT. */
situ_status call_refuse_null(const char *name);
/* False after saying that a seed is larger than a store can keep. */
bool call_takes_seed(Call *call, int has_seed, uint64_t seed);
/* An archive in which these texts stand in for files. NULL after saying what is wrong with them. */
Archive *call_archive(Call *call, const situ_text *texts, size_t count);

/* A copy of a list of texts, or NULL for one that is empty. */
const char *const *call_copy_list(Arena *arena, const char *const *list);

#endif
