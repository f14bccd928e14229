#include "dgene/cdr3/consensus.h"

#include "base/sort.h"
#include "model/kinship.h"
#include "seq/hamming.h"
#include "seq/kmers.h"

_Static_assert((int)MAX_CDR3 <= HAMMING_MAX_LENGTH, "every CDR3 can be searched");

typedef struct {
    uint64_t prefix; /* its first bases as a k-mer, for sorting */
    const char *junction;
    size_t size;
} Cdr3Group;

/* The groups of one length. */
typedef struct {
    unsigned mismatches;
    VEC(Cdr3Group) groups;
    Arena text;
} Grouping;

/* Hash order favours no base, and does not depend on the order of the input. */
static bool precedes(Str one, Str other)
{
    uint64_t one_hash = hash_bytes(one), other_hash = hash_bytes(other);
    return one_hash != other_hash ? one_hash < other_hash : str_compare(one, other) < 0;
}

/* Both by trial; tests/real/clones.bats fails without either. */
enum {
    FLANK_BASES = 21,                /* that V and J genes give even to a much trimmed CDR3 */
    MAX_COLUMNS_WITHOUT_MAJORITY = 2 /* relatives keep their ancestor's base nearly everywhere */
};

/* Writes the commonest base of each column. False if two members differ, on average, by more than
 * relatives do, which are each within kinship's threshold of their ancestor. MINING-D's links can
 * chain unrelated CDR3s; these share their flanks too, so only the bases between them count. */
static bool vote(const Str *members, size_t count, unsigned mismatches, char *consensus)
{
    size_t length = members[0].len, without_majority = 0;
    double distance = 0; /* summed over ordered pairs */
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
        for (unsigned base = 0; base < 4 && 2 * (size_t)votes[column][winner] < count; base++)
            winner = votes[column][base] > votes[column][winner] ? base : winner;
        consensus[column] = BASE_LETTERS[winner];
        without_majority += 2 * (size_t)votes[column][winner] < count;
        for (unsigned base = 0; base < 4; base++)
            distance += (double)votes[column][base] * (double)(count - votes[column][base]);
    }
    double allowed =
        MAX(mismatches, 2 * kinship_threshold(LOCUS_IGH) * ((double)length - FLANK_BASES));
    return distance <= allowed * (double)count * (double)(count - 1) &&
           without_majority <= MAX_COLUMNS_WITHOUT_MAJORITY;
}

static void add_group(Grouping *grouping, Str junction, size_t size)
{
    Cdr3Group group = {.junction = str_keep(&grouping->text, junction).at, .size = size};
    for (size_t i = 0; i < MIN(junction.len, MAX_KMER); i++)
        group.prefix = group.prefix << 2 | base_code(junction.at[i]);
    vec_push(&grouping->groups, group);
}

/* A component that is no lineage is grouped again with one mismatch less. */
static void add_groups(Grouping *grouping, const Str *cdr3s, size_t count, unsigned radius)
{
    HammingSet *set = hamming_new(cdr3s, count);
    uint32_t *first = hamming_link(set, radius);
    hamming_free(set);
    Bins components = counting_sort(first, count, count);
    free(first);
    Str *sorted = xmalloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = cdr3s[components.items[i]];
    for (size_t i = 0; i < count; i++) {
        size_t start = components.starts[i], size = components.starts[i + 1] - start;
        if (size == 0)
            continue;
        char consensus[HAMMING_MAX_LENGTH];
        if (size == 1)
            add_group(grouping, sorted[start], 1);
        else if (vote(sorted + start, size, grouping->mismatches, consensus))
            add_group(grouping, (Str){consensus, cdr3s->len}, size);
        else
            add_groups(grouping, sorted + start, size, radius - 1);
    }
    free(sorted);
    bins_free(&components);
}

static int compare_groups(const void *left, const void *right)
{
    const Cdr3Group *one = left, *other = right;
    return one->prefix != other->prefix ? COMPARE(one->prefix, other->prefix)
                                        : strcmp(one->junction, other->junction);
}

void consensus_cdr3s(Str cdr3s, size_t length, unsigned mismatches,
                     void (*write)(void *context, Str junction, size_t size), void *context)
{
    Grouping grouping = {mismatches};
    Dict distinct = {0};
    for (size_t start = 0; start < cdr3s.len; start += length) {
        Str cdr3 = {cdr3s.at + start, length};
        if (only_acgt(cdr3))
            dict_add(&distinct, cdr3);
        else
            tally("the CDR3 holds a letter other than A, C, G and T");
    }
    if (distinct.keys.len)
        add_groups(&grouping, distinct.keys.at, distinct.keys.len, mismatches);
    dict_free(&distinct);
    Cdr3Group *groups = grouping.groups.at;
    sort_items(groups, grouping.groups.len, sizeof *groups, compare_groups);
    for (size_t i = 0; i < grouping.groups.len; i++) {
        /* Two groups seldom have one consensus, but can. */
        if (i + 1 < grouping.groups.len && compare_groups(&groups[i], &groups[i + 1]) == 0)
            groups[i + 1].size += groups[i].size;
        else
            write(context, (Str){groups[i].junction, length}, groups[i].size);
    }
    arena_free(&grouping.text);
    vec_free(&grouping.groups);
}
