/* A call goes to a worker as a line of its size and name, and then its arguments. The reply comes back as it is sent
 * on to the page, so the server never parses what a worker writes. */
#include "workbench/serve/places.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "workbench/serve/call_table.h"
#include "workbench/serve/performing.h"

enum { LOOKS_AFTER_CANCEL = 2000 / SUPERVISOR_LOOK_MILLISECONDS, READ_SIZE = 1 << 16 };

typedef struct {
    GString *request;
    size_t sent;
    char *id;
    ReplyHandler handler;
    void *caller; /* NULL once it has gone */
    bool is_cancelled;
    int looks; /* since it was cancelled */
} QueuedCall;

typedef struct {
    GQueue waiting;
    QueuedCall *current;
    GString *unfinished; /* the start of a line */
    char *last_loss;
    int losses;
    int socket, its_socket;
    guint reading, writing;
    bool is_alive;
} WorkerPlace;

static WorkerPlace places[PLACE_COUNT];
static Supervisor *supervisor;
static int first_private;
static guint looking;

/* The worker's side. */
static int do_calls(Worker *worker, void *context) {
    const WorkerPlace *place = context;
    dup3(place->its_socket, first_private, O_CLOEXEC);
    closefrom(first_private + 1);
    FILE *input = fdopen(first_private, "r"), *output = fdopen(fcntl(first_private, F_DUPFD_CLOEXEC, 0), "w");
    performing_begin(worker, output);
    char head[256];
    while (fgets(head, sizeof head, input)) {
        char *name = NULL;
        size_t size = g_ascii_strtoull(g_strchomp(head), &name, 10);
        g_autofree char *arguments = g_malloc(size + 1);
        if (fread(arguments, 1, size, input) != size)
            break;
        g_autofree char *reply = performing_call(call_table_find(name + 1), arguments, size);
        worker_rest(worker);
        fputs(reply, output);
        fflush(output);
    }
    _exit(0); /* the server has ended */
}

static void free_call(void *data) {
    QueuedCall *call = data;
    g_string_free(call->request, true);
    g_free(call->id);
    g_free(call);
}

static void refuse(QueuedCall *call, const char *cause) {
    g_autofree char *line = performing_refusal(cause);
    if (call->caller)
        call->handler(call->caller, line, strlen(line), true);
    free_call(call);
}

static gboolean look(G_GNUC_UNUSED void *data) {
    bool is_busy = false;
    supervisor_look(supervisor);
    for (WorkerPlace *place = places; place < places + PLACE_COUNT; place++) {
        is_busy |= place->current != NULL;
        if (place->current && place->current->is_cancelled && ++place->current->looks == LOOKS_AFTER_CANCEL)
            supervisor_kill(supervisor, place);
    }
    looking = is_busy ? looking : 0;
    return is_busy;
}

static gboolean send_request(int socket, G_GNUC_UNUSED GIOCondition condition, void *data) {
    WorkerPlace *place = data;
    QueuedCall *call = place->current;
    ssize_t count =
        send(socket, call->request->str + call->sent, call->request->len - call->sent, MSG_DONTWAIT | MSG_NOSIGNAL);
    call->sent += (size_t)MAX(count, 0);
    if (call->sent < call->request->len && (count >= 0 || errno == EAGAIN))
        return G_SOURCE_CONTINUE;
    place->writing = 0;
    return G_SOURCE_REMOVE;
}

static gboolean receive_reply(int socket, GIOCondition condition, void *data);

