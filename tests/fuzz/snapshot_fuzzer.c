/* The input is a snapshot without its checksum. It is sealed, loaded into its own model and into a changed one, and
 * run on. */
#include <stdlib.h>
#include <string.h>

#include "engine/register_run.h"
#include "kernel/snapshot/records.h"
#include "tests/fuzz/trial.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

enum { INSTANTS = 10, LATEST_SAVED_INSTANT = 60, ONE_FRESH_IN = 200 };

static const char series[] = "t,q\n2020-01-01,1\n2020-01-03,2\n2020-01-05,0\n2020-01-07,4\n2020-01-09,4\n";

#define MODEL(END, VOLUME, STEP, WORDS)                                                                                \
    "situ: 1\n"                                                                                                        \
    "time: {start: 2020-01-01, end: " END ", stop_when: v > 1e9 m3}\n"                                                 \
    "resources:\n"                                                                                                     \
    "  k: {value: 'uniform(1, 2)'}\n"                                                                                  \
    "  q: {unit: m3/d, initial: 0, data: {file: t.csv, column: q}}\n"                                                  \
    "  v: {unit: " VOLUME ", initial: 0, every: " STEP ", rate: 'k * mean(q, 3d) - prev(q, 2)'}\n"                     \
    "  top: {unit: m3, formula: 'highest(v, 2d) - ago(v, 1d) + lowest(v)', wait: exponential(1 d)}\n"                  \
    "  mood: {values: " WORDS ", formula: 'if(share(v > 1 m3, 2d) > 0, wet, dry)', on_demand: true, valid: 2d}\n"      \
    "  seen: {values: date, formula: time, when: mood == wet}\n"                                                       \
    "  bays: {shared: true, initial: 1}\n"                                                                             \
    "processes:\n"                                                                                                     \
    "  truck:\n"                                                                                                       \
    "    initiators: 2\n"                                                                                              \
    "    local: {load: 0 " VOLUME "}\n"                                                                                \
    "    track:\n"                                                                                                     \
    "      - {name: a, until: bays > 0, formulas: {bays: bays - 1}, wait: 9 h, unless: q < 1 m3/d, else: b}\n"         \
    "      - {name: b, formulas: {bays: bays + 1, load: load + v}, wait: 7 h, next: a}\n"

static Trial own, changed;

static void load(Trial *trial, const char *model) {
    *trial = trial_begin();
    trial_add_file(trial, "model.yaml", model, strlen(model));
    trial_add_file(trial, "t.csv", series, strlen(series));
    trial_load(trial);
    if (!trial->model)
        g_error("%s", diagnostics_render(trial->diagnostics, false));
}

static void load_models(void) {
    if (own.model)
        return;
    load(&own, MODEL("2020-01-09", "m3", "1d", "[dry, wet]"));
    load(&changed, MODEL("2020-01-11", "L", "36h", "[icy, wet, dry]"));
}

/* Now and then it starts again from a true snapshot, so this target needs no seeds. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    if (size > sizeof(HeadRecord) && seed % ONE_FRESH_IN)
        return LLVMFuzzerMutate(data, size, room);
    load_models();
    Run *run = trial_new_run(&own, NULL, NULL, NULL);
    RunStatus status = trial_advance(&own, run, (int)(seed / ONE_FRESH_IN % LATEST_SAVED_INSTANT));
    g_assert_true(status == RUN_REACHED || status == RUN_FINISHED);
    void *bytes = snapshot_save(run, &size);
    size = MIN(size - sizeof(uint64_t), room);
    memcpy(data, bytes, size);
    free(bytes);
    run_free(run);
    return size;
}

static void go_on(Trial *trial, const Codec *sealed, const Takeover *takeover) {
    Run *run = trial_new_run(trial, NULL, NULL, NULL);
    RunStatus status =
        snapshot_load(run, sealed->bytes, sealed->at, takeover) ? trial_advance(trial, run, INSTANTS) : RUN_FAILED;
    size_t size;
    if (status == RUN_REACHED)
        free(snapshot_save(run, &size));
    run_free(run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    load_models();
    Codec codec = {.bytes = malloc(size + sizeof(uint64_t)), .at = size, .size = size + sizeof(uint64_t)};
    memcpy(codec.bytes, data, size);
    codec_seal(&codec);
    UnitConverter units = describe_units(changed.model);
    go_on(&own, &codec, NULL);
    go_on(&changed, &codec, &(Takeover){units.context, .convert = units.convert});
    free(codec.bytes);
    return 0;
}
