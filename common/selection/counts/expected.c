#include "selection/counts/expected.h"

#include <float.h>

/* A cache that has outgrown these, about 3 MB each, starts again. */
enum { MAX_KEPT_COLUMNS = 80000, MAX_KEPT_CODONS = 1 << 14 };

/* A codon of dots is an IMGT position that the gene lacks. Contexts run across it. */
enum { UNKNOWN_CODON = BASE_OTHER * (25 + 5 + 1), DOTTED_CODON };
enum { UNKNOWN_FIVEMER = TARGETING_CONTEXTS - 1 };

/* 1 for the effect that a change is counted as, if any. */
static Weights count_of(Effect effect)
{
    return (Weights){effect == EFFECT_REPLACEMENT, effect == EFFECT_SILENT};
}

static Weights weigh_changes(const ColumnFacts *facts, const BaseRates *changes)
{
    Weights weights = {0};
    for (unsigned base = 0; base < 4; base++)
        weights += changes->to[base] * count_of(facts->effects[base]);
    return weights;
}

void expectation_init(Expectation *expectation, ChangeRates *rates, const Effects *effects)
{
    expectation->rates = rates;
    expectation->wide = !rates->model->fivemers;
    const Targeting *hot_spots = targeting_table(LOCUS_ANY);
    double means[BASE_OTHER + 1] = {0};
    for (unsigned code = 0; code < TARGETING_CONTEXTS; code++)
        means[code / 25 % 5] += logf(hot_spots[code].mutability) * 5.0 / TARGETING_CONTEXTS;
    for (unsigned code = 0; code < TARGETING_CONTEXTS; code++) {
        ShmSite site = shm_site_of_fivemer(code);
        const BaseRates *changes = &rates->by_fivemer[code];
        double heat = logf(hot_spots[code].mutability) - means[site.bases[SHM_FLANK]];
        for (unsigned place = 0; place < 3; place++) {
            unsigned codon = codon_of_codes(site.bases + SHM_FLANK - place);
            ColumnFacts *facts = &expectation->facts[code][place];
            *facts = (ColumnFacts){(int16_t)lrint(HEAT_UNIT * heat), {[BASE_OTHER] = EFFECT_NONE}};
            for (unsigned base = 0; base < 4; base++) {
                facts->effects[base] =
                    codon == NO_CODON ? EFFECT_NONE : effect_of_base(effects, codon, place, base);
                if (facts->effects[base] != EFFECT_STOP)
                    expectation->viable[code][place].to[base] = changes->to[base];
            }
            expectation->weights[code][place] = weigh_changes(facts, changes);
        }
    }
}

/* `counts` is what each base at the site would count as, and `present` the base that is there. */
static inline Weights gain_of(const BaseRates *changes, const Weights *counts, unsigned present)
{
    Weights gain = {0};
    for (unsigned base = 0; base < 4; base++)
        gain += changes->to[base] * (counts[base] - counts[present]);
    return gain;
}

/* How fast the mutations that can be seen at a site dry up as the sequence mutates.
 *
 * BASELINe expects every mutation to fall as the first would. But a site that changes twice is
 * counted once, or not at all if it changes back, and a change rewrites its neighbours' 5-mers,
 * which mostly spoils hot spots. CDR replacements lie in hot spots more than silent changes do, so
 * they fall behind, which passes for negative selection.
 *
 * Let gain(s) be the rate at which a site's count of one effect grows in the sequence s. From the
 * germline g the expected count after a time t is, to second order,
 *
 *     t gain(g) (1 - decay t / 2),   decay = sum of w (1 - gain(g') / gain(g)),
 *
 * over the single changes g' within two bases of the site, each of rate w. The result is in units
 * of the site's own rate, so that it follows a wider model's hot and cold stretches. `site` points
 * among base codes, with four on each side, and is at `place` (0 to 2) of a known codon. */
static Weights saturation_decay(const Expectation *expectation, const uint8_t *site, unsigned place)
{
    Weights counts[4], lost = {0}, decay = {0};
    size_t fivemer = fivemer_around(site), digit = TARGETING_CONTEXTS / 5;
    for (unsigned base = 0; base < 4; base++)
        counts[base] = count_of(expectation->facts[fivemer][place].effects[base]);
    Weights first = gain_of(&expectation->viable[fivemer][place], counts, *site);
    for (int at = -2; at <= 2; at++, digit /= 5) {
        const BaseRates *changes =
            &expectation->viable[fivemer_around(site + at)][((int)place + 3 + at) % 3];
        size_t others = fivemer - site[at] * digit;
        for (unsigned base = 0; base < 4; base++) {
            const BaseRates *after = &expectation->viable[others + base * digit][place];
            lost += changes->to[base] * (first - gain_of(after, counts, at == 0 ? base : *site));
        }
    }
    for (int effect = 0; effect < COUNTED_EFFECTS; effect++)
        if (first[effect] > 0)
            decay[effect] = lost[effect] / first[effect] / weights_total(first);
    return decay;
}

