#include "model/formula/drafts.h"

/* A word at a time: GLib's hash of bytes would be a tenth of the time that a large model takes to load. */
static guint array_hash(const void *bytes) {
    gsize size = 0;
    const char *data = g_bytes_get_data((GBytes *)bytes, &size);
    uint64_t hash = size;
    for (gsize at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, data + at, MIN(sizeof word, size - at));
        hash = (hash ^ word ^ hash >> 29) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return (guint)(hash >> 32);
}

Lowering *lowering_new(Arena *arena, const Builtins *builtins) {
    static const Quantity flag = {{VALUE_FLAG, .unit = ""}, NULL}, date = {{VALUE_DATE, .unit = ""}, NULL};
    Lowering *lowering = ARENA_NEW(arena, Lowering, 1);
    *lowering = (Lowering){
        .builtins = builtins,
        .scratch = arena_own(arena, arena_new(), (GDestroyNotify)arena_free),
        .operands = arena_own(arena, arena_new(), (GDestroyNotify)arena_free),
        .call_scratch = arena_own(arena, arena_new(), (GDestroyNotify)arena_free),
        .unranked = arena_own(arena, arena_new(), (GDestroyNotify)arena_free),
        .syntaxes = arena_table(arena, NULL, NULL, NULL),
        .specs = arena_table(arena, NULL, NULL, NULL),
        .quantities = arena_table(arena, g_str_hash, g_str_equal, NULL),
        .unions = arena_table(arena, NULL, NULL, NULL),
        .set_sums = arena_table(arena, g_str_hash, g_str_equal, g_free),
        .shape_set = arena_table(arena, NULL, NULL, NULL),
        .clock_set = arena_table(arena, NULL, NULL, NULL),
        .trail_set = arena_table(arena, g_str_hash, g_str_equal, g_free),
        .shared_arrays = arena_table(arena, array_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref),
        .modules = arena_table(arena, NULL, NULL, NULL),
        .calls = arena_table(arena, NULL, NULL, NULL),
        .checked = arena_table(arena, NULL, NULL, NULL),
        .tracks = arena_table(arena, NULL, NULL, NULL),
        .flag = &flag,
        .date = &date,
        .step = {TIME_DAY, 0},
        .variables = arena_pointers(arena),
        .jobs = arena_pointers(arena),
        .shapes = arena_pointers(arena),
        .drawn = arena_pointers(arena),
        .resources = arena_array(arena, sizeof(Resource)),
        .clocks = arena_array(arena, sizeof(Clock)),
        .conditions = arena_array(arena, sizeof(Condition)),
        .condition_drafts = arena_array(arena, sizeof(ConditionDraft)),
        .trails = arena_array(arena, sizeof(Trail)),
        .relays = arena_array(arena, sizeof(Ids)),
    };
    return lowering;
}

ResourceDetails *resource_details(const Model *model, Resource *resource) {
    if (resource->details == &NO_RESOURCE_DETAILS)
        resource->details = arena_copy(model->arena, resource->details, sizeof *resource->details);
    return (ResourceDetails *)resource->details;
}

uint32_t job_find_local(const ProcessDraft *job, const char *name) {
    for (uint32_t i = 0; i < job->process->local_count; i++)
        if (strcmp(job->process->locals[i].name, name) == 0)
            return i;
    return NO_ID;
}

Duration job_period(const Model *model, const ProcessDraft *job) {
    return job->process->trigger == TRIGGER_EVERY && !job->bad ? clock_at(model, job->process->clock)->period
                                                               : (Duration){0};
}
