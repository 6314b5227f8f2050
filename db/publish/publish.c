/* A run is known on the server by its identity, which copies of a store share. If its revision has changed since, it is
 * sent again whole, and takes the place of a published run only if it goes on from that. Otherwise it stands beside
 * it, with an ending on its identity. */
#include "db/publish/publish.h"

#include "db/publish/link.h"
#include "db/store/firings.h"
#include "db/store/results.h"
#include "db/store/scores.h"
#include "db/store/shapes.h"

enum { VERSION = 2, CHUNK_ROWS = 2048 };

/* PostgreSQL multiplies intervals in doubles, which are exact up to here. */
#define LONGEST_SPAN (INT64_C(1) << 53)

static const char schema[] = {
#include "embedded/db/publish/schema.sql.inc"
};
static const char to_version_2[] = {
#include "embedded/db/publish/version_2.sql.inc"
};
static const char add_shapes[] = {
#include "embedded/db/publish/shapes.sql.inc"
};
static const char add_geometry[] = {
#include "embedded/db/publish/postgis.sql.inc"
};

static const char find_extended[] = {
#include "embedded/db/publish/extends.sql.inc"
};

/* The range lets the index serve. */
#define COPIES_OF(identity)                                                                                            \
    "SELECT run FROM situ_runs WHERE identity BETWEEN " identity " AND " identity                                      \
    " || 'z' AND starts_with(identity, " identity ")"

typedef struct {
    ServerLink link;
    Store *store;
    Arena *arena; /* for the run at hand */
} Publisher;

static void check_store(Publisher *publisher, bool sound) {
    if (!sound)
        link_fail(&publisher->link, g_strdup(store_error(publisher->store)));
}

static void prepare_server(ServerLink *link) {
    /* The lock has publishers take turns. Its key spells "Situ". */
    link_execute(link, "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(1399420021)", NULL, 0);
    /* So that tables in a later schema are not found. */
    link_execute(link, "SELECT set_config('search_path', quote_ident(current_schema()), true)", NULL, 0);
    /* The tables have no statistics of what this transaction sends, and compiling a plan takes longer than running it.
     */
    link_execute(link, "SET LOCAL jit = off; SET LOCAL enable_seqscan = off", NULL, 0);
    if (!link_execute(link, "SELECT count(to_regclass('situ_published'))", NULL, 0))
        link_execute(link, schema, NULL, 0);
    int64_t version = link_execute(link, "SELECT version FROM situ_published", NULL, 0);
    if (version == 1)
        link_execute(link, to_version_2, NULL, 0);
    if (version > VERSION)
        link_fail(link, g_strdup("the tables on the server were made by a newer Situ"));
}

static const char *integer_text(Arena *arena, int64_t integer) {
    return arena_printf(arena, "%" G_GINT64_FORMAT, integer);
}

static const char *time_text(Arena *arena, Time time) { return time_format(time, arena_alloc(arena, TIME_TEXT_SIZE)); }

/* File names and command lines need not be UTF-8. */
static const char *valid_text(Arena *arena, const char *text) {
    return text ? arena_own(arena, g_utf8_make_valid(text, -1), g_free) : NULL;
}

static const char *list_text(Arena *arena, const char *const *texts) {
    return texts ? valid_text(arena, arena_own(arena, g_strjoinv("; ", (char **)texts), g_free)) : NULL;
}

static void insert_run(Publisher *publisher, const Results *results, int64_t number) {
    Arena *arena = publisher->arena;
    const StoredRun *run = &results->run;
    StoredRun parent = {0};
    if (run->parent)
        check_store(publisher, store_read_run(publisher->store, run->parent, arena, &parent));
    g_autofree char *store = g_canonicalize_filename(store_path(publisher->store), NULL);
    const char *arguments[] = {
        integer_text(arena, number),
        valid_text(arena, store),
        integer_text(arena, run->number),
        valid_text(arena, results->model.name),
        store_state_name(run->state),
        time_text(arena, run->reached),
        parent.identity,
        run->parent ? time_text(arena, run->branched) : NULL,
        arena_printf(arena, "%" G_GUINT64_FORMAT, run->seed),
        integer_text(arena, run->replicate),
        list_text(arena, run->settings),
        list_text(arena, run->choices),
        run->version,
        run->created,
        valid_text(arena, run->message),
        run->identity,
        integer_text(arena, run->revision),
        integer_text(arena, parent.revision),
    };
    link_execute(
        &publisher->link,
        "INSERT INTO situ_runs VALUES ($1, $2, $3, $4, $5, $6, (" COPIES_OF(
            "$7") " ORDER BY revision <> $18, run LIMIT 1),"
                  " $8, $9, $10, $11, $12, $13, $14, $15,"
                  " $16 || coalesce((SELECT 'n' || $1::integer FROM situ_runs WHERE identity = $16), ''), $17)",
        arguments, G_N_ELEMENTS(arguments));
}

