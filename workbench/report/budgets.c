/* The budgets of a report. They come from repeating each run, which only a worker may do; it hands them back in a
 * temporary file. */
#include <errno.h>
#include <math.h>

#include "engine/budget/site.h"
#include "workbench/cli/command.h"
#include "workbench/report/parts.h"
#include "workbench/workers/supervisor.h"

enum { MOST_STOCKS = 500, MOST_STOCKS_IN_ALL = 2400, MOST_SITE_BALANCES = 50, MOST_SITE_TERMS = 40 };

typedef struct {
    const char *store;
    const ShownRun *run;
    uint32_t room;
    FILE *result;
} Errand;

static json_t *describe_account(const Account *account) {
    const Balance *balance = account->balances;
    json_t *terms = json_array();
    for (uint32_t i = 0; i < account->term_count; i++)
        json_array_append_new(terms, json_pack("{so so}", "text", report_text(account->terms[i].text), "total",
                                               report_number(balance->totals[i])));
    return json_pack("{so so so so so so}", "path", report_text(account->path), "unit", report_text(account->unit),
                     "first", report_number(balance->first), "last", report_number(balance->last), "residual",
                     report_number(balance->residual), "terms", terms);
}

static int compare_sizes(const void *a, const void *b) {
    double left = fabs(*(const double *)a), right = fabs(*(const double *)b);
    return (left < right) - (left > right);
}

/* The smallest ways of a large site are added up, the gains apart from the losses. */
static json_t *describe_site_account(const Account *account) {
    if (account->term_count <= MOST_SITE_TERMS)
        return describe_account(account);
    const double *totals = account->balances->totals;
    g_autofree double *sorted = g_memdup2(totals, account->term_count * sizeof(double));
    qsort(sorted, account->term_count, sizeof(double), compare_sizes);
    AccountTerm terms[MOST_SITE_TERMS + 2];
    double shown[MOST_SITE_TERMS + 2], others[2] = {0, 0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < account->term_count; i++) {
        if (fabs(totals[i]) <= fabs(sorted[MOST_SITE_TERMS])) {
            others[totals[i] < 0] += totals[i];
        } else {
            terms[count] = account->terms[i];
            shown[count++] = totals[i];
        }
    }
    for (int out = 0; out < 2; out++) {
        terms[count] = (AccountTerm){out ? "all other ways out" : "all other ways in", out};
        shown[count++] = others[out];
    }
    Balance balance = *account->balances;
    balance.totals = shown;
    return describe_account(&(Account){account->path, account->unit, terms, &balance, count, 1});
}

/* The paths of the stocks that the page has, to g_ptr_array_unref(). */
static GPtrArray *list_stocks(const ShownRun *run) {
    GPtrArray *paths = g_ptr_array_new();
    for (guint i = 0; i < run->chosen->len; i++) {
        const StoredResource *resource = &run->results.model.resources[g_array_index(run->chosen, uint32_t, i)];
        if (resource->supply == SUPPLY_STOCK)
            g_ptr_array_add(paths, (void *)resource->path);
    }
    return paths;
}

static int work_out(Worker *worker, void *context) {
    const Errand *errand = context;
    Store *store = command_open_store(errand->store, STORE_READ);
    if (!store)
        return STATUS_BAD_INPUT;
    g_autoptr(GPtrArray) stocks = list_stocks(errand->run);
    g_ptr_array_set_size(stocks, (gint)MIN(stocks->len, errand->room));
    g_ptr_array_add(stocks, NULL);
    LedgerRequest request = {.run = errand->run->results.run.number, .patterns = (const char *const *)stocks->pdata};
    Arena *arena = arena_new();
    Ledger ledger, site;
    ExitStatus status = ledger_compute(store, worker_host(worker), request, arena, &ledger);
    if (status == STATUS_DONE)
        status = site_compute(store, worker_host(worker), request, arena, &site);
    json_auto_t *accounts = json_array(), *balances = json_array();
    for (uint32_t i = 0; status == STATUS_DONE && i < MIN(site.account_count, MOST_SITE_BALANCES); i++)
        json_array_append_new(balances, describe_site_account(&site.accounts[i]));
    for (uint32_t i = 0; status == STATUS_DONE && i < ledger.account_count; i++)
        json_array_append_new(accounts, describe_account(&ledger.accounts[i]));
    json_auto_t *result = status == STATUS_DONE
                              ? json_pack("{sO s{sO si}}", "budgets", accounts, "site", "items", balances, "count",
                                          (int)site.account_count)
                              : json_pack("{sn so}", "budgets", "noBudgets", report_text(worker_last_refusal(worker)));
    if (json_dumpf(result, errand->result, JSON_COMPACT) != 0 || fflush(errand->result) != 0)
        status = command_fail(STATUS_FAILED, "cannot write a temporary file: %s", g_strerror(errno));
    arena_free(arena);
    store_close(store);
    return status;
}

/* The keys for a run's JSON: its budgets, or why it has none. NULL if the worker was cut off. */
static json_t *fetch_budgets(Errand errand, ExitStatus *status) {
    errand.result = tmpfile();
    if (!errand.result) {
        *status = command_fail(STATUS_FAILED, "cannot make a temporary file: %s", g_strerror(errno));
        return NULL;
    }
    *status = supervise(work_out, &errand);
    rewind(errand.result);
    json_t *keys = json_loadf(errand.result, 0, NULL);
    fclose(errand.result);
    return keys;
}

bool report_add_budgets(Report *report, const char *store) {
    if (report->run_count > 1)
        fprintf(stderr, "situ: repeating %u runs for their budgets; --no-budgets skips that\n", report->run_count);
    for (ShownRun *run = report->runs; run < report->runs + report->run_count; run++) {
        g_autoptr(GPtrArray) stocks = list_stocks(run);
        if (!stocks->len || run->results.run.reached == run->results.model.start)
            continue;
        ExitStatus status;
        json_auto_t *keys =
            fetch_budgets((Errand){store, run, report_share(report, MOST_STOCKS_IN_ALL, MOST_STOCKS), NULL}, &status);
        if (status == STATUS_INTERRUPTED)
            return false;
        if (status != STATUS_DONE)
            command_warn("the page has no budgets for run %" G_GINT64_FORMAT, run->results.run.number);
        json_object_set_new(run->json, "budgets", json_null());
        json_object_update(run->json, keys);
    }
    return true;
}
