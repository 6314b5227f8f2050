/* situ graph */
#include <string.h>

#include "db/store/model.h"
#include "engine/loading.h"
#include "workbench/cli/command.h"
#include "workbench/workers/supervisor.h"

enum { MOST_LABEL_CHARACTERS = 200 };

/* Within a quoted label, Graphviz gives a meaning to `\`, `"` and HTML's entities. */
static void append_label_text(GString *out, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    const char *c = valid;
    for (int count = 0; *c && count < MOST_LABEL_CHARACTERS; c = g_utf8_next_char(c), count++) {
        gunichar character = g_utf8_get_char(c);
        if (character == '"' || character == '\\')
            g_string_append_c(out, '\\');
        g_string_append_unichar(out, g_unichar_iscntrl(character) ? ' ' : character);
        if (character == '&')
            g_string_append(out, "amp;");
    }
    g_string_append(out, *c ? "…" : "");
}

static void append_label(GString *out, const char *first, const char *second) {
    g_string_append(out, "label=\"");
    append_label_text(out, first);
    if (*second)
        append_label_text(g_string_append(out, "\\n"), second);
    g_string_append_c(out, '"');
}

static const char *last_name(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot ? dot + 1 : path;
}

/* Paths hold only letters, digits, `_`, dots, brackets and commas, so they need no escapes. */
static void append_resource(GString *out, const StoredResource *resource) {
    g_string_append_printf(out, "\"%s\" [", resource->path);
    append_label(out, last_name(resource->path), resource->type.unit);
    if (resource->supply == SUPPLY_CONSTANT)
        g_string_append(out, ", shape=plaintext");
    g_string_append(out, resource->supply == SUPPLY_STOCK ? ", peripheries=2];\n" : "];\n");
}

static void append_process(GString *out, const StoredProcess *process) {
    g_autofree char *manner = g_strconcat(process->executor, *process->executor ? ", " : "", process->trigger,
                                          process->clock ? " " : NULL, process->clock, NULL);
    g_string_append_printf(out, "\"process %s\" [", process->path);
    append_label(out, last_name(process->path), manner);
    g_string_append(out, ", shape=box, style=filled, fillcolor=\"#e3eef6\"];\n");
}

static void free_text(void *text) { g_string_free(text, true); }

/* A cluster for each object. Children follow their parents, so going backwards finishes each before it is needed. */
static void print_nodes(const StoredModel *model, const Plan *plan) {
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func(free_text);
    for (uint32_t i = 0; i < model->object_count; i++)
        g_ptr_array_add(bodies, g_string_new(NULL));
    for (uint32_t i = 0; i < model->resource_count; i++)
        append_resource(bodies->pdata[plan->resources[i].object], &model->resources[i]);
    for (uint32_t i = 0; i < model->process_count; i++)
        append_process(bodies->pdata[model->processes[i].object], &model->processes[i]);
    for (uint32_t i = model->object_count - 1; i > 0; i--) {
        const StoredObject *object = &model->objects[i];
        GString *parent = bodies->pdata[object->parent];
        g_string_append_printf(parent, "subgraph \"cluster %s\" {\n", object->path);
        append_label(parent, object->name, "");
        g_string_append_printf(parent, ";\n%s}\n", ((GString *)bodies->pdata[i])->str);
    }
    fputs(((GString *)bodies->pdata[0])->str, stdout);
}

static void print_edges(const StoredModel *model) {
    for (const StoredProcess *p = model->processes; p < model->processes + model->process_count; p++) {
        for (uint32_t i = 0; i < p->inputs.count; i++)
            printf("\"%s\" -> \"process %s\";\n", model->resources[p->inputs.items[i]].path, p->path);
        for (uint32_t i = 0; i < p->outputs.count; i++)
            printf("\"process %s\" -> \"%s\";\n", p->path, model->resources[p->outputs.items[i]].path);
    }
}

static void print_graph(const Model *loaded) {
    StoredModel model = store_describe_plan(&loaded->plan, &(Geography){0}, loaded->arena);
    g_autoptr(GString) title = g_string_new(NULL);
    append_label(title, model.name ? model.name : "", "");
    printf("digraph model {\ngraph [%s, labelloc=t, rankdir=LR, fontname=Helvetica, color=gray];\n"
           "node [fontname=Helvetica];\n",
           title->str);
    print_nodes(&model, &loaded->plan);
    print_edges(&model);
    puts("}");
}

static int graph_model(Worker *worker, void *options) {
    Loaded loaded = loading_load(worker_host(worker), archive_new(NULL), *(LoadOptions *)options);
    host_report(command_host(), loaded.diagnostics);
    ExitStatus status = loaded.model ? STATUS_DONE : STATUS_BAD_INPUT;
    if (loaded.model)
        print_graph(loaded.model);
    loading_free(&loaded);
    return command_flush_output(status);
}

static ExitStatus graph(const Command *command, char **words) {
    g_auto(GStrv) settings = NULL;
    g_auto(GStrv) choices = NULL;
    const GOptionEntry entries[] = {
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings, "Give a constant or an initial value", "PATH=VALUE"},
        {"choose", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choices, "Take this alternative of a one_of", "OBJECT=NAME"},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status;
    if (!command_parse(command, words, entries, &status))
        return status;
    LoadOptions options = {
        .file = words[0], .settings = (const char *const *)settings, .choices = (const char *const *)choices};
    return supervise(graph_model, &options);
}

const Command graph_command = {
    .name = "graph",
    .operands = "MODEL",
    .summary = "Print a model's processes and resources for Graphviz",
    .details = "To draw it: situ graph model.yaml | dot -Tsvg -o model.svg",
    .least = 1,
    .most = 1,
    .run = graph,
};