static void copy_objects(Publisher *publisher, int64_t model_number, int32_t run) {
    ServerLink *link = &publisher->link;
    StoredModel model;
    check_store(publisher, store_read_model(publisher->store, model_number, MODEL_OBJECTS, publisher->arena, &model));
    link_begin_copy(link, "COPY situ_objects (run, path, name, parent, type, about, srid, wkb) FROM STDIN BINARY");
    for (uint32_t i = 0; i < model.object_count; i++) {
        const StoredObject *object = &model.objects[i];
        bool is_root = object->parent >= model.object_count;
        if (is_root && !object->wkb)
            continue;
        link_put_row(link, 8);
        link_put_int32(link, run);
        link_put_text(link, object->path);
        link_put_text(link, object->name);
        link_put_text(link, is_root ? NULL : model.objects[object->parent].path);
        link_put_text(link, object->type);
        link_put_text(link, object->about);
        link_put_int32(link, model.crs.epsg);
        link_put_bytes(link, object->wkb, object->wkb_size);
    }
    link_end_copy(link);
}

static void copy_resources(ServerLink *link, const Results *results, int32_t run) {
    link_begin_copy(link, "COPY situ_resources FROM STDIN BINARY");
    for (uint32_t i = 0; i < results->recorded.count; i++) {
        const StoredResource *resource = &results->model.resources[results->recorded.items[i]];
        link_put_row(link, 7);
        link_put_int32(link, run);
        link_put_int32(link, (int32_t)results->recorded.items[i]);
        link_put_text(link, resource->path);
        link_put_text(link, resource->object);
        link_put_text(link, store_kind_name(resource->type.kind));
        link_put_text(link, resource->type.unit);
        link_put_text(link, resource->about);
    }
    link_end_copy(link);
}

/* The fields `first`, `step` and `times`. */
static void put_times(ServerLink *link, const StoredSample *samples, size_t count) {
    Time step = count > 1 ? samples[1].time - samples[0].time : 0;
    bool regular = samples[count - 1].time - samples[0].time < LONGEST_SPAN;
    for (size_t i = 2; regular && i < count; i++)
        regular = samples[i].time - samples[i - 1].time == step;
    link_put_time(link, samples[0].time);
    if (regular) {
        link_put_int64(link, step);
        link_put_text(link, NULL);
        return;
    }
    link_put_text(link, NULL);
    link_begin_array(link, ELEMENT_TIME, count);
    for (size_t i = 0; i < count; i++)
        link_put_time(link, samples[i].time);
    link_end_array(link);
}

/* The fields `numbers` and `texts`. */
static void put_values(Publisher *publisher, int64_t run, const ValueType *type, const StoredSample *samples,
                       size_t count) {
    ServerLink *link = &publisher->link;
    char text[VALUE_TEXT_SIZE];
    if (type->kind == VALUE_NUMBER) {
        link_begin_array(link, ELEMENT_DOUBLE, count);
        for (size_t i = 0; i < count; i++)
            link_put_double(link, samples[i].value);
        link_end_array(link);
        link_put_text(link, NULL);
        return;
    }
    link_put_text(link, NULL);
    link_begin_array(link, ELEMENT_TEXT, count);
    for (size_t i = 0; i < count && !link->why; i++) {
        g_autofree char *wkt = NULL;
        if (type->kind == VALUE_GEOMETRY)
            check_store(publisher, (wkt = store_read_shape(publisher->store, run, samples[i].value)));
        link_put_text(link, wkt ? wkt : value_format(type, samples[i].value, text));
    }
    link_end_array(link);
}

static int64_t copy_rows(Publisher *publisher, const Results *results, int32_t run) {
    ServerLink *link = &publisher->link;
    int64_t rows = 0;
    link_begin_copy(link, "COPY situ_chunks FROM STDIN BINARY");
    for (uint32_t i = 0; i < results->recorded.count; i++) {
        uint32_t resource = results->recorded.items[i];
        Cursor *cursor = cursor_new(results, resource, TIME_NONE,
                                    results->model.resources[resource].type.kind == VALUE_GEOMETRY ? 1 : CHUNK_ROWS);
        const StoredSample *samples = NULL;
        for (size_t count = 0; !link->why && (count = cursor_read(cursor, &samples)); rows += (int64_t)count) {
            link_put_row(link, 7);
            link_put_int32(link, run);
            link_put_int32(link, (int32_t)resource);
            put_times(link, samples, count);
            put_values(publisher, results->run.number, &results->model.resources[resource].type, samples, count);
        }
        check_store(publisher, cursor_close(cursor));
    }
    link_end_copy(link);
    return rows;
}

typedef struct {
    ServerLink *link;
    int32_t run;
} FiringCopy;

static bool copy_chunk_of_firings(void *context, const FiringChunk *chunk) {
    const FiringCopy *copy = context;
    ServerLink *link = copy->link;
    if (!chunk->rule)
        return true;
    link_put_row(link, 6);
    link_put_int32(link, copy->run);
    link_put_text(link, chunk->process);
    link_put_text(link, chunk->rule);
    link_put_text(link, chunk->effect);
    link_put_int64(link, chunk->count);
    if (!chunk->times) {
        link_put_text(link, NULL);
        return !link->why;
    }
    link_begin_array(link, ELEMENT_TIME, (size_t)chunk->count);
    for (int64_t i = 0; i < chunk->count; i++)
        link_put_time(link, chunk->times[i]);
    link_end_array(link);
    return !link->why;
}

