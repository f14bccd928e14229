/* A simulated person: the alleles on each of two chromosomes, and how often each is used. */
#ifndef IGSIEVE_SIMULATE_SUBJECT_H
#define IGSIEVE_SIMULATE_SUBJECT_H

#include "germline/germline.h"
#include "simulate/parameters.h"

#include <gsl/gsl_randist.h>

enum { CHROMOSOMES = 2 };
typedef enum { GENE_V, GENE_D, GENE_J, GENE_KINDS } GeneKind;

typedef struct {
    int64_t seed;
    double heterozygosity; /* the chance that a gene with several alleles has two different ones */
    double deletion;       /* the chance that a chromosome lacks a V or D gene */
    double usage_range;    /* most used V gene over least used; 0: as people use them */
    int64_t novel, novel_changes; /* undocumented V alleles, and the most substitutions in one */
    TextList heterozygous;        /* genes that must have two different alleles */
} SubjectPlan;

/* An allele of the set that equals a carried one over that one's bases [start, end). */
typedef struct {
    Str call;
    int start, end;
} Lookalike;

typedef struct {
    Allele allele;
    bool novel;
    bool on[CHROMOSOMES];
    bool gene_deleted;         /* from the other chromosome */
    double weight;             /* of each copy */
    double frequency;          /* its expected share of the rearrangements of its locus */
    VEC(Lookalike) lookalikes; /* by their starts */
} CarriedAllele;

typedef struct {
    VEC(CarriedAllele) alleles;
    gsl_ran_discrete_t *choice[CHROMOSOMES]; /* NULL if there are no alleles */
} CarriedAlleles;

typedef struct {
    Locus locus;
    CarriedAlleles genes[GENE_KINDS];
    AlleleList constants;
    Arena text;
} Subject;

/* One locus of the person. It refers to the set, which must outlive it. */
Subject subject_draw(const Germline *set, Locus locus, const SubjectPlan *plan);
void subject_free(Subject *subject);

const CarriedAllele *subject_choose(const Subject *subject, GeneKind kind, int chromosome,
                                    gsl_rng *random);

static inline size_t draw_length(LengthRange range, gsl_rng *random)
{
    return range.least + gsl_rng_uniform_int(random, range.most - range.least + 1);
}

/* The bases in the allele's first `columns` IMGT columns. */
static inline size_t bases_before(const Allele *allele, size_t columns)
{
    size_t count = 0;
    for (size_t i = 0; i < columns; i++)
        count += allele->gapped.at[i] != '.';
    return count;
}

/* IMGT starts a constant gene with N, for the base that the J gene gives its first codon. */
static inline Str constant_bases(const Allele *allele)
{
    return str_slice(allele->bases, allele->bases.at[0] == 'N', allele->bases.len);
}

#endif
