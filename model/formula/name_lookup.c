#include "model/formula/name_lookup.h"

#include "model/formula/term.h"

/* `skipped` is an alias that is not to find itself. */
static Found walk(Model *model, TreeObject *scope, const char *const *names, uint32_t count, const Member *skipped,
                  const Element *at) {
    Found found = {.object = tree_scope_of(scope, names[0], skipped)};
    for (; found.object && found.reached < count; found.reached++) {
        if (found.reached + 1 == count)
            found.lookup = tree_look_up(&model->tree, found.object->resources, names[found.reached], at);
        Member *member = found.lookup.member;
        if (member) {
            member->named = true;
            return (Found){variable_of(model, found.object, member), .reached = count};
        }
        TreeObject *child = tree_child(found.object, names[found.reached]);
        if (!child)
            break;
        found.object = child;
    }
    return found;
}

Found names_find(Model *model, TreeObject *scope, const char *const *names, uint32_t count) {
    return names_find_at(model, scope, names, count, NULL);
}

Found names_find_at(Model *model, TreeObject *scope, const char *const *names, uint32_t count, const Element *at) {
    Found found = walk(model, scope, names, count, NULL, at);
    if (found.variable)
        names_link(model, found.variable);
    return found;
}

static void gather_names(const TreeObject *object, GPtrArray *names) {
    for (uint32_t i = 0; i < object->resources.count; i++)
        g_ptr_array_add(names, (void *)member_stem(&object->resources.items[i]));
    for (uint32_t i = 0; i < object->children.count; i++)
        g_ptr_array_add(names, (void *)object->children.items[i]->name);
}

/* A name that is not visible from here may well exist elsewhere. */
static bool hint_elsewhere(Model *model, const char *name) {
    for (uint32_t i = 0; i < model->tree.objects.count; i++) {
        const TreeObject *object = model->tree.objects.items[i];
        if (object->parent && tree_named(object->resources, name)) {
            diagnostics_hint(model->diagnostics, "did you mean '%s.%s'?", object->path, name);
            return true;
        }
    }
    return false;
}

static void report_array(Diagnostics *diagnostics, Lookup lookup, Location where) {
    g_autofree char *cause = lookup_describe(lookup);
    diagnostics_error(diagnostics, where, "%s", cause);
    if (lookup.unbound)
        diagnostics_hint(diagnostics,
                         "pick one as in '%s', use 'sum(%s, ...)', or give this resource or process 'over: %s'",
                         lookup.named->name, lookup.unbound->name, lookup.unbound->name);
}

void names_report(Model *model, TreeObject *scope, const Syntax *path, Found found, Location where,
                  const ValueType *words) {
    Diagnostics *diagnostics = model->diagnostics;
    if (model->lowering->postponed)
        return;
    if (found.lookup.named) {
        report_array(diagnostics, found.lookup, where);
        return;
    }
    if (found.reached == path->name_count) {
        diagnostics_error(diagnostics, where, "'%s' is an object, and a resource is needed here", path->text);
        return;
    }
    const char *name = path->names[found.reached];
    if (found.reached) {
        diagnostics_error(diagnostics, where, "'%s' has no %s '%s'",
                          found.object->parent ? found.object->path : "the model",
                          found.reached + 1 < path->name_count ? "object" : "resource", name);
    } else if (words && path->name_count == 1) {
        g_autofree char *list = g_strjoinv(", ", (char **)words->words);
        diagnostics_error(diagnostics, where, "'%s' is neither a resource nor one of: %.200s", name, list);
    } else {
        diagnostics_error(diagnostics, where, "there is no %s '%s'%s%s%s",
                          path->name_count > 1 ? "object" : "resource or object", name,
                          scope->parent ? " in or above '" : "", scope->path, scope->parent ? "'" : "");
    }
    if (!diagnostics_wants_advice(diagnostics) ||
        (!found.reached && !words && path->name_count == 1 && hint_elsewhere(model, name)))
        return;
    static const char *const built_in[] = {"time",     "start",      "end",  "elapsed", "self",
                                           "upstream", "downstream", "true", "false"};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t i = 0; words && i < words->word_count; i++)
        g_ptr_array_add(names, (void *)words->words[i]);
    for (const TreeObject *object = found.reached ? found.object : scope; object;
         object = found.reached ? NULL : object->parent)
        gather_names(object, names);
    for (size_t i = 0; !found.reached && i < G_N_ELEMENTS(built_in); i++)
        g_ptr_array_add(names, (void *)built_in[i]);
    diagnostics_suggest(diagnostics, name, (const char *const *)names->pdata, names->len);
}

static Variable *find_resource(Model *model, TreeObject *scope, const Node *node, const Syntax *path,
                               const Member *skipped) {
    if (!path)
        return NULL;
    if (path->kind != SYNTAX_NAME) {
        diagnostics_error(model->diagnostics, node->where, "the path of a resource is needed here, not '%s'",
                          node->text);
        return NULL;
    }
    Found found = walk(model, scope, path->names, path->name_count, skipped, node->element);
    if (!found.variable)
        names_report(model, scope, path, found, node_location_at(node, path->offset), NULL);
    return found.variable;
}

Variable *names_resource(Model *model, TreeObject *scope, const Node *node, const Syntax *path) {
    Variable *variable = find_resource(model, scope, node, path, NULL);
    if (variable)
        names_link(model, variable);
    return variable && variable->target && variable->quantity ? variable : NULL;
}

/* An alias that states a unit is read in it, so that a type's rules get the unit that they were written for. */
static void join_alias(Model *model, Variable *alias, const Variable *next) {
    alias->linking = VARIABLE_BAD;
    if (!next || !next->target || !next->quantity || !alias->spec->quantity)
        return;
    const Quantity *quantity = alias->spec->typed ? alias->spec->quantity : next->quantity;
    if (!term_to(model, term_new(model, TERM_TIME, term_type_of(next->target->quantity)), term_type_of(quantity))) {
        diagnostics_error(model->diagnostics, alias->spec->alias->where, "'%s' is %s, but '%s' is %s", alias->path,
                          term_type_describe(model, term_type_of(quantity)), next->path,
                          term_type_describe(model, term_type_of(next->quantity)));
        return;
    }
    alias->linking = VARIABLE_KNOWN;
    alias->target = next->target;
    alias->quantity = quantity;
}

void names_link(Model *model, Variable *alias) {
    if (alias->linking != VARIABLE_UNSEEN)
        return;
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    Variable *next = alias;
    while (next && next->linking == VARIABLE_UNSEEN) {
        next->linking = VARIABLE_BUSY;
        g_ptr_array_add(chain, next);
        next = find_resource(model, next->object, next->spec->alias, syntax_of(model, next->spec->alias), next->member);
    }
    if (next && next->linking == VARIABLE_BUSY)
        diagnostics_error(model->diagnostics, next->spec->alias->where, "the alias '%s' leads back to itself",
                          next->path);
    for (guint i = chain->len; i-- > 0; next = g_ptr_array_index(chain, i))
        join_alias(model, g_ptr_array_index(chain, i), next);
}
