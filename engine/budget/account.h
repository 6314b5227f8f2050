/* Keeps the account of one stock as its steps go by. Times never go back. */
#ifndef ENGINE_BUDGET_ACCOUNT_H
#define ENGINE_BUDGET_ACCOUNT_H

#include "base/arena.h"
#include "kernel/time.h"

typedef struct {
    const char *text; /* as written, on one line and without its sign */
    bool subtracted;
} AccountTerm;

/* A step that straddles `from` or `to` is shared out by time, in the amounts and in the totals. */
typedef struct {
    Time from, to;
    double first, last;
    const double *totals; /* for each term, with its sign */
    double residual;      /* last - first - the totals. The amounts are the stock's own, so this is a real check */
} Balance;

/* Its numbers are in `unit`. In a branched run it has the terms of all the models that the stock went through. */
typedef struct {
    const char *path, *unit;
    const AccountTerm *terms;
    const Balance *balances; /* at least one, in order of time */
    uint32_t term_count, balance_count;
} Account;

/* The terms for amounts that come from outside the rates. */
#define RESUME_TERM "set on resume"
#define OVERRIDE_TERM "override"
#define STRUCTURE_TERM "change of structure"

typedef struct OpenAccount OpenAccount;

/* Periods count from `origin`; a zero period never ends. The account lives in the arena. */
OpenAccount *account_new(Arena *arena, Time origin, Duration period);
/* Forgets all that went before, and starts from this amount. */
void account_restart(OpenAccount *account, Time time, double amount);
/* Gives the first amount to an account that was restarted with NaN, since its `initial` was still to be worked out. */
void account_fill_first(OpenAccount *account, double amount);
/* The number of a term, given as a flow's path. A term that is new is added. */
uint32_t account_term(OpenAccount *account, const char *signed_text);

typedef struct {
    Time from, to;
    double amount; /* at `from` */
    double gain;   /* by `to` */
} AccountStep;

bool account_has_step_from(const OpenAccount *account, Time time);
void account_begin_step(OpenAccount *account, AccountStep step);
/* What a term contributes to the gain of the step that has just begun. */
void account_enter(OpenAccount *account, uint32_t term, double gain);
/* The stock is given this amount from outside. The difference is a term of its own, which is called `cause`. */
void account_set_amount(OpenAccount *account, Time time, double amount, const char *cause);
/* The stock is gone, and gains no more. */
void account_end_step(OpenAccount *account, Time time);
/* The step under way now ends at another time, at the same rates. */
void account_move_step_end(OpenAccount *account, Time end);

/* Part of the way through the step under way. */
double account_amount_at(const OpenAccount *account, Time time);
/* Gives all but the account's path and unit. */
Account account_close(OpenAccount *account, Time time, double amount);

#endif
