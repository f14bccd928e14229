#include "genotype/reads.h"

#include "seq/bases.h"
#include "seq/gapped_kernel.h"

/* Unrelated or shifted sequences differ at 75% of columns, the most mutated antibodies at 35%. */
enum { MIN_COMPARED = 20, MAX_PERCENT = 40, MIN_STRETCH = 40, MAX_PERCENT_IN_STRETCH = 55 };

const AlleleSet *allele_set(AlleleSets *sets, const uint32_t *members, size_t size, Locus locus)
{
    uint32_t number = dict_add(&sets->index, (Str){(const char *)members, size * sizeof *members});
    if (number >= sets->sets.len) {
        AlleleSet *set = arena_alloc(&sets->arena, 1, sizeof *set + size * sizeof *members);
        *set = (AlleleSet){sets->first_number + number, locus, (uint32_t)size};
        memcpy(set->members, members, size * sizeof *members);
        vec_push(&sets->sets, set);
    }
    return sets->sets.at[number];
}

void allele_sets_free(AlleleSets *sets)
{
    dict_free(&sets->index);
    vec_free(&sets->sets);
    arena_free(&sets->arena);
}

/* The bits of word `word` that stand for columns before `column`. */
static inline uint64_t columns_before(size_t column, size_t word)
{
    size_t bits = column - MIN(column, 64 * word);
    return bits >= 64 ? ~0ULL : (1ULL << bits) - 1;
}

static void compare(Str letters, const PanelAllele *allele, size_t end, ColumnBlock *blocks)
{
    memset(blocks, 0, V_WORDS * sizeof *blocks);
    KERNEL_CALL(compare_columns)(letters.at, allele->letters, MIN(letters.len, end), blocks);
}

static inline uint64_t mismatches_of(const ColumnBlock *block)
{
    return block->differ & block->read_base & block->germline_base;
}

static bool aligned(const ColumnBlock *blocks)
{
    unsigned compared = 0, mismatches = 0;
    for (const ColumnBlock *block = blocks; block < blocks + V_WORDS; block++) {
        if (block->compared >= MIN_STRETCH &&
            100 * block->mismatches > MAX_PERCENT_IN_STRETCH * block->compared)
            return false;
        compared += block->compared;
        mismatches += block->mismatches;
    }
    return compared >= MIN_COMPARED && 100 * mismatches <= MAX_PERCENT * compared;
}

/* After a mismatch in the tail the bases are more likely the junction's than the gene's. */
static void find_span(Read *read, const ColumnBlock *blocks, unsigned tail)
{
    size_t word = 0;
    while (!blocks[word].read_base)
        word++;
    read->start = (uint16_t)(64 * word + (size_t)__builtin_ctzll(blocks[word].read_base));
    for (word = tail / 64; word < V_WORDS; word++) {
        uint64_t in_tail = mismatches_of(&blocks[word]) & ~columns_before(tail, word);
        if (in_tail) {
            read->end = (uint16_t)(64 * word + (size_t)__builtin_ctzll(in_tail) + 1);
            return;
        }
    }
    for (word = V_WORDS - 1; !blocks[word].read_base;)
        word--;
    read->end = (uint16_t)(64 * word + 64 - (size_t)__builtin_clzll(blocks[word].read_base));
}

static inline void mask_span(const Read *read, uint64_t *span)
{
    for (size_t word = 0; word < V_WORDS; word++)
        span[word] = columns_before(read->end, word) & ~columns_before(read->start, word);
}

static void list_changes(Read *read, const char *letters, const ColumnBlock *blocks,
                         const uint64_t *span, unsigned tail, Arena *arena)
{
    uint64_t mask[V_WORDS];
    for (size_t word = 0; word < V_WORDS; word++)
        mask[word] = blocks[word].differ & blocks[word].germline_base & span[word];
    Change changes[V_COLUMNS + 4];
    unsigned count = KERNEL_CALL(encode_changes)(mask, letters, changes), mutations = 0;
    for (unsigned i = 0; i < count; i++)
        mutations += (change_base(changes[i]) != BASE_OTHER) * (change_column(changes[i]) < tail);
    if (count > read->n_changes)
        read->changes = arena_alloc(arena, count, sizeof *changes);
    if (count)
        memcpy(read->changes, changes, count * sizeof *changes);
    read->n_changes = (uint16_t)count;
    read->mutations = (uint8_t)mutations;
}

