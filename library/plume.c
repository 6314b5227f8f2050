/* The concentration on the ground under a Gaussian plume that the ground reflects. The spreads are those of Briggs
 * (1973) for open country, as in Hanna, Briggs and Hosker, Handbook on Atmospheric Diffusion (1982). */
#include "buoyancy.h"
#include "pasquill.h"

#include <math.h>
#include <situ/module.h>

enum {
    EMISSION,
    SPEED,
    HEIGHT,
    WIND_FROM,
    STABILITY,
    DISTANCE,
    BEARING,
    DEPOSITION_SPEED,
    STACK_HEIGHT,
    DIAMETER,
    EXIT_SPEED,
    EXIT_TEMPERATURE,
    AIR_TEMPERATURE
};
static const situ_port inputs[] = {
    [EMISSION] = {.name = "emission", .unit = "g/s"},
    [SPEED] = {.name = "plume_speed", .unit = "m/s"},
    [HEIGHT] = {.name = "plume_height", .unit = "m"},
    [WIND_FROM] = {.name = "wind_from", .unit = "rad"},
    [STABILITY] = {.name = "stability", .values = PASQUILL_CLASSES},
    [DISTANCE] = {.name = "stack_distance", .unit = "m"},
    [BEARING] = {.name = "stack_bearing", .unit = "rad"},
    [DEPOSITION_SPEED] = {.name = "deposition_speed", .unit = "m/s"},
    [STACK_HEIGHT] = {.name = "height", .unit = "m"},
    [DIAMETER] = {.name = "diameter", .unit = "m"},
    [EXIT_SPEED] = {.name = "exit_speed", .unit = "m/s"},
    [EXIT_TEMPERATURE] = {.name = "exit_temperature", .unit = "K"},
    [AIR_TEMPERATURE] = {.name = "air_temperature", .unit = "K"},
    {0},
};

enum { CONCENTRATION, DEPOSITION };
static const situ_port outputs[] = {
    [CONCENTRATION] = {.name = "concentration", .unit = "g/m3"},
    [DEPOSITION] = {.name = "deposition", .unit = "g/m2/s"},
    {0},
};

static const double PI = 3.14159265358979323846;
static const double VANISHING_EXPONENT = 746; /* exp(-x) is 0 beyond it, but slow to say so */

/* At x metres downwind, the spread is slope x (1 + bend x)^(-halves / 2) metres. */
typedef struct {
    double slope, bend;
    int halves;
} Spread;

static const Spread ACROSS[] = {{0.22, 1e-4, 1}, {0.16, 1e-4, 1}, {0.11, 1e-4, 1},
                                {0.08, 1e-4, 1}, {0.06, 1e-4, 1}, {0.04, 1e-4, 1}};
static const Spread UPWARD[] = {{0.20, 0, 0},      {0.12, 0, 0},    {0.08, 2e-4, 1},
                                {0.06, 1.5e-3, 1}, {0.03, 3e-4, 2}, {0.016, 3e-4, 2}};

/* The square of the spread, which needs no root. */
static double variance_at(Spread spread, double x) {
    double straight = spread.slope * x, bent = 1 + spread.bend * x;
    return straight * straight / (spread.halves == 2 ? bent * bent : bent);
}

/* Buoyancy-induced dispersion, from section 1.1.5.4 of the ISC3 user's guide, volume II (EPA-454/B-95-003b). It goes by
 * how far the plume has risen at x metres downwind, although the plume itself is taken at its final height. */
static double buoyant_spread(const double *in, double x) {
    double buoyancy = buoyancy_flux(in[DIAMETER], in[EXIT_SPEED], in[EXIT_TEMPERATURE], in[AIR_TEMPERATURE]);
    double final_rise = in[HEIGHT] - in[STACK_HEIGHT], final_root = final_rise * in[SPEED] / 1.6;
    if (buoyancy * x * x >= final_root * final_root * final_root)
        return final_rise / 3.5;
    return 1.6 * cbrt(buoyancy * x * x) / in[SPEED] / 3.5;
}

static double concentration(const double *in) {
    double downwind = -in[DISTANCE] * cos(in[BEARING] - in[WIND_FROM]);
    if (downwind < 1 || in[EMISSION] == 0)
        return 0;
    double buoyant = buoyant_spread(in, downwind);
    double across = variance_at(ACROSS[(int)in[STABILITY]], downwind) + buoyant * buoyant;
    double upward = variance_at(UPWARD[(int)in[STABILITY]], downwind) + buoyant * buoyant;
    double aside_squared = (in[DISTANCE] - downwind) * (in[DISTANCE] + downwind);
    double exponent = (aside_squared / across + in[HEIGHT] * in[HEIGHT] / upward) / 2;
    return exponent > VANISHING_EXPONENT ? 0 : in[EMISSION] / (PI * in[SPEED] * sqrt(across * upward)) * exp(-exponent);
}

static int step(situ_call *call) {
    call->out[CONCENTRATION] = concentration(call->in);
    call->out[DEPOSITION] = call->out[CONCENTRATION] * call->in[DEPOSITION_SPEED];
    return SITU_OK;
}

SITU_MODULE(.inputs = inputs, .outputs = outputs, .step = step);
