/* Genes that the model may lack. */
#ifndef IGSIEVE_DGENE_PROPOSALS_H
#define IGSIEVE_DGENE_PROPOSALS_H

#include "dgene/gene.h"

/* A second base at one site of a gene. */
typedef struct {
    int site; /* 0-based in the gene */
    unsigned base;
    double share;    /* of the reads that cover the site */
    double evidence; /* the log-likelihood ratio to the best account by hypermutation */
    bool replaces;   /* it is the gene's own base that mutation explains */
} Variant;

/* The one with most evidence, which is 0 if there is none. */
Variant strongest_variant(const Gene *gene, const Shared *shared);

enum { SEED_LENGTH = 10 };

typedef struct {
    char text[SEED_LENGTH];
    double gain;
} Seed;

/* Writes up to `most` words that would raise the likelihood as genes, the best first, and returns
 * their number. Unlike a raw count, this ignores what flanks, genes and insertion explain. */
size_t unexplained_seeds(const Shared *shared, Seed *seeds, size_t most);

#endif
