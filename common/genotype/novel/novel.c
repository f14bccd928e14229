#include "genotype/novel/novel.h"

#include "base/report.h"
#include "base/threads.h"
#include "genotype/mixture/search.h"
#include "genotype/parameters.h"
#include "germline/anchors.h"
#include "germline/loader.h"
#include "model/evidence.h"
#include "seq/allele.h"
#include "seq/codons.h"

#include <math.h>

typedef struct {
    const Repertoire *repertoire;
    unsigned min_clones;
    Novelties *results;
} Discovery;

/* In the gene's own direction. `text` has room for PACKED_BASES. */
static Str bases_of(const Mixture *mixture, const MixtureAllele *allele, char *text)
{
    size_t length = allele->end - allele->start;
    for (size_t i = 0; i < length; i++)
        text[i] =
            allele
                ->letters[mixture->segment == SEGMENT_V ? allele->start + i : allele->end - 1 - i];
    return (Str){text, length};
}

/* Of known alleles that are as near, a whole record comes first, and then a carried one. */
static const MixtureAllele *choose_parent(const Mixture *mixture, const MixtureAllele *allele,
                                          bool only_whole)
{
    const MixtureAllele *parent = &mixture->alleles.at[allele->reference];
    unsigned best = UINT32_MAX;
    for (size_t i = 0; i < mixture->n_known && (only_whole || !is_known(allele)); i++) {
        const MixtureAllele *other = &mixture->alleles.at[i];
        bool partial = mixture->panel->alleles.at[other->known].known->incomplete;
        if (partial && only_whole)
            continue;
        unsigned rank = 4 * changes_between(allele, other) + 2 * partial + !other->carried;
        parent = rank < best ? other : parent;
        best = MIN(rank, best);
    }
    return parent;
}

/* Writes the bases over the parent's, between its gaps. False if its numbering leaves any out. */
static bool in_parents_columns(Str bases, const Allele *parent, Buf *gapped)
{
    size_t used = 0;
    for (size_t i = 0; i < parent->gapped.len && used < bases.len; i++)
        buf_char(gapped, (char)(is_gap(parent->gapped.at[i]) ? '.' : bases.at[used++]));
    return used == bases.len;
}

/* Returns how many bases differ. */
static unsigned list_changes(const Allele *parent, Str after, Arena *arena, NovelAllele *novel)
{
    Buf bases = {0}, residues = {0};
    Str before = parent->gapped;
    unsigned count = 0;
    for (size_t at = 0; at < MIN(before.len, after.len); at++)
        if (before.at[at] != after.at[at])
            buf_printf(&bases, "%s%c%zu%c", count++ ? "," : "", before.at[at], at + 1,
                       after.at[at]);
    for (size_t at = parent->segment == 'J' ? (size_t)parent->frame : 0;
         at + 3 <= MIN(before.len, after.len); at += 3) {
        char old = translate_codon(before.at + at), new = translate_codon(after.at + at);
        if (old != new)
            buf_printf(&residues, "%s%c%zu%c", residues.len ? "," : "", old, at / 3 + 1, new);
    }
    novel->substitutions = str_keep(arena, buf_view(&bases));
    novel->aa_substitutions = str_keep(arena, buf_view(&residues));
    buf_free(&bases);
    buf_free(&residues);
    return count;
}

/* A V's last bases are the least sure, so only the part after the '*' depends on them. */
static void name_by_sequence(const Mixture *mixture, const MixtureAllele *allele, Str bases,
                             Str family, Buf *name)
{
    Buf whole = {0};
    allele_name_by_sequence(&whole, family, bases);
    allele_name_by_sequence(
        name, family,
        mixture->segment == SEGMENT_V ? str_slice(bases, 0, BODY_END - allele->start) : bases);
    name->len = allele_gene(buf_view(name)).len;
    buf_str(name, str_slice(buf_view(&whole), name->len, whole.len));
    buf_free(&whole);
}

/* The germline loader numbers a V, and finds a J's anchor. False if that is not the reads' anchor.
 */
static bool number_anew(const Mixture *mixture, const MixtureAllele *allele, Str bases,
                        Arena *arena, NovelAllele *novel)
{
    AlleleRecord record = {novel->name, bases, .locus = mixture->locus,
                           .segment = SEGMENT_LETTERS[mixture->segment], .anchor = NO_ANCHOR};
    Curated curated = curate(&record, false, arena);
    Allele numbered = curated.allele;
    if (curated.fault || numbered.anchor == NO_ANCHOR)
        return false;
    size_t tail = allele->end - BODY_END, anchor = (size_t)numbered.anchor;
    char in_columns[PACKED_BASES];
    /* IMGT's columns have no room for some inserted codons, and then the bases stand bare. */
    bool fits = numbered.gapped.len <= PACKED_BASES &&
                remove_gaps(numbered.gapped, in_columns) == numbered.bases.len;
    novel->sequence = fits ? numbered.gapped : str_keep(arena, bases);
    return tail == (mixture->segment == SEGMENT_V ? numbered.bases.len - anchor : anchor);
}

