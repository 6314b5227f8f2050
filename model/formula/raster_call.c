#include "model/formula/raster_call.h"

#include "model/data/data_column.h"
#include "model/data/raster.h"
#include "model/formula/places.h"
#include "model/formula/sets.h"
#include "model/geometries.h"
#include "model/workspace.h"

/* The category of a raster with `values`; NULL after reporting. */
static const Quantity *classes_of(Model *model, const Raster *raster) {
    DataMemo *memo = data_memo(model, raster->words, NULL, "classes");
    if (!memo->made)
        *memo = (DataMemo){true, quantity_read(model, node_pair(model->arena, "values", raster->words), NULL)};
    return memo->result;
}

static bool read_class(const Scope *scope, const Syntax *word, const ValueType *classes, RasterCall *asked) {
    asked->ask = RASTER_SHARE;
    for (asked->word = 0; asked->word < classes->word_count; asked->word++)
        if (syntax_is_word(word, classes->words[asked->word]))
            return true;
    g_autofree char *list = g_strjoinv(", ", (char **)classes->words);
    if (word->kind == SYNTAX_NAME)
        return formula_error(scope, word, "the raster '%s' has no class '%s', only %.400s", asked->raster->name,
                             word->text, list);
    return formula_error(scope, word, "this must be the word of a class: %.400s", list);
}

/* `word` is the second argument, or NULL. False after reporting. */
static bool read_ask(const Scope *scope, const Syntax *word, RasterCall *asked, TermType *sort) {
    Model *model = scope_model(scope);
    const Raster *raster = asked->raster;
    if (raster->words) {
        const Quantity *classes = classes_of(model, raster);
        if (!classes)
            return false;
        asked->ask = RASTER_WORD;
        *sort = word ? term_type_number(unit_one(model->units)) : term_type_of(classes);
        return !word || read_class(scope, word, &classes->type, asked);
    }
    *sort = term_type_number(raster->unit);
    if (!word)
        return true;
    asked->ask = syntax_is_word(word, "min") ? RASTER_MIN : RASTER_MAX;
    if (asked->ask == RASTER_MIN || syntax_is_word(word, "max"))
        return true;
    formula_error(scope, word, "the second argument of the raster '%s' must be 'min' or 'max'", raster->name);
    return formula_hint(scope, "leave it out for the mean; for the share of a class, give the raster 'values'");
}

typedef struct {
    ModelFunction function;
    RasterCall asked;
} RasterFunction;

static double apply_to_shape(const ModelFunction *function, Run *run, const double *arguments, char **why) {
    const RasterCall *asked = &((const RasterFunction *)function)->asked;
    GeometryUse use = geometries_open(asked->raster->model, run);
    Geometry *geometry = geometries_find(&use, arguments[0]);
    g_autofree char *cause = geometry ? NULL : g_strdup(space_failure(use.space));
    double value = NAN;
    if (geometry && !raster_value(asked, use.space, geometry, use.run ? run_workspace(run)->journal : NULL,
                                  use.run ? run_instant_time(run) : TIME_NONE, &value, &cause))
        value = NAN;
    geometries_close(&use);
    if (why)
        *why = g_steal_pointer(&cause);
    return value;
}

static bool asks_the_same(const ModelFunction *function, const ModelFunction *other) {
    return raster_call_equal(&((const RasterFunction *)function)->asked, &((const RasterFunction *)other)->asked);
}

static const Term *call_at_shape(const Scope *scope, const Syntax *call, RasterCall asked, TermType sort) {
    Arena *arena = scope_model(scope)->arena;
    const char *name =
        arena_printf(arena, "%s(%s)", asked.raster->name, call->count > 1 ? call->arguments[1]->text : "");
    RasterFunction *own = ARENA_NEW(arena, RasterFunction, 1);
    *own = (RasterFunction){{apply_to_shape, name, asks_the_same}, asked};
    const Term *shape = formula_shape(scope, call->arguments[0]);
    const Term *term = formula_shape_call(scope, call, &own->function, sort, &shape, 1);
    rasters_of(scope_model(scope))->are_read_in_run |= !term_is_constant(term);
    return term;
}

const Term *function_raster(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    TreeObject *holder = NULL;
    Member *member = formula_find_raster(scope, call, &holder);
    if (call->count > 2)
        return formula_error(scope, call, "the raster '%s' takes at most 2 arguments, not %u", call->text, call->count);
    if (!formula_has_map(scope, call))
        return NULL;
    RasterCall asked = {.raster = raster_of(model, holder, member)};
    TermType sort = {0};
    if (!asked.raster || !read_ask(scope, call->count > 1 ? call->arguments[1] : NULL, &asked, &sort))
        return NULL;
    if (call->count && formula_is_shape(scope, call->arguments[0]))
        return call_at_shape(scope, call, asked, sort);
    const TreeObject *object = call->count ? formula_read_object(scope, call->arguments[0]) : scope->object;
    g_autofree char *why = NULL;
    double value = 0;
    if (!object)
        return NULL;
    return raster_value_at(&asked, object, &value, &why) ? term_constant(model, sort, value)
                                                         : formula_error(scope, call, "%s", why);
}
