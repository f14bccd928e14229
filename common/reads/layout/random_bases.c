/* Finding the random bases of UMIs and spacers.
 *
 * A base is random if reads that share the bases beside it agree on it no more than chance has it.
 * Primers and genes fail that test however many kinds a library mixes. */
#include "reads/layout/sample.h"

#include "seq/bases.h"

/* Sizes: the columns that are looked at, and the bases of a context, whose table has 4^n rows. */
enum { COLUMNS = 72, LONGEST_CONTEXT = 4 };

/* Of the pairs of reads that have the same context, the share that have the same base. Below 0 if
 * there is no such pair. */
static double agreement_given(const SampledEnds *reads, int column, int context_start, int length)
{
    uint32_t counts[1 << 2 * LONGEST_CONTEXT][5] = {{0}};
    double pairs = 0, agreeing = 0;
    for (const SampledEnd *read = reads->at; read < reads->at + reads->len; read++) {
        uint64_t context = sampled_word(read, context_start, length);
        unsigned base = base_code(sampled_base(read, column));
        if (context != NO_WORD && base != BASE_OTHER) {
            pairs += counts[context][BASE_OTHER]++;
            agreeing += counts[context][base]++;
        }
    }
    return pairs == 0 ? -1 : agreeing / pairs;
}

static double agreement(const SampledEnds *reads, int column)
{
    int length = LONGEST_CONTEXT;
    while (length > 1 && reads->len * reads->len / 2 >> 2 * length < READS.least_pairs)
        length--;
    double before = agreement_given(reads, column, column - length, length);
    double after = agreement_given(reads, column, column + 1, length);
    return MAX(before, after);
}

static bool is_random(double agreement)
{
    return agreement >= 0 && agreement < READS.random_agreement;
}

/* Are the bases from that column on as predictable as a transcript's? */
static bool settles(const SampledEnds *reads, int column)
{
    double sum = 0;
    for (int i = 0; i < READS.columns_after; i++)
        sum += agreement(reads, column + i);
    return sum / READS.columns_after > READS.settled_agreement;
}

bool learn_random_bases(SampledEnds *reads, bool in_index, LayoutEnd *end)
{
    int runs[COLUMNS][2], n_runs = 0, explained = 0;
    for (int start = 0, stop;
         start <= explained + (int)READS.most_stagger + (in_index ? COLUMNS : 0) && start < COLUMNS;
         start = stop + 1) {
        for (stop = start; stop < COLUMNS && is_random(agreement(reads, stop));)
            stop++;
        if (stop - start < READS.least_run)
            continue;
        runs[n_runs][0] = start;
        runs[n_runs++][1] = explained = stop;
    }
    while (n_runs && !in_index && !settles(reads, runs[n_runs - 1][1]))
        n_runs--;

    explained = 0;
    for (int run = 0; run < n_runs; run++) {
        if (!layout_add_bases(end, PART_SPACER, (size_t)(runs[run][0] - explained)) ||
            !layout_add_bases(end, PART_UMI, (size_t)(runs[run][1] - runs[run][0])))
            break;
        explained = runs[run][1];
    }
    for (size_t i = 0; i < reads->len; i++)
        reads->at[i].cursor += explained;
    return explained > 0;
}

/* Does a repeat have the UMI of its junction's first read? */
static bool shares_umi(const ReadSample *sample, size_t repeat, LayoutEndName name,
                       const LayoutEnd *end)
{
    const SampledEnd *first = &sample->ends[name].at[sample->repeated.at[repeat]];
    return have_same_umi(end, (Str){sample->repeats[name].at[repeat].bases, SAMPLED_BASES},
                         (Str){first->bases, SAMPLED_BASES});
}

static size_t count_copies(const ReadSample *sample, LayoutEndName name, const LayoutEnd *end)
{
    size_t copies = 0;
    for (size_t i = 0; i < sample->repeated.len; i++)
        copies += shares_umi(sample, i, name, end);
    return copies;
}

/* Learns the random bases of `end` again, with the reads lined up on its staggered part `oligos`.
 * False unless they then reach those oligos. `moved` shares the oligos of `end`. */
static bool learn_behind_stagger(SampledEnds *reads, const LayoutEnd *end, const LayoutPart *oligos,
                                 LayoutEnd *moved)
{
    LayoutEnd before = *end;
    before.n_parts = (size_t)(oligos - end->parts);
    *moved = before;
    while (moved->n_parts && moved->parts[moved->n_parts - 1].kind != PART_OLIGOS)
        moved->n_parts--;
    size_t first = moved->n_parts, run_start = layout_reach(moved), run_end = layout_reach(&before);
    for (SampledEnd *read = reads->at; read < reads->at + reads->len; read++) {
        read->cursor = (int)run_end;
        OligoMatch match =
            sampled_match(read, oligos->oligos.at, oligos->oligos.len, oligos->stagger);
        read->cursor = (int)(run_start + match.start);
    }
    size_t rest = end->n_parts - before.n_parts;
    if (!learn_random_bases(reads, false, moved) || layout_reach(moved) != run_end ||
        moved->n_parts + rest > MAX_PARTS)
        return false;
    memcpy(moved->parts + moved->n_parts, oligos, rest * sizeof *oligos);
    moved->parts[moved->n_parts].shifted = moved->n_parts - first;
    moved->n_parts += rest;
    return true;
}

void place_stagger(ReadSample *sample, LayoutEndName name, LayoutEnd *end)
{
    const LayoutPart *part = end->parts, *stop = part + end->n_parts;
    while (part < stop && !part->stagger)
        part++;
    LayoutEnd moved;
    if (part == stop || end_umi_length(end) == 0 ||
        !learn_behind_stagger(&sample->ends[name], end, part, &moved))
        return;
    size_t copies = count_copies(sample, name, end);
    size_t moved_copies = count_copies(sample, name, &moved);
    if (moved_copies > copies || copies < READS.least_copies)
        *end = moved;
}

static void demote(LayoutEnd *end)
{
    for (size_t i = 0; i < end->n_parts; i++)
        end->parts[i].kind = end->parts[i].kind == PART_UMI ? PART_SPACER : end->parts[i].kind;
}

/* Reads with one junction and one UMI at the `marked` end are copies. Where the sample has too few,
 * the length decides. */
static bool is_spacer(const ReadSample *sample, const Layout *layout, LayoutEndName name,
                      LayoutEndName marked)
{
    size_t copies = 0, sharing = 0;
    for (size_t i = 0; i < sample->repeated.len; i++) {
        if (shares_umi(sample, i, marked, &layout->ends[marked])) {
            copies++;
            sharing += shares_umi(sample, i, name, &layout->ends[name]);
        }
    }
    if (copies >= READS.least_copies)
        return 2 * sharing < copies;
    return end_umi_length(&layout->ends[name]) < READS.least_umi &&
           end_umi_length(&layout->ends[marked]) >= READS.least_umi;
}

void demote_spacers(const ReadSample *sample, Layout *layout)
{
    LayoutEnd *ends = layout->ends;
    for (LayoutEndName name = END_V; name < LAYOUT_ENDS; name++)
        for (LayoutEndName other = END_V; other < LAYOUT_ENDS; other++)
            if (other != name && end_umi_length(&ends[name]) && end_umi_length(&ends[other]) &&
                is_spacer(sample, layout, name, other))
                demote(&ends[name]);
    if (layout_umi_length(layout) < READS.least_umi)
        for (LayoutEndName name = END_V; name < LAYOUT_ENDS; name++)
            demote(&ends[name]);
    if (end_umi_length(&ends[END_INDEX]) == 0)
        ends[END_INDEX].n_parts = 0;
}
