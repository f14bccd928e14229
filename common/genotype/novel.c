#include "genotype/novel.h"

#include "base/buf.h"
#include "base/threads.h"
#include "genotype/artefacts.h"
#include "genotype/evidence.h"
#include "genotype/proposals.h"
#include "genotype/refit.h"
#include "genotype/shares.h"
#include "seq/codons.h"

#include <math.h>

enum {
    MAX_ROUNDS = 4,
    MAX_MUTATIONS = 45,
    MAX_SUGGESTIONS = 2000,
    /* A clone's shared mutations are many, so each few substitutions call for one clone more. */
    SUBSTITUTIONS_PER_CLONE = 4,
    /* Misread junctions split pieces off a large clone, which then look like clones. */
    READS_PER_SPLINTER = 200,
    MAX_SPLINTERS = 8,
    FRAGMENT_COLUMNS = 12, /* missing from a record, for it to be a poor parent */
    FRAGMENT_PENALTY = 8,  /* substitutions that a whole parent is worth */
    PRIMER_COLUMNS = 27,
    /* Alleles that differ only at the reads' start, for a primer to be the likelier cause. */
    PRIMER_ALLELES = 3
};

/* One group's reads of one locus. */
typedef struct {
    const Repertoire *repertoire;
    unsigned min_clones;
    Locus locus;
    ReadList reads;
    Suggestions suggestions; /* the panel's, in its order */
    const Panel *panel;      /* that the reads are fitted to */
    Panel *extension;        /* the same, unless it is the repertoire's */
    RefitStore store;
    Dict tried;
    Arena changes;
    size_t n_under_primer, primer_end; /* alleles that a primer could explain; where it would end */
} Inquiry;

/* Moves the reads to a panel with the present suggestions, forgetting their first columns. */
static void refit(Inquiry *inquiry, size_t forgotten)
{
    const Repertoire *repertoire = inquiry->repertoire;
    Panel *panel =
        panel_extended(repertoire->panel, inquiry->suggestions.at, inquiry->suggestions.len);
    refit_reads(&inquiry->reads, inquiry->panel, panel, forgotten, &inquiry->store);
    panel_free(inquiry->extension);
    inquiry->panel = inquiry->extension = panel;
}

/* The known allele to name it after: the nearest whole one with the same gaps, which records every
 * column where the two differ. Of equals, one that has its gene's last bases, and then the one
 * whose reads suggested it. */
static uint32_t choose_parent(const Panel *panel, const PanelAllele *allele)
{
    const Clan *clan = &panel->clans.at[allele->clan];
    uint32_t best = NO_ALLELE;
    unsigned best_rank = UINT32_MAX;
    for (const uint32_t *at = clan->members; at < clan->members + clan->size; at++) {
        const PanelAllele *other = &panel->alleles.at[*at];
        bool usable = other->known;
        unsigned distance = 0;
        for (size_t column = 0; usable && column < allele->end; column++)
            if (other->letters[column] != allele->letters[column]) {
                usable = column < other->sequence.len && base_set(other->sequence.at[column]) &&
                         allele->letters[column] != '.';
                distance++;
            }
        bool fragment = other->recorded + FRAGMENT_COLUMNS < other->end;
        bool cut_short = other->sequence.len < other->end;
        unsigned rank =
            4 * (distance + fragment * FRAGMENT_PENALTY) + 2 * cut_short + (*at != allele->origin);
        if (usable && distance && rank < best_rank) {
            best_rank = rank;
            best = *at;
        }
    }
    return best;
}

static void add_codon_changes(Buf *text, Str before, Str after)
{
    for (size_t at = 0; at + 3 <= before.len; at += 3) {
        char old = translate_codon(before.at + at), new = translate_codon(after.at + at);
        if (old != new)
            buf_printf(text, "%s%c%zu%c", text->len ? "," : "", old, at / 3 + 1, new);
    }
}

static void describe(NovelAllele *novel, const PanelAllele *allele, const PanelAllele *parent,
                     Arena *arena)
{
    Buf sequence = {0}, name = {0}, bases = {0}, residues = {0};
    buf_str(&sequence, parent->sequence);
    buf_str(&name, parent->name);
    for (size_t column = 0; column < allele->end; column++) {
        char letter = allele->letters[column];
        if (letter == parent->letters[column])
            continue;
        buf_printf(&name, "_%c%zu%c", sequence.at[column], column + 1, letter);
        buf_printf(&bases, "%s%c%zu%c", bases.len ? "," : "", sequence.at[column], column + 1,
                   letter);
        sequence.at[column] = letter;
    }
    add_codon_changes(&residues, parent->sequence, buf_view(&sequence));
    novel->parent = parent->name;
    novel->name = str_keep(arena, buf_view(&name));
    novel->sequence = str_keep(arena, buf_view(&sequence));
    novel->substitutions = str_keep(arena, buf_view(&bases));
    novel->aa_substitutions = str_keep(arena, buf_view(&residues));
    buf_free(&sequence);
    buf_free(&name);
    buf_free(&bases);
    buf_free(&residues);
}

