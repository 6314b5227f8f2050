#include "model/lower/systems.h"

#include "model/formula/ids.h"
#include "model/lower/methods.h"
#include "model/lower/movement.h"
#include "model/lower/reads.h"

enum { SERVES_RATE = 1, SERVES_CONDITION = 2 };
enum { STEPS_PER_PERIOD = 16 }; /* at least, where a rate or a threshold glides with the time */

/* A process, or after those a condition. */
typedef struct {
    Movement movement;
    Ids neighbours;
    uint32_t rank;      /* of a formula: greater than those of its inputs. 0 if it is not plain */
    uint32_t seen_in;   /* the last search that met it */
    uint32_t low, high; /* the first and last place, in its system, of a stock that it is or reads */
    uint32_t system;    /* of a stock */
    uint8_t serves;
    bool is_stock, is_placed;
} Vertex;

typedef struct {
    Model *model;
    Vertex *vertices;
    uint32_t first_condition, count, search;
    uint8_t *moves;   /* by resource */
    GArray *formulas; /* those that move, by rank */
} Mesh;

/* The stock or formula that makes the resource move, or NO_ID. */
static uint32_t mover_of(const Mesh *mesh, uint32_t id) {
    const Resource *resource = resource_at(mesh->model, id);
    if (!mesh->moves[id])
        return NO_ID;
    return (resource->solved ? resource_at(mesh->model, resource->flow) : resource)->producers.items[0];
}

static bool may_move(const Model *model, const ProcessDraft *job) {
    const Step *step = job->process->steps;
    if (!job_is_plain(job) || step->writes_shared || node_get(job->spec, "from") || node_get(job->spec, "to"))
        return false;
    for (uint32_t i = 0; i < step->outputs.count; i++)
        if (resource_at(model, step->outputs.items[i])->producers.count > 1)
            return false;
    return true;
}

/* The plain formulas, each after its inputs. Those in a cycle are left out, since the model is refused for it. */
static GArray *order_formulas(Mesh *mesh) {
    Model *model = mesh->model;
    GArray *order = g_array_new(false, false, sizeof(uint32_t));
    g_autofree uint32_t *awaited = g_new0(uint32_t, mesh->first_condition);
    g_autofree Ids *readers = g_new0(Ids, mesh->first_condition);
    for (uint32_t id = 0; id < mesh->first_condition; id++)
        mesh->vertices[id].rank = may_move(model, job_at(model, id));
    for (uint32_t id = 0; id < mesh->first_condition; id++) {
        Ids reads = mesh->vertices[id].rank ? job_at(model, id)->process->steps->reads : (Ids){0};
        for (uint32_t i = 0; i < reads.count; i++) {
            Ids producers = resource_at(model, reads.items[i])->producers;
            if (producers.count == 1 && producers.items[0] != id && mesh->vertices[producers.items[0]].rank) {
                ids_add(model, &readers[producers.items[0]], id);
                awaited[id]++;
            }
        }
        if (mesh->vertices[id].rank && !awaited[id])
            g_array_append_val(order, id);
    }
    for (guint next = 0; next < order->len; next++) {
        uint32_t id = g_array_index(order, uint32_t, next);
        mesh->vertices[id].rank = next + 1;
        for (uint32_t i = 0; i < readers[id].count; i++)
            if (!--awaited[readers[id].items[i]])
                g_array_append_val(order, readers[id].items[i]);
    }
    return order;
}

