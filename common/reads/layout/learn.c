#include "reads/layout/learn.h"

#include "seq/bases.h"

typedef struct {
    SampledEnds *reads;
    LayoutEndName name;
    LayoutEnd *end;
    bool complete;  /* the transcript comes next */
    Oligos given;   /* the user's primers that come next */
    size_t stagger; /* how far on they may start */
    PrimerSet proposed;
} LearnedEnd;

/* The Ns that a file puts before a primer are found as random bases, like any others. */
static void drop_leading_ns(Oligo *oligo)
{
    size_t count = 0;
    while (count + 1 < oligo->length && oligo->sets[count] == base_set('N'))
        count++;
    oligo->length -= count;
    memmove(oligo->sets, oligo->sets + count, oligo->length);
    memset(oligo->sets + oligo->length, 0, count);
}

static Oligo oligo_turned(const Oligo *oligo)
{
    Oligo turned = *oligo;
    for (size_t i = 0; i < oligo->length; i++)
        turned.sets[oligo->length - 1 - i] =
            (uint8_t)base_set(base_complement(IUPAC_LETTERS[oligo->sets[i]]));
    return turned;
}

/* Takes each file, as it is written or turned over, that enough of the reads go on with. A short
 * oligo matches by chance, so most reads must have it, and near the cursor. */
static bool find_given(LearnedEnd *learned, PrimerFile *files, size_t n_files, size_t stagger)
{
    for (PrimerFile *file = files; file < files + n_files; file++) {
        Oligos turned = {0};
        double least_share = READS.minor_share;
        for (size_t i = 0; i < file->oligos.len; i++) {
            vec_push(&turned, oligo_turned(&file->oligos.at[i]));
            if (turned.at[i].length < READS.least_primer)
                least_share = stagger > READS.most_stagger ? 1 : READS.set_share;
        }
        const Oligos *ways[] = {&file->oligos, &turned};
        for (size_t way = 0; way < COUNT_OF(ways); way++) {
            if (share_found(learned->reads, ways[way], stagger) <= least_share)
                continue;
            for (size_t i = 0; i < ways[way]->len; i++)
                vec_push(&learned->given, ways[way]->at[i]);
            file->found = true;
        }
        vec_free(&turned);
    }
    learned->stagger = stagger;
    return learned->given.len > 0;
}

static void learn_up_to_primers(LearnedEnd *learned, PrimerFile *files, size_t n_files)
{
    bool enough = learned->reads->len >= READS.least_sample;
    AdapterKind kind = NO_ADAPTER;
    do {
        if (enough)
            learn_random_bases(learned->reads, false, learned->end);
        if (find_given(learned, files, n_files, READS.most_stagger))
            return;
    } while (enough &&
             (kind = learn_adapter(learned->reads, learned->name, learned->end)) == ADAPTER);
    learned->complete = kind == SWITCH_OLIGO;
    if (!learned->complete)
        find_given(learned, files, n_files, READS.furthest_primer);
}

/* Raw reads without a switch oligo had some V primer, so there the question is only whether it is
 * still on them. */
static bool shows_primers(const LearnedEnd *learned, bool raw)
{
    const PrimerSet *set = &learned->proposed;
    return set->share >= READS.set_share &&
           (set->pooled || (raw && learned->name == END_V ? set->score >= READS.raw_primer_score
                                                          : set->wary_score >= READS.primer_score));
}

static bool starts_at_set_places(const LearnedEnd *learned)
{
    return learned->proposed.outside_share >= READS.set_share;
}

/* Returns whether the end is accounted for. */
static bool add_primers(LearnedEnd *learned, bool raw)
{
    const PrimerSet *set = &learned->proposed;
    Oligos *all = &learned->given;
    if (all->len) {
        /* Primers that the files lack come from the reads, where the files' leave many over. */
        bool add = all->at[0].length >= READS.least_primer && set->share > READS.minor_share &&
                   learned->stagger == READS.most_stagger;
        for (size_t i = 0; add && i < set->oligos.len; i++)
            vec_push(all, set->oligos.at[i]);
        return add_staggered(learned->reads, all->at, all->len, learned->stagger, learned->end);
    }
    const Oligos *chosen = shows_primers(learned, raw)            ? &set->oligos
                           : raw && starts_at_set_places(learned) ? &set->outside_genes
                                                                  : NULL;
    return learned->complete || (chosen && add_staggered(learned->reads, chosen->at, chosen->len,
                                                         READS.most_stagger, learned->end));
}

