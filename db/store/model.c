/* Writes and reads the descriptions of models. */
#include <stdlib.h>
#include <string.h>

#include "base/secrets.h"
#include "db/store/input_lists.h"
#include "db/store/parts.h"
#include "db/store/scores.h"

static const char *const kind_names[] = {[VALUE_NUMBER] = "number",
                                         [VALUE_FLAG] = "flag",
                                         [VALUE_DATE] = "date",
                                         [VALUE_CATEGORY] = "category",
                                         [VALUE_GEOMETRY] = "geometry"};
static const char *const supply_names[] = {
    [SUPPLY_CONSTANT] = "constant", [SUPPLY_STOCK] = "stock", [SUPPLY_SHARED] = "shared",
    [SUPPLY_TIMED] = "timed",       [SUPPLY_WHEN] = "when",   [SUPPLY_LASTING] = "lasting",
};

const char *store_kind_name(ValueKind kind) { return kind_names[kind]; }

/* A description is walked twice: into a hash and then, if that is new, into the store. */
typedef struct {
    Store *store;
    int64_t model;
    GChecksum *hash; /* NULL on the second walk */
    GString *text, *lists[3];
    InputLists inputs;
} Writer;

static void append_integer(GString *text, int64_t integer) {
    char digits[24], *first = digits + sizeof digits;
    *--first = ' ';
    uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (integer < 0)
        *--first = '-';
    g_string_append_len(text, first, digits + sizeof digits - first);
}

static void put(Writer *writer, const char *sql, const Bound *values) {
    if (!writer->hash) {
        store_execute(writer->store, sql, values);
        return;
    }
    GString *row = g_string_truncate(writer->text, 0);
    for (; values->type; values++) {
        size_t size = values->type == SQLITE_TEXT && values->bytes ? strlen(values->bytes) : values->size;
        if (values->bytes)
            g_string_append_c(row, '"');
        append_integer(row, values->bytes ? (int64_t)size : values->integer);
        if (values->bytes)
            g_string_append_len(row, values->bytes, (gssize)size);
        if (values->type == SQLITE_FLOAT)
            g_string_append_len(row, (const char *)&values->real, sizeof values->real);
    }
    g_string_append_c(row, '\n');
    g_checksum_update(writer->hash, (const guchar *)row->str, (gssize)row->len);
}

static void put_resource(Writer *writer, uint32_t id, const StoredResource *resource) {
    GString *lapses = g_string_truncate(writer->lists[0], 0);
    for (uint32_t i = 0; i < resource->lapse_count; i++)
        append_integer(lapses, resource->lapses[i]);
    Opening opening = resource->opening;
    put(writer, "INSERT INTO situ_resources VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        BIND(INTEGER(writer->model), INTEGER(id), TEXT(resource->path), TEXT(resource->about), TEXT(resource->object),
             TEXT(kind_names[resource->type.kind]), TEXT(resource->type.unit ? resource->type.unit : ""),
             TEXT(supply_names[resource->supply]), INTEGER(resource->recorded), INTEGER(resource->retired),
             INTEGER(resource->lasts.micros), INTEGER(resource->lasts.months), INTEGER(resource->month_ends),
             TEXT(lapses->str), opening.exists ? INTEGER(opening.time) : NOTHING, REAL(opening.value)));
    for (uint32_t i = 0; resource->type.kind == VALUE_CATEGORY && i < resource->type.word_count; i++)
        put(writer, "INSERT INTO situ_words VALUES (?, ?, ?, ?)",
            BIND(INTEGER(writer->model), INTEGER(id), INTEGER(i), TEXT(resource->type.words[i])));
}

static const char *join_ids(GString *text, Ids ids) {
    g_string_truncate(text, 0);
    for (uint32_t i = 0; i < ids.count; i++)
        append_integer(text, ids.items[i]);
    return text->str;
}

static const char *join_inputs(Writer *writer, uint32_t process, Ids inputs) {
    if (inputs.count < LONG_LIST)
        return join_ids(writer->lists[0], inputs);
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int64_t));
    input_lists_spell(&writer->inputs, process, inputs, numbers);
    GString *text = g_string_truncate(writer->lists[0], 0);
    for (guint i = 0; i < numbers->len; i++)
        append_integer(text, g_array_index(numbers, int64_t, i));
    return text->str;
}

