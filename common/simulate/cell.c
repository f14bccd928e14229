#include "simulate/cell.h"

#include "seq/codons.h"

/* MOST_DRAWS for one mutation are reached only if hardly a base is left to change. */
enum { LONGEST = 48, MOST_TRIES = 1000, MOST_DRAWS = 4000 };

static void tabulate_mutations(LocusModel *model, Locus locus)
{
    ShmModel *s5f = shm_model_open(shm_s5f_name(locus));
    const ShmRate *rates = s5f->fivemers;
    double hottest = 0;
    for (size_t code = 0; code < TARGETING_CONTEXTS; code++)
        hottest = fmax(hottest, rates[code].mutability);
    for (size_t code = 0; code < TARGETING_CONTEXTS; code++) {
        double chance = 0;
        for (size_t base = 0; base < 4 && rates[code].mutability > 0; base++) {
            chance += rates[code].mutability / hottest * rates[code].to[base];
            model->below[code][base] = (uint16_t)(chance * UINT16_MAX);
        }
    }
    shm_model_close(s5f);
}

void locus_model_init(LocusModel *model, const Subject *subject, bool mutates)
{
    Locus locus = subject->locus;
    model->subject = subject;
    if (mutates)
        tabulate_mutations(model, locus);
    const double *means = locus == LOCUS_IGH      ? SIMULATOR.heavy_means
                          : locus_is_light(locus) ? SIMULATOR.light_means
                                                  : SIMULATOR.t_cell_means;
    for (LengthKind kind = TRIM_V; kind < LENGTH_KINDS; kind++) {
        double chances[LONGEST],
            success = SIMULATOR.length_shape / (SIMULATOR.length_shape + means[kind]);
        for (unsigned length = 0; length < LONGEST; length++)
            chances[length] =
                gsl_ran_negative_binomial_pdf(length, success, SIMULATOR.length_shape);
        model->lengths[kind] = gsl_ran_discrete_preproc(LONGEST, chances);
    }
}

void locus_model_free(LocusModel *model)
{
    for (LengthKind kind = TRIM_V; kind < LENGTH_KINDS; kind++)
        gsl_ran_discrete_free(model->lengths[kind]);
}

/* What is left of a gene, and how many P bases each end gets. */
typedef struct {
    Str bases;
    size_t p_before, p_after;
} TrimmedGene;

static size_t draw_trim(const LocusModel *model, LengthKind kind, size_t most, gsl_rng *random)
{
    for (;;) {
        size_t trim = gsl_ran_discrete(random, model->lengths[kind]);
        if (trim <= most)
            return trim;
    }
}

static TrimmedGene cut(const Allele *allele, size_t before, size_t after, gsl_rng *random)
{
    Str left = str_slice(allele->bases, before, allele->bases.len - after);
    /* Only an untrimmed end keeps the palindrome of its opened hairpin. */
    size_t p_before = before ? 0 : gsl_rng_uniform_int(random, 3);
    size_t p_after = after ? 0 : gsl_rng_uniform_int(random, 3);
    return (TrimmedGene){left, MIN(p_before, left.len), MIN(p_after, left.len)};
}

static void append_palindrome(Buf *bases, Str end)
{
    reverse_complement(end, buf_room(bases, end.len));
    bases->len += end.len;
}

/* Appends the joint and the piece after it. */
static void join(TrimmedGene left, size_t added, TrimmedGene right, gsl_rng *random, Buf *bases)
{
    append_palindrome(bases, str_slice(left.bases, left.bases.len - left.p_after, left.bases.len));
    for (size_t i = 0; i < added; i++)
        buf_char(bases, SIMULATOR.added_bases[gsl_rng_get(random) % 16]);
    append_palindrome(bases, str_slice(right.bases, 0, right.p_before));
    buf_str(bases, right.bases);
}

