#include "engine/analysis/searching.h"

#include <inttypes.h>

enum { DESIGNS_PER_AXIS = 5000 };

uint64_t searching_usual_designs(const Search *search) { return DESIGNS_PER_AXIS * (uint64_t)(search->dimension + 1); }

situ_status searching_refuse_no_parameters(const Trials *trials, const char *command) {
    bool has_vary = node_key_count(node_get(trials_space(trials)->model->tree.root, "vary"));
    return host_fail(trials_host(trials), SITU_BAD_INPUT, "'%s' has nothing to vary\n  %s", command,
                     has_vary ? "--set fixes each parameter under 'vary', or this situation lacks it"
                              : "give the model a key such as vary: {pond.area: [100, 5000]}");
}

situ_status searching_fail(const Trials *trials) {
    const TrialTally *tally = trials_tally(trials);
    if (tally->paused && !tally->failed)
        return host_fail(trials_host(trials), SITU_PAUSED,
                         "the search has no result, since %" PRIu64 " of %" PRIu64
                         " runs paused for a value, which --answers can give. The first was %s",
                         tally->paused, tally->runs, tally->first_pause);
    return host_fail(trials_host(trials), SITU_FAILED,
                     "the search has no result, since %" PRIu64 " of %" PRIu64 " runs failed. The first was %s",
                     tally->failed, tally->runs, tally->first_failure);
}

uint32_t searching_axis(const Search *search, uint32_t place) {
    for (uint32_t axis = 0; axis < search->dimension; axis++)
        if (search_place(search, axis) == place)
            return axis;
    return NO_ID;
}

void searching_add_flag(Findings *findings, const char *name, const char *quantity, bool flag) {
    findings_text(findings, name, quantity, flag ? "true" : "false");
}

void searching_add_value(Findings *findings, const Search *search, uint32_t axis, bool is_idle) {
    const Varied *varied = search->axes[axis];
    double value = search->best->values[search_place(search, axis)];
    bool is_at_bound = !is_idle && (value == varied->low || value == varied->high);
    findings_number(findings, varied->path, "best", value, varied->unit);
    searching_add_flag(findings, varied->path, "at_bound", is_at_bound);
    if (is_at_bound)
        findings_remark(findings, "%s ends on its %s bound, so a wider range may do better.", varied->path,
                        value == varied->low ? "lower" : "upper");
}

void searching_add_convergence(Findings *findings, bool has_converged, uint64_t most_runs) {
    searching_add_flag(findings, "", "converged", has_converged);
    if (has_converged)
        findings_remark(findings, "The search converged.");
    else
        findings_remark(findings,
                        "The search has not converged within %" PRIu64 " runs, so better values may exist. "
                        "Allow it more with --runs.",
                        most_runs);
}
