#include "engine/catalogue/reads.h"

#include "model/formula/constants.h"
#include "model/formula/drafts.h"
#include "model/formula/name_lookup.h"
#include "model/lower/calls.h"

/* The compiler knows best which resources are read, as through a sum over a group. But it has followed the aliases and
 * bound the tables, so those come from the formulas' text. */
typedef struct {
    const Catalogue *catalogue;
    GArray *reads;
    uint32_t reader;
    GHashTable *compiled; /* the Variables that the compiler says it reads */
    GHashTable *named;    /* those of them that its text names, itself or through an alias */
} Reader;

static void add_read(Reader *reader, uint32_t from, uint32_t to) {
    if (from != to)
        g_array_append_vals(reader->reads, &(CatalogueRead){from, to}, 1);
}

static void note_compiled(Reader *reader, Ids resources) {
    for (uint32_t i = 0; i < resources.count; i++)
        g_hash_table_add(reader->compiled, reader->catalogue->model->lowering->variables->pdata[resources.items[i]]);
}

static void read_table(Reader *reader, TreeObject *scope, const Syntax *syntax) {
    uint32_t last = syntax->name_count - 1;
    TreeObject *object = last ? tree_scope_of(scope, syntax->names[0], NULL) : scope;
    for (uint32_t i = 0; object && i < last; i++)
        object = tree_child(object, syntax->names[i]);
    for (; object; object = last ? NULL : object->parent) {
        const Member *table = tree_member(object->tables, syntax->names[last]);
        const Member *member = table ? table : tree_member(object->rasters, syntax->names[last]);
        if (member) {
            EntryKind kind = table ? ENTRY_TABLE : ENTRY_RASTER;
            add_read(reader, catalogue_member_id(reader->catalogue, object, kind, member), reader->reader);
            return;
        }
    }
}

static void read_syntax(Reader *reader, TreeObject *scope, const Syntax *syntax, const Element *element) {
    const Catalogue *catalogue = reader->catalogue;
    const Variable *variable =
        syntax->kind == SYNTAX_NAME
            ? names_find_at(catalogue->model, scope, syntax->names, syntax->name_count, element).variable
            : NULL;
    if (variable && (!catalogue->is_sound || g_hash_table_contains(reader->compiled, variable->target))) {
        add_read(reader, catalogue_variable_id(catalogue, variable), reader->reader);
        g_hash_table_add(reader->named, variable->target);
    } else if (!variable && (syntax->kind == SYNTAX_NAME || syntax->kind == SYNTAX_CALL) && syntax->name_count) {
        read_table(reader, scope, syntax);
    }
    for (uint32_t i = 0; i < syntax->count; i++)
        read_syntax(reader, scope, syntax->arguments[i], element);
}

/* A formula, or a map or list of them. */
static void read_formulas(Reader *reader, TreeObject *scope, const Node *node) {
    const Syntax *syntax = node && node->text && *node->text ? syntax_of(reader->catalogue->model, node) : NULL;
    if (syntax)
        read_syntax(reader, scope, syntax, node->element);
    for (uint32_t i = 0; node && !node->text && i < node->count; i++)
        read_formulas(reader, scope, node->items[i]);
}

static void read_keys(Reader *reader, TreeObject *scope, const Node *spec) {
    static const char *const KEYS[] = {"formula", "formulas", "rate", "inputs", "when", "until", "unless"};
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        read_formulas(reader, scope, node_get(spec, KEYS[i]));
    const Node *track = node_get(spec, "track");
    for (uint32_t i = 0; track && track->kind == NODE_LIST && i < track->count; i++)
        read_keys(reader, scope, track->items[i]);
}

static void read_value(Reader *reader, Variable *variable) {
    const Catalogue *catalogue = reader->catalogue;
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint32_t));
    if (catalogue->is_sound)
        variable_list_reads(catalogue->model, variable, ids);
    note_compiled(reader, (Ids){(const uint32_t *)(void *)ids->data, ids->len});
    read_formulas(reader, variable->object, variable_value_node(variable));
}

static void read_entry(Reader *reader, const CatalogueEntry *entry) {
    Variable *variable = catalogue_variable(entry);
    if (variable && variable->spec->alias) {
        if (variable->target)
            add_read(reader, catalogue_variable_id(reader->catalogue, variable->target), reader->reader);
        return;
    }
    if (entry->process)
        note_compiled(reader, entry->process->inputs);
    if (variable && variable_value_node(variable))
        read_value(reader, variable);
    read_keys(reader, entry->object, entry->member->spec);
    GHashTableIter each;
    g_hash_table_iter_init(&each, reader->compiled);
    for (void *read; g_hash_table_iter_next(&each, &read, NULL);)
        if (!g_hash_table_contains(reader->named, read))
            add_read(reader, catalogue_variable_id(reader->catalogue, read), reader->reader);
    g_hash_table_remove_all(reader->compiled);
    g_hash_table_remove_all(reader->named);
}

static void add_outputs(Reader *reader, uint32_t process) {
    const ProcessDraft *job = job_at(reader->catalogue->model, process);
    for (const StepDraft *step = job->drafts; step && step < job->drafts + job->process->step_count; step++)
        for (uint32_t i = 0; i < step->target_count; i++)
            if (step->targets[i].variable && step->targets[i].variable->target)
                add_read(reader, catalogue_process_id(reader->catalogue, process),
                         catalogue_variable_id(reader->catalogue, step->targets[i].variable->target));
}

/* What the formulas inside its rules name. */
static void add_calls(Reader *reader, uint32_t process) {
    const Catalogue *catalogue = reader->catalogue;
    const ProcessDraft *job = job_at(catalogue->model, process);
    for (const StepDraft *step = job->drafts; step < job->drafts + job->process->step_count; step++)
        for (guint call = 0; step->calls && call < step->calls->len; call++) {
            Ids named = call_reads(step->calls->pdata[call]);
            for (uint32_t i = 0; i < named.count; i++)
                add_read(reader,
                         catalogue_variable_id(catalogue, catalogue->model->lowering->variables->pdata[named.items[i]]),
                         catalogue_process_id(catalogue, process));
        }
}

static int compare_reads(const void *a, const void *b) {
    const CatalogueRead *left = a, *right = b;
    if (left->to != right->to)
        return left->to < right->to ? -1 : 1;
    return (left->from > right->from) - (left->from < right->from);
}

GArray *catalogue_list_reads(const Catalogue *catalogue) {
    g_autoptr(GHashTable) compiled = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    Reader reader = {catalogue, g_array_new(false, false, sizeof(CatalogueRead)), 0, compiled, named};
    for (; reader.reader < catalogue->entry_count; reader.reader++) {
        const CatalogueEntry *entry = &catalogue->entries[reader.reader];
        if (entry->kind == ENTRY_RESOURCE || entry->kind == ENTRY_PROCESS)
            read_entry(&reader, entry);
    }
    for (uint32_t process = 0; process < catalogue->model->lowering->jobs->len; process++) {
        add_outputs(&reader, process);
        if (catalogue->is_sound)
            add_calls(&reader, process);
    }
    g_array_sort(reader.reads, compare_reads);
    CatalogueRead *reads = (CatalogueRead *)(void *)reader.reads->data;
    guint count = 0;
    for (guint i = 0; i < reader.reads->len; i++)
        if (!count || compare_reads(&reads[count - 1], &reads[i]) != 0)
            reads[count++] = reads[i];
    return g_array_set_size(reader.reads, count);
}
