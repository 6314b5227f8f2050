/* Each call of situ.h does what the header says, with good input and with bad. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib/gstdio.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "tests/api/sharing.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SUCCEEDS(call)                                                                                                 \
    do {                                                                                                               \
        if ((call) != SITU_OK)                                                                                         \
            fail_msg("%s", situ_messages());                                                                           \
    } while (0)
#define SAYS(words)                                                                                                    \
    do {                                                                                                               \
        if (!strstr(situ_messages(), words))                                                                           \
            fail_msg("'%s' is not in: %s", words, situ_messages());                                                    \
    } while (0)
#define REFUSES(call, words)                                                                                           \
    do {                                                                                                               \
        assert_int_equal(call, SITU_BAD_INPUT);                                                                        \
        SAYS(words);                                                                                                   \
    } while (0)

#define HEAD "situ: 1\nname: Tank\ntime: {start: 2021-01-01, end: 2021-01-11}\n"
static const char TANK[] = HEAD "resources:\n"
                                "  inflow: 2 m3/d\n"
                                "  period: 1 d\n"
                                "  volume: {unit: m3, about: What it holds, initial: 10 m3, rate: inflow}\n"
                                "  sample: {every: period, formula: 'uniform(0, 1)'}\n"
                                "  is_full: {values: flag, formula: volume > 20 m3}\n"
                                "  mode: {values: [low, high], formula: 'if(is_full, high, low)'}\n"
                                "criteria:\n"
                                "  peak: {value: highest(volume), nominal: 30 m3, tolerance: 5 m3}\n";
static const char ASKING[] = HEAD "resources:\n"
                                  "  gain: 2\n"
                                  "  flow: {unit: m3/s, ask: What is the flow?}\n"
                                  "  scaled: {unit: m3/s, formula: gain * flow}\n";

static situ_time day(int number) { return (1609459200 + (situ_time)86400 * number) * G_USEC_PER_SEC; }

/* The model alone keeps its context alive. */
static situ_status try_load(const char *text, situ_load_options options, situ_model **model) {
    situ_context *context;
    SUCCEEDS(situ_context_new(NULL, &context));
    options.size = sizeof options;
    options.texts = &(situ_text){"unsaved.yaml", text};
    options.text_count = 1;
    situ_status status = situ_model_load(context, "unsaved.yaml", &options, model);
    situ_context_free(context);
    return status;
}

static situ_model *load(const char *text, const char *const *parameters) {
    situ_model *model;
    SUCCEEDS(try_load(text, (situ_load_options){.parameters = parameters}, &model));
    return model;
}

static situ_status try_start(const situ_model *model, situ_run_options options, situ_run **run) {
    options.size = sizeof options;
    return situ_run_new(model, &options, run);
}

/* It frees the model, which the run alone then keeps alive. */
static situ_run *start(situ_model *model, situ_run_options options) {
    situ_run *run;
    SUCCEEDS(try_start(model, options, &run));
    situ_model_free(model);
    return run;
}

static situ_status try_open(const char *store, int64_t number, situ_run **run) {
    situ_context *context;
    SUCCEEDS(situ_context_new(NULL, &context));
    situ_status status = situ_run_open(context, store, &(situ_open_options){sizeof(situ_open_options), number, 0}, run);
    situ_context_free(context);
    return status;
}

static double value_of(situ_run *run, const char *path) {
    const situ_reading *reading;
    SUCCEEDS(situ_run_read(run, path, &reading));
    return reading->value;
}

static const situ_series *series_of(situ_run *run, const char *path) {
    const situ_series *series;
    SUCCEEDS(situ_run_series(run, path, &series));
    return series;
}

static double peak_of(situ_run *run) {
    double peak;
    SUCCEEDS(situ_run_advance(run, SITU_NEVER));
    SUCCEEDS(situ_run_criterion(run, "peak", &peak));
    return peak;
}

#define assert_near(value, expected) assert_true(fabs((value) - (expected)) < 1e-9)