/* A primer that is too like its genes to be cut would still hide their mutations. */
static void doubt_primers(LearnedEnd *learned, double least_score)
{
    const PrimerSet *set = &learned->proposed;
    if (set->reach && set->share >= READS.set_share && set->score > least_score)
        layout_add_oligos(learned->end, 0, &(Oligo){.doubtful = set->reach}, 1);
}

static bool learn_strand(const ReadSample *sample, Layout *layout)
{
    size_t count = sample->ends[END_V].len, fewer = MIN(sample->reversed, count - sample->reversed);
    if (!layout_cuts(layout))
        return true;
    layout->strand = (double)fewer > READS.other_strand * (double)count ? STRAND_EITHER
                     : 2 * sample->reversed > count                     ? STRAND_REVERSE
                                                                        : STRAND_FORWARD;
    return layout->strand != STRAND_EITHER || layout_anchored_ends(layout);
}

LayoutDoubt layout_learn(ReadSample *sample, bool from_pairs, PrimerFile *files, size_t n_files,
                         Layout *layout)
{
    for (PrimerFile *file = files; file < files + n_files; file++)
        for (size_t i = 0; i < file->oligos.len; i++)
            drop_leading_ns(&file->oligos.at[i]);
    bool enough = sample->ends[END_V].len >= READS.least_sample;
    bool raw = enough && sample->ends[END_INDEX].len &&
               learn_random_bases(&sample->ends[END_INDEX], true, &layout->ends[END_INDEX]);
    /* Until the V end is measured, a difference from the reference says little. */
    GeneVariation variation = {0, READS.other_species};
    LearnedEnd ends[2];
    for (LayoutEndName name = END_V; name <= END_C; name++) {
        LearnedEnd *learned = &ends[name];
        *learned = (LearnedEnd){&sample->ends[name], name, &layout->ends[name]};
        learn_up_to_primers(learned, files, n_files);
        if (enough && !learned->complete)
            learned->proposed = propose_primers(learned->reads, name, &learned->given, &variation);
        raw |= learned->end->n_parts || learned->given.len || shows_primers(learned, false);
    }
    raw |= from_pairs && ends[END_V].proposed.share >= READS.set_share &&
           starts_at_set_places(&ends[END_C]);

    bool v_end_known = add_primers(&ends[END_V], raw);
    bool v_end_in_doubt = !v_end_known && (raw || shows_primers(&ends[END_V], true));
    bool c_end_known = add_primers(&ends[END_C], raw);
    /* Raw reads must have had a V primer, but may have been cut to the end of J. */
    if (raw && sample->with_quality && !v_end_known)
        doubt_primers(&ends[END_V], -READS.primer_score);
    if (raw && sample->with_quality && !c_end_known)
        doubt_primers(&ends[END_C], READS.raw_primer_score);
    for (LayoutEndName name = END_V; name <= END_C; name++) {
        vec_free(&ends[name].given);
        vec_free(&ends[name].proposed.oligos);
        vec_free(&ends[name].proposed.outside_genes);
        if (enough)
            place_stagger(sample, name, &layout->ends[name]);
    }
    demote_spacers(sample, layout);
    if (!learn_strand(sample, layout)) {
        LayoutEnd index = layout->ends[END_INDEX]; /* which has no oligos to free */
        layout_free(layout);
        layout->ends[END_INDEX] = index;
        return LAYOUT_NO_STRAND;
    }
    return !enough ? LAYOUT_FEW_READS : v_end_in_doubt ? LAYOUT_V_END_UNSURE : LAYOUT_SURE;
}
