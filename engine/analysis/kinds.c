#include "engine/analysis/analysis.h"

/* Each is `const AnalysisKind NAME_analysis`, in a file NAME.c. */
// clang-format off
#define KINDS(X) \
    X(fit) \
    X(optimize) \
    X(sample) \
    X(sensitivity)
// clang-format on

#define DECLARE(name) extern const AnalysisKind name##_analysis;
#define ADDRESS(name) &name##_analysis,
KINDS(DECLARE)
static const AnalysisKind *const kinds[] = {KINDS(ADDRESS)};

const AnalysisKind *analysis_kind(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_strcmp0(name, kinds[i]->name) == 0)
            return kinds[i];
    return NULL;
}
