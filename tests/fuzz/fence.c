/* The linker puts these in the place of the functions that reach outside the process (WRAPPED in fuzz.mk), so that no
 * input can open a file or a database, compile a module or start CLIPS or GDAL. */
#include "base/compiler.h"
#include "db/source/sources.h"
#include "executors/rules/bind.h"
#include "gis/plugin.h"

#define INSTEAD_OF(function, substitute) __typeof__(function)(substitute) __asm__("__wrap_" #function)
#define ORIGINAL(function, name) __typeof__(function)(name) __asm__("__real_" #function)

INSTEAD_OF(archive_read, read_from_memory);
INSTEAD_OF(archive_read_model, read_model_from_memory);
INSTEAD_OF(statement_run, refuse_query);
INSTEAD_OF(plugin_load, refuse_plugin);
INSTEAD_OF(compiler_load_module, refuse_module);
INSTEAD_OF(bind_rules, refuse_rules);
INSTEAD_OF(units_new, lend_units);
INSTEAD_OF(units_free, take_back_units);
ORIGINAL(units_new, make_units);
ORIGINAL(units_free, free_units);

#define REFUSAL "that is out of the fuzzer's reach"

static void *refuse(char **why) {
    if (why)
        *why = g_strdup(REFUSAL);
    return NULL;
}

GBytes *read_from_memory(Archive *archive, const char *path, G_GNUC_UNUSED size_t limit, char **why) {
    GBytes *bytes = archive_peek(archive, path);
    return bytes ? bytes : refuse(why);
}

GBytes *read_model_from_memory(Archive *archive, const char *path, size_t limit, char **why) {
    return read_from_memory(archive, path, limit, why);
}

GBytes *refuse_query(G_GNUC_UNUSED Statement *statement, G_GNUC_UNUSED const SqlValue *arguments, char **why) {
    return refuse(why);
}

const Plugin *refuse_plugin(char **why) { return refuse(why); }

const void *refuse_module(G_GNUC_UNUSED Archive *archive, Diagnostics *diagnostics, G_GNUC_UNUSED const char *path,
                          Location where, G_GNUC_UNUSED const char *symbol) {
    diagnostics_error(diagnostics, where, REFUSAL);
    return NULL;
}

Executor *refuse_rules(const Binding *binding) {
    diagnostics_error(binding->model->diagnostics, (Location){0}, REFUSAL);
    return NULL;
}

/* Reading UDUNITS's database would take most of the time, so many loads share one Units. */
enum { LOADS_FOR_ONE_UNITS = 500 };
static Units *lent_units;
static int loads;

Units *lend_units(void) { return lent_units ? lent_units : (lent_units = make_units()); }

void take_back_units(G_GNUC_UNUSED Units *units) {
    if (++loads % LOADS_FOR_ONE_UNITS == 0)
        g_clear_pointer(&lent_units, free_units);
}
