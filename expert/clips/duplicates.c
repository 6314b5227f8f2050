/* CLIPS keeps (well 2) and (well 2.0) as two facts, so a rule would fire for each. The later of such duplicates goes.
 */
#include "expert/clips/inside.h"

#include <string.h>

static guint hash_fields(const struct multifield *list) {
    guint hash = 0;
    for (const struct field *field = list->theFields; field < list->theFields + list->multifieldLength; field++) {
        double number = field->type == INTEGER ? (double)ValueToLong(field->value)
                        : field->type == FLOAT ? ValueToDouble(field->value) + 0.0
                                               : 0;
        uint64_t bits = (uintptr_t)field->value;
        if (field->type == INTEGER || field->type == FLOAT)
            memcpy(&bits, &number, sizeof bits);
        hash = hash * 31 + (field->type == MULTIFIELD ? hash_fields(field->value)
                                                      : (guint)((bits ^ bits >> 32) * 0x9E3779B97F4A7C15U >> 32));
    }
    return hash;
}

static guint hash_fact(gconstpointer key) {
    const struct fact *fact = key;
    return g_direct_hash(fact->whichDeftemplate) + hash_fields(&fact->theProposition);
}

static bool same_fields(const struct multifield *a, const struct multifield *b) {
    if (a->multifieldLength != b->multifieldLength)
        return false;
    for (const struct field *one = a->theFields, *other = b->theFields; one < a->theFields + a->multifieldLength;
         one++, other++)
        if (one->type == MULTIFIELD && other->type == MULTIFIELD ? !same_fields(one->value, other->value)
                                                                 : !engine_fields_match(*one, *other))
            return false;
    return true;
}

static gboolean same_fact(gconstpointer first, gconstpointer second) {
    const struct fact *a = first, *b = second;
    return a == b ||
           (a->whichDeftemplate == b->whichDeftemplate && same_fields(&a->theProposition, &b->theProposition));
}

static void before_retracting(void *clips, void *fact) {
    GHashTable *facts = engine_of(clips)->facts;
    if (g_hash_table_size(facts) && g_hash_table_lookup(facts, fact) == fact)
        g_hash_table_remove(facts, fact);
}

void engine_watch_duplicates(Engine *engine) {
    engine->facts = g_hash_table_new(hash_fact, same_fact);
    EnvAddRetractFunction(engine->clips, "situ", before_retracting, 0);
}

void engine_forget_duplicates(Engine *engine) {
    if (g_hash_table_size(engine->facts))
        g_hash_table_remove_all(engine->facts);
    engine->next_fact = 0;
}

/* Most relations have one fact, so the first is filed only when a second comes. */
static bool is_duplicate(Engine *engine, struct fact *fact) {
    struct fact *first = fact->whichDeftemplate->factList;
    if (fact == first)
        return false;
    if (fact->previousTemplateFact == first)
        g_hash_table_add(engine->facts, first);
    return g_hash_table_contains(engine->facts, fact) || !g_hash_table_add(engine->facts, fact);
}

void engine_drop_duplicates(Engine *engine) {
    g_autoptr(GPtrArray) duplicates = NULL;
    struct fact *fact = FactData(engine->clips)->LastFact;
    if (!fact || fact->factIndex < engine->next_fact)
        return;
    while (fact->previousFact && fact->previousFact->factIndex >= engine->next_fact)
        fact = fact->previousFact;
    engine->next_fact = FactData(engine->clips)->NextFactIndex;
    for (; fact; fact = fact->nextFact)
        if (is_duplicate(engine, fact)) {
            EnvIncrementFactCount(engine->clips, fact); /* retracting one may take a `logical` other with it */
            g_ptr_array_add(duplicates = duplicates ? duplicates : g_ptr_array_new(), fact);
        }
    for (guint i = 0; duplicates && i < duplicates->len; i++) {
        EnvRetract(engine->clips, duplicates->pdata[i]);
        EnvDecrementFactCount(engine->clips, duplicates->pdata[i]);
    }
}
