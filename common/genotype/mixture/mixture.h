/* One subject's clones of one locus, each given to the V or J allele that fits it best.
 * genotype/genotype.c states the model. Positions are those of packed_kernel.h. */
#ifndef IGSIEVE_GENOTYPE_MIXTURE_MIXTURE_H
#define IGSIEVE_GENOTYPE_MIXTURE_MIXTURE_H

#include "base/sort.h"
#include "genotype/mixture/packed_kernel.h"
#include "genotype/parameters.h"
#include "genotype/reads/sample.h"

/* The one read that stands for a clone. */
typedef struct {
    PackedBases bases;
    const CalledRead *read;
    float weight;         /* clones that it stands for, where they are sampled */
    uint32_t allele;      /* or NO_ALLELE, if the mixture has none */
    int cost;             /* under that allele */
    uint16_t mutations;   /* mismatches with that allele's body, and `v_mutations` */
    uint16_t v_mutations; /* in a mixture of J alleles, those of the clone's V; otherwise 0 */
    uint16_t v_allele;    /* likewise, its number in the mixture of V alleles */
    uint16_t as_aligned;  /* changes in its alignment, if that may have an indel; else UINT16_MAX */
    bool whole;           /* it starts with its V gene's first base */
} CloneRead;

/* A read with a somatic indel or a slip is shifted against every allele, and falls to any of them.
 * It tells of its allele only if that fits it about as well as its alignment does. */
static inline bool is_misaligned(const CloneRead *clone)
{
    return clone->mutations > clone->as_aligned;
}

/* Numbers of a mixture's clones. */
typedef struct {
    const uint32_t *at;
    size_t len;
} CloneList;

typedef struct {
    PackedBases bases;
    char letters[PACKED_BASES]; /* N outside [start, end) */
    unsigned start, end;
    uint32_t known;     /* its number in the panel, or NO_ALLELE for one that the reads suggested */
    uint32_t reference; /* the nearest known allele of the mixture; a known one's is itself */
    uint32_t origin;    /* the allele that had its clones when the MutationModel was fitted */

    bool carried; /* it takes part in the mixture */
    bool untested;
    unsigned tries;
    size_t searched; /* how many clones it had when they last proposed sequences */
    CloneList clones;
    double weight; /* of its clones */

    /* Of its last test. */
    Evidence evidence;
    double own;      /* clones that fit it better than any other carried allele */
    double log_odds; /* nats, against its sister; NaN without one */
    uint32_t sister; /* the allele that comes nearest to explaining its clones, or NO_ALLELE */
    bool displaced;  /* it was carried until sequences that the set lacks took its clones */
} MixtureAllele;

typedef struct {
    const Panel *panel;
    Locus locus;
    size_t segment; /* SEGMENT_V or SEGMENT_J */
    VEC(CloneRead) clones;
    VEC(MixtureAllele) alleles; /* the known ones come first */
    uint32_t n_known;
    PackedBases *known_bases; /* theirs, side by side */
    uint32_t *number_of;      /* by the panel's number; NO_ALLELE for one that takes no part */
    Bins by_allele;
} Mixture;

/* For a loop over the list, whose clones lie scattered: it fetches those ahead. */
static inline const CloneRead *clone_in(const Mixture *mixture, CloneList clones, size_t at)
{
    enum { AHEAD = 8 };
    for (size_t byte = 0; at + AHEAD < clones.len && byte < sizeof(CloneRead); byte += 64)
        __builtin_prefetch((const char *)&mixture->clones.at[clones.at[at + AHEAD]] + byte);
    return &mixture->clones.at[clones.at[at]];
}

/* Of the clones with one allele and one bin of mutations, about `sampled` stand for all. The
 * first `ignored` IMGT columns of reads' own bases are masked. */
Mixture mixture_of_v(const Panel *panel, ReadList reads, Locus locus, size_t sampled,
                     size_t ignored);

/* The J genes of the same clones, once those have their V alleles. Unless `thorough`, of few. */
Mixture mixture_of_j(const Mixture *v, bool thorough);

/* Of a read that `holds_j`. */
PackedBases j_bases_of(const CalledRead *read);

void allele_mixture_free(Mixture *mixture);

/* With PACKED_BASES letters, and no clones yet. */
MixtureAllele allele_of_letters(const char *letters);

static inline bool is_known(const MixtureAllele *allele)
{
    return allele->known != NO_ALLELE;
}

/* How many of the last bases at a gene's joined end are trimmed too often to tell two alleles. */
static inline unsigned unsure_bases(const Mixture *mixture)
{
    return GENOTYPE.unsure_bases[locus_has_d(mixture->locus)];
}

/* Substitutions, with one insertion or deletion in the best place if the bodies' lengths differ. */
enum { INDEL_COST = 4 };
unsigned changes_between(const MixtureAllele *one, const MixtureAllele *other);

/* Gives the clone to an allele. Call mixture_regroup() after the last. */
void mixture_assign(const Mixture *mixture, CloneRead *clone, uint32_t allele);
/* Brings each allele's `clones` and `weight` up to date. */
void mixture_regroup(Mixture *mixture);

/* Some of a mixture's alleles, laid out for cheapest_allele(). Empty when zeroed. */
typedef struct {
    VEC(uint32_t) numbers;
    VEC(PackedBases) bases;
} Lineup;

void lineup_add(Lineup *lineup, const Mixture *mixture, uint32_t allele);
void lineup_free(Lineup *lineup);
/* The commonest comes first, and so wins ties. */
Lineup carried_alleles(const Mixture *mixture);

/* These alleles become carried, and take the clones that they fit better. */
void mixture_add(Mixture *mixture, const Lineup *added);
/* The allele's clones go to the best of `others`, which become carried and untested. Call
 * mixture_regroup() before their clones are listed again. */
void mixture_drop(Mixture *mixture, uint32_t allele, const Lineup *others);

/* The median of the positions at which the clones' reads start. */
unsigned usual_start(const Mixture *mixture, CloneList clones);

#endif
