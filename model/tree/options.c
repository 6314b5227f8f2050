/* What is chosen and set by path: the root's `choose` and `set`, `--choose` and `--set`, and cells that reach through
 * aliases. */
#include "base/words.h"
#include "model/tree/array_aliases.h"
#include "model/tree/private.h"
#include "tables/number.h"

#include <string.h>

enum { MOST_NAMES_LISTED = 12 };

typedef struct {
    TreeObject *object; /* the last one on the way */
    Member *resource;   /* of that object, if the path ends at one */
    const char *rest;   /* what was not found, or "" */
    Lookup lookup;      /* of the last name */
} Found;

static Found descend_at(const Tree *tree, TreeObject *object, const char *path, const Element *at) {
    while (*path) {
        size_t length = strcspn(path, ".");
        g_autofree char *name = g_strndup(path, length);
        TreeObject *child = tree_child(object, name);
        if (!child) {
            Lookup lookup = path[length] ? (Lookup){0} : tree_look_up(tree, object->resources, path, at);
            return (Found){object, lookup.member, lookup.member ? "" : path, lookup};
        }
        object = child;
        path += length + (path[length] != 0);
    }
    return (Found){object, .rest = ""};
}

static Found descend(TreeObject *object, const char *path) { return descend_at(NULL, object, path, NULL); }

static Found alias_target(const Tree *tree, Found alias) {
    const char *path = node_get(alias.resource->spec, "is")->text;
    g_autofree char *first = path ? g_strndup(path, strcspn(path, ".")) : NULL;
    TreeObject *scope = first ? tree_scope_of(alias.object, first, alias.resource) : NULL;
    return scope ? descend_at(tree, scope, path, alias.resource->element) : (Found){0};
}

/* Follows aliases to the resource that takes a setting. A bare number is in the first unit that one of them states. It
 * finds no resource where an alias is broken or circular, which the next stage reports. */
static Found through_aliases(Expansion *expansion, Found found, const Node **setting) {
    Arena *arena = expansion->arena;
    const Member *trial_value = NULL;
    for (size_t steps = 1; found.resource && node_get(found.resource->spec, "is"); steps++) {
        if (found.resource == trial_value)
            return (Found){0};
        if ((steps & (steps - 1)) == 0)
            trial_value = found.resource;
        const Node *unit = node_get(found.resource->spec, "unit");
        double number = 0;
        if (unit && unit->text && number_parse((*setting)->text, '.', &number))
            *setting =
                node_scalar(arena, arena_printf(arena, "%s %s", (*setting)->text, unit->text), (*setting)->where);
        found = alias_target(&expansion->model->tree, found);
    }
    return found;
}

/* Splits `LEFT=RIGHT` into two texts without their padding, to g_strfreev(); or NULL. */
static char **split_option(const char *option) {
    if (!strchr(option, '='))
        return NULL;
    char **parts = g_strsplit(option, "=", 2);
    g_strstrip(parts[0]);
    g_strstrip(parts[1]);
    return parts;
}

static void offer(Diagnostics *diagnostics, const char *word, const char *const *names, size_t count,
                  const char *what) {
    if (words_nearest(word, names, count)) {
        diagnostics_suggest(diagnostics, word, names, count);
    } else if (count) {
        g_autoptr(GString) list = g_string_new(NULL);
        for (size_t i = 0; i < MIN(count, MOST_NAMES_LISTED); i++)
            g_string_append_printf(list, "%s%s", i ? ", " : "", names[i]);
        diagnostics_hint(diagnostics, "%s: %s%s", what, list->str, count > MOST_NAMES_LISTED ? ", ..." : "");
    }
}

/* A message about an option starts with the option, where others have a file. */
static Location option_location(Expansion *expansion, const char *flag, const char *left, const char *right) {
    return (Location){
        .file = arena_printf(expansion->arena, "%s %s%s%s", flag, left, right ? "=" : "", right ? right : "")};
}

static const Node *root_key(const Expansion *expansion, const char *key) {
    return node_get(expansion->model->tree.root, key);
}

/* The number of entries of one of the root's keys. It reports a key that is no map. */
static uint32_t check_root_map(Expansion *expansion, const Node *map, const char *what) {
    if (map && !node_is_null(map))
        node_expect(expansion->diagnostics, map, NODE_MAP, what);
    return node_key_count(map);
}

