/* What external sources answered during a run, so that a replay needs no database. It is cut into spans of model time,
 * each of which stands alone. */
#ifndef DB_STORE_JOURNAL_H
#define DB_STORE_JOURNAL_H

#include <glib.h>

#include "kernel/time.h"

typedef struct Journal Journal;

Journal *journal_new(void);
void journal_free(Journal *journal);

/* Ends the span, and gives the answers of the finished instants `from <= t < to`; those of later instants are dropped.
 * After `stop_when`, `to` must lie beyond the last instant. NULL if there are none: such a span need not be kept. */
GBytes *journal_take(Journal *journal, Time from, Time to);
/* The bytes that wait for journal_take(). */
size_t journal_size(const Journal *journal);

/* Hands a span back, in any order: its instants are then answered from it, and not written again. On false, `*why`
 * says that it is damaged or from a newer Situ; free it with g_free(). */
bool journal_replay(Journal *journal, GBytes *span, char **why);

typedef struct {
    const char *statement; /* the source and the query */
    GBytes *arguments;
} Question;

/* The answer in a span that was handed back, or the one already given at this instant; otherwise NULL. It lasts until
 * the journal's next call. */
GBytes *journal_recall(Journal *journal, Time now, Question question);
/* Whether a span that was handed back holds this instant, so that no database may be asked. */
bool journal_is_replaying(const Journal *journal, Time now);
void journal_record(Journal *journal, Time now, Question question, GBytes *answer);

/* The statement of a question for a raster's cells starts so. Its answer never changes, and so is recorded once in a
 * run, whatever the spans. */
#define JOURNAL_RASTER "\nraster "
static inline bool journal_is_of_raster(Question question) {
    return g_str_has_prefix(question.statement, JOURNAL_RASTER);
}
void journal_record_once(Journal *journal, Time now, Question question, GBytes *answer);

/* Shows `each` the questions of a span with their answers, until it gives false. False if the span is damaged. */
bool journal_visit(GBytes *span, bool (*each)(void *context, Question question, GBytes *answer), void *context);

#endif
