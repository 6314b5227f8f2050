#include "engine/budget/site.h"

#include <inttypes.h>
#include <math.h>

#include "engine/budget/site_ways.h"
#include "engine/build_check.h"
#include "engine/replay.h"
#include "kernel/overrides.h"

/* One term of a balance. */
typedef struct {
    AccountTerm term;
    long double open; /* its total in the period under way */
    GArray *totals;   /* by period */
} SiteLine;

typedef struct {
    const char *name;
    bool is_water;
    GPtrArray *lines;
    GArray *held; /* at each edge of a period */
} SiteBalance;

/* Adds up one way. It outlives a change of model, since a stock's step may. */
typedef struct Meter Meter;
struct Meter {
    SiteLine *line; /* NULL while the way is gone, or stays within the site */
    double rate;    /* in a microsecond */
    Time since;
    double scale;
    Meter *next;      /* that reads the same resource */
    double constant;  /* counts in place of that resource's value; or NaN */
    SiteLine *coming; /* its line from the next row on */
    bool is_connected;
    const char *fed; /* as in its way */
};

/* What a part held of one balance when the last segment ended. */
typedef struct {
    SiteBalance *balance;
    const char *part;
    double before, now;
} Holding;

typedef struct {
    Arena *arena;
    Duration period;
    GArray *edges; /* the times at which periods begin, and at last that at which they end */
    GPtrArray *balances, *meters, *holdings;
    GHashTable *known; /* all of those, and the lines, by keys of their own */

    /* Of the segment that is being repeated. */
    Replay *replay;
    Site site;
    Meter **by_resource;
} SiteClerk;

/* It takes the key. A new entry is zeroed, and is added to the list. The arena would not align a long double. */
static void *entry_for(SiteClerk *clerk, char *key, size_t size, GPtrArray *list) {
    void *entry = g_hash_table_lookup(clerk->known, key);
    if (!entry)
        g_ptr_array_add(list, entry = arena_own(clerk->arena, g_malloc0(size), g_free));
    g_hash_table_insert(clerk->known, key, entry);
    return entry;
}

/* A balance is told by its place, since a substance may be called `water`. */
static SiteBalance *balance_of(SiteClerk *clerk, const char *name) {
    bool is_water = name == clerk->site.balances->pdata[0];
    SiteBalance *balance =
        entry_for(clerk, g_strdup_printf("balance %d %s", is_water, name), sizeof *balance, clerk->balances);
    if (!balance->name)
        *balance =
            (SiteBalance){name, is_water, arena_pointers(clerk->arena), arena_array(clerk->arena, sizeof(double))};
    return balance;
}

static SiteLine *line_of(SiteClerk *clerk, SiteBalance *balance, AccountTerm term) {
    SiteLine *line = entry_for(clerk, g_strdup_printf("line %p %d %s", (void *)balance, term.subtracted, term.text),
                               sizeof *line, balance->lines);
    if (!line->totals)
        *line = (SiteLine){
            {arena_string(clerk->arena, term.text), term.subtracted}, 0, arena_array(clerk->arena, sizeof(double))};
    return line;
}

static void read_meter(Meter *meter, Time now) {
    if (meter->line)
        meter->line->open += (long double)meter->rate * (now - meter->since);
    meter->since = now;
}

static void post_rows(void *context, Time now, const Row *rows, size_t count) {
    const SiteClerk *clerk = context;
    const Plan *plan = clerk->replay->plan;
    for (const Row *row = rows; row < rows + count; row++) {
        for (Meter *meter = clerk->by_resource[row->resource]; meter; meter = meter->next) {
            read_meter(meter, now);
            meter->line = meter->coming;
            meter->rate = (isnan(meter->constant) ? row->value : meter->constant) * meter->scale;
            if (row->resource >= plan->named_count) { /* the gain over a whole step */
                StockStretch step = run_stock_stretch(clerk->replay->run, plan->resources[row->resource].flow);
                meter->rate /= (double)(step.step_to - step.step_from);
            }
        }
    }
}

