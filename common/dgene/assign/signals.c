#include "dgene/assign/assign.h"

#include "base/hash.h"
#include "seq/bases.h"

/* The consensus signal, read away from the gene (Hesse et al. 1989). */
#define HEPTAMER "CACAGTG"
#define NONAMER "ACAAAAACC"
enum { HEPTAMER_BASES = 7, NONAMER_BASES = 9, MAX_IN_HEPTAMER = 2, MAX_IN_NONAMER = 4 };
/* Cleavage needs the CAC, so a mismatch there counts twice. */
enum { CRUCIAL_BASES = 3 };
static const struct {
    unsigned bases, penalty;
} SPACERS[] = {{12, 0}, {23, 0}, {11, 1}, {13, 1}, {22, 1}, {24, 1}};

/* An inferred gene may end in a few palindromic bases, which the genome lacks. The core that is
 * looked for leaves them out, as long as it keeps MIN_CORE bases. */
enum { MAX_P_BASES = 3, MIN_CORE = 11 };

/* Every `stride`-th word of a read is looked up among the first `stride` words of each core. */
enum { WORD = MIN_SOUGHT_BASES, MAX_STRIDE = 4, SLOT_BITS = 16 };

typedef struct {
    Str bases;             /* as the read would hold them */
    size_t margin, offset; /* of the core, and of the word */
    uint32_t gene, next;   /* `next` has the same slot, or is 0 */
    bool reverse;
} CoreSeed;

struct GeneFinder {
    SignalRule rule;
    size_t stride;
    VEC(CoreSeed) seeds; /* from 1 */
    uint16_t slots[1 << SLOT_BITS];
    Arena text;
};

static size_t slot_of(const char *bases)
{
    uint64_t word;
    memcpy(&word, bases, WORD);
    return hash_integer(word, SLOT_BITS);
}

bool gene_can_be_sought(Str gene)
{
    return gene.len >= MIN_SOUGHT_BASES && only_acgt(gene);
}

static size_t margin_of(Str gene)
{
    return gene.len < MIN_CORE ? 0 : MIN((gene.len - MIN_CORE) / 2, (size_t)MAX_P_BASES);
}

static void add_seeds(GeneFinder *finder, Str bases, uint32_t gene, bool reverse)
{
    size_t margin = margin_of(bases);
    for (size_t offset = margin; offset < margin + finder->stride; offset++) {
        uint16_t *slot = &finder->slots[slot_of(bases.at + offset)];
        vec_push(&finder->seeds, (CoreSeed){bases, margin, offset, gene, *slot, reverse});
        *slot = (uint16_t)(finder->seeds.len - 1);
    }
}

_Static_assert(2 * MAX_STRIDE * MAX_KNOWN_GENES < UINT16_MAX, "a slot can number every seed");

GeneFinder *gene_finder_new(AlleleList genes, SignalRule rule)
{
    GeneFinder *finder = xcalloc(1, sizeof *finder);
    finder->rule = rule;
    finder->stride = MAX_STRIDE;
    for (size_t i = 0; i < genes.len; i++)
        if (gene_can_be_sought(genes.at[i]->bases))
            finder->stride = MIN(finder->stride, genes.at[i]->bases.len - WORD + 1);
    vec_push(&finder->seeds, (CoreSeed){0});
    for (uint32_t i = 0; i < genes.len; i++) {
        Str bases = genes.at[i]->bases;
        if (!gene_can_be_sought(bases))
            continue;
        char *reversed = arena_alloc(&finder->text, bases.len, 1);
        reverse_complement(bases, reversed);
        add_seeds(finder, bases, i, false);
        add_seeds(finder, (Str){reversed, bases.len}, i, true);
    }
    return finder;
}

void gene_finder_free(GeneFinder *finder)
{
    vec_free(&finder->seeds);
    arena_free(&finder->text);
    free(finder);
}

/* One side of an occurrence. Places count outward from the gene's last base on that side, which is
 * place -1, and the left side is complemented, so that both sides read alike. */
typedef struct {
    Str text;
    ptrdiff_t edge; /* the offset at which the gene starts or ends */
    bool left;
} GeneEdge;

/* 0 outside the text. */
static char base_at(GeneEdge side, ptrdiff_t place)
{
    ptrdiff_t offset = side.left ? side.edge - 1 - place : side.edge + place;
    if (offset < 0 || offset >= (ptrdiff_t)side.text.len)
        return 0;
    return (char)(side.left ? base_complement(side.text.at[offset]) : side.text.at[offset]);
}