static void times_are_read(G_GNUC_UNUSED void **state) {
    situ_time time;
    SUCCEEDS(situ_time_parse("2021-01-02", 0, &time));
    assert_int_equal(time, day(1));
    SUCCEEDS(situ_time_parse("2021-01-01T21:00Z", 3 * G_TIME_SPAN_HOUR, &time));
    assert_int_equal(time, day(1));
    REFUSES(situ_time_parse("2021-02-30", 0, &time), "2021-02-30");
    REFUSES(situ_time_parse("2021-01-01T21:00Z", SITU_NEVER, &time), "zone");
}

static void a_mistake_has_its_place(G_GNUC_UNUSED void **state) {
    situ_model *model = (situ_model *)&model;
    REFUSES(try_load(HEAD "resources:\n  a: {formula: 1 + lost}\n", (situ_load_options){0}, &model), "unsaved.yaml:5");
    assert_null(model);
    const situ_message *message = situ_message_at(0);
    assert_int_equal(message->severity, SITU_ERROR);
    assert_string_equal(message->file, "unsaved.yaml");
    assert_int_equal(message->line, 5);
    assert_int_equal(message->column, 20);
    assert_non_null(strstr(message->text, "lost"));
    assert_null(situ_message_at(1));
    situ_model_free(load(TANK, NULL));
    assert_string_equal(situ_messages(), "");
    assert_null(situ_message_at(0));
}

static void bad_load_options_are_refused(G_GNUC_UNUSED void **state) {
    situ_model *model;
    REFUSES(try_load(TANK, (situ_load_options){.settings = LIST("inflow=2 kg")}, &model), "kg");
    REFUSES(try_load(TANK, (situ_load_options){.settings = LIST("inflow")}, &model), "PATH=VALUE");
    REFUSES(try_load(TANK, (situ_load_options){.choices = LIST("a=b")}, &model), "no object 'a'");
    REFUSES(try_load(TANK, (situ_load_options){.parameters = LIST("inflo")}, &model), "did you mean 'inflow'");
    REFUSES(try_load(TANK, (situ_load_options){.parameters = LIST("")}, &model), "no resource");
    REFUSES(try_load(TANK, (situ_load_options){.parameters = LIST("\xff")}, &model), "error");
    REFUSES(try_load(TANK, (situ_load_options){.parameters = LIST("inflow", "inflow")}, &model), "same resource");
    REFUSES(try_load(TANK, (situ_load_options){.has_seed = 1, .seed = UINT64_MAX}, &model), "seed");
    REFUSES(try_load("", (situ_load_options){0}, &model), "unsaved.yaml");
    REFUSES(try_load(NULL, (situ_load_options){0}, &model), "NULL");
}

static void options_may_be_older_or_newer(G_GNUC_UNUSED void **state) {
    situ_model *model = load(TANK, NULL);
    situ_run *run;
    struct {
        situ_run_options known;
        size_t later;
    } options = {{0}, 0};
    REFUSES(situ_run_new(model, &options.known, &run), "'size'");
    options.known.size = sizeof options;
    SUCCEEDS(situ_run_new(model, &options.known, &run));
    situ_run_free(run);
    options.later = 1;
    REFUSES(situ_run_new(model, &options.known, &run), "later version");
    options.known = (situ_run_options){offsetof(situ_run_options, store), .store = "unseen.gpkg"};
    SUCCEEDS(situ_run_new(model, &options.known, &run));
    assert_int_equal(situ_run_number(run), 0);
    situ_run_free(run);
    situ_model_free(model);
}

