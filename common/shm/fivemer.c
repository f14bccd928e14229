#include "shm/fivemer.h"

static const size_t PLACE[5] = {625, 125, 25, 5, 1}; /* of each base in a code */

/* An unknown base stands for four codes that are lower than its own, and so are already filled. */
static void fill_unknown_flanks(ShmRate *table)
{
    for (size_t code = 0; code < SHM_FIVEMER_CODES; code++) {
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

/* Both arrays are in the 5-mers' alphabetical order. */
static ShmRate *fivemer_table(const char *file, const double *mutability, const double *shares)
{
    ShmRate *table = xcalloc(SHM_FIVEMER_CODES, sizeof *table);
    for (size_t fivemer = 0; fivemer < FIVEMERS; fivemer++) {
        size_t code = 0;
        for (int i = 0; i < 5; i++)
            code += PLACE[i] * (fivemer >> (8 - 2 * i) & 3);
        ShmRate *rate = &table[code];
        rate->mutability = mutability[fivemer];
        bool negative = rate->mutability < 0;
        for (size_t base = 0; base < 4; base++) {
            rate->to[base] = base == (fivemer >> 4 & 3) ? 0 : shares[4 * fivemer + base];
            negative |= rate->to[base] < 0;
        }
        if (negative)
            fail_at(file, 0, "a 5-mer has a negative mutability or share; the model is damaged");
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
