/* Runs the models of tests/fixtures/sharing through the public interface. Each has a parameter `gain` and a resource
 * `result`. These functions assert nothing, so that any thread may call them. */
#ifndef TESTS_API_SHARING_H
#define TESTS_API_SHARING_H

#include <situ/situ.h>

/* A group's set-up and tear-down. They work in a copy of the folder, with lab.sqlite and an empty cache of native code.
 */
int sharing_set_up(void **state);
int sharing_tear_down(void **state);

/* Writes lab.sqlite anew, as another file. */
void sharing_write_lab(double depth);

/* NULL on failure, after printing why. `context` may be NULL for one of its own. */
situ_model *sharing_load(situ_context *context, const char *file);
/* Each variant has its own gain and seed. */
situ_run *sharing_start(const situ_model *model, int variant);
/* Finishes and frees a run. Gives all bits of its result as a text to g_free(), or NULL after printing why not. */
char *sharing_finish(situ_run *run);
/* The same for a run of a model that is loaded for it alone. */
char *sharing_run_alone(const char *file, int variant);

#endif
