/* The life of shortcuts, and the choice of when native code is worth its compiling. */
#include <float.h>

#include "kernel/fast/plain_steps.h"
#include "kernel/fast/shortcuts.h"

/* In VM instructions of some 2 ns each. The second is half the true cost, since later runs find the code in the cache.
 */
enum { COST_OF_STARTING_COMPILER = 40000000, COST_TO_COMPILE_ONE = 50000, CACHE_LOOK_IS_CHEAPER_BY = 100 };
enum { GLANCES_BEFORE_A_LOOK = 16 };
enum { TAPE_ROOM = 1 << 20, TAPE_ROOM_PER_PROCESS = 16 };

/* A longer shape is a set written out, which takes the compiler longer than it saves. */
enum { LONGEST_SHAPE = 1500, FEW_TIMES = 100 };

static void note_use(Shortcuts *shortcuts, Program program, Use use) {
    const Shape *shape = program.shape;
    if (!shape || shape->count > LONGEST_SHAPE)
        return;
    Use *known = &shortcuts->uses[shape->index];
    if (*known == USE_RARE)
        shortcuts->compile_cost += (uint64_t)shape->count * COST_TO_COMPILE_ONE;
    *known = use > *known ? use : *known;
}

/* What may run often. The formulas that rules call are left out, since CLIPS takes far longer than they do. */
static void find_uses(Shortcuts *shortcuts, const Plan *plan) {
    for (const Process *process = plan->processes; process < plan->processes + plan->process_count; process++) {
        if (process->trigger == TRIGGER_AT && plan->clocks[process->clock].time_count < FEW_TIMES)
            continue;
        bool taped = process->clock != NO_ID || process->trigger == TRIGGER_ON_DEMAND;
        note_use(shortcuts, process->first_locals, USE_ALONE);
        for (uint32_t i = 0; i < process->step_count; i++)
            note_use(shortcuts, process->steps[i].program, taped ? USE_IN_BATCHES : USE_ALONE);
    }
    for (uint32_t i = 0; i < plan->condition_count; i++)
        if (!plan->conditions[i].rate || plan->conditions[i].rate->follows)
            note_use(shortcuts, plan->conditions[i].program, USE_ALONE);
    for (uint32_t i = 0; i < plan->trail_count; i++)
        note_use(shortcuts, plan->trails[i].test, USE_ALONE);
}

static PlainStock *list_stocks(const Plan *plan, Ids ids) {
    PlainStock *stocks = ids.count ? memory_new(ids.count, sizeof *stocks) : NULL;
    for (uint32_t i = 0; i < ids.count; i++) {
        const Resource *stock = &plan->resources[ids.items[i]];
        stocks[i] = (PlainStock){ids.items[i], stock->flow, stock->solved ? NAN : fmax(stock->low, -DBL_MAX),
                                 fmin(stock->high, DBL_MAX), stock->recorded || stock->trails.count};
    }
    return stocks;
}

static ResourceKeeping keeping_of(const Plan *plan, const Resource *resource) {
    Ids trails = resource->trails;
    bool is_plain = trails.count == 1 && trail_is_plain(&plan->trails[*trails.items]) && !resource->lag_calls &&
                    past_lapse(resource, 0) == 0;
    return (ResourceKeeping){resource->recorded, is_plain       ? *trails.items
                                                 : trails.count ? KEEPING_IN_ANY
                                                                : KEEPING_IN_NONE};
}

Shortcuts *shortcuts_new(const Plan *plan, NativeCompiler compiler) {
    Shortcuts *shortcuts = memory_new(1, sizeof *shortcuts);
    shortcuts->plan = plan;
    shortcuts->tape_room = TAPE_ROOM + TAPE_ROOM_PER_PROCESS * (size_t)plan->process_count;
    shortcuts->process_marks = memory_new(plan->process_count, sizeof(uint32_t));
    shortcuts->resource_marks = memory_new(plan->resource_count, sizeof(uint32_t));
    shortcuts->relays = relays_new(plan);
    shortcuts->stocks = memory_new(plan->clock_count, sizeof(PlainStock *));
    for (uint32_t i = 0; i < plan->clock_count; i++)
        shortcuts->stocks[i] = list_stocks(plan, plan->clocks[i].stocks);
    shortcuts->keepings = memory_new(plan->resource_count, sizeof(ResourceKeeping));
    for (uint32_t i = 0; i < plan->resource_count; i++)
        shortcuts->keepings[i] = keeping_of(plan, &plan->resources[i]);
    shortcuts->compiler = compiler;
    shortcuts->settled = !compiler.load;
    shortcuts->native = memory_new(plan->shape_count, sizeof(Native *));
    shortcuts->compile_cost = COST_OF_STARTING_COMPILER;
    shortcuts->uses = memory_new(plan->shape_count, sizeof(Use));
    find_uses(shortcuts, plan);
    return shortcuts;
}

