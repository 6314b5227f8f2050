/* What the fuzz targets share. A broken promise aborts, so that libFuzzer keeps the input. */
#ifndef TESTS_FUZZ_TRIAL_H
#define TESTS_FUZZ_TRIAL_H

#include "model/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A model whose files are all in memory. Start from trial_begin(), add "model.yaml" and the rest, and load. */
typedef struct {
    Archive *archive;
    Diagnostics *diagnostics;
    Workspace *workspace; /* or NULL */
    Model *model;         /* NULL after errors */
    RunMonitor monitor;
} Trial;

Trial trial_begin(void);
void trial_add_file(Trial *trial, const char *name, const void *bytes, size_t size);
void trial_load(Trial *trial);
void trial_free(Trial *trial);

/* `shortcuts` may be NULL. */
Run *trial_new_run(Trial *trial, Shortcuts *shortcuts, void (*settled)(void *, Time, const Row *, size_t),
                   void *context);
RunStatus trial_advance(Trial *trial, Run *run, int instants);

/* Loads, runs a few instants and frees. Tapes must change no row, and a snapshot must load again. */
void trial_carry_out(Trial *trial);

#endif
