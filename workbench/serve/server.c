#include "workbench/serve/server.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/confinement.h"
#include "base/scratch.h"
#include "workbench/serve/call_table.h"
#include "workbench/serve/http.h"
#include "workbench/serve/places.h"

enum { FIRST_USUAL_PORT = 20000, USUAL_PORTS = 10000 };

static const char *first_model;

static json_t *describe_server(G_GNUC_UNUSED PageCall *call, G_GNUC_UNUSED json_t *arguments) {
    g_autofree char *folder = g_get_current_dir();
    return json_pack("{so so so so}", "folder", report_text(folder), "model", report_text(first_model), "places",
                     call_table_places(), "losses", places_losses());
}

static json_t *list_losses(G_GNUC_UNUSED PageCall *call, G_GNUC_UNUSED json_t *arguments) {
    return json_pack("{so}", "losses", places_losses());
}

static json_t *cancel_call(PageCall *call, json_t *arguments) {
    const char *id = NULL;
    if (!page_call_unpack(call, arguments, "{ss}", "id", &id))
        return NULL;
    places_cancel(id);
    return json_object();
}

static const PageCallEntry own_calls[] = {
    {"server", IN_SERVER, describe_server},
    {"losses", IN_SERVER, list_losses},
    {"cancel", IN_SERVER, cancel_call},
    {0},
};

/* Gives the socket and sets the port that it got, or gives -1. */
static int listen_on(int *port) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)*port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 || listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0) {
        int cause = errno;
        close(listener);
        errno = cause;
        return -1;
    }
    *port = ntohs(address.sin_port);
    return listener;
}

/* A browser keeps the edits that it could not save under the page's address. So a folder has a usual port, at which the
 * next server finds them. */
static int open_port(int *port) {
    if (*port < 0) {
        g_autofree char *folder = g_get_current_dir();
        *port = FIRST_USUAL_PORT + (int)(g_str_hash(folder) % USUAL_PORTS);
        int listener = listen_on(port);
        if (listener >= 0)
            return listener;
        *port = 0;
    }
    int listener = listen_on(port);
    if (listener < 0)
        command_fail(STATUS_FAILED, "cannot listen on port %d: %s; give another with --port", *port, g_strerror(errno));
    return listener;
}

/* Every user of the machine can read a command line, so the browser is given a private file that leads to the address.
 * Gives the folder of that file. */
static char *open_browser(const char *address) {
    g_autoptr(GError) error = NULL;
    g_autofree char *page = g_strdup_printf("<!DOCTYPE html>\n<meta http-equiv=\"refresh\" content=\"0; url=%s\">\n"
                                            "<title>Situ</title>\n<a href=\"%s\">Open the workbench</a>\n",
                                            address, address);
    char *scratch = scratch_new(&error);
    g_autofree char *file = scratch ? scratch_write(scratch, "situ.html", page, strlen(page), &error) : NULL;
    /* In a session of its own, the browser outlives Ctrl-C. */
    if (!file || !g_spawn_async(NULL, (char *[]){"setsid", "xdg-open", file, NULL}, NULL,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                                NULL, NULL, &error))
        command_warn("cannot open a browser: %s", error->message);
    return scratch;
}

static gboolean take_signal(int signals, G_GNUC_UNUSED GIOCondition condition, void *loop) {
    struct signalfd_siginfo signal;
    if (read(signals, &signal, sizeof signal) != sizeof signal)
        return G_SOURCE_CONTINUE;
    if (signal.ssi_signo == SIGCHLD)
        places_reap();
    else
        g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

/* The supervisor has blocked these signals. GLib's own way to take them would start a thread. */
static void serve_until_interrupted(void) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    sigaddset(&wanted, SIGINT);
    sigaddset(&wanted, SIGTERM);
    int signals = signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK);
    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, false);
    guint watch = g_unix_fd_add(signals, G_IO_IN, take_signal, loop);
    g_main_loop_run(loop);
    g_source_remove(watch);
    close(signals);
}

static ExitStatus serve_at(const char *address, int listener) {
    Supervisor *supervisor = supervisor_new();
    if (!supervisor)
        return STATUS_BAD_INPUT;
    places_begin(supervisor, listener);
    g_autofree char *folder = g_get_current_dir();
    fprintf(stderr, "situ: the workbench for %s is at this address, until Ctrl-C\n", folder);
    puts(address);
    fflush(stdout);
    serve_until_interrupted();
    places_end();
    supervisor_free(supervisor);
    return STATUS_DONE;
}

ExitStatus server_run(ServerOptions options) {
    first_model = options.model;
    confinement_begin();
    /* SpatiaLite can open any file: in a query if its security is relaxed, and in a layer's view if GDAL loads it. */
    g_unsetenv("SPATIALITE_SECURITY");
    g_setenv("SPATIALITE_LOAD", "NO", true);
    int listener = open_port(&options.port);
    if (listener < 0)
        return STATUS_FAILED;
    Gate gate = gate_new((uint16_t)options.port);
    if (!http_start(listener, gate, own_calls))
        return STATUS_FAILED;
    g_autofree char *address = g_strdup_printf("http://127.0.0.1:%d/#%s", options.port, gate.token);
    char *scratch = options.opens_browser ? open_browser(address) : NULL;
    ExitStatus status = serve_at(address, listener);
    http_stop();
    scratch_free(scratch);
    return status;
}
