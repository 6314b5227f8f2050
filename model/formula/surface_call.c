#include "model/formula/surface_call.h"

#include "model/data/data_column.h"
#include "model/formula/fit.h"
#include "model/formula/ids.h"
#include "tables/months.h"

static const SurfaceAxis *axis_of(const Surface *surface, uint32_t axis) {
    return axis ? &surface->columns : &surface->rows;
}

const ValueType *surface_words(const Scope *scope, const BoundSurface *table, uint32_t axis) {
    Model *model = scope_model(scope);
    size_t count = axis_of(&table->surface, axis)->count;
    if (!table->words[axis])
        return NULL;
    g_autofree const char **words = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *word = data_column_loose_word(table->words[axis][i]);
        words[i] = array_share(model, word, strlen(word) + 1);
    }
    Quantity *quantity = ARENA_NEW(model->arena, Quantity, 1);
    quantity->type = (ValueType){VALUE_CATEGORY, (uint32_t)count,
                                 array_share(model, (const void *)words, (count + 1) * sizeof *words), ""};
    return &quantity->type;
}

/* What two spellings of one word have in common. Free it with g_free(). */
static char *key_of(const char *word, bool is_flag) {
    int month = month_parse(word);
    return data_column_loose_word(month ? month_short_name(month) : is_flag ? data_column_flag(word) : word);
}

/* Finds the table's word for each of the argument's. False if there is none for any. */
static bool match_words(Model *model, const char *const *own, const char *const *words, size_t count, bool is_flag,
                        SurfaceAxis *axis) {
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; own[i]; i++)
        g_hash_table_insert(places, key_of(own[i], is_flag), GSIZE_TO_POINTER(i + 1));
    g_autofree double *at = g_new(double, count);
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *key = words[i] ? key_of(words[i], is_flag) : g_strdup("");
        at[i] = (double)GPOINTER_TO_SIZE(g_hash_table_lookup(places, key)) - 1;
        has_any |= at[i] >= 0;
    }
    *axis = (SurfaceAxis){SURFACE_WORDS, count, array_share(model, at, count * sizeof *at),
                          array_share(model, (const void *)words, count * sizeof *words), ""};
    return has_any;
}

static const Term *fit_words(const Scope *scope, const Syntax *syntax, const Term *term, const char *const *own,
                             const char *name, SurfaceAxis *axis) {
    Model *model = scope_model(scope);
    if (term->sort.kind == VALUE_CATEGORY || term->sort.kind == VALUE_FLAG) {
        const ValueType *type = term->sort.category
                                    ? term->sort.category
                                    : &(ValueType){VALUE_FLAG, 2, (const char *const[]){"false", "true"}, ""};
        if (match_words(model, own, type->words, type->word_count, !term->sort.category, axis))
            return term;
        return formula_error(scope, syntax, "table '%s' has words such as '%s' here, and none of those of %s", name,
                             own[0], term_type_describe(model, term->sort));
    }
    size_t months = 0;
    while (own[months] && month_parse(own[months]))
        months++;
    if (own[months])
        return formula_error(scope, syntax,
                             "table '%s' takes a category here, since '%s' is no number, month or day; "
                             "but this is %s",
                             name, own[months], term_type_describe(model, term->sort));
    const char *names[MONTHS_IN_YEAR + 1] = {0};
    for (int month = 1; month <= MONTHS_IN_YEAR; month++)
        names[month] = month_short_name(month);
    match_words(model, own, names, G_N_ELEMENTS(names), false, axis);
    if (term->sort.unit == unit_one(model->units))
        return term;
    return formula_error(scope, syntax, "table '%s' takes a month's number here, such as month(), but this is %s", name,
                         term_type_describe(model, term->sort));
}

const Term *surface_call(const Scope *scope, const Syntax *call, const BoundSurface *table, const Term **arguments) {
    Model *model = scope_model(scope);
    Surface *surface = arena_copy(model->arena, &table->surface, sizeof *surface);
    for (uint32_t i = 0; i < call->count; i++) {
        SurfaceAxis *axis = i ? &surface->columns : &surface->rows;
        if (arguments[i] && axis->kind == SURFACE_WORDS)
            arguments[i] = fit_words(scope, call->arguments[i], arguments[i], table->words[i], surface->name, axis);
        else if (axis->kind == SURFACE_NUMBERS)
            arguments[i] =
                formula_fit(scope, call->arguments[i], arguments[i], term_type_number(table->units[i]), "the table");
        else if (arguments[i] && arguments[i]->sort.kind != VALUE_DATE)
            arguments[i] = formula_error(scope, call->arguments[i],
                                         "table '%s' has days of the year, so it takes a date such as 'time', but "
                                         "this is %s",
                                         surface->name, term_type_describe(model, arguments[i]->sort));
    }
    return term_apply(model, TERM_SERVICE, SERVICE_SURFACE, (Operand){.pointer = surface},
                      term_type_number(table->unit), arguments, call->count);
}
