/* A rule set with the input `x` and the output `y`, and a host that notes what it is asked. */
#ifndef TESTS_SUPPORT_RULE_BENCH_H
#define TESTS_SUPPORT_RULE_BENCH_H

#include "expert/rule_set.h"

typedef struct {
    Host host;
    Archive *archive;
    Diagnostics *diagnostics;
    RuleSet *set;
    Wiring wiring;
    Outcome outcome; /* that the host gives */
    GString *asked;
    double y;
} Bench;

/* Its `set` is NULL if the rules were refused. */
Bench *bench_try_loading(const char *text);
Bench *bench_load(const char *text);
void bench_free(Bench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bench, bench_free)

const RuleReport *bench_attempt(Bench *bench, double x);
/* The attempt must succeed. */
double bench_y_at(Bench *bench, double x);

#endif
