/* A call that the workbench's page makes: `POST /api/NAME` takes a JSON object and gives one. A file of calls defines a
 * table `const PageCallEntry NAME_calls[]`, which ends with `{0}`, and has a line in call_table.c.
 *
 * The current directory is the project's folder, and files are named from there. The page adds `model`, the name of the
 * open model's file, to the arguments of each call, and has saved all edits before it calls. */
#ifndef WORKBENCH_SERVE_CALL_H
#define WORKBENCH_SERVE_CALL_H

#include <jansson.h>

#include "workbench/report/parts.h"
#include "workbench/workers/worker.h"

/* Where a call runs. A worker is a process that does one call at a time, for all tabs, and keeps its static variables
 * between calls. They are lost if it crashes or hangs: the page then gets the event `lost`. */
typedef enum {
    IN_SERVER,       /* quick, and never loads a model or parses a user's file */
    IN_CHECK_WORKER, /* loads the model as it is edited */
    IN_RUN_WORKER,   /* keeps models and runs */
    IN_STUDY_WORKER, /* long jobs */
    PLACE_COUNT,
} CallPlace;

/* A process has one, at one address, for all its calls. So a model or a run may keep its host. */
typedef struct {
    /* Its messages and diagnostics go to the page with the answer, as `messages`, each with `severity`, `text` and
     * perhaps `file`, `line` and `column`. It is interrupted when the page cancels the call. A worker that has not
     * answered two seconds after that is killed. For situ.h, give it to supervised_context(). */
    const EngineHost *host;
    Worker *worker; /* NULL in the server */
} PageCall;

/* `arguments` is an object, and is borrowed. Gives a new object, or NULL after an error to the host. The page then gets
 * `error`, the text of the first one. */
typedef json_t *(*PageCallFunction)(PageCall *call, json_t *arguments);

typedef struct {
    const char *name;
    CallPlace place;
    PageCallFunction function;
} PageCallEntry;

/* Tells the host of an error, and gives NULL. */
json_t *page_call_fail(PageCall *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* json_unpack(). False after saying which argument is wrong. */
bool page_call_unpack(PageCall *call, json_t *arguments, const char *format, ...);
/* NULL unless the object has a text under that key. */
static inline const char *page_call_string(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}
/* Whether a file that the page names, which need not exist, lies in the project's folder and is not hidden. False after
 * saying why not. Ask before opening or writing one; what is read through an Archive is checked there. */
bool page_call_allows(PageCall *call, const char *file);
/* From a worker, sends this object, which it takes, to the `progress` handler of the page's call. */
void page_call_progress(PageCall *call, json_t *progress);

#endif
