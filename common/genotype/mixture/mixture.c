#include "genotype/mixture/mixture.h"

#include "base/threads.h"

#include <math.h>

enum { BLOCK_CLONES = 256 };

void allele_mixture_free(Mixture *mixture)
{
    vec_free(&mixture->clones);
    vec_free(&mixture->alleles);
    free(mixture->known_bases);
    free(mixture->number_of);
    bins_free(&mixture->by_allele);
}

MixtureAllele allele_of_letters(const char *letters)
{
    MixtureAllele allele = {.known = NO_ALLELE,
                            .origin = NO_ALLELE,
                            .evidence = EVIDENCE_FEW_CLONES,
                            .log_odds = NAN,
                            .sister = NO_ALLELE};
    memcpy(allele.letters, letters, PACKED_BASES);
    KERNEL_CALL(pack_letters)(letters, BODY_WORDS + 1, allele.bases.words);
    uint64_t tail = allele.bases.words[BODY_WORDS].known;
    allele.start = packed_start(&allele.bases);
    allele.end = tail ? PACKED_BASES - (unsigned)__builtin_clzll(tail) : BODY_END;
    return allele;
}

unsigned changes_between(const MixtureAllele *one, const MixtureAllele *other)
{
    int shift = (int)other->start - (int)one->start, changes = 0;
    for (unsigned at = one->start; at < MIN(one->end, other->end); at++)
        changes += one->letters[at] != other->letters[at];
    int fewest = changes;
    for (int at = (int)one->start; shift && at < MIN(BODY_END, BODY_END - shift); at++) {
        changes += (one->letters[at] != other->letters[at + shift]) -
                   (one->letters[at] != other->letters[at]);
        fewest = MIN(fewest, changes);
    }
    return (unsigned)fewest + (shift ? INDEL_COST : 0);
}

void mixture_assign(const Mixture *mixture, CloneRead *clone, uint32_t allele)
{
    const PackedBases *bases = &mixture->alleles.at[allele].bases;
    clone->allele = allele;
    clone->cost = NO_COST;
    KERNEL_CALL(cheapest_allele)(&clone->bases, bases, 1, &clone->cost);
    clone->mutations =
        (uint16_t)(clone->v_mutations + KERNEL_CALL(body_mismatches)(&clone->bases, bases));
}

void mixture_regroup(Mixture *mixture)
{
    MixtureAllele *alleles = mixture->alleles.at;
    for (size_t i = 0; i < mixture->alleles.len; i++)
        alleles[i].weight = 0;
    uint32_t *keys = xmalloc(mixture->clones.len, sizeof *keys);
    for (size_t i = 0; i < mixture->clones.len; i++) {
        keys[i] = mixture->clones.at[i].allele;
        if (keys[i] != NO_ALLELE)
            alleles[keys[i]].weight += mixture->clones.at[i].weight;
    }
    bins_free(&mixture->by_allele);
    Bins bins = mixture->by_allele = counting_sort(keys, mixture->clones.len, mixture->alleles.len);
    for (size_t i = 0; i < mixture->alleles.len; i++) {
        alleles[i].clones =
            (CloneList){bins.items + bins.starts[i], bins.starts[i + 1] - bins.starts[i]};
        if (alleles[i].carried && alleles[i].clones.len == 0) {
            alleles[i].carried = false;
            alleles[i].evidence = EVIDENCE_FEW_CLONES;
            alleles[i].own = 0;
        }
    }
    free(keys);
}

void lineup_add(Lineup *lineup, const Mixture *mixture, uint32_t allele)
{
    vec_push(&lineup->numbers, allele);
    vec_push(&lineup->bases, mixture->alleles.at[allele].bases);
}

void lineup_free(Lineup *lineup)
{
    vec_free(&lineup->numbers);
    vec_free(&lineup->bases);
}

static int commonest_first(const void *left, const void *right)
{
    const MixtureAllele *one = *(const MixtureAllele *const *)left;
    const MixtureAllele *other = *(const MixtureAllele *const *)right;
    return one->weight != other->weight ? COMPARE(other->weight, one->weight) : COMPARE(one, other);
}

Lineup carried_alleles(const Mixture *mixture)
{
    VEC(const MixtureAllele *) carried = {0};
    for (size_t i = 0; i < mixture->alleles.len; i++)
        if (mixture->alleles.at[i].carried)
            vec_push(&carried, &mixture->alleles.at[i]);
    sort_items(carried.at, carried.len, sizeof(const MixtureAllele *), commonest_first);
    Lineup lineup = {0};
    for (size_t i = 0; i < carried.len; i++)
        lineup_add(&lineup, mixture, (uint32_t)(carried.at[i] - mixture->alleles.at));
    vec_free(&carried);
    return lineup;
}

typedef struct {
    const Mixture *mixture;
    CloneList clones;
    const Lineup *alleles;
} Offer;

static void offer_block(void *context, size_t block, size_t worker)
{
    (void)worker;
    const Offer *offer = context;
    const Lineup *alleles = offer->alleles;
    for (size_t i = block * BLOCK_CLONES; i < MIN((block + 1) * BLOCK_CLONES, offer->clones.len);
         i++) {
        CloneRead *clone = &offer->mixture->clones.at[offer->clones.at ? offer->clones.at[i] : i];
        size_t best = KERNEL_CALL(cheapest_allele)(&clone->bases, alleles->bases.at,
                                                   alleles->bases.len, &clone->cost);
        if (best < alleles->bases.len)
            mixture_assign(offer->mixture, clone, alleles->numbers.at[best]);
    }
}

/* Moves each clone to the best of the alleles, if that fits it better. A list at NULL is of all. */
static void offer_alleles(const Mixture *mixture, CloneList clones, const Lineup *alleles)
{
    parallel_for(count_blocks(clones.len, BLOCK_CLONES), offer_block,
                 &(Offer){mixture, clones, alleles});
}

void mixture_add(Mixture *mixture, const Lineup *added)
{
    for (size_t i = 0; i < added->numbers.len; i++)
        mixture->alleles.at[added->numbers.at[i]].carried = true;
    for (size_t i = 0; i < mixture->alleles.len; i++)
        mixture->alleles.at[i].untested = true;
    offer_alleles(mixture, (CloneList){NULL, mixture->clones.len}, added);
    mixture_regroup(mixture);
}

void mixture_drop(Mixture *mixture, uint32_t allele, const Lineup *others)
{
    CloneList clones = mixture->alleles.at[allele].clones;
    mixture->alleles.at[allele].carried = false;
    for (size_t i = 0; i < clones.len; i++) {
        mixture->clones.at[clones.at[i]].allele = NO_ALLELE;
        mixture->clones.at[clones.at[i]].cost = NO_COST;
    }
    offer_alleles(mixture, clones, others);
    for (size_t i = 0; i < clones.len && others->numbers.len; i++) {
        MixtureAllele *heir = &mixture->alleles.at[mixture->clones.at[clones.at[i]].allele];
        heir->carried = heir->untested = true;
    }
}

unsigned usual_start(const Mixture *mixture, CloneList clones)
{
    enum { SAMPLE = 63 };
    uint8_t starting[BODY_END + 1] = {0};
    size_t count = MIN(clones.len, (size_t)SAMPLE);
    for (size_t i = 0; i < count; i++)
        starting[packed_start(&mixture->clones.at[clones.at[i]].bases)]++;
    unsigned start = 0;
    for (size_t before = starting[0]; 2 * before < count;)
        before += starting[++start];
    return start;
}
