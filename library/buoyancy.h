/* Briggs's buoyancy flux in m4/s3, from values in SI units. Gas that is no warmer than the air has none. */
#ifndef SITU_LIBRARY_BUOYANCY_H
#define SITU_LIBRARY_BUOYANCY_H

#include <math.h>

static const double GRAVITY = 9.80665;

static inline double buoyancy_flux(double diameter, double exit_speed, double exit_temperature,
                                   double air_temperature) {
    return GRAVITY * exit_speed * diameter * diameter / 4 * fmax(1 - air_temperature / exit_temperature, 0);
}

#endif