static void null_handles_are_refused(G_GNUC_UNUSED void **state) {
    situ_model *model;
    situ_run *run;
    REFUSES(situ_model_load(NULL, "a.yaml", NULL, &model), "'context' is NULL");
    REFUSES(situ_run_new(NULL, NULL, &run), "'model' is NULL");
    REFUSES(situ_run_open(NULL, "a.gpkg", NULL, &run), "'context' is NULL");
    REFUSES(situ_run_advance(NULL, SITU_NEVER), "'run' is NULL");
    REFUSES(situ_run_answer(NULL, "a", "1"), "'run' is NULL");
    REFUSES(situ_run_pause(NULL, &(const situ_pause *){0}), "'run' is NULL");
    REFUSES(situ_run_read(NULL, "a", &(const situ_reading *){0}), "'run' is NULL");
    REFUSES(situ_run_series(NULL, "a", &(const situ_series *){0}), "'run' is NULL");
    REFUSES(situ_run_criteria(NULL, &(const situ_criteria *){0}), "'run' is NULL");
    REFUSES(situ_run_criterion(NULL, "a", &(double){0}), "'run' is NULL");
    REFUSES(situ_run_explain(NULL, "a", 0, 1, SITU_TEXT, &(const char *){0}), "'run' is NULL");
    REFUSES(situ_run_branch(NULL, NULL, &run), "'run' is NULL");
    assert_true(!model && !run && !situ_model_outline(NULL) && !situ_run_outline(NULL) && !situ_run_number(NULL));
    assert_true(situ_run_state(NULL) == SITU_RUN_FAILED && situ_run_time(NULL) == SITU_NO_TIME);
    assert_null(situ_study_situation(NULL, 0));
    situ_context_free(NULL);
    situ_model_free(NULL);
    situ_run_free(NULL);
}