static inline Expected expected_plus(Expected one, Expected other)
{
    return (Expected){one.weight + other.weight, one.loss + other.loss};
}

static inline Expected expected_between(const Ancestor *ancestor, size_t start, size_t end)
{
    const Expected *before = ancestor->before;
    return (Expected){before[end].weight - before[start].weight,
                      before[end].loss - before[start].loss};
}

/* Bits of `unread` turn its letters into N. */
static inline uint8_t codon_code(const char *letters, unsigned unread)
{
    unsigned code = 0;
    for (unsigned place = 0; place < 3; place++)
        code = 5 * code + MAX(base_code(letters[place]), (unread >> place & 1) * BASE_OTHER);
    return (uint8_t)code;
}

/* The 5-mers of a codon's three bases, from its code and its neighbours'. */
static inline void codon_fivemers(unsigned before, unsigned own, unsigned after, uint16_t *fivemers)
{
    fivemers[0] = (uint16_t)(before % 25 * 125 + own);
    fivemers[1] = (uint16_t)(before % 5 * 625 + own * 5 + after / 25);
    fivemers[2] = (uint16_t)(own * 25 + after / 5);
}

void ancestor_cache_free(AncestorCache *cache)
{
    shm_scratch_free(&cache->model);
    dict_free(&cache->contexts);
    dict_free(&cache->germlines);
    vec_free(&cache->by_context);
    vec_free(&cache->by_germline);
    arena_free(&cache->kept);
    arena_free(&cache->parent_room);
}

/* All that a codon's rates depend on. Germlines have most of these in common. */
typedef struct {
    uint8_t bases[SHM_FLANK + 3 + SHM_FLANK];
    uint8_t number; /* in IMGT's V region, or 0 */
} CodonContext;

struct CodonRates {
    Expected at[3];
    float scales[3];
};

static struct CodonRates predict_codon(const Expectation *expectation, ShmScratch *scratch,
                                       const CodonContext *context)
{
    ShmSite sites[3];
    for (unsigned place = 0; place < 3; place++) {
        memcpy(sites[place].bases, context->bases + place, SHM_CONTEXT);
        sites[place].imgt_position =
            (uint16_t)(context->number ? 3 * context->number - 2 + place : 0);
    }
    BaseRates changes[3];
    site_changes(expectation->rates, scratch, sites, 3, changes);
    const uint8_t *bases = context->bases + SHM_FLANK;
    struct CodonRates rates;
    for (unsigned place = 0; place < 3; place++) {
        size_t fivemer = fivemer_around(bases + place);
        Weights weight = weigh_changes(&expectation->facts[fivemer][place], &changes[place]);
        Weights decay = saturation_decay(expectation, bases + place, place);
        rates.at[place] = (Expected){weight, decay * (weight * weights_total(weight))};
        rates.scales[place] = (float)site_scale(expectation->rates, fivemer, &changes[place]);
    }
    return rates;
}

/* `bases` are the codes of a known codon, with SHM_FLANK more on each side. */
static const struct CodonRates *codon_rates(const Expectation *expectation, AncestorCache *cache,
                                            const uint8_t *bases, size_t column)
{
    enum { BEYOND_DECAY = SHM_FLANK - 4 }; /* the bases that saturation_decay() does not read */
    CodonContext context = {.number = column < IMGT_FWR3_END ? (uint8_t)(column / 3 + 1) : 0};
    memcpy(context.bases, bases - SHM_FLANK, sizeof context.bases);
    if (!expectation->wide) {
        memset(context.bases, BASE_OTHER, BEYOND_DECAY);
        memset(context.bases + sizeof context.bases - BEYOND_DECAY, BASE_OTHER, BEYOND_DECAY);
        context.number = 0;
    }
    if (cache->by_context.len == MAX_KEPT_CODONS) {
        dict_clear(&cache->contexts);
        cache->by_context.len = 0;
    }
    uint32_t number = dict_add(&cache->contexts, (Str){(const char *)&context, sizeof context});
    if (number == cache->by_context.len)
        vec_push(&cache->by_context, predict_codon(expectation, &cache->model, &context));
    return &cache->by_context.at[number];
}

