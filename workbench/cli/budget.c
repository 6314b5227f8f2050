/* situ budget: the ledger as CSV. */
#include <inttypes.h>

#include "engine/budget/site.h"
#include "workbench/cli/command.h"
#include "workbench/cli/csv_writer.h"
#include "workbench/workers/supervisor.h"

typedef struct {
    const char *store;
    LedgerRequest request;
    gboolean site;
} Subject;

typedef struct {
    Csv csv;
    const Account *account;
    const Balance *balance;
} Sheet;

static void write_line(Sheet *sheet, const char *entry, const char *term, double value) {
    Csv *csv = &sheet->csv;
    csv_put_text(csv, sheet->account->path, ',');
    csv_put_time(csv, sheet->balance->from, ',');
    csv_put_time(csv, sheet->balance->to, ',');
    csv_put_text(csv, entry, ',');
    csv_put_text(csv, term, ',');
    csv_put_value(csv, &(ValueType){.kind = VALUE_NUMBER}, value, ',');
    csv_put_text(csv, sheet->account->unit, '\n');
}

static void write_balance(Sheet *sheet) {
    write_line(sheet, "first", "", sheet->balance->first);
    for (uint32_t i = 0; i < sheet->account->term_count; i++) {
        AccountTerm term = sheet->account->terms[i];
        write_line(sheet, term.subtracted ? "subtracted" : "added", term.text, sheet->balance->totals[i]);
    }
    write_line(sheet, "last", "", sheet->balance->last);
    write_line(sheet, "residual", "", sheet->balance->residual);
}

static ExitStatus write_ledger(const Ledger *ledger, bool site) {
    fputs("stock,from,to,entry,term,value,unit\n", stdout);
    Sheet sheet = {.csv = csv_start(stdout)};
    for (uint32_t a = 0; a < ledger->account_count; a++) {
        sheet.account = &ledger->accounts[a];
        for (uint32_t b = 0; b < sheet.account->balance_count; b++) {
            sheet.balance = &sheet.account->balances[b];
            write_balance(&sheet);
        }
    }
    csv_finish(&sheet.csv);
    if (command_flush_output(STATUS_DONE) != STATUS_DONE)
        return STATUS_FAILED;
    const StoredRun *run = &ledger->run;
    char reached[TIME_TEXT_SIZE];
    if (ledger->account_count == 0 && site)
        command_warn("run %" PRId64
                     " has no site: none of its objects is a part of the library that holds or passes water",
                     run->number);
    else if (ledger->account_count == 0)
        command_warn("run %" PRId64 " has no stocks: only a resource with a 'rate' has a budget", run->number);
    else if (run->state != STATE_FINISHED)
        command_warn("run %" PRId64 " is not finished (%s): its budget ends at %s", run->number,
                     store_state_name(run->state), time_format(run->reached, reached));
    return STATUS_DONE;
}

static int print_budget(Worker *worker, void *context) {
    const Subject *subject = context;
    Store *store = command_open_store(subject->store, STORE_READ);
    if (!store)
        return STATUS_BAD_INPUT;
    Arena *arena = arena_new();
    Ledger ledger;
    ExitStatus status =
        (subject->site ? site_compute : ledger_compute)(store, worker_host(worker), subject->request, arena, &ledger);
    if (status == STATUS_DONE)
        status = write_ledger(&ledger, subject->site);
    arena_free(arena);
    store_close(store);
    return status;
}

static ExitStatus budget(const Command *command, char **words) {
    g_autofree char *run = NULL, *every = NULL;
    gboolean site = false;
    const GOptionEntry options[] = {
        {"run", 0, 0, G_OPTION_ARG_FILENAME, &run, "Which run (default: the latest)", "N"},
        {"every", 0, 0, G_OPTION_ARG_FILENAME, &every, "A budget for each period, such as 1mo or 1yr", "PERIOD"},
        {"site", 0, 0, G_OPTION_ARG_NONE, &site, "One balance for water and one for each substance", NULL},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status;
    if (!command_parse(command, words, options, &status))
        return status;
    Subject subject = {words[0], {.patterns = (const char *const *)words + 1}, site};
    if (site && words[1])
        return command_fail(STATUS_BAD_INPUT, "--site covers all the parts, so it takes no pattern");
    if (!command_parse_run(run, &subject.request.run) ||
        (every && !command_parse_every(every, &subject.request.period)))
        return STATUS_BAD_INPUT;
    return supervise(print_budget, &subject);
}

const Command budget_command = {
    .name = "budget",
    .operands = "STORE [PATTERN...]",
    .summary = "Total each term of each stock's rate, as CSV",
    .details = "A pattern is a stock's path, in which * stands for any text: 'pond.*'. The default is every stock.\n"
               "--site adds up over all the library's parts what entered and left them, and what they hold.\n"
               "The run is repeated from the store, so its stocks need not have been recorded.",
    .least = 1,
    .most = G_MAXINT,
    .replays = true,
    .run = budget,
};
