#include "align/compare/model.h"

#include "model/targeting.h"
#include "seq/allele.h"

#include <math.h>

/* Of the changes of a base in any context, the share that give `to`. */
static float substitution_share(int from, int to)
{
    const Targeting *site =
        &targeting_table(LOCUS_ANY)[targeting_context((Str){&BASE_LETTERS[from], 1}, 0)];
    float plain = (from ^ to) == 2 ? 0.5f : 0.25f; /* half of all changes are transitions */
    return plain + ALIGN.targeting.substitution * (site->rate[to] / site->mutability - plain);
}

static uint8_t cost_of(float chance, int units)
{
    return (uint8_t)lroundf(-logf(chance) * (float)units);
}

static void init_mutation(BaseScores *mutation, float rate)
{
    mutation->rate = rate;
    mutation->match = logf(4 * (1 - rate));
    mutation->mismatch = logf(4 * rate / 3);
    mutation->match_units = (int8_t)lroundf(UNITS_PER_NAT * mutation->match);
    mutation->mismatch_units = (int8_t)lroundf(UNITS_PER_NAT * mutation->mismatch);
    for (int site = 0; site < N_SITES; site++) {
        /* Repeated hits keep a hot spot's rate under 3/4 (Jukes and Cantor). */
        float hits = -logf(1 - rate / 0.75f) * model_mutability((uint8_t)site);
        float changed = 0.75f * (1 - expf(-hits));
        mutation->kept_cost[site / 4] = cost_of(1 - changed, KEPT_UNITS);
        mutation->changed_cost[site / 4] = cost_of(changed, CHANGED_UNITS);
        for (int base = 0; base < N_CODES; base++) {
            mutation->odds[site][base] = 1;
            if (site == SITE_UNKNOWN || base == BASE_OTHER)
                continue;
            float share = base == site % 4 ? 1 : substitution_share(site % 4, base);
            float chance = base == site % 4 ? 1 - changed : changed * share;
            mutation->substitution_cost[site % 4 * 4 + base] = cost_of(share, CHANGED_UNITS);
            mutation->chance[site][base] = chance;
            mutation->odds[site][base] = chance / insertion_base_share((unsigned)base);
        }
    }
}

void model_init(AlignModel *model)
{
    for (int rate = 0; rate < N_RATES; rate++)
        init_mutation(&model->mutation[rate], ALIGN.rate.steps[rate]);
    for (int i = 0; i < (int)COUNT_OF(model->v_trimming); i++) {
        model->v_trimming[i] = trimming_probability('V', i - MAX_PALINDROME);
        model->j_trimming[i] = trimming_probability('J', i - MAX_PALINDROME);
    }
    for (Locus locus = 0; locus < N_LOCI; locus++)
        for (InsertionKind kind = INSERTION_ONE_JOINT; kind <= INSERTION_WITHOUT_D; kind++)
            insertion_lengths(locus, kind, MAX_JUNCTION,
                              model->lengths[locus][kind] + LENGTHS_MARGIN);
}

int model_rate(int mismatches, int compared)
{
    float seen = ((float)mismatches + 0.5f) / ((float)compared + ALIGN.rate.prior_bases);
    int rate = 0;
    for (int i = 1; i < N_RATES; i++)
        rate += seen * seen > ALIGN.rate.steps[i - 1] * ALIGN.rate.steps[i];
    return rate;
}

/* The nearest power of the root of 2 is the binary exponent of its square, rounded. */
static unsigned level_of(float mutability)
{
    mutability = 1 + ALIGN.targeting.mutability * (mutability - 1);
    float square = mutability * mutability * (float)(M_SQRT2 * (1 << MEAN_LEVEL));
    return 31 - (unsigned)__builtin_clz((unsigned)MIN(square, (1 << N_LEVELS) - 1) | 1);
}

/* The motifs of AID and of polymerase eta lie 5' of a C or an A, on either strand. Those two bases
 * tell most of a 5-mer's mutability, and hold across species, so the other two are left unknown. */
static int motif_context(const uint8_t *centre)
{
    int unknown = BASE_OTHER * N_CODES + BASE_OTHER;
    int before = *centre <= BASE_C ? centre[-2] * N_CODES + centre[-1] : unknown;
    int after = *centre <= BASE_C ? unknown : centre[1] * N_CODES + centre[2];
    return (before * N_CODES + *centre) * N_CODES * N_CODES + after;
}

void model_sites(const Allele *allele, uint8_t *codes, uint8_t *sites)
{
    int bases = (int)allele->bases.len, len = bases + 2 * MAX_PALINDROME;
    uint8_t room[2 + MAX_TARGET + 2 * MAX_PALINDROME + 2], *padded = room + 2,
                                                           *own = padded + MAX_PALINDROME;
    memset(room, BASE_OTHER, sizeof room);
    for (int i = 0; i < bases; i++)
        own[i] = (uint8_t)base_code(allele->bases.at[i]);
    for (int i = 0; i < MAX_PALINDROME; i++) {
        if (allele->segment != 'V')
            own[-1 - i] = (uint8_t)code_complement(own[i]);
        if (allele->segment != 'J')
            own[bases + i] = (uint8_t)code_complement(own[bases - 1 - i]);
    }
    memcpy(codes, padded, (size_t)len);
    const Targeting *table = targeting_table(allele->locus);
    for (int i = 0; i < len; i++)
        sites[i] =
            codes[i] == BASE_OTHER
                ? SITE_UNKNOWN
                : (uint8_t)(4 * level_of(table[motif_context(padded + i)].mutability) + codes[i]);
}

float model_allele_penalty(const Allele *allele)
{
    if (allele->in_genotype)
        return 0;
    if (allele_is_orphon(allele->name))
        return ALIGN.prior.orphon;
    if (allele->functionality == FUNCTION_P)
        return ALIGN.prior.pseudogene;
    if (allele->functionality == FUNCTION_ORF)
        return ALIGN.prior.open_frame;
    return allele->incomplete ? ALIGN.prior.incomplete : 0;
}

/* Alleles are numbered as they are found, so common ones tend to come first. That says nothing once
 * a subject is known to carry the allele, as from a genotype or novelcall. */
float model_allele_prior(const Allele *allele)
{
    if (allele->in_genotype || allele->novel)
        return 0;
    size_t star = str_find(allele->name, '*');
    long number = star < allele->name.len ? strtol(allele->name.at + star + 1, NULL, 10) : 1;
    return -logf((float)MIN(MAX(number, 1), ALIGN.prior.last_number)) -
           model_allele_penalty(allele);
}
