#include "engine/explain/library_functions.h"

#include <glib.h>
#include <string.h>

#include "base/home.h"

static const LibraryFunction FUNCTIONS[] = {
    {"_links(x)", "the sum of x over the parts that are linked to this one"},
    {"_steady(x)", "the sum of x over the linked parts whose flow holds through this part's step"},
    {"_late(x)", "the sum of x over the linked parts whose flow can change within this part's step"},
    {"_at_once(share, x)", "that share of x, which passes within the step; 0 on a loop of links"},
    {"_timely(need, x)", "x; or 0 on a loop of links, or if the need is 0 for the whole run"},
    {"_delayed(x, length)", "delay(x, length), or 0 if the length is 0"},
    {"_spread(x, weight)", "the sum of x over the cells up to this one, each weighted by how far back it lies"},
    {"_period()", "the part's step, or a day if that is in months"},
    {"_when_full(a, b)", "a, with the demands that the outlets would make of a full pool; or b if those are unknown"},
    {"_false_spill(condition)", "fails the run if the condition holds"},
    {"_solubility()", "the substance's solubility"},
    {"_decay()", "the substance's own rate of decay"},
    {"_made(decay, rate)", "what the decay of other substances makes of this one"},
    {"_left(amount, rate, length)",
     "what is left after that length of time, by Bateman's equations; a fourth argument is the part of it after now"},
    {"_decayed(amount, rate)", "what decays within the step, or within a given length, by Bateman's equations"},
    {"_mean_decayed(amount, rate, length)", "what decays in that time, if the amount comes in evenly through it"},
};

static bool calls(const Part *part, const LibraryFunction *function) {
    size_t length = strcspn(function->call, "(") + 1;
    if (!part->text || !part->where.file || !g_str_has_prefix(part->where.file, HOME_PREFIX))
        return false;
    for (const char *at = part->text; (at = strchr(at, '_')); at++)
        if (strncmp(at, function->call, length) == 0 && (at == part->text || !g_ascii_isalnum(at[-1])))
            return true;
    return false;
}

const LibraryFunction *library_function_next(const Step *step, const LibraryFunction *last) {
    for (const LibraryFunction *function = last ? last + 1 : FUNCTIONS; function < FUNCTIONS + G_N_ELEMENTS(FUNCTIONS);
         function++)
        for (const Part *part = step->parts; part < step->parts + step->part_count; part++)
            if (calls(part, function))
                return function;
    return NULL;
}
