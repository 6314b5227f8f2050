#include "engine/budget/account.h"

#include <math.h>
#include <string.h>

typedef struct {
    double gain;       /* over the step under way */
    long double total; /* in the period under way; wide, so that the residual is the stock's rounding and not ours */
} Line;

struct OpenAccount {
    Arena *arena;
    Time origin;
    Duration period;
    GArray *terms, *lines, *balances;
    Balance balance; /* the one under way */
    AccountStep step;
    Time step_end; /* `step.to`, unless a change of model has moved it */
    Time entered;  /* the totals hold all that came before this */
};

OpenAccount *account_new(Arena *arena, Time origin, Duration period) {
    OpenAccount *account = ARENA_NEW(arena, OpenAccount, 1);
    *account = (OpenAccount){.arena = arena,
                             .origin = origin,
                             .period = period,
                             .terms = arena_array(arena, sizeof(AccountTerm)),
                             .lines = arena_array(arena, sizeof(Line)),
                             .balances = arena_array(arena, sizeof(Balance))};
    return account;
}

static void open_balance(OpenAccount *account, Time time, double amount) {
    account->balance = (Balance){.from = time, .to = TIME_NEVER, .first = amount};
    if (account->period.micros || account->period.months)
        account->balance.to =
            time_add(account->origin, account->period, time_first_tick(account->origin, account->period, time + 1));
}

void account_restart(OpenAccount *account, Time time, double amount) {
    g_array_set_size(account->terms, 0);
    g_array_set_size(account->lines, 0);
    g_array_set_size(account->balances, 0);
    account->step = (AccountStep){.from = TIME_NONE, .to = TIME_NONE, .amount = amount};
    account->step_end = TIME_NONE;
    account->entered = time;
    open_balance(account, time, amount);
}

void account_fill_first(OpenAccount *account, double amount) {
    if (isnan(account->balance.first))
        account->balance.first = account->step.amount = amount;
}

static char *on_one_line(const char *text) {
    GString *line = g_string_new(NULL);
    for (; *text; text++)
        if (!g_ascii_isspace(*text))
            g_string_append_c(line, *text);
        else if (!g_ascii_isspace(text[1]))
            g_string_append_c(line, ' ');
    return g_strstrip(g_string_free(line, false));
}

uint32_t account_term(OpenAccount *account, const char *signed_text) {
    g_autofree char *text = on_one_line(signed_text + 1);
    AccountTerm term = {text, *signed_text == '-'};
    uint32_t count = account->terms->len;
    for (uint32_t i = 0; i < count; i++) {
        AccountTerm known = g_array_index(account->terms, AccountTerm, i);
        if (known.subtracted == term.subtracted && strcmp(known.text, text) == 0)
            return i;
    }
    term.text = arena_string(account->arena, text);
    g_array_append_val(account->terms, term);
    g_array_set_size(account->lines, count + 1);
    for (guint i = 0; i < account->balances->len; i++) {
        Balance *closed = &g_array_index(account->balances, Balance, i);
        closed->totals = memcpy(ARENA_NEW(account->arena, double, count + 1), closed->totals, count * sizeof(double));
    }
    return count;
}

/* The share of the step's gains that falls in a stretch of time. */
static double share_between(const OpenAccount *account, Time from, Time to) {
    to = MIN(to, account->step_end);
    return from < to ? (double)(to - from) / (double)(account->step.to - account->step.from) : 0;
}

double account_amount_at(const OpenAccount *account, Time time) {
    return account->step.amount + account->step.gain * share_between(account, account->step.from, time);
}

static void add_to_totals(OpenAccount *account, Time until) {
    double share = share_between(account, account->entered, until);
    for (guint i = 0; i < account->lines->len; i++) {
        Line *line = &g_array_index(account->lines, Line, i);
        line->total += (long double)line->gain * share;
    }
    account->entered = until;
}

static void close_balance(OpenAccount *account, Time time, double amount) {
    Balance balance = account->balance;
    double *totals = ARENA_NEW(account->arena, double, account->lines->len);
    long double residual = (long double)amount - balance.first;
    for (guint i = 0; i < account->lines->len; i++) {
        Line *line = &g_array_index(account->lines, Line, i);
        totals[i] = (double)line->total;
        residual -= totals[i];
        line->total = 0;
    }
    balance = (Balance){balance.from, time, balance.first, amount, totals, (double)residual};
    g_array_append_val(account->balances, balance);
}

/* A period that ends at `time` itself stays open, so that it closes with the amount that the stock then has. */
static void bring_up_to(OpenAccount *account, Time time) {
    for (Time end; (end = account->balance.to) < time;) {
        double amount = account_amount_at(account, end);
        add_to_totals(account, end);
        close_balance(account, end, amount);
        open_balance(account, end, amount);
    }
    add_to_totals(account, time);
}

bool account_has_step_from(const OpenAccount *account, Time time) { return account->step.from == time; }

void account_begin_step(OpenAccount *account, AccountStep step) {
    bring_up_to(account, step.from);
    account->step = step;
    account->step_end = step.to;
    for (guint i = 0; i < account->lines->len; i++)
        g_array_index(account->lines, Line, i).gain = 0;
}

void account_enter(OpenAccount *account, uint32_t term, double gain) {
    g_array_index(account->lines, Line, term).gain += gain;
}

void account_set_amount(OpenAccount *account, Time time, double amount, const char *cause) {
    double difference = amount - account_amount_at(account, time);
    if (difference == 0 || isnan(difference))
        return;
    bring_up_to(account, time);
    g_autofree char *text = g_strconcat(difference > 0 ? "+" : "-", cause, NULL);
    uint32_t term = account_term(account, text);
    g_array_index(account->lines, Line, term).total += difference;
    account->step.amount += difference;
}

void account_end_step(OpenAccount *account, Time time) {
    account_begin_step(account, (AccountStep){time, time, account_amount_at(account, time), 0});
}

void account_move_step_end(OpenAccount *account, Time end) {
    if (account->step.from != TIME_NONE)
        account->step_end = end;
}

Account account_close(OpenAccount *account, Time time, double amount) {
    bring_up_to(account, time);
    close_balance(account, time, amount);
    return (Account){.terms = (const AccountTerm *)account->terms->data,
                     .balances = (const Balance *)account->balances->data,
                     .term_count = account->terms->len,
                     .balance_count = account->balances->len};
}