void shortcuts_free(Shortcuts *shortcuts) {
    if (!shortcuts)
        return;
    for (size_t i = 0; i < TAPE_BUCKETS; i++) {
        for (Tape *tape = shortcuts->buckets[i], *next = NULL; tape; tape = next) {
            next = tape->next;
            free(tape->clocks.items);
            free(tape->tasks.items);
            free(tape->cues.items);
            free(tape->tests.items);
            free(tape->awaited.items);
            free(tape->rate_inputs.items);
            free(tape->assumed.items);
            free(tape->packed_tasks);
            free(tape->packed_operands);
            free(tape);
        }
    }
    for (uint32_t i = 0; i < shortcuts->plan->clock_count; i++)
        free(shortcuts->stocks[i]);
    free(shortcuts->stocks);
    free(shortcuts->keepings);
    relays_free(&shortcuts->relays);
    free(shortcuts->process_marks);
    free(shortcuts->resource_marks);
    packings_free(shortcuts->packings, shortcuts->plan);
    plain_steps_free(shortcuts->plain_steps, shortcuts->plan);
    free(shortcuts->uses);
    free(shortcuts->native);
    free(shortcuts->source);
    free(shortcuts);
}

void shortcuts_lend(Shortcuts *shortcuts, Run *run) {
    run->number = ++shortcuts->runs;
    run->native = shortcuts->native;
    run->work_checkpoint = 0;
}

static bool load_native(Shortcuts *shortcuts, bool only_if_cached) {
    if (!shortcuts->compiler.load)
        return false;
    if (!shortcuts->source) {
        shortcuts->packings = packings_new(shortcuts->plan, LONGEST_SHAPE);
        shortcuts->source = codegen_source(shortcuts);
    }
    const Compiled *functions =
        shortcuts->compiler.load(shortcuts->compiler.context, shortcuts->source, CODEGEN_SYMBOL, only_if_cached);
    size_t count = shortcuts->plan->shape_count;
    for (size_t i = 0; functions && i < count; i++) {
        shortcuts->native[i] = functions[i].native;
        shortcuts->packings[i].code = functions[count + i].packed;
        shortcuts->has_packed_code |= functions[count + i].packed != NULL;
    }
    if (functions && !shortcuts->plain_steps)
        shortcuts->plain_steps = plain_steps_new(shortcuts->plan, shortcuts->native);
    shortcuts->settled = functions || !only_if_cached;
    return functions != NULL;
}

static bool load_tape(Shortcuts *shortcuts, Tape *tape, bool only_if_cached) {
    char *source = codegen_tape_source(shortcuts->plan, tape);
    const Compiled *code =
        shortcuts->compiler.load(shortcuts->compiler.context, source, CODEGEN_SYMBOL, only_if_cached);
    free(source);
    tape->native = code ? code->native : NULL;
    tape->looked_in_cache = true;
    tape->size = code || !only_if_cached ? 0 : tape->size;
    return code != NULL;
}

bool shortcuts_compile(Shortcuts *shortcuts) {
    bool fine = load_native(shortcuts, false);
    for (size_t i = 0; i < TAPE_BUCKETS; i++)
        for (Tape *tape = shortcuts->buckets[i]; fine && tape; tape = tape->next)
            fine = !tape->size || !tape->instants || load_tape(shortcuts, tape, false);
    return fine;
}

/* What the later runs will spend, if those before this one spent so much. A first run does not count on them, since its
 * plan may be one that is loaded anew for each. */
static double later_work(const Run *run, double spent) {
    return run->number > 1 ? spent / (double)(run->number - 1) * (double)run->options.later_runs : 0;
}

/* As native_consider() does, but for one tape. That is far quicker to compile than all the shapes. */
void native_consider_tape(Run *run, Tape *tape, uint64_t instants, Time period) {
    enum { COST_OF_CALLING_A_TASK = 20, SHARE_TO_SPEND_FIRST = 32 };
    tape->instants += instants;
    double cost = COST_OF_STARTING_COMPILER + (double)tape->size * COST_TO_COMPILE_ONE;
    double each = (double)(tape->size + COST_OF_CALLING_A_TASK * tape->tasks.count);
    double spent = each * (double)tape->instants,
           expected = each * (double)(run->horizon - run->time) / (double)period + later_work(run, spent);
    if (!tape->looked_in_cache && spent + expected >= cost / CACHE_LOOK_IS_CHEAPER_BY &&
        load_tape(run->options.shortcuts, tape, true))
        return;
    if (spent >= cost || (spent >= cost / SHARE_TO_SPEND_FIRST && expected > cost))
        load_tape(run->options.shortcuts, tape, false);
}

/* Looks in the cache as soon as the run's pace shows that to be worth while, and compiles once the VM has spent as much
 * as compiling takes, or would spend that on the rest of this run and the later ones. */
void native_consider(Run *run) {
    Shortcuts *shortcuts = run->options.shortcuts;
    uint64_t look_cost = shortcuts->compile_cost / CACHE_LOOK_IS_CHEAPER_BY, spent = shortcuts->work + run->work;
    uint64_t step = shortcuts->looked_in_cache ? look_cost : look_cost / GLANCES_BEFORE_A_LOOK;
    if (!run->work_checkpoint)
        run->work_began = run->time;
    run->work_checkpoint = shortcuts->settled ? UINT64_MAX : run->work + step;
    if (shortcuts->settled || run->tracer)
        return;
    double done = (double)(run->time - run->work_began), ahead = (double)(run->horizon - run->time);
    double expected = run->work >= step && done > 0 ? (double)run->work * ahead / done : 0;
    expected += later_work(run, (double)shortcuts->work);
    if (!shortcuts->looked_in_cache && (spent >= look_cost || expected > 4 * (double)look_cost)) {
        shortcuts->looked_in_cache = true;
        if (load_native(shortcuts, true))
            return;
    }
    if ((spent >= 4 * look_cost && expected > (double)shortcuts->compile_cost) || spent >= shortcuts->compile_cost)
        load_native(shortcuts, false);
}
