/* The words for a run that fails, and the chain of one that pauses. */
#include <string.h>

#include "kernel/geometries.h"
#include "kernel/invariants.h"
#include "kernel/state.h"
#include "kernel/surface.h"

enum { MOST_LINKS_SHOWN = 20 };

void run_set_cause(Run *run, char *cause) {
    free(run->cause);
    run->cause = cause;
}

Outcome run_fail(Run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!run->failure) /* the first is the cause of any other */
        run->failure = memory_vprintf(format, arguments);
    va_end(arguments);
    return OUTCOME_FAIL;
}

const char *run_failure(const Run *run) { return run->failure; }

char *operation_fault(Operation operation, double a, double b) {
    if (!isfinite(a))
        operation = OP_FINITE;
    switch (operation) {
    case OP_DIVIDE:
        return b == 0 ? memory_printf("division by zero") : memory_printf("%g / %g is too large for a number", a, b);
    case OP_MOD:
        return memory_printf("mod(%g, 0) is a division by zero", a);
    case OP_POWER:
        return memory_printf("%g to the power %g has no finite result", a, b);
    case OP_SQRT:
        return memory_printf("the square root of %g has no result", a);
    case OP_EXP:
        return memory_printf("exp(%g) is too large for a number", a);
    case OP_LN:
    case OP_LOG10:
        return memory_printf("the logarithm of %g has no finite result", a);
    case OP_ASIN:
    case OP_ACOS:
        return memory_printf("%s(%.17g) has no result, since it takes a number from -1 to 1",
                             operation == OP_ASIN ? "asin" : "acos", a);
    case OP_CLAMP:
        return memory_printf("the lower bound of 'clamp', %g, is above its upper bound", b);
    default:
        return memory_printf("the arithmetic has no finite result");
    }
}

static char *call_fault(const ModelFunction *function, Run *run, double a, double b) {
    char *why = NULL;
    function->apply(function, run, (double[]){a, b}, &why);
    return why ? why : memory_printf("a function of shapes has no value");
}

char *service_fault(ServiceId service, Operand operand, double a, double b) {
    const Curve *curve = operand.pointer;
    switch (service) {
    case SERVICE_CURVE:
        return memory_printf("%.15g%s%s is outside table '%s', which goes from %.15g to %.15g; extend it, or give it "
                             "'beyond: hold'",
                             a, *curve->x_unit ? " " : "", curve->x_unit, curve->name, curve->x[0],
                             curve->x[curve->count - 1]);
    case SERVICE_SURFACE:
        return surface_fault(operand.pointer, a, b);
    case SERVICE_CALL:
        return call_fault(operand.pointer, NULL, a, b);
    case SERVICE_FAIL:
        return memory_printf("%s", (const char *)operand.pointer);
    case SERVICE_LOOKUP:
        return memory_printf("the x values of 'lookup' must rise or fall strictly");
    case SERVICE_MAP:
        return isnan(a) ? memory_printf("no value was given for '%s'", curve->name)
                        : memory_printf("'%s' was given %g, which is not one of its values", curve->name, a);
    case SERVICE_SHIFT_DATE:
    case SERVICE_SHIFT_MONTHS:
        return memory_printf("a date lies beyond the calendar");
    case SERVICE_DRAW:
    case SERVICE_DRAW_OF_TICK:
        if (draw_distribution(operand.index) == DRAW_PICK)
            return memory_printf("%s", random_requirement(DRAW_PICK));
        if (draw_distribution(operand.index) == DRAW_EXPONENTIAL || draw_distribution(operand.index) == DRAW_POISSON ||
            draw_distribution(operand.index) == DRAW_CHANCE)
            return memory_printf("%s, and it is %s", random_requirement(draw_distribution(operand.index)),
                                 a == 0  ? "0"
                                 : a < 0 ? "negative"
                                         : "above 1");
        return memory_printf("%s; its first parameters are %g and %g",
                             random_requirement(draw_distribution(operand.index)), a, b);
    case SERVICE_DELAY:
    case SERVICE_DELAY_MONTHS:
        return memory_printf("the delay is %g %s, but must %s", service == SERVICE_DELAY ? a / TIME_SECOND : a,
                             service == SERVICE_DELAY ? "s" : "mo",
                             operand.index ? "not be negative" : "be positive, or 'never'");
    default:
        return operation_fault(OP_FINITE, a, b);
    }
}

char *range_fault(const Resource *resource, double value) {
    if (!isfinite(value))
        return memory_printf("'%s' has no finite value", resource->path);
    char got[VALUE_TEXT_SIZE], end[VALUE_TEXT_SIZE];
    bool low = value < resource->low;
    const char *unit = strcmp(resource->type->unit, "1") == 0 ? "" : resource->type->unit, *space = *unit ? " " : "";
    const char *about = resource->details->range_about ? resource->details->range_about : "";
    return memory_printf("'%s' is %s%s%s, %s its range, which %s at %s%s%s%s%.*s", resource->path,
                         value_format(resource->type, value, got), space, unit, low ? "below" : "above",
                         low ? "begins" : "ends",
                         value_format(resource->type, low ? resource->low : resource->high, end), space, unit,
                         *about ? "\n  " : "", (int)strcspn(about, "\n"), about);
}

static char *no_past(const Resource *resource) {
    return memory_printf("'%s' has no earlier value to give; give it an 'initial'", resource->path);
}

