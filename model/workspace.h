/* What a run changes outside the kernel: its connections, its copy of the map and what its executors keep. A workspace
 * serves one run at a time. It is costly to fill, so the model keeps it for the next run. */
#ifndef MODEL_WORKSPACE_H
#define MODEL_WORKSPACE_H

#include <sys/types.h>

#include "base/watchdog.h"
#include "model/model.h"

/* Something that an executor keeps in each workspace. */
typedef struct {
    void *(*make)(Workspace *workspace);
    void (*reset)(void *part); /* forgets the run that has ended; NULL if it remembers nothing of a run */
    void (*free)(void *part);
} WorkspacePart;

struct Workspace {
    const Model *model;
    Shortcuts *shortcuts; /* or NULL */

    /* Of the run that has it. */
    struct Journal *journal; /* db/store/journal.h; or NULL */
    Watchdog watchdog;

    /* The rest is its own. */
    struct Sources *sources;
    pid_t connected_by; /* the process that made `sources` */
    struct Space *space;
    GArray *parts;
    Workspace *next_idle;
};

/* One that the model has kept, or a new one. Any thread may call these two. */
Workspace *workspace_take(const Model *model);
void workspace_give_back(Workspace *workspace);
/* For model_free(). */
void workspaces_free(Model *model);

/* Each is made on first use. */
struct Sources *workspace_sources(Workspace *workspace);
struct Space *workspace_space(Workspace *workspace);
void *workspace_part(Workspace *workspace, const WorkspacePart *kind);

#endif
