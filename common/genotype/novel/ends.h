/* The end of a V or J allele that recombination joins, and mostly trims. */
#ifndef IGSIEVE_GENOTYPE_NOVEL_ENDS_H
#define IGSIEVE_GENOTYPE_NOVEL_ENDS_H

#include "genotype/mixture/search.h"

/* Gives each carried allele that the set lacks its likeliest tail: the bases and their number. */
void settle_ends(AlleleSearch *search);

#endif
