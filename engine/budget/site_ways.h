/* Where a model's water and substances are held, and the ways by which they enter and leave its site. The site is all
 * the parts of the library that hold or pass water. */
#ifndef ENGINE_BUDGET_SITE_WAYS_H
#define ENGINE_BUDGET_SITE_WAYS_H

#include "model/model.h"

#define SITE_WATER "water"

typedef struct {
    const char *balance; /* SITE_WATER, or a substance */
    const char *part;
    uint32_t stock;
    double scale; /* to m3 or kg */
} SiteStock;

typedef struct {
    const char *balance;
    const char *name; /* tells it from the balance's other ways, in any version of the model */
    const char *term; /* under which it is shown; NULL if it stays within the site */
    bool subtracted;
    uint32_t resource; /* a named one, or the flow of one term of a stock's rate */
    double scale;      /* to m3 or kg, and for a named resource to those in a microsecond; with its sign */
    uint32_t taker;    /* of a constant that counts only from the next write of another resource: that one; or NO_ID */
    const char *fed;   /* of a source: the path of the stock whose step it feeds; or NULL */
} SiteWay;

typedef struct {
    GPtrArray *balances;   /* their names; empty if the model has no parts */
    GArray *stocks, *ways; /* of SiteStock and SiteWay */
} Site;

/* The model must have been loaded with `split_rates`. All lives in the arena. */
Site site_describe(Model *model, Arena *arena);

#endif
