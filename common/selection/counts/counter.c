#include "selection/counts/counter.h"

/* Regions' worth of shares, which stay in the processor's cache, and the fewest that are kept. */
enum { MAX_KEPT_SHARES = 1 << 12, MIN_KEPT = 128 };

MutationCounter *counter_new(Regions *regions, CountSettings settings)
{
    static const Str STRAND_NAMES[] = {{"c", 1}, {"g", 1}};
    MutationCounter *counter = xcalloc(1, sizeof *counter);
    counter->settings = settings;
    counter->regions = regions;
    counter->names = settings.strand_bias ? STRAND_NAMES : counter->regions->names.keys.at;
    counter->n_regions =
        settings.strand_bias ? COUNT_OF(STRAND_NAMES) : counter->regions->names.keys.len;
    effects_init(&counter->effects, settings.classes);
    size_t models = settings.observed_only ? 0 : settings.all_built_in ? SHM_BUILT_IN_MODELS : 1;
    for (size_t i = 0; i < models; i++)
        expectation_init(&counter->expectations[i],
                         rates_open(i ? SHM_BUILT_IN[i] : settings.model, settings.strand_bias),
                         &counter->effects);
    return counter;
}

void counter_free(MutationCounter *counter)
{
    for (size_t i = 0; i < SHM_BUILT_IN_MODELS; i++)
        rates_close(counter->expectations[i].rates);
    regions_free(counter->regions);
    free(counter);
}

void counting_free(ReadCounts *counting)
{
    for (size_t i = 0; i < SHM_BUILT_IN_MODELS; i++)
        ancestor_cache_free(&counting->ancestors[i]);
    for (size_t i = 0; i < COUNT_OF(counting->padded); i++) {
        buf_free(&counting->uninserted[i]);
        buf_free(&counting->padded[i]);
    }
    dict_free(&counting->coverages);
    vec_free(&counting->by_coverage);
    arena_free(&counting->kept);
}

/* One read's columns. */
typedef struct {
    const MutationCounter *counter;
    const Expectation *expectation;
    const char *read, *parent; /* the parent, which may be the germline, is padded to `width` */
    const Ancestor *ancestor;  /* the parent's expectation, or NULL */
    size_t width;              /* whole codons */
    size_t shared;             /* of those, the columns that both sequences reach */
    size_t cdr3_end;
} ComparedColumns;

/* n_regions stands for none. */
static inline size_t region_of(const ComparedColumns *layout, size_t column)
{
    const MutationCounter *counter = layout->counter;
    size_t region = region_at(counter->regions, column, layout->cdr3_end);
    if (!counter->settings.strand_bias)
        return region;
    char base = layout->parent[column];
    return region == counter->regions->names.keys.len ? 2 : base == 'C' ? 0 : base == 'G' ? 1 : 2;
}

/* A column up to which the region stays that of `column`. */
static size_t stretch_end(const ComparedColumns *layout, size_t column)
{
    const Regions *regions = layout->counter->regions;
    if (layout->counter->settings.strand_bias)
        return column + 1;
    size_t end = regions->stretch_end[column];
    if (regions->full_length && column < layout->cdr3_end)
        end = MIN(end, column < regions->fixed_columns ? regions->fixed_columns : layout->cdr3_end);
    return MIN(end, layout->width);
}

/* The junction's length without its inserted bases. */
static size_t junction_columns(Aligned pair)
{
    size_t column = 0, inserted = 0, end = IMGT_JUNCTION_OFFSET + pair.junction_length;
    for (size_t i = 0; i < pair.germline.len && column + inserted < end; i++) {
        if (pair.germline.at[i] != '-')
            column++;
        else
            inserted += column > IMGT_JUNCTION_OFFSET;
    }
    return pair.junction_length - inserted;
}

