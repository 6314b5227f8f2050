#include "model/workspace.h"

#include <unistd.h>

#include "db/source/sources.h"
#include "gis/space.h"

/* Rules may spell out new queries in every run. A workspace that has prepared more than this is not kept. */
enum { MOST_STATEMENTS_KEPT = 10000 };

typedef struct {
    const WorkspacePart *kind;
    void *part;
} KeptPart;

/* After a fork the connections are the parent's. Even closing them would end its sessions, so they are left alone. */
static void disown_inherited_sources(Workspace *workspace) {
    if (workspace->sources && workspace->connected_by != getpid())
        workspace->sources = NULL;
}

static void workspace_free(Workspace *workspace) {
    for (guint i = 0; i < workspace->parts->len; i++) {
        KeptPart kept = g_array_index(workspace->parts, KeptPart, i);
        kept.kind->free(kept.part);
    }
    g_array_unref(workspace->parts);
    disown_inherited_sources(workspace);
    sources_free(workspace->sources);
    space_free(workspace->space);
    shortcuts_free(workspace->shortcuts);
    g_free(workspace);
}

Workspace *workspace_take(const Model *model) {
    model_lock(model);
    Workspace *workspace = model->shared->idle_workspaces;
    if (workspace)
        model->shared->idle_workspaces = workspace->next_idle;
    model_unlock(model);
    if (!workspace) {
        workspace = g_new(Workspace, 1);
        *workspace = (Workspace){model, .parts = g_array_new(false, false, sizeof(KeptPart))};
    }
    disown_inherited_sources(workspace);
    if (workspace->sources)
        sources_refresh(workspace->sources);
    return workspace;
}

void workspace_give_back(Workspace *workspace) {
    if (workspace->sources && sources_statement_count(workspace->sources) > MOST_STATEMENTS_KEPT) {
        workspace_free(workspace);
        return;
    }
    workspace->journal = NULL;
    workspace->watchdog = (Watchdog){0};
    for (guint i = 0; i < workspace->parts->len; i++) {
        KeptPart kept = g_array_index(workspace->parts, KeptPart, i);
        if (kept.kind->reset)
            kept.kind->reset(kept.part);
    }
    if (workspace->space)
        space_forget_read(workspace->space);
    const Model *model = workspace->model;
    model_lock(model);
    workspace->next_idle = model->shared->idle_workspaces;
    model->shared->idle_workspaces = workspace;
    model_unlock(model);
}

void workspaces_free(Model *model) {
    for (Workspace *workspace = g_steal_pointer(&model->shared->idle_workspaces), *next; workspace; workspace = next) {
        next = workspace->next_idle;
        workspace_free(workspace);
    }
}

Sources *workspace_sources(Workspace *workspace) {
    if (!workspace->sources) {
        workspace->sources = sources_copy(workspace->model->sources, &workspace->watchdog);
        workspace->connected_by = getpid();
    }
    return workspace->sources;
}

Space *workspace_space(Workspace *workspace) {
    if (!workspace->space)
        workspace->space = space_copy(workspace->model->space, &workspace->model->first->shared->lock);
    return workspace->space;
}

void *workspace_part(Workspace *workspace, const WorkspacePart *kind) {
    for (guint i = 0; i < workspace->parts->len; i++)
        if (g_array_index(workspace->parts, KeptPart, i).kind == kind)
            return g_array_index(workspace->parts, KeptPart, i).part;
    KeptPart kept = {kind, kind->make(workspace)};
    g_array_append_val(workspace->parts, kept);
    return kept.part;
}