static void find_movements(Mesh *mesh) {
    Model *model = mesh->model;
    g_autoptr(GArray) order = order_formulas(mesh);
    for (guint i = 0; i < order->len; i++) {
        uint32_t id = g_array_index(order, uint32_t, i);
        Equation equation = {job_at(model, id)->process->steps->program, .process = id, .condition = NO_ID};
        mesh->vertices[id].movement = movement_find(model, equation, mesh->moves);
        if (mesh->vertices[id].movement.moves)
            g_array_append_val(mesh->formulas, id);
    }
    for (uint32_t id = 0; id < model->lowering->conditions->len; id++) {
        const Condition *condition = condition_at(model, id);
        bool is_solved = condition->rate && resource_at(model, condition->rate->stock)->solved;
        if (condition->always || (condition->rate && !is_solved))
            continue;
        Vertex *vertex = &mesh->vertices[is_solved ? condition->process : mesh->first_condition + id];
        Equation equation = {condition->program, .process = condition->process, .condition = id};
        vertex->movement = movement_find(model, equation, mesh->moves);
        vertex->is_stock = is_solved;
        /* A condition that draws does so at its tests alone. */
        bool watches = vertex->movement.moves & MOVES_WITH_STOCK && !vertex->movement.draws;
        vertex->serves = is_solved ? SERVES_RATE : watches * SERVES_CONDITION;
    }
}

/* Joins it to the stocks and formulas that it reads. What moves with the time alone joins nothing. */
static void join_inputs(Mesh *mesh, uint32_t id) {
    Vertex *vertex = &mesh->vertices[id];
    for (uint32_t i = 0; vertex->serves && i < vertex->movement.loads.count; i++) {
        uint32_t resource = vertex->movement.loads.items[i], input = mover_of(mesh, resource);
        if (input == NO_ID)
            continue;
        mesh->vertices[input].serves |= mesh->vertices[input].is_stock ? 0 : vertex->serves;
        if (mesh->vertices[input].is_stock || mesh->vertices[input].movement.moves & MOVES_WITH_STOCK) {
            ids_add(mesh->model, &vertex->neighbours, input);
            ids_add(mesh->model, &mesh->vertices[input].neighbours, id);
        }
    }
}

static void join_all(Mesh *mesh) {
    for (uint32_t id = 0; id < mesh->count; id++)
        if (mesh->vertices[id].is_stock || id >= mesh->first_condition)
            join_inputs(mesh, id);
    for (guint i = mesh->formulas->len; i-- > 0;)
        join_inputs(mesh, g_array_index(mesh->formulas, uint32_t, i));
}

static void check_equalities(const Mesh *mesh, uint32_t id) {
    const Model *model = mesh->model;
    const Vertex *vertex = &mesh->vertices[id];
    const Movement *movement = &vertex->movement;
    if (vertex->serves & SERVES_RATE && movement->equates_time) {
        diagnostics_error(model->diagnostics,
                          job_at(model, id)->process->steps->parts[movement->equates_time - 1].where,
                          "in the rate of an adaptive stock 'time' runs on continuously, so it equals a date for no "
                          "time at all");
        diagnostics_hint(model->diagnostics, "write a span, such as 'time >= DATE and time < DATE + 1 d'");
    }
    if (id < mesh->first_condition || !vertex->serves || !movement->equates_stock)
        return;
    const Condition *condition = condition_at(model, id - mesh->first_condition);
    const ProcessDraft *job = condition->process == NO_ID ? NULL : job_at(model, condition->process);
    if (node_as_written(job ? job->spec : node_get(model->tree.root, "time")) ||
        (job && node_as_written(job->drafts[condition->step].spec)))
        return;
    diagnostics_error(model->diagnostics, condition->part.where,
                      "an adaptive stock passes through a value in no time at all, so '==' and '!=' would miss it");
    diagnostics_hint(model->diagnostics, "compare with '<=' or '>=', or say 'as_written: true'");
}

/* In a model with no adaptive stock this is refused as it is compiled. The solver does see each hour. */
static void check_hour(const Mesh *mesh, const ProcessDraft *job) {
    const Model *model = mesh->model;
    if (!job->drafts->reads_hour || mesh->vertices[job->id].serves || job_has_own_trigger(job) ||
        node_as_written(job->spec))
        return;
    Duration period =
        job->process->trigger == TRIGGER_EVERY
            ? job_period(model, job)
            : g_array_index(model->lowering->condition_drafts, ConditionDraft, job->process->condition).test_every;
    if (period.micros % TIME_DAY)
        return;
    diagnostics_error(model->diagnostics, job->process->where,
                      "'%s' runs on the default clock, always at the same hour, so hour() would never change",
                      job->process->path);
    diagnostics_hint(model->diagnostics, "state its clock, as in 'every: 1h'");
}

