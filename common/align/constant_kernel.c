/* Greedy extension from the splice. Where a match breaks off, it goes on along a diagonal
 * nearby if one fits, so that a read error does not hide the bases that tell the subclass. Bases
 * that are no evidence neither match nor differ. */
#include "align/compare/compare.h"
#include "align/workspace.h"

enum { PROBE = 16 }; /* bases that choose a diagonal */

typedef struct {
    uint32_t right, wrong;
} CBits;

/* Up to `count` bases, and at most LANES, from a position that the allele has. */
static inline CBits compare_from(Str gene, const EncodedRead *read, int at, int diagonal, int count)
{
    Lanes theirs = lanes_codes(lanes_at(gene.at + at));
    Lanes ours = lanes_at(read_evidence(read) + at + diagonal);
    uint32_t known = lanes_bits(simde_mm256_cmpgt_epi8(lanes_of(BASE_OTHER), ours | theirs)) &
                     first_lanes(MIN((size_t)count, gene.len - (size_t)at));
    uint32_t same = lanes_bits(lanes_equal(ours, theirs));
    return (CBits){known & same, known & ~same};
}

static inline int points_in(CBits bits, uint32_t inside)
{
    return MATCH_POINTS * __builtin_popcount(bits.right & inside) +
           ALIGN.constant.mismatch * __builtin_popcount(bits.wrong & inside);
}

/* Lengthens the block to its best match without gaps, and returns the points. */
static int extend_block(Str gene, const EncodedRead *read, PathBlock *block)
{
    int end = MIN(read->len - block->diagonal, (int)gene.len), points = 0, best = 0;
    for (int at = block->start; at < end; at += LANES) {
        CBits bits = compare_from(gene, read, at, block->diagonal, LANES);
        /* The best end is just before a mismatch, or at the last match. */
        for (uint32_t wrong = bits.wrong;; wrong &= wrong - 1) {
            uint32_t before = ~wrong & (wrong - 1);
            int here = points + points_in(bits, before);
            if (here > best) {
                best = here;
                block->end = at + LANES - __builtin_clz(bits.right & before);
            }
            if (!wrong)
                break;
        }
        points += points_in(bits, UINT32_MAX);
    }
    return best;
}

/* The empty block within `reach` diagonals whose next PROBE bases fit best, and over `least`. It
 * starts no earlier than `at` in the allele and `at + diagonal` in the read. */
static bool probe(Str gene, const EncodedRead *read, int at, int diagonal, int reach, int least,
                  PathBlock *block)
{
    bool found = false;
    for (int shift = -reach; shift <= reach; shift++) {
        int start = at + MAX(-shift, 0);
        if (start >= (int)gene.len || start + diagonal + shift >= read->len)
            continue;
        int points =
            points_in(compare_from(gene, read, start, diagonal + shift, PROBE), UINT32_MAX);
        if (points > least) {
            least = points;
            *block = (PathBlock){start, start, diagonal + shift};
            found = true;
        }
    }
    return found;
}

/* Returns the points of the path that starts with `block`. */
static int extend_path(Str gene, const EncodedRead *read, PathBlock block, AlignPath *path)
{
    int points = extend_block(gene, read, &block);
    path->blocks[0] = block;
    for (path->n_blocks = 1; path->n_blocks < MAX_PATH_BLOCKS; path->n_blocks++) {
        int end = block.end, diagonal = block.diagonal;
        if (end + PROBE > MIN(read->len - diagonal, (int)gene.len) ||
            !probe(gene, read, end, diagonal, ALIGN.constant.shift, ALIGN.constant.resume,
                   &block) ||
            block.diagonal == diagonal)
            break;
        points += extend_block(gene, read, &block) - ALIGN.constant.gap;
        path->blocks[path->n_blocks] = block;
    }
    return points;
}

/* Where the genes are probed: from their base `at`, within `reach` diagonals of the splice. */
typedef struct {
    int at, reach, least;
} CProbe;

/* Improves on a match that has `best` points, and returns the points that it then has. */
static int search_from(AlleleList genes, const EncodedRead *read, int splice, CProbe where,
                       int best, CMatch *match)
{
    for (size_t i = 0; i < genes.len; i++) {
        Str gene = genes.at[i]->bases;
        PathBlock block;
        AlignPath path;
        if (!probe(gene, read, where.at, splice, where.reach, where.least, &block))
            continue;
        int points = extend_path(gene, read, block, &path);
        if (points < best)
            continue;
        if (points > best || !match->calls.len) {
            match->calls.len = 0;
            path_copy(&match->path, &path);
        }
        best = points;
        calls_add(&match->calls, genes.at[i]);
    }
    match->counts = (MismatchCount){0};
    for (int i = 0; match->calls.len && i < match->path.n_blocks; i++) {
        PathBlock part = match->path.blocks[i];
        for (int at = part.start; at < part.end; at += LANES) {
            CBits bits =
                compare_from(match->calls.at[0]->bases, read, at, part.diagonal, part.end - at);
            match->counts.compared += __builtin_popcount(bits.right | bits.wrong);
            match->counts.mismatches += __builtin_popcount(bits.wrong);
        }
    }
    return best;
}

/* A gap counts as one difference. The first bases are alike in IGHE and IGHG, and so prove nothing,
 * and any that the match passes over count against it. */
static bool differs_over(const CMatch *match, float share)
{
    int telling =
        match->counts.compared - ALIGN.constant.shared_start - match->path.blocks[0].start;
    return (float)(match->counts.mismatches + match->path.n_blocks - 1) > share * (float)telling;
}

/* IMGT starts a constant gene with the J's last base, which completes its first codon, and other
 * sets start at the splice. An indel near the J's end moves both, and one in the first bases spoils
 * the probe. */
static void find_at(AlleleList genes, const EncodedRead *read, int splice, CMatch *match)
{
    if (splice >= read->len)
        return;
    const CProbe probes[] = {{0, 1, ALIGN.constant.start},
                             {0, ALIGN.constant.shift, ALIGN.constant.start},
                             {PROBE, ALIGN.constant.shift, ALIGN.constant.resume}};
    int best = ALIGN.constant.least_points;
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        best = search_from(genes, read, splice, probes[i], best, match);
        if (match->calls.len && !differs_over(match, ALIGN.constant.sure_share))
            return;
    }
    /* The built-in genes lack IGHE, whose start is like IGHG's. */
    if (match->calls.len && match->calls.at[0]->built_in &&
        differs_over(match, ALIGN.constant.built_in_share))
        match->calls.len = 0;
}

void KERNEL(constant_find)(AlleleList genes, const EncodedRead *read, int splice, int from,
                           CMatch *match)
{
    find_at(genes, read, splice, match);
    const char *tried = NULL,
               *place = NULL; /* from a gene's second base: the first may be the J's */
    for (size_t i = 0; i < genes.len && !place && !match->calls.len && from + PROBE < read->len;
         i++) {
        Str gene = genes.at[i]->bases;
        if (gene.len <= PROBE || (tried && !memcmp(tried, gene.at + 1, PROBE)))
            continue;
        place =
            memmem(read->letters + from, (size_t)(read->len - from), tried = gene.at + 1, PROBE);
    }
    if (place)
        find_at(genes, read, (int)(place - read->letters), match);
}