static void copy_firings(Publisher *publisher, int64_t stored_run, int32_t run) {
    link_begin_copy(&publisher->link, "COPY situ_firings FROM STDIN BINARY");
    check_store(publisher, store_visit_firings(publisher->store, stored_run, copy_chunk_of_firings,
                                               &(FiringCopy){&publisher->link, run}));
    link_end_copy(&publisher->link);
}

static const char *number_text(Arena *arena, double number) {
    return isnan(number) ? NULL : value_format_number(number, arena_alloc(arena, VALUE_TEXT_SIZE));
}

static void insert_scores(Publisher *publisher, int64_t stored_run, int64_t run) {
    Arena *arena = publisher->arena;
    const ScoredObservation *all = NULL;
    size_t count = 0;
    check_store(publisher, store_score_run(publisher->store, stored_run, arena, &all, &count));
    for (size_t i = 0; i < count; i++) {
        const Observed *observed = all[i].pairing.observed;
        const Score *score = &all[i].score;
        const char *arguments[] = {
            integer_text(arena, run),
            observed->name,
            observed->of,
            observed_error_unit(observed),
            LOSS_NAMES[observed->by],
            observed->transform ? TRANSFORM_NAMES[observed->transform] : NULL,
            number_text(arena, observed->weight),
            integer_text(arena, (int64_t)score->count),
            integer_text(arena, (int64_t)score->outside),
            integer_text(arena, (int64_t)score->unpaired),
            number_text(arena, score->loss),
            number_text(arena, score->nse),
            number_text(arena, score->kge),
            number_text(arena, score->rmse),
            number_text(arena, score->bias),
            number_text(arena, score->autocorrelation),
            valid_text(arena, all[i].problem),
        };
        link_execute(
            &publisher->link,
            "INSERT INTO scores VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)",
            arguments, G_N_ELEMENTS(arguments));
    }
}

static void send_run(Publisher *publisher, const Results *results, Published *published) {
    insert_run(publisher, results, published->number);
    copy_objects(publisher, results->run.model, (int32_t)published->number);
    copy_resources(&publisher->link, results, (int32_t)published->number);
    copy_firings(publisher, results->run.number, (int32_t)published->number);
    insert_scores(publisher, results->run.number, published->number);
    published->rows = copy_rows(publisher, results, (int32_t)published->number);
}

/* The server compares the rows, so the run is first sent as a new one. */
static void send_changed_run(Publisher *publisher, const Results *results, Published *published) {
    ServerLink *link = &publisher->link;
    link_execute(link, "SAVEPOINT beside", NULL, 0);
    send_run(publisher, results, published);
    const char *key[] = {integer_text(publisher->arena, published->number), results->run.identity};
    int64_t extended = link_execute(link, find_extended, key, 2);
    link_execute(link, extended ? "ROLLBACK TO beside; RELEASE beside" : "RELEASE beside", NULL, 0);
    published->how = extended ? PUBLISHED_UPDATED : PUBLISHED_BESIDE;
    if (!extended)
        return;
    published->number = link_execute(link, "DELETE FROM situ_runs WHERE run = $1 RETURNING run",
                                     (const char *[]){integer_text(publisher->arena, extended)}, 1);
    send_run(publisher, results, published);
}

static void publish_run(Publisher *publisher, const Results *results, Published *published) {
    ServerLink *link = &publisher->link;
    const char *key[] = {results->run.identity, integer_text(publisher->arena, results->run.revision)};
    published->run = results->run.number;
    published->how = PUBLISHED_ALREADY;
    published->number = link_execute(link, COPIES_OF("$1") " AND revision = $2", key, 2);
    if (published->number)
        return;
    published->how = PUBLISHED_NEW;
    published->number = link_execute(link,
                                     "SELECT CASE WHEN EXISTS (SELECT FROM situ_runs WHERE run = $1)"
                                     " THEN (SELECT max(run) + 1 FROM situ_runs) ELSE $1 END",
                                     (const char *[]){integer_text(publisher->arena, published->run)}, 1);
    if (link_execute(link, COPIES_OF("$1"), key, 1))
        send_changed_run(publisher, results, published);
    else
        send_run(publisher, results, published);
}

bool publish_runs(Store *store, const char *url, Published *runs, size_t count, char **why) {
    Publisher publisher = {.store = store, .arena = arena_new()};
    link_open(&publisher.link, url);
    prepare_server(&publisher.link);
    for (size_t i = 0; i < count && !publisher.link.why; i++) {
        Results results;
        check_store(&publisher, results_open(store, runs[i].run, publisher.arena, &results));
        if (!publisher.link.why)
            publish_run(&publisher, &results, &runs[i]);
        arena_clear(publisher.arena);
    }
    link_execute(&publisher.link, add_geometry, NULL, 0);
    link_execute(&publisher.link, add_shapes, NULL, 0);
    link_execute(&publisher.link, "COMMIT", NULL, 0);
    arena_free(publisher.arena);
    *why = link_close(&publisher.link);
    return !*why;
}
