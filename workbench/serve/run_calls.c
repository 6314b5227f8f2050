/* Starts, advances and steers the page's runs. Most of these calls give the run's account. */
#include <string.h>
#include <time.h>

#include "engine/api/model.h"
#include "engine/api/supervised.h"
#include "model/formula/array_paths.h"
#include "workbench/serve/run_account.h"

static PageCall *progress_call;

static void send_progress(void *context, Time now) {
    (void)context;
    page_call_progress(progress_call, json_pack("{so}", "time", report_time(now)));
}

/* Its host is the call's, and also tells the page how far a run has come. */
static situ_context *context_of(PageCall *call) {
    static EngineHost host;
    static situ_context *context;
    if (!context) {
        progress_call = call;
        host = *call->host;
        host.progress = send_progress;
        context = supervised_context(&host);
    }
    return context;
}

static situ_model *load_recording(PageCall *call, json_t *arguments, char **record) {
    g_auto(GStrv) choices = runs_texts(json_object_get(arguments, "choices"));
    g_auto(GStrv) parameters = runs_texts(json_object_get(arguments, "parameters"));
    situ_load_options options = {sizeof options, .choices = (const char *const *)choices,
                                 .record = (const char *const *)record, .parameters = (const char *const *)parameters};
    situ_model *model;
    situ_model_load(context_of(call), page_call_string(arguments, "model"), &options, &model);
    return model;
}

/* The paths in `record` are recorded besides the model's own patterns, which only a first load tells. */
static situ_model *load(PageCall *call, json_t *arguments) {
    g_auto(GStrv) more = runs_texts(json_object_get(arguments, "record"));
    situ_model *model = load_recording(call, arguments, NULL);
    const Node *own = model && more ? node_get(model->loaded.model->tree.root, "record") : NULL;
    if (!own)
        return model;
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    if (own->kind == NODE_SCALAR)
        g_strv_builder_add(all, own->text);
    for (uint32_t i = 0; own->kind == NODE_LIST && i < own->count; i++)
        g_strv_builder_add(all, own->items[i]->text);
    for (char **path = more; *path; path++) {
        g_autoptr(GArray) ids = array_paths_find(model->loaded.model, *path);
        if (ids->len)
            g_strv_builder_add(all, *path);
    }
    situ_model_free(model);
    g_auto(GStrv) record = g_strv_builder_end(all);
    return load_recording(call, arguments, record);
}

/* The last model serves again while only what belongs to a run differs. The page gives another `edition` to have the
 * files read. */
static const situ_model *find_model(PageCall *call, json_t *arguments) {
    static situ_model *model;
    static json_t *loaded_with;
    json_t *wanted = json_object();
    for (const char *const *key = (const char *const[]){"model", "edition", "choices", "parameters", "record", NULL};
         *key; key++)
        json_object_set(wanted, *key, json_object_get(arguments, *key));
    if (!model || !json_equal(wanted, loaded_with)) {
        situ_model_free(model);
        model = load(call, arguments);
    }
    json_decref(loaded_with);
    loaded_with = wanted;
    return model;
}

static json_t *keep(PageCall *call, situ_run *run) { return run && runs_keep(run) ? run_account(call, run) : NULL; }

/* {edition, choices, settings, parameters, record, answers, answerFile, overrides}: a run that stands at its start.
 * `keeps` lists the runs that the page still shows. */
static json_t *start(PageCall *call, json_t *arguments) {
    const char *file;
    if (!page_call_unpack(call, arguments, "{ss}", "model", &file) || !page_call_allows(call, file))
        return NULL;
    const char *answer_files[] = {page_call_string(arguments, "answerFile"), NULL};
    if (*answer_files && !page_call_allows(call, *answer_files))
        return NULL;
    const situ_model *model = find_model(call, arguments);
    g_auto(GStrv) settings = runs_texts(json_object_get(arguments, "settings"));
    g_auto(GStrv) answers = runs_texts(json_object_get(arguments, "answers"));
    g_auto(GStrv) overrides = runs_texts(json_object_get(arguments, "overrides"));
    situ_run_options options = {sizeof options, .settings = (const char *const *)settings,
                                .answers = (const char *const *)answers, .answer_files = answer_files,
                                .overrides = (const char *const *)overrides};
    situ_run *run = NULL;
    if (model)
        situ_run_new(model, &options, &run);
    runs_spare(json_object_get(arguments, "keeps"));
    return keep(call, run);
}