typedef struct {
    Dict junctions, j_genes, kinds; /* a kind is a J gene with a junction length */
    double reads, starts;           /* the sum of the reads' first columns */
    double ends[TRIMMED_BEFORE_D]
               [BASE_OTHER + 1]; /* clones with each base in the gene's last columns */
} Diversity;

static void count_ends(Diversity *diversity, const Read *read, const Panel *panel, size_t end)
{
    char letters[V_COLUMNS];
    read_letters(read, panel, letters);
    for (size_t i = 0; i < TRIMMED_BEFORE_D; i++)
        diversity->ends[i][base_code(letters[end - TRIMMED_BEFORE_D + i])] += read->weight;
}

/* No substitution is suggested in the last bases, so they are the origin's. Where the gene's known
 * alleles differ there, the reads choose: by three standard deviations. */
static void settle_end(const Panel *panel, const Diversity *diversity, PanelAllele *allele)
{
    Str gene = panel->alleles.at[allele->origin].known->gene;
    for (const PanelAllele *at = panel->alleles.at; at < panel->alleles.at + panel->n_known; at++)
        for (size_t i = 0; at->letters && str_equal(at->known->gene, gene) && i < TRIMMED_BEFORE_D;
             i++) {
            size_t column = allele->end - TRIMMED_BEFORE_D + i;
            unsigned base = base_code(at->letters[column]);
            double its = diversity->ends[i][base];
            double own = diversity->ends[i][base_code(allele->letters[column])];
            if (base != BASE_OTHER && its - own > 3 * sqrt(its + own))
                allele->letters[column] = at->letters[column];
        }
}

#define AS_KEY(value) ((Str){(const char *)&(value), sizeof(value)})

/* For each suggestion, over the reads that fit it and no other accepted allele. */
static Diversity *measure_diversity(const Inquiry *inquiry, const Census *census)
{
    const Panel *panel = inquiry->panel;
    Diversity *diversity = xcalloc(inquiry->suggestions.len, sizeof *diversity);
    bool *accepted = xcalloc(panel->alleles.len, sizeof *accepted);
    for (size_t i = 0; i < census->candidates.len; i++)
        accepted[census->candidates.at[i].allele] = census->candidates.at[i].accepted;
    for (size_t i = 0; i < inquiry->reads.len; i++) {
        prefetch_read(inquiry->reads, i);
        const Read *read = inquiry->reads.at[i];
        uint32_t owner = 0, owners = 0;
        for (size_t j = 0; j < read->nearest->size; j++)
            if (accepted[read->nearest->members[j]]) {
                owner = read->nearest->members[j];
                owners++;
            }
        if (owners != 1 || owner < panel->n_known)
            continue;
        Diversity *its = &diversity[owner - panel->n_known];
        uint64_t junction[] = {read->junction[0], read->junction[1], read->junction_length};
        uint32_t kind[] = {read->j_gene, read->junction_length};
        if (read->junction_length)
            dict_add(&its->junctions, AS_KEY(junction));
        if (read->called[SEGMENT_J])
            dict_add(&its->j_genes, AS_KEY(read->j_gene));
        dict_add(&its->kinds, AS_KEY(kind));
        its->reads++;
        its->starts += read->start;
        if (locus_has_d(inquiry->locus))
            count_ends(its, read, panel, panel->alleles.at[owner].end);
    }
    free(accepted);
    return diversity;
}

/* Reads of one clone may be split by their junctions' mutations, but seldom by J gene or length.
 * Without a D gene there are only a few such kinds, so one is allowed less. */
static bool diverse_enough(const Inquiry *inquiry, const Candidate *candidate, size_t kinds,
                           unsigned substitutions)
{
    size_t splinters = MIN(
        (size_t)(MAX(candidate->count - candidate->clones, 0) / READS_PER_SPLINTER), MAX_SPLINTERS);
    size_t needed = inquiry->min_clones + substitutions / SUBSTITUTIONS_PER_CLONE + splinters;
    size_t kinds_needed = locus_has_d(inquiry->locus) ? needed : inquiry->min_clones - 1;
    return candidate->clones + 0.5 >= (double)needed && kinds >= kinds_needed;
}

static int by_name(const void *left, const void *right)
{
    return str_compare(((const NovelAllele *)left)->name, ((const NovelAllele *)right)->name);
}

