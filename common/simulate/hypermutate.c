#include "simulate/hypermutate.h"

#include "seq/codons.h"

/* Of the draws for one mutation; reached only if hardly a base is left to change. */
enum { MOST_DRAWS = 4000 };

MutationTable *mutation_table_new(Locus locus)
{
    ShmModel *model = shm_model_open(shm_s5f_name(locus));
    const ShmRate *rates = shm_model_fivemers(model);
    double hottest = 0;
    for (size_t code = 0; code < TARGETING_CONTEXTS; code++)
        hottest = fmax(hottest, rates[code].mutability);
    MutationTable *mutations = xcalloc(1, sizeof *mutations);
    for (size_t code = 0; code < TARGETING_CONTEXTS; code++) {
        double chance = 0;
        for (size_t base = 0; base < 4 && rates[code].mutability > 0; base++) {
            chance += rates[code].mutability / hottest * rates[code].to[base];
            mutations->below[code][base] = (uint16_t)(chance * UINT16_MAX);
        }
    }
    shm_model_close(model);
    return mutations;
}

static size_t fivemer_at(const char *bases, size_t length, size_t site)
{
    size_t code = 0;
    for (size_t i = site; i < site + 5; i++)
        code = 5 * code + (i >= 2 && i < length + 2 ? base_code(bases[i - 2]) : BASE_OTHER);
    return code;
}

static bool is_tolerated(const NaiveSequence *ancestor, const char *bases, size_t site)
{
    size_t anchors[] = {ancestor->junction_start, ancestor->junction_end - 3};
    for (size_t i = 0; i < COUNT_OF(anchors); i++)
        if (site >= anchors[i] && site < anchors[i] + 3)
            return translate_codon(bases + anchors[i]) ==
                   translate_codon(ancestor->bases.at + anchors[i]);
    size_t frame = ancestor->junction_start % 3;
    if (!ancestor->productive || site < frame)
        return true;
    size_t codon = site - (site - frame) % 3;
    return codon + 3 > ancestor->bases.len || translate_codon(bases + codon) != '*';
}

static bool try_mutation(const MutationTable *mutations, const NaiveSequence *ancestor, char *bases,
                         gsl_rng *random)
{
    /* One 32-bit draw is a point along the sequence: a site, and a fraction that picks the base. */
    uint64_t point = gsl_rng_get(random) * (uint64_t)ancestor->bases.len;
    size_t site = (size_t)(point >> 32), base = 0;
    uint16_t fraction = (uint16_t)(point >> 16);
    const uint16_t *below = mutations->below[fivemer_at(bases, ancestor->bases.len, site)];
    char old = bases[site];
    if (fraction >= below[BASE_T] || old != ancestor->bases.at[site])
        return false;
    while (fraction >= below[base])
        base++;
    bases[site] = BASE_LETTERS[base];
    if (is_tolerated(ancestor, bases, site))
        return true;
    bases[site] = old;
    return false;
}

void hypermutate(const MutationTable *mutations, const NaiveSequence *ancestor, char *bases,
                 size_t count, gsl_rng *random)
{
    for (size_t made = 0; made < count; made++)
        for (int draws = 0; draws < MOST_DRAWS && !try_mutation(mutations, ancestor, bases, random);
             draws++)
            continue;
}
