#include "workbench/serve/gate.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

Gate gate_new(uint16_t port) {
    Gate gate = {.port = port};
    unsigned char bytes[sizeof gate.token / 2];
    if (getentropy(bytes, sizeof bytes) != 0)
        g_error("the system gives no random numbers");
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(gate.token + 2 * i, 3, "%02x", bytes[i]);
    return gate;
}

/* A site can point a name of its own at this machine, and the browser then takes the server for part of that site. */
static bool is_own_host(const Gate *gate, const char *host) {
    g_autofree char *by_number = g_strdup_printf("127.0.0.1:%u", gate->port);
    g_autofree char *by_name = g_strdup_printf("localhost:%u", gate->port);
    return g_strcmp0(host, by_number) == 0 || g_strcmp0(host, by_name) == 0;
}

/* In a time that does not tell how much of it is right. */
static bool is_token(const Gate *gate, const char *token) {
    if (!token || strlen(token) != strlen(gate->token))
        return false;
    volatile unsigned difference = 0;
    for (size_t i = 0; token[i]; i++)
        difference |= (unsigned)(token[i] ^ gate->token[i]);
    return !difference;
}

const char *gate_refusal(const Gate *gate, const char *host, const char *origin, const char *token) {
    if (!is_own_host(gate, host))
        return "the request is for another host";
    g_autofree char *own_origin = g_strconcat("http://", host, NULL);
    if (g_strcmp0(origin, own_origin) != 0)
        return "the request comes from another page";
    return is_token(gate, token) ? NULL : "the token is wrong: open the whole address that 'situ serve' printed";
}
