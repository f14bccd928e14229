#include "clone/vote.h"

#include "seq/bases.h"

/* In the order that wins a tie. Any other letter votes as N. */
#define SYMBOLS "ATGCN.-"
enum { SYMBOL_N = 4, SYMBOL_DOT, SYMBOL_DASH, N_SYMBOLS };
static const uint8_t SYMBOL_XOR_N[256] = {
    ['A'] = 0 ^ SYMBOL_N, ['T'] = 1 ^ SYMBOL_N,          ['G'] = 2 ^ SYMBOL_N,
    ['C'] = 3 ^ SYMBOL_N, ['.'] = SYMBOL_DOT ^ SYMBOL_N, ['-'] = SYMBOL_DASH ^ SYMBOL_N};

/* Columns counted at a time. Most windows of a clone's members are equal, and are counted once. */
enum { WINDOW = 16 };

typedef struct {
    uint32_t votes[N_SYMBOLS];
    unsigned bases; /* the set of all that were seen, N aside */
} Column;

static void add_votes(Str letters, uint32_t weight, Column *columns)
{
    for (size_t i = 0; i < letters.len; i++) {
        char letter = letters.at[i];
        columns[i].votes[SYMBOL_XOR_N[(unsigned char)letter] ^ SYMBOL_N] += weight;
        columns[i].bases |= letter == 'N' ? 0 : base_set(letter);
    }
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

static size_t voters(const Column *column)
{
    size_t total = 0;
    for (size_t symbol = 0; symbol < N_SYMBOLS; symbol++)
        total += column->votes[symbol];
    return total;
}

/* False once the consensus has ended. */
static bool vote_window(const Str *sequences, size_t count, size_t start, VoteRule rule,
                        Buf *consensus)
{
    Column columns[WINDOW];
    Str first = str_slice(sequences[0], start, start + WINDOW);
    uint32_t like_first = 1;
    for (size_t i = 1; i < count; i++) {
        Str own = str_slice(sequences[i], start, start + WINDOW);
        if (own.len == WINDOW && first.len == WINDOW && memcmp(own.at, first.at, WINDOW) == 0) {
            like_first++;
            continue;
        }
        if (like_first == i)
            memset(columns, 0, sizeof columns);
        add_votes(own, 1, columns);
    }
    if (like_first == count) {
        buf_str(consensus, first);
        return first.len == WINDOW;
    }
    add_votes(first, like_first, columns);
    for (size_t i = 0; i < WINDOW; i++) {
        if (2 * voters(&columns[i]) <= count)
            return false;
        /* An ambiguous letter that all share stands, as it does in a window that all share. */
        bool shared = columns[i].votes[SYMBOL_N] == count && rule.method != CATCH_ALL;
        for (size_t member = 1; shared && member < count; member++)
            shared = sequences[member].at[start + i] == first.at[i];
        buf_char(consensus, (char)(shared ? first.at[i] : elect(&columns[i], count, rule)));
    }
    return true;
}

void vote_columns(const Str *sequences, size_t count, VoteRule rule, Buf *consensus)
{
    consensus->len = 0;
    size_t equal = 1;
    while (equal < count && str_equal(sequences[equal], sequences[0]))
        equal++;
    if (equal == count)
        buf_str(consensus, sequences[0]);
    for (size_t start = 0; equal < count; start += WINDOW)
        if (!vote_window(sequences, count, start, rule, consensus))
            break;
}
