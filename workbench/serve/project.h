/* The files of the project, whose folder is the current directory. */
#ifndef WORKBENCH_SERVE_PROJECT_H
#define WORKBENCH_SERVE_PROJECT_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

enum { PROJECT_LARGEST_TEXT = 16 << 20, PROJECT_MOST_ENTRIES = 20000 };

/* A new object that has a stamp for each file that is not hidden. The stamp changes when the file does. Folders are
 * listed level by level, until PROJECT_MOST_ENTRIES have been seen. */
json_t *project_list(void);
/* A hash of the file's bytes, to g_free(). NULL if there is no such file, and "" if it cannot be read. */
char *project_version(const char *file);
char *project_version_of(const char *bytes, size_t size);
/* `time` is as g_get_real_time() gives it. */
bool project_changed_since(const char *file, int64_t time);
/* False if there is no such file. */
bool project_is_read_only(const char *file);
/* Replaces the file all at once, and keeps its group, its permissions and any symbolic link to it. NULL removes it. */
bool project_write(const char *file, const char *text, GError **error);

#endif