bool read_fit(Read *read, Str letters, const Panel *panel, uint32_t home, Fitter *fitter,
              Arena *arena)
{
    home = panel->alleles.at[home].stand_in;
    const PanelAllele *allele = &panel->alleles.at[home];
    ColumnBlock blocks[V_WORDS];
    compare(letters, allele, allele->end, blocks);
    if (!aligned(blocks))
        return false;
    find_span(read, blocks, allele->tail);
    uint64_t span[V_WORDS];
    mask_span(read, span);

    /* A gap that the read shares with the allele is read: it tells against a longer CDR. */
    ReadMasks masks = {.letters = letters.at};
    for (size_t word = 0; word < V_WORDS; word++) {
        masks.mismatched[word] = mismatches_of(&blocks[word]) & span[word];
        masks.unread[word] = ~span[word] | (blocks[word].read_base ^ blocks[word].germline_base);
    }
    const Clan *clan = &panel->clans.at[allele->clan];
    vec_reserve(&fitter->nearest, clan->size);
    vec_reserve(&fitter->distances, clan->stride);
    fitter->nearest.len = KERNEL_CALL(nearest_members)(clan, allele->place, &masks,
                                                       fitter->distances.at, fitter->nearest.at);

    read->parent = fitter->nearest.at[0];
    for (size_t i = 1; i < fitter->nearest.len; i++)
        if (fitter->nearest.at[i] == home)
            read->parent = home;
    allele = &panel->alleles.at[read->parent];
    if (read->parent != home)
        compare(letters, allele, read->end, blocks);
    list_changes(read, letters.at, blocks, span, allele->tail, arena);
    return true;
}

void fitter_free(Fitter *fitter)
{
    vec_free(&fitter->nearest);
    vec_free(&fitter->distances);
}

void read_letters(const Read *read, const Panel *panel, char *letters)
{
    memcpy(letters, panel->alleles.at[read->parent].letters, V_COLUMNS);
    memset(letters, 'N', read->start);
    memset(letters + read->end, 'N', V_COLUMNS - read->end);
    for (size_t i = 0; i < read->n_changes; i++)
        letters[change_column(read->changes[i])] = BASE_LETTERS[change_base(read->changes[i])];
}

void read_adopt(Read *read, const Panel *panel, uint32_t parent, Arena *arena)
{
    char letters[V_COLUMNS];
    ColumnBlock blocks[V_WORDS];
    const PanelAllele *allele = &panel->alleles.at[parent];
    read_letters(read, panel, letters);
    compare((Str){letters, V_COLUMNS}, allele, read->end, blocks);
    read->parent = parent;
    uint64_t span[V_WORDS];
    mask_span(read, span);
    list_changes(read, letters, blocks, span, allele->tail, arena);
}

size_t first_mismatch(Str letters, Str record)
{
    ColumnBlock blocks[V_WORDS];
    size_t columns = MIN(MIN(letters.len, record.len), (size_t)V_COLUMNS);
    KERNEL_CALL(compare_columns)(letters.at, record.at, columns, blocks);
    for (size_t word = 0; word < blocks_for(columns); word++) {
        uint64_t differ = blocks[word].differ & blocks[word].read_base & blocks[word].germline_base;
        if (differ)
            return 64 * word + (size_t)__builtin_ctzll(differ);
    }
    return V_COLUMNS;
}

bool has_base_from(Str letters, size_t column)
{
    while (column < letters.len && base_code(letters.at[column]) == BASE_OTHER)
        column++;
    return column < letters.len;
}