static void put_process(Writer *writer, uint32_t id, const StoredProcess *process) {
    GString *rules = g_string_truncate(writer->lists[2], 0);
    for (uint32_t i = 0; i < process->rule_count; i++)
        g_string_append(g_string_append(rules, i ? "\n" : ""), process->rules[i]);
    put(writer, "INSERT INTO situ_processes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        BIND(INTEGER(writer->model), INTEGER(id), TEXT(process->path), TEXT(process->about), INTEGER(process->object),
             TEXT(process->trigger), TEXT(process->clock), TEXT(process->executor), TEXT(process->origin),
             TEXT(join_inputs(writer, id, process->inputs)), TEXT(join_ids(writer->lists[1], process->outputs)),
             TEXT(rules->str)));
}

static void put_observation(Writer *writer, uint32_t id, const Observed *observed) {
    size_t count = observed->count;
    Conversion conversion = observed->conversion;
    g_autofree char *origin = secrets_strip(observed->origin);
    g_autofree char *about = observed->about ? secrets_strip(observed->about) : NULL;
    put(writer,
        "INSERT INTO situ_observations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        BIND(INTEGER(writer->model), INTEGER(id), TEXT(observed->name), TEXT(about), TEXT(observed->of),
             TEXT(observed->unit), TEXT(origin), INTEGER(observed->resource), REAL(conversion.times),
             REAL(conversion.over), REAL(conversion.offset), INTEGER(observed->is_stock), INTEGER(observed->moves_from),
             TEXT(LOSS_NAMES[observed->by]), TEXT(TRANSFORM_NAMES[observed->transform]),
             isnan(observed->sd) ? NOTHING : REAL(observed->sd), REAL(observed->weight), INTEGER(observed->outside),
             BLOB(observed->times, count * sizeof(Time)), BLOB(observed->ends, count * sizeof(Time)),
             BLOB(observed->values, count * sizeof(double)), BLOB(observed->lines, count * sizeof(uint32_t))));
}

static void put_model(Writer *writer, const StoredModel *model, const char *sha256) {
    put(writer, "INSERT INTO situ_models VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        BIND(INTEGER(writer->model), TEXT(sha256), TEXT(model->name), TEXT(model->about), INTEGER(model->start),
             INTEGER(model->end), INTEGER(model->zone), TEXT(model->crs.name), TEXT(model->crs.definition),
             INTEGER(model->crs.epsg)));
    for (uint32_t i = 0; i < model->object_count; i++) {
        const StoredObject *object = &model->objects[i];
        put(writer, "INSERT INTO situ_objects VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            BIND(INTEGER(writer->model), INTEGER(i), TEXT(object->path), TEXT(object->name), TEXT(object->type),
                 TEXT(object->about), INTEGER(object->parent), BLOB(object->wkb, object->wkb_size)));
    }
    for (uint32_t i = 0; i < model->resource_count; i++) {
        StoredResource resource = model_resource_at(model, i);
        put_resource(writer, i, &resource);
    }
    writer->inputs = (InputLists){0};
    for (uint32_t i = 0; i < model->process_count; i++) {
        StoredProcess process = model_process_at(model, i);
        put_process(writer, i, &process);
    }
    for (uint32_t i = 0; i < model->observation_count; i++)
        put_observation(writer, i, &model->observations[i]);
    if (model->charts)
        put(writer, "INSERT INTO situ_charts VALUES (?, ?)", BIND(INTEGER(writer->model), TEXT(model->charts)));
}

int64_t model_write(Store *store, const StoredModel *model) {
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    Writer writer = {store, 0, hash, g_string_new(NULL),
                     .lists = {g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)}};
    put_model(&writer, model, NULL);
    const char *sha256 = g_checksum_get_string(hash);
    writer.model = store_integer(store, "SELECT model FROM situ_models WHERE sha256 = ?", BIND(TEXT(sha256)));
    if (!writer.model) {
        writer.model = store_integer(store, "SELECT max(model) FROM situ_models", NULL) + 1;
        writer.hash = NULL;
        if (model->observation_count)
            scores_prepare_tables(store);
        if (model->charts)
            store_script(store, "CREATE TABLE IF NOT EXISTS situ_charts (model INTEGER PRIMARY KEY, charts TEXT)");
        put_model(&writer, model, sha256);
        layer_add_objects(store, model);
    }
    g_string_free(writer.text, true);
    for (size_t i = 0; i < G_N_ELEMENTS(writer.lists); i++)
        g_string_free(writer.lists[i], true);
    return writer.model;
}

int64_t store_add_model(Store *store, const Plan *plan, const Geography *geography) {
    Arena *arena = arena_new();
    StoredModel model = store_outline_plan(plan, geography, arena);
    int64_t number = store_add_description(store, &model);
    arena_free(arena);
    return number;
}

