/* Decides whether a request comes from the workbench's own page. Any other page in the user's browser can reach the
 * port, and so can any other user of the machine. */
#ifndef WORKBENCH_SERVE_GATE_H
#define WORKBENCH_SERVE_GATE_H

#include <stdint.h>

#define GATE_TOKEN_HEADER "Situ-Token"

typedef struct {
    uint16_t port;
    char token[32 + 1];
} Gate;

/* With a new random token. */
Gate gate_new(uint16_t port);
/* Takes the request's headers, each of which may be NULL. Gives the reason to refuse it, or NULL. */
const char *gate_refusal(const Gate *gate, const char *host, const char *origin, const char *token);

#endif
