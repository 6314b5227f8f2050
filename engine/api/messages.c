#include "engine/api/messages.h"

#include "base/arena.h"

struct MessageList {
    Arena *arena;
    GString *text;
    GPtrArray *messages; /* of situ_message, in the arena */
};

static void free_list(void *data) {
    MessageList *list = data;
    arena_free(list->arena);
    g_string_free(list->text, TRUE);
    g_ptr_array_unref(list->messages);
    g_free(list);
}

static GPrivate current = G_PRIVATE_INIT(free_list);

MessageList *messages_clear(void) {
    MessageList *list = g_private_get(&current);
    if (!list) {
        list = g_memdup2(&(MessageList){arena_new(), g_string_new(NULL), g_ptr_array_new()}, sizeof *list);
        g_private_set(&current, list);
    }
    arena_clear(list->arena);
    g_string_truncate(list->text, 0);
    g_ptr_array_set_size(list->messages, 0);
    return list;
}

static void keep(void *context, Diagnostic diagnostic) {
    MessageList *list = context;
    situ_message message = {diagnostic.severity, arena_string(list->arena, diagnostic.where.file),
                            diagnostic.where.line, diagnostic.where.column, arena_string(list->arena, diagnostic.text)};
    g_ptr_array_add(list->messages, arena_copy(list->arena, &message, sizeof message));
}

void messages_add(MessageList *list, const Message *message) {
    static const struct {
        situ_severity severity;
        const char *heading;
    } kinds[] = {[MESSAGE_ERROR] = {SITU_ERROR, "situ: error: "},
                 [MESSAGE_WARNING] = {SITU_WARNING, "situ: warning: "},
                 [MESSAGE_NOTE] = {SITU_NOTE, ""}};
    g_autofree char *text = g_strjoin("\n  ", message->text, message->cure, NULL);
    g_string_append_printf(list->text, "%s%s\n", kinds[message->kind].heading, text);
    keep(list, (Diagnostic){.severity = kinds[message->kind].severity, .text = text});
}

void messages_add_diagnostics(MessageList *list, const Diagnostics *diagnostics) {
    g_autofree char *text = diagnostics_render(diagnostics, false);
    g_string_append(list->text, text);
    diagnostics_visit(diagnostics, keep, list);
}

const char *situ_messages(void) {
    const MessageList *list = g_private_get(&current);
    return list ? list->text->str : "";
}

const situ_message *situ_message_at(size_t index) {
    const MessageList *list = g_private_get(&current);
    return list && index < list->messages->len ? list->messages->pdata[index] : NULL;
}
