/* usage: parameters MODEL RUNS values|texts
 * Runs the model with new parameters each time. Prints the CPU microseconds of a run, the sum of the criteria, and the
 * KiB by which the peak memory grew after the first tenth of the runs. */
#include <situ/situ.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void require(situ_status status) {
    if (status == SITU_OK)
        return;
    fputs(situ_messages(), stderr);
    exit(status);
}

/* getrusage() would give the peak of the program that started this one. */
static long peak_kib(void) {
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long peak = 0;
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            peak = strtol(line + 6, NULL, 10);
    if (!peak)
        exit(1);
    fclose(status);
    return peak;
}

static double run_once(const situ_model *model, double catchment, int uses_texts) {
    double values[] = {catchment, 1.5, 12}, peak = 0;
    char text[64];
    const char *settings[] = {text, "pond.runoff=1.5 mm/d", "pond.residence=12 d", NULL};
    situ_run_options options = {.size = sizeof options, .values = values, .value_count = 3};
    if (uses_texts) {
        snprintf(text, sizeof text, "pond.catchment=%.17g km2", catchment);
        options = (situ_run_options){.size = sizeof options, .settings = settings};
    }
    situ_run *run = NULL;
    require(situ_run_new(model, &options, &run));
    require(situ_run_advance(run, SITU_NEVER));
    require(situ_run_criterion(run, "peak", &peak));
    situ_run_free(run);
    return peak;
}

int main(int count, char **arguments) {
    if (count != 4)
        return 2;
    const char *parameters[] = {"pond.catchment", "pond.runoff", "pond.residence", NULL};
    situ_load_options options = {.size = sizeof options, .parameters = parameters};
    situ_context *context = NULL;
    situ_model *model = NULL;
    require(situ_context_new(NULL, &context));
    require(situ_model_load(context, arguments[1], &options, &model));
    long runs = strtol(arguments[2], NULL, 10), early = 0;
    double sum = 0;
    clock_t began = clock();
    for (long i = 0; i < runs; i++) {
        sum += run_once(model, 1 + (double)i / (double)runs, strcmp(arguments[3], "texts") == 0);
        if (i == runs / 10)
            early = peak_kib();
    }
    printf("%f %.17g %ld\n", 1e6 * (double)(clock() - began) / CLOCKS_PER_SEC / (double)runs, sum, peak_kib() - early);
    situ_model_free(model);
    situ_context_free(context);
    return 0;
}