static void meet(Mesh *mesh, GArray *found, uint32_t id) {
    if (id == NO_ID || mesh->vertices[id].seen_in == mesh->search)
        return;
    mesh->vertices[id].seen_in = mesh->search;
    g_array_append_val(found, id);
}

/* All that is joined to the vertex, the nearest first. */
static void spread_from(Mesh *mesh, GArray *found, uint32_t first) {
    mesh->search++;
    g_array_set_size(found, 0);
    meet(mesh, found, first);
    for (guint next = 0; next < found->len; next++) {
        Ids neighbours = mesh->vertices[g_array_index(found, uint32_t, next)].neighbours;
        for (uint32_t i = 0; i < neighbours.count; i++)
            meet(mesh, found, neighbours.items[i]);
    }
}

static int compare_ranks(const void *a, const void *b, void *data) {
    const Vertex *vertices = data;
    uint32_t first = vertices[*(const uint32_t *)a].rank, second = vertices[*(const uint32_t *)b].rank;
    return (first > second) - (first < second);
}

/* The moving formulas that these vertices read, each after its inputs. */
static GArray *formulas_for(Mesh *mesh, const GArray *readers) {
    GArray *found = g_array_new(false, false, sizeof(uint32_t));
    mesh->search++;
    for (guint next = 0; next < readers->len + found->len; next++) {
        uint32_t id = next < readers->len ? g_array_index(readers, uint32_t, next)
                                          : g_array_index(found, uint32_t, next - readers->len);
        Ids loads = mesh->vertices[id].movement.loads;
        for (uint32_t i = 0; i < loads.count; i++)
            if (!resource_at(mesh->model, loads.items[i])->solved)
                meet(mesh, found, mover_of(mesh, loads.items[i]));
    }
    g_array_sort_with_data(found, compare_ranks, mesh->vertices);
    return found;
}

static void limit_step(System *system, double step) {
    if (step && (!system->longest_step || step < system->longest_step))
        system->longest_step = step;
}

static Equations equations_of(const Mesh *mesh, const GArray *ids, System *system, GArray *inputs) {
    Equation *equations = ARENA_NEW(mesh->model->arena, Equation, ids->len + 1);
    for (guint i = 0; i < ids->len; i++) {
        uint32_t id = g_array_index(ids, uint32_t, i);
        const Movement *movement = &mesh->vertices[id].movement;
        equations[i] = movement->equation;
        system->has_switches |= movement->has_switches && mesh->vertices[id].serves & SERVES_RATE;
        system->reads_past |= movement->reads_past;
        limit_step(system, movement->longest_step);
        if (movement->follows_time || (id >= mesh->first_condition && movement->moves & GLIDES_WITH_TIME))
            limit_step(system, system->period / STEPS_PER_PERIOD);
        for (uint32_t l = 0; l < movement->loads.count; l++)
            if (!mesh->moves[movement->loads.items[l]])
                g_array_append_val(inputs, movement->loads.items[l]);
    }
    return (Equations){equations, ids->len};
}

/* `ids` has the formulas and then the stocks, which know their places. */
static uint32_t band_of(Mesh *mesh, const GArray *ids) {
    uint32_t band = 0;
    for (guint i = 0; i < ids->len; i++) {
        Vertex *vertex = &mesh->vertices[g_array_index(ids, uint32_t, i)];
        uint32_t low = UINT32_MAX, high = 0;
        for (uint32_t l = 0; l < vertex->movement.loads.count; l++) {
            uint32_t input = mover_of(mesh, vertex->movement.loads.items[l]);
            low = input == NO_ID ? low : MIN(low, mesh->vertices[input].low);
            high = input == NO_ID ? high : MAX(high, mesh->vertices[input].high);
        }
        if (vertex->is_stock) {
            band = MAX(band, MAX(vertex->low - MIN(low, vertex->low), MAX(high, vertex->high) - vertex->high));
        } else {
            vertex->low = low;
            vertex->high = high;
        }
    }
    return band;
}

