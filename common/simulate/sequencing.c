#include "simulate/sequencing.h"

#include "model/errors.h"
#include "seq/bases.h"
#include "seq/imgt.h"

#include <math.h>

enum { MOST_TRIES = 2000 };

bool happens(double chance, gsl_rng *random)
{
    return chance > 0 && gsl_rng_uniform(random) < chance;
}

void append_random(Buf *bases, size_t count, gsl_rng *random)
{
    for (size_t i = 0; i < count; i++)
        buf_char(bases, BASE_LETTERS[gsl_rng_get(random) % 4]);
}

/* The first site from `start` on where an event of that chance falls, or `end`. The distance is
 * geometric, and drawn as a double because GSL's integer overflows at small chances. */
static size_t next_event(double chance, size_t start, size_t end, gsl_rng *random)
{
    if (chance <= 0)
        return end;
    double site = (double)start + log(gsl_rng_uniform_pos(random)) / log1p(-chance);
    return site < (double)end ? (size_t)site : end;
}

static void change_base(char *base, gsl_rng *random)
{
    if (base_code(*base) != BASE_OTHER)
        *base = BASE_LETTERS[base_code(*base) ^ (1 + gsl_rng_uniform_int(random, 3))];
}

void substitute(char *bases, size_t start, size_t end, double chance, gsl_rng *random)
{
    for (size_t site = start; (site = next_event(chance, site, end, random)) < end; site++)
        change_base(&bases[site], random);
}

void call_bases(char *bases, size_t count, size_t cycles, double last_quality, gsl_rng *random,
                char *qualities)
{
    enum { WORST = 2, BEST = 41, CHANCE_BITS = 24 };
    double fall = (SIMULATOR.first_quality - last_quality) / (double)(cycles * cycles * cycles);
    for (size_t i = 0; i < count; i++) {
        /* One draw: two nibbles give triangular noise in [-1, 1], and the rest the misreading. */
        uint32_t draw = (uint32_t)gsl_rng_get(random);
        double noise = ((double)((draw & 15) + (draw >> 4 & 15)) - 15) / 15;
        double lost = fall * (double)(i * i * i);
        int phred = (int)(SIMULATOR.first_quality - lost + noise * (4 + lost / 2) + 0.5);
        phred = bases[i] == 'N' ? WORST : MIN(MAX(phred, WORST), BEST);
        qualities[i] = (char)(PHRED_OFFSET + phred);
        if (draw >> 8 < misread_chance(qualities[i]) * (1 << CHANCE_BITS))
            change_base(&bases[i], random);
    }
}

/* The result must differ from both parents, or it is no chimera. */
static bool can_cross(Str donor, Str template, size_t column)
{
    size_t start = column - SIMULATOR.annealed;
    Str end = str_slice(donor, start, column);
    return str_equal(end, str_slice(template, start, column)) && str_find(end, '.') == end.len &&
           !str_equal(str_slice(donor, 0, column), str_slice(template, 0, column)) &&
           !str_equal(str_slice(donor, column, IMGT_JUNCTION_OFFSET),
                      str_slice(template, column, IMGT_JUNCTION_OFFSET));
}

static void cross(const NaiveSequence *template, Chimera *chimera)
{
    const Allele *donor = &chimera->donor->allele, *own = &template->v->allele;
    chimera->given = bases_before(donor, chimera->column);
    chimera->replaced = bases_before(own, chimera->column);
    chimera->gapped.len = 0;
    buf_str(&chimera->gapped, str_slice(donor->gapped, 0, chimera->column));
    buf_str(&chimera->gapped, str_slice(own->gapped, chimera->column, own->gapped.len));
    chimera->crossed = (CarriedAllele){.allele = *own};
    chimera->crossed.allele.gapped = str_of(buf_cstring(&chimera->gapped));

    NaiveSequence *naive = &chimera->naive;
    Buf bases = naive->bases;
    bases.len = 0;
    buf_str(&bases, str_slice(donor->bases, 0, chimera->given));
    buf_str(&bases, str_slice(buf_view(&template->bases), chimera->replaced, SIZE_MAX));
    *naive = *template;
    naive->bases = bases;
    naive->v = &chimera->crossed;
    naive->v_length += chimera->given - chimera->replaced;
    naive->junction_start += chimera->given - chimera->replaced;
    naive->junction_end += chimera->given - chimera->replaced;
}

