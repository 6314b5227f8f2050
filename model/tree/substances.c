/* The root's key `substances`, which makes the dimension `substance` and the chains of decay. */
#include "model/substances.h"

#include "kernel/vm/decay_chain.h"
#include "model/tree/column_names.h"
#include "model/tree/columns.h"
#include "model/tree/private.h"

static const char *const SUBSTANCE_KEYS[] = {"decay", "into", "solubility", NULL};
enum { COLUMN_DECAY, COLUMN_SOLUBILITY, COLUMN_YIELD, COLUMN_COUNT };

typedef struct {
    Expansion *expansion;
    Substances *all;
} SubstanceReader;

static bool add_daughter(const SubstanceReader *reader, uint32_t parent, const Node *name, const Node *yield) {
    Diagnostics *diagnostics = reader->expansion->diagnostics;
    const Dimension *dimension = reader->all->dimension;
    uint32_t place = 0;
    if (!dimension_place(dimension, name->text, &place)) {
        diagnostics_error(diagnostics, name->where, "'%s' decays into '%s', but there is no such substance",
                          dimension->words[parent], name->text);
        diagnostics_suggest(diagnostics, name->text, dimension->words, dimension->count);
        return false;
    }
    if (!reader->all->items[parent].decay.node)
        return diagnostics_error(diagnostics, name->where, "'%s' has no 'decay', so it would never make '%s'",
                                 dimension->words[parent], name->text);
    Substance *daughter = &reader->all->items[place];
    if (!daughter->parents)
        daughter->parents = arena_array(reader->expansion->arena, sizeof(ParentSubstance));
    g_array_append_vals(daughter->parents, &(ParentSubstance){parent, name->where, {.node = yield}}, 1);
    return true;
}

static bool read_keys(const SubstanceReader *reader, uint32_t place, const Node *body) {
    Diagnostics *diagnostics = reader->expansion->diagnostics;
    if (node_is_null(body))
        return true;
    if (!node_check_keys(diagnostics, body, SUBSTANCE_KEYS, "a substance"))
        return false;
    reader->all->items[place].decay.node = node_get(body, "decay");
    reader->all->items[place].solubility.node = node_get(body, "solubility");
    const Node *into = node_get(body, "into");
    if (into && into->kind != NODE_MAP)
        return diagnostics_error(diagnostics, into->where,
                                 "'into' gives the mass made for each mass that decays, as in {no3: 1}");
    bool sound = true;
    for (uint32_t i = 0; into && i < node_key_count(into); i++)
        sound &= add_daughter(reader, place, into->keys[i], into->items[i]);
    return sound;
}

static bool read_daughter_cell(const SubstanceReader *reader, const Table *table, uint32_t row, size_t column,
                               const Node *yield) {
    Arena *arena = reader->expansion->arena;
    const char *cell = column == TABLE_NO_COLUMN ? "" : table_cell(table, row, column);
    g_autofree char *word = column_names_make_name(cell);
    if (!*cell || (table_cell_is_missing(cell) && !dimension_place(reader->all->dimension, word, &(uint32_t){0})))
        return !yield || g_ascii_strtod(yield->text, NULL) == 0 ||
               diagnostics_error(reader->expansion->diagnostics, yield->where, "'%s' has a 'yield', but no 'into'",
                                 reader->all->dimension->words[row]);
    Location where = table_location(table, row, column);
    return add_daughter(reader, row, node_scalar(arena, word, where), yield ? yield : node_scalar(arena, "1", where));
}

/* The columns are read as those of `each` are, with their units and codes for no value. */
static bool read_table(const SubstanceReader *reader, EachRows *rows) {
    static const char *const names[][2] = {{"decay", "1/d"}, {"solubility", "mg/L"}, {"yield", "1"}};
    Expansion *expansion = reader->expansion;
    const Table *table = each_rows_table(rows);
    Location where = each_rows_spec(rows)->where;
    Member members[COLUMN_COUNT];
    for (int i = 0; i < COLUMN_COUNT; i++)
        members[i] =
            (Member){names[i][0], where,
                     .spec = node_pair(expansion->arena, "unit", node_scalar(expansion->arena, names[i][1], where))};
    size_t into = TABLE_NO_COLUMN;
    for (size_t column = 0; column < table_column_count(table); column++)
        into = g_ascii_strcasecmp(table_heading(table, column), "into") == 0 ? column : into;
    g_autoptr(Columns) columns = columns_new(expansion->model, expansion->formulas, rows);
    bool sound = true;
    for (uint32_t row = 0; row < reader->all->dimension->count; row++) {
        const Node *cells[COLUMN_COUNT];
        for (int i = 0; i < COLUMN_COUNT; i++)
            cells[i] = columns_setting(columns, row, (Members){members, COLUMN_COUNT}, &members[i]);
        reader->all->items[row].decay.node = cells[COLUMN_DECAY];
        reader->all->items[row].solubility.node = cells[COLUMN_SOLUBILITY];
        sound &= read_daughter_cell(reader, table, row, into, cells[COLUMN_YIELD]);
    }
    return sound;
}