/* {run, through, and one of step, condition, or rule with process}. The account also has the `instant` that ended it,
 * and the `seconds` of processor time that it took. A pause, a failure and a cancel are no failures of the call. */
static json_t *advance(PageCall *call, json_t *arguments) {
    const char *condition = NULL, *rule = NULL, *process = NULL;
    int steps = false;
    situ_run *run = runs_find(call, arguments);
    if (!run || !page_call_unpack(call, arguments, "{s?s s?s s?s s?b}", "condition", &condition, "rule", &rule,
                                  "process", &process, "step", &steps))
        return NULL;
    Time until = runs_time(json_object_get(arguments, "through"), TIME_NEVER - 1) + 1, instant = TIME_NONE;
    runs_forget_results(run);
    clock_t began = clock();
    situ_status status = steps       ? situ_run_step(run, &instant)
                         : condition ? situ_run_advance_until(run, condition, until, &instant)
                         : rule      ? situ_run_advance_until_fired(run, rule, process, until, &instant)
                                     : situ_run_advance(run, until);
    if (status == SITU_BAD_INPUT || (status == SITU_FAILED && situ_run_state(run) != SITU_RUN_FAILED))
        return NULL;
    json_t *account = run_account(call, run);
    json_object_set_new(account, "instant", report_time(instant));
    json_object_set_new(account, "seconds", json_real((double)(clock() - began) / CLOCKS_PER_SEC));
    return account;
}

/* Both of those at once, which spares a slider one wait. */
static json_t *start_and_advance(PageCall *call, json_t *arguments) {
    json_t *account = start(call, arguments);
    if (!account)
        return NULL;
    json_object_set(arguments, "run", json_object_get(account, "id"));
    json_decref(account);
    return advance(call, arguments);
}

/* {run} */
static json_t *give_account(PageCall *call, json_t *arguments) {
    situ_run *run = runs_find(call, arguments);
    return run ? run_account(call, run) : NULL;
}

/* {run} gives {changed}: whether a file that the run's model was read from now differs. */
static json_t *check_files(PageCall *call, json_t *arguments) {
    situ_run *run = runs_find(call, arguments);
    if (!run)
        return NULL;
    const Archive *archive = runs_replay(run)->model->archive;
    bool has_changed = false;
    for (size_t i = 0; !has_changed && i < archive_count(archive); i++)
        has_changed = archive_entry_changed(archive, i);
    return json_pack("{sb}", "changed", has_changed);
}

/* {run, value}: for what a paused run lacks. */
static json_t *answer(PageCall *call, json_t *arguments) {
    const char *value;
    situ_run *run = runs_find(call, arguments);
    if (!run || !page_call_unpack(call, arguments, "{ss}", "value", &value))
        return NULL;
    runs_forget_results(run);
    return situ_run_answer(run, NULL, value) == SITU_OK ? run_account(call, run) : NULL;
}

/* {run, path, value, time, lasts}. If the run has passed the time, the account is that of a branch. */
static json_t * override(PageCall *call, json_t *arguments) {
    const char *path, *value, *lasts = "";
    situ_run *run = runs_find(call, arguments), *branch;
    if (!run || !page_call_unpack(call, arguments, "{ss ss s?s}", "path", &path, "value", &value, "lasts", &lasts))
        return NULL;
    char stamp[TIME_TEXT_SIZE];
    Time time = runs_time(json_object_get(arguments, "time"), situ_run_time(run));
    g_autofree char *text =
        g_strconcat(path, "=", value, " at ", time_format(time, stamp), *lasts ? " for " : "", lasts, NULL);
    if (time >= situ_run_time(run) && situ_run_state(run) != SITU_RUN_FINISHED) {
        runs_forget_results(run);
        return situ_run_override(run, path, text + strlen(path) + 1) == SITU_OK ? run_account(call, run) : NULL;
    }
    situ_run_branch(run,
                    &(situ_branch_options){sizeof(situ_branch_options), .overrides = (const char *const[]){text, NULL}},
                    &branch);
    return keep(call, branch);
}

