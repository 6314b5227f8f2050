#include "expert/rule_set.h"

#include "expert/slips.h"

/* With this many engines at work, a missing producer is no longer started in place: it might need one more. */
enum { MOST_NESTED = 8 };
/* CLIPS compares each new construct with all before it. */
enum { MOST_CONSTRUCTS = 2000 };

struct RuleSet {
    Arena *arena;
    Diagnostics *diagnostics;
    Outline *outline;
    GPtrArray *engines; /* attempts nest, so the busy ones come first */
    guint busy;
};

static void read_file(RuleSet *set, Archive *archive, RuleFile file) {
    g_autofree char *why = NULL;
    GBytes *bytes = archive_read(archive, file.path, FORM_MOST_BYTES, &why);
    if (!bytes) {
        diagnostics_error(set->diagnostics, file.named, "cannot read the rules '%s': %s", file.path, why);
        return;
    }
    size_t length = 0;
    const char *text = g_bytes_get_data(bytes, &length);
    const Form *forms =
        form_read_all(set->arena, set->diagnostics, length ? text : "", length, (Location){file.path, 1, 1});
    if (forms)
        outline_add(set->outline, set->diagnostics, forms);
}

static bool add_engine(RuleSet *set) {
    Engine *engine = engine_new(set->outline, set->diagnostics);
    if (engine)
        g_ptr_array_add(set->engines, engine);
    return engine != NULL;
}

static bool is_within_limit(const RuleSet *set) {
    const GPtrArray *constructs = set->outline->constructs;
    return constructs->len <= MOST_CONSTRUCTS ||
           diagnostics_error(set->diagnostics, ((const Form *)constructs->pdata[MOST_CONSTRUCTS])->where,
                             "a rule set may hold %d rules and other definitions, and this one has %u", MOST_CONSTRUCTS,
                             constructs->len);
}

RuleSet *rule_set_load(Archive *archive, Diagnostics *diagnostics, const RuleFile *files, size_t count) {
    size_t errors = diagnostics_error_count(diagnostics);
    RuleSet *set = g_new(RuleSet, 1);
    *set = (RuleSet){arena_new(), diagnostics, outline_new(),
                     g_ptr_array_new_with_free_func((GDestroyNotify)engine_free), 0};
    for (size_t i = 0; i < count; i++)
        read_file(set, archive, files[i]);
    slips_check(set->outline, diagnostics);
    if (is_within_limit(set) && add_engine(set) && diagnostics_error_count(diagnostics) == errors)
        return set;
    rule_set_free(set);
    return NULL;
}

void rule_set_free(RuleSet *set) {
    g_ptr_array_unref(set->engines);
    outline_free(set->outline);
    arena_free(set->arena);
    g_free(set);
}

const Outline *rule_set_outline(const RuleSet *set) { return set->outline; }

static const uint32_t *find_relations(RuleSet *set, const Port *ports, uint32_t count) {
    uint32_t *relations = ARENA_NEW(set->arena, uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const Form *template = g_hash_table_lookup(set->outline->templates, ports[i].name);
        if (template)
            diagnostics_error(set->diagnostics, template->where,
                              "'%s' is an input or output, so it is an ordered fact and cannot have a deftemplate",
                              ports[i].name);
        relations[i] = outline_relation(set->outline, ports[i].name);
    }
    return relations;
}

bool rule_set_wire(RuleSet *set, Wiring *wiring) {
    size_t errors = diagnostics_error_count(set->diagnostics);
    wiring->input_relations = find_relations(set, wiring->inputs, wiring->input_count);
    wiring->output_relations = find_relations(set, wiring->outputs, wiring->output_count);
    return diagnostics_error_count(set->diagnostics) == errors;
}

const Report *rule_set_attempt(RuleSet *set, Attempt *attempt) {
    if (set->busy == set->engines->len && !add_engine(set))
        g_error("rules that loaded once did not load again");
    Engine *engine = set->engines->pdata[set->busy++];
    attempt->in_place = set->busy < MOST_NESTED;
    const Report *report = engine_attempt(engine, attempt);
    set->busy--;
    return report;
}
