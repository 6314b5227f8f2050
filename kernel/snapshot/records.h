/* The bytes of a snapshot. Each record's fields are listed once, in a function that writes or reads them.
 *
 * Numbers are little-endian words. A record begins with its length, so a later build may add fields at its end: they
 * read as zero from an earlier snapshot. The numbers of Supply, Origin, ValueKind and Trigger are part of the format.
 *
 *   head   resource (trail mark*)*   process local* step* initiator*   (transit mark*)*   geometry*   checksum */
#ifndef KERNEL_SNAPSHOT_RECORDS_H
#define KERNEL_SNAPSHOT_RECORDS_H

#include "kernel/overrides.h"
#include "kernel/snapshot/snapshot.h"
#include "kernel/solver/solver.h"

enum { SNAPSHOT_FORMAT = 1 };

typedef struct {
    bool reading, damaged;
    unsigned char *bytes; /* owned when writing */
    size_t at, size;      /* when reading, `size` is the end of the record at hand */
} Codec;

/* Bytes that lie in the snapshot, with a NUL after them. */
typedef struct {
    const char *bytes;
    uint64_t size;
} Span;

typedef struct {
    uint64_t format;
    Time start, time;
    uint64_t begun, finished, stopped, instant_pending, stop_called, joins;
    uint64_t resource_count, process_count;
    uint64_t stop_condition; /* a fingerprint */
    uint64_t transit_count;
} HeadRecord;

typedef struct {
    uint64_t kind;
    Span unit, words; /* each word ends with a NUL */
} TypeRecord;

typedef struct {
    Time changed_after; /* how far into the step under way its rate last changed */
    double earned, full, pulled, pull;
    Span held_key, held; /* the values are words */
    SolvedRecord solved;
    Span samples; /* words, of an adaptive stock only */
} StockRecord;

typedef struct {
    Span path;
    TypeRecord type;
    uint64_t supply, origin, first_row;
    Cell cell;
    double gain; /* what a stock is to gain between these times */
    Time gain_from, gain_to;
    uint64_t trail_count;
    uint64_t has_initial;
    double initial;    /* what a lag reads from before the first write */
    StockRecord stock; /* only of a stock */
    Beneath beneath;   /* only while an override with a duration is in force */
} ResourceRecord;

typedef struct {
    Span key;
    uint64_t mark_count, split;
    Time lapse, since, hole;
    double back, lost;
} TrailRecord;

typedef struct {
    Span path;
    uint64_t trigger;
    Time last_run, due;
    uint64_t count, begun, held;
    uint64_t local_count, step_count, initiator_count;
} ProcessRecord;

typedef struct {
    Span name;
    TypeRecord type;
} LocalRecord;

typedef struct {
    Span name;
    uint64_t formulas, conditions; /* fingerprints */
    uint64_t called;               /* a bit for each of its conditions whose test is called for */
    uint64_t has_state, state_version, state_size, module_file, module_ports;
    Span state;
} StepRecord;

typedef struct {
    uint64_t key, serial, steps, spawns, joined;
    Time due, last_run;
    uint64_t step, waits_at; /* steps of the saved track, or NO_ID */
    uint64_t in_wait;        /* it is in the `wait` of `waits_at`, and not at its `until` */
} InitiatorRecord;

/* The marks of stages are their amounts: the recent ones, and then the earlier. */
typedef struct {
    Span owner, key, unit;
    Time length;
    uint64_t stages, has_clock, is_idle, mark_count;
} TransitRecord;

/* These come last, up to the checksum. */
typedef struct {
    Span crs, wkb;
} GeometryRecord;

void codec_geometry(Codec *codec, GeometryRecord *record);
void codec_head(Codec *codec, HeadRecord *record);
void codec_resource(Codec *codec, ResourceRecord *record);
void codec_trail(Codec *codec, TrailRecord *record);
void codec_mark(Codec *codec, Time *time, double *value);
void codec_process(Codec *codec, ProcessRecord *record);
void codec_local(Codec *codec, LocalRecord *record);
void codec_step(Codec *codec, StepRecord *record);
void codec_initiator(Codec *codec, InitiatorRecord *record, double *locals, size_t local_count);
void codec_transit(Codec *codec, TransitRecord *record, TransitState *state);
/* Writes the checksum; or checks it and leaves it off. */
void codec_seal(Codec *codec);

uint64_t stop_fingerprint(const Plan *plan);
/* A step as it is in this plan, without its state. */
StepRecord step_record(const Run *run, const Process *process, uint32_t index);
/* The conditions of a step: its `when`, rate or `until`, and its `unless`. */
void step_conditions(const Process *process, uint32_t index, uint32_t conditions[2]);

/* Loading is in two files, which share this. */
typedef struct {
    Run *run;
    Codec codec;
    const Takeover *takeover;
    uint64_t joins;
} Restore;

/* How saved values become values of a type of this plan. */
typedef struct {
    Conversion conversion;
    double *words; /* by saved index; NaN for a word that is gone. Free it */
    size_t word_count;
    const ValueType *type;
    bool converted;
} Translation;

bool restore_translation(Restore *restore, const char *path, const TypeRecord *saved, const ValueType *type,
                         Translation *translation);
/* NaN for a value that has no counterpart. */
double translation_apply(const Translation *translation, double value);
/* NaN stays NaN. A value that has no counterpart fails the run. */
double restore_translate(Restore *restore, const char *path, const Translation *translation, double value);
static inline bool restore_is_set(const Restore *restore, uint32_t id) {
    return restore->takeover && restore->takeover->is_set && restore->takeover->is_set[id];
}
void restore_report(const Restore *restore, Carry carry, const char *what, const char *path, const char *detail);
void restore_resources(Restore *restore, uint64_t count);
void restore_processes(Restore *restore, uint64_t count);
void restore_transits(Restore *restore, uint64_t count);
void restore_geometries(Restore *restore);
void save_geometries(Run *run, Codec *codec);
void save_transits(const Run *run, Codec *codec);

static inline bool restore_goes_on(const Restore *restore) { return !restore->codec.damaged && !restore->run->failure; }

#endif
