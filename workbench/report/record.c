/* What the store tells of a run beside its rows: how it ended, its log, rules, answers and files. */
#include "db/store/steering.h"
#include "workbench/report/parts.h"

enum { MOST_LINES = 2000, MOST_LINES_IN_ALL = 8000, MOST_LOG_ENTRIES = 200, MOST_LOG_CHARACTERS = 20000 };

/* A list that counts the items for which it has no room. */
typedef struct {
    Pool *pool;
    json_t *items;
    size_t room, count;
} Listing;

static Listing listing_start(Report *report, uint32_t most) {
    return (Listing){&report->pool, json_array(), report_share(report, MOST_LINES_IN_ALL, most), 0};
}

/* Counts one more, and tells whether to add it. */
static bool listing_admits(Listing *listing) { return ++listing->count <= listing->room; }

static void listing_add(Listing *listing, json_t *item) {
    json_array_append_new(listing->items, pool_add(listing->pool, item));
}

static void listing_finish(Listing *listing, ShownRun *run, const char *key) {
    json_object_set_new(run->json, key,
                        json_pack("{so sI}", "items", listing->items, "count", (json_int_t)listing->count));
}

static json_t *list_options(const char *const *options) {
    return report_texts(options, options ? g_strv_length((char **)options) : 0);
}

static void add_heading(const Report *report, ShownRun *shown) {
    const StoredRun *run = &shown->results.run;
    const StoredModel *model = &shown->results.model;
    json_object_update_new(shown->json, json_pack("{so so so so so}", "name", report_text(model->name), "about",
                                                  report_text(model->about), "start", report_time(model->start), "end",
                                                  report_time(model->end), "crs", report_text(model->crs.name)));
    json_object_update_new(shown->json,
                           json_pack("{sI ss so so sI so}", "number", (json_int_t)run->number, "state",
                                     store_state_name(run->state), "reached", report_time(run->reached), "message",
                                     report_text(run->message), "parent", (json_int_t)run->parent, "branched",
                                     report_time(run->parent ? run->branched : TIME_NONE)));
    json_object_update_new(
        shown->json, json_pack("{ss sI so so so}", "seed", arena_printf(report->arena, "%" G_GUINT64_FORMAT, run->seed),
                               "replicate", (json_int_t)run->replicate, "settings", list_options(run->settings),
                               "choices", list_options(run->choices), "record", list_options(run->record)));
    json_object_update_new(shown->json, json_pack("{so so so so}", "file", report_text(run->file), "version",
                                                  report_text(run->version), "build", report_text(run->build),
                                                  "created", report_text(run->created)));
}

static bool take_entry(void *context, const LogEntry *entry) {
    Listing *listing = &((Listing *)context)[entry->kind];
    if (!listing_admits(listing))
        return true;
    g_autofree char *whole = g_utf8_make_valid(entry->text, -1);
    g_autofree char *text =
        g_utf8_strlen(whole, -1) > MOST_LOG_CHARACTERS
            ? g_strdup_printf("%.*s… (cut short)", (int)(g_utf8_offset_to_pointer(whole, MOST_LOG_CHARACTERS) - whole),
                              whole)
            : g_steal_pointer(&whole);
    listing_add(listing, json_pack("{so so ss}", "time", report_time(entry->time), "process",
                                   report_text(entry->process), "text", text));
    return true;
}

static bool add_log(Report *report, ShownRun *run) {
    Listing listings[] = {[LOG_WARNING] = listing_start(report, MOST_LOG_ENTRIES),
                          [LOG_PRINTED] = listing_start(report, MOST_LOG_ENTRIES)};
    bool sound = store_read_log(report->store, run->results.run.number, take_entry, listings);
    listing_finish(&listings[LOG_WARNING], run, "warnings");
    listing_finish(&listings[LOG_PRINTED], run, "printed");
    return sound;
}

static json_t *describe_rule(const RuleFirings *rule) {
    json_t *bins = json_array();
    for (int i = 0; rule->bins && i < FIRING_BINS; i++)
        json_array_append_new(bins, json_integer(rule->bins[i]));
    return json_pack("{so so sI so so so}", "process", report_text(rule->process), "rule", report_text(rule->rule),
                     "count", (json_int_t)rule->count, "first", report_time(rule->first), "last",
                     report_time(rule->last), "bins", bins);
}

