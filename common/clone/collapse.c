#include "clone/collapse.h"

#include "seq/allele.h"
#include "seq/codons.h"
#include "seq/imgt.h"

#include <math.h>

/* Percent of columns. Hypermutation can move a V call to a sister gene. But the gene must be the
 * same if the junctions conflict, and in light chains, of which a cell may have two. */
enum { MAX_SISTER_DIFFERENCE = 15, MAX_ALLELE_DIFFERENCE = 3 };
enum { MAX_JUNCTION_DIFFERENCE = 40, MAX_ALIGNED_DIFFERENCE = 50 };
enum { MIN_COMPARED = 16 };

static Str germline_of(const Member *member)
{
    return member->parts[member->parts[PART_D_MASK].len ? PART_D_MASK : PART_GERMLINE];
}

GappedFault member_fault(const Member *member)
{
    Str read = member->parts[PART_SEQUENCE], germline = germline_of(member);
    if (germline.len || read.len == 0)
        return gapped_check(read, germline);
    return imgt_gapped(read) ? GAPPED_OK : GAPPED_UNNUMBERED;
}

/* Among columns [start, start + IMGT_FWR3_END) that have a base in both. */
static bool differ_by_over(Str one, Str other, size_t start, unsigned percent)
{
    one = str_slice(one, start, MIN(other.len, start + IMGT_FWR3_END));
    if (one.len == 0)
        return false;
    ColumnBlock blocks[IMGT_FWR3_END / BLOCK_COLUMNS + 1];
    KERNEL_CALL(compare_columns)(one.at, other.at + start, one.len, blocks);
    unsigned compared = 0, mismatches = 0;
    for (size_t i = 0; i < blocks_for(one.len); i++) {
        compared += blocks[i].compared;
        mismatches += blocks[i].mismatches;
    }
    return compared >= MIN_COMPARED && 100 * mismatches > percent * compared;
}

static bool junctions_conflict(const Member *one, const Member *other)
{
    Str junction = one->parts[PART_JUNCTION], other_junction = other->parts[PART_JUNCTION];
    return junction.len && other_junction.len &&
           (junction.len != other_junction.len ||
            differ_by_over(junction, other_junction, 0, MAX_JUNCTION_DIFFERENCE));
}

static bool same_rearrangement(const Member *one, const Member *other, bool light)
{
    Str germline = germline_of(one), other_germline = germline_of(other);
    bool conflict = junctions_conflict(one, other), strict = light || conflict;
    if (light && conflict)
        return false;
    if (germline.len && other_germline.len)
        return !differ_by_over(germline, other_germline, 0,
                               strict ? MAX_ALLELE_DIFFERENCE : MAX_SISTER_DIFFERENCE);
    if (strict ? !str_equal(one->v_gene, other->v_gene)
               : !str_equal(allele_family(one->v_gene), allele_family(other->v_gene)))
        return false;
    return gapped_check(one->parts[PART_SEQUENCE], other->parts[PART_SEQUENCE]) == GAPPED_OK;
}

/* Columns after FWR3 have no numbering, so a member that is out of step there keeps out of them. */
static void trim_unaligned_tail(Member *member, const Member *representative)
{
    Str read = member->parts[PART_SEQUENCE], model = representative->parts[PART_SEQUENCE];
    if (!junctions_conflict(member, representative) &&
        !differ_by_over(read, model, IMGT_FWR3_END, MAX_ALIGNED_DIFFERENCE))
        return;
    for (MemberPart part = 0; part < N_PARTS; part++)
        member->parts[part] =
            str_slice(member->parts[part], 0, part == PART_JUNCTION ? 0 : IMGT_FWR3_END);
}

static int compare_rearrangements(const Member *one, const Member *other)
{
    if (one->productive != other->productive)
        return COMPARE(other->productive, one->productive);
    int order = COMPARE(other->parts[PART_JUNCTION].len, one->parts[PART_JUNCTION].len);
    return order ? order : str_compare(one->v_gene, other->v_gene);
}

static int compare_members(const void *left, const void *right)
{
    const Member *one = left, *other = right;
    int order = compare_rearrangements(one, other);
    order = order ? order : COMPARE(other->in_step, one->in_step);
    order = order ? order : COMPARE(other->copies, one->copies);
    return order ? order : str_compare(one->text, other->text);
}

/* The most abundant member of the commonest rearrangement, productive if there is one. */
static size_t choose_representative(Member *members, size_t count)
{
    for (Member *member = members; member < members + count; member++)
        member->in_step = !differ_by_over(member->parts[PART_SEQUENCE], germline_of(member),
                                          IMGT_FWR3_END, MAX_ALIGNED_DIFFERENCE);
    sort_items(members, count, sizeof *members, compare_members);
    size_t best = 0, best_size = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && compare_rearrangements(&members[start], &members[end]) == 0)
            end++;
        if (end - start > best_size && members[start].productive == members[0].productive) {
            best = start;
            best_size = end - start;
        }
    }
    return best;
}

void collapse_prepare(CollapseSettings *settings)
{
    if (settings->rule.method >= MOST_MUTATED)
        settings->counter =
            counter_new(regions_of_scheme("IMGT_V"), (CountSettings){.positions = true});
}