void tree_read_choices(Expansion *expansion) {
    const Node *choose = root_key(expansion, "choose");
    for (uint32_t i = 0, count = check_root_map(expansion, choose, "'choose'"); i < count; i++)
        if (node_text(expansion->diagnostics, choose->items[i], "an alternative in 'choose'"))
            g_hash_table_insert(expansion->wanted, g_strdup(choose->keys[i]->text), g_strdup(choose->items[i]->text));
    for (const char *const *option = expansion->model->options.choices; option && *option; option++) {
        g_auto(GStrv) parts = split_option(*option);
        if (parts)
            g_hash_table_insert(expansion->wanted, g_strdup(parts[0]), g_strdup(parts[1]));
        else
            diagnostics_error(expansion->diagnostics, option_location(expansion, "--choose", *option, NULL),
                              "a choice is written OBJECT=NAME");
    }
}

static const char *find_in_structure(const char *const *structure, const char *object) {
    for (; structure && *structure; structure++)
        if (g_str_has_prefix(*structure, object) && (*structure)[strlen(object)] == '=')
            return *structure + strlen(object) + 1;
    return NULL;
}

uint32_t tree_choose(Expansion *expansion, const TreeObject *object, Choice choice) {
    const char *wanted = g_hash_table_lookup(expansion->wanted, object->path);
    if (wanted)
        choice.chosen_by = NULL;
    else if (choice.chosen_by)
        wanted = find_in_structure(expansion->model->options.structure, object->path);
    choice.object = object->path;
    while (wanted && choice.chosen < choice.count && strcmp(choice.names[choice.chosen], wanted) != 0)
        choice.chosen++;
    if (choice.chosen == choice.count) {
        const Node *written = node_get(root_key(expansion, "choose"), object->path);
        diagnostics_error(expansion->diagnostics,
                          written && g_strcmp0(written->text, wanted) == 0 ? written->where : choice.where,
                          "%s has no alternative '%s'", tree_describe(expansion, object->path), wanted);
        offer(expansion->diagnostics, wanted, choice.names, choice.count, "its alternatives are");
        choice.chosen = 0;
    }
    g_hash_table_remove(expansion->wanted, object->path);
    g_array_append_val(expansion->choices, choice);
    return choice.chosen;
}

static void report_missing_choice(Expansion *expansion, TreeObject *root, const char *path, Location where) {
    Found found = descend(root, path);
    if (*found.rest || found.resource)
        diagnostics_error(expansion->diagnostics, where, "there is no object '%s' in this situation", path);
    else
        diagnostics_error(expansion->diagnostics, where, "%s has no 'one_of'", tree_describe(expansion, path));
    if (!diagnostics_wants_advice(expansion->diagnostics))
        return;
    const Tree *tree = &expansion->model->tree;
    g_autofree const char **paths = g_new(const char *, tree->choice_count + 1);
    for (uint32_t i = 0; i < tree->choice_count; i++)
        paths[i] = tree->choices[i].object;
    offer(expansion->diagnostics, path, paths, tree->choice_count, "there is a choice at");
}

void tree_check_choices(Expansion *expansion, TreeObject *root) {
    for (const char *const *option = expansion->model->options.choices; option && *option; option++) {
        g_auto(GStrv) parts = split_option(*option);
        if (parts && g_hash_table_remove(expansion->wanted, parts[0]) && !tree_has_in_time(expansion, parts[0], true))
            report_missing_choice(expansion, root, parts[0],
                                  option_location(expansion, "--choose", parts[0], parts[1]));
    }
    const Node *choose = root_key(expansion, "choose");
    for (uint32_t i = 0; i < node_key_count(choose); i++) {
        const Node *key = choose->keys[i];
        if (g_hash_table_remove(expansion->wanted, key->text) && !tree_has_elsewhere(expansion, key->text, true))
            report_missing_choice(expansion, root, key->text, key->where);
    }
}

static bool lies_in(const TreeObject *object, const TreeObject *ancestor) {
    while (object && object != ancestor)
        object = object->parent;
    return object;
}