/* A dot outside a whole codon of them is an unknown base. */
static inline uint8_t codon_or_dots(const char *letters)
{
    return memcmp(letters, "...", 3) == 0 ? DOTTED_CODON : codon_code(letters, 0);
}

static Ancestor ancestor_new(AncestorCache *cache, Arena *arena, Str letters)
{
    Ancestor ancestor = {++cache->made, str_keep(arena, letters),
                         arena_alloc(arena, letters.len / 3, 1),
                         arena_alloc(arena, letters.len, sizeof(ColumnFacts)),
                         arena_alloc(arena, letters.len + 1, sizeof(Expected))};
    ancestor.before[0] = (Expected){0};
    return ancestor;
}

/* Adds a column to the sums, or with a `sign` of -1 takes it away. Mutations fall by the columns'
 * weights, and read errors alike on every column that has one. */
static inline void sum_heat(Ancestor *ancestor, size_t column, Weights weights, float sign)
{
    float heat = ancestor->columns[column].heat;
    for (Effect effect = 0; effect < (Effect)COUNTED_EFFECTS; effect++) {
        float weight = (float)weights[effect], open = weight > 0 ? 1.0F : 0.0F;
        ancestor->heat_sums[kind_of(column, effect)] +=
            sign * (HeatSums){weight, weight * heat, open, open * heat};
    }
}

static void average_heat(Ancestor *ancestor)
{
    float gap = 0, columns = 0;
    for (size_t kind = 0; kind < MUTATION_KINDS; kind++) {
        HeatSums sums = ancestor->heat_sums[kind];
        float mean = sums[SUM_OF_COLUMNS] > 0 && sums[SUM_OF_WEIGHT] > 0
                         ? sums[SUM_OF_WEIGHTED_HEAT] / sums[SUM_OF_WEIGHT]
                         : 0;
        ancestor->mutation_heat[kind] = (int)lrintf(mean);
        gap += mean * sums[SUM_OF_COLUMNS] - sums[SUM_OF_HEAT];
        columns += sums[SUM_OF_COLUMNS];
    }
    ancestor->per_heat_gap = 1 / MAX(gap / MAX(columns, 1), SELECTION.least_heat_gap * HEAT_UNIT);
}

static void expect_of_germline(const Expectation *expectation, AncestorCache *cache,
                               Ancestor *germline)
{
    static const struct CodonRates NOTHING = {.scales = {1, 1, 1}};
    Str letters = germline->letters;
    uint8_t padded[SHM_FLANK + MAX_ALIGNED_COLUMNS + SHM_FLANK], *bases = padded + SHM_FLANK;
    size_t count = 0;
    germline->fivemers = arena_alloc(&cache->kept, letters.len, sizeof(uint16_t));
    germline->scales = arena_alloc(&cache->kept, letters.len, sizeof(float));
    for (size_t column = 0; column < letters.len; column += 3)
        germline->codons[column / 3] = codon_or_dots(letters.at + column);
    for (size_t column = 0; column < letters.len; column++) {
        bases[count] = (uint8_t)base_code(letters.at[column]);
        count += germline->codons[column / 3] != DOTTED_CODON;
    }
    memset(padded, BASE_OTHER, SHM_FLANK);
    memset(bases + count, BASE_OTHER, SHM_FLANK);
    for (size_t column = 0; column < letters.len; column += 3) {
        bool present = germline->codons[column / 3] != DOTTED_CODON;
        const struct CodonRates *rates = present && codon_of_codes(bases) != NO_CODON
                                             ? codon_rates(expectation, cache, bases, column)
                                             : &NOTHING;
        for (size_t place = 0, at = column; place < 3; place++, at++) {
            germline->before[at + 1] = expected_plus(germline->before[at], rates->at[place]);
            germline->scales[at] = rates->scales[place];
            germline->fivemers[at] =
                present ? (uint16_t)fivemer_around(bases + place) : UNKNOWN_FIVEMER;
            germline->columns[at] = expectation->facts[germline->fivemers[at]][place];
            sum_heat(germline, at, rates->at[place].weight, 1);
        }
        bases += present ? 3 : 0;
    }
    average_heat(germline);
}

/* The nearest codon on one side that is not dots, or else the last on that side. */
static inline size_t next_codon(const Ancestor *ancestor, size_t codon, int step)
{
    for (size_t next = codon + (size_t)step; next < ancestor->letters.len / 3; next += (size_t)step)
        if (ancestor->codons[codon = next] != DOTTED_CODON)
            break;
    return codon;
}