int64_t store_add_description(Store *store, const StoredModel *model) {
    store_begin(store);
    int64_t number = model_write(store, model);
    return store_commit(store) ? number : 0;
}

static int64_t *column_integers(sqlite3_stmt *row, int column, Arena *arena, uint32_t *count) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    *count = 0;
    for (const char *at = text; at && *at; at++)
        *count += *at == ' ';
    int64_t *integers = ARENA_NEW(arena, int64_t, *count);
    for (uint32_t i = 0; i < *count; i++)
        integers[i] = strtoll(text, (char **)&text, 10);
    return integers;
}

static Ids column_ids(sqlite3_stmt *row, int column, Arena *arena) {
    uint32_t count = 0;
    const int64_t *integers = column_integers(row, column, arena, &count);
    uint32_t *items = ARENA_NEW(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        items[i] = (uint32_t)integers[i];
    return (Ids){items, count};
}

/* A store of release 1.0 may hold one, which must go no further, into a report or to a server. */
static const char *column_without_passwords(sqlite3_stmt *row, int column, Arena *arena) {
    const char *text = store_column_text(row, column, arena);
    return text && secrets_found(text) ? arena_own(arena, secrets_strip(text), g_free) : text;
}

static void read_object(Store *store, sqlite3_stmt *row, Arena *arena, void *item) {
    (void)store;
    const void *wkb = sqlite3_column_blob(row, 7);
    size_t size = (size_t)sqlite3_column_bytes(row, 7);
    *(StoredObject *)item = (StoredObject){
        .path = store_column_text(row, 2, arena),
        .name = store_column_text(row, 3, arena),
        .type = store_column_text(row, 4, arena),
        .about = column_without_passwords(row, 5, arena),
        .parent = (uint32_t)sqlite3_column_int64(row, 6),
        .wkb = wkb ? arena_copy(arena, wkb, size) : NULL,
        .wkb_size = size,
    };
}

static void read_words(Store *store, sqlite3_stmt *resource, Arena *arena, ValueType *type) {
    sqlite3_stmt *row =
        store_query(store, "SELECT word FROM situ_words WHERE model = ? AND resource = ? ORDER BY id",
                    BIND(INTEGER(sqlite3_column_int64(resource, 0)), INTEGER(sqlite3_column_int64(resource, 1))));
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    while (store_step(store, row))
        g_ptr_array_add(words, (void *)store_column_text(row, 0, arena));
    type->words = arena_copy(arena, (const void *)words->pdata, words->len * sizeof(char *));
    type->word_count = words->len;
}

static void read_resource(Store *store, sqlite3_stmt *row, Arena *arena, void *item) {
    StoredResource *resource = item;
    *resource = (StoredResource){
        .path = store_column_text(row, 2, arena),
        .about = column_without_passwords(row, 3, arena),
        .object = store_column_text(row, 4, arena),
        .type.kind = store_column_choice(store, row, 5, kind_names, G_N_ELEMENTS(kind_names)),
        .type.unit = store_column_text(row, 6, arena),
        .supply = store_column_choice(store, row, 7, supply_names, G_N_ELEMENTS(supply_names)),
        .recorded = sqlite3_column_int(row, 8),
        .retired = sqlite3_column_int(row, 9),
        .lasts = {sqlite3_column_int64(row, 10), sqlite3_column_int(row, 11)},
        .month_ends = sqlite3_column_int(row, 12),
        .opening = {sqlite3_column_type(row, 14) != SQLITE_NULL, sqlite3_column_int64(row, 14),
                    sqlite3_column_double(row, 15)},
    };
    resource->lapses = column_integers(row, 13, arena, &resource->lapse_count);
    if (resource->type.kind == VALUE_CATEGORY)
        read_words(store, row, arena, &resource->type);
    if (!resource->path || !resource->object || !resource->type.unit)
        store_fail_damaged(store);
}

static void read_process(Store *store, sqlite3_stmt *row, Arena *arena, void *item) {
    (void)store;
    StoredProcess *process = item;
    *process = (StoredProcess){
        .path = store_column_text(row, 2, arena),
        .about = column_without_passwords(row, 3, arena),
        .object = (uint32_t)sqlite3_column_int64(row, 4),
        .trigger = store_column_text(row, 5, arena),
        .clock = store_column_text(row, 6, arena),
        .executor = store_column_text(row, 7, arena),
        .origin = column_without_passwords(row, 8, arena),
        .inputs = column_ids(row, 9, arena),
        .outputs = column_ids(row, 10, arena),
    };
    const char *lines = (const char *)sqlite3_column_text(row, 11);
    if (lines && *lines) {
        char **rules = arena_own(arena, (void *)g_strsplit(lines, "\n", -1), (GDestroyNotify)g_strfreev);
        process->rules = (const char *const *)rules;
        process->rule_count = g_strv_length(rules);
    }
}

typedef struct {
    const char *sql;
    size_t item_size;
    void (*read)(Store *store, sqlite3_stmt *row, Arena *arena, void *item);
} ModelPart;

static void *read_part(Store *store, int64_t number, ModelPart part, Arena *arena, uint32_t *count) {
    GArray *items = g_array_new(false, false, (guint)part.item_size);
    sqlite3_stmt *row = store_query(store, part.sql, BIND(INTEGER(number)));
    for (size_t id = 0; store_step(store, row); id++) {
        if (sqlite3_column_int64(row, 1) != (int64_t)id)
            store_fail_damaged(store);
        g_array_set_size(items, (guint)id + 1);
        part.read(store, row, arena, items->data + id * part.item_size);
    }
    size_t length = 0;
    void *kept = store_keep_array(arena, items, &length);
    *count = (uint32_t)length;
    return kept;
}

static void read_recorded(Store *store, int64_t number, Arena *arena, StoredModel *model) {
    int64_t count = store_integer(store, "SELECT count(*) FROM situ_resources WHERE model = ?", BIND(INTEGER(number)));
    model->resources = ARENA_NEW(arena, StoredResource, (size_t)count);
    model->resource_count = (uint32_t)count;
    sqlite3_stmt *row =
        store_query(store, "SELECT * FROM situ_resources WHERE model = ? AND recorded", BIND(INTEGER(number)));
    while (store_step(store, row)) {
        int64_t id = sqlite3_column_int64(row, 1);
        if (id >= 0 && id < count)
            read_resource(store, row, arena, &model->resources[id]);
        else
            store_fail_damaged(store);
    }
}

/* A store gains the table with its first model that has charts. */
static const char *read_charts(Store *store, int64_t number, Arena *arena) {
    if (!store_integer(store, "SELECT count(*) FROM sqlite_master WHERE name = 'situ_charts'", NULL))
        return NULL;
    sqlite3_stmt *row = store_query(store, "SELECT charts FROM situ_charts WHERE model = ?", BIND(INTEGER(number)));
    const char *charts = NULL;
    while (store_step(store, row))
        charts = store_column_text(row, 0, arena);
    return charts;
}

bool store_read_model(Store *store, int64_t number, unsigned parts, Arena *arena, StoredModel *model) {
    static const ModelPart objects = {"SELECT * FROM situ_objects WHERE model = ? ORDER BY id", sizeof(StoredObject),
                                      read_object};
    static const ModelPart resources = {"SELECT * FROM situ_resources WHERE model = ? ORDER BY id",
                                        sizeof(StoredResource), read_resource};
    static const ModelPart processes = {"SELECT * FROM situ_processes WHERE model = ? ORDER BY id",
                                        sizeof(StoredProcess), read_process};
    store_begin_reading(store);
    *model = (StoredModel){0};
    sqlite3_stmt *row = store_query(store, "SELECT * FROM situ_models WHERE model = ?", BIND(INTEGER(number)));
    if (store_step(store, row))
        *model = (StoredModel){
            .name = store_column_text(row, 2, arena),
            .about = column_without_passwords(row, 3, arena),
            .start = sqlite3_column_int64(row, 4),
            .end = sqlite3_column_int64(row, 5),
            .zone = sqlite3_column_int64(row, 6),
            .crs = {store_column_text(row, 7, arena), store_column_text(row, 8, arena), sqlite3_column_int(row, 9)},
        };
    else
        store_fail_damaged(store);
    if (parts & MODEL_OBJECTS)
        model->objects = read_part(store, number, objects, arena, &model->object_count);
    if (parts & MODEL_RESOURCES)
        model->resources = read_part(store, number, resources, arena, &model->resource_count);
    if (parts & MODEL_RECORDED)
        read_recorded(store, number, arena, model);
    if (parts & MODEL_PROCESSES)
        model->processes = read_part(store, number, processes, arena, &model->process_count);
    if (!input_lists_expand(model->processes, model->process_count, arena))
        store_fail_damaged(store);
    if (parts == MODEL_WHOLE)
        scores_read_observations(store, number, arena, model);
    if (parts & MODEL_CHARTS)
        model->charts = read_charts(store, number, arena);
    return store_commit(store);
}
