#include "engine/study/forks.h"

#include <string.h>

enum { MOST_FORKS_SHOWN = 12 };

typedef struct {
    const char *choice; /* OBJECT=NAME */
    bool allowed, explored;
    GPtrArray *forks;
} Branch;

typedef struct {
    const char *object;
    Branch *branches;
    uint32_t count;
    uint32_t at; /* the branch that is taken */
} Fork;

struct Forks {
    Arena *arena;
    GHashTable *pins; /* names by object */
    GHashTable *used; /* the objects of the forks in the situations given */
    Branch trunk;
    bool begun;
};

static char *pin_object(const char *pin, Arena *arena) { return g_strstrip(arena_text(arena, pin, strcspn(pin, "="))); }

Forks *forks_new(char *const *pins, Arena *arena) {
    Forks *forks = ARENA_NEW(arena, Forks, 1);
    *forks = (Forks){arena, arena_table(arena, g_str_hash, g_str_equal, NULL),
                     arena_table(arena, g_str_hash, g_str_equal, NULL),
                     .trunk = {.allowed = true, .forks = arena_pointers(arena)}};
    for (; pins && *pins; pins++)
        if (strchr(*pins, '='))
            g_hash_table_insert(forks->pins, pin_object(*pins, arena),
                                g_strstrip(arena_string(arena, strchr(*pins, '=') + 1)));
    return forks;
}

static Fork *new_fork(const Forks *forks, const Choice *choice, const Node *choose) {
    Arena *arena = forks->arena;
    const char *pin = g_hash_table_lookup(forks->pins, choice->object);
    if (!pin && node_get(choose, choice->object))
        pin = node_get(choose, choice->object)->text;
    Fork *fork = ARENA_NEW(arena, Fork, 1);
    *fork =
        (Fork){arena_string(arena, choice->object), ARENA_NEW(arena, Branch, choice->count), .count = choice->count};
    for (uint32_t i = 0; i < choice->count; i++)
        fork->branches[i] = (Branch){.choice = arena_printf(arena, "%s=%s", choice->object, choice->names[i]),
                                     .allowed = !pin || strcmp(pin, choice->names[i]) == 0,
                                     .forks = arena_pointers(arena)};
    return fork;
}

static bool lies_below(const char *path, const char *ancestor) {
    size_t length = strlen(ancestor);
    return length == 0 || (strncmp(path, ancestor, length) == 0 && path[length] == '.');
}

/* In path order an object's descendants follow it, so the choices from `*next` on that lie below are the branch's. */
static void learn_branch(Forks *forks, Branch *branch, const char *object, const GArray *choices, const Node *choose,
                         uint32_t *next) {
    for (guint i = 0; *next < choices->len && lies_below(g_array_index(choices, Choice, *next).object, object); i++) {
        const Choice *choice = &g_array_index(choices, Choice, (*next)++);
        if (!branch->explored)
            g_ptr_array_add(branch->forks, new_fork(forks, choice, choose));
        /* Choices that differ from the last time are left to whoever loads that situation. */
        Fork *fork = i < branch->forks->len ? branch->forks->pdata[i] : NULL;
        if (fork && strcmp(fork->object, choice->object) == 0 && choice->chosen < fork->count)
            learn_branch(forks, &fork->branches[choice->chosen], fork->object, choices, choose, next);
    }
    branch->explored = true;
}

void forks_learn(Forks *forks, const GArray *choices, const Node *choose) {
    learn_branch(forks, &forks->trunk, "", choices, choose, &(uint32_t){0});
}

static long double count_branch(const Branch *branch);

static long double count_fork(const Fork *fork) {
    long double count = 0;
    for (uint32_t i = 0; i < fork->count; i++)
        count += count_branch(&fork->branches[i]);
    return count;
}

static long double count_branch(const Branch *branch) {
    long double count = branch->allowed;
    for (guint i = 0; count > 0 && i < branch->forks->len; i++) {
        long double factor = count_fork(branch->forks->pdata[i]);
        count = factor > 0 ? count * factor : 0;
    }
    return count;
}

long double forks_count(const Forks *forks) { return count_branch(&forks->trunk); }

char *forks_describe(const Forks *forks) {
    GString *text = g_string_new(NULL);
    unsigned factors = 0;
    for (guint i = 0; i < forks->trunk.forks->len; i++) {
        const Fork *fork = forks->trunk.forks->pdata[i];
        if (count_fork(fork) > 1 && factors++ < MOST_FORKS_SHOWN)
            g_string_append_printf(text, "%s%s (%.15Lg)", factors > 1 ? " x " : "",
                                   *fork->object ? fork->object : "the root", count_fork(fork));
    }
    if (factors > MOST_FORKS_SHOWN)
        g_string_append_printf(text, " x %u more", factors - MOST_FORKS_SHOWN);
    return g_string_free(text, false);
}

static void list_taken(const Branch *branch, GPtrArray *choices, GHashTable *used) {
    for (guint i = 0; i < branch->forks->len; i++) {
        const Fork *fork = branch->forks->pdata[i];
        g_ptr_array_add(choices, (char *)fork->branches[fork->at].choice);
        if (used)
            g_hash_table_add(used, (char *)fork->object);
        list_taken(&fork->branches[fork->at], choices, used);
    }
}

static const char *const *taken(const Forks *forks, GHashTable *used) {
    GPtrArray *choices = arena_pointers(forks->arena);
    list_taken(&forks->trunk, choices, used);
    g_ptr_array_add(choices, NULL);
    return (const char *const *)choices->pdata;
}

/* Sets each fork towards an unexplored branch, if it has one. */
static bool steer(const Branch *branch) {
    bool found = !branch->explored;
    for (guint i = 0; i < branch->forks->len; i++) {
        Fork *fork = branch->forks->pdata[i];
        bool leads = false;
        for (uint32_t at = 0; !leads && at < fork->count; at++)
            if (fork->branches[at].allowed)
                leads = steer(&fork->branches[fork->at = at]);
        found |= leads;
    }
    return found;
}

const char *const *forks_unexplored(Forks *forks) { return steer(&forks->trunk) ? taken(forks, NULL) : NULL; }

/* Takes the first situation in the fork's branches from `from` on. */
static bool take_first(Fork *fork, uint32_t from) {
    while (from < fork->count && count_branch(&fork->branches[from]) == 0)
        from++;
    if (from == fork->count)
        return false;
    const GPtrArray *inner = fork->branches[fork->at = from].forks;
    for (guint i = 0; i < inner->len; i++)
        take_first(inner->pdata[i], 0);
    return true;
}

/* Like an odometer: false when it is back at the branch's first situation. */
static bool take_next(const Branch *branch) {
    for (guint i = branch->forks->len; i-- > 0;) {
        Fork *fork = branch->forks->pdata[i];
        if (take_next(&fork->branches[fork->at]) || take_first(fork, fork->at + 1))
            return true;
        take_first(fork, 0);
    }
    return false;
}

const char *const *forks_next(Forks *forks) {
    bool found =
        forks->begun ? take_next(&forks->trunk) : take_first(&(Fork){.branches = &forks->trunk, .count = 1}, 0);
    forks->begun = true;
    return found ? taken(forks, forks->used) : NULL;
}

bool forks_pin_was_used(const Forks *forks, const char *pin) {
    return strchr(pin, '=') && g_hash_table_contains(forks->used, pin_object(pin, forks->arena));
}