/* A part gains from a source that has gone with the old structure until its own next tick. */
static void finish_step(const SiteClerk *clerk, Meter *meter, Time from) {
    const Plan *plan = clerk->replay->plan;
    uint32_t stock = meter->fed ? plan_find_resource(plan, meter->fed) : NO_ID;
    if (stock != NO_ID && plan->resources[stock].supply == SUPPLY_STOCK)
        read_meter(meter, MAX(from, run_stock_stretch(clerk->replay->run, stock).step_to));
}

/* Under a new structure, water takes its old way until the next tick. */
static void connect_meters(SiteClerk *clerk, Time from, bool is_new_structure) {
    for (guint i = 0; i < clerk->meters->len; i++)
        read_meter(clerk->meters->pdata[i], from);
    for (guint i = 0; i < clerk->site.balances->len; i++)
        balance_of(clerk, clerk->site.balances->pdata[i]);
    g_autoptr(GHashTable) connected = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < clerk->site.ways->len; i++) {
        const SiteWay *way = &g_array_index(clerk->site.ways, SiteWay, i);
        SiteBalance *balance = balance_of(clerk, way->balance);
        Meter *meter = NULL;
        for (int twin = 0; !meter || !g_hash_table_add(connected, meter); twin++) /* a rate may have a term twice */
            meter = entry_for(clerk,
                              g_strdup_printf("meter %p %d %d %s", (void *)balance, way->subtracted, twin, way->name),
                              sizeof *meter, clerk->meters);
        bool waits = way->taker != NO_ID;
        Meter **first = &clerk->by_resource[waits ? way->taker : way->resource];
        SiteLine *line = way->term ? line_of(clerk, balance, (AccountTerm){way->term, way->subtracted}) : NULL;
        *meter = (Meter){
            is_new_structure && meter->is_connected ? meter->line : line,    meter->rate, from, way->scale, *first,
            waits ? run_read(clerk->replay->run, way->resource).value : NAN, line,        true, way->fed};
        *first = meter;
        if (!waits && way->resource < clerk->replay->plan->named_count) {
            double value = run_read(clerk->replay->run, way->resource).value;
            meter->rate = isnan(value) ? 0 : value * way->scale;
        }
    }
    for (guint i = 0; i < clerk->meters->len; i++) {
        Meter *meter = clerk->meters->pdata[i];
        meter->is_connected = g_hash_table_contains(connected, meter);
        if (!meter->is_connected && is_new_structure)
            finish_step(clerk, meter, from);
        meter->line = meter->is_connected ? meter->line : NULL;
    }
}

/* With what it has gained since its tick. The run has done all the instants before this time, and none after it. */
static double amount_at(const Run *run, uint32_t stock, Time time) {
    Reading reading = run_read(run, stock);
    StockStretch stretch = run_stock_stretch(run, stock);
    if (reading.written == time || isnan(stretch.full))
        return isnan(reading.value) ? 0 : reading.value;
    return reading.value + (stretch.earned + stretch_gain(stretch, time));
}

static void count_holdings(SiteClerk *clerk, Time time) {
    for (guint i = 0; i < clerk->holdings->len; i++) {
        Holding *holding = clerk->holdings->pdata[i];
        holding->before = holding->now;
        holding->now = 0;
    }
    for (guint i = 0; i < clerk->site.stocks->len; i++) {
        const SiteStock *stock = &g_array_index(clerk->site.stocks, SiteStock, i);
        SiteBalance *balance = balance_of(clerk, stock->balance);
        Holding *holding = entry_for(clerk, g_strdup_printf("holding %p %s", (void *)balance, stock->part),
                                     sizeof *holding, clerk->holdings);
        *holding = (Holding){balance, stock->part, holding->before,
                             amount_at(clerk->replay->run, stock->stock, time) * stock->scale};
    }
}

/* An override or a changed model may give a part another amount, add a part or drop one. */
static void enter_changes(SiteClerk *clerk, const char *cause) {
    for (guint i = 0; i < clerk->holdings->len; i++) {
        const Holding *holding = clerk->holdings->pdata[i];
        double difference = holding->now - holding->before;
        if (fabs(difference) <= 1e-13 * fabs(holding->before))
            continue;
        g_autofree char *text = g_strdup_printf("%s %s", holding->part, cause);
        line_of(clerk, holding->balance, (AccountTerm){text, difference < 0})->open += difference;
    }
}

