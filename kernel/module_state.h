/* The hooks of ExecutorType for a module's state. They are the kernel's, since it makes all calls into modules. */
#ifndef KERNEL_MODULE_STATE_H
#define KERNEL_MODULE_STATE_H

#include "kernel/plan.h"

Outcome module_open(const Step *step, Activation *activation);
Outcome module_save(const Step *step, Activation *activation, Text *saved);
Outcome module_load(const Step *step, Activation *activation, const void *bytes, size_t size);
void module_close(const Step *step, Activation *activation);

#endif
