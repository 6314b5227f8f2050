/* The second stage of an activation, for modules, rule sets and queries; and the life of their state. */
#include <string.h>

#include "kernel/module_state.h"
#include "kernel/state.h"

static int host_fail(situ_call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    run_set_cause(((ModuleCall *)call)->run, memory_vprintf(format, arguments));
    va_end(arguments);
    return SITU_FAILED;
}

static double host_draw(situ_call *call, bool normal) {
    ModuleCall *module = (ModuleCall *)call;
    Stream stream = run_stream(module->run, DRAW_IN_ACTIVATION);
    return random_for_module(&stream, module->draws++, normal);
}

static double host_uniform(situ_call *call) { return host_draw(call, false); }
static double host_normal(situ_call *call) { return host_draw(call, true); }

static int host_write(situ_call *call, const void *bytes, size_t size) {
    ModuleCall *module = (ModuleCall *)call;
    if (!module->saved)
        return host_fail(call, "situ_write() belongs in the module's 'save'");
    text_write(module->saved, bytes, size);
    return SITU_OK;
}

static const situ_host module_host = {sizeof module_host, host_fail, host_uniform, host_normal, host_write};

/* The call gets them directly, since a copy would have to wait until they are stored. */
static inline void convert_times(situ_call *call, CallTimes *times, Time now, Time step_end, Time last_run) {
    if (step_end - now != times->step_end - times->now)
        times->dt = (double)(step_end - now) / TIME_SECOND;
    call->dt = times->dt;
    call->time = times->time = (double)now / TIME_SECOND;
    call->elapsed = times->elapsed = last_run == TIME_NONE              ? 0
                                     : now - last_run == step_end - now ? times->dt
                                                                        : (double)(now - last_run) / TIME_SECOND;
    call->time_us = times->now = now;
    times->step_end = step_end;
    times->last_run = last_run;
}

static inline situ_call *begin_call(Run *run, void *state, Time step_end, Time last_run, const double *in,
                                    double *out) {
    situ_call *call = &run->module.call;
    CallTimes *times = &run->module.times;
    Time now = run->machine.now;
    call->in = in;
    call->out = out;
    call->state = state;
    if (RARELY(times->now != now || times->step_end != step_end || times->last_run != last_run))
        convert_times(call, times, now, step_end, last_run);
    else
        memcpy((char *)call + offsetof(situ_call, time), (char *)times + offsetof(CallTimes, time),
               sizeof *times - offsetof(CallTimes, time));
    run->module.draws = 0;
    run->monitor->process = run->machine.process;
    run->monitor->executions++;
    return call;
}

static __attribute__((noinline)) bool fail_call(Run *run, int status) {
    if (!run->cause)
        run_set_cause(run, memory_printf("its module returned %d, not SITU_OK", status));
    return false;
}

static inline bool end_call(Run *run, int status) {
    run->monitor->process = NO_ID;
    return RARELY(status != SITU_OK || run->cause) ? fail_call(run, status) : true;
}

static Activation activation_of(Run *run, const Step *step, const double *in, double *out) {
    uint32_t process = run->machine.process;
    return (Activation){.run = run,
                        .process = process,
                        .object = run->plan->processes[process].object,
                        .now = run->machine.now,
                        .in = in,
                        .out = out,
                        .traced = run->tracer != NULL,
                        .question = run->tracer && run->questioned == process ? run->question : NULL,
                        .workspace = run->options.workspace,
                        .state = step->state == NO_ID ? NULL : run->states[step->state]};
}

static __attribute__((noinline)) int call_executor(Run *run, const Step *step, const double *in, double *out) {
    uint32_t process = run->machine.process, outer = run->monitor->process;
    Activation activation = activation_of(run, step, in, out);
    run->monitor->process = process;
    run->monitor->executions++;
    run->executions_left--;
    run->stopped = step->type->run(step->executor, &activation);
    run->monitor->process = outer;
    return run->stopped == OUTCOME_DONE;
}

static __attribute__((noinline)) int step_with_statics(const Module *module, situ_call *call) {
    int status = module->definition.step(call);
    if (status != SITU_OK || !module->have_changed(module->statics))
        return status;
    return host_fail(call, "its module has changed a static variable, and static state is neither saved nor kept "
                           "apart for each process and run: keep it in call->state, and give 'state_size'");
}

int execute_step(Machine *machine, const Operand *operands, const double *in, double *out) {
    Run *run = machine_run(machine);
    const Module *module = operands[EXECUTE_MODULE].pointer;
    if (!module)
        return call_executor(run, operands[EXECUTE_WITH].pointer, in, out);
    uint32_t clock = operands[EXECUTE_CLOCK].index;
    Time step_end = RARELY(clock == NO_ID) ? machine->now : machine->step_ends[clock];
    situ_call *call =
        begin_call(run, run->states[operands[EXECUTE_WITH].index], step_end, run_last_activation(run), in, out);
    return end_call(run, RARELY(module->statics) ? step_with_statics(module, call) : module->definition.step(call));
}

