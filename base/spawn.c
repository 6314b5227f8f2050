#include "base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Gives 0, or the number of an error. */
static int start(const char *folder, char **command, char **environment, int errors, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    int failure = posix_spawn(child, command[0], &actions, NULL, command, environment);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static char *read_all(int descriptor) {
    GString *text = g_string_new(NULL);
    char part[4096];
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(descriptor, part, sizeof part))) > 0;)
        g_string_append_len(text, part, size);
    return g_string_free(text, false);
}

bool spawn_and_wait(const char *folder, char **command, char **environment, char **errors, int *status,
                    GError **error) {
    int ends[2], failure = 0;
    pid_t child = 0;
    if (pipe2(ends, O_CLOEXEC) == 0) {
        failure = start(folder, command, environment, ends[1], &child);
        close(ends[1]);
        *errors = read_all(ends[0]);
        close(ends[0]);
    } else {
        failure = errno;
    }
    *status = 0;
    if (failure)
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "'%s' cannot be started: %s", command[0],
                    g_strerror(failure));
    else
        TEMP_FAILURE_RETRY(waitpid(child, status, 0));
    return !failure;
}
