/* Starts a mixture: a read for each clone, and each known allele with the clones nearest to it. */
#include "base/threads.h"
#include "genotype/mixture/mixture.h"
#include "genotype/reads/fit.h"
#include "seq/imgt.h"

enum { BLOCK_CLONES = 256, TAIL_BASES = PACKED_BASES - BODY_END };

/* Each of these fills PACKED_BASES letters. `body` ends before the Cys. */
static void lay_out_v(Str body, Str tail, char *letters)
{
    size_t length = MIN(body.len, (size_t)BODY_END);
    memset(letters, 'N', PACKED_BASES);
    memcpy(letters + BODY_END - length, body.at + body.len - length, length);
    if (tail.len)
        memcpy(letters + BODY_END, tail.at, MIN(tail.len, (size_t)TAIL_BASES));
}

static void lay_out_j(Str bases, size_t anchor, char *letters)
{
    memset(letters, 'N', PACKED_BASES);
    for (size_t i = anchor - MIN(anchor, (size_t)TAIL_BASES); i < MIN(bases.len, anchor + BODY_END);
         i++)
        letters[BODY_END - 1 + anchor - i] = bases.at[i];
}

/* Copies the columns before the Cys at which the allele has bases, and returns how many. */
static size_t close_gaps(const char *columns, const PanelAllele *allele, char *bases)
{
    size_t length = 0;
    for (size_t i = 0; i < allele->n_stretches; i++) {
        ColumnRange range = allele->stretches[i];
        memcpy(bases + length, columns + range.start, range.end - range.start);
        length += range.end - range.start;
    }
    return length;
}

static bool lay_out_known(const Panel *panel, uint32_t number, char *letters)
{
    const PanelAllele *allele = &panel->alleles.at[number];
    if (allele->known->segment == 'J') {
        bool usable = allele->known->anchor != NO_ANCHOR && allele->twin == number;
        if (usable)
            lay_out_j(allele->sequence, (size_t)allele->known->anchor, letters);
        return usable;
    }
    if (!allele->letters || allele->stand_in != number)
        return false;
    /* A record that stops short of the Cys keeps its place, with unknown bases after it. */
    char bases[V_COLUMNS];
    size_t length = close_gaps(allele->letters, allele, bases);
    lay_out_v((Str){bases, length},
              str_slice((Str){allele->letters, allele->end}, IMGT_JUNCTION_OFFSET, V_COLUMNS),
              letters);
    return true;
}

static Mixture mixture_new(const Panel *panel, Locus locus, size_t segment)
{
    Mixture mixture = {panel, locus, segment,
                       .number_of = xmalloc(panel->alleles.len, sizeof *mixture.number_of)};
    for (uint32_t i = 0; i < panel->alleles.len; i++) {
        const PanelAllele *known = &panel->alleles.at[i];
        char letters[PACKED_BASES];
        mixture.number_of[i] = NO_ALLELE;
        if (known->known->locus != locus || known->known->segment != SEGMENT_LETTERS[segment] ||
            !lay_out_known(panel, i, letters))
            continue;
        MixtureAllele allele = allele_of_letters(letters);
        allele.known = i;
        allele.reference = mixture.number_of[i] = mixture.n_known++;
        allele.carried = allele.untested = true;
        vec_push(&mixture.alleles, allele);
    }
    mixture.known_bases = xmalloc(mixture.n_known, sizeof *mixture.known_bases);
    for (size_t i = 0; i < mixture.n_known; i++)
        mixture.known_bases[i] = mixture.alleles.at[i].bases;
    return mixture;
}

static void assign_to_nearest_known(const Mixture *mixture, CloneRead *clone)
{
    int cost = NO_COST;
    size_t nearest =
        KERNEL_CALL(cheapest_allele)(&clone->bases, mixture->known_bases, mixture->n_known, &cost);
    mixture_assign(mixture, clone, (uint32_t)nearest);
}

typedef struct {
    Mixture *mixture;
    size_t ignored;
    const double *support; /* by the panel's number: clones with that allele among their nearest */
} Intake;

static uint32_t commonest_nearest(const Intake *intake, const AlleleSet *nearest)
{
    uint32_t best = nearest->members[0];
    for (size_t i = 1; i < nearest->size; i++)
        if (intake->support[nearest->members[i]] > intake->support[best])
            best = nearest->members[i];
    return best;
}

static void pack_clone(const Intake *intake, CloneRead *clone)
{
    const Mixture *mixture = intake->mixture;
    const CalledRead *read = clone->read;
    char columns[V_COLUMNS], bases[V_COLUMNS], letters[PACKED_BASES];
    size_t length = read->n_own_bases;
    if (length) {
        size_t first_column = read->whole ? 0 : read->start;
        memcpy(bases, own_bases(read).at, length);
        memset(bases, 'N', MIN(intake->ignored - MIN(first_column, intake->ignored), length));
    } else {
        read_letters(read, mixture->panel, columns);
        length = close_gaps(columns, &mixture->panel->alleles.at[read->parent], bases);
    }
    clone->v_mutations = 0;
    clone->as_aligned =
        read->n_own_bases && read->nearest ? read->mutations + INDEL_COST : UINT16_MAX;
    clone->whole = read->whole && length && bases[0] != 'N';
    lay_out_v((Str){bases, length}, from_cys(read), letters);
    KERNEL_CALL(pack_letters)(letters, BODY_WORDS + 1, clone->bases.words);
    uint32_t nearest = read->n_own_bases
                           ? NO_ALLELE
                           : mixture->number_of[commonest_nearest(intake, read->nearest)];
    if (nearest == NO_ALLELE)
        assign_to_nearest_known(mixture, clone);
    else
        mixture_assign(mixture, clone, nearest);
}