Outcome activation_fail(Activation *activation, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    run_set_cause(activation->run, memory_vprintf(format, arguments));
    va_end(arguments);
    return OUTCOME_FAIL;
}

double activation_draw(const Activation *activation, uint32_t n) {
    Stream stream = run_stream(activation->run, DRAW_IN_ACTIVATION);
    return random_for_module(&stream, n, false);
}

void activation_name_caller(Activation *activation, const char *caller) {
    Run *run = activation->run;
    char *failure = run->failure;
    if (failure)
        run->failure = memory_printf("%s\n  asked for by %s of process '%s'", failure, caller,
                                     run->plan->processes[activation->process].path);
    free(failure);
}

Memo *activation_memo(Activation *activation) {
    Run *run = activation->run;
    run->memo.stale |= run->memo_epoch != run->epoch;
    run->memo_epoch = run->epoch;
    return run->tracer || run->initiator ? NULL : &run->memo;
}

void activation_note(Activation *activation, NoteKind kind, const char *text) {
    run_note(activation->run, activation->process, kind, text);
}

static Outcome end_hook(const Activation *activation, int status) {
    return end_call(activation->run, status) ? OUTCOME_DONE : OUTCOME_FAIL;
}

static situ_call *begin_hook(const Activation *activation) {
    return begin_call(activation->run, activation->state, activation->now, TIME_NONE, NULL, NULL);
}

Outcome module_open(const Step *step, Activation *activation) {
    activation->state = memory_new(1, step->module->state_size);
    return step->module->setup ? end_hook(activation, step->module->setup(begin_hook(activation))) : OUTCOME_DONE;
}

void module_close(const Step *step, Activation *activation) {
    if (step->module->teardown)
        step->module->teardown(begin_hook(activation));
    free(activation->state);
}

Outcome module_save(const Step *step, Activation *activation, Text *saved) {
    if (!step->module->save) {
        text_write(saved, activation->state, step->module->state_size);
        return OUTCOME_DONE;
    }
    activation->run->module.saved = saved;
    int status = step->module->save(begin_hook(activation));
    activation->run->module.saved = NULL;
    return end_hook(activation, status);
}

Outcome module_load(const Step *step, Activation *activation, const void *bytes, size_t size) {
    if (!step->module->load) {
        memcpy(activation->state, bytes, size);
        return OUTCOME_DONE;
    }
    /* The module may read the bytes in place, so it gets them aligned. */
    void *aligned = memcpy(memory_new(1, size), bytes, size);
    int status = step->module->load(begin_hook(activation), aligned, size);
    free(aligned);
    return end_hook(activation, status);
}

static Activation enter_state(Run *run, uint32_t process, const Step *step) {
    run->monitor->process = run->machine.process = process;
    return activation_of(run, step, NULL, NULL);
}

static bool leave_state(Run *run, const Step *step, const char *hook, Outcome outcome) {
    run->monitor->process = NO_ID;
    if (outcome != OUTCOME_DONE)
        run_fail(run, "the %s of process '%s' failed in '%s': %s", step->type->noun,
                 run->plan->processes[run->machine.process].path, hook, run->cause);
    return outcome == OUTCOME_DONE;
}

bool states_open(Run *run) {
    run->module = (ModuleCall){.call = {.size = sizeof(situ_call), .host = &module_host}, .run = run};
    for (uint32_t p = 0; run->plan->state_count && p < run->plan->process_count; p++) {
        for (uint32_t s = 0; s < run->plan->processes[p].step_count; s++) {
            const Step *step = &run->plan->processes[p].steps[s];
            if (step->state == NO_ID)
                continue;
            Activation activation = enter_state(run, p, step);
            Outcome outcome = step->type->open(step, &activation);
            run->states[step->state] = activation.state;
            if (!leave_state(run, step, "setup", outcome))
                return false;
        }
    }
    return true;
}

void states_close(Run *run) {
    for (uint32_t p = 0; run->plan->state_count && p < run->plan->process_count; p++) {
        for (uint32_t s = 0; s < run->plan->processes[p].step_count; s++) {
            const Step *step = &run->plan->processes[p].steps[s];
            if (step->state == NO_ID || !run->states[step->state])
                continue;
            Activation activation = enter_state(run, p, step);
            step->type->close(step, &activation);
            run->monitor->process = NO_ID;
        }
    }
}

bool state_save(Run *run, uint32_t process, const Step *step, Text *saved) {
    Activation activation = enter_state(run, process, step);
    return leave_state(run, step, "save", step->type->save(step, &activation, saved));
}

bool state_load(Run *run, uint32_t process, const Step *step, const void *bytes, size_t size) {
    Activation activation = enter_state(run, process, step);
    return leave_state(run, step, "load", step->type->load(step, &activation, bytes, size));
}