char *program_fault(const Run *run, Program program) {
    const Instruction *at = &program.shape->instructions[run->machine.fault_at];
    const Operand *operands = program.operands;
    const Resource *resources = run->plan->resources;
    double a = run->machine.fault_a, b = run->machine.fault_b;
    switch (at->operation) {
    case OP_PREV:
        return no_past(&resources[operands[at->operand].index]);
    case OP_VALID:
    case OP_RANGE: {
        const Resource *output = &resources[operands[at->operand].index];
        if (output->supply == SUPPLY_FLOW)
            return operation_fault(OP_FINITE, a, b);
        return isnan(a) ? memory_printf("its output '%s' was left unset, or is not a number", output->path)
                        : range_fault(output, a);
    }
    case OP_SERVICE:
        if (at->c == SERVICE_CALL)
            return call_fault(operands[at->operand].pointer, (Run *)run, a, b);
        if (at->c == SERVICE_LAG)
            return no_past(&resources[run->plan->trails[operands[at->operand].index].resource]);
        return service_fault(at->c, operands[at->operand], a, b);
    default:
        return operation_fault(at->operation, a, b);
    }
}

static void describe_culprit(const Run *run, const Part *part, Text *text) {
    char when[TIME_TEXT_SIZE];
    const Process *process = run->machine.process == NO_ID ? NULL : &run->plan->processes[run->machine.process];
    if (process)
        text_printf(text, "process '%s'", process->path);
    else
        text_printf(text, "'%s'", part ? part->name : "the model");
    if (process && process->trigger == TRIGGER_TRACK && run->step != NO_ID && process->steps[run->step].name)
        text_printf(text, ", step '%s',", process->steps[run->step].name);
    else if (process && process->trigger == TRIGGER_TRACK && run->step != NO_ID)
        text_printf(text, ", step %u,", run->step + 1);
    text_printf(text, " failed at %s: ", time_format(run->machine.now, when));
}

Outcome program_outcome(Run *run, Program program, const Part *parts) {
    Outcome outcome = run->stopped;
    run->stopped = OUTCOME_DONE;
    if (run->failure)
        return OUTCOME_FAIL;
    if (CHECKS_INVARIANTS)
        invariants_after_stop(run, program);
    const Process *process = run->machine.process == NO_ID ? NULL : &run->plan->processes[run->machine.process];
    if (outcome == OUTCOME_NEED || (outcome == OUTCOME_DECLINE && process && process->trigger == TRIGGER_ON_DEMAND))
        return outcome;

    const Instruction *at = &program.shape->instructions[run->machine.fault_at];
    const Part *part = parts && at->part != PROGRAM_NO_PART ? &parts[at->part] : NULL;
    if (outcome == OUTCOME_DECLINE)
        run_set_cause(run, memory_printf("its query returned no row; give it 'defaults', or make it 'on_demand'"));
    else if (!run->cause)
        run_set_cause(run, program_fault(run, program));
    Text text;
    text_open(&text);
    describe_culprit(run, part, &text);
    text_printf(&text, "%s", run->cause);
    if (part && part->where.file)
        text_printf(&text, "\n  %s:%u:%u: %s%s%s", part->where.file, part->where.line, part->where.column, part->name,
                    part->text ? ": " : "", part->text ? part->text : "");
    run->failure = text_close(&text);
    return OUTCOME_FAIL;
}

Outcome run_fail_cycle(Run *run, uint32_t process, uint32_t resource) {
    const Plan *plan = run->plan;
    size_t first = run->frames.count - 1;
    while (run->frames.items[first].process != process || run->frames.items[first].phase == PHASE_GATHER)
        first--;
    Text text;
    text_open(&text);
    text_printf(&text, "%s", plan->resources[resource].path);
    for (size_t i = first + 1, shown = 0; i < run->frames.count; i++) {
        if (run->frames.items[i].resource != NO_ID && ++shown <= MOST_LINKS_SHOWN)
            text_printf(&text, " -> %s",
                        shown < MOST_LINKS_SHOWN ? plan->resources[run->frames.items[i].resource].path : "...");
    }
    bool empty_window = false;
    for (size_t i = first; i < run->frames.count; i++)
        empty_window |= run->frames.items[i].extra != NO_ID && plan->resources[run->frames.items[i].extra].trails.count;
    char *path = text_close(&text), when[TIME_TEXT_SIZE];
    run_fail(run, "at %s, process '%s' " PLAN_CYCLE_WORDS "%s -> %s\n  " PLAN_CYCLE_ADVICE "%s",
             time_format(run->machine.now, when), plan->processes[process].path, path, plan->resources[resource].path,
             empty_window ? " A window that is still empty takes the present value, unless there is an 'initial'."
                          : "");
    free(path);
    return OUTCOME_FAIL;
}

void run_note_pause(Run *run) {
    run->chain.count = 0;
    run->missing_at = run->machine.now;
    for (Blocker blocker = run->blocker; blocker.input != NO_ID && run->chain.count <= run->plan->resource_count;
         blocker = run->resources[blocker.input].blocker) {
        LIST_ADD(run->chain) = (Link){blocker.input, blocker.process};
        if (blocker.hole != TIME_NEVER) {
            run->missing_at = blocker.hole;
            break;
        }
    }
    for (size_t low = 0, high = run->chain.count; low + 1 < high; low++) {
        Link link = run->chain.items[low];
        run->chain.items[low] = run->chain.items[--high];
        run->chain.items[high] = link;
    }
}

Pause run_pause(const Run *run) { return (Pause){run->missing_at, run->chain.items, run->chain.count}; }