/* {run, time, choices, settings, record}: a run of the model as it is now, which takes over at that time. */
static json_t *make_branch(PageCall *call, json_t *arguments) {
    const char *file;
    situ_run *run = runs_find(call, arguments), *branch;
    if (!run || !page_call_unpack(call, arguments, "{ss}", "model", &file) || !page_call_allows(call, file))
        return NULL;
    bool records_more = json_array_size(json_object_get(arguments, "record")) > 0;
    const situ_model *model = records_more ? find_model(call, arguments) : NULL;
    if (records_more && !model)
        return NULL;
    g_auto(GStrv) settings = runs_texts(json_object_get(arguments, "settings"));
    g_auto(GStrv) choices = runs_texts(json_object_get(arguments, "choices"));
    situ_branch_options options = {sizeof options,
                                   file,
                                   .settings = (const char *const *)settings,
                                   .choices = (const char *const *)choices,
                                   .record = model ? model->loaded.model->options.record : NULL,
                                   .has_time = true,
                                   .time = runs_time(json_object_get(arguments, "time"), situ_run_time(run)),
                                   .drops_options = true};
    situ_run_branch(run, &options, &branch);
    return keep(call, branch);
}

/* {run} gives {rules: [{rule, process}]}, at which it can stop. */
static json_t *list_rules(PageCall *call, json_t *arguments) {
    enum { MOST_RULES = 5000 };
    situ_run *run = runs_find(call, arguments);
    if (!run)
        return NULL;
    const Plan *plan = runs_replay(run)->whole;
    json_t *rules = json_array();
    for (const Process *process = plan->processes; process < plan->processes + plan->process_count; process++)
        for (const Step *step = process->steps; step < process->steps + process->step_count; step++)
            for (uint32_t i = 0;
                 step->executor && i < step->executor->rule_count && json_array_size(rules) < MOST_RULES; i++)
                json_array_append_new(rules, json_pack("{so so}", "rule", report_text(step->executor->rules[i]),
                                                       "process", report_text(process->path)));
    return json_pack("{so}", "rules", rules);
}

/* {run, path, time, depth} gives what `situ explain --format json` does. */
static json_t *explain(PageCall *call, json_t *arguments) {
    const char *path, *text;
    int depth;
    situ_run *run = runs_find(call, arguments);
    if (!run || !page_call_unpack(call, arguments, "{ss si}", "path", &path, "depth", &depth))
        return NULL;
    Time time = runs_time(json_object_get(arguments, "time"), situ_run_time(run));
    return situ_run_explain(run, path, time, (unsigned)depth, SITU_JSON, &text) == SITU_OK ? json_loads(text, 0, NULL)
                                                                                           : NULL;
}

const PageCallEntry run_calls[] = {
    {"run_start", IN_RUN_WORKER, start},
    {"run_advance", IN_RUN_WORKER, advance},
    {"run_whole", IN_RUN_WORKER, start_and_advance},
    {"run_account", IN_RUN_WORKER, give_account},
    {"run_check_files", IN_RUN_WORKER, check_files},
    {"run_answer", IN_RUN_WORKER, answer},
    {"run_override", IN_RUN_WORKER, override},
    {"run_branch", IN_RUN_WORKER, make_branch},
    {"run_rule_names", IN_RUN_WORKER, list_rules},
    {"run_explain", IN_RUN_WORKER, explain},
    {0},
};
