/* GR4J, from Perrin, Michel and Andréassian (2003), "Improvement of a parsimonious model for streamflow simulation",
 * Journal of Hydrology 279, 275-289. A step is one day, so a depth in mm is also a rate in mm/d. */
#include <math.h>
#include <situ/module.h>
#include <stdbool.h>
#include <string.h>

enum { WATER, DEMAND, X1, X2, X3, X4, SOIL_START, ROUTING_START };
static const situ_port inputs[] = {
    [WATER] = {.name = "water", .unit = "mm/d"},
    [DEMAND] = {.name = "potential_evaporation", .unit = "mm/d"},
    [X1] = {.name = "x1", .unit = "mm"},
    [X2] = {.name = "x2", .unit = "mm/d"},
    [X3] = {.name = "x3", .unit = "mm"},
    [X4] = {.name = "x4", .unit = "d"},
    [SOIL_START] = {.name = "soil_start"},
    [ROUTING_START] = {.name = "routing_start"},
    {0},
};

enum { RUNOFF, EVAPORATION, EXCHANGE, SOIL, ROUTING };
static const situ_port outputs[] = {
    [RUNOFF] = {.name = "runoff", .unit = "mm/d"},
    [EVAPORATION] = {.name = "actual_evaporation", .unit = "mm/d"},
    [EXCHANGE] = {.name = "actual_exchange", .unit = "mm/d"},
    [SOIL] = {.name = "soil", .unit = "mm"},
    [ROUTING] = {.name = "routing", .unit = "mm"},
    {0},
};

enum { LONGEST_X4 = 20, DAYS_AHEAD = 2 * LONGEST_X4, SECONDS_PER_DAY = 86400 };
static const double ROUTED_SHARE = 0.9;

typedef struct {
    bool started;
    double soil, routing;
    double routed[DAYS_AHEAD], direct[DAYS_AHEAD]; /* what each unit hydrograph delivers today, tomorrow... */
} Stores;

typedef struct {
    double shares[DAYS_AHEAD]; /* of a day's water, by the days that it takes */
    int days;                  /* within which all water arrives, also that which is on its way */
} Hydrograph;

/* All but the stores is worked out when the parameters change. */
typedef struct {
    Stores stores;
    double x1, x3, x4, per_x1, per_x3;
    Hydrograph routed, direct;
} Catchment;

/* Unlike fmin() and fmax(), these are no calls. */
static double least(double a, double b) { return a < b ? a : b; }
static double most(double a, double b) { return a > b ? a : b; }

/* A day's sums wait on each other, most of all on divisions. So tanh() is kept as a fraction, to share a division. */
typedef struct {
    double over, under;
} Fraction;

/* Below 0.5 this part of Lambert's continued fraction is as exact as tanh(). */
static Fraction tanh_fraction(double x) {
    double square = x * x, fourth = square * square;
    if (x >= 0.5)
        return (Fraction){tanh(x), 1};
    return (Fraction){x * (135135 + 17325 * square + fourth * (378 + square)),
                      135135 + 62370 * square + fourth * (3150 + 28 * square)};
}

/* The S-curves of the two unit hydrographs, with time in units of x4. */
static double routed_curve(double t) { return t < 1 ? t * t * sqrt(t) : 1; }

static double direct_curve(double t) { return t < 1 ? routed_curve(t) / 2 : 1 - routed_curve(most(2 - t, 0)) / 2; }

static void shape(Hydrograph *hydrograph, const double ahead[DAYS_AHEAD], double (*curve)(double), double x4) {
    for (int day = 0; day < DAYS_AHEAD; day++) {
        hydrograph->shares[day] = curve((day + 1) / x4) - curve(day / x4);
        if (hydrograph->shares[day] > 0 || ahead[day] != 0)
            hydrograph->days = day + 1;
    }
}

static void take_parameters(Catchment *catchment, const double *in) {
    catchment->per_x1 = 1 / (catchment->x1 = in[X1]);
    catchment->per_x3 = 1 / (catchment->x3 = in[X3]);
    catchment->x4 = in[X4];
    shape(&catchment->routed, catchment->stores.routed, routed_curve, in[X4]);
    shape(&catchment->direct, catchment->stores.direct, direct_curve, in[X4]);
}