static void null_arguments_are_refused(G_GNUC_UNUSED void **state) {
    situ_run *run = start(load(TANK, NULL), (situ_run_options){0}), *other;
    const situ_status statuses[] = {situ_context_new(NULL, NULL),
                                    situ_time_parse(NULL, 0, &(situ_time){0}),
                                    situ_time_parse("2021-01-01", 0, NULL),
                                    try_load(TANK, (situ_load_options){0}, NULL),
                                    situ_run_new(NULL, NULL, NULL),
                                    try_open(NULL, 0, &other),
                                    try_open("a.gpkg", 0, NULL),
                                    situ_run_answer(run, "volume", NULL),
                                    situ_run_pause(run, NULL),
                                    situ_run_read(run, NULL, &(const situ_reading *){0}),
                                    situ_run_read(run, "volume", NULL),
                                    situ_run_series(run, NULL, &(const situ_series *){0}),
                                    situ_run_series(run, "volume", NULL),
                                    situ_run_criteria(run, NULL),
                                    situ_run_criterion(run, NULL, &(double){0}),
                                    situ_run_criterion(run, "peak", NULL),
                                    situ_run_explain(run, NULL, day(0), 1, SITU_TEXT, &(const char *){0}),
                                    situ_run_explain(run, "volume", day(0), 1, SITU_TEXT, NULL),
                                    situ_run_branch(run, NULL, NULL),
                                    situ_compare(NULL, "a.yaml", NULL, NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++)
        assert_int_equal(statuses[i], SITU_BAD_INPUT);
    assert_near(peak_of(run), 30);
    situ_run_free(run);
}

static void the_outline_describes_the_model(G_GNUC_UNUSED void **state) {
    situ_model *model = load(TANK, LIST("volume", "period", "inflow"));
    SAYS("the parameter 'period' shapes the model");
    assert_int_equal(situ_message_at(0)->severity, SITU_NOTE);
    const situ_outline *outline = situ_model_outline(model);
    assert_string_equal(outline->name, "Tank");
    assert_true(outline->start == day(0) && outline->end == day(10) && outline->resource_count == 6);
    const situ_resource *const *resources = outline->resources;
    assert_true(resources[0]->is_constant && !resources[5]->is_constant && resources[5]->is_recorded);
    assert_string_equal(resources[0]->unit, "m3/d");
    assert_true(resources[1]->kind == SITU_FLAG && resources[2]->kind == SITU_CATEGORY);
    assert_string_equal(resources[2]->words[1], "high");
    assert_string_equal(resources[5]->about, "What it holds");
    const situ_parameter *const *parameters = outline->parameters;
    assert_int_equal(outline->parameter_count, 3);
    assert_true(parameters[0]->resource == resources[5] && parameters[0]->value == 10 && !parameters[0]->shapes_model);
    assert_true(parameters[1]->shapes_model && !parameters[2]->shapes_model);
    situ_run *run = start(model, (situ_run_options){0});
    assert_int_equal(situ_run_outline(run)->parameter_count, 0);
    situ_run_free(run);
}

static void a_run_is_read_between_steps(G_GNUC_UNUSED void **state) {
    situ_run *run = start(load(TANK, LIST("inflow")), (situ_run_options){.settings = LIST("inflow=3000 L/d")});
    assert_true(situ_run_state(run) == SITU_RUN_STOPPED && situ_run_time(run) == day(0));
    const situ_reading *reading;
    SUCCEEDS(situ_run_read(run, "inflow", &reading));
    assert_true(reading->written == SITU_NO_TIME && reading->lapses == SITU_NEVER);
    assert_near(reading->value, 3);
    assert_near(value_of(run, "volume"), 10);
    assert_true(isnan(value_of(run, "sample")));
    assert_int_equal(series_of(run, "volume")->count, 0);
    SUCCEEDS(situ_run_advance(run, day(3)));
    SUCCEEDS(situ_run_read(run, "volume", &reading));
    assert_true(situ_run_time(run) == day(3) && reading->written == day(2));
    assert_near(reading->value, 16);
    const situ_series *series = series_of(run, "volume");
    REFUSES(situ_run_advance(run, day(2)), "has reached 2021-01-04");
    REFUSES(situ_run_advance(run, SITU_NO_TIME), "has reached 2021-01-04");
    REFUSES(situ_run_read(run, "volum", &reading), "did you mean 'volume'");
    assert_near(series_of(run, "inflow")->values[0], 3);
    REFUSES(situ_run_criterion(run, "peak", &(double){0}), "not finished");
    REFUSES(situ_run_pause(run, &(const situ_pause *){0}), "not paused");
    assert_true(!reading && series->count == 3 && series->times[2] == day(2));
    assert_near(peak_of(run), 40);
    REFUSES(situ_run_criterion(run, "peek", &(double){0}), "did you mean 'peak'");
    const situ_criteria *criteria;
    SUCCEEDS(situ_run_criteria(run, &criteria));
    SUCCEEDS(situ_run_advance(run, SITU_NEVER));
    assert_true(situ_run_state(run) == SITU_RUN_FINISHED && criteria->count == 1);
    assert_string_equal(criteria->units[0], "m3");
    situ_run_free(run);
}

static void values_are_checked(G_GNUC_UNUSED void **state) {
    situ_model *model = load(TANK, LIST("inflow", "volume"));
    situ_run *run;
    REFUSES(try_start(model, (situ_run_options){.values = (double[]){1}, .value_count = 1}, &run), "2 parameters");
    REFUSES(try_start(model, (situ_run_options){.value_count = 2}, &run), "'values' is NULL");
    REFUSES(try_start(model, (situ_run_options){.values = (double[]){1, NAN}, .value_count = 2}, &run), "'volume'");
    REFUSES(try_start(model, (situ_run_options){.settings = LIST("inflow=2 kg")}, &run), "kg");
    REFUSES(try_start(model, (situ_run_options){.settings = LIST("inflow=")}, &run), "PATH=VALUE");
    REFUSES(try_start(model, (situ_run_options){.store = "no/such/folder.gpkg"}, &run), "folder.gpkg");
    REFUSES(try_start(model, (situ_run_options){.store = ""}, &run), "error");
    REFUSES(try_start(model, (situ_run_options){.answer_files = LIST("lost.csv")}, &run), "lost.csv");
    assert_null(run);
    run = start(model, (situ_run_options){.values = (double[]){1, 5}, .value_count = 2, .settings = LIST("inflow=4")});
    assert_near(peak_of(run), 45);
    situ_run_free(run);
}

static void a_shaping_parameter_loads_the_first_text_again(G_GNUC_UNUSED void **state) {
    assert_true(g_file_set_contents("tank.yaml", TANK, -1, NULL));
    situ_context *context;
    situ_model *model;
    SUCCEEDS(situ_context_new(NULL, &context));
    situ_load_options options = {sizeof options, .parameters = LIST("period", "inflow")};
    SUCCEEDS(situ_model_load(context, "tank.yaml", &options, &model));
    g_remove("tank.yaml");
    REFUSES(situ_model_load(context, "tank.yaml", NULL, &(situ_model *){0}), "tank.yaml");
    situ_context_free(context);
    situ_run *run = start(model, (situ_run_options){.values = (double[]){2, 3}, .value_count = 2});
    assert_near(peak_of(run), 40);
    assert_int_equal(series_of(run, "sample")->count, 5);
    situ_run_free(run);
}

static void a_count_shapes_the_model(G_GNUC_UNUSED void **state) {
    situ_model *model = load(HEAD "resources: {wells: 2, heads: {formula: 'sum(field, head)'}}\n"
                                  "objects: {field: {each: {count: wells, type: {resources: {head: 1}}}}}\n",
                             LIST("wells"));
    assert_true(situ_model_outline(model)->parameters[0]->shapes_model);
    size_t resources = situ_model_outline(model)->resource_count;
    situ_run *run = start(model, (situ_run_options){.settings = LIST("wells=5")});
    SUCCEEDS(situ_run_advance(run, SITU_NEVER));
    assert_near(value_of(run, "heads"), 5);
    assert_int_equal(situ_run_outline(run)->resource_count, resources + 6); /* each has an index too */
    situ_run_free(run);
}

static void answer_and_finish(situ_run *run) {
    const situ_pause *pause;
    SUCCEEDS(situ_run_pause(run, &pause));
    assert_string_equal(pause->resource->path, "flow");
    assert_string_equal(pause->question, "What is the flow?");
    assert_int_equal(pause->time, day(2));
    REFUSES(situ_run_answer(run, NULL, "2 kg"), "kg");
    REFUSES(situ_run_answer(run, "gain", "2"), "constant");
    SUCCEEDS(situ_run_answer(run, NULL, "5 m3/s for 30d"));
    SUCCEEDS(situ_run_advance(run, day(5)));
    assert_near(value_of(run, "scaled"), 15);
    REFUSES(situ_run_answer(run, NULL, "1"), "needs a path");
    SUCCEEDS(situ_run_answer(run, "flow", "7 m3/s at 2021-01-02 for 1d"));
    assert_true(situ_run_time(run) <= day(1));
    SUCCEEDS(situ_run_advance(run, SITU_NEVER));
    const situ_series *series = series_of(run, "scaled");
    assert_true(series->count == 10 && series->values[0] == 3 && series->values[1] == 21 && series->values[9] == 15);
    REFUSES(situ_run_answer(run, "flow", "1"), "finished");
    situ_run_free(run);
}

static situ_run *run_to_pause(const char *store) {
    situ_run_options options = {.settings = LIST("gain=3"), .answers = LIST("flow=1 m3/s for 2d"), .store = store};
    situ_run *run = start(load(ASKING, LIST("gain")), options);
    assert_int_equal(situ_run_advance(run, SITU_NEVER), SITU_PAUSED);
    SAYS("flow");
    assert_int_equal(situ_run_state(run), SITU_RUN_PAUSED);
    assert_int_equal(situ_run_advance(run, SITU_NEVER), SITU_PAUSED);
    return run;
}

static void a_pause_is_answered_wherever_the_run_is(G_GNUC_UNUSED void **state) {
    answer_and_finish(run_to_pause(NULL));
    answer_and_finish(run_to_pause("asking.gpkg"));
    situ_run *run = run_to_pause("asking.gpkg");
    situ_run_free(run);
    SUCCEEDS(try_open("asking.gpkg", 0, &run));
    assert_int_equal(situ_run_number(run), 2);
    answer_and_finish(run);
}

static void a_failed_run_keeps_its_series(G_GNUC_UNUSED void **state) {
    situ_run *run = start(load(HEAD "resources: {root: {formula: sqrt(3.5 - doy())}}\n", NULL), (situ_run_options){0});
    for (int i = 0; i < 2; i++) {
        assert_int_equal(situ_run_advance(run, SITU_NEVER), SITU_FAILED);
        SAYS("root");
    }
    assert_int_equal(situ_run_state(run), SITU_RUN_FAILED);
    assert_int_equal(series_of(run, "root")->count, 3);
    situ_run_free(run);
}

static void a_stored_run_is_opened_and_goes_on(G_GNUC_UNUSED void **state) {
    situ_run_options options = {.settings = LIST("inflow=3 m3/d"), .store = "tank.gpkg"};
    situ_run *run = start(load(TANK, LIST("inflow")), options), *opened;
    situ_run_free(start(load(TANK, NULL), (situ_run_options){.store = "tank.gpkg"}));
    SUCCEEDS(situ_run_advance(run, day(4)));
    SUCCEEDS(try_open("tank.gpkg", 1, &opened));
    assert_int_equal(situ_run_advance(opened, SITU_NEVER), SITU_FAILED);
    SAYS("run 1 in use");
    situ_run_free(run);
    assert_true(situ_run_time(opened) == day(4) && series_of(opened, "volume")->count == 4);
    assert_near(value_of(opened, "inflow"), 3);
    assert_near(peak_of(opened), 40);
    situ_run_free(opened);
    SUCCEEDS(try_open("tank.gpkg", 1, &opened));
    assert_near(peak_of(opened), 40);
    situ_run_free(opened);
    SUCCEEDS(try_open("tank.gpkg", 0, &opened));
    assert_near(value_of(opened, "inflow"), 2);
    assert_near(peak_of(opened), 30);
    situ_run_free(opened);
    REFUSES(try_open("tank.gpkg", 3, &opened), "run 3");
    REFUSES(try_open("tank.gpkg", -1, &opened), "run");
    REFUSES(try_open("lost.gpkg", 0, &opened), "lost.gpkg");
    REFUSES(try_open("rules.yaml", 0, &opened), "rules.yaml");
    assert_null(opened);
}

static void an_explanation_shows_the_runs_own_parameters(G_GNUC_UNUSED void **state) {
    situ_run *run = start(load(TANK, LIST("inflow")), (situ_run_options){.values = &(double){3.25}, .value_count = 1});
    SUCCEEDS(situ_run_advance(run, day(5)));
    const situ_series *series = series_of(run, "volume");
    const char *text;
    SUCCEEDS(situ_run_explain(run, "volume", day(2), 2, SITU_TEXT, &text));
    assert_true(strstr(text, "16.5") && strstr(text, "3.25"));
    assert_string_equal(situ_messages(), "");
    SUCCEEDS(situ_run_explain(run, "volume", day(2), 0, SITU_JSON, &text));
    assert_true(text[0] == '{' && strstr(text, "16.5"));
    REFUSES(situ_run_explain(run, "volume", day(7), 1, SITU_TEXT, &text), "2021-01-0");
    REFUSES(situ_run_explain(run, "volume", SITU_NEVER, 1, SITU_TEXT, &text), "error");
    REFUSES(situ_run_explain(run, "volume", SITU_NO_TIME, 1, SITU_TEXT, &text), "error");
    REFUSES(situ_run_explain(run, "lost", day(2), 1, SITU_TEXT, &text), "lost");
    REFUSES(situ_run_explain(run, "volume", day(2), 1, (situ_format)2, &text), "format");
    assert_true(!text && series->values[2] == 16.5 && situ_run_number(run) == 0);
    assert_near(peak_of(run), 42.5);
    assert_int_equal(series_of(run, "volume")->count, 11);
    situ_run_free(run);
}

static void check_branches(const char *store) {
    situ_run_options first = {.settings = LIST("inflow=3 m3/d"), .store = store};
    situ_run *run = start(load(TANK, LIST("inflow")), first), *slower, *edited, *refused;
    SUCCEEDS(situ_run_advance(run, day(5)));
    situ_branch_options options = {sizeof options, .settings = LIST("inflow=1 kg")};
    REFUSES(situ_run_branch(run, &options, &refused), "kg");
    assert_null(refused);
    options.settings = LIST("inflow=1 m3/d");
    SUCCEEDS(situ_run_branch(run, &options, &slower));
    g_autoptr(GString) text = g_string_new(TANK);
    g_string_replace(text, "rate: inflow", "rate: 2 * inflow", 1);
    options =
        (situ_branch_options){sizeof options, "unsaved.yaml", &(situ_text){"unsaved.yaml", text->str}, .text_count = 1};
    SUCCEEDS(situ_run_branch(run, &options, &edited));
    assert_int_equal(situ_run_number(edited), store ? 3 : 0);
    assert_near(peak_of(run), 40);
    situ_run_free(run);
    assert_near(peak_of(slower), 30);
    assert_near(peak_of(edited), 55);
    assert_int_equal(series_of(slower, "volume")->count, 11);
    situ_run_free(slower);
    situ_run_free(edited);
}

static void branches_take_over_and_leave_their_run(G_GNUC_UNUSED void **state) {
    check_branches(NULL);
    check_branches("branches.gpkg");
}

static void a_branch_that_is_refused_is_not_stored(G_GNUC_UNUSED void **state) {
    situ_run *run = run_to_pause("refused.gpkg"), *other;
    situ_branch_options options = {sizeof options, .answers = LIST("flow=2 kg")};
    REFUSES(situ_run_branch(run, &options, &other), "kg");
    options.answers = LIST("flow=2 m3/s for 30d");
    SUCCEEDS(situ_run_branch(run, &options, &other));
    assert_int_equal(situ_run_number(other), 2);
    SUCCEEDS(situ_run_advance(other, SITU_NEVER));
    assert_near(value_of(other, "scaled"), 6);
    situ_run_free(other);
    situ_run_free(run);
}

static int interrupt_once(void *seen, double done) {
    bool is_first = isnan(*(double *)seen);
    *(double *)seen = done;
    return is_first;
}

static void an_interrupted_run_goes_on(G_GNUC_UNUSED void **state) {
    static const char text[] = "situ: 1\ntime: {start: 2021-01-01, end: 2121-01-01, step: 1 s}\nrecord: none\n"
                               "resources: {ticks: {initial: 0, formula: prev(ticks) + 1}}\n";
    assert_true(g_file_set_contents("long.yaml", text, -1, NULL));
    double done = NAN;
    situ_context *context;
    situ_model *model;
    SUCCEEDS(situ_context_new(&(situ_context_options){sizeof(situ_context_options), interrupt_once, &done}, &context));
    SUCCEEDS(situ_model_load(context, "long.yaml", NULL, &model));
    situ_context_free(context);
    situ_run *run = start(model, (situ_run_options){0});
    assert_int_equal(situ_run_advance(run, SITU_NEVER), SITU_INTERRUPTED);
    assert_true(done > 0 && done < 1 && situ_run_state(run) == SITU_RUN_STOPPED);
    situ_time until = situ_run_time(run) + G_TIME_SPAN_HOUR;
    SUCCEEDS(situ_run_advance(run, until));
    assert_int_equal((situ_time)value_of(run, "ticks") * G_USEC_PER_SEC, until - day(0));
    REFUSES(situ_run_series(run, "ticks", &(const situ_series *){0}), "'record'");
    situ_run_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read),
        cmocka_unit_test(a_mistake_has_its_place),
        cmocka_unit_test(bad_load_options_are_refused),
        cmocka_unit_test(options_may_be_older_or_newer),
        cmocka_unit_test(null_handles_are_refused),
        cmocka_unit_test(null_arguments_are_refused),
        cmocka_unit_test(the_outline_describes_the_model),
        cmocka_unit_test(a_run_is_read_between_steps),
        cmocka_unit_test(values_are_checked),
        cmocka_unit_test(a_shaping_parameter_loads_the_first_text_again),
        cmocka_unit_test(a_count_shapes_the_model),
        cmocka_unit_test(a_pause_is_answered_wherever_the_run_is),
        cmocka_unit_test(a_failed_run_keeps_its_series),
        cmocka_unit_test(a_stored_run_is_opened_and_goes_on),
        cmocka_unit_test(an_explanation_shows_the_runs_own_parameters),
        cmocka_unit_test(branches_take_over_and_leave_their_run),
        cmocka_unit_test(a_branch_that_is_refused_is_not_stored),
        cmocka_unit_test(an_interrupted_run_goes_on),
    };
    return cmocka_run_group_tests(tests, sharing_set_up, sharing_tear_down);
}
