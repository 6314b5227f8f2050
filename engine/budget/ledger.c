#include "engine/budget/ledger.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/path_index.h"
#include "base/words.h"
#include "engine/build_check.h"
#include "engine/overrides.h"
#include "engine/register_run.h"
#include "engine/replay.h"
#include "kernel/snapshot/snapshot.h"
#include "kernel/solver/gains.h"
#include "model/formula/array_paths.h"
#include "model/load.h"

/* A stock of the run's own model, and what it is in the segment that is being repeated. */
typedef struct {
    const Resource *resource;
    OpenAccount *account;
    uint32_t id;           /* in the segment's plan; NO_ID if it is no stock there */
    Conversion conversion; /* from its unit there */
    bool awaits_initial;   /* a change of structure has added it, and its first amount is still to be worked out */
} Stock;

/* Where the rows of a flow go. */
typedef struct {
    Stock *stock; /* or NULL */
    uint32_t term;
} Posting;

typedef struct {
    Stock *stocks;
    uint32_t count;
    Duration period;
    bool has_structures;
    Replay *replay;    /* of the segment */
    Posting *postings; /* for each of its flows */
} Clerk;

static Replay *open_leg(Store *store, const EngineHost *host, const RunSegment *segment) {
    LoadOptions options = loading_stored_options(&segment->run);
    options.split_rates = true;
    return replay_open_era(store, host, segment, options);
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
    const Plan *plan = own->whole;
    g_autoptr(PathIndex) stocks = path_index_new();
    for (uint32_t id = 0; id < plan->named_count; id++)
        if (plan->resources[id].supply == SUPPLY_STOCK)
            path_index_add(stocks, plan->resources[id].path, id);
    int idle = 0;
    for (; *patterns; patterns++) {
        g_autoptr(GArray) named = array_paths_find(own->model, *patterns); /* perhaps by an alias */
        for (guint i = 0; i < named->len; i++)
            g_array_index(named, uint32_t, i) = model_whole_id(own->model, g_array_index(named, uint32_t, i));
        const uint32_t *ids = (const uint32_t *)(void *)named->data;
        uint32_t count = named->len ? named->len : path_index_find(stocks, *patterns, &ids);
        bool has_stock = false;
        for (uint32_t i = 0; i < count; i++)
            has_stock |= chosen[ids[i]] = plan->resources[ids[i]].supply == SUPPLY_STOCK;
        if (!has_stock) {
            g_autofree char *advice = idle++ < MOST_ADVISED ? advise(plan, *patterns) : g_strdup("");
            host_fail(own->host, SITU_BAD_INPUT, "run %" PRId64 " has no stock that matches '%s'%s", own->stored.number,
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
    host_fail(own->host, SITU_BAD_INPUT,
              "%" PRId64 " periods for %" PRIu32 " stock%s make more than %d balances: take a longer period or "
              "fewer stocks",
              periods, stocks, stocks == 1 ? "" : "s", LEDGER_MOST_BALANCES);
    return false;
}

static bool choose_stocks(Clerk *clerk, const Replay *own, LedgerRequest request, Arena *arena) {
    const Plan *plan = own->whole;
    clerk->has_structures = own->model->structure != NULL;
    bool all = !request.patterns || !*request.patterns;
    g_autofree bool *chosen = g_new0(bool, plan->named_count);
    bool sound = all || mark_matches(own, request.patterns, chosen);
    clerk->stocks = ARENA_NEW(arena, Stock, plan->named_count);
    for (uint32_t id = 0; id < plan->named_count; id++)
        if (all ? plan->resources[id].supply == SUPPLY_STOCK : chosen[id])
            clerk->stocks[clerk->count++] =
                (Stock){&plan->resources[id], account_new(arena, plan->start, request.period), .id = NO_ID};
    for (uint32_t i = 0; sound && i < clerk->count; i++)
        sound = build_check_covers(own, (uint32_t)(clerk->stocks[i].resource - plan->resources));
    return sound && is_within_limit(own, request.period, clerk->count);
}

static double amount_of(const Clerk *clerk, const Stock *stock) {
    return conversion_apply(stock->conversion, run_read(clerk->replay->run, stock->id).value);
}

static double convert_gain(const Stock *stock, double gain) {
    return gain * stock->conversion.times / stock->conversion.over;
}

static void take_first_amount(Stock *stock, Time time, double amount) {
    if (stock->awaits_initial)
        account_set_amount(stock->account, time, amount, STRUCTURE_TERM);
    stock->awaits_initial = false;
    account_fill_first(stock->account, amount);
}

static void post_rows(void *context, Time now, const Row *rows, size_t count) {
    const Clerk *clerk = context;
    const Plan *plan = clerk->replay->plan;
    const Run *run = clerk->replay->run;
    for (size_t i = 0; i < count; i++) {
        if (rows[i].resource < plan->named_count)
            continue;
        Posting posting = clerk->postings[rows[i].resource - plan->named_count];
        Stock *stock = posting.stock;
        if (!stock || plan->resources[stock->id].solved)
            continue;
        take_first_amount(stock, now, amount_of(clerk, stock));
        /* Each time that the rate is worked out, the rest of the stock's step begins as a step of the account. */
        StockStretch rest = run_stock_stretch(run, stock->id);
        double earned = convert_gain(stock, rest.earned + stretch_gain(rest, now));
        rest.from = now;
        if (!account_has_step_from(stock->account, now))
            account_begin_step(stock->account, (AccountStep){now, rest.step_to, amount_of(clerk, stock) + earned,
                                                             convert_gain(stock, stretch_gain(rest, rest.step_to))});
        rest.full = rows[i].value;
        account_enter(stock->account, posting.term, convert_gain(stock, stretch_gain(rest, rest.step_to)));
    }
}

static void post_gains(void *context, const SolvedGains *gains) {
    const Clerk *clerk = context;
    const Posting *postings = clerk->postings;
    uint32_t first_flow = clerk->replay->plan->named_count;
    Stock *stock = postings[gains->terms[0].resource - first_flow].stock;
    if (!stock)
        return;
    take_first_amount(stock, gains->from, conversion_apply(stock->conversion, gains->first));
    account_begin_step(stock->account,
                       (AccountStep){gains->from, gains->to, conversion_apply(stock->conversion, gains->first),
                                     convert_gain(stock, gains->last - gains->first)});
    for (const Row *term = gains->terms; term < gains->terms + gains->term_count; term++)
        account_enter(stock->account, postings[term->resource - first_flow].term, convert_gain(stock, term->value));
}

/* An adaptive stock does not move evenly through its step, so the replay stops at the end of each period. */
static situ_status advance_by_periods(const Clerk *clerk, Time from, Time until) {
    const Plan *plan = clerk->replay->plan;
    situ_status status = SITU_OK;
    run_set_gains_listener(clerk->replay->run, post_gains, (void *)clerk);
    while (status == SITU_OK && plan->solving && (clerk->period.micros || clerk->period.months) &&
           (from = time_add(plan->start, clerk->period, time_first_tick(plan->start, clerk->period, from + 1))) < until)
        status = replay_advance(clerk->replay, from);
    return status == SITU_OK ? replay_advance(clerk->replay, until) : status;
}

/* A stock that the segment before had too goes on with the step that is under way. Any other starts its account here,
 * unless the run changes its structure: then an account holds nothing while its stock is not there. */
static void take_up_stock(const Clerk *clerk, Stock *stock, Time from) {
    const Replay *replay = clerk->replay;
    UnitConverter units = describe_units(replay->model);
    bool goes_on = stock->id != NO_ID && from > replay->plan->start;
    stock->id = plan_find_resource(replay->plan, stock->resource->path);
    const Resource *there = stock->id == NO_ID ? NULL : &replay->plan->resources[stock->id];
    if (!there || there->supply != SUPPLY_STOCK ||
        !units.convert(units.context, there->type->unit, stock->resource->type->unit, &stock->conversion))
        stock->id = NO_ID;
    double amount = stock->id == NO_ID ? 0 : amount_of(clerk, stock);
    if (goes_on && stock->id != NO_ID) {
        account_move_step_end(stock->account, run_stock_step_end(replay->run, stock->id));
    } else if (clerk->has_structures && from > replay->plan->start) {
        if (goes_on)
            account_end_step(stock->account, from);
        account_set_amount(stock->account, from, amount, STRUCTURE_TERM);
        stock->awaits_initial = isnan(amount);
    } else if (stock->id != NO_ID || clerk->has_structures) {
        account_restart(stock->account, from, amount);
    }
}

/* Of two for one stock and time the later counts. */
static void enter_overrides(const Clerk *clerk, Stock **by_id, Time time) {
    for (uint32_t i = 0; i < clerk->count; i++) {
        uint32_t id = clerk->stocks[i].id;
        const RunOverride *item = id == NO_ID ? NULL : override_at(clerk->replay->run, id, time);
        if (item && time < replay_limit(&clerk->replay->stored))
            account_set_amount(by_id[id]->account, time, conversion_apply(by_id[id]->conversion, item->value),
                               OVERRIDE_TERM);
    }
}

static Posting *take_up_stocks(const Clerk *clerk, Time from) {
    const Plan *plan = clerk->replay->plan;
    g_autofree Stock **by_id = g_new0(Stock *, plan->named_count);
    for (uint32_t i = 0; i < clerk->count; i++) {
        take_up_stock(clerk, &clerk->stocks[i], from);
        if (clerk->stocks[i].id != NO_ID)
            by_id[clerk->stocks[i].id] = &clerk->stocks[i];
    }
    Ids first_rows = snapshot_first_rows(clerk->replay->run); /* among them, those that `resume --set` gave an amount */
    for (uint32_t i = 0; i < first_rows.count; i++)
        if (by_id[first_rows.items[i]] && !isnan(amount_of(clerk, by_id[first_rows.items[i]])))
            account_set_amount(by_id[first_rows.items[i]]->account, from, amount_of(clerk, by_id[first_rows.items[i]]),
                               RESUME_TERM);
    enter_overrides(clerk, by_id, from);
    Posting *postings = g_new0(Posting, plan->resource_count - plan->named_count);
    for (uint32_t id = plan->named_count; id < plan->resource_count; id++) {
        const Resource *flow = &plan->resources[id];
        Stock *stock = by_id[flow->flow];
        if (stock && *flow->path)
            postings[id - plan->named_count] = (Posting){stock, account_term(stock->account, flow->path)};
    }
    return postings;
}

static situ_status follow_leg(Clerk *clerk, Replay *replay, const RunSegment *segment) {
    clerk->replay = replay;
    Time from = MAX(segment->from, replay->plan->start), until = segment->to;
    if (segment->run.state != STATE_FINISHED)
        until = MIN(until, replay->plan->end - 1); /* it may have failed while closing its stocks */
    situ_status status = replay_begin_era(replay, segment);
    if (status != SITU_OK)
        return status;
    clerk->postings = take_up_stocks(clerk, from);
    replay->listener = (RunHost){.context = clerk, .settled = post_rows};
    status = advance_by_periods(clerk, from, until);
    g_clear_pointer(&clerk->postings, g_free);
    return status;
}

static situ_status follow_legs(Clerk *clerk, Replay *own, const RunSegment *segments, size_t count) {
    situ_status status = SITU_OK;
    Replay *replay = NULL;
    for (const RunSegment *era = segments; status == SITU_OK && era < segments + count; era++) {
        if (era->begins_run) {
            replay_free(replay);
            replay = era->run.number == own->stored.number ? NULL : open_leg(own->store, own->host, era);
        }
        if (!replay && era->run.number != own->stored.number)
            return SITU_BAD_INPUT;
        if (era + 1 == segments + count || era->to > MAX(era->from, own->plan->start) ||
            (era->begins_run && era->run.parent))
            status = follow_leg(clerk, replay ? replay : own, era);
    }
    replay_free(replay);
    return status;
}

static const Account *close_accounts(const Clerk *clerk, Arena *arena) {
    g_assert(clerk->replay);
    Time reached = MAX(clerk->replay->stored.reached, clerk->replay->plan->start);
    Account *accounts = ARENA_NEW(arena, Account, clerk->count);
    for (uint32_t i = 0; i < clerk->count; i++) {
        const Stock *stock = &clerk->stocks[i];
        if (stock->id != NO_ID)
            account_fill_first(stock->account, amount_of(clerk, stock));
        bool is_written = stock->id != NO_ID && run_read(clerk->replay->run, stock->id).written == reached;
        accounts[i] = account_close(stock->account, reached,
                                    is_written ? amount_of(clerk, stock) : account_amount_at(stock->account, reached));
        accounts[i].path = arena_string(arena, stock->resource->path);
        accounts[i].unit = arena_string(arena, stock->resource->type->unit);
    }
    return accounts;
}

situ_status ledger_compute(Store *store, const EngineHost *host, LedgerRequest request, Arena *arena, Ledger *ledger) {
    size_t count;
    const RunSegment *segments = replay_eras(store, host, request.run, true, arena, &count);
    Replay *own = segments ? open_leg(store, host, &segments[count - 1]) : NULL;
    Clerk clerk = {.period = request.period};
    situ_status status = own && choose_stocks(&clerk, own, request, arena) ? SITU_OK : SITU_BAD_INPUT;
    if (status == SITU_OK && clerk.count > 0)
        status = follow_legs(&clerk, own, segments, count);
    if (status == SITU_OK)
        *ledger =
            (Ledger){segments[count - 1].run, clerk.count > 0 ? close_accounts(&clerk, arena) : NULL, clerk.count};
    replay_free(own);
    return status;
}
