/* On random models, a run with parameters has the same bits as a load with those settings. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdbool.h>

#include "tests/api/sharing.h"
#include "tests/support/random_model.h"

enum { MODELS = 16, TRIALS = 4, PARAMETERS = 5 };

static const char *const PATHS[PARAMETERS + 1] = {"bar", "gain", "lag", "low", "start_value"};
static const char CONSTANTS[] = "\nresources:\n  bar: 0.3\n  gain: 0.7\n  lag: 40 d\n  low: 0.25\n  start_value: 0.5\n"
                                "  mixed: {value: 'sqrt(gain) / 3 + low * 0.1 - bar / 7'}\n";

/* Puts the parameters in place of the numbers that random models use most. */
static char *make_model(guint32 seed, char **data) {
    g_autofree char *plain = random_model((Recipe){.seed = seed, .shared = seed % 2}, data);
    GString *text = g_string_new(plain);
    static const char *const changes[][2] = {{"local: {bar:", "local: {own:"},
                                             {"> bar", "> own"},
                                             {"+ bar", "+ own"},
                                             {"0.3", "bar"},
                                             {"0.7", "(gain * 1.1 / 3)"},
                                             {"0.25", "mixed"},
                                             {"/ 40 d", "/ lag"},
                                             {"initial: 0.5", "initial: start_value"},
                                             {"normal(0, 1)", "normal(low, gain)"},
                                             {"value: 0.4", "value: 'if(gain > 0.5, low, mixed)'"},
                                             {"\nresources:\n", CONSTANTS}};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
        g_string_replace(text, changes[i][0], changes[i][1], 0);
    return g_string_free(text, false);
}

static void append_results(GString *bits, situ_run *run, const situ_resource *resource) {
    const situ_reading *reading;
    const situ_series *series;
    assert_int_equal(situ_run_read(run, resource->path, &reading), SITU_OK);
    g_string_append_printf(bits, "\n%s %a", resource->path, reading->value);
    if (!resource->is_recorded)
        return;
    assert_int_equal(situ_run_series(run, resource->path, &series), SITU_OK);
    g_string_append_len(bits, (const char *)series->times, (gssize)(series->count * sizeof(situ_time)));
    g_string_append_len(bits, (const char *)series->values, (gssize)(series->count * sizeof(double)));
}

typedef struct {
    int runs, finished, without_load;
} Counts;

/* All that a run gives, whether it finishes or not. */
static GString *run_whole(const situ_model *model, const situ_run_options *options, Counts *counts) {
    situ_run *run;
    if (situ_run_new(model, options, &run) != SITU_OK)
        fail_msg("%s", situ_messages());
    situ_status status = situ_run_advance(run, SITU_NEVER);
    GString *bits = g_string_new(situ_messages());
    const situ_outline *outline = situ_run_outline(run);
    for (size_t i = 0; i < outline->resource_count; i++)
        append_results(bits, run, outline->resources[i]);
    counts->runs++;
    counts->finished += status == SITU_OK;
    counts->without_load += outline->resources == situ_model_outline(model)->resources;
    situ_run_free(run);
    return bits;
}

static void try_values(situ_context *context, const situ_model *model, guint32 seed, GRand *random, Counts *counts) {
    double values[PARAMETERS];
    g_auto(GStrv) settings = g_new0(char *, PARAMETERS + 1);
    for (int i = 0; i < PARAMETERS; i++) {
        values[i] = situ_model_outline(model)->parameters[i]->value * g_rand_double_range(random, 0.6, 1.6);
        settings[i] = g_strdup_printf("%s=%.17g", PATHS[i], values[i]);
    }
    situ_load_options set = {sizeof set, .settings = (const char *const *)settings};
    situ_model *reloaded;
    if (situ_model_load(context, "random.yaml", &set, &reloaded) != SITU_OK)
        fail_msg("model %u: %s", seed, situ_messages());
    situ_run_options texts = {sizeof texts, .settings = set.settings};
    situ_run_options numbers = {sizeof numbers, .values = values, .value_count = PARAMETERS};
    g_autoptr(GString) expected = run_whole(reloaded, NULL, &(Counts){0});
    g_autoptr(GString) from_texts = run_whole(model, &texts, counts);
    g_autoptr(GString) from_numbers = run_whole(model, &numbers, counts);
    situ_model_free(reloaded);
    if (!g_string_equal(from_texts, expected) || !g_string_equal(from_numbers, expected))
        fail_msg("model %u differs with %s", seed, g_strjoinv(" ", settings));
}

static void parameters_give_the_bits_of_settings(G_GNUC_UNUSED void **state) {
    const char *wanted = g_getenv("MODELS");
    guint32 count = wanted ? (guint32)g_ascii_strtoull(wanted, NULL, 10) : MODELS;
    situ_context *context;
    assert_int_equal(situ_context_new(NULL, &context), SITU_OK);
    Counts counts = {0};
    for (guint32 seed = 1; seed <= count; seed++) {
        g_autofree char *data = NULL, *text = make_model(seed, &data);
        assert_true(g_file_set_contents("random.yaml", text, -1, NULL));
        assert_true(g_file_set_contents("data.csv", data, -1, NULL));
        situ_load_options options = {sizeof options, .parameters = PATHS};
        situ_model *model;
        if (situ_model_load(context, "random.yaml", &options, &model) != SITU_OK)
            fail_msg("model %u: %s", seed, situ_messages());
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        for (int trial = 0; trial < TRIALS; trial++)
            try_values(context, model, seed, random, &counts);
        situ_model_free(model);
    }
    situ_context_free(context);
    /* Two loads would agree anyway, and so would runs that stop at once. */
    print_message("of %d runs, %d finished and %d needed no load\n", counts.runs, counts.finished, counts.without_load);
    assert_true(counts.finished > counts.runs / 2 && counts.without_load > counts.runs / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(parameters_give_the_bits_of_settings)};
    return cmocka_run_group_tests(tests, sharing_set_up, sharing_tear_down);
}
