/* Attributions of one output of a network, for all threads. Alleles and reads share most of their
 * k-mers, so recent answers are remembered. */
#ifndef IGSIEVE_SHM_EXPLAIN_EXPLAINER_H
#define IGSIEVE_SHM_EXPLAIN_EXPLAINER_H

#include "shm/network/network.h"

typedef struct Explainer Explainer;

/* `new_base` chooses among four outputs; with -1 those of the three new bases are summed. */
Explainer *explainer_new(const Network *network, int new_base, size_t steps);
void explainer_free(Explainer *explainer);

/* That output for a site, whose predictions are in row `row` of `outputs`. */
double explained_output(const Explainer *explainer, const ShmSite *site, Matrix outputs,
                        size_t row);

/* `pass` is the calling thread's own. */
Attribution explain_site(Explainer *explainer, NetworkPass *pass, const ShmSite *site);

#endif