static void pack_block(void *context, size_t block, size_t worker)
{
    (void)worker;
    const Intake *intake = context;
    CloneRead *clones = intake->mixture->clones.at;
    size_t end = MIN((block + 1) * BLOCK_CLONES, intake->mixture->clones.len);
    for (size_t i = block * BLOCK_CLONES; i < end; i++) {
        for (size_t byte = 0; i + 8 < end && byte < 3 * sizeof(CalledRead); byte += 64)
            __builtin_prefetch((const char *)clones[i + 8].read + byte);
        pack_clone(intake, &clones[i]);
    }
}

static bool is_evidence(const CalledRead *read, Locus locus)
{
    const AlleleSet *call = read->called[SEGMENT_V];
    return read->representative && !read->excluded &&
           (read->nearest ? read->nearest->locus == locus
                          : call && call->locus == locus && read->n_own_bases);
}

static size_t stratum_of(const Panel *panel, const CalledRead *read)
{
    return (size_t)(read->nearest ? read->nearest->members[0] : panel->alleles.len) * LOAD_BINS +
           bin_of_read(read);
}

/* A read that stands for a clone. */
typedef struct {
    uint32_t content, stratum, index;
} Offered;

typedef struct {
    uint32_t clones, drawn, chosen;
} StratumSize;

Mixture mixture_of_v(const Panel *panel, ReadList reads, Locus locus, size_t sampled,
                     size_t ignored)
{
    Mixture mixture = mixture_new(panel, locus, SEGMENT_V);
    double *support = xcalloc(panel->alleles.len, sizeof *support);
    StratumSize *strata = xcalloc(panel->alleles.len + 1, LOAD_BINS * sizeof *strata);
    Offered *offered = xmalloc_aligned(reads.len, sizeof *offered);
    size_t n_offered = 0, count = 0;
    for (uint32_t i = 0; i < reads.len && mixture.n_known; i++) {
        const CalledRead *read = read_in(reads, i);
        if (!is_evidence(read, locus))
            continue;
        for (size_t j = 0; read->nearest && j < read->nearest->size; j++)
            support[read->nearest->members[j]]++;
        offered[n_offered] = (Offered){read->content, (uint32_t)stratum_of(panel, read), i};
        strata[offered[n_offered++].stratum].clones++;
    }
    uint64_t *words = xmalloc(2 * n_offered, sizeof *words);
    for (const Offered *at = offered; at < offered + n_offered; at++)
        strata[at->stratum].drawn += in_sample(at->content, sampled, strata[at->stratum].clones);
    for (size_t i = 0; i < n_offered; i++) {
        /* Identical reads are drawn all together or not at all, and then all are taken. */
        StratumSize *stratum = &strata[offered[i].stratum];
        if (in_sample(offered[i].content, sampled, stratum->clones) ||
            stratum->drawn < sampled / 3) {
            stratum->chosen++;
            words[count++] = (uint64_t)offered[i].content << 32 | i;
        }
    }
    /* In the order of a hash, the first clones of any list are a random sample of it. */
    const uint64_t *sorted = radix_sort(words, words + count, count, 32, 64);
    mixture.clones.at = xmalloc_aligned(count, sizeof(CloneRead));
    mixture.clones.len = mixture.clones.cap = count;
    for (size_t i = 0; i < count; i++) {
        Offered chosen = offered[(uint32_t)sorted[i]];
        mixture.clones.at[i].read = reads.at[chosen.index];
        mixture.clones.at[i].weight =
            (float)strata[chosen.stratum].clones / (float)strata[chosen.stratum].chosen;
    }
    parallel_for(count_blocks(count, BLOCK_CLONES), pack_block,
                 &(Intake){&mixture, ignored, support});
    mixture_regroup(&mixture);
    free(words);
    free(offered);
    free(strata);
    free(support);
    return mixture;
}

PackedBases j_bases_of(const CalledRead *read)
{
    char letters[PACKED_BASES];
    PackedBases bases;
    lay_out_j(from_cys(read), read->junction_length - 3U, letters);
    KERNEL_CALL(pack_letters)(letters, BODY_WORDS + 1, bases.words);
    return bases;
}

Mixture mixture_of_j(const Mixture *v, bool thorough)
{
    size_t most = GENOTYPE.j_clones[thorough];
    Mixture mixture = mixture_new(v->panel, v->locus, SEGMENT_J);
    vec_reserve(&mixture.clones, MIN(v->clones.len, most));
    for (size_t i = 0; i < v->clones.len && mixture.n_known && mixture.clones.len < most; i++) {
        const CloneRead *chain = &v->clones.at[i];
        const CalledRead *read = chain->read;
        if (!read->holds_j)
            continue;
        CloneRead clone = {j_bases_of(read),
                           read,
                           1,
                           .v_mutations = chain->mutations,
                           .v_allele = (uint16_t)chain->allele,
                           .as_aligned = UINT16_MAX};
        assign_to_nearest_known(&mixture, &clone);
        vec_push(&mixture.clones, clone);
    }
    mixture_regroup(&mixture);
    return mixture;
}