/* Each changed base is judged alone, in the parent's codon. */
static void observe(const ComparedColumns *layout, ReadCounts *counting)
{
    size_t n_regions = layout->counter->n_regions;
    const Ancestor *ancestor = layout->ancestor;
    const Effects *effects = &layout->counter->effects;
    memset(counting->counts, 0, (n_regions + 1) * sizeof *counting->counts);
    int mutations = 0, coldness = 0;
    for (size_t block = 0; block < blocks_for(layout->shared); block++) {
        const ColumnBlock *columns = &counting->blocks[block];
        for (uint64_t bits = columns->differ & ~columns->blank; bits; bits &= bits - 1) {
            size_t column = block * BLOCK_COLUMNS + (size_t)__builtin_ctzll(bits);
            if (column >= layout->shared)
                break;
            const char *codon = layout->parent + column / 3 * 3;
            unsigned base = base_code(layout->read[column]);
            Effect effect = EFFECT_NONE;
            if (ancestor)
                effect = ancestor->columns[column].effects[base];
            else if (base != BASE_OTHER && codon_number(codon) != NO_CODON)
                effect = effect_of_base(effects, codon_number(codon), column % 3, base);
            if (effect == EFFECT_NONE) /* the letters may tell more, as IUPAC codes do */
                effect = effect_of_letter(effects, codon, column % 3, layout->read[column]);
            size_t region = region_of(layout, column);
            if (effect >= (Effect)COUNTED_EFFECTS || region == n_regions)
                continue;
            counting->counts[region].observed[effect]++;
            mutations++;
            if (ancestor)
                coldness += ancestor->mutation_heat[kind_of(column, effect)] -
                            ancestor->columns[column].heat;
        }
    }
    counting->mutations = mutations;
    counting->error_score = (ancestor ? coldness * ancestor->per_heat_gap : 0) -
                            SELECTION.score_per_mutation * mutations * (mutations - 1);
}

/* Without branches, so that the loop over columns becomes vector code. */
static inline uint8_t is_read(char letter)
{
    return (letter != 'N') & (letter != '.') & (letter != '-');
}

static void count_positions(const ComparedColumns *layout, ReadCounts *counting)
{
    counting->positions = 0;
    /* As in SHazaM, FWR4 ends with its last whole codon. */
    size_t whole =
        layout->shared - (layout->counter->regions->full_length ? layout->shared % 3 : 0);
    for (size_t start = 0, end = 0; start < whole; start = end) {
        end = MIN(stretch_end(layout, start), whole);
        uint16_t positions = 0;
        for (size_t column = start; column < end; column++)
            positions += is_read(layout->read[column]) & is_read(layout->parent[column]);
        size_t region = region_of(layout, start);
        counting->counts[region].positions += positions;
        counting->positions += region < layout->counter->n_regions ? positions : 0;
    }
}

/* Marks the columns where the read has no base to show a mutation. */
static void mark_unread(const ComparedColumns *layout, const ColumnBlock *blocks, uint64_t *unread)
{
    for (size_t block = 0; block < blocks_for(layout->width); block++) {
        size_t start = block * BLOCK_COLUMNS;
        unread[block] =
            start < layout->shared ? blocks[block].differ & ~blocks[block].read_base : 0;
        if (layout->shared < start + BLOCK_COLUMNS)
            unread[block] |= ~UINT64_C(0) << (layout->shared - MIN(start, layout->shared));
    }
}

static void list_stretches(const ComparedColumns *layout, RegionStretch *stretches)
{
    const MutationCounter *counter = layout->counter;
    if (stretches->end && !counter->regions->full_length && !counter->settings.strand_bias)
        return; /* they are the same for every read */
    for (size_t column = 0; column < layout->width; column = stretches++->end)
        *stretches = (RegionStretch){(uint16_t)stretch_end(layout, column),
                                     (uint16_t)region_of(layout, column)};
}