static double *place_in(GArray *numbers, guint index) {
    if (numbers->len <= index)
        g_array_set_size(numbers, index + 1);
    return &g_array_index(numbers, double, index);
}

/* Ends the period under way, if there is one, and begins another. The holdings have been counted. */
static void add_edge(SiteClerk *clerk, Time time) {
    guint edge = clerk->edges->len;
    g_array_append_val(clerk->edges, time);
    for (guint i = 0; i < clerk->holdings->len; i++) {
        const Holding *holding = clerk->holdings->pdata[i];
        *place_in(holding->balance->held, edge) += holding->now;
    }
    for (guint i = 0; edge && i < clerk->meters->len; i++)
        read_meter(clerk->meters->pdata[i], time);
    for (guint b = 0; edge && b < clerk->balances->len; b++) {
        const SiteBalance *balance = clerk->balances->pdata[b];
        for (guint i = 0; i < balance->lines->len; i++) {
            SiteLine *line = balance->lines->pdata[i];
            *place_in(line->totals, edge - 1) = (double)line->open;
            line->open = 0;
        }
    }
}

static Time next_edge(const SiteClerk *clerk) {
    bool has_periods = clerk->period.micros || clerk->period.months;
    return has_periods ? time_add(clerk->replay->plan->start, clerk->period, clerk->edges->len) : TIME_NEVER;
}

static bool is_within_limit(const SiteClerk *clerk, Time reached) {
    if (!clerk->period.micros && !clerk->period.months)
        return true;
    int64_t periods = time_first_tick(clerk->replay->plan->start, clerk->period, reached);
    return (double)periods * MAX(clerk->site.stocks->len, clerk->site.balances->len) <= LEDGER_MOST_BALANCES ||
           !host_fail(clerk->replay->host, SITU_BAD_INPUT,
                      "%" PRId64 " periods for the site's %u stocks make more than %d balances: take a longer period",
                      periods, clerk->site.stocks->len, LEDGER_MOST_BALANCES);
}

static bool has_stock_override(const SiteClerk *clerk, Time time) {
    for (guint i = 0; i < clerk->site.stocks->len; i++)
        if (override_at(clerk->replay->run, g_array_index(clerk->site.stocks, SiteStock, i).stock, time))
            return true;
    return false;
}

/* The amounts at `from` are read after its instant, which may still have to work out an `initial`. */
static situ_status follow_segment(SiteClerk *clerk, const RunSegment *era, Time from, Time to, Time until,
                                  bool is_last) {
    Replay *replay = clerk->replay;
    situ_status status;
    connect_meters(clerk, from, era->begins_structure);
    replay->listener = (RunHost){.context = clerk, .settled = post_rows};
    if ((status = replay_advance(replay, MIN(from + 1, until))) != SITU_OK)
        return status;
    count_holdings(clerk, from);
    if (clerk->edges->len)
        enter_changes(clerk, era->begins_structure                                 ? STRUCTURE_TERM
                             : era->begins_run && !has_stock_override(clerk, from) ? RESUME_TERM
                                                                                   : OVERRIDE_TERM);
    else
        add_edge(clerk, from);
    for (Time edge; (edge = next_edge(clerk)) < to + !is_last && (status = replay_advance(replay, edge)) == SITU_OK;) {
        count_holdings(clerk, edge);
        add_edge(clerk, edge);
    }
    if (status == SITU_OK && (status = replay_advance(replay, until)) == SITU_OK)
        count_holdings(clerk, to);
    return status;
}

static bool covers_stocks(const SiteClerk *clerk) {
    for (guint i = 0; i < clerk->site.stocks->len; i++)
        if (!build_check_covers(clerk->replay, model_whole_id(clerk->replay->model,
                                                              g_array_index(clerk->site.stocks, SiteStock, i).stock)))
            return false;
    return true;
}

