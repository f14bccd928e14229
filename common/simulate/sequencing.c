#include "simulate/sequencing.h"

#include "seq/bases.h"

#include <math.h>

/* A truncated read loses this many IMGT columns, and a flank has this many bases. */
enum { LEAST_LOST = 30, MOST_LOST = 230, SHORTEST_FLANK = 20, LONGEST_FLANK = 120 };
/* An indel has up to this many codons, and lies this many bases inside the read and the Cys. */
enum { MOST_INDEL_CODONS = 3, INDEL_MARGIN = 24 };

static bool happens(double chance, gsl_rng *random)
{
    return chance > 0 && gsl_rng_uniform(random) < chance;
}

static size_t draw_between(size_t least, size_t most, gsl_rng *random)
{
    return least + gsl_rng_uniform_int(random, most - least + 1);
}

static void append_random(Buf *bases, size_t count, gsl_rng *random)
{
    for (size_t i = 0; i < count; i++)
        buf_char(bases, BASE_LETTERS[gsl_rng_get(random) % 4]);
}

static void lose_start(const SequencingPlan *plan, const Allele *v, gsl_rng *random, Read *read)
{
    size_t columns = (size_t)plan->start - 1;
    read->truncated = happens(plan->truncated, random);
    if (read->truncated) {
        size_t lost = draw_between(LEAST_LOST, MOST_LOST, random);
        columns = MAX(columns, lost);
    }
    read->start = 0;
    for (size_t column = 0; column < columns; column++)
        read->start += v->gapped.at[column] != '.';
    memset(read->aligned.at, '.', read->start);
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

static void add_errors(const SequencingPlan *plan, gsl_rng *random, Read *read)
{
    char *bases = read->aligned.at;
    size_t end = read->aligned.len;
    for (size_t site = read->start; (site = next_event(plan->errors, site, end, random)) < end;
         site++)
        bases[site] = BASE_LETTERS[base_code(bases[site]) ^ draw_between(1, 3, random)];
    read->has_ns = false;
    for (size_t site = read->start; (site = next_event(plan->ns, site, end, random)) < end;
         site++) {
        bases[site] = 'N';
        read->has_ns = true;
    }
}

/* Whole codons are duplicated or deleted; a slip adds or drops one base of a homopolymer. */
static void choose_indel(const SequencingPlan *plan, const Rearrangement *ancestor, gsl_rng *random,
                         Read *read)
{
    read->indel_length = 0;
    bool codons = happens(plan->indels, random);
    size_t first = read->start + INDEL_MARGIN, anchor = ancestor->junction_start;
    if ((!codons && !happens(plan->slips, random)) || first + INDEL_MARGIN > anchor)
        return;
    size_t offset = draw_between(first, anchor - INDEL_MARGIN, random);
    int length = 1;
    if (codons) {
        offset += (anchor - offset) % 3;
        length = 3 * (int)draw_between(1, MOST_INDEL_CODONS, random);
    } else {
        const char *bases = read->aligned.at;
        while (offset < anchor - INDEL_MARGIN &&
               (bases[offset] != bases[offset - 1] || bases[offset] != bases[offset - 2]))
            offset++;
    }
    read->indel_offset = offset;
    read->indel_length = happens(0.5, random) ? length : -length;
}

static void append_body(Read *read)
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

static void append_constant(AlleleList constants, gsl_rng *random, Read *read)
{
    size_t length = draw_between(SHORTEST_FLANK, LONGEST_FLANK, random);
    if (constants.len == 0) {
        append_random(&read->bases, length, random);
        return;
    }
    read->constant = constants.at[gsl_rng_uniform_int(random, constants.len)];
    /* IMGT starts a constant gene with N, for the base that the J gene gives its first codon. */
    Str bases = read->constant->bases;
    buf_str(&read->bases, str_slice(bases, bases.at[0] == 'N', length));
}

void sequence_read(const SequencingPlan *plan, const Rearrangement *ancestor, AlleleList constants,
                   gsl_rng *random, Read *read)
{
    lose_start(plan, &ancestor->v->allele, random, read);
    add_errors(plan, random, read);
    choose_indel(plan, ancestor, random, read);

    read->bases.len = 0;
    read->constant = NULL;
    read->flanked = happens(plan->flanked, random);
    if (read->flanked && read->start == 0)
        append_random(&read->bases, draw_between(SHORTEST_FLANK, LONGEST_FLANK, random), random);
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
}

void read_free(Read *read)
{
    buf_free(&read->aligned);
    buf_free(&read->bases);
    buf_free(&read->scratch);
}