bool cross_over(const LocusModel *model, const NaiveSequence *template, double mutation,
                gsl_rng *random, Chimera *chimera, SequencedRead *read)
{
    const Allele *own = &template->v->allele;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        int chromosome = (int)gsl_rng_uniform_int(random, CHROMOSOMES);
        chimera->donor = subject_choose(model->subject, GENE_V, chromosome, random);
        chimera->column =
            draw_length((LengthRange){SIMULATOR.annealed, IMGT_JUNCTION_OFFSET - 1}, random);
        if (!str_equal(chimera->donor->allele.gene, own->gene) &&
            can_cross(chimera->donor->allele.gapped, own->gapped, chimera->column)) {
            cross(template, chimera);
            Buf *crossed = &read->scratch, cell = read->aligned;
            hypermutate(model, &chimera->naive, buf_view(&chimera->naive.bases), mutation, random,
                        crossed);
            crossed->len = chimera->given;
            buf_str(crossed, str_slice(buf_view(&cell), chimera->replaced, cell.len));
            read->aligned = *crossed;
            *crossed = cell;
            return true;
        }
    }
    return false;
}

static void lose_start(const SequencingPlan *plan, const Allele *v, gsl_rng *random,
                       SequencedRead *read)
{
    size_t columns = (size_t)plan->start - 1;
    read->truncated = happens(plan->truncated, random);
    if (read->truncated) {
        size_t lost = draw_length(SIMULATOR.lost_columns, random);
        columns = MAX(columns, lost);
    }
    read->start = bases_before(v, columns);
    memset(read->aligned.at, '.', read->start);
}

static void add_errors(const SequencingPlan *plan, gsl_rng *random, SequencedRead *read)
{
    char *bases = read->aligned.at;
    size_t end = read->aligned.len;
    substitute(bases, read->start, end, plan->errors, random);
    read->has_ns = false;
    for (size_t site = read->start; (site = next_event(plan->ns, site, end, random)) < end;
         site++) {
        bases[site] = 'N';
        read->has_ns = true;
    }
}

/* Whole codons are duplicated or deleted; a slip adds or drops one base of a homopolymer. */
static void choose_indel(const SequencingPlan *plan, const NaiveSequence *ancestor, gsl_rng *random,
                         SequencedRead *read)
{
    read->indel_length = 0;
    bool codons = happens(plan->indels, random);
    size_t margin = SIMULATOR.indel_margin;
    size_t first = read->start + margin, anchor = ancestor->junction_start;
    if ((!codons && !happens(plan->slips, random)) || first + margin > anchor)
        return;
    size_t offset = draw_length((LengthRange){first, anchor - margin}, random);
    int length = 1;
    if (codons) {
        offset += (anchor - offset) % 3;
        length = 3 * (int)draw_length(SIMULATOR.indel_codons, random);
    } else {
        const char *bases = read->aligned.at;
        while (offset < anchor - margin &&
               (bases[offset] != bases[offset - 1] || bases[offset] != bases[offset - 2]))
            offset++;
    }
    read->indel_offset = offset;
    read->indel_length = happens(0.5, random) ? length : -length;
}

static void append_body(SequencedRead *read)
{
    Str aligned = buf_view(&read->aligned);
    size_t offset = read->indel_length ? read->indel_offset : read->start;
    buf_str(&read->bases, str_slice(aligned, read->start, offset));
    /* Going back repeats bases, and going ahead skips them. */
    size_t resume = (size_t)((ptrdiff_t)offset - read->indel_length);
    buf_str(&read->bases, str_slice(aligned, resume, aligned.len));
    if (resume > offset)
        memset(read->aligned.at + offset, '-', resume - offset);
}

static void append_constant(AlleleList constants, gsl_rng *random, SequencedRead *read)
{
    size_t length = draw_length(SIMULATOR.flank, random);
    if (constants.len == 0) {
        append_random(&read->bases, length, random);
        return;
    }
    read->constant = constants.at[gsl_rng_uniform_int(random, constants.len)];
    buf_str(&read->bases, str_slice(constant_bases(read->constant), 0, length));
}

void sequence_read(const SequencingPlan *plan, const NaiveSequence *ancestor, AlleleList constants,
                   gsl_rng *random, SequencedRead *read)
{
    lose_start(plan, &ancestor->v->allele, random, read);
    add_errors(plan, random, read);
    choose_indel(plan, ancestor, random, read);

    read->bases.len = 0;
    read->constant = NULL;
    read->flanked = happens(plan->flanked, random);
    if (read->flanked && read->start == 0)
        append_random(&read->bases, draw_length(SIMULATOR.flank, random), random);
    append_body(read);
    if (read->flanked)
        append_constant(constants, random, read);

    read->reversed = happens(plan->reversed, random);
    if (read->reversed) {
        Buf forward = read->bases;
        read->scratch.len = 0;
        reverse_complement(buf_view(&forward), buf_room(&read->scratch, forward.len));
        read->scratch.len = forward.len;
        read->bases = read->scratch;
        read->scratch = forward;
    }
    size_t length = read->bases.len;
    read->quality.len = 0;
    if (plan->last_quality) {
        call_bases(read->bases.at, length, length, plan->last_quality, random,
                   buf_room(&read->quality, length));
        read->quality.len = length;
    }
}