/* Keeps the suggestions that pass, and appends them to `found`. */
static void judge(Inquiry *inquiry, const ErrorModel *model, Novelties *found)
{
    const Panel *panel = inquiry->panel;
    const Repertoire *repertoire = inquiry->repertoire;
    size_t n_labels = panel->alleles.len;
    Label *labels = xmalloc(n_labels, sizeof *labels);
    for (uint32_t i = 0; i < n_labels; i++)
        labels[i] = (Label){panel->alleles.at[i].name, i};
    Catalogue catalogue = {panel, labels, n_labels,
                           repertoire->n_sets + inquiry->store.sets.sets.len};
    Census census = census_take(&catalogue, inquiry->reads, SEGMENT_V, inquiry->locus);
    evidence_weigh(&census, model, true);
    share_by_likelihood(&census, model);
    Diversity *diversity = measure_diversity(inquiry, &census);

    Suggestions kept = {0};
    inquiry->n_under_primer = inquiry->primer_end = 0;
    for (size_t i = 0; i < census.candidates.len; i++) {
        const Candidate *candidate = &census.candidates.at[i];
        if (candidate->allele < panel->n_known || candidate->evidence != EVIDENCE_SUPPORTED)
            continue;
        const Diversity *its = &diversity[candidate->allele - panel->n_known];
        uint32_t parent = choose_parent(panel, &panel->alleles.at[candidate->allele]);
        if (parent == NO_ALLELE ||
            !diverse_enough(inquiry, candidate, its->kinds.keys.len,
                            panel_distance(panel, parent, candidate->allele)))
            continue;
        size_t start = (size_t)(its->starts / its->reads);
        if (is_misalignment(&census, candidate, parent, start))
            continue;
        if (differs_only_before(&panel->alleles.at[candidate->allele], &panel->alleles.at[parent],
                                start + PRIMER_COLUMNS)) {
            inquiry->n_under_primer++;
            inquiry->primer_end = MAX(inquiry->primer_end, start + PRIMER_COLUMNS);
        }
        NovelAllele novel = {.reads = candidate->count,
                             .unmutated = candidate->unmutated,
                             .clones = candidate->clones,
                             .log10_odds = candidate->log10_odds,
                             .junctions = its->junctions.keys.len,
                             .j_genes = its->j_genes.keys.len};
        char letters[V_COLUMNS];
        PanelAllele settled = panel->alleles.at[candidate->allele];
        settled.letters = memcpy(letters, settled.letters, V_COLUMNS);
        settle_end(panel, its, &settled);
        uint32_t namesake = choose_parent(panel, &settled);
        if (namesake == NO_ALLELE)
            continue;
        describe(&novel, &settled, &panel->alleles.at[namesake], &found->text);
        vec_push(&found->alleles, novel);
        vec_push(&kept, inquiry->suggestions.at[candidate->allele - panel->n_known]);
    }
    for (size_t i = 0; i < inquiry->suggestions.len; i++) {
        dict_free(&diversity[i].junctions);
        dict_free(&diversity[i].j_genes);
        dict_free(&diversity[i].kinds);
    }
    vec_free(&inquiry->suggestions);
    inquiry->suggestions = kept;
    free(diversity);
    census_free(&census);
    free(labels);
}

/* After the first round, only the suggestions and their origins have other reads than before. */
static ReadList reads_to_search(const Inquiry *inquiry, bool all)
{
    const Panel *panel = inquiry->panel;
    bool *changed = xcalloc(panel->alleles.len, sizeof *changed);
    for (size_t i = panel->n_known; i < panel->alleles.len; i++)
        changed[i] = changed[panel->alleles.at[i].origin] = true;
    ReadList reads = {xmalloc(inquiry->reads.len, sizeof *reads.at), 0};
    for (size_t i = 0; i < inquiry->reads.len; i++)
        if (all || changed[inquiry->reads.at[i]->parent])
            reads.at[reads.len++] = inquiry->reads.at[i];
    free(changed);
    return reads;
}

/* Adds the sequences not tried before, and returns how many. */
static size_t propose(Inquiry *inquiry, const ErrorModel *model, bool first_round)
{
    Suggestions proposed = {0};
    ReadList reads = reads_to_search(inquiry, first_round);
    propose_alleles(inquiry->panel, model, reads, inquiry->repertoire->groups.len == 1, &proposed);
    size_t before = inquiry->suggestions.len;
    for (size_t i = 0; i < proposed.len && inquiry->suggestions.len < MAX_SUGGESTIONS; i++) {
        Suggestion suggestion = proposed.at[i];
        const PanelAllele *parent = &inquiry->panel->alleles.at[suggestion.parent];
        suggestion.parent = parent->known ? suggestion.parent : parent->origin;
        size_t tried = inquiry->tried.keys.len;
        if (dict_add(&inquiry->tried, (Str){suggestion.letters, parent->end}) == tried)
            vec_push(&inquiry->suggestions, suggestion);
    }
    vec_free(&proposed);
    free(reads.at);
    return inquiry->suggestions.len - before;
}