static SolvedStock solved_stock(Model *model, const ProcessDraft *job) {
    SolvedStock stock = {job->shorthand->id, .tolerance = methods_tolerance(model, job)};
    Program program = job->process->steps->program;
    for (const Instruction *at = program.shape->instructions; at->operation != OP_RAN; at++)
        if (at->operation == OP_WRITE_NOTED)
            ids_add(model, &stock.terms, program.operands[at->operand].index);
    return stock;
}

static void place_stocks(Mesh *mesh, const GArray *stocks, System *system) {
    SolvedStock *solved = ARENA_NEW(mesh->model->arena, SolvedStock, stocks->len);
    *system = (System){solved, stocks->len, .period = INFINITY};
    for (guint i = 0; i < stocks->len; i++) {
        const ProcessDraft *job = job_at(mesh->model, g_array_index(stocks, uint32_t, i));
        solved[i] = solved_stock(mesh->model, job);
        mesh->vertices[job->id].low = mesh->vertices[job->id].high = i;
        mesh->vertices[job->id].is_placed = true;
        system->period = MIN(system->period, (double)duration_mean_micros(job_period(mesh->model, job)));
    }
}

/* The resources whose writes change what a condition reads of the past. The stocks' own come at their ticks. */
static Ids recalled_by(const Mesh *mesh, const GArray *conditions) {
    g_autoptr(GArray) recalled = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i < conditions->len; i++) {
        const Movement *movement = &mesh->vertices[g_array_index(conditions, uint32_t, i)].movement;
        Ids reads = condition_at(mesh->model, movement->equation.condition)->reads;
        if (movement->reads_past)
            g_array_append_vals(recalled, reads.items, reads.count);
    }
    return ids_from(mesh->model, recalled);
}

/* Going out from the far end of the system puts neighbours near each other, as Cuthill and McKee do. */
static System system_around(Mesh *mesh, uint32_t stock, uint32_t index) {
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) stocks = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) conditions = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(uint32_t));
    spread_from(mesh, members, stock);
    spread_from(mesh, members, g_array_index(members, uint32_t, members->len - 1));
    for (guint i = 0; i < members->len; i++) {
        uint32_t id = g_array_index(members, uint32_t, i);
        mesh->vertices[id].system = index;
        if (mesh->vertices[id].is_stock || id >= mesh->first_condition)
            g_array_append_val(mesh->vertices[id].is_stock ? stocks : conditions, id);
    }
    System system;
    place_stocks(mesh, stocks, &system);
    g_autoptr(GArray) equations = formulas_for(mesh, stocks);
    g_autoptr(GArray) thresholds = formulas_for(mesh, conditions);
    g_array_append_vals(equations, stocks->data, stocks->len);
    system.band = band_of(mesh, equations);
    system.equations = equations_of(mesh, equations, &system, inputs);
    system.thresholds = equations_of(mesh, thresholds, &system, inputs);
    system.conditions = equations_of(mesh, conditions, &system, inputs);
    system.inputs = ids_from(mesh->model, inputs);
    system.recalled = recalled_by(mesh, conditions);
    return system;
}