/* `reached` is the time that the last segment has reached. */
static situ_status repeat_segment(SiteClerk *clerk, const RunSegment *segment, bool is_last, Time reached) {
    situ_status status = replay_begin_era(clerk->replay, segment);
    if (status != SITU_OK)
        return status;
    const Plan *plan = clerk->replay->plan;
    Time from = MAX(segment->from, plan->start), to = is_last ? MAX(reached, from) : segment->to;
    /* A run that is not finished may have failed while closing its stocks. */
    Time until = segment->run.state == STATE_FINISHED ? segment->to : MIN(segment->to, plan->end - 1);
    clerk->site = site_describe(clerk->replay->model, clerk->arena);
    if (!is_last ? from >= to : !clerk->site.balances->len && !clerk->balances->len)
        return SITU_OK;
    if (!is_within_limit(clerk, reached) || (is_last && !covers_stocks(clerk)))
        return SITU_BAD_INPUT;
    g_autofree Meter **by_resource = clerk->by_resource = g_new0(Meter *, plan->resource_count);
    status = follow_segment(clerk, segment, from, to, until, is_last);
    if (status == SITU_OK && is_last)
        add_edge(clerk, to);
    return status;
}

static bool is_all_zero(const GArray *totals) {
    for (guint i = 0; i < totals->len; i++)
        if (g_array_index(totals, double, i) != 0)
            return false;
    return true;
}

/* What came in, and then what went out. A way that carried nothing is left out. */
static Account close_account(const SiteClerk *clerk, SiteBalance *balance) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (int subtracted = 0; subtracted < 2; subtracted++)
        for (SiteLine **line = (SiteLine **)balance->lines->pdata, **end = line + balance->lines->len; line < end;
             line++)
            if ((*line)->term.subtracted == subtracted && !is_all_zero((*line)->totals))
                g_ptr_array_add(lines, *line);
    AccountTerm *terms = ARENA_NEW(clerk->arena, AccountTerm, lines->len);
    for (guint i = 0; i < lines->len; i++)
        terms[i] = ((SiteLine *)lines->pdata[i])->term;
    guint count = clerk->edges->len - 1;
    Balance *periods = ARENA_NEW(clerk->arena, Balance, count);
    for (guint p = 0; p < count; p++) {
        double *totals = ARENA_NEW(clerk->arena, double, lines->len), first = *place_in(balance->held, p),
               last = *place_in(balance->held, p + 1);
        long double residual = (long double)last - first;
        for (guint i = 0; i < lines->len; i++)
            residual -= totals[i] = *place_in(((SiteLine *)lines->pdata[i])->totals, p);
        periods[p] = (Balance){g_array_index(clerk->edges, Time, p),
                               g_array_index(clerk->edges, Time, p + 1),
                               first,
                               last,
                               totals,
                               (double)residual};
    }
    return (Account){balance->name, balance->is_water ? "m3" : "kg", terms, periods, lines->len, count};
}

situ_status site_compute(Store *store, const EngineHost *host, LedgerRequest request, Arena *arena, Ledger *ledger) {
    size_t count;
    const RunSegment *segments = replay_eras(store, host, request.run, true, arena, &count);
    if (!segments)
        return SITU_BAD_INPUT;
    SiteClerk clerk = {arena,
                       request.period,
                       arena_array(arena, sizeof(Time)),
                       arena_pointers(arena),
                       arena_pointers(arena),
                       arena_pointers(arena),
                       arena_table(arena, g_str_hash, g_str_equal, g_free),
                       .replay = NULL};
    for (size_t i = 0; i < count; i++) {
        LoadOptions options = loading_stored_options(&segments[i].run);
        options.split_rates = true;
        options.record = (const char *const[]){"*", NULL};
        if (segments[i].begins_run)
            clerk.replay = replay_open_era(store, host, &segments[i], options);
        situ_status status = clerk.replay
                                 ? repeat_segment(&clerk, &segments[i], i + 1 == count, segments[count - 1].run.reached)
                                 : SITU_BAD_INPUT;
        if (status != SITU_OK || i + 1 == count || segments[i + 1].begins_run)
            replay_free(clerk.replay);
        if (status != SITU_OK)
            return status;
    }
    Account *accounts = ARENA_NEW(arena, Account, clerk.balances->len);
    for (guint i = 0; i < clerk.balances->len; i++)
        accounts[i] = close_account(&clerk, clerk.balances->pdata[i]);
    *ledger = (Ledger){segments[count - 1].run, accounts, clerk.balances->len};
    return SITU_OK;
}