/* A walk from one substance up through all that it comes from. */
typedef struct {
    const SubstanceReader *reader;
    uint32_t chain[CHAIN_MOST_MEMBERS], path[CHAIN_MOST_MEMBERS];
    uint32_t length, depth, links;
} Descent;

static uint32_t index_in(const uint32_t *places, uint32_t count, uint32_t place) {
    uint32_t at = 0;
    while (at < count && places[at] != place)
        at++;
    return at;
}

static bool refuse_loop(const Descent *descent, const ParentSubstance *parent, uint32_t from) {
    const char *const *words = descent->reader->all->dimension->words;
    g_autoptr(GString) loop = g_string_new(words[parent->place]);
    for (uint32_t i = descent->depth; i-- > from;)
        g_string_append_printf(loop, " -> %s", words[descent->path[i]]);
    return diagnostics_error(descent->reader->expansion->diagnostics, parent->where,
                             "the chain of decay makes a loop: %s", loop->str);
}

static bool descend(Descent *descent, uint32_t place) {
    const GArray *parents = descent->reader->all->items[place].parents;
    descent->path[descent->depth++] = place;
    for (guint i = 0; parents && i < parents->len; i++) {
        const ParentSubstance *parent = &g_array_index(parents, ParentSubstance, i);
        uint32_t on_path = index_in(descent->path, descent->depth, parent->place);
        if (on_path < descent->depth)
            return refuse_loop(descent, parent, on_path);
        bool is_new = index_in(descent->chain, descent->length, parent->place) == descent->length;
        if (++descent->links > CHAIN_MOST_LINKS || (is_new && descent->length + descent->depth == CHAIN_MOST_MEMBERS))
            return diagnostics_error(descent->reader->expansion->diagnostics, parent->where,
                                     "the chain that ends in '%s' passes the limit of %d substances or %d links",
                                     descent->reader->all->dimension->words[descent->path[0]], CHAIN_MOST_MEMBERS,
                                     CHAIN_MOST_LINKS);
        if (is_new && !descend(descent, parent->place))
            return false;
    }
    descent->depth--;
    descent->chain[descent->length++] = place;
    return true;
}

static bool find_chains(const SubstanceReader *reader) {
    for (uint32_t place = 0; place < reader->all->dimension->count; place++) {
        Descent descent = {.reader = reader};
        if (!descend(&descent, place))
            return false;
        Substance *substance = &reader->all->items[place];
        substance->chain = arena_copy(reader->expansion->arena, descent.chain, descent.length * sizeof(uint32_t));
        substance->chain_length = descent.length;
    }
    return true;
}

/* A substance's keys are a map, so a text under one of these tells of a table. */
static bool names_a_table(const Node *spec) {
    for (const char *const *key = (const char *const[]){"file", "source", "query", NULL}; *key; key++) {
        const Node *item = node_get(spec, *key);
        if (item && item->text && !node_is_null(item))
            return true;
    }
    return false;
}

/* The root's `dimensions`, with that of the substances last. */
static const Node *all_dimensions(Arena *arena, const Node *root, const Node *elements) {
    const Node *others = node_get(root, "dimensions");
    uint32_t count = node_key_count(others);
    g_autofree const Node **keys = g_new(const Node *, count + 1), **items = g_new(const Node *, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = others->keys[i];
        items[i] = others->items[i];
    }
    keys[count] = node_scalar(arena, DIMENSION_SUBSTANCE, node_key(root, "substances")->where);
    items[count] = elements;
    return node_map(arena, keys, items, count + 1, elements->where);
}

bool tree_read_substances(Expansion *expansion, const Node *root) {
    const Node *spec = node_get(root, "substances"), *others = node_get(root, "dimensions");
    if (!spec || node_is_null(spec) || (others && !node_is_null(others) && others->kind != NODE_MAP))
        return tree_read_dimensions(expansion, others);
    Tree *tree = &expansion->model->tree;
    if (!node_expect(expansion->diagnostics, spec, NODE_MAP, "'substances'"))
        return false;
    if (node_key(others, DIMENSION_SUBSTANCE))
        return diagnostics_error(expansion->diagnostics, node_key(others, DIMENSION_SUBSTANCE)->where,
                                 "'substances' makes the dimension 'substance', so 'dimensions' cannot list it");
    bool has_table = names_a_table(spec);
    const Node *elements = has_table ? spec : node_list(expansion->arena, spec->keys, spec->count, spec->where);
    if (!tree_read_dimensions(expansion, all_dimensions(expansion->arena, root, elements)))
        return false;
    Substances *all = tree->substances = ARENA_NEW(expansion->arena, Substances, 1);
    all->dimension = tree_dimension(tree, DIMENSION_SUBSTANCE);
    all->items = ARENA_NEW(expansion->arena, Substance, all->dimension->count);
    SubstanceReader reader = {expansion, all};
    GArray *tables = expansion->dimension_rows;
    bool sound = !has_table || read_table(&reader, g_array_index(tables, DimensionRows, tables->len - 1).rows);
    for (uint32_t place = 0; !has_table && place < spec->count; place++)
        sound &= read_keys(&reader, place, spec->items[place]);
    return sound && find_chains(&reader);
}