/* One attempt, which fails if the frame or a stop codon is not as result->productive wants. */
static bool try_joining(const LocusModel *model, gsl_rng *random, NaiveSequence *result)
{
    const Allele *v = &result->v->allele, *j = &result->j->allele;
    /* Trimming spares the anchors, and one base of D. */
    size_t v_trim = draw_trim(model, TRIM_V, v->bases.len - (size_t)v->anchor - 3, random);
    size_t j_trim = draw_trim(model, TRIM_J, (size_t)j->anchor, random);
    TrimmedGene v_piece = cut(v, 0, v_trim, random), j_piece = cut(j, j_trim, 0, random),
                d_piece = {0};
    size_t added1 = gsl_ran_discrete(random, model->lengths[ADDED]), added2 = 0;
    if (result->d) {
        const Allele *d = &result->d->allele;
        size_t before = draw_trim(model, TRIM_D5, d->bases.len - 1, random);
        size_t after = draw_trim(model, TRIM_D3, d->bases.len - 1 - before, random);
        d_piece = cut(d, before, after, random);
        added2 = gsl_ran_discrete(random, model->lengths[ADDED]);
    }
    result->v_length = v_piece.bases.len;
    result->np1_length = v_piece.p_after + added1 + (result->d ? d_piece : j_piece).p_before;
    result->d_length = d_piece.bases.len;
    result->np2_length = result->d ? d_piece.p_after + added2 + j_piece.p_before : 0;
    result->j_length = j_piece.bases.len;
    result->junction_start = (size_t)v->anchor;
    result->junction_end = result->v_length + result->np1_length + result->d_length +
                           result->np2_length + (size_t)j->anchor - j_trim + 3;
    if (((result->junction_end - result->junction_start) % 3 == 0) != result->productive)
        return false;

    Buf *bases = &result->bases;
    bases->len = 0;
    buf_str(bases, v_piece.bases);
    join(v_piece, added1, result->d ? d_piece : j_piece, random, bases);
    if (result->d)
        join(d_piece, added2, j_piece, random, bases);
    Str junction = str_slice(buf_view(bases), result->junction_start, result->junction_end);
    return !result->productive || !has_stop_codon(junction);
}

void recombine(const LocusModel *model, bool with_d, bool productive, gsl_rng *random,
               NaiveSequence *result)
{
    const Subject *subject = model->subject;
    int chromosome = (int)gsl_rng_uniform_int(random, CHROMOSOMES);
    result->chromosome = chromosome;
    result->productive = productive;
    /* The genes stay while the joints are redrawn, so that usage is as the subject states it,
     * unless they hold a stop codon that trimming does not reach. */
    for (int choices = 0; choices < MOST_TRIES; choices++) {
        result->v = subject_choose(subject, GENE_V, chromosome, random);
        result->d = with_d ? subject_choose(subject, GENE_D, chromosome, random) : NULL;
        result->j = subject_choose(subject, GENE_J, chromosome, random);
        for (int tries = 0; tries < MOST_TRIES; tries++)
            if (try_joining(model, random, result))
                return;
    }
    fail("the %s genes cannot be joined without a stop codon; give them without flanking sequence",
         locus_name(subject->locus));
}

/* As targeting_context(), which is slower for having to pass over gaps. */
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

static bool try_mutation(const LocusModel *model, const NaiveSequence *ancestor, char *bases,
                         gsl_rng *random)
{
    /* One 32-bit draw is a point along the sequence: a site, and a fraction that picks the base. */
    uint64_t point = gsl_rng_get(random) * (uint64_t)ancestor->bases.len;
    size_t site = (size_t)(point >> 32), base = 0;
    uint16_t fraction = (uint16_t)(point >> 16);
    const uint16_t *below = model->below[fivemer_at(bases, ancestor->bases.len, site)];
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

void hypermutate(const LocusModel *model, const NaiveSequence *ancestor, Str from, double share,
                 gsl_rng *random, Buf *to)
{
    to->len = 0;
    buf_str(to, from);
    for (size_t left = share > 0 ? gsl_ran_binomial(random, share, (unsigned)from.len) : 0; left;
         left--)
        for (int draws = 0; draws < MOST_DRAWS && !try_mutation(model, ancestor, to->at, random);
             draws++)
            continue;
}
