#include "workbench/serve/http.h"

#include <dlfcn.h>
#include <glib-unix.h>
#include <microhttpd.h>
#include <string.h>

#include "workbench/cli/command.h"
#include "workbench/serve/call_table.h"
#include "workbench/serve/performing.h"
#include "workbench/serve/places.h"
#include "workbench/serve/static_page.h"

#define CALL_PREFIX "/api/"
#define CONTENT_POLICY                                                                                                 \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data: blob:; connect-src 'self'; "               \
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
enum { LARGEST_REQUEST = 64 << 20, BLOCK_SIZE = 1 << 16, CONNECTION_MEMORY = 1 << 18, IDLE_SECONDS = 120 };

/* The library brings GnuTLS with it, which would slow the start of every command, so it is loaded only here. */
// clang-format off
#define FUNCTIONS(X) \
    X(start_daemon) X(stop_daemon) X(run) X(get_timeout) X(get_daemon_info) X(lookup_connection_value) \
    X(create_response_from_buffer) X(create_response_from_callback) X(add_response_header) X(queue_response) \
    X(destroy_response) X(suspend_connection) X(resume_connection)
// clang-format on
#define X(name) __typeof__(MHD_##name) *(name);
static struct { FUNCTIONS(X) } mhd;
#undef X

/* One call, from its request to the end of its reply. */
typedef struct {
    struct MHD_Connection *connection;
    const PageCallEntry *entry;
    GString *arguments, *reply;
    size_t sent;
    bool is_suspended, is_whole;
} Exchange;

static struct {
    struct MHD_Daemon *daemon;
    Gate gate;
    const PageCallEntry *own_calls;
    GList *exchanges; /* those that wait for a worker */
    guint watch, timer, next_run;
} http;

static bool load_library(void) {
    void *library = dlopen("libmicrohttpd.so.12", RTLD_LAZY | RTLD_LOCAL);
    bool whole = library;
#define X(name) whole = whole && (mhd.name = dlsym(library, "MHD_" #name));
    FUNCTIONS(X)
#undef X
    return whole || !command_fail(STATUS_FAILED, "cannot load libmicrohttpd: %s", dlerror());
}

static void run_soon(void);

static void run_daemon(void) {
    MHD_UNSIGNED_LONG_LONG wait = 0;
    mhd.run(http.daemon);
    if (mhd.get_timeout(http.daemon, &wait) == MHD_YES && wait == 0)
        run_soon();
}

static gboolean run_when_idle(G_GNUC_UNUSED void *data) {
    http.next_run = 0;
    run_daemon();
    return G_SOURCE_REMOVE;
}

static void run_soon(void) { http.next_run = http.next_run ? http.next_run : g_idle_add(run_when_idle, NULL); }

static gboolean run_when_ready(G_GNUC_UNUSED int file, G_GNUC_UNUSED GIOCondition condition, G_GNUC_UNUSED void *data) {
    run_daemon();
    return G_SOURCE_CONTINUE;
}

static void add_to_reply(void *caller, const char *line, size_t size, bool is_last) {
    Exchange *exchange = caller;
    g_string_append_len(exchange->reply, line, (gssize)size);
    exchange->is_whole |= is_last;
    if (exchange->is_suspended) {
        exchange->is_suspended = false;
        mhd.resume_connection(exchange->connection);
        run_soon();
    }
}

/* Only a write shows that a tab has closed, so a call that takes long gets an empty line now and then. */
static gboolean probe_callers(G_GNUC_UNUSED void *data) {
    for (GList *link = http.exchanges; link; link = link->next)
        if (((Exchange *)link->data)->is_suspended)
            add_to_reply(link->data, "\n", 1, false);
    run_soon();
    return G_SOURCE_CONTINUE;
}

static ssize_t give_reply(void *data, G_GNUC_UNUSED uint64_t position, char *buffer, size_t room) {
    Exchange *exchange = data;
    size_t size = MIN(room, exchange->reply->len - exchange->sent);
    memcpy(buffer, exchange->reply->str + exchange->sent, size);
    exchange->sent += size;
    if (size)
        return (ssize_t)size;
    if (exchange->is_whole)
        return MHD_CONTENT_READER_END_OF_STREAM;
    g_string_truncate(exchange->reply, exchange->sent = 0);
    exchange->is_suspended = true;
    mhd.suspend_connection(exchange->connection);
    return 0;
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                               struct MHD_Response *response) {
    const char *const headers[][2] = {{"Content-Type", type},
                                      {"Content-Security-Policy", CONTENT_POLICY},
                                      {"X-Content-Type-Options", "nosniff"},
                                      {"Cross-Origin-Resource-Policy", "same-origin"},
                                      {"Cross-Origin-Opener-Policy", "same-origin"},
                                      {"Referrer-Policy", "same-origin"},
                                      {"Cache-Control", "no-store"}};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        mhd.add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = mhd.queue_response(connection, status, response);
    mhd.destroy_response(response);
    return result;
}

