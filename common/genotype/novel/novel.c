#include "genotype/novel/novel.h"

#include "base/report.h"
#include "base/threads.h"
#include "genotype/mixture/artefacts.h"
#include "genotype/mixture/consensus.h"
#include "genotype/mixture/prune.h"
#include "genotype/mixture/search.h"
#include "genotype/novel/ends.h"
#include "genotype/novel/naming.h"
#include "genotype/parameters.h"
#include "model/evidence.h"

#include <math.h>

typedef struct {
    const Repertoire *repertoire;
    unsigned min_clones;
    Novelties *results;
} Discovery;

static void count_support(const Mixture *mixture, const MixtureAllele *allele, NovelAllele *novel)
{
    Dict junctions = {0}, j_genes = {0};
    for (size_t i = 0; i < allele->clones.len; i++) {
        const CloneRead *clone = &mixture->clones.at[allele->clones.at[i]];
        const CalledRead *read = clone->read;
        novel->reads += read->clone_reads;
        novel->flagged += mixture->segment == SEGMENT_V && read->chimeric ? read->clone_reads : 0;
        novel->unmutated += clone->mutations == 0 ? read->copies : 0;
        if (read->junction_length)
            dict_add(&junctions, junction_of(read));
        if (read->called[SEGMENT_J])
            dict_add(&j_genes, (Str){(const char *)&read->j_gene, sizeof read->j_gene});
    }
    novel->clones = allele->own;
    novel->log10_odds = allele->log_odds / M_LN10;
    novel->junctions = junctions.keys.len;
    novel->j_genes = j_genes.keys.len;
    dict_free(&junctions);
    dict_free(&j_genes);
}

/* Do enough clones cover an end that a known V allele's record lacks? The mixture has taken that
 * end from a relative, and the clones have not outvoted it. */
static bool completes_record(const Mixture *mixture, const MixtureAllele *allele,
                             unsigned min_clones)
{
    const PanelAllele *known = &mixture->panel->alleles.at[allele->known];
    if (mixture->segment != SEGMENT_V)
        return false;
    bool lacks_start = is_gap(known->sequence.at[0]) && !is_gap(known->letters[0]);
    bool lacks_end = known->known->anchor == NO_ANCHOR && allele->end > BODY_END;
    size_t covering = 0;
    for (size_t i = 0; i < allele->clones.len; i++)
        covering += lacks_end || (lacks_start && mixture->clones.at[allele->clones.at[i]].whole);
    return !(allele->log_odds < GENOTYPE.novel_bar) && covering >= min_clones &&
           2 * covering > allele->clones.len;
}

static void list_novel(const Discovery *discovery, const Mixture *mixture,
                       const MutationModel *model, Novelties *found)
{
    const MixtureAllele *alleles = mixture->alleles.at;
    for (const MixtureAllele *allele = alleles; allele < alleles + mixture->alleles.len; allele++) {
        if (!allele->carried || !is_shown(mixture, model, allele) ||
            (is_known(allele) && !completes_record(mixture, allele, discovery->min_clones)))
            continue;
        NovelAllele novel = {.locus = mixture->locus, .segment = mixture->segment};
        if (!describe_novel(mixture, allele, &found->text, &novel))
            continue;
        count_support(mixture, allele, &novel);
        vec_push(&found->alleles, novel);
    }
}

static int by_name(const void *left, const void *right)
{
    return str_compare(((const NovelAllele *)left)->name, ((const NovelAllele *)right)->name);
}

static void report_novel(const Novelties *found, const ReadGroup *group)
{
    double chimeras = (double)group->chimeras;
    size_t counts[N_SEGMENTS] = {0};
    bool realign = false;
    for (size_t i = 0; i < found->alleles.len; i++) {
        counts[found->alleles.at[i].segment]++;
        chimeras -= found->alleles.at[i].flagged;
        realign |= found->alleles.at[i].flagged >= found->alleles.at[i].reads / 4;
        realign |= found->alleles.at[i].needs_alignment;
    }
    tally_many(CHIMERIC_READ, (uint64_t)llround(MAX(chimeras, 0)));
    report_count("novel_v", group->key, counts[SEGMENT_V]);
    report_count("novel_j", group->key, counts[SEGMENT_J]);
    report_finding("realign", group->key, realign ? "T" : "F");
}

static void search_group(void *context, size_t item, size_t worker)
{
    (void)worker;
    const Discovery *discovery = context;
    const ReadGroup *group = &discovery->repertoire->groups.at[item];
    Novelties *found = &discovery->results[item];
    ReadStore store = {0};
    size_t primer_end = 0;
    for (Locus locus = 0; locus < N_LOCI; locus++) {
        if (group->aligned[locus] < MIN_NOVEL_READS)
            continue;
        found->enough_reads = true;
        SearchSettings settings = {true, true, discovery->min_clones,
                                   (double)group->chimeras / (double)group->reads.len, &store};
        AlleleSearch search =
            search_alleles(discovery->repertoire->panel, group->reads, locus, &settings);
        settle_ends(&search);
        primer_end = MAX(primer_end, search.primer_end);
        report_search(&search, group->key);
        list_novel(discovery, &search.v, &search.model, found);
        list_novel(discovery, &search.j, &search.model, found);
        search_free(&search);
    }
    store_free(&store);
    sort_items(found->alleles.at, found->alleles.len, sizeof *found->alleles.at, by_name);
    report_primer(group->key, primer_end);
    report_novel(found, group);
}

Novelties *novel_find(const Repertoire *repertoire, unsigned min_clones)
{
    Discovery discovery = {repertoire, min_clones,
                           xcalloc(repertoire->groups.len, sizeof(Novelties))};
    parallel_for(repertoire->groups.len, search_group, &discovery);
    return discovery.results;
}

void novel_free(Novelties *novelties, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        vec_free(&novelties[i].alleles);
        arena_free(&novelties[i].text);
    }
    free(novelties);
}
