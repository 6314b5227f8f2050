/* The run store: a GeoPackage that holds runs, and all that it takes to go on with them or to repeat them.
 *
 * Each function is one transaction, unless it stands between store_begin() and store_commit(). One that fails changes
 * nothing and gives false, 0 or NULL; store_error() then says why. What is read lives in the caller's arena.
 * A Store is for one thread, and must not cross a fork(). */
#ifndef DB_STORE_STORE_H
#define DB_STORE_STORE_H

#include "base/archive.h"
#include "base/arena.h"
#include "kernel/run.h"

typedef struct Store Store;

typedef enum {
    STORE_READ,
    STORE_WRITE,  /* to a store that exists */
    STORE_CREATE, /* likewise, or to a new one if the file is missing or empty */
} StoreAccess;

/* A file that is truncated, foreign or from a newer Situ is left untouched. On NULL, `*why` names the file and the
 * cause, and is to g_free(). */
Store *store_open(const char *path, StoreAccess access, char **why);
/* A new store in memory, which only this Store can see, and which has no `summary`. */
Store *store_open_temporary(char **why);
bool store_is_temporary(const Store *store);
/* Another Store for writing, with the same runs: of the same file, or a copy of a temporary store. */
Store *store_reopen(Store *store, char **why);
/* Gives up its claims, and any transaction that is open. */
void store_close(Store *store);
const char *store_path(const Store *store);
/* The last failure: a lower-case phrase that names the file. */
const char *store_error(const Store *store);

/* Make one transaction of many calls; they nest. After a failure the calls that follow do nothing, and the outermost
 * store_commit() undoes them all and gives false. Call it whatever happened. Other writers wait meanwhile. */
void store_begin(Store *store);
bool store_commit(Store *store);
/* store_begin() for a transaction that only enters a run at its start. In a store that has never been written it does
 * not wait for the disk, since a power cut could lose no result. The next transaction syncs the whole file. */
void store_begin_first_run(Store *store);

/* Gives the archive's number. Equal archives get one number, and equal contents are kept once. */
int64_t store_add_archive(Store *store, const Archive *archive);
/* Puts the entries back into a new archive, after checking their hashes. */
bool store_restore_archive(Store *store, int64_t number, Archive *archive);

typedef struct {
    const char *name; /* as archive_resolve() gave it, or the key of a memo */
    const char *sha256;
    int64_t size;
    bool is_file;
} StoredFile;

bool store_read_files(Store *store, int64_t archive, Arena *arena, const StoredFile **files, size_t *count);

typedef enum {
    STATE_RUNNING,
    STATE_FINISHED,
    STATE_STOPPED, /* by `--until` */
    STATE_PAUSED,
    STATE_INTERRUPTED,
    STATE_FAILED,
    STATE_DIED, /* only ever read: it was running, and nobody has a claim on it */
} RunState;

const char *store_state_name(RunState state);

typedef struct {
    int64_t number;         /* from 1; the store gives it */
    int64_t model, archive; /* from store_add_model() and store_add_archive() */
    RunState state;
    Time reached;        /* as run_time(); `start` for a new run */
    const char *message; /* why it paused or failed, or NULL */
    int64_t parent;      /* or 0 */
    Time branched;       /* with a parent: the rows before this time are the parent's */
    uint64_t seed;
    uint32_t replicate;
    const char *const *settings, *const *choices, *const *record; /* as in LoadOptions; read back as NULL if empty */
    const char *const *changed;                                   /* likewise */
    const char *file, *directory;                                 /* the model file, and its archive's directory */
    const char
        *origin; /* where the store lay when those paths held. NULL is its present place, or, when read, unknown */
    const char *version, *build; /* of the Situ that began it */
    /* The store gives these too. */
    const char *created;  /* by the wall clock, in UTC */
    const char *identity; /* tells it from the runs of all other stores */
    int64_t revision;     /* differs after every change */
    int64_t rewinds;
} StoredRun;

/* Gives the new run's number. A run that is added as STATE_RUNNING is claimed. */
int64_t store_add_run(Store *store, const StoredRun *run);
/* Number 0 is the latest. The error for a run that is not there says which are. */
bool store_read_run(Store *store, int64_t number, Arena *arena, StoredRun *run);
/* Numbers run from 1 to this. */
bool store_count_runs(Store *store, int64_t *count);

