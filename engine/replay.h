/* Repeats a stored run from its snapshots, with its stored model, answers and query results. Resuming, explaining and
 * budgets all rest on this. What goes wrong is told to the host. A replay that differs from the record is
 * refused. */
#ifndef ENGINE_REPLAY_H
#define ENGINE_REPLAY_H

#include "engine/loading.h"
#include "engine/simulation.h"

typedef struct {
    Store *store; /* NULL while the run is only in memory, when it can go forward but not be repeated */
    const EngineHost *host;
    RunMonitor *monitor; /* the host's, if it has one */
    Arena *arena;
    StoredRun stored;
    Model *model; /* the present structure, in which `run` stands */
    const Plan *plan;
    const Plan *whole;            /* of all the structures: see model/structures.h */
    GArray *answers;              /* of Answer, in the whole plan */
    const char *const *overrides; /* as in engine/overrides.h */
    const double *parameters;     /* as in RunOptions, or NULL */
    uint64_t later_runs;          /* as in RunOptions */
    Simulation *simulation;       /* NULL until replay_restart() or replay_seek() */
    Run *run;                     /* the simulation's */
    Time began;                   /* where `run` took up its state */
    RunHost listener;             /* the caller's `settled` and `note`, which it may change between advances */
    bool hears_whole;             /* the listener is a sink, which knows only the whole plan */
    bool is_foreign;              /* another build made the run: see build_check.h */
    int64_t stands_for;           /* the descendant whose inherited past it repeats, to branch that; or 0 */
    const bool *doubted;          /* for build_check_covers(); by resource, or NULL */

    /* The replay's own. */
    Loaded loaded; /* empty if the model is borrowed */
    RunMonitor own_monitor;
    Time journal_end; /* the spans before this have been handed back */
    GArray *bookmarks;
    GHashTable *shape_texts; /* of the rows from while it had no store: see engine/shapes.h */
    struct ReplayCheck *check;
    bool differs;
    Time era_from; /* a change of structure at this time is made as soon as the run is there */
} Replay;

/* A stretch of a run's history, and the run that made it: the run itself or one of its ancestors. */
typedef struct {
    StoredRun run;
    Time from, to;         /* `from` is TIME_NONE for the oldest; the last one's `to` is its replay_limit() */
    const char *structure; /* of an era: its name, or NULL for the first */
    bool begins_run;       /* it is the first that its run made */
    bool begins_structure; /* the run has changed its structure at `from` */
} RunSegment;

/* The segments of a run (0 for the latest), oldest first, in the arena. A replay covers one segment. NULL on failure.
 */
const RunSegment *replay_lineage(Store *store, const EngineHost *host, int64_t number, Arena *arena, size_t *count);
/* The same, parted further at each change of structure, and with `at_overrides` where an override begins. */
const RunSegment *replay_eras(Store *store, const EngineHost *host, int64_t number, bool at_overrides, Arena *arena,
                              size_t *count);
/* The instants before this one have been run, and with them a finished run's closing of its stocks. */
Time replay_limit(const StoredRun *run);

/* Loads the run's model with loading_stored_options(), in which the caller may have changed `record` and `split_rates`.
 * `stored` is copied, but its texts must outlive the replay. NULL on failure, which is SITU_BAD_INPUT. */
Replay *replay_open(Store *store, const EngineHost *host, const StoredRun *stored, LoadOptions options);
/* The same for one era. Its `model` is that of the era whenever it has been brought to a time within that. */
Replay *replay_open_era(Store *store, const EngineHost *host, const RunSegment *era, LoadOptions options);
/* Brings a replay of the era's run to the era's beginning, with `listener` cleared. It goes on from where it stands if
 * the era before has just ended. */
situ_status replay_begin_era(Replay *replay, const RunSegment *era);
/* The structure of `model` that the stored run had just before this time. NULL on failure. */
Model *replay_structure_at(const Replay *replay, const Model *model, Time time);
/* The same as replay_open() for a model that is loaded already, which it takes over in any case. */
Replay *replay_adopt(Store *store, const EngineHost *host, const StoredRun *stored, Loaded *loaded);
/* For a run that is in no store yet, and has no answers. The model must outlive the replay. */
Replay *replay_borrow(const EngineHost *host, const StoredRun *stored, Model *model);
void replay_free(Replay *replay);
/* Reads the run's state, answers and overrides again, after the caller has changed them in the store. */
bool replay_refresh(Replay *replay);

/* Makes a new `run` that stands before `start`. */
void replay_restart(Replay *replay);
/* The same in any of its structures, for a state to be put into. */
void replay_restart_in(Replay *replay, Model *structure);
/* Makes a new `run` from the last sound snapshot or bookmark at or before `time`, or else from `start`. `time` is not
 * before the run's branching. */
bool replay_seek(Replay *replay, Time time);
/* Repeats the instants before `until`, which is at most replay_limit(). */
situ_status replay_advance(Replay *replay, Time until);
/* After the last advance: refuses a run that recorded rows before `until` which the replay did not give. */
situ_status replay_check_rest(Replay *replay, Time until);
/* Brings `run` to a time that the stored run has reached, with `listener` cleared. */
situ_status replay_reach(Replay *replay, Time until);
/* Keeps a snapshot of `run` in memory, to make later seeks short. */
void replay_bookmark(Replay *replay);

/* For recorder_spell_shapes(): the WKT of a geometry that the run holds, or has recorded in memory; or NULL. */
char *replay_spell_shape(void *replay, double key);

#define REPLAY_CURE "run its model again with 'situ run'; export, report and publish still give what was recorded"

/* Says that the replay is not what was recorded, and gives SITU_BAD_INPUT. */
situ_status replay_refuse_difference(const Replay *replay, const char *difference);

#endif