/* Spreads today's water over the days ahead, and takes out what arrives today. */
static inline double delay(const Hydrograph *hydrograph, double ahead[DAYS_AHEAD], double water) {
    double today = ahead[0] + water * hydrograph->shares[0];
    for (int day = 1; day < hydrograph->days; day++)
        ahead[day - 1] = ahead[day] + water * hydrograph->shares[day];
    ahead[hydrograph->days - 1] = 0;
    return today;
}

/* Percolation and the routing store's outflow follow the same law: the store keeps 1 / base^(1/4) of its water. */
static inline double drain(double *store, double before, double per_scale) {
    double square = (before * per_scale) * (before * per_scale), base = 1 + square * square, root = sqrt(base);
    *store = least(before / base * root * sqrt(root), before);
    return before - *store;
}

/* Wets or dries the soil, and gives the water that goes on to be routed. */
static double produce(Catchment *catchment, const double *in, double *out) {
    double net = in[WATER] - in[DEMAND], soil = catchment->stores.soil, full = soil * catchment->per_x1, spare = 0;
    Fraction push = tanh_fraction(fabs(net) * catchment->per_x1);
    if (net > 0) {
        double gained = in[X1] * (1 - full * full) * push.over / (push.under + full * push.over);
        soil += gained;
        spare = net - gained;
        out[EVAPORATION] = in[DEMAND];
    } else {
        double lost = soil * (2 - full) * push.over / (push.under + (1 - full) * push.over);
        soil -= lost;
        out[EVAPORATION] = in[WATER] + lost;
    }
    return spare + drain(&catchment->stores.soil, soil, 4.0 / 9 * catchment->per_x1);
}

static void route(Catchment *catchment, double water, const double *in, double *out) {
    Stores *stores = &catchment->stores;
    double full = stores->routing * catchment->per_x3, exchange = in[X2] * full * full * full * sqrt(full);
    double filled = stores->routing + delay(&catchment->routed, stores->routed, ROUTED_SHARE * water);
    double direct = delay(&catchment->direct, stores->direct, (1 - ROUTED_SHARE) * water);
    /* Neither branch can lose more than it has. */
    out[EXCHANGE] = most(exchange, -filled) + most(exchange, -direct);
    out[RUNOFF] = drain(&stores->routing, most(filled + exchange, 0), catchment->per_x3) + most(direct + exchange, 0);
}

static int step(situ_call *call) {
    Catchment *catchment = call->state;
    Stores *stores = &catchment->stores;
    const double *in = call->in;
    if (call->dt > SECONDS_PER_DAY || (stores->started && call->elapsed != SECONDS_PER_DAY))
        return situ_fail(call, "GR4J is a daily model: it needs `every: 1d`");
    if (in[X4] < 0.5 || in[X4] > LONGEST_X4)
        return situ_fail(call, "x4 is %g d, but must be from 0.5 to %d d", in[X4], LONGEST_X4);
    if (!stores->started) {
        stores->started = true;
        stores->soil = in[SOIL_START] * in[X1];
        stores->routing = in[ROUTING_START] * in[X3];
    }
    if (catchment->x1 != in[X1] || catchment->x3 != in[X3] || catchment->x4 != in[X4])
        take_parameters(catchment, in);
    route(catchment, produce(catchment, in, call->out), in, call->out);
    call->out[SOIL] = stores->soil;
    call->out[ROUTING] = stores->routing;
    return SITU_OK;
}

/* Only the stores are saved. The next step works out the rest. */
static int save(situ_call *call) { return situ_write(call, call->state, sizeof(Stores)); }

static int load(situ_call *call, const void *bytes, size_t size) {
    if (size != sizeof(Stores))
        return situ_fail(call, "the saved state is not that of GR4J");
    memcpy(memset(call->state, 0, sizeof(Catchment)), bytes, size);
    return SITU_OK;
}

SITU_MODULE(.inputs = inputs, .outputs = outputs, .state_size = sizeof(Catchment), .step = step, .save = save,
            .load = load);
