#include "genotype/haplotype/stages.h"
#include "seq/allele.h"
#include "seq/bases.h"

enum { MOST_SISTERS = 56, SIEVE_BITS = 1 << 14 };

typedef struct {
    uint32_t code; /* of its word, two bits a base */
    uint64_t rules_out;
    bool shows_gene;
} DMarker;

typedef struct AlleleMarkers {
    uint64_t bit; /* among its gene's alleles */
    DMarker *first, *end;
    uint64_t sieve[SIEVE_BITS / 64]; /* a bit for the last bases of each marker */
} AlleleMarkers;

static uint64_t sister_bit(size_t place)
{
    return place < MOST_SISTERS ? (D_GENE_IN_DOUBT << 1) << place : 0;
}

static bool may_give(const Allele *allele, const char *word)
{
    Str head = {word, HAPLOTYPE.marker_length - HAPLOTYPE.marker_flank};
    Str tail = {word + HAPLOTYPE.marker_flank, HAPLOTYPE.marker_length - HAPLOTYPE.marker_flank};
    return str_contains(allele->bases, head) || str_contains(allele->bases, tail);
}

/* An orphon does not recombine, and a gene's identical copy is named in the same call. */
static bool other_gene_may_give(const Allele *own, AlleleList all, const char *word)
{
    for (size_t i = 0; i < all.len; i++) {
        const Allele *other = all.at[i];
        if (other->locus == own->locus && !str_equal(other->gene, own->gene) &&
            may_give(other, word) && !str_equal(other->bases, own->bases) &&
            !allele_is_orphon(other->name))
            return true;
    }
    return false;
}

static void mark_allele(AlleleMarkers *own, const Allele *allele, AlleleList sisters,
                        AlleleList all)
{
    Str bases = allele->bases;
    for (size_t start = 0; start + HAPLOTYPE.marker_length <= bases.len; start++) {
        Str word = {bases.at + start, HAPLOTYPE.marker_length};
        DMarker marker = {.shows_gene = !other_gene_may_give(allele, all, word.at)};
        for (size_t i = 0; i < sisters.len; i++)
            if (!may_give(sisters.at[i], word.at))
                marker.rules_out |= sister_bit(i);
        if (!only_acgt(word) || !(marker.rules_out || marker.shows_gene))
            continue;
        for (size_t i = 0; i < HAPLOTYPE.marker_length; i++)
            marker.code = 4 * marker.code + base_code(word.at[i]);
        own->sieve[marker.code % SIEVE_BITS / 64] |= 1ULL << marker.code % 64;
        *own->end++ = marker;
    }
}

DMarkers d_markers_new(const Germline *germline)
{
    DMarkers markers = {germline};
    size_t count = germline_alleles(germline).len, size = sizeof *markers.alleles;
    markers.alleles = memset(arena_alloc(&markers.arena, count, size), 0, count * size);
    AlleleList all = germline_select(germline, 'D', LOCUS_ANY);
    for (size_t first = 0, end = 0; first < all.len; first = end) {
        while (end < all.len && str_equal(all.at[end]->gene, all.at[first]->gene))
            end++;
        for (size_t i = first; i < end; i++) {
            AlleleMarkers *own = arena_alloc(&markers.arena, 1, sizeof *own);
            DMarker *room = arena_alloc(&markers.arena, all.at[i]->bases.len, sizeof *room);
            *own = (AlleleMarkers){sister_bit(i - first), room, room};
            mark_allele(own, all.at[i], (AlleleList){all.at + first, end - first}, all);
            markers.alleles[all.at[i]->index] = own;
        }
    }
    return markers;
}

static const AlleleMarkers *find_markers(const DMarkers *markers, Str name)
{
    const Allele *allele = markers->germline ? germline_find(markers->germline, name) : NULL;
    return allele ? markers->alleles[allele->index] : NULL;
}

uint64_t d_markers_rule_out(const DMarkers *markers, Str d_call, Str junction)
{
    const AlleleMarkers *own = find_markers(markers, call_first(d_call));
    uint64_t ruled_out = 0;
    bool shown = !own || junction.len == 0;
    uint32_t code = 0, mask = (1U << 2 * HAPLOTYPE.marker_length) - 1;
    for (size_t i = 0, run = 0; own && i < junction.len; i++) {
        unsigned base = base_code(junction.at[i]);
        code = (4 * code + base % 4) & mask;
        run = base == BASE_OTHER ? 0 : run + 1;
        if (!(own->sieve[code % SIEVE_BITS / 64] >> code % 64 & 1) || run < HAPLOTYPE.marker_length)
            continue;
        for (const DMarker *marker = own->first; marker < own->end; marker++) {
            ruled_out |= marker->code == code ? marker->rules_out : 0;
            shown |= (marker->code == code) & marker->shows_gene;
        }
    }
    return ruled_out | (shown ? 0 : D_GENE_IN_DOUBT);
}

uint64_t d_markers_bit(const DMarkers *markers, Str name)
{
    const AlleleMarkers *own = find_markers(markers, name);
    return own ? own->bit : 0;
}
