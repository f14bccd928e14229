#include "clone/vote.h"

#include "seq/bases.h"
#include "seq/gapped_kernel.h"

/* In the order that wins a tie. Any other letter votes as N. */
#define SYMBOLS "ATGCN.-"
enum { SYMBOL_N = 4, SYMBOL_DOT, SYMBOL_DASH, N_SYMBOLS };
static const uint8_t SYMBOL_XOR_N[256] = {
    ['A'] = 0 ^ SYMBOL_N, ['T'] = 1 ^ SYMBOL_N,          ['G'] = 2 ^ SYMBOL_N,
    ['C'] = 3 ^ SYMBOL_N, ['.'] = SYMBOL_DOT ^ SYMBOL_N, ['-'] = SYMBOL_DASH ^ SYMBOL_N};

/* Columns counted at a time. */
enum { STRIPE_BLOCKS = 8, STRIPE = STRIPE_BLOCKS * BLOCK_COLUMNS };

typedef struct {
    uint32_t votes[N_SYMBOLS];
    uint32_t dissent; /* sequences that differ from the model here, or have ended */
    unsigned bases;   /* the set of all that were seen, N aside */
} Column;

static void add_votes(Column *column, char letter, uint32_t weight)
{
    column->votes[SYMBOL_XOR_N[(unsigned char)letter] ^ SYMBOL_N] += weight;
    column->bases |= letter == 'N' ? 0 : base_set(letter);
}

static char catch_all(const Column *column)
{
    if (column->bases)
        return IUPAC_LETTERS[column->bases];
    return (char)(column->votes[SYMBOL_N] ? 'N' : column->votes[SYMBOL_DASH] ? '-' : '.');
}

static char elect(const Column *column, size_t count, VoteRule rule)
{
    if (rule.method == CATCH_ALL)
        return catch_all(column);
    size_t winner = 0;
    if (rule.method == THRESHOLDED_FREQUENCY) {
        while (winner < N_SYMBOLS && column->votes[winner] / (double)count < rule.min_frequency)
            winner++;
        return SYMBOLS[winner < N_SYMBOLS ? winner : SYMBOL_N];
    }
    for (size_t symbol = 1; symbol < N_SYMBOLS; symbol++)
        winner = column->votes[symbol] > column->votes[winner] ? symbol : winner;
    return SYMBOLS[winner];
}

/* The first `count` bits of a block's, if it has so many. */
static uint64_t first_columns(size_t count, size_t block)
{
    count -= MIN(count, block * BLOCK_COLUMNS);
    return count < BLOCK_COLUMNS ? (1ULL << count) - 1 : UINT64_MAX;
}

/* Counts the letters of `own` that are not the model's. A column is cleared when first disputed. */
static void count_dissent(Str own, Str model, uint64_t *disputed, Column *columns)
{
    ColumnBlock blocks[STRIPE_BLOCKS];
    KERNEL_CALL(compare_columns)(own.at, model.at, own.len, blocks);
    for (size_t block = 0; block < blocks_for(model.len); block++) {
        uint64_t differ = block < blocks_for(own.len) ? blocks[block].differ : 0;
        if (own.len < model.len)
            differ |= first_columns(model.len, block) & ~first_columns(own.len, block);
        for (uint64_t bits = differ; bits; bits &= bits - 1) {
            size_t bit = (size_t)__builtin_ctzll(bits), at = block * BLOCK_COLUMNS + bit;
            if (!(disputed[block] >> bit & 1))
                columns[at] = (Column){0};
            columns[at].dissent++;
            if (at < own.len)
                add_votes(&columns[at], own.at[at], 1);
        }
        disputed[block] |= differ;
    }
}

/* `consensus` starts as the model's letters, so one that all share stands, even if ambiguous. */
static void vote_stripe(const Str *sequences, size_t count, size_t start, VoteRule rule,
                        Buf *consensus)
{
    Str model = str_slice(buf_view(consensus), start, start + STRIPE);
    Column columns[STRIPE];
    uint64_t disputed[STRIPE_BLOCKS] = {0};
    for (size_t i = 0; i < count; i++) {
        Str own = str_slice(sequences[i], start, start + model.len);
        if (!str_equal(own, model))
            count_dissent(own, model, disputed, columns);
    }
    for (size_t block = 0; block < blocks_for(model.len); block++) {
        for (uint64_t bits = disputed[block]; bits; bits &= bits - 1) {
            size_t at = block * BLOCK_COLUMNS + (size_t)__builtin_ctzll(bits);
            add_votes(&columns[at], model.at[at], (uint32_t)count - columns[at].dissent);
            consensus->at[start + at] = elect(&columns[at], count, rule);
        }
    }
}

/* A sequence, cut to the columns that more than half of them reach. */
static Str majority_span(const Str *sequences, size_t count)
{
    Str longest = sequences[0];
    size_t reached = longest.len;
    for (size_t i = 1; i < count; i++) {
        longest = sequences[i].len > longest.len ? sequences[i] : longest;
        reached = MIN(reached, sequences[i].len);
    }
    while (reached < longest.len) {
        size_t middle = (reached + longest.len + 1) / 2, reaching = 0;
        for (size_t i = 0; i < count; i++)
            reaching += sequences[i].len >= middle;
        if (2 * reaching > count)
            reached = middle;
        else
            longest.len = middle - 1;
    }
    return longest;
}

void vote_columns(const Str *sequences, size_t count, VoteRule rule, Buf *consensus)
{
    consensus->len = 0;
    buf_str(consensus, majority_span(sequences, count));
    for (size_t start = 0; count > 1 && start < consensus->len; start += STRIPE)
        vote_stripe(sequences, count, start, rule, consensus);
}
