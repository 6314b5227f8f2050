/* The first version of the Process Management Interface, which is lines of text. */
#include "workbench/workers/pmi.h"

#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SILENT_SECONDS = 30, LONGEST_LINE = 256, MOST_LINES = 16 };

static int connect_to(const char *address) {
    const char *colon = strrchr(address, ':');
    g_autofree char *host = colon ? g_strndup(address, (size_t)(colon - address)) : NULL;
    struct addrinfo *places = NULL;
    if (!host || getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &places) != 0)
        return -1;
    int link = -1;
    const struct timeval patience = {.tv_sec = SILENT_SECONDS};
    for (const struct addrinfo *place = places; place && link < 0; place = place->ai_next) {
        link = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (link >= 0 && (setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
                          setsockopt(link, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
                          connect(link, place->ai_addr, place->ai_addrlen) != 0)) {
            close(link);
            link = -1;
        }
    }
    freeaddrinfo(places);
    return link;
}

static void note_setting(const char *line, const char *start, uint32_t *number) {
    if (g_str_has_prefix(line, start))
        *number = (uint32_t)g_ascii_strtoull(line + strlen(start), NULL, 10);
}

/* Sends a command, and reads the answer up to the line that starts with `last`. */
static bool converse(FILE *link, const char *command, const char *last, Share *share) {
    if (send(fileno(link), command, strlen(command), MSG_NOSIGNAL) != (ssize_t)strlen(command))
        return false;
    char line[LONGEST_LINE];
    for (int count = 0; count < MOST_LINES && fgets(line, sizeof line, link); count++) {
        note_setting(line, "cmd=set size=", &share->count);
        note_setting(line, "cmd=set rank=", &share->index);
        if (g_str_has_prefix(line, last))
            return true;
    }
    return false;
}

/* A link that closes before `finalize` is a crash to the launcher, which would then end all the copies. */
bool pmi_ask(const char *address, uint64_t id, Share *share) {
    int descriptor = connect_to(address);
    FILE *link = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!link)
        return false;
    g_autofree char *greeting = g_strdup_printf("cmd=initack pmiid=%" G_GUINT64_FORMAT "\n", id);
    *share = (Share){.index = UINT32_MAX};
    bool answered = converse(link, greeting, "cmd=set debug=", share) &&
                    converse(link, "cmd=finalize\n", "cmd=finalize_ack", share);
    (void)fclose(link);
    return answered && share->index < share->count;
}