/* The model that a suggestion is tested under is fitted before its reads are set apart, so a
 * hotspot cannot hide from the model by being suggested. */
static void inquire(Inquiry *inquiry, Novelties *found)
{
    size_t earlier = found->alleles.len;
    for (int round = 0;; round++) {
        ErrorModel model =
            error_model_fit(inquiry->panel, inquiry->reads, inquiry->locus, &inquiry->changes);

        size_t added = round < MAX_ROUNDS ? propose(inquiry, &model, round == 0) : 0;
        if (added)
            refit(inquiry, 0);
        found->alleles.len = earlier;
        size_t suggested = inquiry->suggestions.len;
        if (suggested)
            judge(inquiry, &model, found);
        error_model_free(&model);
        if (!added || inquiry->suggestions.len == 0)
            return;
        if (inquiry->suggestions.len < suggested)
            refit(inquiry, 0);
    }
}

/* A primer writes its own bases over the start of many genes' reads. */
static void inquire_past_primer(Inquiry *inquiry, Novelties *found)
{
    size_t earlier = found->alleles.len;
    inquire(inquiry, found);
    if (inquiry->n_under_primer < PRIMER_ALLELES)
        return;
    found->alleles.len = earlier;
    found->primer_end = MAX(found->primer_end, inquiry->primer_end);
    inquiry->suggestions.len = 0;
    dict_clear(&inquiry->tried);
    refit(inquiry, inquiry->primer_end);
    inquire(inquiry, found);
}

typedef struct {
    const Repertoire *repertoire;
    unsigned min_clones;
    Novelties *results;
} Job;

/* A read with very many mutations is often nearer to an allele that it does not come from, and such
 * reads together look like a hybrid. They are dropped, up to half of all. */
static void drop_most_mutated(ReadList *reads)
{
    size_t with[UINT8_MAX + 1] = {0}, limit = 0, kept = 0;
    for (size_t i = 0; i < reads->len; i++)
        with[reads->at[i]->mutations]++;
    for (size_t below = with[0]; limit < MAX_MUTATIONS || 2 * below < reads->len;)
        below += with[++limit];
    for (size_t i = 0; i < reads->len; i++)
        if (reads->at[i]->mutations <= limit)
            reads->at[kept++] = reads->at[i];
    reads->len = kept;
}

static void search_group(void *context, size_t item, size_t worker)
{
    (void)worker;
    const Job *job = context;
    const Panel *panel = job->repertoire->panel;
    ReadList reads = job->repertoire->groups.at[item].reads;
    Novelties *found = &job->results[item];
    unsigned loci[N_SEGMENTS];
    census_loci(reads, loci);
    for (Locus locus = 0; locus < N_LOCI; locus++) {
        if (!(loci[SEGMENT_V] >> locus & 1))
            continue;
        Inquiry inquiry = {
            job->repertoire,
            job->min_clones,
            locus,
            {xmalloc(reads.len, sizeof *reads.at)},
            .panel = panel,
            .store = refit_store(job->repertoire->n_sets, job->repertoire->groups.len == 1)};
        for (size_t i = 0; i < reads.len; i++) {
            Read *read = reads.at[i];
            if (!read->called[SEGMENT_V] || read->called[SEGMENT_V]->locus != locus ||
                !read->nearest)
                continue;
            /* Suggestions take the numbers of names that the germline set lacks. */
            read->called[SEGMENT_V] = read->nearest;
            inquiry.reads.at[inquiry.reads.len++] = read;
        }
        if (inquiry.reads.len >= MIN_NOVEL_READS) {
            found->enough_reads = true;
            drop_most_mutated(&inquiry.reads);
            inquire_past_primer(&inquiry, found);
        }
        free(inquiry.reads.at);
        vec_free(&inquiry.suggestions);
        panel_free(inquiry.extension);
        refit_store_free(&inquiry.store);
        dict_free(&inquiry.tried);
        arena_free(&inquiry.changes);
    }
    sort_items(found->alleles.at, found->alleles.len, sizeof *found->alleles.at, by_name);
}

Novelties *novel_find(const Repertoire *repertoire, unsigned min_clones)
{
    Job job = {repertoire, min_clones, xcalloc(repertoire->groups.len, sizeof *job.results)};
    parallel_for(repertoire->groups.len, search_group, &job);
    return job.results;
}

void novel_free(Novelties *novelties, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        vec_free(&novelties[i].alleles);
        arena_free(&novelties[i].text);
    }
    free(novelties);
}
