#include "selection/expected.h"

enum { MAX_KEPT_BYTES = 8 << 20 };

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
    if (!shm_model_fivemers(model))
        return expectation;
    expectation.by_fivemer = xcalloc(SHM_FIVEMER_CODES, sizeof *expectation.by_fivemer);
    ShmScratch *scratch = shm_scratch_new(model);
    for (unsigned code = 0; code < SHM_FIVEMER_CODES; code++) {
        char letters[5];
        for (unsigned i = 5, rest = code; i-- > 0; rest /= 5)
            letters[i] = BASE_LETTERS[rest % 5];
        ShmSite site = shm_site_of_kmer((Str){letters, 5}, 0);
        Changes changes;
        site_changes(model, scratch, &site, 1, symmetric, &changes);
        for (unsigned place = 0; place < 3; place++)
            expectation.by_fivemer[code][place] =
                weigh_changes(effects, &changes, codon_number(letters + 2 - place), place);
    }
    shm_scratch_free(scratch);
    return expectation;
}

void expectation_free(Expectation *expectation)
{
    free(expectation->by_fivemer);
}

void expectation_scratch_free(ExpectationScratch *scratch)
{
    shm_scratch_free(scratch->model);
    dict_free(&scratch->germlines);
    vec_free(&scratch->weights);
    arena_free(&scratch->kept);
}

/* Contexts run across whole codons of dots; any other dot is an unknown base. */
static void expect_by_fivemer(const Expectation *expectation, Str seen, Weights *weights)
{
    enum { UNKNOWN_PAIR = 5 * BASE_OTHER + BASE_OTHER };
    /* In base 5, for each codon that is there: all of it, its first two and its last two bases. */
    struct {
        uint8_t whole, head, tail, first, last;
        uint16_t column;
    } codons[MAX_COLUMNS / 3 + 2];
    size_t count = 0;
    codons[0].tail = UNKNOWN_PAIR;
    codons[0].last = BASE_OTHER;
    for (size_t column = 0; column < seen.len; column += 3) {
        const char *letters = seen.at + column;
        if (letters[0] == '.' && letters[1] == '.' && letters[2] == '.') {
            memset(weights + column, 0, 3 * sizeof *weights);
            continue;
        }
        unsigned first = base_code(letters[0]), second = base_code(letters[1]);
        unsigned third = base_code(letters[2]);
        count++;
        codons[count].whole = (uint8_t)(25 * first + 5 * second + third);
        codons[count].head = (uint8_t)(5 * first + second);
        codons[count].tail = (uint8_t)(5 * second + third);
        codons[count].first = (uint8_t)first;
        codons[count].last = (uint8_t)third;
        codons[count].column = (uint16_t)column;
    }
    codons[count + 1].head = UNKNOWN_PAIR;
    codons[count + 1].first = BASE_OTHER;
    Weights(*table)[3] = expectation->by_fivemer;
    for (size_t i = 1; i <= count; i++) {
        Weights *out = weights + codons[i].column;
        unsigned whole = codons[i].whole;
        out[0] = table[125 * codons[i - 1].tail + whole][0];
        out[1] = table[625 * codons[i - 1].last + 5 * whole + codons[i + 1].first][1];
        out[2] = table[25 * whole + codons[i + 1].head][2];
    }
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

/* Wider models are slow, so each germline's answer is kept. */
static const Weights *germline_weights(const Expectation *expectation, ExpectationScratch *scratch,
                                       Str germline)
{
    if (!scratch->model)
        scratch->model = shm_scratch_new(expectation->model);
    if (scratch->kept_bytes > MAX_KEPT_BYTES) {
        dict_clear(&scratch->germlines);
        arena_reset(&scratch->kept);
        scratch->weights.len = scratch->kept_bytes = 0;
    }
    uint32_t number = dict_add(&scratch->germlines, germline);
    if (number == scratch->weights.len) {
        vec_push(&scratch->weights, arena_alloc(&scratch->kept, germline.len, sizeof(Weights)));
        scratch->kept_bytes += germline.len * sizeof(Weights);
        predict_germline(expectation, scratch->model, germline, scratch->weights.at[number]);
    }
    return scratch->weights.at[number];
}

void expect_columns(const Expectation *expectation, ExpectationScratch *scratch, Str germline,
                    Str seen, Weights *weights)
{
    if (expectation->by_fivemer) {
        expect_by_fivemer(expectation, seen, weights);
        return;
    }
    memcpy(weights, germline_weights(expectation, scratch, germline), seen.len * sizeof *weights);
    for (size_t column = 0; column < seen.len; column += 3)
        if (codon_number(seen.at + column) == NO_CODON)
            memset(weights + column, 0, 3 * sizeof *weights);
}
