#include "executors/module/module_file.h"

#include "base/compiler.h"
#include "base/statics.h"
#include "base/words.h"
#include "model/formula/drafts.h"

enum { MOST_PORTS = 1000, MOST_STATE = 1 << 30 };

static const Quantity *port_quantity(Model *model, const situ_port *port, const Node *file) {
    if (port->values && port->values[0] && !port->unit) {
        Quantity *category = ARENA_NEW(model->arena, Quantity, 1);
        category->type = (ValueType){VALUE_CATEGORY, g_strv_length((char **)port->values), port->values, ""};
        return category;
    }
    g_autofree char *why = port->values ? g_strdup("'values' needs at least one word, and no 'unit' beside it") : NULL;
    const Unit *unit = why ? NULL : unit_parse(model->units, port->unit ? port->unit : "", &why);
    if (!unit)
        diagnostics_error(model->diagnostics, file->where, "port '%s' of module '%s': %s", port->name, file->text, why);
    return unit ? quantity_number(model, port->unit ? port->unit : "", unit) : NULL;
}

/* A module that was built earlier may have shorter ports. */
static situ_port port_at(const situ_module *module, const situ_port *ports, uint32_t index) {
    situ_port port = {0};
    if (ports)
        memcpy(&port, (const char *)ports + index * module->port_size, MIN(sizeof port, module->port_size));
    return port;
}

static bool read_ports(Model *model, LoadedModule *loaded, const Node *file, bool input, GHashTable *seen) {
    const situ_port *ports = input ? loaded->module.inputs : loaded->module.outputs;
    uint32_t count = 0;
    while (count <= MOST_PORTS && port_at(&loaded->module, ports, count).name)
        count++;
    if (count > MOST_PORTS)
        return diagnostics_error(model->diagnostics, file->where,
                                 "module '%s' has over %d ports; does their list end with {0}?", file->text,
                                 MOST_PORTS);
    const Quantity **quantities = *(input ? &loaded->inputs : &loaded->outputs) =
        ARENA_NEW(model->arena, const Quantity *, count);
    const Node **names = *(input ? &loaded->input_names : &loaded->output_names) =
        ARENA_NEW(model->arena, const Node *, count);
    *(input ? &loaded->input_count : &loaded->output_count) = count;
    bool fine = true;
    for (uint32_t i = 0; i < count; i++) {
        situ_port port = port_at(&loaded->module, ports, i);
        if (!g_utf8_validate(port.name, -1, NULL) || !words_is_name(port.name))
            return diagnostics_error(model->diagnostics, file->where,
                                     "port %u of module '%s' needs a name of letters, digits and '_'", i + 1,
                                     file->text);
        if (!g_hash_table_add(seen, (void *)port.name))
            return diagnostics_error(model->diagnostics, file->where,
                                     "module '%s' has two ports named '%s'; no port is both input and output",
                                     file->text, port.name);
        names[i] = node_scalar(model->arena, port.name, file->where);
        quantities[i] = port_quantity(model, &port, file);
        fine &= quantities[i] != NULL;
    }
    return fine;
}

static const char *flaw_of(const situ_module *definition, const situ_module *module) {
    if (definition->size > sizeof *module)
        return "was built for a newer Situ";
    if (!module->step || module->port_size < offsetof(situ_port, values))
        return "has no 'step'; end it with SITU_MODULE(..., .step = step)";
    if (!module->save != !module->load)
        return "needs both 'save' and 'load', or neither";
    return module->state_size > MOST_STATE ? "has a 'state_size' of over 1 GB" : NULL;
}

static const situ_module *definition_at(Model *model, const char *path, Location where) {
    void *definition = NULL;
    if (!g_hash_table_lookup_extended(model->lowering->modules, path, NULL, &definition)) {
        model_entering(model, path);
        definition =
            (void *)compiler_load_module(model->archive, model->diagnostics, path, where, "situ_module_definition");
        model_entering(model, NULL);
        g_hash_table_insert(model->lowering->modules, (void *)path, definition);
    }
    return definition;
}

static LoadedModule *load(Model *model, const Node *file) {
    if (!node_text(model->diagnostics, file, "'module'"))
        return NULL;
    LoadedModule *loaded = ARENA_NEW(model->arena, LoadedModule, 1);
    loaded->path = archive_resolve(model->archive, file->where.file, file->text);
    const situ_module *definition = definition_at(model, loaded->path, file->where);
    if (!definition)
        return NULL;
    memcpy(&loaded->module, definition, MIN(sizeof loaded->module, definition->size));
    const char *flaw = flaw_of(definition, &loaded->module);
    if (flaw) {
        diagnostics_error(model->diagnostics, file->where, "module '%s' %s", file->text, flaw);
        return NULL;
    }
    const char *generator = statics_find_generator(definition);
    if (generator) {
        diagnostics_error(model->diagnostics, file->where,
                          "module '%s' calls '%s', whose static state follows no seed of the model's and is not saved",
                          file->text, generator);
        diagnostics_hint(model->diagnostics, "draw with situ_uniform(call), or keep a generator within 'state_size'");
        return NULL;
    }
    loaded->watched.statics = statics_watch(definition);
    loaded->watched.have_changed = statics_have_changed;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    model_entering(model, loaded->path);
    bool fine = read_ports(model, loaded, file, true, seen) && read_ports(model, loaded, file, false, seen);
    model_entering(model, NULL);
    return fine ? loaded : NULL;
}

const LoadedModule *module_file_load(Model *model, const Node *file) {
    void *loaded = NULL;
    if (!g_hash_table_lookup_extended(model->lowering->modules, file, NULL, &loaded)) {
        loaded = load(model, file);
        g_hash_table_insert(model->lowering->modules, (void *)file, loaded);
    }
    return loaded;
}
