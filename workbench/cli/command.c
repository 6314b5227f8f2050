#include "workbench/cli/command.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/secrets.h"
#include "base/trust.h"
#include "base/words.h"

bool command_wants_colour(FILE *stream) {
    const char *refusal = g_getenv("NO_COLOR");
    return isatty(fileno(stream)) && !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

G_GNUC_PRINTF(3, 0) static void report(const char *label, const char *colour, const char *format, va_list arguments) {
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_autofree char *shown = secrets_strip(message);
    bool coloured = command_wants_colour(stderr);
    fprintf(stderr, "situ: %s%s:%s %s\n", coloured ? colour : "", label, coloured ? "\033[0m" : "", shown);
}

ExitStatus command_fail(ExitStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report("error", "\033[1;31m", format, arguments);
    va_end(arguments);
    return status;
}

ExitStatus command_fail_store(ExitStatus status, const Store *store) {
    return command_fail(status, "%s", store_error(store));
}

void command_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report("warning", "\033[1;35m", format, arguments);
    va_end(arguments);
}

static void print_message(void *context, const Message *message) {
    (void)context;
    if (message->kind == MESSAGE_NOTE)
        fprintf(stderr, "%s\n", message->text);
    else if (message->kind == MESSAGE_WARNING)
        command_warn("%s", message->text);
    else if (message->cure)
        command_fail(STATUS_FAILED, "%s\n  %s", message->text, message->cure);
    else
        command_fail(STATUS_FAILED, "%s", message->text);
}

static void print_diagnostics(void *context, const Diagnostics *diagnostics) {
    (void)context;
    g_autofree char *text = diagnostics_render(diagnostics, command_wants_colour(stderr));
    fputs(text, stderr);
}

const EngineHost *command_host(void) {
    static const EngineHost host = {.message = print_message, .diagnostics = print_diagnostics};
    return &host;
}

ExitStatus command_flush_output(ExitStatus status) {
    errno = 0;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    return command_fail(status == STATUS_DONE ? STATUS_FAILED : status, "cannot write to standard output%s%s",
                        errno ? ": " : "", errno ? g_strerror(errno) : "");
}

static char *spell_option(const GOptionEntry *option) {
    g_autofree char *brief = option->short_name ? g_strdup_printf("-%c, ", option->short_name) : g_strdup("    ");
    return g_strconcat(brief, "--", option->long_name, option->arg_description ? " " : NULL, option->arg_description,
                       NULL);
}

static void print_help(const Command *command, const GArray *options) {
    printf("usage: situ %s %s [OPTION...]\n\n%s\n\noptions:\n", command->name, command->operands, command->summary);
    int width = 0;
    for (guint i = 0; i < options->len; i++) {
        g_autofree char *spelling = spell_option(&g_array_index(options, GOptionEntry, i));
        width = MAX(width, (int)strlen(spelling));
    }
    for (guint i = 0; i < options->len; i++) {
        const GOptionEntry *option = &g_array_index(options, GOptionEntry, i);
        g_autofree char *spelling = spell_option(option);
        if (!(option->flags & G_OPTION_FLAG_HIDDEN))
            printf("  %-*s  %s\n", width, spelling, option->description);
    }
    if (command->details)
        printf("\n%s\n", command->details);
}

static void report_unknown_option(const Command *command, const char *word, const GArray *options) {
    g_autofree const char **names = g_new(const char *, options->len);
    for (guint i = 0; i < options->len; i++)
        names[i] = g_array_index(options, GOptionEntry, i).long_name;
    g_autofree char *option = g_strndup(word, strcspn(word, "="));
    const char *nearest = words_nearest(option + strspn(option, "-"), names, options->len);
    if (nearest)
        command_fail(STATUS_BAD_INPUT, "'situ %s' has no option '%s': did you mean '--%s'?", command->name, option,
                     nearest);
    else
        command_fail(STATUS_BAD_INPUT, "'situ %s' has no option '%s': see 'situ %s --help'", command->name, option,
                     command->name);
}

/* GOption leaves unknown options in place, for us to suggest a known one, and `--` with them. */
static bool take_operands(const Command *command, char **left, int count, const GArray *options, char **operands) {
    int taken = 0;
    bool in_options = true;
    for (int i = 0; i < count; i++) {
        if (in_options && strcmp(left[i], "--") == 0) {
            in_options = false;
        } else if (in_options && left[i][0] == '-' && left[i][1]) {
            report_unknown_option(command, left[i], options);
            return false;
        } else {
            operands[taken++] = left[i];
        }
    }
    operands[taken] = NULL;
    if (taken < command->least)
        command_fail(STATUS_BAD_INPUT, "too few arguments\nusage: situ %s %s [OPTION...]", command->name,
                     command->operands);
    else if (taken > command->most)
        command_fail(STATUS_BAD_INPUT, "unexpected argument '%s'\nusage: situ %s %s [OPTION...]",
                     operands[command->most], command->name, command->operands);
    return taken >= command->least && taken <= command->most;
}

