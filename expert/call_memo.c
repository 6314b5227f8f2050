#include "expert/call_memo.h"

enum { MOST_SHOWN_ATOMS = 10 };

typedef struct {
    Atom *atoms;
    guint count;
    size_t columns;
    const char *line;
    bool is_one_of_several;
} KeptAnswer;

static void keep(CallMemo *memo, const char *call, const HostAnswer *answer) {
    guint count = answer->atoms->len;
    KeptAnswer kept = {ARENA_NEW(memo->arena, Atom, count + 1), count, .columns = answer->columns};
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "(%s) =%s", call, count ? "" : " nothing");
    for (guint i = 0; i < count; i++) {
        kept.atoms[i] = g_array_index(answer->atoms, Atom, i);
        kept.atoms[i].text = arena_string(memo->arena, kept.atoms[i].text);
        if (i < MOST_SHOWN_ATOMS)
            atom_append(g_string_append_c(line, ' '), kept.atoms[i]);
    }
    if (count > MOST_SHOWN_ATOMS)
        g_string_append_printf(line, " and %u more", count - MOST_SHOWN_ATOMS);
    kept.line = g_strdelimit(arena_string(memo->arena, line->str), "\n", ' ');
    g_hash_table_insert(memo->answers, arena_string(memo->arena, call), arena_copy(memo->arena, &kept, sizeof kept));
}

static Outcome answer_call(Host *self, const HostCall *call, HostAnswer *answer) {
    CallMemo *memo = (CallMemo *)self;
    g_autoptr(GString) text = g_string_new(NULL);
    host_append_call(text, call);
    /* Only a draw gives another answer when it is made again. */
    bool is_draw = call->function->id == FUNCTION_RANDOM;
    KeptAnswer *kept = g_hash_table_lookup(memo->answers, text->str);
    if (memo->asked) {
        Outcome outcome = memo->asked->answer(memo->asked, call, answer);
        if (outcome == OUTCOME_DONE && !kept)
            keep(memo, text->str, answer);
        else if (outcome == OUTCOME_DONE && is_draw)
            kept->is_one_of_several = true;
        return outcome;
    }
    if (!kept)
        return host_refuse(answer, "this call got no answer");
    if (kept->is_one_of_several)
        return host_refuse(answer, "this was drawn several times, and 'explain' of an output lists the draws");
    g_array_append_vals(answer->atoms, kept->atoms, kept->count);
    answer->columns = kept->columns;
    g_ptr_array_add(memo->repeated, (char *)kept->line);
    return OUTCOME_DONE;
}

static Outcome answer_shape(Host *self, const HostCall *call, HostAnswer *answer, double *key) {
    Host *asked = ((CallMemo *)self)->asked;
    return asked && asked->shape ? asked->shape(asked, call, answer, key) : OUTCOME_DONE;
}

CallMemo call_memo_new(Host *asked, Arena *arena) {
    return (CallMemo){{answer_call, asked->release, answer_shape},
                      asked,
                      arena,
                      arena_table(arena, g_str_hash, g_str_equal, NULL),
                      arena_pointers(arena)};
}