static double mutation_frequency(const Member *member, const Counter *counter, Counting *counting)
{
    Aligned pair = {member->parts[PART_SEQUENCE], germline_of(member)};
    if (count_mutations(counter, counting, pair) != NULL)
        return NAN;
    double mutations = 0, positions = 0;
    for (size_t region = 0; region < counter->n_regions; region++) {
        const RegionCounts *counts = &counting->counts[region];
        mutations += counts->observed[EFFECT_REPLACEMENT] + counts->observed[EFFECT_SILENT];
        positions += counts->positions;
    }
    return positions > 0 ? mutations / positions : NAN;
}

static size_t pick_extreme(const Member *members, CollapseSettings settings, Collapsed *result)
{
    size_t best = 0;
    double sign = settings.rule.method == MOST_MUTATED ? 1 : -1, extreme = -INFINITY;
    for (size_t i = 0; i < result->n_members; i++) {
        if (!settings.published && members[i].productive != members[0].productive)
            continue;
        double frequency = mutation_frequency(&members[i], settings.counter, &result->counting);
        if (sign * frequency > extreme) {
            best = i;
            extreme = sign * frequency;
        }
    }
    return best;
}

static void vote_part(const Member *members, MemberPart part, VoteRule rule, bool only_productive,
                      Collapsed *result)
{
    result->ballots.len = result->parts[part].len = 0;
    for (const Member *member = members; member < members + result->n_members; member++)
        if (member->parts[part].len && (member->productive || !only_productive))
            vec_push(&result->ballots, member->parts[part]);
    if (result->ballots.len)
        vote_columns(result->ballots.at, result->ballots.len, rule, &result->parts[part]);
}

static bool is_broken(Str sequence)
{
    size_t deleted = 0;
    for (size_t i = str_find(sequence, '-'); i < sequence.len; i++)
        deleted += sequence.at[i] == '-';
    return deleted % 3 || has_stop_codon(sequence);
}

/* Sound codons can vote a stop together, as TAC and TCA do. */
static void replace_stops(Buf *consensus, Str model)
{
    for (size_t i = 0; i + 3 <= MIN(consensus->len, model.len); i += 3)
        if (translate_codon(consensus->at + i) == '*')
            memcpy(consensus->at + i, model.at + i, 3);
}

static void vote_reads(const Member *members, CollapseSettings settings, Collapsed *result)
{
    const Member *representative = result->representative;
    for (MemberPart part = PART_SEQUENCE; part <= PART_JUNCTION; part++)
        vote_part(members, part, settings.rule, false, result);
    if (settings.published || !representative->productive || result->n_members == 1 ||
        !(is_broken(buf_view(&result->parts[PART_SEQUENCE])) ||
          is_broken(buf_view(&result->parts[PART_JUNCTION]))))
        return;
    for (MemberPart part = PART_SEQUENCE; part <= PART_JUNCTION; part++) {
        vote_part(members, part, settings.rule, true, result);
        replace_stops(&result->parts[part], representative->parts[part]);
    }
}

/* Moves the members that go with the first to the front, in their order, and counts them. */
static size_t keep_relatives(Member *members, size_t count, bool light)
{
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (same_rearrangement(&members[i], &members[0], light))
            members[kept++] = members[i];
        else
            tally("its clone is of another rearrangement; if samples share clone_ids, give -b");
    return kept;
}

static void put_first(Member *members, size_t chosen)
{
    Member first = members[0];
    members[0] = members[chosen];
    members[chosen] = first;
}

void collapse_clone(Member *members, size_t count, bool light, CollapseSettings settings,
                    Collapsed *result)
{
    bool picks = settings.rule.method >= MOST_MUTATED;
    if (!settings.published && count > 1)
        put_first(members, choose_representative(members, count));
    result->representative = members;
    result->n_members = keep_relatives(members, count, light);
    if (picks && result->n_members > 1)
        put_first(members, pick_extreme(members, settings, result));
    for (size_t i = 1; i < result->n_members; i++)
        trim_unaligned_tail(&members[i], members);

    if (picks)
        for (MemberPart part = PART_SEQUENCE; part <= PART_JUNCTION; part++)
            vote_columns(&members->parts[part], 1, settings.rule, &result->parts[part]);
    else
        vote_reads(members, settings, result);
    Buf *sequence = &result->parts[PART_SEQUENCE];
    for (MemberPart part = PART_GERMLINE; part < N_PARTS; part++) {
        vote_part(members, part, (VoteRule){MOST_COMMON}, false, result);
        result->parts[part].len = MIN(result->parts[part].len, sequence->len);
    }
    /* Members' own read and germline may differ in length; the consensus then does likewise. */
    const Member *model = result->representative;
    size_t germline_length =
        result->parts[model->parts[PART_D_MASK].len ? PART_D_MASK : PART_GERMLINE].len;
    if (germline_of(model).len >= model->parts[PART_SEQUENCE].len)
        sequence->len = germline_length;
}

void collapsed_free(Collapsed *collapsed)
{
    for (MemberPart part = 0; part < N_PARTS; part++)
        buf_free(&collapsed->parts[part]);
    vec_free(&collapsed->ballots);
    counting_free(&collapsed->counting);
}
