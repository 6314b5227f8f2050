/* HIRES (Schaefer, 1975), solved by CVODE with nothing around it. usage: hires COPIES
 * It prints the sum over all copies of the last species at the end. */
#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <stdio.h>
#include <stdlib.h>
#include <sunlinsol/sunlinsol_dense.h>

enum { SPECIES = 8, TICKS = 10, MOST_STEPS = 100000 };

static int rates(sunrealtype time, N_Vector amounts, N_Vector result, void *data) {
    (void)time, (void)data;
    const double *y = NV_DATA_S(amounts);
    double *f = NV_DATA_S(result), binding = 280 * y[5] * y[7];
    f[0] = -1.71 * y[0] + 0.43 * y[1] + 8.32 * y[2] + 0.0007;
    f[1] = 1.71 * y[0] - 8.75 * y[1];
    f[2] = -10.03 * y[2] + 0.43 * y[3] + 0.035 * y[4];
    f[3] = 8.32 * y[1] + 1.71 * y[2] - 1.12 * y[3];
    f[4] = -1.745 * y[4] + 0.43 * y[5] + 0.43 * y[6];
    f[5] = -binding + 0.69 * y[3] + 1.71 * y[4] - 0.43 * y[5] + 0.69 * y[6];
    f[6] = binding - 1.81 * y[6];
    f[7] = -f[6];
    return 0;
}

static double solve(SUNContext context) {
    N_Vector y = N_VNew_Serial(SPECIES, context);
    N_VConst(0, y);
    NV_Ith_S(y, 0) = 1;
    NV_Ith_S(y, 7) = 0.0057;
    SUNMatrix matrix = SUNDenseMatrix(SPECIES, SPECIES, context);
    SUNLinearSolver linear = SUNLinSol_Dense(y, matrix, context);
    void *memory = CVodeCreate(CV_BDF, context);
    CVodeInit(memory, rates, 0, y);
    CVodeSStolerances(memory, 1e-6, 1e-10);
    CVodeSetLinearSolver(memory, linear, matrix);
    CVodeSetMaxNumSteps(memory, MOST_STEPS);
    double time = 0;
    for (int tick = 1; tick <= TICKS; tick++)
        if (CVode(memory, 32.18122 * tick, y, &time, CV_NORMAL) < 0)
            exit(1);
    double last = NV_Ith_S(y, 7);
    CVodeFree(&memory);
    SUNLinSolFree(linear);
    SUNMatDestroy(matrix);
    N_VDestroy(y);
    return last;
}

int main(int count, char **arguments) {
    SUNContext context = NULL;
    if (count != 2 || SUNContext_Create(0, &context))
        return 1;
    double sum = 0;
    for (long copy = strtol(arguments[1], NULL, 10); copy > 0; copy--)
        sum += solve(context);
    printf("%.10g\n", sum);
    SUNContext_Free(&context);
    return 0;
}
