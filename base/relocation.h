/* Finds a stored run's files after the project's folder has been copied or moved with the store in it. */
#ifndef BASE_RELOCATION_H
#define BASE_RELOCATION_H

#include <glib.h>

typedef struct Relocation Relocation;

/* The run was made in `directory` from the file `model`, whose bytes were `text`, into the store `was`, which is now
 * `store`. `was` is absolute, or NULL if the store does not say. */
Relocation *relocation_new(const char *directory, const char *model, GBytes *text, const char *was, const char *store);
void relocation_free(Relocation *relocation);
/* Where the store lay when the run's paths were written down. NULL for NULL, and where that is not known. */
const char *relocation_origin(const Relocation *relocation);
/* Takes an absolute path of that time, and gives today's, to g_free(). With NULL it is the same. */
char *relocation_follow(const Relocation *relocation, char *path);

#endif
