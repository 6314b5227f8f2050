#include "tests/support/rule_bench.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static const ValueType number = {.unit = ""};
static const Port input = {"x", &number, -INFINITY, INFINITY, NAN, .optional = false};
static const Port output = {"y", &number, -INFINITY, INFINITY, NAN, .optional = false};

/* Answers a query with the rows (1 "a") and (2 "b"), and anything else with 7. */
static Outcome answer(Host *host, const HostCall *call, HostAnswer *answer) {
    Bench *bench = (Bench *)host;
    host_append_call(bench->asked, call);
    g_string_append_c(bench->asked, ';');
    if (call->function->gives != GIVES_FACTS) {
        host_give(answer, atom_float(7));
        return bench->outcome;
    }
    answer->columns = 2;
    g_array_append_vals(answer->atoms, ((Atom[]){atom_float(1), atom_string("a"), atom_float(2), atom_string("b")}), 4);
    return bench->outcome;
}

void bench_free(Bench *bench) {
    g_clear_pointer(&bench->set, rule_set_free);
    diagnostics_free(bench->diagnostics);
    archive_free(bench->archive);
    g_string_free(bench->asked, true);
    g_free(bench);
}

Bench *bench_try_loading(const char *text) {
    Bench *bench = g_new(Bench, 1);
    *bench = (Bench){
        {answer, NULL, NULL}, archive_new(NULL), .wiring = {&input, &output, 1, 1}, .asked = g_string_new(NULL)};
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    archive_restore(bench->archive, (ArchiveEntry){"r.clp", bytes, true});
    bench->diagnostics = diagnostics_new(bench->archive);
    RuleFile file = {.path = archive_resolve(bench->archive, NULL, "r.clp")};
    bench->set = rule_set_load(bench->archive, bench->diagnostics, &file, 1);
    return bench;
}

Bench *bench_load(const char *text) {
    Bench *bench = bench_try_loading(text);
    if (!bench->set)
        fail_msg("%s", diagnostics_render(bench->diagnostics, false));
    assert_true(rule_set_wire(bench->set, &bench->wiring));
    return bench;
}

const RuleReport *bench_attempt(Bench *bench, double x) {
    g_string_truncate(bench->asked, 0);
    return rule_set_attempt(bench->set, &(RuleAttempt){&bench->wiring, &bench->host, .in = &x, .out = &bench->y});
}

double bench_y_at(Bench *bench, double x) {
    const RuleReport *report = bench_attempt(bench, x);
    assert_string_equal(report->cause->str, "");
    assert_int_equal(report->faults->len, 0);
    return bench->y;
}
