#include "executors/rules/formulas.h"

#include <string.h>

#include "db/source/sources.h"
#include "gis/space.h"
#include "kernel/run.h"
#include "model/formula/variables.h"
#include "model/lower/calls.h"

/* Where a call may be evaluated, before the names mean anything. With no `name`, it is about the process's object. */
typedef struct {
    Reach reach;
    const Form *name;
    bool siblings;
} Target;

typedef struct {
    const Node *formula;
    bool is_condition;
    bool may_be_object; /* a name where a shape belongs, which is a formula only if it names no object */
    Target target;
    guint earlier; /* the last site before it with the same text, plus 1 */
} Site;

typedef struct {
    Call *call;
    Reach reach;
    const TreeObject *object;
} Declared;

struct RuleFormulas {
    Model *model;
    GArray *sites;
    GPtrArray *objects;     /* of Form: the literal names of objects */
    GPtrArray *shapes;      /* likewise, of objects or of resources that are geometries */
    GHashTable *last_sites; /* from a text to the index of its last site, plus 1 */
    GHashTable *declared;   /* from a process to a Declared for each site */
};

TreeObject *rule_formulas_find_object(TreeObject *scope, const char *path) {
    if (!*path)
        return scope->parent ? NULL : scope;
    g_autofree char *names = g_strdup(path);
    char *rest = names, *first = strsep(&rest, ".");
    TreeObject *found = g_str_equal(first, "self") ? scope : NULL;
    for (; scope && !found; scope = scope->parent)
        found = tree_child(scope, first);
    while (found && rest)
        found = tree_child(found, strsep(&rest, "."));
    return found;
}

static bool same_group(Target a, Target b) {
    return a.reach == REACH_CHILDREN && b.reach == REACH_CHILDREN && a.name && b.name &&
           g_str_equal(a.name->text, b.name->text);
}

static Target target_of_search(const Form *call) {
    static const char *const searches[] = {"children", "touching", "within", "nearest", NULL};
    if (form_starts_with(call, searches) && call->count > 1 && form_is_text(call->items[1]))
        return (Target){.reach = REACH_CHILDREN, .name = call->items[1]};
    if (g_str_equal(form_head(call), "children") && call->count > 1 && g_str_equal(form_head(call->items[1]), "self"))
        return (Target){.reach = REACH_CHILDREN};
    return (Target){.reach = REACH_ANYWHERE};
}

/* What `foreach`, `progn$` or `bind` gives the variable at this form; NULL if the form gives it nothing. */
static const Form *given_to(const Form *form, const char *variable) {
    static const char *const binders[] = {"foreach", "bind", NULL};
    if (form_starts_with(form, binders) && form->count > 2 && g_str_equal(form->items[1]->text, variable))
        return g_str_equal(form_head(form), "bind") && form->count > 3 ? form : form->items[2];
    const Form *range = g_str_equal(form_head(form), "progn$") && form->count > 1 ? form->items[1] : form;
    return range != form && range->count == 2 && g_str_equal(range->items[0]->text, variable) ? range->items[1] : NULL;
}

static void gather_sources(const Form *form, const char *variable, GPtrArray *sources) {
    const Form *given = given_to(form, variable);
    if (given)
        g_ptr_array_add(sources, (gpointer)given);
    for (uint32_t i = 0; i < form->count; i++)
        gather_sources(form->items[i], variable, sources);
}

static bool mentions(const Form *form, const char *variable) {
    for (uint32_t i = 0; i < form->count; i++)
        if (mentions(form->items[i], variable))
            return true;
    return form->kind == FORM_VARIABLE && g_str_equal(form->text, variable);
}

/* A variable stays within a group if nothing but searches of that group ever gives it a value. */
static Target target_of_variable(const Form *construct, const char *variable) {
    const Target anywhere = {.reach = REACH_ANYWHERE};
    if (!g_str_equal(form_head(construct), "defrule") || variable[1] == '*')
        return anywhere;
    for (uint32_t i = 0, arrow = outline_arrow(construct); i < arrow; i++)
        if (mentions(construct->items[i], variable))
            return anywhere;
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    gather_sources(construct, variable, sources);
    Target target = sources->len ? target_of_search(sources->pdata[0]) : anywhere;
    for (guint i = 1; i < sources->len; i++)
        if (!same_group(target, target_of_search(sources->pdata[i])))
            return anywhere;
    return target;
}

static Target target_of(const Form *construct, const Form *object) {
    if (form_is_text(object))
        return (Target){.reach = REACH_OBJECT, .name = object};
    if (g_str_equal(form_head(object), "self"))
        return (Target){.reach = REACH_OBJECT};
    return object->kind == FORM_VARIABLE ? target_of_variable(construct, object->text) : target_of_search(object);
}

