/* From the odds at each site to those of mistaking one allele for another. */
#include "genotype/errors.h"

void confusion_odds(const ErrorModel *model, const Difference *difference, unsigned first,
                    unsigned last, double *odds)
{
    for (size_t bin = 0; bin < LOAD_BINS; bin++) {
        /* ways[s]: the odds of a score of s, where a site with the source's base scores 0, with a
         * third base 1 and with the target's 2. */
        double ways[2 * MAX_SITES + 1] = {1};
        unsigned count = 0;
        for (const Site *site = difference->sites + first; site < difference->sites + last;
             site++) {
            double target = site->mutability[0] * model->rate[bin] + site->trimming[0];
            double third = site->mutability[1] * model->rate[bin] + site->trimming[1];
            for (unsigned score = 2 * ++count; score > 0; score--)
                ways[score] += third * ways[score - 1] + (score > 1 ? target * ways[score - 2] : 0);
        }
        double nearer = 0, further = 0;
        for (unsigned score = 0; score < count; score++) {
            further += ways[score];
            nearer += ways[2 * count - score];
        }
        odds[bin] = count ? nearer / further : 0;
    }
}

double confusion_spread(const Difference *difference)
{
    double spread = MIN_SPREAD;
    for (size_t i = 0; i < MIN(difference->count, (unsigned)MAX_SITES); i++)
        spread = MAX(spread, difference->sites[i].spread);
    /* A majority of the sites must change, and neighbouring mutations come together. */
    unsigned needed = MIN(difference->count / 2 + 1, 3U);
    return spread * (0.5 + 0.5 * needed);
}
