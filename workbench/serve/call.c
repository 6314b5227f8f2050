#include "workbench/serve/performing.h"

#include <string.h>

#include "base/confinement.h"
#include "base/trust.h"
#include "workbench/serve/project.h"

enum { MOST_MESSAGES = 1000 };

static json_t *messages;
static FILE *progress_output;

static json_t *first_error(void) {
    for (size_t i = 0; i < json_array_size(messages); i++) {
        json_t *message = json_array_get(messages, i);
        if (g_str_equal(page_call_string(message, "severity"), "error"))
            return json_object_get(message, "text");
    }
    return NULL;
}

static void add_message(G_GNUC_UNUSED void *context, Diagnostic diagnostic) {
    bool is_error = diagnostic.severity == SITU_ERROR;
    if (json_array_size(messages) >= MOST_MESSAGES && (!is_error || first_error()))
        return;
    const char *severity = is_error ? "error" : diagnostic.severity == SITU_WARNING ? "warning" : "note";
    json_t *message = json_pack("{ss so}", "severity", severity, "text", report_text(diagnostic.text));
    Location where = diagnostic.where;
    if (where.file)
        json_object_update_new(message, json_pack("{so si si}", "file", report_text(where.file), "line",
                                                  (int)where.line, "column", (int)where.column));
    json_array_append_new(messages, message);
}

static void take_message(void *context, const Message *message) {
    static const situ_severity severities[] = {
        [MESSAGE_ERROR] = SITU_ERROR, [MESSAGE_WARNING] = SITU_WARNING, [MESSAGE_NOTE] = SITU_NOTE};
    g_autofree char *text = g_strjoin("\n", message->text, message->cure, NULL);
    add_message(context, (Diagnostic){.severity = severities[message->kind], .text = text});
}

static void take_diagnostics(void *context, const Diagnostics *diagnostics) {
    diagnostics_visit(diagnostics, add_message, context);
}

static EngineHost host = {.message = take_message, .diagnostics = take_diagnostics};
static PageCall the_call = {.host = &host};

void performing_begin(Worker *worker, FILE *output) {
    host = *worker_host(worker);
    host.message = take_message;
    host.diagnostics = take_diagnostics;
    the_call.worker = worker;
    progress_output = output;
    trust_begin_asking();
}

json_t *page_call_fail(PageCall *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    host_fail(call->host, SITU_BAD_INPUT, "%s", text);
    return NULL;
}

bool page_call_unpack(PageCall *call, json_t *arguments, const char *format, ...) {
    json_error_t error;
    va_list targets;
    va_start(targets, format);
    bool sound = json_vunpack_ex(arguments, &error, 0, format, targets) == 0;
    va_end(targets);
    if (!sound)
        page_call_fail(call, "the call has a wrong argument: %s", error.text);
    return sound;
}

bool page_call_allows(PageCall *call, const char *file) {
    g_autofree char *why = NULL;
    if (confinement_holds(file, &why))
        return true;
    page_call_fail(call, "cannot use '%s': %s", file, why);
    return false;
}

/* Takes the object. */
static char *line_of(json_t *object) {
    g_autofree char *text = json_dumps(object, JSON_COMPACT);
    json_decref(object);
    return g_strconcat(text ? text : "{\"error\":\"the answer cannot be written as JSON\"}", "\n", NULL);
}

void page_call_progress(G_GNUC_UNUSED PageCall *call, json_t *progress) {
    g_autofree char *line = line_of(json_pack("{so?}", "progress", progress));
    if (progress_output) {
        fputs(line, progress_output);
        fflush(progress_output);
    }
}

char *performing_refusal(const char *cause) { return line_of(json_pack("{so}", "error", report_text(cause))); }

/* Takes the texts. */
static json_t *list_of(char **texts) {
    json_t *list = json_array();
    for (char **text = texts; *text; text++)
        json_array_append_new(list, report_text(*text));
    g_strfreev(texts);
    return list;
}

/* Says of each edit which version of its file it was made from, so that the page lays it over no other. */
static void note_versions(json_t *edits, int64_t began) {
    for (size_t i = 0; i < json_array_size(edits); i++) {
        json_t *edit = json_array_get(edits, i);
        const char *file = page_call_string(edit, "file");
        if (!file || !confinement_holds(file, NULL))
            continue;
        g_autofree char *version = project_changed_since(file, began) ? g_strdup("unknown") : project_version(file);
        json_object_set_new(edit, "version", report_text(version));
    }
}

/* Of an edit of several files, such as a rename, no part may be saved without the rest. */
static bool may_save_all(json_t *edits) {
    for (size_t i = 0; i < json_array_size(edits); i++) {
        const char *file = page_call_string(json_array_get(edits, i), "file");
        if (file && project_is_read_only(file))
            return page_call_fail(&the_call, "cannot change '%s': it or its folder is read-only", file);
    }
    return true;
}

static json_t *answer_to(const PageCallEntry *entry, const char *body, size_t size) {
    json_error_t error;
    json_auto_t *arguments = json_loadb(body, size, 0, &error);
    if (!json_is_object(arguments))
        return page_call_fail(&the_call, "a call takes a JSON object: %s", arguments ? "this is a list" : error.text);
    int64_t began = g_get_real_time();
    json_auto_t *answer = entry->function(&the_call, arguments);
    note_versions(json_object_get(answer, "edits"), began);
    return may_save_all(json_object_get(answer, "edits")) ? json_incref(answer) : NULL;
}

char *performing_call(const PageCallEntry *entry, const char *body, size_t size) {
    messages = json_array();
    json_t *answer = answer_to(entry, body, size);
    json_t *error = answer ? NULL : first_error() ? json_incref(first_error()) : json_string("the call was stopped");
    json_t *reply = json_pack("{so* so* so so so}", "answer", answer, "error", error, "messages", messages, "read",
                              list_of(confinement_take_read()), "untrusted", list_of(trust_take_questions()));
    messages = NULL;
    return line_of(reply);
}
