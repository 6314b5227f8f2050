/* What the rules did at an instant of a run, and their examples for `situ test`: see page/rule_examples.js. */
#include "engine/edit/sites.h"
#include "engine/example_file.h"
#include "engine/explain/verdict.h"
#include "model/yaml/splice.h"
#include "workbench/serve/edit_form.h"
#include "workbench/serve/runs.h"

static json_t *read_json(char *text) {
    json_t *value = json_loads(text, 0, NULL);
    g_free(text);
    return value;
}

/* About the process's last activation at or before `time`. */
static json_t *judge_rules(PageCall *call, json_t *arguments) {
    const char *process;
    situ_run *run = page_call_unpack(call, arguments, "{ss}", "process", &process) ? runs_find(call, arguments) : NULL;
    const Replay *replay = run ? runs_replay(run) : NULL;
    Inquiry *inquiry = replay ? inquiry_new(replay->store, call->host, replay->stored.number) : NULL;
    if (!inquiry)
        return NULL;
    const RuleVerdict *verdict;
    json_t *answer = NULL;
    if (verdict_find(inquiry, NULL, process, runs_time(json_object_get(arguments, "time"), replay->plan->start),
                     &verdict) == SITU_OK)
        answer = json_pack("{so so}", "verdict", read_json(verdict_json(verdict)), "example",
                           read_json(verdict_example(verdict)));
    inquiry_free(inquiry);
    return answer;
}

static json_t *try_each(const ExampleFile *file) {
    json_t *results = json_array();
    for (const Example *example = file->examples; example < file->examples + file->count; example++) {
        g_autoptr(GString) failures = g_string_new(NULL);
        example_try(&file->subject, example, failures);
        json_array_append_new(results,
                              json_pack("{so si so}", "name", report_text(example->name), "line",
                                        (int)example->node->where.line, "failures", report_text(failures->str)));
    }
    return results;
}

static json_t *try_examples(PageCall *call, json_t *arguments) {
    const char *path;
    if (!page_call_unpack(call, arguments, "{ss}", "file", &path) || !page_call_allows(call, path))
        return NULL;
    ExampleFile file;
    json_auto_t *results = example_file_open(call->host, path, &file) ? try_each(&file) : NULL;
    bool is_bad = diagnostics_error_count(file.loaded.diagnostics) > 0;
    if (is_bad)
        host_report(call->host, file.loaded.diagnostics);
    example_file_close(&file);
    return is_bad ? NULL : json_pack("{sO}", "results", results);
}

static json_t *describe_file(json_t *name, const Node *root) {
    const Node *choose = node_get(root, "choose");
    json_t *choices = json_object();
    for (uint32_t i = 0; i < node_key_count(choose); i++)
        json_object_set_new(choices, choose->keys[i]->text, report_text(choose->items[i]->text));
    return json_pack("{sO so so}", "file", name, "choose", choices, "keys", edit_node_json(root));
}

/* Which of these files of examples are for the model, and for the process if one is named. One that names no step
 * counts for each. */
static json_t *find_examples(PageCall *call, json_t *arguments) {
    const char *process = NULL, *model;
    json_t *files, *name;
    if (!page_call_unpack(call, arguments, "{ss s?s so}", "model", &model, "process", &process, "files", &files))
        return NULL;
    Arena *arena = arena_new();
    Archive *archive = archive_new(NULL);
    Diagnostics *unheard = diagnostics_new(archive);
    json_t *found = json_array();
    size_t i;
    json_array_foreach(files, i, name) {
        const char *file = json_string_value(name);
        const Node *root =
            file ? node_read(arena, archive, unheard, archive_resolve(archive, NULL, file), (Location){0}) : NULL;
        const char *step = sites_text_at(root, "step"), *its_model = sites_text_at(root, "model");
        bool is_wanted = !process || (g_strcmp0(sites_text_at(root, "process"), process) == 0 &&
                                      (!step || g_strcmp0(step, page_call_string(arguments, "step")) == 0));
        if (its_model && is_wanted &&
            g_strcmp0(archive_resolve(archive, root->where.file, its_model), archive_resolve(archive, NULL, model)) ==
                0)
            json_array_append_new(found, describe_file(name, root));
    }
    diagnostics_free(unheard);
    archive_free(archive);
    arena_free(arena);
    return json_pack("{so}", "found", found);
}

/* The text of a new file of examples that has these keys. */
static json_t *write_examples(PageCall *call, json_t *arguments) {
    const char *key;
    json_t *keys, *value;
    if (!page_call_unpack(call, arguments, "{so}", "keys", &keys))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *why = NULL;
    json_object_foreach(keys, key, value) {
        /* The first example takes the place of an item of a block, so that each later one gets a line of its own. */
        bool is_list = json_array_size(value) == 1;
        if (is_list)
            g_string_append_printf(text, "%s:\n  - 0\n", key);
        if (!splice_set(text, KEYS(key, is_list ? "0" : NULL), is_list ? json_array_get(value, 0) : value, &why))
            return page_call_fail(call, "%s", why);
    }
    return json_pack("{ss}", "text", text->str);
}

const PageCallEntry example_calls[] = {
    {"rule_verdict", IN_RUN_WORKER, judge_rules},
    {"examples_find", IN_CHECK_WORKER, find_examples},
    {"examples_try", IN_CHECK_WORKER, try_examples},
    {"examples_write", IN_CHECK_WORKER, write_examples},
    {0},
};