/* Makes this Store the run's one writer, until it is closed, its process ends or store_release_run(). It fails at once
 * if another has the claim. Read the run after claiming it, not before. */
bool store_claim_run(Store *store, int64_t run);
void store_release_run(Store *store, int64_t run);
/* Claims the right to run studies in a store, making an empty file if there is none. False if another has it. It lasts
 * until `descriptor` is closed, here and in forked processes. That is -1 for a file that store_open() will refuse. */
bool store_claim_studies(const char *path, int *descriptor);
/* For what a recorder cannot commit: STATE_RUNNING on resuming, or a crash that the supervisor saw. The time reached
 * stays. Any state but STATE_RUNNING brings the run's summary up to date. */
bool store_set_state(Store *store, int64_t run, RunState state, const char *message);

/* Resources are the plan's. Answers come back in the order in which they were added, and outlive a rewind. */
bool store_add_answers(Store *store, int64_t run, const Answer *answers, size_t count);
bool store_read_answers(Store *store, int64_t run, Arena *arena, const Answer **answers, size_t *count);

/* The latest snapshot at or before `time`, to g_bytes_unref(). `*bytes` is NULL if there is none. Of more than
 * STORE_MOST_SNAPSHOTS the store drops the one that leaves the least gap, counted in snapshots taken, and never the
 * first or the last: so those that are left stay evenly spread over the work done. */
enum { STORE_MOST_SNAPSHOTS = 48, STORE_LARGEST_SNAPSHOT = 1000000000 - 100 /* SQLite's longest row */ };
bool store_read_snapshot(Store *store, int64_t run, Time time, Time *taken, GBytes **bytes);
/* Oldest first. */
bool store_list_snapshots(Store *store, int64_t run, Arena *arena, const Time **times, size_t *count);

/* What came from outside during `from <= t < to`. */
typedef struct {
    Time from, to;
    const void *bytes;
    size_t size;
} JournalSpan;

/* The spans that overlap `from <= t < to`, oldest first. */
bool store_read_journal(Store *store, int64_t run, Time from, Time to, Arena *arena, const JournalSpan **spans,
                        size_t *count);

/* Takes a run back to `time`, which is a snapshot's or `start`: drops its rows, notes and spans from then on, its later
 * snapshots and its summary, and leaves it STATE_RUNNING. */
bool store_rewind_run(Store *store, int64_t run, Time time);

/* Between two units as they were written, like a Takeover's. False if they do not convert. */
typedef struct {
    void *context;
    bool (*convert)(void *context, const char *from, const char *to, Conversion *conversion);
} UnitConverter;

/* Adds a run like store_add_run(), with a copy of the rows and notes of `run->parent` before `run->branched`, and of
 * all its answers, by path and in the units and words of `run->model`. A resource that is gone, or whose values do not
 * convert, keeps its rows as they were. Snapshots and spans stay with the parent, so commit the first snapshot in the
 * same transaction. The new run may get another model number, for the resources that it inherits. */
int64_t store_branch_run(Store *store, const StoredRun *run, UnitConverter units);

/* Copies a run with its model and archive, and gives its number in `store`. The copy has no parent. Unless `into` is
 * 0, it takes the place of that run, which has the same model and options and no parent. */
int64_t store_copy_run(Store *store, Store *from, int64_t run, int64_t into);

typedef enum { LOG_WARNING, LOG_PRINTED } LogKind;

typedef struct {
    LogKind kind;
    Time time;           /* TIME_NONE for what came before the run, which no rewind drops */
    const char *process; /* or NULL */
    const char *text;
} LogEntry;

bool store_add_log(Store *store, int64_t run, LogEntry entry);
/* In the order written. An entry lasts for the call, and `each` gives false to stop. */
bool store_read_log(Store *store, int64_t run, bool (*each)(void *context, const LogEntry *entry), void *context);

enum { FIRING_BINS = 64 };

typedef struct {
    const char *process, *rule;
    int64_t count;
    Time first, last;    /* TIME_NONE if it never fired */
    const int64_t *bins; /* counts in FIRING_BINS equal parts of `start`...`end`; NULL if it never fired */
} RuleFirings;

/* Every rule of every process, in the model's order; then those that fired only before a branch. */
bool store_read_firings(Store *store, int64_t run, Arena *arena, const RuleFirings **rules, size_t *count);

#endif
