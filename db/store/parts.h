/* What the store's files ask of each other. It works within a transaction, as in sql.h. */
#ifndef DB_STORE_PARTS_H
#define DB_STORE_PARTS_H

#include "db/store/recorder.h"
#include "db/store/results.h"
#include "db/store/sql.h"

/* claims.c */
/* False with `errno` set. */
bool claims_take(Store *store, int64_t run);
void claims_release_from(Store *store, int64_t run);
/* Whether a writer has claimed the run. */
bool claims_is_held(const Store *store, int64_t run);

/* descriptors.c: the store's `claims` and `probe`. */
bool descriptors_open(Store *store);
/* Gives up the store's claims. Its database must be closed first. */
void descriptors_close(Store *store);
/* 0 for a temporary store. */
int64_t descriptors_file_size(const Store *store);

/* blank.c */
/* Makes an empty database a store, unless another process has been quicker. It is a transaction of its own. */
void blank_copy(Store *store);
/* Adds the tables, indices and views that a new store has and this one lacks. */
void blank_add_missing(Store *store);

/* runs.c */
/* The time reached never goes back. */
void runs_update(Store *store, int64_t run, RunState state, Time reached, const char *message);

/* answers.c */
typedef enum { ANSWERS_LIVE, ANSWERS_ALL, ANSWERS_EARLY, ANSWERS_TIMED } AnswerChoice;
const Answer *answers_read(Store *store, int64_t run, AnswerChoice choice, Arena *arena, size_t *count);

/* history.c: the checkpoint's snapshot and span. */
void history_add(Store *store, int64_t run, const Checkpoint *checkpoint);

/* model.c */
/* For store_read_model(), in place of MODEL_RESOURCES. Those that are not recorded stay zeros, and take no memory. */
enum { MODEL_RECORDED = 16 };
int64_t model_write(Store *store, const StoredModel *model);

/* plan.c: these take an outline too. */
StoredResource model_resource_at(const StoredModel *model, uint32_t id);
StoredProcess model_process_at(const StoredModel *model, uint32_t id);

/* layer.c */
void layer_add_objects(Store *store, const StoredModel *model);

/* chunks.c */
typedef enum { CHUNK_IRREGULAR, CHUNK_REGULAR, CHUNK_PACKED, CHUNK_LEVEL } ChunkKind;
/* The most that each kind holds. */
enum { IRREGULAR_ROWS = 32, REGULAR_ROWS = 64, PACKED_ROWS = 128, LEVEL_ROWS = 4096 };
/* The end of a SELECT: each `chunk` of the run ?1, with its `head`. More conditions may follow. */
#define FROM_CHUNKS                                                                                                    \
    " FROM situ_chunks AS head CROSS JOIN situ_chunks AS chunk ON chunk.fid BETWEEN head.fid AND head.fid + "          \
    "head.followers"                                                                                                   \
    " WHERE head.followers IS NOT NULL AND head.run = ?1"
/* It needs no transaction. */
bool chunks_exist(Store *store, int64_t run);
/* The samples rise in time, and come after those that the resource has. */
void chunks_write(Store *store, int64_t run, uint32_t resource, const StoredSample *samples, size_t count);

/* results.c: like results_open(), but it describes only the resources that are recorded. */
bool results_open_recorded(Store *store, int64_t run, Arena *arena, Results *results);

/* summary.c */
typedef struct Summary Summary;
/* Sums up the rows that the run has so far; NULL on a failure. That may take long, so it needs no transaction. */
Summary *summary_open(Store *store, int64_t run);
void summary_free(Summary *summary);
void summary_add(Summary *summary, uint32_t resource, const StoredSample *samples, size_t count);
/* Whether answers have come since it was opened, which may say how long rows last. It needs no transaction. */
bool summary_is_stale(const Summary *summary);
void summary_write(Summary *summary, Time reached);

/* notes.c: holds what rules did until it is written. */
typedef struct Notes Notes;
Notes *notes_new(const Plan *plan);
void notes_free(Notes *notes);
void notes_add(Notes *notes, uint32_t process, NoteKind kind, const char *text);
/* Those added since the last call belong to this instant. */
void notes_settle(Notes *notes, Time now);
/* The firings since then belong to this instant, at which the run has failed. */
void notes_settle_failure(Notes *notes, Time now);
size_t notes_size(const Notes *notes);
/* Writes the settled notes, and forgets all. `reached` is the checkpoint's. */
void notes_write(Notes *notes, Store *store, int64_t run, Time reached);

/* firings_write.c: the part of the notes that tells when rules fired. */
typedef struct Firings Firings;
Firings *firings_new(const Plan *plan);
void firings_free(Firings *firings);
void firings_add(Firings *firings, uint32_t process, NoteKind kind, const char *text);
void firings_settle(Firings *firings, Time now);
size_t firings_size(const Firings *firings);
/* Those of a failed instant, at `reached`, get rows of their own, which go when the run repeats the instant. */
void firings_write(Firings *firings, Store *store, int64_t run, Time reached);
/* Gives a branch its parent's firings before a time. */
void firings_inherit(Store *store, int64_t run, int64_t parent, Time until);

#endif