/* `text` is the literal's own, or is made from it. */
static void add_site(RuleFormulas *formulas, const Form *literal, const char *text, Site site) {
    Node *formula = ARENA_NEW(formulas->model->arena, Node, 1);
    *formula =
        (Node){.kind = NODE_SCALAR, .quoted = literal->kind == FORM_STRING, .text = text, .where = literal->where};
    if (text == literal->text) {
        formula->source = literal->source;
        formula->count = literal->length;
    }
    site.formula = formula;
    site.earlier = GPOINTER_TO_UINT(g_hash_table_lookup(formulas->last_sites, text));
    g_array_append_val(formulas->sites, site);
    g_hash_table_insert(formulas->last_sites, (gpointer)text, GUINT_TO_POINTER(formulas->sites->len));
}

void rule_formulas_spell_past(GString *out, FunctionId function, const char *condition, const char *length) {
    g_string_assign(out, function == FUNCTION_DURING ? "share(" : "ago(");
    g_string_append(g_string_append(g_string_append(g_string_append(out, condition), ", "), length), ")");
}

static void add_past_site(RuleFormulas *formulas, FunctionId function, const Form *call) {
    g_autoptr(GString) text = g_string_new(NULL);
    rule_formulas_spell_past(text, function, call->items[1]->text, call->items[2]->text);
    add_site(formulas, call->items[1], arena_text(formulas->model->arena, text->str, text->len),
             (Site){.is_condition = function == FUNCTION_MOMENT});
}

static void add_sites(RuleFormulas *formulas, FunctionId function, const RuleUse *use) {
    const Form *call = use->form;
    if (function == FUNCTION_DURING || function == FUNCTION_MOMENT) {
        add_past_site(formulas, function, call);
    } else if (function == FUNCTION_VALUE) {
        add_site(formulas, call->items[1], call->items[1]->text, (Site){0});
    } else if (function == FUNCTION_VALUE_OF) {
        add_site(formulas, call->items[2], call->items[2]->text,
                 (Site){.target = target_of(use->construct, call->items[1])});
    } else if (function == FUNCTION_NEIGHBOURS || function == FUNCTION_SIMILAR) {
        for (uint32_t i = 1; i < (function == FUNCTION_SIMILAR ? call->count : 2); i++)
            add_site(formulas, call->items[i], call->items[i]->text,
                     (Site){.is_condition = i == 1, .target = {.reach = REACH_CHILDREN, .siblings = true}});
    }
}

static void add_shape_name(RuleFormulas *formulas, const Form *name) {
    if (formulas->model->plan.geometries)
        add_site(formulas, name, name->text, (Site){.may_be_object = true, .target = {REACH_OBJECT}});
    g_ptr_array_add(formulas->model->plan.geometries ? formulas->shapes : formulas->objects, (gpointer)name);
}

static void add_names(RuleFormulas *formulas, const HostFunction *function, const Form *call) {
    for (uint32_t i = 1; i < call->count; i++) {
        const Form *name = call->items[i];
        char takes = host_function_takes(function, i - 1);
        if (!form_is_text(name))
            continue;
        if (takes == TAKES_OBJECT)
            g_ptr_array_add(formulas->objects, (gpointer)name);
        else if (takes == TAKES_SHAPE && !strchr(name->text, '(') && !space_text_is_empty(name->text))
            add_shape_name(formulas, name);
        else if (takes == TAKES_SOURCE)
            sources_check(formulas->model->sources, formulas->model->diagnostics, name->text, name->where);
    }
}

RuleFormulas *rule_formulas_new(Model *model, const Outline *outline) {
    Arena *arena = model->arena;
    RuleFormulas *formulas = ARENA_NEW(arena, RuleFormulas, 1);
    *formulas = (RuleFormulas){
        .model = model,
        .sites = arena_array(arena, sizeof(Site)),
        .objects = arena_pointers(arena),
        .shapes = arena_pointers(arena),
        .last_sites = arena_table(arena, g_str_hash, g_str_equal, NULL),
        .declared = arena_table(arena, NULL, NULL, NULL),
    };
    for (guint i = 0; i < outline->calls->len; i++) {
        const RuleUse *use = &g_array_index(outline->calls, RuleUse, i);
        const HostFunction *function = host_function_named(form_head(use->form));
        if (function) {
            add_sites(formulas, function->id, use);
            add_names(formulas, function, use->form);
        }
    }
    return formulas;
}

