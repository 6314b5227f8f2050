#include "model/lower/vary.h"

#include "model/formula/constants.h"
#include "model/formula/name_lookup.h"
#include "model/tree/tree.h"

static const char *const VARY_KEYS[] = {"range", "scale", "whole", NULL};

static bool can_vary(Model *model, const Node *key, const Variable *target) {
    if (!target->quantity->unit)
        return diagnostics_error(model->diagnostics, key->where, "only a number can be varied, and '%s' is none",
                                 key->text);
    if (variable_is_constant(target) || target->spec->rate || target->spec->shared ||
        (target->produced && target->spec->initial))
        return true;
    diagnostics_error(model->diagnostics, key->where,
                      "'%s' cannot be varied, since it is no constant and has no "
                      "'initial' that a run starts from",
                      key->text);
    diagnostics_hint(model->diagnostics, "vary a constant that it is worked out from, or give it a 'value'");
    return false;
}

/* A bare number is in the unit of the name that `vary` uses, which may be an alias. */
static bool read_bound(Model *model, const Node *node, const Node *key, const Variable *variable, double *bound) {
    g_autofree char *what = g_strdup_printf("the range of '%s'", key->text);
    if (!node_text(model->diagnostics, node, what))
        return false;
    const Term *term =
        constant_read(model, model->tree.objects.items[0], node, arena_string(model->arena, what), variable->quantity);
    if (term && variable != variable->target)
        term = term_to_unit(model, term, variable->target->quantity->unit);
    if (term)
        *bound = term->operand.number;
    return term != NULL;
}

static bool read_keys(Model *model, const Node *spec, Varied *varied) {
    Diagnostics *diagnostics = model->diagnostics;
    const Node *scale = node_get(spec, "scale"), *whole = node_get(spec, "whole");
    varied->is_log = scale && g_strcmp0(scale->text, "log") == 0;
    if (scale && !varied->is_log && g_strcmp0(scale->text, "linear") != 0)
        return diagnostics_error(diagnostics, scale->where, "'scale' is 'linear' or 'log'");
    return (spec->kind != NODE_MAP || node_check_keys(diagnostics, spec, VARY_KEYS, "an entry of 'vary'")) &&
           (!whole || node_flag(diagnostics, whole, "'whole'", &varied->is_whole));
}

static bool check_range(Model *model, Location where, Varied *varied) {
    Diagnostics *diagnostics = model->diagnostics;
    if (varied->low > varied->high)
        return diagnostics_error(diagnostics, where,
                                 "the range of '%s' is the wrong way round: write the lower end "
                                 "first",
                                 varied->path);
    if (varied->is_whole) {
        varied->low = ceil(varied->low);
        varied->high = floor(varied->high);
    }
    if (varied->low >= varied->high)
        return diagnostics_error(diagnostics, where,
                                 "the range of '%s' has fewer than two %svalues; to fix it, use "
                                 "'set'",
                                 varied->path, varied->is_whole ? "whole " : "");
    if (!isfinite(varied->high - varied->low))
        return diagnostics_error(diagnostics, where, "the range of '%s' is too wide to work with", varied->path);
    return !varied->is_log || varied->low > 0 ||
           diagnostics_error(diagnostics, where, "'%s' has a log scale, so its range must lie above 0", varied->path);
}

bool vary_read(Model *model, const Node *key, Varied *varied) {
    if (!tree_has_resource(&model->tree, key->text))
        return false;
    g_auto(GStrv) names = g_strsplit(key->text, ".", -1);
    const Variable *variable =
        names_find(model, model->tree.objects.items[0], (const char *const *)names, g_strv_length(names)).variable;
    if (!variable || !variable->target || !variable->quantity || !variable->target->quantity ||
        !can_vary(model, key, variable->target))
        return false;
    const Node *spec = node_get(node_get(model->tree.root, "vary"), key->text);
    const Node *range = spec->kind == NODE_MAP ? node_get(spec, "range") : spec;
    *varied = (Varied){key->text, variable->target->quantity->type.unit, variable->target->id, .where = key->where};
    if (!read_keys(model, spec, varied))
        return false;
    if (!range || range->kind != NODE_LIST || range->count != 2)
        return diagnostics_error(model->diagnostics, (range ? range : key)->where,
                                 "'%s' needs a range, as in [0, 10] or {range: [1, 100], scale: log}", key->text);
    return read_bound(model, range->items[0], key, variable, &varied->low) &&
           read_bound(model, range->items[1], key, variable, &varied->high) && check_range(model, range->where, varied);
}

void vary_check(Model *model) {
    const Node *vary = node_get(model->tree.root, "vary");
    g_autoptr(GHashTable) paths = vary ? g_hash_table_new(NULL, NULL) : NULL; /* by resource, counting from 1 */
    for (uint32_t i = 0; vary && i < node_key_count(vary); i++) {
        Varied varied;
        if (!vary_read(model, vary->keys[i], &varied))
            continue;
        const char *other = g_hash_table_lookup(paths, GUINT_TO_POINTER(varied.resource + 1));
        if (other)
            diagnostics_error(model->diagnostics, varied.where, "'%s' and '%s' are the same resource; vary one of them",
                              other, varied.path);
        g_hash_table_insert(paths, GUINT_TO_POINTER(varied.resource + 1), (char *)varied.path);
    }
}

static double on_scale(const Varied *varied, double value) { return varied->is_log ? log(value) : value; }

static double scale_low(const Varied *varied) { return on_scale(varied, varied->low - (varied->is_whole ? 0.5 : 0)); }

static double scale_high(const Varied *varied) { return on_scale(varied, varied->high + (varied->is_whole ? 0.5 : 0)); }

double varied_value(const Varied *varied, double share) {
    if (share <= 0 || share >= 1)
        return share <= 0 ? varied->low : varied->high;
    double place = scale_low(varied) + share * (scale_high(varied) - scale_low(varied));
    double value = varied->is_log ? exp(place) : place;
    return CLAMP(varied->is_whole ? round(value) + 0.0 : value, varied->low, varied->high);
}

double varied_share(const Varied *varied, double value) {
    return (on_scale(varied, value) - scale_low(varied)) / (scale_high(varied) - scale_low(varied));
}
