/* situ explain */
#include <string.h>

#include "engine/explain/verdict.h"
#include "workbench/cli/command.h"
#include "workbench/workers/supervisor.h"

enum { MOST_DEPTH = 1000 };

typedef struct {
    const char *store, *path, *time, *rule, *process;
    int64_t run;
    uint64_t depth;
    bool as_json, is_brief;
} Subject;

/* To g_free(). */
static char *tell_of_value(Inquiry *inquiry, const Subject *subject, Time time, ExitStatus *status) {
    const Reason *reason;
    if ((*status = inquiry_ask(inquiry, subject->path, time, subject->depth, &reason)) != STATUS_DONE)
        return NULL;
    return subject->as_json ? reason_json(reason, time)
                            : reason_text(reason, time, subject->is_brief ? "--depth 3" : NULL);
}

static char *tell_of_rules(Inquiry *inquiry, const Subject *subject, Time time, ExitStatus *status) {
    const RuleVerdict *verdict;
    if ((*status = verdict_find(inquiry, subject->rule, subject->process, time, &verdict)) != STATUS_DONE)
        return NULL;
    return subject->as_json ? verdict_json(verdict) : verdict_text(verdict, subject->is_brief ? "--depth 3" : NULL);
}

static int explain_subject(Worker *worker, void *context) {
    const Subject *subject = context;
    Store *store = command_open_store(subject->store, STORE_READ);
    Inquiry *inquiry = store ? inquiry_new(store, worker_host(worker), subject->run) : NULL;
    Time time;
    ExitStatus status = inquiry ? inquiry_read_time(inquiry, subject->time, &time) : STATUS_BAD_INPUT;
    g_autofree char *text =
        status == STATUS_DONE ? (subject->path ? tell_of_value : tell_of_rules)(inquiry, subject, time, &status) : NULL;
    if (text) {
        fputs(text, stdout);
        status = command_flush_output(status);
    }
    g_clear_pointer(&inquiry, inquiry_free);
    g_clear_pointer(&store, store_close);
    return status;
}

static ExitStatus explain(const Command *command, char **words) {
    g_autofree char *run = NULL, *depth = NULL, *format = NULL, *rule = NULL, *process = NULL;
    const GOptionEntry options[] = {
        {"run", 0, 0, G_OPTION_ARG_FILENAME, &run, "The run (default: the latest)", "N"},
        {"depth", 0, 0, G_OPTION_ARG_FILENAME, &depth,
         "Show all lines, to this many levels of inputs (default: 24 lines, of 3 levels)", "N"},
        {"rule", 0, 0, G_OPTION_ARG_FILENAME, &rule, "In place of PATH: tell whether this rule fired, and why", "NAME"},
        {"process", 0, 0, G_OPTION_ARG_FILENAME, &process,
         "The process whose rule is meant; with no --rule, all its rules", "PATH"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format, "As text (the default) or json", "FORMAT"},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status;
    if (!command_parse(command, words, options, &status))
        return status;
    bool is_of_rules = rule || process;
    if (is_of_rules == (words[2] != NULL))
        return command_fail(STATUS_BAD_INPUT,
                            "%s\nusage: situ explain STORE PATH TIME, or situ explain STORE --rule NAME TIME",
                            is_of_rules ? "--rule and --process take the place of PATH" : "too few arguments");
    Subject subject = {words[0],
                       is_of_rules ? NULL : words[1],
                       words[is_of_rules ? 1 : 2],
                       rule,
                       process,
                       .depth = INQUIRY_USUAL_DEPTH,
                       .as_json = g_strcmp0(format, "json") == 0,
                       .is_brief = !depth};
    if (format && !subject.as_json && strcmp(format, "text") != 0)
        return command_fail(STATUS_BAD_INPUT, "--format takes text or json, not '%s'", format);
    if (!command_parse_run(run, &subject.run) ||
        (depth && !command_parse_integer("--depth", depth, 0, MOST_DEPTH, &subject.depth)))
        return STATUS_BAD_INPUT;
    return supervise(explain_subject, &subject);
}

const Command explain_command = {
    .name = "explain",
    .operands = "STORE [PATH] TIME",
    .summary = "Show why a resource had its value at some time, or why a rule fired or did not",
    .details = "It works for resources that were not recorded, and needs none of the model's files or databases.",
    .least = 2,
    .most = 3,
    .replays = true,
    .run = explain,
};
