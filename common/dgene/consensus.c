#include "dgene/consensus.h"

#include "base/buf.h"
#include "base/threads.h"
#include "seq/bases.h"
#include "seq/hamming.h"

/* A lineage stays near its consensus and has a majority base nearly everywhere. Unrelated CDR3s
 * that chain together do not: they share their flanks and differ freely between them. */
static const double MAX_LINEAGE_DIVERGENCE = 0.2; /* mean mismatches per base between the flanks */
enum { FLANK_BASES = 21, MAX_COLUMNS_WITHOUT_MAJORITY = 2 };

/* The CDR3s of one length, and their groups. */
typedef struct {
    VEC(Str) cdr3s;
    unsigned mismatches;
    Buf junctions; /* end to end */
    VEC(uint32_t) sizes;
} Shelf;

/* Hash order favours no base, and does not depend on the order of the input. */
static bool precedes(Str one, Str other)
{
    uint64_t one_hash = hash_bytes(one), other_hash = hash_bytes(other);
    return one_hash != other_hash ? one_hash < other_hash : str_compare(one, other) < 0;
}

/* Writes the commonest base of each column. False if the members do not look like one lineage. */
static bool vote(const Str *members, size_t count, unsigned mismatches, char *consensus)
{
    size_t length = members[0].len, distance = 0, without_majority = 0;
    uint32_t votes[HAMMING_MAX_LENGTH][4];
    memset(votes, 0, length * sizeof votes[0]);
    Str arbiter = members[0];
    for (const Str *member = members; member < members + count; member++) {
        for (size_t column = 0; column < length; column++)
            votes[column][base_code(member->at[column])]++;
        arbiter = precedes(*member, arbiter) ? *member : arbiter;
    }
    for (size_t column = 0; column < length; column++) {
        unsigned winner = base_code(arbiter.at[column]);
        for (unsigned base = 0; base < 4; base++)
            winner = votes[column][base] > votes[column][winner] ? base : winner;
        consensus[column] = BASE_LETTERS[winner];
        distance += count - votes[column][winner];
        without_majority += 2 * (size_t)votes[column][winner] < count;
    }
    double allowed = MAX(mismatches, MAX_LINEAGE_DIVERGENCE * ((double)length - FLANK_BASES));
    return (double)distance <= allowed * (double)count &&
           without_majority <= MAX_COLUMNS_WITHOUT_MAJORITY;
}

/* The CDR3s, component by component. (*ends)[i] ends the one whose first member is i, if any. */
static Str *sort_components(const Str *cdr3s, size_t count, unsigned radius, uint32_t **ends)
{
    HammingSet *set = hamming_new(cdr3s, count);
    uint32_t *first = hamming_link(set, radius), *next = xcalloc(count + 1, sizeof *next);
    hamming_free(set);
    for (size_t i = 0; i < count; i++)
        next[first[i] + 1]++;
    for (size_t i = 0; i < count; i++)
        next[i + 1] += next[i];
    Str *sorted = xmalloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[next[first[i]]++] = cdr3s[i];
    free(first);
    *ends = next;
    return sorted;
}

/* A component that is no lineage is grouped again with one mismatch less. */
static void add_groups(Shelf *shelf, const Str *cdr3s, size_t count, unsigned radius)
{
    uint32_t *ends;
    Str *sorted = sort_components(cdr3s, count, radius, &ends);
    for (size_t i = 0, start = 0; i < count; start = ends[i++]) {
        size_t size = ends[i] - start;
        if (size == 0)
            continue;
        char consensus[HAMMING_MAX_LENGTH];
        if (size == 1 || vote(sorted + start, size, shelf->mismatches, consensus)) {
            buf_str(&shelf->junctions, size == 1 ? sorted[start] : (Str){consensus, cdr3s->len});
            vec_push(&shelf->sizes, (uint32_t)size);
        } else {
            add_groups(shelf, sorted + start, size, radius - 1);
        }
    }
    free(sorted);
    free(ends);
}

static void group_shelf(void *context, size_t length, size_t worker)
{
    (void)worker;
    Shelf *shelf = (Shelf *)context + length;
    if (shelf->cdr3s.len)
        add_groups(shelf, shelf->cdr3s.at, shelf->cdr3s.len, shelf->mismatches);
    vec_free(&shelf->cdr3s);
}

ConsensusCdr3s consensus_cdr3s(const Dict *cdr3s, unsigned mismatches)
{
    Shelf shelves[HAMMING_MAX_LENGTH + 1] = {0};
    for (size_t i = 0; i < cdr3s->keys.len; i++) {
        Str cdr3 = cdr3s->keys.at[i];
        if (cdr3.len > HAMMING_MAX_LENGTH || !only_acgt(cdr3)) {
            tally("the CDR3 holds a letter other than A, C, G and T");
            continue;
        }
        shelves[cdr3.len].mismatches = mismatches;
        vec_push(&shelves[cdr3.len].cdr3s, cdr3);
    }
    parallel_for(COUNT_OF(shelves), group_shelf, shelves);

    ConsensusCdr3s result = {0};
    for (size_t length = 0; length < COUNT_OF(shelves); length++) {
        Shelf *shelf = &shelves[length];
        for (size_t i = 0; i < shelf->sizes.len; i++) {
            Str junction = {shelf->junctions.at + i * length, length};
            uint32_t number = dict_add(&result.junctions, junction);
            if (number == result.sizes.len)
                vec_push(&result.sizes, 0);
            result.sizes.at[number] += shelf->sizes.at[i];
        }
        buf_free(&shelf->junctions);
        vec_free(&shelf->sizes);
    }
    return result;
}

void consensus_cdr3s_free(ConsensusCdr3s *consensus)
{
    dict_free(&consensus->junctions);
    vec_free(&consensus->sizes);
}
