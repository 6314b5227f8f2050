/* A packed task, as native code sees it. That code is compiled against the text of machine.h and then of this file. */
#ifndef KERNEL_FAST_PACKED_TASK_H
#define KERNEL_FAST_PACKED_TASK_H

#include <stdbool.h>

#ifndef KERNEL_VM_MACHINE_H
#include "kernel/vm/machine.h"
#endif

/* A cell's `stamp` and `until`, which one instruction can store. */
typedef int64_t CellTimes __attribute__((vector_size(16), aligned(8), may_alias));

typedef struct PackedTask PackedTask;

/* A value that an earlier task has written, which reaches the next sooner in a register than through its cell. */
typedef struct {
    uint32_t place; /* UINT32_MAX for none */
    double value;
} Carried;

/* Runs the task, and goes on to the one that follows it in memory. Gives one that stops, which has changed
 * nothing; or NULL. */
typedef const PackedTask *PackedCode(Machine *machine, const PackedTask *task, char *cells, int64_t now,
                                     CellTimes times, Carried carried);

struct PackedTask {
    PackedCode *code;
    const Operand *operands; /* all but the resources; alike tasks share them */
    uint32_t process;
    uint32_t places[]; /* of the cells and states that it reads and writes, in bytes */
};

static inline size_t packed_task_size(size_t places) {
    return (offsetof(PackedTask, places) + places * sizeof(uint32_t) + sizeof(void *) - 1) & -sizeof(void *);
}

/* What cell_write() does for the instant's first write. */
static inline void cell_write_first(Cell *cell, CellTimes times, double value) {
    cell->before = cell->value;
    cell->value = value;
    *(CellTimes *)&cell->stamp = times;
}

#endif