static void list_moving(Mesh *mesh, Solving *solving) {
    g_autoptr(GArray) of_stocks = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i < mesh->formulas->len; i++)
        if (mesh->vertices[g_array_index(mesh->formulas, uint32_t, i)].movement.moves & MOVES_WITH_STOCK)
            g_array_append_val(of_stocks, g_array_index(mesh->formulas, uint32_t, i));
    g_array_unref(formulas_for(mesh, of_stocks)); /* marks what they read */
    uint8_t *shown = ARENA_NEW(mesh->model->arena, uint8_t, mesh->formulas->len + 1);
    for (guint i = 0; i < mesh->formulas->len; i++) {
        uint32_t id = g_array_index(mesh->formulas, uint32_t, i);
        const Vertex *vertex = &mesh->vertices[id];
        bool is_read = vertex->movement.moves & MOVES_WITH_STOCK || vertex->seen_in == mesh->search;
        shown[i] = vertex->serves ? SHOWN_SURELY : is_read ? SHOWN_ALWAYS : SHOWN_AT_CROSSINGS;
        ids_add(mesh->model, &solving->moving, id);
    }
    solving->shown = shown;
}

/* The processes of the stocks that the value is or comes of. */
static GArray *stocks_behind(Mesh *mesh, uint32_t resource) {
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(uint32_t));
    GArray *stocks = g_array_new(false, false, sizeof(uint32_t));
    mesh->search++;
    meet(mesh, found, mover_of(mesh, resource));
    for (guint next = 0; next < found->len; next++) {
        const Vertex *vertex = &mesh->vertices[g_array_index(found, uint32_t, next)];
        if (vertex->is_stock)
            g_array_append_val(stocks, g_array_index(found, uint32_t, next));
        for (uint32_t i = 0; !vertex->is_stock && i < vertex->movement.loads.count; i++)
            meet(mesh, found, mover_of(mesh, vertex->movement.loads.items[i]));
    }
    return stocks;
}

static void add_sample(const Mesh *mesh, GArray **by_system, GHashTable *keys, uint32_t stock, SolvedSample sample) {
    Model *model = mesh->model;
    const Resource *resource = resource_at(model, sample.resource);
    char *key = g_strdup_printf("%s %s %d %.0f %s", resource->path, resource->type->unit ? resource->type->unit : "",
                                (int)sample.use, sample.window, sample.reader);
    for (const char *at = key; *at; at++)
        sample.key = (sample.key ^ (unsigned char)*at) * UINT64_C(0x100000001B3);
    if (!g_hash_table_add(keys, key))
        return;
    sample.course = resource->solved ? "what that adaptive stock does in between"
                                     : arena_printf(model->arena, "what the adaptive stock '%s' does in between",
                                                    resource_at(model, job_at(model, stock)->shorthand->id)->path);
    GArray **samples = &by_system[mesh->vertices[stock].system];
    *samples = *samples ? *samples : g_array_new(false, false, sizeof(SolvedSample));
    g_array_append_val(*samples, sample);
}

/* Systems take their steps apart, so a formula of several cannot be followed. Each of its stocks stands in for it. */
static void place_sample(Mesh *mesh, GArray **by_system, GHashTable *keys, SolvedSample sample) {
    g_autoptr(GArray) stocks = stocks_behind(mesh, sample.resource);
    const uint32_t *ids = (const uint32_t *)(void *)stocks->data;
    bool is_spread = false, is_extreme = sample.use >= SAMPLE_LOWEST;
    for (guint i = 1; i < stocks->len; i++)
        is_spread |= mesh->vertices[ids[i]].system != mesh->vertices[ids[0]].system;
    if (stocks->len && !is_spread)
        add_sample(mesh, by_system, keys, ids[0], sample);
    for (guint i = 0; is_spread && i < stocks->len; i++) {
        sample.resource = job_at(mesh->model, ids[i])->shorthand->id;
        add_sample(mesh, by_system, keys, ids[i], sample);
        if (is_extreme) {
            sample.use = sample.use == SAMPLE_LOWEST ? SAMPLE_HIGHEST : SAMPLE_LOWEST;
            add_sample(mesh, by_system, keys, ids[i], sample);
        }
    }
}

