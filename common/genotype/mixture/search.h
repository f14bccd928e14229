/* Finds the V and J alleles behind one subject's reads of one locus. */
#ifndef IGSIEVE_GENOTYPE_MIXTURE_SEARCH_H
#define IGSIEVE_GENOTYPE_MIXTURE_SEARCH_H

#include "genotype/mixture/mutation.h"

typedef struct {
    /* Look among all clones for all alleles that the set lacks. Otherwise a sample is used, and
     * only an allele whose clones agree on another sequence starts that search. */
    bool discover;
    bool with_j;
    unsigned min_clones; /* unrelated ones, for an allele that the set lacks */
    double flagged;      /* share of the reads that were left out as chimeras */
    ReadStore *store;    /* for the reads, which are fitted again without a primer's columns */
} SearchSettings;

typedef struct {
    Mixture v, j;
    MutationModel model;
    size_t primer_end; /* IMGT columns that were ignored because they look like a primer's, or 0 */
} AlleleSearch;

AlleleSearch search_alleles(const Panel *panel, ReadList reads, Locus locus,
                            const SearchSettings *settings);
void search_free(AlleleSearch *search);

/* What a search leaves for the report, which is written in the groups' order once all are done. */
typedef struct {
    bool searched;
    double known_share, chimera_rate;
} SearchFit;
SearchFit search_fit(const AlleleSearch *search);
/* Gives --report the findings germline_fit and chimera_rate. `group` is a key of groups_key(). */
void report_fits(const SearchFit fits[LOCUS_ANY + 1], Str group);

/* The stages, in proposals.c, prune.c and artefacts.c. */

typedef VEC(MixtureAllele) Proposals;

/* The consensus of all its clones. With `split`, also that of the clones which share an unexpected
 * base, or a whole sequence. Each has half the log odds against the allele that it will need. */
Proposals propose_alleles(const Mixture *mixture, const MutationModel *model, uint32_t allele,
                          bool split);

/* The sites, from position `from`, at which a target differs from the source, allele `number`.
 * False if there are over MAX_SITES, which no mutation bridges. */
typedef struct {
    Difference difference;
    unsigned positions[MAX_SITES];
} Contrast;

bool contrast_of(const Mixture *mixture, const MutationModel *model, uint32_t number,
                 const MixtureAllele *target, unsigned from, Contrast *contrast);

/* ln of the Bayes factor for the target, from the source's clones and its own. */
double contrast_log_odds(const Mixture *mixture, const MutationModel *model, uint32_t number,
                         const MixtureAllele *target, const Contrast *contrast);

/* The log odds that the target needs. */
double bar_for(const Mixture *mixture, uint32_t source, const MixtureAllele *target,
               const Contrast *contrast);

/* Tests the untested alleles, and drops those that fail, the weakest first. An allele that the set
 * lacks needs `min_clones` clones that cannot be relatives. */
void mixture_prune(Mixture *mixture, const MutationModel *model, unsigned min_clones);

/* Do some of a carried allele's clones come as near to it as the subject's clones do to theirs? If
 * none does, it is only the nearest sequence to alleles that are not known. */
bool is_shown(const Mixture *mixture, const MutationModel *model, const MixtureAllele *allele);

/* The share of molecules that join two V genes: those that were `flagged`, as a share of the reads,
 * and those among the clones that are one carried allele's start and another's end. */
double chimera_rate(const Mixture *v, double flagged);

/* ln of the Bayes factor for a carried allele against the likeliest artefact of the others, or
 * infinity if there is none. Sets `source` to the allele that has the greatest part in it. */
double artefact_log_odds(const Mixture *mixture, const MutationModel *model, uint32_t number,
                         uint32_t *source);

/* A primer writes its own bases over the start of many genes' reads, whereas real alleles differ
 * from the germline set anywhere. Returns the IMGT column at which one ends, or 0. */
size_t find_primer(const Mixture *v);

/* Tells the user and --report, unless `end` is 0. */
void report_primer(Str group, size_t end);

#endif
