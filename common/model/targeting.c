#include "model/targeting.h"

#include <pthread.h>

#include "data/hot_spots.inc" /* HEAVY_RATES and LIGHT_RATES; data/MODELS.md has their sources */

enum { FLANK = 2, ALL_UNKNOWN = TARGETING_CONTEXTS - 1 };
static const unsigned PLACE[5] = {625, 125, 25, 5, 1}; /* of each base in a context */

static Targeting heavy[TARGETING_CONTEXTS], light[TARGETING_CONTEXTS], even[TARGETING_CONTEXTS];

/* `rates` is by 5-mer and new base, in thousandths; NULL makes all changes alike. An unknown base
 * stands for four contexts that are lower than its own, and so are already filled. */
static void tabulate(const uint16_t *rates, Targeting *table)
{
    for (unsigned context = 0; context < TARGETING_CONTEXTS; context++) {
        unsigned fivemer = 0, unknown_place = 0, centre = context / PLACE[FLANK] % 5;
        for (size_t i = 0; i < 5; i++) {
            unsigned code = context / PLACE[i] % 5;
            fivemer = 4 * fivemer + code;
            unknown_place = code == BASE_OTHER ? PLACE[i] : unknown_place;
        }
        Targeting *site = &table[context];
        for (unsigned base = 0; base < 4; base++) {
            if (centre == BASE_OTHER)
                site->rate[base] = 0.25F;
            else if (unknown_place)
                for (unsigned step = 1; step <= 4; step++)
                    site->rate[base] += table[context - step * unknown_place].rate[base] / 4;
            else if (base != centre)
                site->rate[base] = rates ? (float)rates[4 * fivemer + base] / 1000 : 1.0F / 3;
            site->mutability += site->rate[base];
        }
    }
}

static void tabulate_all(void)
{
    tabulate(HEAVY_RATES, heavy);
    tabulate(LIGHT_RATES, light);
    tabulate(NULL, even);
}

const Targeting *targeting_table(Locus locus)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tabulate_all);
    if (locus == LOCUS_IGH || locus == LOCUS_ANY)
        return heavy;
    return locus_is_light(locus) ? light : even;
}

unsigned targeting_context(Str letters, size_t at)
{
    if (is_gap(letters.at[at]))
        return ALL_UNKNOWN;
    unsigned context = PLACE[FLANK] * base_code(letters.at[at]);
    for (int step = -1; step <= 1; step += 2) {
        size_t column = at; /* wraps around before the first, and so is past the end */
        for (int i = 1; i <= FLANK; i++) {
            do
                column += (size_t)step;
            while (column < letters.len && is_gap(letters.at[column]));
            unsigned code = column < letters.len ? base_code(letters.at[column]) : BASE_OTHER;
            context += PLACE[FLANK + step * i] * code;
        }
    }
    return context;
}

void targeting_contexts(Str letters, uint16_t *contexts)
{
    unsigned context = ALL_UNKNOWN;
    size_t last = SIZE_MAX, centre = SIZE_MAX; /* the columns of the two bases before this one */
    for (size_t column = 0; column < letters.len + FLANK; column++) {
        bool inside = column < letters.len;
        if (inside && is_gap(letters.at[column])) {
            contexts[column] = ALL_UNKNOWN;
            continue;
        }
        context =
            targeting_next_context(context, inside ? base_code(letters.at[column]) : BASE_OTHER);
        if (centre < letters.len)
            contexts[centre] = (uint16_t)context;
        centre = last;
        last = column;
    }
}
