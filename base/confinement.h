/* Keeps what a model reads within one folder, for the workbench. It holds for the whole process and those that it
 * forks. Until it begins, every path is allowed. */
#ifndef BASE_CONFINEMENT_H
#define BASE_CONFINEMENT_H

#include <stdbool.h>

/* The folder is the current directory. */
void confinement_begin(void);
bool confinement_is_on(void);

/* Whether the file, which need not exist, lies in the folder once links are followed, and is not hidden there. If not,
 * `*why` is a cause to g_free(), unless `why` is NULL. */
bool confinement_holds(const char *path, char **why);
/* The same for a file that a model reads, which may also be one that ships with Situ. */
bool confinement_may_read(const char *path, char **why);
/* The files in the folder that confinement_may_read() has allowed since the last call, named from there. Free them with
 * g_strfreev(). */
char **confinement_take_read(void);

#endif
