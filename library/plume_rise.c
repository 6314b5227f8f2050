/* The wind at the top of a stack and the final rise of its buoyant plume, by the rural formulas in the User's Guide
 * for the Industrial Source Complex (ISC3) Dispersion Models, volume II (EPA-454/B-95-003b, 1995). */
#include "buoyancy.h"
#include "pasquill.h"

#include <math.h>
#include <situ/module.h>

enum { HEIGHT, DIAMETER, EXIT_SPEED, EXIT_TEMPERATURE, AIR_TEMPERATURE, WIND_SPEED, STABILITY };
static const situ_port inputs[] = {
    [HEIGHT] = {.name = "height", .unit = "m"},
    [DIAMETER] = {.name = "diameter", .unit = "m"},
    [EXIT_SPEED] = {.name = "exit_speed", .unit = "m/s"},
    [EXIT_TEMPERATURE] = {.name = "exit_temperature", .unit = "K"},
    [AIR_TEMPERATURE] = {.name = "air_temperature", .unit = "K"},
    [WIND_SPEED] = {.name = "wind_speed", .unit = "m/s"},
    [STABILITY] = {.name = "stability", .values = PASQUILL_CLASSES},
    {0},
};

enum { PLUME_SPEED, PLUME_HEIGHT };
static const situ_port outputs[] = {
    [PLUME_SPEED] = {.name = "plume_speed", .unit = "m/s"},
    [PLUME_HEIGHT] = {.name = "plume_height", .unit = "m"},
    {0},
};

static const double ANEMOMETER_HEIGHT = 10;

/* By class: the exponent of the wind profile, and in stable air the gradient of potential temperature in K/m. */
static const struct {
    double exponent, gradient;
} AIR[] = {{0.07, 0}, {0.07, 0}, {0.10, 0}, {0.15, 0}, {0.35, 0.020}, {0.55, 0.035}};

static double rise(const double *in, double speed, double gradient) {
    double buoyancy = buoyancy_flux(in[DIAMETER], in[EXIT_SPEED], in[EXIT_TEMPERATURE], in[AIR_TEMPERATURE]);
    if (gradient > 0)
        return 2.6 * cbrt(buoyancy / (speed * GRAVITY * gradient / in[AIR_TEMPERATURE]));
    return (buoyancy < 55 ? 21.425 * pow(buoyancy, 0.75) : 38.71 * pow(buoyancy, 0.6)) / speed;
}

static int step(situ_call *call) {
    const double *in = call->in;
    int stability = (int)in[STABILITY];
    double speed = in[WIND_SPEED] * pow(fmax(in[HEIGHT] / ANEMOMETER_HEIGHT, 1), AIR[stability].exponent);
    call->out[PLUME_SPEED] = speed;
    call->out[PLUME_HEIGHT] = in[HEIGHT] + rise(in, speed, AIR[stability].gradient);
    return SITU_OK;
}

SITU_MODULE(.inputs = inputs, .outputs = outputs, .step = step);
