/* The messages of this thread's latest call of the library. */
#ifndef ENGINE_API_MESSAGES_H
#define ENGINE_API_MESSAGES_H

#include "engine/host.h"

typedef struct MessageList MessageList;

/* Empties this thread's list, and gives it. Another thread may add to it while this one waits. */
MessageList *messages_clear(void);
void messages_add(MessageList *list, const Message *message);
void messages_add_diagnostics(MessageList *list, const Diagnostics *diagnostics);

#endif