/* Names the allele by its substitutions from a known one, if they are few and are all that differs.
 */
static bool name_after(const Mixture *mixture, const MixtureAllele *allele, Str bases,
                       const MixtureAllele *known, Arena *arena, NovelAllele *novel)
{
    const Allele *parent = mixture->panel->alleles.at[known->known].known;
    novel->parent = parent->name;
    /* Records of one V gene often end a base or two apart. */
    size_t slack =
        mixture->segment == SEGMENT_V && parent->anchor != NO_ANCHOR ? unsure_bases(mixture) : 0;
    Str as_parent = str_slice(bases, 0, parent->bases.len);
    Buf gapped = {0}, name = {0};
    unsigned changes = 0;
    if (allele->start == known->start && bases.len + slack - parent->bases.len <= 2 * slack &&
        in_parents_columns(as_parent, parent, &gapped))
        changes = list_changes(parent, buf_view(&gapped), arena, novel);
    bool few = changes && changes <= GENOTYPE.named_substitutions && !parent->filler &&
               !allele_is_named_by_sequence(parent->name);
    if (few) {
        buf_str(&name, parent->name);
        for (Str rest = novel->substitutions, change; str_next(&rest, ',', &change);)
            buf_printf(&name, "_" STR_FORMAT, STR_ARGS(change));
        buf_str(&gapped, str_slice(bases, as_parent.len, bases.len));
        novel->name = str_keep(arena, buf_view(&name));
        novel->sequence = str_keep(arena, buf_view(&gapped));
    }
    buf_free(&gapped);
    buf_free(&name);
    return few;
}

/* Sets the texts of `novel`, in `arena`, and `needs_alignment`. False if the allele is not a gene
 * of its segment. */
static bool describe_novel(const Mixture *mixture, const MixtureAllele *allele, Arena *arena,
                           NovelAllele *novel)
{
    char text[PACKED_BASES] = {0};
    Str bases = bases_of(mixture, allele, text);
    NovelAllele after_whole = *novel;
    novel->needs_alignment = mixture->segment == SEGMENT_J;
    if (name_after(mixture, allele, bases, choose_parent(mixture, allele, false), arena, novel))
        return true;
    Buf name = {0};
    name_by_sequence(mixture, allele, bases, allele_family(novel->parent), &name);
    novel->name = str_keep(arena, buf_view(&name));
    buf_free(&name);
    novel->needs_alignment = after_whole.needs_alignment = true;
    if (!only_acgt(bases) || !number_anew(mixture, allele, bases, arena, novel))
        return false;
    /* Where the nearest record is partial, a whole one keeps the allele in its gene. */
    if (name_after(mixture, allele, bases, choose_parent(mixture, allele, true), arena,
                   &after_whole))
        *novel = after_whole;
    return true;
}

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
    report_fits(found->fits, group->key);
    report_primer(group->key, found->primer_end);
    double chimeras = (double)group->chimeras;
    size_t counts[N_SEGMENTS] = {0};
    bool realign = false;
    for (size_t i = 0; i < found->alleles.len; i++) {
        counts[found->alleles.at[i].segment]++;
        chimeras -= found->alleles.at[i].flagged;
        realign |=
            found->alleles.at[i].flagged >= found->alleles.at[i].reads / GENOTYPE.realign_ratio;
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
    for (Locus locus = 0; locus < N_LOCI; locus++) {
        if (group->aligned[locus] < MIN_NOVEL_READS)
            continue;
        found->enough_reads = true;
        SearchSettings settings = {true, true, discovery->min_clones,
                                   (double)group->chimeras / (double)group->reads.len, &store};
        AlleleSearch search =
            search_alleles(discovery->repertoire->panel, group->reads, locus, &settings);
        settle_ends(&search);
        found->primer_end = MAX(found->primer_end, search.primer_end);
        found->fits[locus] = search_fit(&search);
        list_novel(discovery, &search.v, &search.model, found);
        list_novel(discovery, &search.j, &search.model, found);
        search_free(&search);
    }
    store_free(&store);
    sort_items(found->alleles.at, found->alleles.len, sizeof *found->alleles.at, by_name);
}

Novelties *novel_find(const Repertoire *repertoire, unsigned min_clones)
{
    Discovery discovery = {repertoire, min_clones,
                           xcalloc(repertoire->groups.len, sizeof(Novelties))};
    parallel_for(repertoire->groups.len, search_group, &discovery);
    for (size_t i = 0; i < repertoire->groups.len; i++)
        report_novel(&discovery.results[i], &repertoire->groups.at[i]);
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