static unsigned count_mismatches(GeneEdge side, ptrdiff_t place, const char *motif, size_t length)
{
    unsigned count = 0;
    for (size_t i = 0; i < length; i++)
        count += base_at(side, place + (ptrdiff_t)i) != motif[i];
    return count;
}

/* Does the read hold the gene up to `place`, and is any rest of the gene a palindrome of that? */
static bool gene_ends_by(GeneEdge read, GeneEdge gene, ptrdiff_t place)
{
    for (ptrdiff_t i = -MAX_P_BASES; i < 0; i++) {
        char expected = (char)(i < place ? base_at(read, i)
                                         : base_complement(base_at(gene, 2 * place - 1 - i)));
        if (base_at(gene, i) != expected)
            return false;
    }
    return true;
}

typedef struct {
    ptrdiff_t place; /* of the heptamer */
    unsigned spacer; /* 0 if there is no signal */
    unsigned penalty;
} Signal;

static Signal best_signal(GeneEdge read, GeneEdge gene, size_t margin, SignalRule rule)
{
    Signal best = {.penalty = rule.penalty + 1};
    for (ptrdiff_t place = -(ptrdiff_t)margin; place <= (ptrdiff_t)rule.extension; place++) {
        unsigned in_heptamer = count_mismatches(read, place, HEPTAMER, HEPTAMER_BASES);
        if (in_heptamer > MAX_IN_HEPTAMER || !gene_ends_by(read, gene, place))
            continue;
        in_heptamer += count_mismatches(read, place, HEPTAMER, CRUCIAL_BASES);
        for (size_t i = 0; i < COUNT_OF(SPACERS); i++) {
            ptrdiff_t nonamer = place + HEPTAMER_BASES + (ptrdiff_t)SPACERS[i].bases;
            unsigned in_nonamer = count_mismatches(read, nonamer, NONAMER, NONAMER_BASES);
            unsigned penalty = in_heptamer + SPACERS[i].penalty + in_nonamer;
            if (penalty < best.penalty && in_nonamer <= MAX_IN_NONAMER &&
                base_at(read, nonamer + NONAMER_BASES - 1))
                best = (Signal){place, SPACERS[i].bases, penalty};
        }
    }
    return best;
}

static void keep_best(Occurrences *found, Occurrence occurrence)
{
    for (size_t i = 0; i < found->len; i++) {
        Occurrence *kept = &found->at[i];
        if (kept->gene != occurrence.gene)
            continue;
        if (occurrence.between.len && (!kept->between.len || occurrence.penalty < kept->penalty))
            *kept = occurrence;
        return;
    }
    vec_push(found, occurrence);
}

/* The seed's word may be at offset `at` of the read. */
static void try_seed(const GeneFinder *finder, const CoreSeed *seed, Str read, size_t at,
                     Occurrences *found)
{
    Str core = str_slice(seed->bases, seed->margin, seed->bases.len - seed->margin);
    size_t core_at = at + seed->margin - seed->offset;
    if (at + seed->margin < seed->offset ||
        !str_equal(core, str_slice(read, core_at, core_at + core.len)))
        return;
    ptrdiff_t length = (ptrdiff_t)seed->bases.len, start = (ptrdiff_t)at - (ptrdiff_t)seed->offset;
    GeneEdge before = {read, start, true}, after = {read, start + length, false};
    GeneEdge head = {seed->bases, 0, true}, tail = {seed->bases, length, false};
    Signal left = best_signal(before, head, seed->margin, finder->rule);
    Signal right = left.spacer ? best_signal(after, tail, seed->margin, finder->rule) : left;

    Occurrence occurrence = {seed->gene, seed->reverse};
    if (right.spacer) {
        occurrence.between =
            str_slice(read, (size_t)(before.edge - left.place), (size_t)(after.edge + right.place));
        occurrence.spacers[seed->reverse] = left.spacer;
        occurrence.spacers[!seed->reverse] = right.spacer;
        occurrence.penalty = left.penalty + right.penalty;
    }
    if (right.spacer || (gene_ends_by(before, head, 0) && gene_ends_by(after, tail, 0)))
        keep_best(found, occurrence);
}

void find_genes(const GeneFinder *finder, Str read, Occurrences *found)
{
    found->len = 0;
    for (size_t at = 0; at + WORD <= read.len; at += finder->stride)
        for (uint32_t i = finder->slots[slot_of(read.at + at)]; i; i = finder->seeds.at[i].next)
            try_seed(finder, &finder->seeds.at[i], read, at, found);
}