static bool add_rules(Report *report, ShownRun *run, Arena *arena) {
    const RuleFirings *rules = NULL;
    size_t count = 0;
    if (!store_read_firings(report->store, run->results.run.number, arena, &rules, &count))
        return false;
    Listing listing = listing_start(report, MOST_LINES);
    for (size_t i = 0; i < count; i++)
        if (listing_admits(&listing))
            listing_add(&listing, describe_rule(&rules[i]));
    listing_finish(&listing, run, "rules");
    return report_add_firings(report, run, rules, MIN(count, listing.room));
}

/* As one would type it after `for`; NULL if the answer lasts as long as its resource says. */
static const char *spell_lasting(Duration lasts, char text[TIME_TEXT_SIZE]) {
    if (!lasts.months && lasts.micros <= 1)
        return lasts.micros ? "now" : NULL;
    return lasts.micros == TIME_NEVER ? "ever" : duration_format(lasts, text);
}

static bool add_answers(Report *report, ShownRun *run, Arena *arena) {
    const Answer *answers = NULL;
    size_t count = 0;
    if (!store_read_answers(report->store, run->results.run.number, arena, &answers, &count))
        return false;
    Listing listing = listing_start(report, MOST_LINES);
    for (size_t i = 0; i < count; i++) {
        const StoredResource *resource = &run->results.model.resources[answers[i].resource];
        char text[VALUE_TEXT_SIZE], lasting[TIME_TEXT_SIZE];
        if (listing_admits(&listing))
            listing_add(&listing, json_pack("{so so so so so}", "time", report_time(answers[i].time), "resource",
                                            report_text(resource->path), "value",
                                            report_text(value_format(&resource->type, answers[i].value, text)), "unit",
                                            report_text(resource->type.unit), "lasts",
                                            report_text(spell_lasting(answers[i].lasts, lasting))));
    }
    listing_finish(&listing, run, "answers");
    return true;
}

/* The page needs all the overrides, for the command that repeats the run. */
static bool add_steering(Report *report, ShownRun *run, Arena *arena) {
    const char *const *overrides = NULL;
    const StructureChange *changes = NULL;
    size_t count = 0;
    if (!store_read_overrides(report->store, run->results.run.number, arena, &overrides) ||
        !store_read_structure_changes(report->store, run->results.run.number, arena, &changes, &count))
        return false;
    json_object_set_new(run->json, "overrides", list_options(overrides));
    Listing listing = listing_start(report, MOST_LINES);
    for (size_t i = 0; i < count; i++) /* a change follows its instant by a microsecond */
        if (listing_admits(&listing))
            listing_add(&listing, json_pack("{so so}", "time", report_time(changes[i].time - 1), "structure",
                                            report_text(changes[i].name)));
    listing_finish(&listing, run, "changes");
    return true;
}

static bool add_files(Report *report, ShownRun *run, Arena *arena) {
    const StoredFile *files = NULL;
    size_t count = 0;
    if (!store_read_files(report->store, run->results.run.archive, arena, &files, &count))
        return false;
    Listing listing = listing_start(report, MOST_LINES);
    for (const StoredFile *file = files; file < files + count; file++)
        if (listing_admits(&listing))
            listing_add(&listing,
                        json_pack("{so so sI sb}", "name", report_text(file->name), "sha256", report_text(file->sha256),
                                  "size", (json_int_t)file->size, "isFile", file->is_file));
    listing_finish(&listing, run, "files");
    return true;
}

/* Charts that cannot be read are left out, since the rest of the run is whole. */
static void add_charts(Report *report, ShownRun *run) {
    json_t *charts = run->results.model.charts ? json_loads(run->results.model.charts, 0, NULL) : NULL;
    json_object_set_new(run->json, "charts", pool_add(&report->pool, charts ? charts : json_array()));
}

bool report_add_record(Report *report, ShownRun *run) {
    Arena *arena = arena_new();
    add_heading(report, run);
    add_charts(report, run);
    bool sound = add_log(report, run) && add_rules(report, run, arena) && add_answers(report, run, arena) &&
                 add_steering(report, run, arena) && add_files(report, run, arena);
    arena_free(arena);
    return sound;
}