/* Keeps the cells whose targets are not there yet. */
static void apply_alias_cells(Expansion *expansion) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < expansion->alias_cells->len; i++) {
        AliasCell cell = g_array_index(expansion->alias_cells, AliasCell, i);
        Found target = through_aliases(expansion, (Found){cell.object, cell.alias, .rest = ""}, &cell.cell);
        if (!target.resource) {
            g_array_index(expansion->alias_cells, AliasCell, kept++) = cell;
        } else if (lies_in(target.object, cell.object)) {
            target.resource->setting = cell.cell;
        } else {
            diagnostics_error(expansion->diagnostics, cell.alias->where,
                              "a column sets '%s', which is another name for a resource outside the row's object",
                              cell.alias->name);
            diagnostics_hint(expansion->diagnostics, "give it a 'unit' in place of 'is', or rename the column");
        }
    }
    g_array_set_size(expansion->alias_cells, kept);
}

/* Marks the resources that the parameters name, where a setting of the same path would go. */
static void place_parameters(Expansion *expansion, TreeObject *root) {
    Model *model = expansion->model;
    for (uint32_t i = 0; i < model->parameter_count; i++)
        if (model->parameters[i].member)
            model->parameters[i].member->parameter = 0;
    for (uint32_t i = 0; i < model->parameter_count; i++) {
        Parameter *parameter = &model->parameters[i];
        const Node *bare = node_scalar(expansion->arena, "1", (Location){0});
        parameter->member = through_aliases(expansion, descend(root, parameter->path), &bare).resource;
        parameter->alias_unit = bare->text[1] ? arena_string(model->arena, bare->text + 1) : NULL;
        if (parameter->member)
            parameter->member->parameter = i + 1;
    }
}

static void apply_setting(Expansion *expansion, Found found, const Node *setting) {
    Member *member = through_aliases(expansion, found, &setting).resource;
    if (member) {
        g_array_append_vals(expansion->overridden, &(Override){member, member->setting}, 1);
        member->setting = element_bind(expansion->arena, setting, member->element);
    }
}

static void apply_at_path(Expansion *expansion, TreeObject *root, const char *path, const Node *setting) {
    Found found = descend(root, path);
    if (found.resource)
        apply_setting(expansion, found, setting);
    for (uint64_t i = 0; found.lookup.unbound && i < element_count(found.lookup.named->element); i++)
        apply_setting(expansion, (Found){found.object, found.lookup.named + i, .rest = ""}, setting);
}

void tree_apply_settings(Expansion *expansion, TreeObject *root) {
    /* An alias may mean something nearer now that there are more objects. */
    for (uint32_t i = expansion->overridden->len; i > 0; i--) {
        Override override = g_array_index(expansion->overridden, Override, i - 1);
        override.member->setting = override.setting;
    }
    g_array_set_size(expansion->overridden, 0);
    array_aliases_expand(expansion, root); /* now, while no override points at a member */
    apply_alias_cells(expansion);
    place_parameters(expansion, root);
    const Node *set = root_key(expansion, "set");
    for (uint32_t i = 0; i < node_key_count(set); i++)
        if (set->items[i]->text && !node_is_null(set->items[i]))
            apply_at_path(expansion, root, set->keys[i]->text, set->items[i]);
    for (const char *const *option = expansion->model->options.settings; option && *option; option++) {
        g_auto(GStrv) parts = split_option(*option);
        if (!parts || !*parts[1])
            continue;
        const Node *setting =
            node_scalar(expansion->arena, parts[1], option_location(expansion, "--set", parts[0], parts[1]));
        apply_at_path(expansion, root, parts[0], setting);
    }
}

static void offer_resources(Expansion *expansion, Found found) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t i = 0; i < found.object->resources.count; i++)
        if (!names->len || names->pdata[names->len - 1] != member_stem(&found.object->resources.items[i]))
            g_ptr_array_add(names, (char *)member_stem(&found.object->resources.items[i]));
    for (uint32_t i = 0; i < found.object->children.count; i++)
        g_ptr_array_add(names, (char *)found.object->children.items[i]->name);
    g_autofree char *word = g_strndup(found.rest, strcspn(found.rest, "."));
    g_autofree char *what = g_strdup_printf("%s holds", tree_describe(expansion, found.object->path));
    offer(expansion->diagnostics, word, (const char *const *)names->pdata, names->len, what);
}