/* Takes the line. */
static enum MHD_Result respond_with_line(struct MHD_Connection *connection, unsigned status, char *line) {
    return respond(connection, status, "application/json",
                   mhd.create_response_from_buffer(strlen(line), line, MHD_RESPMEM_MUST_FREE));
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *cause) {
    return respond_with_line(connection, status, performing_refusal(cause));
}

static const char *header(struct MHD_Connection *connection, const char *name) {
    return mhd.lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static const PageCallEntry *find_call(const char *address) {
    if (!g_str_has_prefix(address, CALL_PREFIX))
        return NULL;
    const char *name = address + strlen(CALL_PREFIX);
    for (const PageCallEntry *entry = http.own_calls; entry->name; entry++)
        if (g_str_equal(entry->name, name))
            return entry;
    return call_table_find(name);
}

/* With the headers alone, so that nothing is read from a stranger. */
static enum MHD_Result begin_request(struct MHD_Connection *connection, const char *address, const char *method,
                                     void **state) {
    const StaticFile *file = g_str_equal(method, "GET") ? static_page_find(address) : NULL;
    if (file)
        return respond(connection, MHD_HTTP_OK, file->type,
                       mhd.create_response_from_buffer(strlen(file->text), (void *)file->text, MHD_RESPMEM_PERSISTENT));
    const char *refusal = gate_refusal(&http.gate, header(connection, "Host"), header(connection, "Origin"),
                                       header(connection, GATE_TOKEN_HEADER));
    if (refusal)
        return refuse(connection, MHD_HTTP_FORBIDDEN, refusal);
    const PageCallEntry *entry = g_str_equal(method, "POST") ? find_call(address) : NULL;
    if (!entry) {
        g_autofree char *cause = g_strdup_printf("there is no call %s %s", method, address);
        return refuse(connection, MHD_HTTP_NOT_FOUND, cause);
    }
    const char *length = header(connection, "Content-Length");
    if (header(connection, "Transfer-Encoding") ||
        !g_ascii_string_to_unsigned(length ? length : "", 10, 0, LARGEST_REQUEST, NULL, NULL))
        return refuse(connection, MHD_HTTP_CONTENT_TOO_LARGE, "a call must state its length, of at most 64 MiB");
    Exchange *exchange = *state = g_new(Exchange, 1);
    *exchange = (Exchange){connection, entry, .arguments = g_string_new(NULL), .reply = g_string_new(NULL)};
    return MHD_YES;
}

static enum MHD_Result make_call(Exchange *exchange) {
    struct MHD_Connection *connection = exchange->connection;
    const GString *arguments = exchange->arguments;
    if (exchange->entry->place == IN_SERVER)
        return respond_with_line(connection, MHD_HTTP_OK,
                                 performing_call(exchange->entry, arguments->str, arguments->len));
    http.exchanges = g_list_prepend(http.exchanges, exchange);
    places_submit(exchange->entry, arguments, header(connection, "Situ-Call"), add_to_reply, exchange);
    return respond(connection, MHD_HTTP_OK, "application/x-ndjson",
                   mhd.create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE, give_reply, exchange, NULL));
}

static enum MHD_Result take_request(G_GNUC_UNUSED void *data, struct MHD_Connection *connection, const char *address,
                                    const char *method, G_GNUC_UNUSED const char *version, const char *upload,
                                    size_t *size, void **state) {
    Exchange *exchange = *state;
    if (!exchange)
        return begin_request(connection, address, method, state);
    if (!*size)
        return make_call(exchange);
    g_string_append_len(exchange->arguments, upload, (gssize)*size);
    *size = 0;
    return MHD_YES;
}

static void end_request(G_GNUC_UNUSED void *data, G_GNUC_UNUSED struct MHD_Connection *connection, void **state,
                        G_GNUC_UNUSED enum MHD_RequestTerminationCode code) {
    Exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    places_forget(exchange);
    http.exchanges = g_list_remove(http.exchanges, exchange);
    g_string_free(exchange->arguments, true);
    g_string_free(exchange->reply, true);
    g_free(exchange);
}

/* No address here needs an escape, and the library would cut one short at %00. */
static size_t keep_escapes(G_GNUC_UNUSED void *data, G_GNUC_UNUSED struct MHD_Connection *connection, char *text) {
    return strlen(text);
}

bool http_start(int listener, Gate gate, const PageCallEntry *own_calls) {
    if (!load_library())
        return false;
    http.gate = gate;
    http.own_calls = own_calls;
    http.daemon = mhd.start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, take_request, NULL,
                                   MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL,
                                   MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
                                   (size_t)CONNECTION_MEMORY, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
                                   MHD_OPTION_END);
    if (!http.daemon)
        return !command_fail(STATUS_FAILED, "cannot start the server");
    int events = mhd.get_daemon_info(http.daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    http.watch = g_unix_fd_add(events, G_IO_IN, run_when_ready, NULL);
    http.timer = g_timeout_add(500, probe_callers, NULL);
    return true;
}

void http_stop(void) {
    mhd.run(http.daemon);
    mhd.stop_daemon(http.daemon);
    g_clear_handle_id(&http.watch, g_source_remove);
    g_clear_handle_id(&http.timer, g_source_remove);
    g_clear_handle_id(&http.next_run, g_source_remove);
}
