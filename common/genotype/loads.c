#include "genotype/loads.h"

#include <math.h>
#include <stddef.h>

enum { MEANS = 48, ROUNDS = 60 };

/* The means run from 0.002 to 110, closer together where they can be told apart. */
static double mean_at(size_t place)
{
    double fraction = (double)place / (MEANS - 1);
    return 0.002 + 110 * fraction * fraction * fraction;
}

void expected_loads(const double *reads, double *expected)
{
    double poisson[MAX_LOAD + 1][MEANS], means[MEANS], share[MEANS];
    for (size_t j = 0; j < MEANS; j++) {
        means[j] = mean_at(j);
        share[j] = 1;
        poisson[0][j] = exp(-means[j]);
    }
    for (size_t m = 1; m <= MAX_LOAD; m++)
        for (size_t j = 0; j < MEANS; j++)
            poisson[m][j] =
                poisson[m - 1][j] > 1e-200 ? poisson[m - 1][j] * means[j] / (double)m : 0;

    for (size_t round = 0; round < ROUNDS; round++) {
        double next[MEANS] = {0};
        for (size_t m = 0; m <= MAX_LOAD; m++) {
            if (reads[m] == 0)
                continue;
            double total = 0;
            for (size_t j = 0; j < MEANS; j++)
                total += share[j] * poisson[m][j];
            double scale = reads[m] / total;
            for (size_t j = 0; j < MEANS; j++)
                next[j] += scale * poisson[m][j];
        }
        /* Half a read, spread over all means, keeps a handful of reads from ruling any out. */
        for (size_t j = 0; j < MEANS; j++)
            share[j] = share[j] * next[j] + 0.5 / MEANS;
    }

    for (size_t m = 0; m <= MAX_LOAD; m++) {
        double total = 0, sum = 0;
        for (size_t j = 0; j < MEANS; j++) {
            total += share[j] * poisson[m][j];
            sum += share[j] * poisson[m][j] * means[j];
        }
        expected[m] = sum / total;
    }
}
