#include "engine/overrides.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/words.h"
#include "engine/answers.h"
#include "engine/override_readers.h"
#include "model/formula/array_paths.h"
#include "model/structures.h"

static char *find_fault(const Model *model, uint32_t id, Time from, Time until) {
    const Resource *resource = &model->plan.resources[id];
    if (resource->supply == SUPPLY_CONSTANT)
        return g_strdup_printf("'%s' is a constant, which nothing writes: change it with --set, which on 'situ resume' "
                               "counts from the time reached",
                               resource->path);
    if (resource->supply == SUPPLY_STOCK && until != TIME_NONE)
        return g_strdup_printf("'%s' is a stock, whose amount is set once: leave out 'for' and 'until'",
                               resource->path);
    Time edges[] = {from, until};
    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++) {
        Time next = 0;
        const Clock *clock = override_find_blind_clock(model, id, edges[i], &next);
        char time[TIME_TEXT_SIZE], period[TIME_TEXT_SIZE], tick[TIME_TEXT_SIZE];
        if (clock)
            return g_strdup_printf("%s lies within a step of %s, for which a process has already used '%s'; let it %s "
                                   "at a tick, such as %s",
                                   time_format(edges[i], time), duration_format(clock->period, period), resource->path,
                                   i ? "end" : "begin", time_format(next, tick));
    }
    return NULL;
}

static char *write_in_full(const Resource *resource, double value, Time from, Time until) {
    const ValueType *type = resource->type;
    char text[VALUE_TEXT_SIZE], time[TIME_TEXT_SIZE];
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%s=%s", resource->path, value_format(type, value, text));
    if (type->kind == VALUE_NUMBER && *type->unit)
        g_string_append_printf(out, " %s", type->unit);
    g_string_append_printf(out, " at %s", time_format(from, time));
    if (until != TIME_NONE)
        g_string_append_printf(out, " until %s", until == TIME_NEVER ? "ever" : time_format(until, time));
    return g_string_free(out, false);
}

/* For one resource of this structure, which other structures may have too. */
static bool read_one(Model *model, uint32_t id, const char *words, Time now, GPtrArray *texts, char **why) {
    const Plan *plan = &model->plan;
    Answer answer = {.time = now, .resource = model_whole_id(model, id)};
    char time[TIME_TEXT_SIZE];
    if (!answers_parse(model, words, &answer, why))
        return false;
    if (answer.time < plan->start)
        *why = g_strdup_printf("'at' takes a time from the start of the run on, which is %s",
                               time_format(plan->start, time));
    else if (answer.time >= plan->end)
        *why = g_strdup("the run has reached its end, so say when it is to count, with 'at TIME'");
    Time until = answer.lasts.micros || answer.lasts.months ? time_add(answer.time, answer.lasts, 1) : TIME_NONE;
    for (uint32_t i = 0; !*why && i < model_structure_count(model); i++) {
        const Model *each = model_structure_at(model, i);
        uint32_t there = plan_find_resource(&each->plan, plan->resources[id].path);
        *why = there == NO_ID ? NULL : find_fault(each, there, answer.time, until);
    }
    if (!*why)
        g_ptr_array_add(texts, write_in_full(&model_whole_plan(model)->resources[answer.resource], answer.value,
                                             answer.time, until));
    return !*why;
}

static char *describe_unknown(const Model *model, const char *path) {
    const Plan *plan = model_whole_plan(model);
    g_autofree const char **paths = g_new(const char *, plan->named_count + 1);
    g_autofree char *ending = g_strconcat(".", path, NULL);
    const char *near = NULL;
    for (uint32_t i = 0; i < plan->named_count; i++)
        if (g_str_has_suffix(paths[i] = plan->resources[i].path, ending) && !near)
            near = paths[i];
    near = near ? near : words_nearest(path, paths, plan->named_count);
    return near ? g_strdup_printf("unknown resource '%s'; did you mean '%s'?", path, near)
                : g_strdup_printf("unknown resource '%s'", path);
}

static bool read_for_path(Model *model, const char *path, const char *words, Time now, GPtrArray *texts, char **why) {
    for (uint32_t s = 0; s < model_structure_count(model); s++) {
        Model *each = model_structure_at(model, s);
        g_autoptr(GArray) ids = array_paths_find(each, path);
        bool sound = true;
        for (guint i = 0; sound && i < ids->len; i++)
            sound = read_one(each, g_array_index(ids, uint32_t, i), words, now, texts, why);
        if (ids->len)
            return sound;
    }
    *why = array_paths_fault(model, path);
    *why = *why ? *why : describe_unknown(model, path);
    return false;
}

