/* What a store knows of a model without loading it: enough to export, publish and report its runs. */
#ifndef DB_STORE_MODEL_H
#define DB_STORE_MODEL_H

#include "db/store/store.h"

typedef struct {
    const char *name;       /* as the model writes it */
    const char *definition; /* WKT; NULL for `local` */
    int epsg;               /* or 0 */
} StoredCrs;

typedef struct {
    StoredCrs crs;
    GBytes *const *shapes; /* for each of the plan's objects its own geometry as 2D WKB, or NULL; may be NULL */
} Geography;

/* Gives the description's number; equal descriptions get one. Its objects enter the map layer. */
int64_t store_add_model(Store *store, const Plan *plan, const Geography *geography);

typedef struct {
    const char *path, *name, *type, *about; /* the last two may be NULL */
    uint32_t parent;                        /* NO_ID for the root */
    const void *wkb;                        /* its own geometry, or NULL */
    size_t wkb_size;
} StoredObject;

/* The last data row or answer from before the run's start. It is no row of the run, but may still be in force. */
typedef struct {
    bool exists;
    Time time;
    double value;
} Opening;

typedef struct {
    const char *path, *about;
    const char *object; /* its path */
    ValueType type;
    Supply supply;
    bool recorded;
    bool retired;       /* it is not in the model, and has only the rows that a branch inherited */
    Duration lasts;     /* how long a value holds if no other follows; 1 µs is an instant only */
    bool month_ends;    /* as in a Series */
    const Time *lapses; /* rising times at which any earlier value ends, such as a producer's `to` */
    uint32_t lapse_count;
    Opening opening;
} StoredResource;

typedef struct {
    const char *path, *about;
    uint32_t object;
    const char *trigger;  /* its key: `every`, `on_demand` and so on */
    const char *clock;    /* the period of `every`, the condition of `when`; otherwise NULL */
    const char *executor; /* `formulas`, `module`, `rules` or `sql`; a track has each of its kinds, parted by spaces */
    const char *origin;   /* the module's file, the rule files or the query; or NULL */
    Ids inputs, outputs;  /* resources */
    const char *const *rules;
    uint32_t rule_count;
} StoredProcess;

/* Indices are the plan's. Retired resources come last. */
typedef struct {
    const char *name, *about;
    StoredCrs crs;
    Time start, end, zone;
    StoredObject *objects;
    StoredResource *resources;
    StoredProcess *processes;
    const struct Observed *observations; /* base/observed.h */
    const char *charts;                  /* JSON, as in model/lower/charts.h; or NULL */
    uint32_t object_count, resource_count, process_count, observation_count;
    struct Describer *describer; /* of an outline, in place of `resources` and `processes`; otherwise NULL */
} StoredModel;

/* What store_add_model() would keep. It points into the plan, the geography and the arena. */
StoredModel store_describe_plan(const Plan *plan, const Geography *geography, Arena *arena);
/* The same, only to be added to a store. Its resources and processes are described as they are written, to save memory.
 */
StoredModel store_outline_plan(const Plan *plan, const Geography *geography, Arena *arena);
/* Like store_add_model(), for a description to which the caller has added observations. */
int64_t store_add_description(Store *store, const StoredModel *model);

/* `number`, `flag`, `date`, `category` or `geometry`. */
const char *store_kind_name(ValueKind kind);

enum {
    MODEL_OBJECTS = 1,
    MODEL_RESOURCES = 2,
    MODEL_PROCESSES = 4,
    MODEL_CHARTS = 8,
    MODEL_WHOLE = 15, /* with the observations */
};

/* Reads the heading and these `parts`. The others are left empty. */
bool store_read_model(Store *store, int64_t number, unsigned parts, Arena *arena, StoredModel *model);

#endif