static void refuse_object(const Binding *binding, const Form *name) {
    Diagnostics *diagnostics = binding->model->diagnostics;
    diagnostics_error(diagnostics, name->where, "there is no object '%s' in sight of %s", name->text,
                      binding->object->parent ? binding->object->path : "the root");
    if (!diagnostics_wants_advice(diagnostics))
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const TreeObject *scope = binding->object; scope; scope = scope->parent)
        for (uint32_t i = 0; i < scope->children.count; i++)
            g_ptr_array_add(names, (gpointer)scope->children.items[i]->name);
    const TreeObjects all = binding->model->tree.objects;
    for (uint32_t i = 1; i < all.count; i++)
        g_ptr_array_add(names, (gpointer)all.items[i]->path);
    diagnostics_suggest(diagnostics, name->text, (const char *const *)names->pdata, names->len);
}

bool rule_formulas_names_shape(TreeObject *scope, const char *path) {
    if (rule_formulas_find_object(scope, path))
        return false;
    const char *dot = strrchr(path, '.');
    g_autofree char *holder = dot ? g_strndup(path, (size_t)(dot - path)) : NULL;
    const Member *member = NULL;
    for (TreeObject *at = dot ? rule_formulas_find_object(scope, holder) : scope; at && !member;
         at = dot ? NULL : at->parent)
        member = tree_member(at->resources, dot ? dot + 1 : path);
    const Variable *variable = member ? member->bound : NULL;
    return variable && variable->quantity && variable->quantity->type.kind == VALUE_GEOMETRY;
}

static Declared declare(const Binding *binding, const Site *site) {
    if (site->may_be_object && !rule_formulas_names_shape(binding->object, site->formula->text))
        return (Declared){0};
    Reach reach = site->target.reach;
    TreeObject *object = reach == REACH_ANYWHERE ? NULL : binding->object;
    if (site->target.name)
        object = rule_formulas_find_object(binding->object, site->target.name->text);
    else if (site->target.siblings && binding->object->parent)
        object = binding->object->parent;
    else if (site->target.siblings)
        reach = REACH_OBJECT;
    if (reach != REACH_ANYWHERE && (!object || (reach == REACH_CHILDREN && !object->children.count)))
        return (Declared){0};
    return (Declared){call_declare(binding, site->formula, site->is_condition, reach, object), reach, object};
}

void rule_formulas_declare(RuleFormulas *formulas, const Binding *binding) {
    for (guint i = 0; i < formulas->objects->len; i++) {
        const Form *name = formulas->objects->pdata[i];
        if (!rule_formulas_find_object(binding->object, name->text))
            refuse_object(binding, name);
    }
    for (guint i = 0; i < formulas->shapes->len; i++) {
        const Form *name = formulas->shapes->pdata[i];
        if (!rule_formulas_find_object(binding->object, name->text) &&
            !rule_formulas_names_shape(binding->object, name->text))
            refuse_object(binding, name);
    }
    if (!formulas->sites->len)
        return;
    Declared *declared = ARENA_NEW(formulas->model->arena, Declared, formulas->sites->len);
    for (guint i = 0; i < formulas->sites->len; i++)
        declared[i] = declare(binding, &g_array_index(formulas->sites, Site, i));
    g_hash_table_insert(formulas->declared, GUINT_TO_POINTER(binding->process), declared);
}

static bool reaches(const Declared *declared, const TreeObject *object) {
    return declared->call && (declared->reach == REACH_ANYWHERE ||
                              declared->object == (declared->reach == REACH_OBJECT ? object : object->parent));
}

const Probe *rule_formulas_probe(RuleFormulas *formulas, uint32_t process, const char *text, const TreeObject *object,
                                 char **why) {
    const Declared *declared = g_hash_table_lookup(formulas->declared, GUINT_TO_POINTER(process));
    guint site = GPOINTER_TO_UINT(g_hash_table_lookup(formulas->last_sites, text));
    for (; site; site = g_array_index(formulas->sites, Site, site - 1).earlier)
        if (reaches(&declared[site - 1], object))
            return call_probe(declared[site - 1].call, object->index, why);
    *why = g_strdup("a formula must be written in its own call, so that it can be checked before the run");
    return NULL;
}

Outcome rule_formulas_evaluate(RuleFormulas *formulas, const HostCall *call, const char *text, const TreeObject *object,
                               Typed *result, HostAnswer *answer) {
    g_autofree char *why = NULL;
    const Probe *probe = rule_formulas_probe(formulas, call->activation->process, text, object, &why);
    if (!probe) {
        host_refuse(answer, "at %s, %s", object->parent ? object->path : "the root", why);
        return OUTCOME_FAIL;
    }
    result->type = probe->type;
    return activation_evaluate(call->activation, probe, call->in_place, &result->value);
}