static inline unsigned neighbour_of(const Ancestor *ancestor, size_t codon, int step)
{
    size_t next = next_codon(ancestor, codon, step);
    return next == codon ? UNKNOWN_CODON : MIN(ancestor->codons[next], UNKNOWN_CODON);
}

/* A site with a new 5-mer is taken to decay at its own rate, as if its neighbours stood still. */
static void expect_of_codon(const Expectation *expectation, const Ancestor *germline,
                            Ancestor *parent, size_t codon)
{
    uint16_t fivemers[3] = {UNKNOWN_FIVEMER, UNKNOWN_FIVEMER, UNKNOWN_FIVEMER};
    if (parent->codons[codon] != DOTTED_CODON)
        codon_fivemers(neighbour_of(parent, codon, -1), parent->codons[codon],
                       neighbour_of(parent, codon, 1), fivemers);
    for (size_t place = 0, column = 3 * codon; place < 3; place++, column++) {
        Expected own = expected_between(germline, column, column + 1);
        if (fivemers[place] != germline->fivemers[column]) {
            sum_heat(parent, column, own.weight, -1);
            parent->columns[column] = expectation->facts[fivemers[place]][place];
            own.weight =
                (double)germline->scales[column] * expectation->weights[fivemers[place]][place];
            own.loss = own.weight * weights_total(own.weight);
            sum_heat(parent, column, own.weight, 1);
        }
        parent->before[column + 1] = expected_plus(parent->before[column], own);
    }
}

/* Carries the parent's sums on over columns where it is as the germline. */
static void expect_as_germline(const Ancestor *germline, Ancestor *parent, size_t start, size_t end)
{
    const Expected *theirs = germline->before, from = theirs[start], ours = parent->before[start];
    for (Expected *sum = parent->before + start; start++ < end;)
        *++sum = expected_plus(
            ours, (Expected){theirs[start].weight - from.weight, theirs[start].loss - from.loss});
}

