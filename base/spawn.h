/* Runs another program without fork(). A forked child runs the libraries' fork handlers, and PROJ's waits for ever for
 * a lock that another thread held at that moment. */
#ifndef BASE_SPAWN_H
#define BASE_SPAWN_H

#include <glib.h>
#include <stdbool.h>

/* Runs the command, whose first word is a full path, in a folder. Gives its standard error, to g_free(), and its status
 * as waitpid() does. That is 0 in a process that ignores SIGCHLD. False with an error if it cannot be started. */
bool spawn_and_wait(const char *folder, char **command, char **environment, char **errors, int *status, GError **error);

#endif