/* The formulas of the samples have no say in the system's steps or anchors, so that they change no result. */
static void give_samples(Mesh *mesh, System *system, const GArray *samples) {
    g_autoptr(GArray) formulas = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(uint32_t));
    system->samples = arena_copy(mesh->model->arena, samples->data, samples->len * sizeof(SolvedSample));
    system->sample_count = samples->len;
    for (const SolvedSample *sample = system->samples; sample < system->samples + samples->len; sample++)
        if (!resource_at(mesh->model, sample->resource)->solved)
            g_array_append_vals(formulas, (uint32_t[]){mover_of(mesh, sample->resource)}, 1);
    g_autoptr(GArray) all = formulas_for(mesh, formulas);
    for (guint i = 0; i < formulas->len; i++)
        meet(mesh, all, g_array_index(formulas, uint32_t, i));
    g_array_sort_with_data(all, compare_ranks, mesh->vertices);
    system->sampled = equations_of(mesh, all, &(System){0}, inputs);
    system->sample_inputs = ids_from(mesh->model, inputs);
}

static void place_samples(Mesh *mesh, GArray *systems, const GArray *samples) {
    g_autofree GArray **by_system = g_new0(GArray *, systems->len + 1);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < samples->len; i++)
        place_sample(mesh, by_system, keys, g_array_index(samples, SolvedSample, i));
    for (guint i = 0; i < systems->len; i++) {
        g_autoptr(GArray) own = by_system[i];
        if (own)
            give_samples(mesh, &g_array_index(systems, System, i), own);
    }
}

static const Solving *solving_of(Mesh *mesh, const GArray *samples) {
    g_autoptr(GArray) systems = g_array_new(false, false, sizeof(System));
    join_all(mesh);
    for (uint32_t id = 0; id < mesh->count; id++) {
        check_equalities(mesh, id);
        if (id < mesh->first_condition)
            check_hour(mesh, job_at(mesh->model, id));
        if (mesh->vertices[id].is_stock && !mesh->vertices[id].is_placed)
            g_array_append_vals(systems, (System[]){system_around(mesh, id, systems->len)}, 1);
    }
    place_samples(mesh, systems, samples);
    Solving *solving = ARENA_NEW(mesh->model->arena, Solving, 1);
    solving->systems = arena_copy(mesh->model->arena, systems->data, systems->len * sizeof(System));
    solving->count = systems->len;
    list_moving(mesh, solving);
    return solving;
}

static Mesh mesh_open(Model *model) {
    const Lowering *lowering = model->lowering;
    uint32_t count = lowering->jobs->len + lowering->conditions->len;
    Mesh mesh = {model,
                 g_new0(Vertex, count),
                 lowering->jobs->len,
                 count,
                 0,
                 g_new0(uint8_t, lowering->resources->len),
                 g_array_new(false, false, sizeof(uint32_t))};
    for (uint32_t id = 0; id < model->plan.named_count; id++)
        mesh.moves[id] = resource_at(model, id)->solved ? MOVES_WITH_STOCK | GLIDES_WITH_STOCK : 0;
    find_movements(&mesh);
    return mesh;
}

static void mesh_close(Mesh *mesh) {
    g_free(mesh->vertices);
    g_free(mesh->moves);
    g_array_unref(mesh->formulas);
}

bool *systems_find_watchers(Model *model) {
    if (!model->plan.solving || !model->lowering->conditions->len)
        return NULL;
    Mesh mesh = mesh_open(model);
    bool *watches = g_new(bool, mesh.count - mesh.first_condition);
    for (uint32_t id = mesh.first_condition; id < mesh.count; id++)
        watches[id - mesh.first_condition] = mesh.vertices[id].serves;
    mesh_close(&mesh);
    return watches;
}

GArray *systems_find_moving(Model *model, uint8_t *moves) {
    Mesh mesh = mesh_open(model);
    GArray *formulas = g_array_ref(mesh.formulas);
    memcpy(moves, mesh.moves, model->lowering->resources->len);
    mesh_close(&mesh);
    return formulas;
}

void systems_build(Model *model, const GArray *samples) {
    if (!model->plan.solving)
        return;
    Mesh mesh = mesh_open(model);
    model->plan.solving = solving_of(&mesh, samples);
    mesh_close(&mesh);
}