/* Only the codons that have changed, and their neighbours, are worked out anew. */
static void expect_of_parent(const Expectation *expectation, const Ancestor *germline,
                             Ancestor *parent)
{
    size_t width = parent->letters.len, count = 0, done = 0;
    memcpy(parent->heat_sums, germline->heat_sums, sizeof parent->heat_sums);
    memcpy(parent->columns, germline->columns, width * sizeof *parent->columns);
    memcpy(parent->codons, germline->codons, width / 3);
    ColumnBlock blocks[MAX_BLOCKS];
    KERNEL_CALL(compare_columns)(parent->letters.at, germline->letters.at, width, blocks);
    uint16_t changed[MAX_ALIGNED_COLUMNS];
    for (size_t block = 0; block < blocks_for(width); block++) {
        for (uint64_t bits = blocks[block].differ; bits; bits &= bits - 1) {
            size_t codon = (block * BLOCK_COLUMNS + (size_t)__builtin_ctzll(bits)) / 3;
            parent->codons[codon] = codon_or_dots(parent->letters.at + 3 * codon);
            changed[count++] = (uint16_t)codon;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (changed[i] + 1U < done)
            continue;
        size_t first = next_codon(parent, changed[i], -1), last = next_codon(parent, changed[i], 1);
        expect_as_germline(germline, parent, 3 * done, 3 * first);
        for (done = MAX(done, first); done <= last; done++)
            expect_of_codon(expectation, germline, parent, done);
    }
    expect_as_germline(germline, parent, 3 * done, width);
    average_heat(parent);
}

static const Ancestor *find_germline(const Expectation *expectation, AncestorCache *cache,
                                     Str letters)
{
    if (cache->by_germline.len &&
        str_equal(letters, cache->by_germline.at[cache->last_germline].letters))
        return &cache->by_germline.at[cache->last_germline];
    if (cache->kept_columns > MAX_KEPT_COLUMNS) {
        dict_clear(&cache->germlines);
        arena_reset(&cache->kept);
        cache->by_germline.len = cache->kept_columns = 0;
    }
    uint32_t number = cache->last_germline = dict_add(&cache->germlines, letters);
    if (number == cache->by_germline.len) {
        Ancestor germline = ancestor_new(cache, &cache->kept, letters);
        expect_of_germline(expectation, cache, &germline);
        vec_push(&cache->by_germline, germline);
        cache->kept_columns += letters.len;
    }
    return &cache->by_germline.at[number];
}

const Ancestor *ancestor_of(const Expectation *expectation, AncestorCache *cache, Str germline,
                            Str parent)
{
    const Ancestor *root = find_germline(expectation, cache, germline);
    if (parent.at == germline.at || str_equal(parent, germline))
        return root;
    if (cache->parent_germline != root->serial || !str_equal(parent, cache->parent.letters)) {
        arena_reset(&cache->parent_room);
        cache->parent = ancestor_new(cache, &cache->parent_room, parent);
        cache->parent_germline = root->serial;
        expect_of_parent(expectation, root, &cache->parent);
    }
    return &cache->parent;
}

/* One read's columns, which are summed from left to right. */
typedef struct {
    const Expectation *expectation;
    const Ancestor *ancestor;
    const uint64_t *unread;
    const RegionStretch *stretch;
    Expected *sums;
} CoverageWalk;

/* A bit for each of the codon's columns. */
static inline unsigned unread_in_codon(const CoverageWalk *walk, size_t column)
{
    uint64_t bits = walk->unread[column / 64] >> column % 64;
    if (column % 64 > 64 - 3)
        bits |= walk->unread[column / 64 + 1] << (64 - column % 64);
    return bits & 7;
}

/* The first column from `column` on that is unread, or else read; or the end. */
static size_t next_column(const CoverageWalk *walk, size_t column, bool unread)
{
    size_t end = walk->ancestor->letters.len;
    for (; column < end; column += 64 - column % 64) {
        uint64_t bits = walk->unread[column / 64];
        bits = (unread ? bits : ~bits) >> column % 64;
        if (bits)
            return MIN(column + (size_t)__builtin_ctzll(bits), end);
    }
    return end;
}

static Expected *sum_at(CoverageWalk *walk, size_t column)
{
    while (walk->stretch->end <= column)
        walk->stretch++;
    return &walk->sums[walk->stretch->region];
}

static void add_columns(CoverageWalk *walk, size_t start, size_t end)
{
    while (start < end) {
        Expected *sum = sum_at(walk, start);
        size_t stop = MIN(end, (size_t)walk->stretch->end);
        *sum = expected_plus(*sum, expected_between(walk->ancestor, start, stop));
        start = stop;
    }
}

/* The nearest codon that is not dots, going by `step` from `column`, as three digits of base 5. */
static inline unsigned seen_codon(const CoverageWalk *walk, size_t column, int step)
{
    Str letters = walk->ancestor->letters;
    for (; column < letters.len; column += (size_t)step) {
        unsigned unread = unread_in_codon(walk, column);
        if (unread)
            return codon_code(letters.at + column, unread);
        if (walk->ancestor->codons[column / 3] != DOTTED_CODON)
            return walk->ancestor->codons[column / 3];
    }
    return UNKNOWN_CODON;
}

/* A codon whose 5-mers may reach unread columns. It keeps the ancestor's decays. */
static void add_edge_codon(CoverageWalk *walk, size_t column)
{
    uint16_t fivemers[3];
    codon_fivemers(seen_codon(walk, column - 3, -3), walk->ancestor->codons[column / 3],
                   seen_codon(walk, column + 3, 3), fivemers);
    for (size_t place = 0; place < 3; place++, column++) {
        Expected whole = expected_between(walk->ancestor, column, column + 1);
        Weights decay = whole.loss / (whole.weight + DBL_MIN); /* 0 / 0 is 0 */
        Weights weight = walk->expectation->weights[fivemers[place]][place];
        Expected *sum = sum_at(walk, column);
        *sum = expected_plus(*sum, (Expected){weight, weight * decay});
    }
}

/* Whole codons that are read, between unread ones or the ends. */
static void add_run(CoverageWalk *walk, size_t start, size_t end)
{
    const uint8_t *codons = walk->ancestor->codons;
    bool cut_start = !walk->expectation->wide && start > 0;
    bool cut_end = !walk->expectation->wide && end < walk->ancestor->letters.len;
    while (start < end && codons[start / 3] == DOTTED_CODON)
        start += 3;
    while (start < end && codons[end / 3 - 1] == DOTTED_CODON)
        end -= 3;
    if (cut_start && start < end) {
        add_edge_codon(walk, start);
        start += 3;
    }
    add_columns(walk, start, cut_end && start < end ? end - 3 : end);
    if (cut_end && start < end)
        add_edge_codon(walk, end - 3);
}

void expect_regions(const Expectation *expectation, const Ancestor *ancestor,
                    const uint64_t *unread, const RegionStretch *stretches, Expected *sums)
{
    CoverageWalk walk = {expectation, ancestor, unread, stretches, sums};
    for (size_t start = 0; start < ancestor->letters.len;) {
        size_t stop = next_column(&walk, start, true);
        add_run(&walk, start, stop / 3 * 3);
        start = (next_column(&walk, stop, false) + 2) / 3 * 3;
    }
}