/* People often leave out the object. */
static const TreeObject *holder_of(const Tree *tree, const char *name) {
    for (uint32_t i = 0; i < tree->objects.count; i++)
        if (tree_named(tree->objects.items[i]->resources, name))
            return tree->objects.items[i];
    return NULL;
}

static void report_missing(Expansion *expansion, Location where, const char *path, Found found) {
    if (found.lookup.named) {
        g_autofree char *cause = lookup_describe(found.lookup);
        diagnostics_error(expansion->diagnostics, where, "%s", cause);
        return;
    }
    diagnostics_error(expansion->diagnostics, where, "there is no resource '%s'", path);
    if (!diagnostics_wants_advice(expansion->diagnostics))
        return;
    const TreeObject *holder = holder_of(&expansion->model->tree, found.rest);
    if (holder)
        diagnostics_hint(expansion->diagnostics, "did you mean '%s%s%s'?", holder->path, holder->parent ? "." : "",
                         found.rest);
    else
        offer_resources(expansion, found);
}

static void check_parameters(Expansion *expansion, TreeObject *root) {
    const Model *model = expansion->model;
    for (uint32_t i = 0; i < model->parameter_count; i++) {
        const Parameter *parameter = &model->parameters[i];
        Location where = option_location(expansion, "parameter", parameter->path, NULL);
        Found found = descend(root, parameter->path);
        if (!found.resource && tree_has_in_time(expansion, parameter->path, false))
            diagnostics_error(expansion->diagnostics, where,
                              "a parameter must be in every structure that the run may have; state '%s' beside the "
                              "'one_of', not in an alternative",
                              parameter->path);
        else if (!found.resource)
            report_missing(expansion, where, parameter->path, found);
        else if (!parameter->member)
            diagnostics_error(expansion->diagnostics, where, "the alias '%s' leads to no resource", parameter->path);
        else if (parameter->member->parameter != i + 1)
            diagnostics_error(expansion->diagnostics, where, "the later parameter '%s' names the same resource",
                              model->parameters[parameter->member->parameter - 1].path);
    }
}

/* An entry may be meant for an alternative that is not chosen. */
static void check_root_path(Expansion *expansion, TreeObject *root, const Node *key, bool takes_arrays) {
    Found found = descend(root, key->text);
    if (!found.resource && !(takes_arrays && found.lookup.unbound) &&
        (found.lookup.named || !tree_has_elsewhere(expansion, key->text, false)))
        report_missing(expansion, key->where, key->text, found);
}

static void check_root_paths(Expansion *expansion, TreeObject *root) {
    const Node *set = root_key(expansion, "set"), *vary = root_key(expansion, "vary");
    for (uint32_t i = 0, count = check_root_map(expansion, set, "'set'"); i < count; i++)
        if (node_text(expansion->diagnostics, set->items[i], "a value in 'set'"))
            check_root_path(expansion, root, set->keys[i], true);
    for (uint32_t i = 0, count = check_root_map(expansion, vary, "'vary'"); i < count; i++)
        check_root_path(expansion, root, vary->keys[i], false);
}

bool tree_has_resource(const Tree *tree, const char *path) { return descend(tree->objects.items[0], path).resource; }

void tree_check_settings(Expansion *expansion, TreeObject *root) {
    check_root_paths(expansion, root);
    check_parameters(expansion, root);
    for (const char *const *option = expansion->model->options.settings; option && *option; option++) {
        g_auto(GStrv) parts = split_option(*option);
        Location where = option_location(expansion, "--set", *option, NULL);
        if (!parts || !*parts[0] || !*parts[1]) {
            diagnostics_error(expansion->diagnostics, where, "a setting is written PATH=VALUE");
            continue;
        }
        Found found = descend(root, parts[0]);
        if (found.resource || found.lookup.unbound || tree_has_in_time(expansion, parts[0], false))
            continue;
        if (expansion->model->options.unplaced) {
            g_hash_table_add(expansion->model->options.unplaced, (char *)*option);
            continue;
        }
        report_missing(expansion, where, parts[0], found);
    }
}