/* Most reads share their germline and their coverage with an earlier one, so answers are kept. */
static Shares *expect(const ComparedColumns *layout, size_t model, ReadCounts *counting)
{
    size_t n_regions = layout->counter->n_regions;
    if (counting->by_coverage.len > MAX_KEPT_SHARES / n_regions + MIN_KEPT) {
        dict_clear(&counting->coverages);
        arena_reset(&counting->kept);
        counting->by_coverage.len = 0;
    }
    struct {
        uint64_t ancestor, cdr3_end, unread[MAX_BLOCKS];
    } key;
    key.ancestor = layout->ancestor->serial * SHM_BUILT_IN_MODELS + model;
    key.cdr3_end = layout->cdr3_end;
    mark_unread(layout, counting->blocks, key.unread);
    const char *start = (const char *)&key;
    const char *end = (const char *)(key.unread + blocks_for(layout->width));

    uint32_t number = dict_add(&counting->coverages, (Str){start, (size_t)(end - start)});
    if (number == counting->by_coverage.len) {
        list_stretches(layout, counting->stretches);
        Shares shares = {arena_alloc(&counting->kept, n_regions + 1, sizeof(Expected))};
        memset(shares.sums, 0, (n_regions + 1) * sizeof(Expected));
        expect_regions(layout->expectation, layout->ancestor, key.unread, counting->stretches,
                       shares.sums);
        Weights total = {0};
        for (size_t region = 0; region < n_regions; region++)
            total += shares.sums[region].weight;
        shares.total = weights_total(total);
        vec_push(&counting->by_coverage, shares);
    }
    return &counting->by_coverage.at[number];
}

/* Cut to `width`, or copied to `room` and filled up with N. */
static Str padded_to(Str letters, size_t width, Buf *room)
{
    if (letters.len >= width)
        return (Str){letters.at, width};
    room->len = 0;
    buf_str(room, letters);
    buf_fill(room, 'N', width - letters.len);
    return buf_view(room);
}

static const char *lay_out(ComparedColumns *layout, ReadCounts *counting, Aligned pair)
{
    const Regions *regions = layout->counter->regions;
    layout->width = regions->fixed_columns;
    if (regions->full_length) {
        if (pair.junction_length == 0)
            return "no junction, which full-length regions need";
        if (pair.read.len != pair.parent.len)
            return "read and germline differ in length; pipe the table through vdjalign";
        if (pair.read.len > MAX_ALIGNED_COLUMNS)
            return "the alignment has over 3000 columns";
        layout->width = (pair.read.len + 2) / 3 * 3;
        layout->cdr3_end = cdr3_end_of(pair.read, pair.junction_length);
    }
    layout->shared = MIN(MIN(pair.read.len, pair.parent.len), layout->width);
    layout->read = pair.read.at;
    layout->parent = padded_to(pair.parent, layout->width, &counting->padded[1]).at;
    return NULL;
}

/* Without the inserted columns, and with the germline as the parent if there is no other. */
static Aligned in_imgt_columns(Aligned pair, ReadCounts *counting)
{
    if (pair.junction_length && str_find(pair.germline, '-') < pair.germline.len)
        pair.junction_length = junction_columns(pair);
    Str germline = pair.germline;
    gapped_drop_insertions(&pair.read, &pair.germline, &counting->uninserted[0]);
    if (pair.parent.len)
        gapped_drop_insertions(&pair.parent, &germline, &counting->uninserted[1]);
    else
        pair.parent = pair.germline;
    return pair;
}

const char *count_mutations(const MutationCounter *counter, ReadCounts *counting, Aligned pair)
{
    pair = in_imgt_columns(pair, counting);
    ComparedColumns layout = {counter, &counter->expectations[pair.model]};
    const char *problem = lay_out(&layout, counting, pair);
    size_t compared = MIN(MIN(pair.read.len, pair.parent.len), MAX(layout.width, IMGT_FWR3_END));
    KERNEL_CALL(compare_columns)(pair.read.at, pair.parent.at, compared, counting->blocks);
    GappedFault fault = gapped_check_blocks(str_slice(pair.read, 0, pair.parent.len), pair.germline,
                                            counting->blocks);
    problem = fault != GAPPED_OK ? gapped_fault_text(fault) : problem;
    if (problem)
        return problem;

    if (layout.expectation->rates) {
        layout.ancestor = ancestor_of(layout.expectation, &counting->ancestors[pair.model],
                                      padded_to(pair.germline, layout.width, &counting->padded[0]),
                                      (Str){layout.parent, layout.width});
        counting->shares = expect(&layout, pair.model, counting);
        if (counting->shares->total == 0)
            return "the read covers no whole codon of the regions";
    }
    observe(&layout, counting);
    if (counter->settings.positions)
        count_positions(&layout, counting);
    return NULL;
}
