/* Starts studies and analyses for the page, into the store that the command would use; and tells what the model has for
 * them. */
#include <math.h>

#include "workbench/cli/request.h"
#include "workbench/serve/outline_model.h"
#include "workbench/serve/runs.h"

enum { MOST_LISTED = 200 };

/* What the page has asked for. A number that it left out is 0. */
typedef struct {
    situ_context *context;
    const char *kind, *model, *store, *method;
    const char *const *choices, *const *answer_files;
    json_int_t replicates, runs;
    int front, has_seed;
    uint64_t seed;
} StudyRequest;

static int show_progress(void *call, double done) {
    page_call_progress(call, json_pack("{so}", "done", isfinite(done) ? json_real(done) : json_null()));
    return host_is_interrupted(((PageCall *)call)->host);
}

/* Hands the messages of the library's last call on to the page. */
static void relay_messages(const PageCall *call) {
    static const MessageKind kinds[] = {
        [SITU_ERROR] = MESSAGE_ERROR, [SITU_WARNING] = MESSAGE_WARNING, [SITU_NOTE] = MESSAGE_NOTE};
    const situ_message *message = NULL;
    for (size_t i = 0; (message = situ_message_at(i)); i++) {
        g_autofree char *text = message->file && message->line
                                    ? g_strdup_printf("%s:%u: %s", message->file, message->line, message->text)
                                    : g_strdup(message->text);
        call->host->message(call->host->context, &(Message){.kind = kinds[message->severity], .text = text});
    }
}

/* Each of these gives the number of the run by which the result is found in the store, or 0. */
static int64_t start_study(const StudyRequest *request) {
    situ_compare_options options = {sizeof options,
                                    .choices = request->choices,
                                    .answer_files = request->answer_files,
                                    .has_seed = request->has_seed,
                                    .seed = request->seed,
                                    .replicates = (uint32_t)request->replicates,
                                    .store = request->store};
    situ_study *study = NULL;
    situ_compare(request->context, request->model, &options, &study);
    int64_t run = study ? situ_study_situation(study, 0)->run : 0;
    situ_study_free(study);
    return run;
}

static int64_t start_analysis(const StudyRequest *request) {
    situ_analysis_options options = {sizeof options,
                                     .choices = request->choices,
                                     .answer_files = request->answer_files,
                                     .has_seed = request->has_seed,
                                     .seed = request->seed,
                                     .method = request->method,
                                     .replicates = (uint32_t)request->replicates,
                                     .runs = (uint32_t)request->runs,
                                     .front = request->front,
                                     .store = request->store};
    situ_analysis *analysis = NULL;
    situ_analyse(request->context, request->kind, request->model, &options, &analysis);
    int64_t run = analysis ? situ_analysis_findings(analysis)->run : 0;
    situ_analysis_free(analysis);
    return run;
}

/* A run that pauses or fails has a report too. */
static int64_t start_run(const StudyRequest *request) {
    situ_load_options loading = {sizeof loading, .choices = request->choices};
    situ_run_options running = {sizeof running, .answer_files = request->answer_files, .store = request->store};
    situ_model *model = NULL;
    situ_run *run = NULL;
    bool is_stored = situ_model_load(request->context, request->model, &loading, &model) == SITU_OK &&
                     situ_run_new(model, &running, &run) == SITU_OK &&
                     situ_run_advance(run, SITU_NEVER) != SITU_INTERRUPTED;
    int64_t number = is_stored ? situ_run_number(run) : 0;
    situ_run_free(run);
    situ_model_free(model);
    return number;
}

static bool check_numbers(PageCall *call, StudyRequest *request, const char *seed) {
    if (MIN(request->replicates, request->runs) < 0 || MAX(request->replicates, request->runs) > UINT32_MAX)
        return page_call_fail(call, "the numbers of replicates and runs must be from 1 to %u", UINT32_MAX);
    guint64 number = 0;
    if (seed && !g_ascii_string_to_unsigned(seed, 10, 0, INT64_MAX, &number, NULL))
        return page_call_fail(call, "a seed is a whole number from 0 to %" G_GINT64_FORMAT, INT64_MAX);
    request->has_seed = seed != NULL;
    request->seed = number;
    return true;
}

/* {kind, choices, answers, replicates, runs, method, front, seed} gives {run}. `kind` is a command's name. */
static json_t *start(PageCall *call, json_t *arguments) {
    StudyRequest request = {0};
    const char *seed = NULL, *answers[2] = {NULL};
    if (!page_call_unpack(call, arguments, "{ss ss s?s s?s s?s s?I s?I s?b}", "model", &request.model, "kind",
                          &request.kind, "method", &request.method, "seed", &seed, "answers", answers, "replicates",
                          &request.replicates, "runs", &request.runs, "front", &request.front) ||
        !check_numbers(call, &request, seed))
        return NULL;
    g_autofree char *store = request_default_store(request.model);
    if (!page_call_allows(call, store) || (*answers && !page_call_allows(call, *answers)))
        return NULL;
    g_auto(GStrv) choices = runs_texts(json_object_get(arguments, "choices"));
    request.store = store;
    request.choices = (const char *const *)choices;
    request.answer_files = answers;
    int64_t run = 0;
    if (situ_context_new(&(situ_context_options){sizeof(situ_context_options), show_progress, call},
                         &request.context) == SITU_OK)
        run = g_str_equal(request.kind, "compare") ? start_study(&request)
              : g_str_equal(request.kind, "run")   ? start_run(&request)
                                                   : start_analysis(&request);
    relay_messages(call);
    situ_context_free(request.context);
    return run ? json_pack("{sI}", "run", (json_int_t)run) : NULL;
}

static json_t *describe_name(const char *name, Location where) {
    return json_pack("{so so si}", "name", report_text(name), "file", report_text(where.file), "line", (int)where.line);
}

static json_t *list_keys(const Node *map) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < MIN(node_key_count(map), MOST_LISTED); i++)
        json_array_append_new(list, describe_name(map->keys[i]->text, map->keys[i]->where));
    return list;
}

/* Gives {criteria, observations, vary, alternatives}, each a list of {name, file, line}, and the number of `draws`. */
static json_t *describe_keys(PageCall *call, json_t *arguments) {
    const Catalogue *catalogue = outline_model_get(call, arguments);
    if (!catalogue)
        return NULL;
    const Tree *tree = &catalogue->model->tree;
    json_t *alternatives = json_array();
    for (const Choice *choice = tree->choices; choice < tree->choices + MIN(tree->choice_count, MOST_LISTED); choice++)
        json_array_append_new(alternatives, describe_name(*choice->object ? choice->object : "model", choice->where));
    return json_pack("{so so so so si}", "criteria", list_keys(node_get(tree->root, "criteria")), "observations",
                     list_keys(node_get(tree->root, "observations")), "vary", list_keys(node_get(tree->root, "vary")),
                     "alternatives", alternatives, "draws", (int)catalogue->model->plan.draw_count);
}

const PageCallEntry decide_calls[] = {
    {"decide_keys", IN_CHECK_WORKER, describe_keys},
    {"decide_start", IN_STUDY_WORKER, start},
    {0},
};
