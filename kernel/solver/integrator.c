#include "kernel/solver/integrator.h"

#include <cvode/cvode.h>
#include <dlfcn.h>
#include <math.h>
#include <nvector/nvector_serial.h>
#include <pthread.h>
#include <string.h>
#include <sunlinsol/sunlinsol_band.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunlinsol/sunlinsol_spgmr.h>

#include "kernel/memory.h"

#define SPELT(number) #number
#define LIBRARY_NAME(version) "libsundials_cvode.so." SPELT(version)

/* What keeps the library from printing. */
#if SUNDIALS_VERSION_MAJOR < 7
#define SILENCER CVodeSetErrFile
#define SILENCE(integrator) cvode.SILENCER((integrator)->memory, NULL)
#else
#define SILENCER SUNContext_ClearErrHandlers
#define SILENCE(integrator) cvode.SILENCER((integrator)->context)
#endif

// clang-format off
#define FUNCTIONS(X) \
    X(SUNContext_Create) X(SUNContext_Free) X(N_VNew_Serial) X(N_VDestroy) X(SUNDenseMatrix) X(SUNBandMatrix) \
    X(SUNMatDestroy) X(SUNLinSol_Dense) X(SUNLinSol_Band) X(SUNLinSol_SPGMR) X(SUNLinSolFree) X(CVodeCreate) \
    X(CVodeInit) X(CVodeReInit) X(CVodeWFtolerances) X(CVodeSetUserData) X(CVodeSetLinearSolver) X(CVodeSetMaxStep) \
    X(CVodeSetMaxErrTestFails) X(CVodeSetMaxConvFails) X(CVodeSetMaxHnilWarns) X(CVode) X(CVodeGetDky) X(CVodeFree) \
    X(SILENCER)
// clang-format on

/* A matrix serves while its entries are no more than this. Beyond that, the linear equations are solved by iteration.
 */
enum { MOST_ENTRIES = 400 * 400, MOST_BAND = 100, KRYLOV_VECTORS = 30, MOST_FAILURES = 40 };

static struct {
#define X(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses): a declaration
    FUNCTIONS(X)
#undef X
    char fault[256];
} cvode;

struct Integrator {
    Problem problem;
    SUNContext context;
    N_Vector amounts;
    SUNMatrix matrix;
    SUNLinearSolver linear;
    void *memory;
    double from, to; /* the last step */
    double at;       /* the time of `amounts` */
};

static void *find(void *library, const char *name) {
    void *function = library ? dlsym(library, name) : NULL;
    if (!function && !*cvode.fault)
        (void)snprintf(cvode.fault, sizeof cvode.fault, "%s", dlerror());
    return function;
}

static void load(void) {
    void *library = dlopen(LIBRARY_NAME(SUNDIALS_VERSION_MAJOR), RTLD_LAZY | RTLD_LOCAL);
#define X(name) cvode.name = find(library, SPELT(name));
    FUNCTIONS(X)
#undef X
}

static int give_rates(sunrealtype time, N_Vector amounts, N_Vector rates, void *data) {
    const Problem *problem = data;
    return !problem->rates(problem->context, time, NV_DATA_S(amounts), NV_DATA_S(rates));
}

static int give_weights(N_Vector amounts, N_Vector weights, void *data) {
    const Problem *problem = data;
    problem->weights(problem->context, NV_DATA_S(amounts), NV_DATA_S(weights));
    return 0;
}

static void *made(void *thing) {
    if (!thing) /* no memory */
        abort();
    return thing;
}

static void choose_linear_solver(Integrator *integrator) {
    int64_t count = integrator->problem.count, band = integrator->problem.band;
    if (4 * band < count && band <= MOST_BAND) {
        integrator->matrix = made(cvode.SUNBandMatrix(count, band, band, integrator->context));
        integrator->linear = cvode.SUNLinSol_Band(integrator->amounts, integrator->matrix, integrator->context);
    } else if (count * count <= MOST_ENTRIES) {
        integrator->matrix = made(cvode.SUNDenseMatrix(count, count, integrator->context));
        integrator->linear = cvode.SUNLinSol_Dense(integrator->amounts, integrator->matrix, integrator->context);
    } else {
        integrator->linear =
            cvode.SUNLinSol_SPGMR(integrator->amounts, SUN_PREC_NONE, KRYLOV_VECTORS, integrator->context);
    }
    if (cvode.CVodeSetLinearSolver(integrator->memory, made(integrator->linear), integrator->matrix))
        abort();
}

Integrator *integrator_new(Problem problem, const char **why) {
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    pthread_once(&loaded, load);
    if (*(*why = cvode.fault))
        return NULL;
    Integrator *integrator = memory_new(1, sizeof *integrator);
    integrator->problem = problem;
    cvode.SUNContext_Create(0, &integrator->context);
    integrator->amounts = made(cvode.N_VNew_Serial(problem.count, made(integrator->context)));
    memset(NV_DATA_S(integrator->amounts), 0, problem.count * sizeof(double));
    integrator->memory = made(cvode.CVodeCreate(CV_BDF, integrator->context));
    SILENCE(integrator);
    if (cvode.CVodeInit(integrator->memory, give_rates, 0, integrator->amounts))
        abort();
    cvode.CVodeSetUserData(integrator->memory, &integrator->problem);
    cvode.CVodeWFtolerances(integrator->memory, give_weights);
    cvode.CVodeSetMaxStep(integrator->memory, problem.longest_step);
    cvode.CVodeSetMaxErrTestFails(integrator->memory, MOST_FAILURES);
    cvode.CVodeSetMaxConvFails(integrator->memory, MOST_FAILURES);
    cvode.CVodeSetMaxHnilWarns(integrator->memory, -1);
    choose_linear_solver(integrator);
    return integrator;
}

void integrator_free(Integrator *integrator) {
    if (!integrator)
        return;
    cvode.CVodeFree(&integrator->memory);
    cvode.SUNLinSolFree(integrator->linear);
    cvode.SUNMatDestroy(integrator->matrix);
    cvode.N_VDestroy(integrator->amounts);
    cvode.SUNContext_Free(&integrator->context);
    free(integrator);
}

void integrator_begin(Integrator *integrator, const double *amounts) {
    memcpy(NV_DATA_S(integrator->amounts), amounts, integrator->problem.count * sizeof *amounts);
    cvode.CVodeReInit(integrator->memory, 0, integrator->amounts);
    integrator->from = integrator->to = integrator->at = 0;
}

void integrator_limit_step(Integrator *integrator, double longest) {
    cvode.CVodeSetMaxStep(integrator->memory, longest);
}

bool integrator_step(Integrator *integrator, double *end) {
    double horizon = integrator->to + integrator->problem.horizon;
    if (cvode.CVode(integrator->memory, horizon, integrator->amounts, end, CV_ONE_STEP) < 0 || !(*end > integrator->to))
        return false;
    integrator->from = integrator->to;
    integrator->to = integrator->at = *end;
    return true;
}

const double *integrator_amounts(Integrator *integrator, double time) {
    time = fmin(fmax(time, integrator->from), integrator->to);
    if (time != integrator->at)
        cvode.CVodeGetDky(integrator->memory, integrator->at = time, 0, integrator->amounts);
    return NV_DATA_S(integrator->amounts);
}