/* The option that a word names with two dashes or, by mistake, one; or else that its first letter is short for. */
static const GOptionEntry *find_option(const GArray *options, const char *word, bool *by_letter) {
    g_autofree char *name = g_strndup(word + strspn(word, "-"), strcspn(word + strspn(word, "-"), "="));
    const GOptionEntry *found = NULL;
    for (const GOptionEntry *option = (const GOptionEntry *)options->data; *word == '-' && option->long_name;
         option++) {
        *by_letter = strcmp(name, option->long_name) != 0;
        if (!*by_letter)
            return option;
        found = word[1] && word[1] == option->short_name ? option : found;
    }
    return found;
}

/* GOption reads -j4 as -j -4, so such a word is cut in two. False if a long name has but one dash. */
static bool split_options(const Command *command, char **words, const GArray *options, GPtrArray *line) {
    for (; *words && strcmp(*words, "--") != 0; words++) {
        bool by_letter = false;
        const GOptionEntry *option = find_option(options, *words, &by_letter);
        if (option && !by_letter && (*words)[1] != '-')
            return !command_fail(STATUS_BAD_INPUT, "'situ %s' has no option '%s': did you mean '-%s'?", command->name,
                                 *words, *words);
        bool takes_value = option && option->arg != G_OPTION_ARG_NONE;
        if (takes_value && by_letter && (*words)[2]) {
            g_ptr_array_add(line, (char *)g_intern_string((char[]){'-', option->short_name, '\0'}));
            g_ptr_array_add(line, *words + 2 + ((*words)[2] == '='));
            continue;
        }
        g_ptr_array_add(line, *words);
        if (takes_value && !strchr(*words, '=') && words[1])
            g_ptr_array_add(line, *++words);
    }
    for (; *words; words++)
        g_ptr_array_add(line, *words);
    return true;
}

bool command_parse(const Command *command, char **words, const GOptionEntry *options, ExitStatus *status) {
    gboolean help = false, trust = false;
    g_autoptr(GArray) all = g_array_new(true, true, sizeof(GOptionEntry));
    for (; options && options->long_name; options++)
        g_array_append_vals(all, options, 1);
    const char *about_trust = "Let the store's modules run, whoever wrote them";
    if (command->replays)
        g_array_append_vals(all, &(GOptionEntry){"trust", 0, 0, G_OPTION_ARG_NONE, &trust, about_trust, NULL}, 1);
    g_array_append_vals(all, &(GOptionEntry){"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL}, 1);

    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_ignore_unknown_options(context, true);
    g_option_context_add_main_entries(context, (const GOptionEntry *)all->data, NULL);
    g_autoptr(GPtrArray) split = g_ptr_array_new_null_terminated(0, NULL, true);
    g_ptr_array_add(split, "situ");
    *status = STATUS_BAD_INPUT;
    if (!split_options(command, words, all, split))
        return false;

    int count = (int)split->len;
    char **line = (char **)split->pdata;
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &count, &line, &error)) {
        error->message[0] = g_ascii_tolower(error->message[0]);
        command_fail(STATUS_BAD_INPUT, "%s: see 'situ %s --help'", error->message, command->name);
        return false;
    }
    if (help)
        print_help(command, all);
    else if (!take_operands(command, line + 1, count - 1, all, words))
        return false;
    trust_begin(trust);
    *status = STATUS_DONE;
    return !help;
}

Store *command_open_store(const char *path, StoreAccess access) {
    return host_open_store(command_host(), path, access);
}

bool command_parse_integer(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *integer) {
    if (g_ascii_string_to_unsigned(text, 10, least, most, integer, NULL))
        return true;
    command_fail(STATUS_BAD_INPUT,
                 "%s takes a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT ", not '%s'", option, least,
                 most, text);
    return false;
}

bool command_parse_run(const char *text, int64_t *run) {
    uint64_t number = 0;
    bool sound = !text || command_parse_integer("--run", text, 1, G_MAXINT32, &number);
    *run = (int64_t)number;
    return sound;
}

bool command_parse_every(const char *text, Duration *period) {
    if (duration_parse(text, period) && (period->months > 0 || (!period->months && period->micros > 0)))
        return true;
    command_fail(STATUS_BAD_INPUT, "--every takes a positive period such as 6h, 1d, 1mo or 1yr, not '%s'", text);
    return false;
}
