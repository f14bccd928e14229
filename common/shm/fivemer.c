#include "shm/fivemer.h"

#include "io/table/table.h"

static const size_t PLACE[5] = {625, 125, 25, 5, 1}; /* of each base in a code */

/* An unknown base stands for four codes that are lower than its own, and so are already filled. */
static void fill_unknown_flanks(ShmRate *table)
{
    for (size_t code = 0; code < TARGETING_CONTEXTS; code++) {
        size_t place = 0;
        for (int i = 0; i < 5; i++)
            if (code / PLACE[i] % 5 == BASE_OTHER)
                place = PLACE[i];
        if (code / PLACE[2] % 5 == BASE_OTHER) {
            table[code] = SHM_NO_RATE;
        } else if (place) {
            for (size_t step = 1; step <= 4; step++) {
                const ShmRate *known = &table[code - step * place];
                table[code].mutability += known->mutability / 4;
                for (int base = 0; base < 4; base++)
                    table[code].to[base] += known->to[base] / 4;
            }
        }
    }
}

static size_t code_of_rank(size_t fivemer)
{
    size_t code = 0;
    for (int i = 0; i < 5; i++)
        code += PLACE[i] * (fivemer >> (8 - 2 * i) & 3);
    return code;
}

/* A user's table may hold percentages or counts. Shares that were only rounded stay as given. */
static void scale_shares(double *shares)
{
    double total = shares[0] + shares[1] + shares[2] + shares[3];
    for (int base = 0; base < 4 && total > 0 && fabs(total - 1) > 1e-4; base++)
        shares[base] /= total;
}

ShmRate *fivemer_table(const char *file, const double *mutability, const double *shares)
{
    ShmRate *table = xcalloc(TARGETING_CONTEXTS, sizeof *table);
    for (size_t fivemer = 0; fivemer < FIVEMERS; fivemer++) {
        ShmRate *rate = &table[code_of_rank(fivemer)];
        rate->mutability = mutability[fivemer];
        bool negative = rate->mutability < 0;
        for (size_t base = 0; base < 4; base++) {
            rate->to[base] = base == (fivemer >> 4 & 3) ? 0 : shares[4 * fivemer + base];
            negative |= rate->to[base] < 0;
        }
        if (negative)
            fail_at(file, 0, "a 5-mer has a negative mutability or share; the model is damaged");
        scale_shares(rate->to);
    }
    fill_unknown_flanks(table);
    return table;
}

ShmRate *fivemer_read(const ModelText *text)
{
    double *mutability = model_text_doubles(text, "fivemer", "mutability", FIVEMERS, 1);
    double *shares = model_text_doubles(text, "fivemer", "substitution", FIVEMERS, 4);
    ShmRate *table = fivemer_table(text->file, mutability, shares);
    free(mutability);
    free(shares);
    return table;
}

ShmRate *fivemer_read_table(const char *file, Str text)
{
    static const char *const SHARES[4] = {"sub_A|to_A|A", "sub_C|to_C|C", "sub_G|to_G|G",
                                          "sub_T|to_T|T"};
    const char *advice = "a model is a file from shmtrain, or a table of all 1,024 5-mers";
    Table *table = table_from_memory(file, text);
    int kmer = table_require(table, "kmer5|kmer|fivemer", advice);
    int rate = table_require(table, "mutability", advice), to[4];
    for (int base = 0; base < 4; base++)
        to[base] = table_require(table, SHARES[base], advice);
    double mutability[FIVEMERS], shares[FIVEMERS * 4] = {0};
    bool seen[FIVEMERS] = {false};
    size_t n_seen = 0;
    for (const Row *row; (row = table_next(table));) {
        Str letters = row_text(row, kmer);
        if (letters.len != 5)
            row_fail(row, "\"" STR_FORMAT "\" is not a 5-mer", STR_ARGS(letters));
        if (!only_acgt(letters))
            continue;
        size_t fivemer = 0;
        for (int i = 0; i < 5; i++)
            fivemer = 4 * fivemer + base_code(letters.at[i]);
        if (seen[fivemer] || !row_real(row, rate, &mutability[fivemer]))
            row_fail(row, "the 5-mer is repeated or has no mutability");
        for (int base = 0; base < 4; base++)
            row_real(row, to[base], &shares[4 * fivemer + base]);
        seen[fivemer] = true;
        n_seen++;
    }
    table_close(table);
    if (n_seen < FIVEMERS)
        fail_at(file, 0, "%zu 5-mers are missing; %s", FIVEMERS - n_seen, advice);
    return fivemer_table(file, mutability, shares);
}

void fivemer_write(const ShmRate *table, Buf *out)
{
    float mutability[FIVEMERS], shares[FIVEMERS * 4];
    for (size_t fivemer = 0; fivemer < FIVEMERS; fivemer++) {
        const ShmRate *rate = &table[code_of_rank(fivemer)];
        mutability[fivemer] = (float)rate->mutability;
        for (size_t base = 0; base < 4; base++)
            shares[4 * fivemer + base] = (float)rate->to[base];
    }
    model_text_put_floats(out, "fivemer", "mutability", mutability, FIVEMERS, 1, 7);
    model_text_put_floats(out, "fivemer", "substitution", shares, FIVEMERS, 4, 7);
}
