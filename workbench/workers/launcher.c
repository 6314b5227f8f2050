#include "workbench/workers/launcher.h"

#include <unistd.h>

#include "workbench/cli/command.h"
#include "workbench/workers/pmi.h"

enum { MOST_COPIES = 1000000, MOST_ARRAY_INDEX = 100000000 };

/* Leaves `*number` as it is if the variable is not set. */
static bool read_number(const char *name, uint64_t least, uint64_t most, uint64_t *number) {
    return !g_getenv(name) || command_parse_integer(name, g_getenv(name), least, most, number);
}

/* The tasks that such a shell starts inherit its SLURM_PTY_PORT, but have no terminal. */
static bool is_pty_shell(void) {
    if (!g_getenv("SLURM_PTY_PORT"))
        return false;
    const char *tasks = g_getenv("SLURM_STEP_NUM_TASKS");
    return !tasks || g_str_equal(tasks, "1") || isatty(STDIN_FILENO) || isatty(STDOUT_FILENO) || isatty(STDERR_FILENO);
}

/* A batch script and an interactive shell have SLURM_PROCID too, but nobody runs the other tasks' shares. */
static bool is_slurm_shell(void) {
    static const uint64_t first_special_step = 0xfffffff0;
    const char *step = g_getenv("SLURM_STEP_ID") ? g_getenv("SLURM_STEP_ID") : g_getenv("SLURM_STEPID");
    if (is_pty_shell())
        return true;
    if (step)
        return g_ascii_strtoull(step, NULL, 10) >= first_special_step;
    return g_getenv("SLURM_JOB_ID") && g_strcmp0(g_getenv("SLURM_PROCID"), "0") == 0;
}

/* With `--mpi=pmi2`, Slurm repeats its rank and size for MPICH's programs. MPICH's own launcher sets more. */
static bool is_set_by_slurm(const char *name) {
    if (!g_str_has_prefix(name, "PMI"))
        return g_str_has_prefix(name, "SLURM");
    return !g_getenv("MPI_LOCALRANKID") && g_strcmp0(g_getenv("PMI_RANK"), g_getenv("SLURM_PROCID")) == 0 &&
           g_strcmp0(g_getenv("PMI_SIZE"), g_getenv("SLURM_STEP_NUM_TASKS")) == 0;
}

static bool ask_for_ranks(Share *ranks) {
    uint64_t id = 0;
    if (!read_number("PMI_ID", 0, MOST_COPIES, &id))
        return false;
    return pmi_ask(g_getenv("PMI_PORT"), id, ranks) ||
           !command_fail(STATUS_BAD_INPUT,
                         "the launcher at PMI_PORT did not say how many copies there are; leave out -pmi-port, or "
                         "give --alone");
}

/* mpirun comes first, since within an allocation its ranks inherit the variables of Slurm. */
static bool read_ranks(Share *ranks) {
    static const char *const names[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                           {"PMI_RANK", "PMI_SIZE"},
                                           {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
                                           {"SLURM_PROCID", "SLURM_NTASKS"}};
    if (g_getenv("PMI_PORT") && g_getenv("PMI_ID"))
        return ask_for_ranks(ranks);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!g_getenv(names[i][0]) || !g_getenv(names[i][1]) || (is_set_by_slurm(names[i][0]) && is_slurm_shell()))
            continue;
        uint64_t rank = 0, size = 0;
        if (!read_number(names[i][1], 1, MOST_COPIES, &size) || !read_number(names[i][0], 0, size - 1, &rank))
            return false;
        *ranks = (Share){(uint32_t)rank, (uint32_t)size};
        break;
    }
    return true;
}

static bool read_array(Share *tasks) {
    uint64_t id = 0, first = 0, step = 1, count = 0;
    if (!g_getenv("SLURM_ARRAY_TASK_ID"))
        return true;
    if (!read_number("SLURM_ARRAY_TASK_MIN", 0, MOST_ARRAY_INDEX, &first) ||
        !read_number("SLURM_ARRAY_TASK_STEP", 1, MOST_ARRAY_INDEX, &step) ||
        !read_number("SLURM_ARRAY_TASK_COUNT", 1, MOST_COPIES, &count))
        return false;
    if (!count && !g_getenv("SLURM_ARRAY_TASK_MAX"))
        return !command_fail(STATUS_BAD_INPUT, "SLURM_ARRAY_TASK_ID is set, but not SLURM_ARRAY_TASK_COUNT");
    uint64_t last = first + (count - 1) * step;
    if (!read_number("SLURM_ARRAY_TASK_MAX", first, first + (MOST_COPIES - 1) * step, &last) ||
        !read_number("SLURM_ARRAY_TASK_ID", first, last, &id))
        return false;
    *tasks = (Share){(uint32_t)((id - first) / step), (uint32_t)((last - first) / step + 1)};
    if (count && count < tasks->count && id == first)
        command_warn("the job array has gaps, whose shares are left to the 'situ compare' that gathers the shards");
    return true;
}

bool launcher_read(bool alone, Launch *launch) {
    Share ranks = {0}, tasks = {0};
    if (!alone && (!read_ranks(&ranks) || !read_array(&tasks)))
        return false;
    uint64_t per_task = MAX(ranks.count, 1), copies = per_task * MAX(tasks.count, 1);
    if (copies > MOST_COPIES)
        return !command_fail(STATUS_BAD_INPUT, "a study can be shared among at most %d copies", MOST_COPIES);
    *launch =
        (Launch){.fails_as_one = ranks.count > 1 && g_getenv("OMPI_COMM_WORLD_RANK"), .cores = study_default_jobs()};
    if (ranks.count || tasks.count)
        launch->share = (Share){tasks.index * (uint32_t)per_task + ranks.index, (uint32_t)copies};
    /* Copies on one machine would otherwise each take all of its cores. */
    uint64_t granted = launch->share.count ? 1 : launch->cores;
    if (!read_number("SLURM_CPUS_PER_TASK", 1, UINT32_MAX, &granted))
        return false;
    launch->cores = (uint32_t)MIN(granted, launch->cores);
    return true;
}

bool launcher_read_for_one(bool alone, Launch *launch) {
    Share ranks = {0};
    if ((!alone && !read_ranks(&ranks)) || !launcher_read(true, launch))
        return false;
    launch->is_spare = ranks.index > 0;
    if (ranks.count > 1 && !launch->is_spare)
        command_warn("a search runs on the cores of one copy, so the other %u copies end at once", ranks.count - 1);
    return true;
}
