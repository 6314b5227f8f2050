/* Gets a study ready to run. */
#ifndef ENGINE_STUDY_PREPARE_H
#define ENGINE_STUDY_PREPARE_H

#include "engine/study/task_list.h"

/* The right to run studies in a store, which one process or thread has at a time. */
typedef struct {
    int descriptor;
    bool store_is_new;
} StudyClaim;

/* Claims the target. On success, release the claim once the study has ended. Forked processes share it. */
situ_status study_claim(const EngineHost *host, const StudyOptions *options, StudyClaim *claim);
void study_release(StudyClaim claim);

/* Checks every situation, enters the study and its runs in the target, takes in the shards, and puts what is still to
 * be done on the task list. After a failure it removes a new store that has no runs. */
situ_status study_prepare(const EngineHost *host, const StudyOptions *options, StudyClaim claim, TaskList *list);

#endif
