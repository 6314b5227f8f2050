#include "workbench/budget/ledger.h"

#include <inttypes.h>
#include <string.h>

#include "base/path_index.h"
#include "base/words.h"
#include "workbench/describe.h"
#include "workbench/replay.h"

/* A stock of the run's own model, and what it is in the leg that is being repeated. */
typedef struct {
    const Resource *resource;
    OpenAccount *account;
    uint32_t id;           /* in the leg's plan; NO_ID if it is no stock there */
    Conversion conversion; /* from its unit there */
} Stock;

/* Where the rows of a flow go. */
typedef struct {
    Stock *stock; /* or NULL */
    uint32_t term;
} Posting;

typedef struct {
    Stock *stocks;
    uint32_t count;
    Replay *replay;    /* of the leg */
    Posting *postings; /* for each of its flows */
} Clerk;

static Replay *open_leg(Store *store, Worker *worker, const Leg *leg) {
    LoadOptions options = loading_stored_options(&leg->run);
    options.split_rates = true;
    return replay_open(store, worker, &leg->run, options);
}

static char *advise(const Plan *plan, const char *pattern) {
    g_autofree char *inside = g_strconcat(pattern, ".*", NULL), *anywhere = g_strconcat("*.", pattern, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (uint32_t id = 0; id < plan->named_count; id++) {
        const char *path = plan->resources[id].path;
        if (strcmp(pattern, path) == 0)
            return g_strdup(": only a resource with a 'rate' has a budget");
        if (plan->resources[id].supply != SUPPLY_STOCK)
            continue;
        if (words_match(inside, path) || words_match(anywhere, path))
            return g_strdup_printf(": did you mean '%s'?", words_match(inside, path) ? inside : path);
        g_ptr_array_add(paths, (void *)path);
    }
    const char *nearest = words_nearest(pattern, (const char *const *)paths->pdata, paths->len);
    return nearest ? g_strdup_printf(": did you mean '%s'?", nearest) : g_strdup("");
}

static bool mark_matches(const Replay *own, const char *const *patterns, bool *chosen) {
    enum { MOST_ADVISED = 5 };
    const Plan *plan = own->plan;
    g_autoptr(PathIndex) stocks = path_index_new();
    for (uint32_t id = 0; id < plan->named_count; id++)
        if (plan->resources[id].supply == SUPPLY_STOCK)
            path_index_add(stocks, plan->resources[id].path, id);
    int idle = 0;
    for (; *patterns; patterns++) {
        uint32_t named = model_find_resource(own->loaded.model, *patterns); /* perhaps by an alias */
        const uint32_t *ids = NULL;
        uint32_t count = path_index_find(stocks, named == NO_ID ? *patterns : plan->resources[named].path, &ids);
        for (uint32_t i = 0; i < count; i++)
            chosen[ids[i]] = true;
        if (!count) {
            g_autofree char *advice = idle++ < MOST_ADVISED ? advise(plan, *patterns) : g_strdup("");
            command_fail(STATUS_BAD_INPUT, "run %" PRId64 " has no stock that matches '%s'%s", own->stored.number,
                         *patterns, advice);
        }
    }
    return !idle;
}

static bool is_within_limit(const Replay *own, Duration period, uint32_t stocks) {
    if (!period.micros && !period.months)
        return true;
    int64_t periods = time_first_tick(own->plan->start, period, own->stored.reached);
    if ((double)periods * stocks <= LEDGER_MOST_BALANCES)
        return true;
    command_fail(STATUS_BAD_INPUT,
                 "%" PRId64 " periods for %" PRIu32 " stock%s make more than %d balances: take a longer period or "
                 "fewer stocks",
                 periods, stocks, stocks == 1 ? "" : "s", LEDGER_MOST_BALANCES);
    return false;
}

static bool choose_stocks(Clerk *clerk, const Replay *own, LedgerRequest request, Arena *arena) {
    const Plan *plan = own->plan;
    bool all = !request.patterns || !*request.patterns;
    g_autofree bool *chosen = g_new0(bool, plan->named_count);
    bool sound = all || mark_matches(own, request.patterns, chosen);
    clerk->stocks = ARENA_NEW(arena, Stock, plan->named_count);
    for (uint32_t id = 0; id < plan->named_count; id++)
        if (all ? plan->resources[id].supply == SUPPLY_STOCK : chosen[id])
            clerk->stocks[clerk->count++] =
                (Stock){&plan->resources[id], account_new(arena, plan->start, request.period), .id = NO_ID};
    return sound && is_within_limit(own, request.period, clerk->count);
}

static double amount_of(const Clerk *clerk, const Stock *stock) {
    return conversion_apply(stock->conversion, run_read(clerk->replay->run, stock->id).value);
}

static double convert_gain(const Stock *stock, double gain) {
    return gain * stock->conversion.times / stock->conversion.over;
}

static void post_rows(void *context, Time now, const Row *rows, size_t count) {
    const Clerk *clerk = context;
    const Plan *plan = clerk->replay->plan;
    const Run *run = clerk->replay->run;
    for (size_t i = 0; i < count; i++) {
        if (rows[i].resource < plan->named_count)
            continue;
        Posting posting = clerk->postings[rows[i].resource - plan->named_count];
        const Stock *stock = posting.stock;
        if (!stock)
            continue;
        if (!account_has_step_from(stock->account, now)) {
            double gain = convert_gain(stock, run_read(run, plan->resources[stock->id].flow).value);
            account_begin_step(stock->account,
                               (AccountStep){now, run_stock_step_end(run, stock->id), amount_of(clerk, stock), gain});
        }
        account_enter(stock->account, posting.term, convert_gain(stock, rows[i].value));
    }
}

/* A stock that the leg before had too goes on with the step that is under way. Any other starts its account here. */
static void take_up_stock(const Clerk *clerk, Stock *stock, Time from) {
    const Replay *replay = clerk->replay;
    UnitConverter units = describe_units(replay->loaded.model);
    bool goes_on = stock->id != NO_ID && from > replay->plan->start;
    stock->id = plan_find_resource(replay->plan, stock->resource->path);
    const Resource *there = stock->id == NO_ID ? NULL : &replay->plan->resources[stock->id];
    if (!there || there->supply != SUPPLY_STOCK ||
        !units.convert(units.context, there->type->unit, stock->resource->type->unit, &stock->conversion))
        stock->id = NO_ID;
    else if (goes_on)
        account_move_step_end(stock->account, run_stock_step_end(replay->run, stock->id));
    else
        account_restart(stock->account, from, amount_of(clerk, stock));
}

static Posting *take_up_stocks(const Clerk *clerk, Time from) {
    const Plan *plan = clerk->replay->plan;
    g_autofree Stock **by_id = g_new0(Stock *, plan->named_count);
    for (uint32_t i = 0; i < clerk->count; i++) {
        take_up_stock(clerk, &clerk->stocks[i], from);
        if (clerk->stocks[i].id != NO_ID)
            by_id[clerk->stocks[i].id] = &clerk->stocks[i];
    }
    Posting *postings = g_new0(Posting, plan->resource_count - plan->named_count);
    for (uint32_t id = plan->named_count; id < plan->resource_count; id++) {
        const Resource *flow = &plan->resources[id];
        Stock *stock = by_id[flow->flow];
        if (stock && *flow->path)
            postings[id - plan->named_count] = (Posting){stock, account_term(stock->account, flow->path)};
    }
    return postings;
}

static ExitStatus follow_leg(Clerk *clerk, Replay *replay, const Leg *leg) {
    clerk->replay = replay;
    Time from = MAX(leg->from, replay->plan->start), until = leg->to;
    if (leg->run.state != STATE_FINISHED)
        until = MIN(until, replay->plan->end - 1); /* it may have failed while closing its stocks */
    if (!replay_seek(replay, from))
        return STATUS_BAD_INPUT;
    ExitStatus status = replay_advance(replay, from); /* runs no instant, but sets the initial amounts */
    if (status != STATUS_DONE)
        return status;
    clerk->postings = take_up_stocks(clerk, from);
    replay->host = (RunHost){.context = clerk, .settled = post_rows};
    status = replay_advance(replay, until);
    g_clear_pointer(&clerk->postings, g_free);
    return status;
}

static ExitStatus follow_legs(Clerk *clerk, Replay *own, const Leg *legs, size_t count) {
    for (size_t i = 0; i + 1 < count; i++) {
        Replay *replay = open_leg(own->store, own->worker, &legs[i]);
        ExitStatus status = replay ? follow_leg(clerk, replay, &legs[i]) : STATUS_BAD_INPUT;
        replay_free(replay);
        if (status != STATUS_DONE)
            return status;
    }
    return follow_leg(clerk, own, &legs[count - 1]);
}

static const Account *close_accounts(const Clerk *clerk, Arena *arena) {
    Time reached = MAX(clerk->replay->stored.reached, clerk->replay->plan->start);
    Account *accounts = ARENA_NEW(arena, Account, clerk->count);
    for (uint32_t i = 0; i < clerk->count; i++) {
        const Stock *stock = &clerk->stocks[i];
        bool is_written = run_read(clerk->replay->run, stock->id).written == reached;
        accounts[i] = account_close(stock->account, reached,
                                    is_written ? amount_of(clerk, stock) : account_amount_at(stock->account, reached));
        accounts[i].path = arena_string(arena, stock->resource->path);
        accounts[i].unit = arena_string(arena, stock->resource->type->unit);
    }
    return accounts;
}

ExitStatus ledger_compute(Store *store, Worker *worker, LedgerRequest request, Arena *arena, Ledger *ledger) {
    size_t count;
    const Leg *legs = replay_lineage(store, request.run, arena, &count);
    Replay *own = legs ? open_leg(store, worker, &legs[count - 1]) : NULL;
    Clerk clerk = {0};
    ExitStatus status = own && choose_stocks(&clerk, own, request, arena) ? STATUS_DONE : STATUS_BAD_INPUT;
    if (status == STATUS_DONE && clerk.count > 0)
        status = follow_legs(&clerk, own, legs, count);
    if (status == STATUS_DONE)
        *ledger = (Ledger){legs[count - 1].run, clerk.count > 0 ? close_accounts(&clerk, arena) : NULL, clerk.count};
    replay_free(own);
    return status;
}
