#include "workbench/cli/pause.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "engine/answers.h"
#include "engine/overrides.h"
#include "workbench/cli/command.h"

enum { POLL_MILLISECONDS = 100 };

/* A job in the background would only be stopped by reading. */
static bool has_terminal(void) {
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return isatty(STDIN_FILENO) && isatty(STDERR_FILENO) && (foreground <= 0 || foreground == getpgrp());
}

/* Unbuffered, so that an interrupt is seen while it waits. */
static bool read_line(const EngineHost *host, GString *line) {
    while (!host_is_interrupted(host)) {
        struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
        if (poll(&input, 1, POLL_MILLISECONDS) <= 0)
            continue;
        char byte;
        ssize_t count = read(STDIN_FILENO, &byte, 1);
        if (count == 1 && byte == '\n')
            return true;
        if (count == 1)
            g_string_append_c(line, byte);
        else if (count == 0 || (errno != EINTR && errno != EAGAIN))
            break;
    }
    return false;
}

/* What follows the word `override`, or NULL. */
static const char *after_keyword(const char *line) {
    line += g_str_has_prefix(line, "--") ? 2 : 0;
    return g_str_has_prefix(line, "override ") ? line + strlen("override ") : NULL;
}

/* `subject` is the path that counts where the text has none. */
static bool read_override(const Replay *replay, const char *subject, const char *typed, Reply *reply, char **why) {
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(typed), "'\"", ' '));
    g_autofree char *text = strchr(bare, '=') || !subject ? g_strdup(bare) : g_strconcat(subject, "=", bare, NULL);
    g_autoptr(GPtrArray) full = g_ptr_array_new_with_free_func(g_free);
    if (!overrides_read(replay->model, text, replay->stored.reached, full, why))
        return false;
    if (override_time(full->pdata[0]) < replay->stored.reached) {
        *why = g_strdup("that time has passed; leave with Ctrl-D, and make a branch with 'situ resume --override'");
        return false;
    }
    *reply = (Reply){g_strndup(text, strcspn(text, "=")), g_strdup(strchr(text, '=') + 1)};
    return true;
}

static bool read_reply(const Replay *replay, const char *subject, const char *line, Reply *reply, char **why) {
    const char *override = after_keyword(line);
    if (override || replay->stored.state != STATE_PAUSED)
        return read_override(replay, subject, override ? override : line, reply, why);
    Pause pause = run_pause(replay->run);
    Answer answer = {.time = pause.time, .resource = model_whole_id(replay->model, pause.chain[0].resource)};
    if (!answers_parse(replay->model, line, &answer, why))
        return false;
    *reply = (Reply){NULL, g_strdup(line)};
    return true;
}

/* The step of the rule set that has failed the run, or NULL. */
static const Step *find_failed_rules(const Replay *replay) {
    uint32_t id = run_failure(replay->run) ? run_failed_process(replay->run) : NO_ID;
    const Process *process = id == NO_ID ? NULL : &replay->plan->processes[id];
    g_autofree char *name = process ? g_strdup_printf("'%s'", process->path) : NULL;
    bool has_rules = process && process->steps->executor && process->steps->executor->rule_count;
    return has_rules && strstr(run_failure(replay->run), name) ? process->steps : NULL;
}

bool pause_ask(const Replay *replay, Reply *reply) {
    bool is_paused = replay->stored.state == STATE_PAUSED;
    const Step *rules = is_paused ? NULL : find_failed_rules(replay);
    if (!has_terminal() || (!is_paused && !rules))
        return false;
    uint32_t id = !rules                                          ? run_pause(replay->run).chain[0].resource
                  : rules->outputs.count == rules->also_count + 1 ? rules->outputs.items[0]
                                                                  : NO_ID;
    const char *subject = id == NO_ID ? NULL : replay->plan->resources[id].path;
    fprintf(
        stderr,
        "%s Add 'for 7d', 'for now' or 'until DATE' to say how long it lasts.\n%sCtrl-D saves the run and leaves.\n",
        is_paused ? "Type the value, with or without a unit."
        : subject ? "To override the rules, type the value."
                  : "To override the rules, type PATH=VALUE.",
        is_paused ? "'override PATH=VALUE' replaces a value that the model works out. " : "");
    for (;;) {
        fprintf(stderr, "%s> ", subject ? subject : "override");
        g_autoptr(GString) line = g_string_new(NULL);
        g_autofree char *why = NULL;
        if (!read_line(replay->host, line)) {
            fputc('\n', stderr);
            return false;
        }
        if (!*g_strstrip(line->str))
            continue;
        if (read_reply(replay, subject, line->str, reply, &why))
            return true;
        command_fail(STATUS_BAD_INPUT, "%s", why);
    }
}
