/* What is chosen and set from outside the file: `--choose`, `--set`, and cells that reach through aliases. */
#include "base/words.h"
#include "db/number.h"
#include "model/tree_private.h"

#include <string.h>

enum { MOST_NAMES_LISTED = 12 };

typedef struct {
    TreeObject *object; /* the last one on the way */
    Member *resource;   /* of that object, if the path ends at one */
    const char *rest;   /* what was not found, or "" */
} Found;

static Found descend(TreeObject *object, const char *path) {
    while (*path) {
        size_t length = strcspn(path, ".");
        g_autofree char *name = g_strndup(path, length);
        TreeObject *child = tree_child(object, name);
        if (!child) {
            Member *resource = path[length] ? NULL : tree_member(object->resources, name);
            return (Found){object, resource, resource ? "" : path};
        }
        object = child;
        path += length + (path[length] != 0);
    }
    return (Found){object, NULL, ""};
}

static Found alias_target(Found alias) {
    const char *path = node_get(alias.resource->spec, "is")->text;
    g_autofree char *first = path ? g_strndup(path, strcspn(path, ".")) : NULL;
    TreeObject *scope = first ? tree_scope_of(alias.object, first, alias.resource) : NULL;
    return scope ? descend(scope, path) : (Found){0};
}

/* Follows aliases to the resource that takes a setting. A bare number is in the first unit that one of them states. It
 * finds no resource where an alias is broken or circular, which the next stage reports. */
static Found through_aliases(Arena *arena, Found found, const Node **setting) {
    const Member *landmark = NULL;
    for (size_t steps = 1; found.resource && node_get(found.resource->spec, "is"); steps++) {
        if (found.resource == landmark)
            return (Found){0};
        if ((steps & (steps - 1)) == 0)
            landmark = found.resource;
        const Node *unit = node_get(found.resource->spec, "unit");
        double number = 0;
        if (unit && unit->text && number_parse((*setting)->text, '.', &number))
            *setting =
                node_scalar(arena, arena_printf(arena, "%s %s", (*setting)->text, unit->text), (*setting)->where);
        found = alias_target(found);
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

void tree_read_choices(Expansion *expansion) {
    for (const char *const *option = expansion->model->options.choices; option && *option; option++) {
        g_auto(GStrv) parts = split_option(*option);
        if (parts)
            g_hash_table_insert(expansion->wanted, g_strdup(parts[0]), g_strdup(parts[1]));
        else
            diagnostics_error(expansion->diagnostics, option_location(expansion, "--choose", *option, NULL),
                              "a choice is written OBJECT=NAME");
    }
}

uint32_t tree_choose(Expansion *expansion, const TreeObject *object, Choice choice) {
    const char *wanted = g_hash_table_lookup(expansion->wanted, object->path);
    choice.object = object->path;
    while (wanted && choice.chosen < choice.count && strcmp(choice.names[choice.chosen], wanted) != 0)
        choice.chosen++;
    if (choice.chosen == choice.count) {
        diagnostics_error(expansion->diagnostics, choice.where, "%s has no alternative '%s'",
                          tree_describe(expansion, object->path), wanted);
        offer(expansion->diagnostics, wanted, choice.names, choice.count, "its alternatives are");
        choice.chosen = 0;
    }
    g_hash_table_remove(expansion->wanted, object->path);
    g_array_append_val(expansion->choices, choice);
    return choice.chosen;
}

void tree_check_choices(Expansion *expansion, TreeObject *root) {
    for (const char *const *option = expansion->model->options.choices; option && *option; option++) {
        g_auto(GStrv) parts = split_option(*option);
        if (!parts || !g_hash_table_remove(expansion->wanted, parts[0]))
            continue;
        Location where = option_location(expansion, "--choose", parts[0], parts[1]);
        Found found = descend(root, parts[0]);
        if (*found.rest || found.resource)
            diagnostics_error(expansion->diagnostics, where, "there is no object '%s' in this situation", parts[0]);
        else
            diagnostics_error(expansion->diagnostics, where, "%s has no 'one_of'", tree_describe(expansion, parts[0]));
        if (!diagnostics_wants_advice(expansion->diagnostics))
            continue;
        const Tree *tree = &expansion->model->tree;
        g_autofree const char **paths = g_new(const char *, tree->choice_count + 1);
        for (uint32_t i = 0; i < tree->choice_count; i++)
            paths[i] = tree->choices[i].object;
        offer(expansion->diagnostics, parts[0], paths, tree->choice_count, "there is a choice at");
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
        Found target = through_aliases(expansion->arena, (Found){cell.object, cell.alias, ""}, &cell.cell);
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

void tree_apply_settings(Expansion *expansion, TreeObject *root) {
    /* An alias may mean something nearer now that there are more objects. */
    for (uint32_t i = expansion->overridden->len; i > 0; i--) {
        Override override = g_array_index(expansion->overridden, Override, i - 1);
        override.member->setting = override.setting;
    }
    g_array_set_size(expansion->overridden, 0);
    apply_alias_cells(expansion);
    for (const char *const *option = expansion->model->options.settings; option && *option; option++) {
        g_auto(GStrv) parts = split_option(*option);
        if (!parts || !*parts[1])
            continue;
        const Node *setting =
            node_scalar(expansion->arena, parts[1], option_location(expansion, "--set", parts[0], parts[1]));
        Member *member = through_aliases(expansion->arena, descend(root, parts[0]), &setting).resource;
        if (member) {
            g_array_append_vals(expansion->overridden, &(Override){member, member->setting}, 1);
            member->setting = setting;
        }
    }
}

static void offer_resources(Expansion *expansion, Found found) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t i = 0; i < found.object->resources.count; i++)
        g_ptr_array_add(names, (char *)found.object->resources.items[i].name);
    for (uint32_t i = 0; i < found.object->children.count; i++)
        g_ptr_array_add(names, (char *)found.object->children.items[i]->name);
    g_autofree char *word = g_strndup(found.rest, strcspn(found.rest, "."));
    g_autofree char *what = g_strdup_printf("%s holds", tree_describe(expansion, found.object->path));
    offer(expansion->diagnostics, word, (const char *const *)names->pdata, names->len, what);
}

/* People often leave out the object. */
static const TreeObject *holder_of(const Tree *tree, const char *name) {
    for (uint32_t i = 0; i < tree->objects.count; i++)
        if (tree_member(tree->objects.items[i]->resources, name))
            return tree->objects.items[i];
    return NULL;
}

void tree_check_settings(Expansion *expansion, TreeObject *root) {
    for (const char *const *option = expansion->model->options.settings; option && *option; option++) {
        g_auto(GStrv) parts = split_option(*option);
        Location where = option_location(expansion, "--set", *option, NULL);
        if (!parts || !*parts[0] || !*parts[1]) {
            diagnostics_error(expansion->diagnostics, where, "a setting is written PATH=VALUE");
            continue;
        }
        Found found = descend(root, parts[0]);
        if (found.resource)
            continue;
        if (expansion->model->options.unplaced) {
            g_hash_table_add(expansion->model->options.unplaced, (char *)*option);
            continue;
        }
        diagnostics_error(expansion->diagnostics, where, "there is no resource '%s'", parts[0]);
        if (!diagnostics_wants_advice(expansion->diagnostics))
            continue;
        const TreeObject *holder = holder_of(&expansion->model->tree, found.rest);
        if (holder)
            diagnostics_hint(expansion->diagnostics, "did you mean '%s%s%s'?", holder->path, holder->parent ? "." : "",
                             found.rest);
        else
            offer_resources(expansion, found);
    }
}