static bool start_worker(WorkerPlace *place) {
    int ends[2];
    if (!supervisor || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    place->socket = ends[0];
    place->its_socket = ends[1];
    place->is_alive = supervisor_start(supervisor, do_calls, place);
    close(place->its_socket);
    if (!place->is_alive) {
        close(place->socket);
        return false;
    }
    place->unfinished = g_string_new(NULL);
    place->reading = g_unix_fd_add(place->socket, G_IO_IN, receive_reply, place);
    return true;
}

static void start_next(WorkerPlace *place) {
    while (!place->current && place->waiting.length) {
        QueuedCall *call = g_queue_pop_head(&place->waiting);
        if (!place->is_alive && !start_worker(place)) {
            refuse(call, "cannot start a worker process");
            continue;
        }
        place->current = call;
        place->writing = g_unix_fd_add(place->socket, G_IO_OUT, send_request, place);
        looking = looking ? looking : g_timeout_add(SUPERVISOR_LOOK_MILLISECONDS, look, NULL);
    }
}

static void pass_line(WorkerPlace *place) {
    QueuedCall *call = place->current;
    bool is_last = !g_str_has_prefix(place->unfinished->str, PROGRESS_START);
    if (call && call->caller)
        call->handler(call->caller, place->unfinished->str, place->unfinished->len, is_last);
    g_string_truncate(place->unfinished, 0);
    if (!call || !is_last)
        return;
    g_clear_handle_id(&place->writing, g_source_remove);
    g_clear_pointer(&place->current, free_call);
    supervisor_set_interrupted(supervisor, place, false);
    start_next(place);
}

static gboolean receive_reply(int socket, G_GNUC_UNUSED GIOCondition condition, void *data) {
    WorkerPlace *place = data;
    char part[READ_SIZE];
    ssize_t count = recv(socket, part, sizeof part, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN)) {
        place->reading = 0;
        return G_SOURCE_REMOVE;
    }
    for (const char *rest = part, *end = part + MAX(count, 0); rest < end;) {
        const char *feed = memchr(rest, '\n', (size_t)(end - rest)), *next = feed ? feed + 1 : end;
        g_string_append_len(place->unfinished, rest, next - rest);
        if (feed)
            pass_line(place);
        rest = next;
    }
    return G_SOURCE_CONTINUE;
}

static void close_worker(WorkerPlace *place) {
    g_clear_handle_id(&place->reading, g_source_remove);
    g_clear_handle_id(&place->writing, g_source_remove);
    g_string_free(g_steal_pointer(&place->unfinished), true);
    close(place->socket);
    place->is_alive = false;
}

void places_reap(void) {
    for (Verdict verdict; supervisor_wait(supervisor, 0, &verdict);) {
        WorkerPlace *place = verdict.context;
        close_worker(place);
        place->losses++;
        g_free(place->last_loss);
        place->last_loss = verdict.cause ? verdict.cause : g_strdup("the work was stopped by force");
        if (place->current)
            refuse(g_steal_pointer(&place->current), place->last_loss);
        start_next(place);
    }
}

void places_submit(const PageCallEntry *entry, const GString *arguments, const char *id, ReplyHandler handler,
                   void *caller) {
    QueuedCall *call = g_new(QueuedCall, 1);
    *call = (QueuedCall){.request = g_string_new(NULL), .id = g_strdup(id), .handler = handler, .caller = caller};
    g_string_printf(call->request, "%zu %s\n", arguments->len, entry->name);
    g_string_append_len(call->request, arguments->str, (gssize)arguments->len);
    g_queue_push_tail(&places[entry->place].waiting, call);
    start_next(&places[entry->place]);
}

/* Whether it is the call that is sought. One that is found by its caller loses that. */
static bool pick(QueuedCall *call, const char *id, const void *caller) {
    if (id || call->caller != caller)
        return id && g_strcmp0(call->id, id) == 0;
    call->caller = NULL;
    return true;
}

static void cancel(const char *id, const void *caller) {
    for (WorkerPlace *place = places; place < places + PLACE_COUNT; place++) {
        if (place->current && pick(place->current, id, caller)) {
            place->current->is_cancelled = true;
            supervisor_set_interrupted(supervisor, place, true);
        }
        for (GList *link = place->waiting.head; link; link = link->next)
            if (pick(link->data, id, caller)) {
                refuse(link->data, "the call was cancelled");
                g_queue_delete_link(&place->waiting, link);
                break;
            }
    }
}

void places_cancel(const char *id) { cancel(id, NULL); }

void places_forget(const void *caller) { cancel(NULL, caller); }

json_t *places_losses(void) {
    json_t *losses = json_array();
    for (CallPlace i = IN_CHECK_WORKER; i < PLACE_COUNT; i++)
        json_array_append_new(losses, json_pack("{ss si so}", "place", call_place_name(i), "count", places[i].losses,
                                                "why", report_text(places[i].last_loss)));
    return losses;
}

void places_begin(Supervisor *its_supervisor, int first) {
    supervisor = its_supervisor;
    first_private = first;
}

void places_end(void) {
    supervisor = NULL;
    g_clear_handle_id(&looking, g_source_remove);
    for (WorkerPlace *place = places; place < places + PLACE_COUNT; place++) {
        if (place->current)
            refuse(g_steal_pointer(&place->current), "the server has ended");
        while (place->waiting.length)
            refuse(g_queue_pop_head(&place->waiting), "the server has ended");
        if (place->is_alive)
            close_worker(place);
        g_clear_pointer(&place->last_loss, g_free);
    }
}
