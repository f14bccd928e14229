#include "clone/consensus.h"

#include "seq/codons.h"
#include "seq/imgt.h"

#include <math.h>

/* Moves the members that fit the first to the front, and counts their votes. */
static void count_votes(const MemberStore *store, CloneChain chain, bool only_productive,
                        CloneConsensus *result)
{
    for (MemberPart part = 0; part < N_PARTS; part++) {
        vote_clear(&result->votes[part]);
        vote_add(&result->votes[part], result->representative.parts[part]);
    }
    result->n_members = 1;
    for (const Member *member = chain.members + 1; member < chain.members + chain.count; member++) {
        member_load(store, member, &result->member);
        if (!member_fit(&result->member, &result->representative))
            continue;
        for (MemberPart part = 0; part < N_PARTS && (member->productive || !only_productive);
             part++)
            vote_add(&result->votes[part], result->member.parts[part]);
        chain.members[result->n_members++] = *member;
    }
}

/* Of result->member in the V region, counted as SHazaM counts it. */
static double mutation_frequency(CloneConsensus *result)
{
    if (!result->counter)
        result->counter = counter_new(regions_open("IMGT_V"),
                                      (CountSettings){.positions = true, .observed_only = true});
    Aligned pair = {result->member.parts[PART_SEQUENCE], text_germline(&result->member)};
    if (count_mutations(result->counter, &result->counting, pair) != NULL)
        return NAN;
    return (double)result->counting.mutations / result->counting.positions;
}

/* Makes the most or least mutated member the representative. */
static void pick_extreme(const MemberStore *store, CloneChain chain, VoteRule rule,
                         CloneConsensus *result)
{
    const Member *best = chain.members;
    double sign = rule.method == MOST_MUTATED ? 1 : -1, extreme = -INFINITY;
    for (const Member *member = chain.members; member < chain.members + chain.count; member++) {
        if (!rule.published && member->productive != chain.members->productive)
            continue;
        member_load(store, member, &result->member);
        double frequency = sign * mutation_frequency(result);
        if (frequency > extreme) {
            best = member;
            extreme = frequency;
        }
    }
    member_load(store, best, &result->representative);
}

static void elect_reads(VoteRule rule, CloneConsensus *result)
{
    Buf *parts = result->parts;
    Str germline = buf_view(&parts[parts[PART_D_MASK].len ? PART_D_MASK : PART_GERMLINE]);
    vote_result(&result->votes[PART_SEQUENCE], rule, germline, &parts[PART_SEQUENCE]);
    /* The junction's ties go as the sequence's went, so that the two agree. */
    Str sequence = buf_view(&parts[PART_SEQUENCE]);
    vote_result(&result->votes[PART_JUNCTION], rule,
                str_slice(sequence, IMGT_JUNCTION_OFFSET, sequence.len), &parts[PART_JUNCTION]);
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

static void vote_reads(const MemberStore *store, CloneChain chain, VoteRule rule,
                       CloneConsensus *result)
{
    elect_reads(rule, result);
    if (rule.published || !chain.members->productive || chain.count == 1 ||
        !(is_broken(buf_view(&result->parts[PART_SEQUENCE])) ||
          is_broken(buf_view(&result->parts[PART_JUNCTION]))))
        return;
    count_votes(store, chain, true, result);
    elect_reads(rule, result);
    for (MemberPart part = PART_SEQUENCE; part <= PART_JUNCTION; part++)
        replace_stops(&result->parts[part], result->representative.parts[part]);
}

/* A member with no count is one read, unless no member has a count. */
static int64_t total_count(CloneChain chain, CountKind kind)
{
    int64_t total = 0;
    bool stated = false;
    for (size_t i = 0; i < chain.count; i++) {
        int32_t count = chain.members[i].counts[kind];
        stated |= count >= 0;
        total += count >= 0 ? count : 1;
    }
    return stated ? total : -1;
}

void consensus_find(const MemberStore *store, CloneChain chain, VoteRule rule,
                    CloneConsensus *result)
{
    const MemberText *model = &result->representative;
    Buf *parts = result->parts;
    member_load(store, chain.members, &result->representative);
    count_votes(store, chain, false, result);
    chain.count = result->n_members;
    for (CountKind kind = 0; kind < N_COUNTS; kind++)
        result->totals[kind] = total_count(chain, kind);
    /* A germline's N is a letter like the others: it marks a base that no gene accounts for. */
    for (MemberPart part = PART_GERMLINE; part < N_PARTS; part++)
        vote_result(&result->votes[part], (VoteRule){.published = true}, STR(""), &parts[part]);
    if (rule.method >= MOST_MUTATED) {
        pick_extreme(store, chain, rule, result);
        for (MemberPart part = PART_SEQUENCE; part <= PART_JUNCTION; part++) {
            parts[part].len = 0;
            buf_str(&parts[part], model->parts[part]);
        }
    } else {
        vote_reads(store, chain, rule, result);
    }
    for (MemberPart part = PART_GERMLINE; part < N_PARTS; part++)
        parts[part].len = MIN(parts[part].len, parts[PART_SEQUENCE].len);
    /* Members' own read and germline may differ in length; the consensus then does likewise. */
    if (text_germline(model).len >= model->parts[PART_SEQUENCE].len)
        parts[PART_SEQUENCE].len =
            parts[model->parts[PART_D_MASK].len ? PART_D_MASK : PART_GERMLINE].len;
}

void consensus_free(CloneConsensus *result)
{
    for (MemberPart part = 0; part < N_PARTS; part++) {
        buf_free(&result->parts[part]);
        vote_free(&result->votes[part]);
    }
    member_text_free(&result->representative);
    member_text_free(&result->member);
    counting_free(&result->counting);
    if (result->counter)
        counter_free(result->counter);
}
