#include "workbench/run/pause.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/excerpt.h"
#include "model/answers.h"

enum { LINKS_AT_EACH_END = 20, POLL_MILLISECONDS = 100 };

char *pause_headline(const Plan *plan, Pause pause) {
    char time[TIME_TEXT_SIZE];
    return g_strdup_printf("'%s' has no value at %s", plan->resources[pause.chain[0].resource].path,
                           time_format(pause.time, time));
}

static void append_chain(GString *out, const Plan *plan, Pause pause) {
    for (size_t i = 0; i < pause.length; i++) {
        if (i == LINKS_AT_EACH_END && pause.length > 2 * LINKS_AT_EACH_END + 1) {
            g_string_append_printf(out, "  ... %zu more links ...\n", pause.length - 2 * LINKS_AT_EACH_END);
            i = pause.length - LINKS_AT_EACH_END;
        }
        Link link = pause.chain[i];
        g_string_append_printf(out, "  %s is needed by ", plan->resources[link.resource].path);
        if (link.process == NO_ID)
            g_string_append(out, "a window or lag that keeps its past, or by stop_when\n");
        else
            g_string_append_printf(out, "process %s\n", plan->processes[link.process].path);
    }
}

static void append_expectation(GString *out, const Resource *resource) {
    const ValueType *type = resource->type;
    char text[VALUE_TEXT_SIZE];
    g_string_append(out, "  expected: ");
    if (type->kind == VALUE_NUMBER)
        g_string_append_printf(out, *type->unit ? "a number in %s" : "a number with no unit%s", type->unit);
    else if (type->kind == VALUE_CATEGORY)
        for (uint32_t i = 0; i < type->word_count; i++)
            g_string_append_printf(out, "%s%s", i == 0 ? "one of " : ", ", type->words[i]);
    else
        g_string_append(out, type->kind == VALUE_FLAG ? "true or false" : "a date");
    if (type->kind == VALUE_NUMBER && isfinite(resource->low))
        g_string_append_printf(out, ", at least %s", value_format_number(resource->low, text));
    if (type->kind == VALUE_NUMBER && isfinite(resource->high))
        g_string_append_printf(out, ", at most %s", value_format_number(resource->high, text));
    Duration lasts = resource->series ? resource->series->lasts : resource->lasts;
    if (resource->answers_last || lasts.micros == TIME_NEVER)
        g_string_append(out, "; it lasts until it is replaced\n");
    else if (lasts.micros == 1)
        g_string_append(out, "; it lasts for this instant\n");
    else
        g_string_append_printf(out, "; it lasts %s\n", duration_format(lasts, text));
}

static void append_last_value(GString *out, const ValueType *type, Reading last, Time missing_at) {
    char value[VALUE_TEXT_SIZE], time[TIME_TEXT_SIZE];
    if (last.origin == ORIGIN_NONE)
        g_string_append(out, "  last known value: none\n");
    else
        g_string_append_printf(out, "  %s: %s%s%s, from %s\n",
                               last.written > missing_at ? "latest value, after the gap" : "last known value",
                               value_format(type, last.value, value), *type->unit ? " " : "", type->unit,
                               last.written == TIME_NONE ? "initial" : time_format(last.written, time));
}

void pause_print(const Replay *replay) {
    Pause pause = run_pause(replay->run);
    const Resource *missing = &replay->plan->resources[pause.chain[0].resource];
    g_autofree char *headline = pause_headline(replay->plan, pause);
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_append_printf(out, "situ: paused: %s\n", headline);
    if (missing->ask) {
        g_string_append(out, "  ");
        excerpt_append_text(out, missing->ask);
        g_string_append_c(out, '\n');
    }
    append_chain(out, replay->plan, pause);
    append_expectation(out, missing);
    append_last_value(out, missing->type, run_read(replay->run, pause.chain[0].resource), pause.time);
    fputs(out->str, stderr);
}

/* Cuts the text at the last `keyword`, and gives what followed; or NULL. */
static const char *cut_clause(char *text, const char *keyword) {
    char *clause = g_strrstr(text, keyword);
    if (!clause)
        return NULL;
    *clause = '\0';
    return g_strstrip(clause + strlen(keyword));
}

static char *parse_validity(const Plan *plan, const char *length, const char *until, Answer *answer) {
    Time end;
    char time[TIME_TEXT_SIZE];
    if (length && until)
        return g_strdup("give either 'for' or 'until', not both");
    if (until && !(time_parse(until, plan->zone, &end) && end > answer->time))
        return g_strdup_printf("'until' takes a time after %s, not '%s'", time_format(answer->time, time), until);
    if (until)
        answer->lasts = (Duration){.micros = end - answer->time};
    else if (g_strcmp0(length, "now") == 0)
        answer->lasts = (Duration){.micros = 1};
    else if (g_strcmp0(length, "ever") == 0)
        answer->lasts = (Duration){.micros = TIME_NEVER};
    else if (length && !(duration_parse(length, &answer->lasts) && duration_mean_micros(answer->lasts) > 0))
        return g_strdup_printf("'for' takes a duration such as 7d, or 'now' or 'ever', not '%s'", length);
    return NULL;
}

bool pause_parse_answer(Model *model, const char *text, Answer *answer, char **why) {
    const Plan *plan = &model->plan;
    g_autofree char *copy = g_strdup(text);
    char *value = strchr(copy, '=');
    if (value) {
        *value++ = '\0';
        if ((answer->resource = answers_find_resource(model, g_strstrip(copy), why)) == NO_ID)
            return false;
    } else if (answer->resource == NO_ID) {
        *why = g_strdup("an answer is written PATH=VALUE");
        return false;
    } else {
        value = copy;
    }
    const char *until = cut_clause(value, " until "), *length = cut_clause(value, " for ");
    const char *at = cut_clause(value, " at ");
    if (at && !(time_parse(at, plan->zone, &answer->time) && answer->time < plan->end))
        *why = g_strdup_printf("'at' takes a time before the end of the run, not '%s'", at);
    else
        *why = parse_validity(plan, length, until, answer);
    return !*why && answers_parse_value(model, answer->resource, g_strstrip(value), &answer->value, why);
}

/* A job in the background would only be stopped by reading. */
static bool has_terminal(void) {
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return isatty(STDIN_FILENO) && isatty(STDERR_FILENO) && (foreground <= 0 || foreground == getpgrp());
}

/* Unbuffered, so that an interrupt is seen while it waits. */
static bool read_line(const Worker *worker, GString *line) {
    while (!worker_is_interrupted(worker)) {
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

bool pause_ask(const Replay *replay, Answer *answer) {
    if (!has_terminal())
        return false;
    Pause pause = run_pause(replay->run);
    fputs("Type the value, with or without a unit. Add 'for 7d', 'for now' or 'until DATE' to say how long it lasts.\n"
          "Ctrl-D saves the run and leaves.\n",
          stderr);
    for (;;) {
        *answer = (Answer){.time = pause.time, .resource = pause.chain[0].resource};
        fprintf(stderr, "%s> ", replay->plan->resources[answer->resource].path);
        g_autoptr(GString) line = g_string_new(NULL);
        g_autofree char *why = NULL;
        if (!read_line(replay->worker, line)) {
            fputc('\n', stderr);
            return false;
        }
        if (!*g_strstrip(line->str))
            continue;
        if (pause_parse_answer(replay->loaded.model, line->str, answer, &why))
            return true;
        command_fail(STATUS_BAD_INPUT, "%s", why);
    }
}