bool overrides_read(Model *model, const char *text, Time now, GPtrArray *texts, char **why) {
    const char *words = strchr(text, '=');
    *why = NULL;
    if (!words || strchr(words + 1, '=') || !g_utf8_validate(text, -1, NULL)) {
        *why = g_strdup("an override is written 'PATH=VALUE [at TIME] [for DURATION | until TIME]'");
        return false;
    }
    g_autofree char *path = g_strstrip(g_strndup(text, words - text));
    guint before = texts->len;
    model_lock(model);
    bool sound = read_for_path(model, path, words + 1, now, texts, why);
    model_unlock(model);
    if (!sound)
        g_ptr_array_set_size(texts, (gint)before);
    return sound;
}

GPtrArray *overrides_gather(const EngineHost *host, Model *model, const char *const *texts, Time now) {
    g_autoptr(GPtrArray) full = g_ptr_array_new_with_free_func(g_free);
    bool sound = true;
    for (; texts && *texts; texts++) {
        g_autofree char *why = NULL;
        if (!overrides_read(model, *texts, now, full, &why))
            sound = !host_fail(host, SITU_BAD_INPUT, "--override '%s': %s", *texts, why);
    }
    g_ptr_array_add(full, NULL);
    return sound ? g_steal_pointer(&full) : NULL;
}

typedef struct {
    size_t path_length;
    const char *value_end;
    Time from, until; /* `from` is TIME_NEVER for a damaged text */
} FullText;

static FullText split(const char *text) {
    const char *at = g_strrstr(text, " at "), *until = at ? strstr(at, " until ") : NULL;
    FullText parts = {strcspn(text, "="), at, TIME_NEVER, until ? TIME_NEVER : TIME_NONE};
    g_autofree char *from = at ? g_strndup(at + strlen(" at "), strcspn(at + strlen(" at "), " ")) : NULL;
    if (!from || at < text + parts.path_length || !time_parse(from, 0, &parts.from))
        parts.from = TIME_NEVER;
    if (until && !time_parse(until + strlen(" until "), 0, &parts.until))
        parts.until = TIME_NEVER;
    return parts;
}

Time override_time(const char *text) { return split(text).from; }

Time overrides_earliest(const char *const *texts) {
    Time earliest = TIME_NEVER;
    for (; texts && *texts; texts++)
        earliest = MIN(earliest, override_time(*texts));
    return earliest;
}

/* False if this model has no such resource to take such a value. */
static bool bind_one(const Model *model, const char *text, RunOverride *item) {
    const Plan *plan = &model->plan;
    FullText parts = split(text);
    g_autofree char *path = g_strndup(text, parts.path_length), *why = NULL;
    uint32_t id = parts.from == TIME_NEVER ? NO_ID : plan_find_resource(plan, path);
    if (id == NO_ID || plan->resources[id].supply == SUPPLY_CONSTANT)
        return false;
    g_autofree char *value = g_strndup(text + parts.path_length + 1, parts.value_end - text - parts.path_length - 1);
    *item = (RunOverride){id, .from = parts.from, .until = override_end(plan, id, parts.from, parts.until)};
    return units_parse_value(model->units, plan->resources[id].type, 0, value, &item->value, &why);
}

/* `usual` keeps each resource's readers for the times at which the model itself writes it. */
static OverrideReaders find_readers(const Model *model, uint32_t id, Time time, GHashTable *usual, Arena *arena) {
    if (!override_is_foreseen(&model->plan, id, time))
        return override_find_readers(model, id, time, arena);
    if (!g_hash_table_contains(usual, GUINT_TO_POINTER(id))) {
        OverrideReaders readers = override_find_readers(model, id, time, arena);
        g_hash_table_insert(usual, GUINT_TO_POINTER(id), arena_copy(arena, &readers, sizeof readers));
    }
    return *(const OverrideReaders *)g_hash_table_lookup(usual, GUINT_TO_POINTER(id));
}

const RunOverride *overrides_bind(Model *model, const char *const *texts, Arena *arena, size_t *count) {
    RunOverride *items = ARENA_NEW(arena, RunOverride, g_strv_length((char **)texts));
    g_autoptr(GHashTable) usual = g_hash_table_new(NULL, NULL);
    model_lock(model);
    for (*count = 0; *texts; texts++) {
        RunOverride *item = &items[*count];
        if (!bind_one(model, *texts, item))
            continue;
        item->edges[0] = find_readers(model, item->resource, item->from, usual, arena);
        item->edges[1] = find_readers(model, item->resource, item->until, usual, arena);
        ++*count;
    }
    model_unlock(model);
    return items;
}

const char *overrides_find(const Model *model, const char *const *texts, uint32_t resource, double value, Time time) {
    const char *found = NULL;
    for (; texts && *texts; texts++) {
        RunOverride item;
        if (g_str_has_prefix(*texts, model->plan.resources[resource].path) && bind_one(model, *texts, &item) &&
            item.resource == resource && (isnan(value) || item.value == value) &&
            (time == item.from || (time > item.from && time < item.until)))
            found = *texts;
    }
    return found;
}
