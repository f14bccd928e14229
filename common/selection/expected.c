#include "selection/expected.h"

enum { MAX_KEPT_BYTES = 4 << 20 };

static Weights weigh_changes(const Effects *effects, const Changes *changes, unsigned codon,
                             unsigned place)
{
    Weights weights = {{0}};
    for (unsigned base = 0; codon != NO_CODON && base < 4; base++) {
        unsigned effect = effects->of[codon][codon_with(codon, place, base)];
        if (effect < COUNTED_EFFECTS)
            weights.of[effect] += changes->to[base];
    }
    return weights;
}

Expectation expectation_new(const ShmModel *model, const Effects *effects, bool symmetric)
{
    Expectation expectation = {model, effects, symmetric};
    expectation.changes = xcalloc(SHM_FIVEMER_CODES, sizeof *expectation.changes);
    if (shm_model_fivemers(model))
        expectation.by_fivemer = xcalloc(SHM_FIVEMER_CODES, sizeof *expectation.by_fivemer);
    ShmScratch *scratch = shm_scratch_new(model);
    for (unsigned code = 0; code < SHM_FIVEMER_CODES; code++) {
        char letters[5];
        for (unsigned i = 5, rest = code; i-- > 0; rest /= 5)
            letters[i] = BASE_LETTERS[rest % 5];
        ShmSite site = shm_site_of_kmer((Str){letters, 5}, 0);
        Changes *changes = &expectation.changes[code];
        site_changes(model, scratch, &site, 1, symmetric, changes);
        for (unsigned place = 0; expectation.by_fivemer && place < 3; place++)
            expectation.by_fivemer[code][place] =
                weigh_changes(effects, changes, codon_number(letters + 2 - place), place);
    }
    shm_scratch_free(scratch);
    return expectation;
}

void expectation_free(Expectation *expectation)
{
    free(expectation->by_fivemer);
    free(expectation->changes);
}

void expectation_scratch_free(ExpectationScratch *scratch)
{
    shm_scratch_free(scratch->model);
    dict_free(&scratch->germlines);
    vec_free(&scratch->weights);
    arena_free(&scratch->kept);
    free(scratch->decays);
}

/* Contexts run across whole codons of dots; any other dot is an unknown base. A codon's last two
 * 5-mers reach into the next codon, so they wait for it. Codes are in base 5. */
static void expect_by_fivemer(const Expectation *expectation, Str seen, Weights *weights)
{
    enum { UNKNOWN_PAIR = 5 * BASE_OTHER + BASE_OTHER };
    Weights(*table)[3] = expectation->by_fivemer, before_start[3], *waiting = before_start;
    size_t second_code = 0, third_code = 0, last_base = BASE_OTHER, last_pair = UNKNOWN_PAIR;
    for (size_t column = 0; column < seen.len; column += 3) {
        const char *letters = seen.at + column;
        if (is_dotted_codon(letters)) {
            memset(weights + column, 0, 3 * sizeof *weights);
            continue;
        }
        size_t first = base_code(letters[0]), second = base_code(letters[1]);
        size_t third = base_code(letters[2]), codon = 25 * first + 5 * second + third;
        waiting[1] = table[second_code + first][1];
        waiting[2] = table[third_code + 5 * first + second][2];
        waiting = weights + column;
        waiting[0] = table[125 * last_pair + codon][0];
        second_code = 625 * last_base + 5 * codon;
        third_code = 25 * codon;
        last_pair = 5 * second + third;
        last_base = third;
    }
    waiting[1] = table[second_code + BASE_OTHER][1];
    waiting[2] = table[third_code + UNKNOWN_PAIR][2];
}

static void predict_germline(const Expectation *expectation, ShmScratch *scratch, Str germline,
                             Weights *weights)
{
    ShmSite *sites = xmalloc(germline.len, sizeof *sites);
    Changes *changes = xmalloc(germline.len, sizeof *changes);
    size_t count = shm_sites_of_sequence(germline, true, sites);
    site_changes(expectation->model, scratch, sites, count, expectation->symmetric, changes);
    for (size_t column = 0, site = 0; column < germline.len; column++) {
        unsigned place = column % 3, codon = codon_number(germline.at + column - place);
        weights[column] = is_gap(germline.at[column])
                              ? (Weights){{0}}
                              : weigh_changes(expectation->effects, &changes[site++], codon, place);
    }
    free(changes);
    free(sites);
}

/* The weights of a germline's columns, and then their decays. Both are slow, so they are kept. */
static const Weights *germline_weights(const Expectation *expectation, ExpectationScratch *scratch,
                                       Str germline)
{
    if (!scratch->model) {
        scratch->model = shm_scratch_new(expectation->model);
        scratch->decays = xcalloc(1, sizeof *scratch->decays);
    }
    if (scratch->kept_bytes > MAX_KEPT_BYTES) {
        dict_clear(&scratch->germlines);
        arena_reset(&scratch->kept);
        scratch->weights.len = scratch->kept_bytes = 0;
    }
    uint32_t number = dict_add(&scratch->germlines, germline);
    if (number == scratch->weights.len) {
        Weights *weights = arena_alloc(&scratch->kept, 2 * germline.len, sizeof *weights);
        vec_push(&scratch->weights, weights);
        scratch->kept_bytes += 2 * germline.len * sizeof *weights;
        if (expectation->by_fivemer)
            expect_by_fivemer(expectation, germline, weights);
        else
            predict_germline(expectation, scratch->model, germline, weights);
        saturation_decays((Saturation){expectation->changes, expectation->effects}, scratch->decays,
                          germline, weights, weights + germline.len);
    }
    return scratch->weights.at[number];
}

const Weights *expect_columns(const Expectation *expectation, ExpectationScratch *scratch,
                              Str germline, Str seen, Weights *weights)
{
    const Weights *whole = germline_weights(expectation, scratch, germline);
    if (expectation->by_fivemer) {
        expect_by_fivemer(expectation, seen, weights);
    } else {
        memcpy(weights, whole, seen.len * sizeof *weights);
        for (size_t column = 0; column < seen.len; column += 3)
            if (codon_number(seen.at + column) == NO_CODON)
                memset(weights + column, 0, 3 * sizeof *weights);
    }
    return whole + germline.len;
}
