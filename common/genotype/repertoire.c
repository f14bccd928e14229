#include "genotype/repertoire.h"

#include "base/threads.h"
#include "genotype/lineages.h"
#include "io/rows.h"
#include "seq/allele.h"

#include "seq/imgt.h"

#include <inttypes.h>
#include <pthread.h>

enum { MAX_UNKNOWN_NAMES = 20000, MIN_JUNCTION = 15 };
enum { SMALL_SLABS = 4, SMALL_SLAB_BYTES = 1 << 17, SLAB_BYTES = 1 << 22 };

/* What one spelling of a call comes to. */
typedef struct {
    const AlleleSet *set;
    uint32_t home;    /* the first allele with letters, or NO_ALLELE */
    bool has_unknown; /* a name that the germline set lacks */
    bool by_gene;     /* the same, but its gene serves to find the allele */
    uint64_t hash, gene_hash;
    const uint32_t *with_novel; /* the members, and the novel alleles named after them */
    uint32_t n_with_novel;
} Call;

typedef struct {
    uint64_t fitted, unaligned, unknown, uncalled, filtered;
} Counts;

typedef struct {
    pthread_mutex_t lock; /* guards the repertoire */
    Repertoire *repertoire;
    VEC(Read *) reads;
    Counts counts;
} Gathered;

typedef struct {
    const Germline *germline;
    const Panel *panel;
    const ReadRules *rules;
    const GroupColumns *by;
    int calls[N_SEGMENTS], alignment, junction, clone;
    Gathered *gathered;
} Scan;

typedef struct {
    Read *reads;
    size_t len, cap;
} Slab;

/* Each dict stands before a shared one, so that the lock is seldom taken. */
typedef struct {
    Dict spellings, members, keys;
    VEC(Call) calls;
    VEC(const AlleleSet *) sets;
    VEC(uint32_t) groups, numbers;
    VEC(Slab) slabs;
    Fitter fitter;
    Buf text;
    Arena arena;
    Counts counts;
} Worker;

static const AlleleSet *shared_set(const Scan *scan, Worker *worker, const uint32_t *members,
                                   size_t size, Locus locus)
{
    Str key = {(const char *)members, size * sizeof *members};
    uint32_t number = dict_add(&worker->members, key);
    if (number >= worker->sets.len) {
        pthread_mutex_lock(&scan->gathered->lock);
        vec_push(&worker->sets,
                 allele_set(&scan->gathered->repertoire->sets, members, size, locus));
        pthread_mutex_unlock(&scan->gathered->lock);
    }
    return worker->sets.at[number];
}

/* Of several spellings, the allele's own name wins, and then the first in byte order. */
static void note_spelling(Repertoire *repertoire, const Allele *known, uint32_t number, Str name)
{
    Str *kept = &repertoire->spellings[number];
    if (str_equal(name, known->name))
        *kept = known->name;
    else if (str_equal(name, known->asc_name))
        repertoire->asc_names = true;
    else if (kept->len == 0 || (kept->at != known->name.at && str_compare(name, *kept) < 0))
        *kept = str_keep(&repertoire->names, name);
}

static uint32_t number_of_name(const Scan *scan, const Row *row, Str name)
{
    Repertoire *repertoire = scan->gathered->repertoire;
    const Allele *known = germline_find(scan->germline, name);
    /* The built-in human genes that fill a gap in the set are not the alleles of those names. */
    if (known && known->segment != 'V' && !str_equal(known->call, known->name))
        known = NULL;
    uint32_t number = known ? scan->panel->number_of[known->index] : NO_ALLELE;
    pthread_mutex_lock(&scan->gathered->lock);
    if (number == NO_ALLELE)
        number = scan->panel->n_known + dict_add(&repertoire->unknown, name);
    else
        note_spelling(repertoire, known, number, name);
    pthread_mutex_unlock(&scan->gathered->lock);
    if (number >= scan->panel->n_known + MAX_UNKNOWN_NAMES)
        row_fail(row, "the calls hold over %d names that the germline set lacks; check the columns",
                 MAX_UNKNOWN_NAMES);
    return number;
}

static void add_once(Worker *worker, uint32_t number)
{
    for (size_t i = 0; i < worker->numbers.len; i++)
        if (worker->numbers.at[i] == number)
            return;
    vec_push(&worker->numbers, number);
}

static void add_novel_alleles(const Panel *panel, Worker *worker, Call *call)
{
    for (uint32_t i = 0; i < panel->n_known; i++) {
        Str name = panel->alleles.at[i].name;
        if (!named_as_novel(name))
            continue;
        for (const uint32_t *member = call->set->members;
             member < call->set->members + call->set->size; member++) {
            if (*member >= panel->n_known)
                continue;
            Str parent = panel->alleles.at[*member].name;
            if (str_starts_with(name, parent.at) && name.at[parent.len] == '_')
                add_once(worker, i);
        }
    }
    uint32_t *copy = arena_alloc(&worker->arena, worker->numbers.len, sizeof *copy);
    call->with_novel = memcpy(copy, worker->numbers.at, worker->numbers.len * sizeof *copy);
    call->n_with_novel = (uint32_t)worker->numbers.len;
}

static Call parse_call(const Scan *scan, Worker *worker, const Row *row, Str text)
{
    const Panel *panel = scan->panel;
    Call call = {.home = NO_ALLELE,
                 .hash = hash_bytes(text),
                 .gene_hash = hash_bytes(allele_gene(call_first(text)))};
    Locus locus = locus_of(call_first(text));
    worker->numbers.len = 0;
    for (Str name; call_next(&text, &name);) {
        uint32_t number = number_of_name(scan, row, name);
        bool known = number < panel->n_known;
        if (known && worker->numbers.len == 0)
            locus = panel->alleles.at[number].known->locus;

        /* Any of a gene's alleles leads to the nearest. But a genotype should name the allele
         * that was called, if the set lacks it, and not the one most like it. */
        bool by_gene =
            !known && (scan->rules->needs_sequences || str_equal(name, allele_gene(name)));
        const Allele *relative =
            by_gene ? germline_find_gene(scan->germline, allele_gene(name)) : NULL;
        uint32_t home = known ? number : relative ? panel->number_of[relative->index] : NO_ALLELE;
        if (call.home == NO_ALLELE && home != NO_ALLELE && panel->alleles.at[home].letters)
            call.home = home;
        call.has_unknown |= !known && !relative;
        call.by_gene |= relative != NULL;
        add_once(worker, number);
    }
    if (worker->numbers.len == 0)
        return call;
    call.set = shared_set(scan, worker, worker->numbers.at, worker->numbers.len, locus);
    if (scan->rules->unmutated_to)
        add_novel_alleles(panel, worker, &call);
    return call;
}

static Call call_of(const Scan *scan, Worker *worker, const Row *row, int column)
{
    Str text = row_text(row, column);
    uint32_t number = dict_add(&worker->spellings, text);
    if (number >= worker->calls.len) {
        Call call = parse_call(scan, worker, row, text);
        vec_push(&worker->calls, call);
    }
    return worker->calls.at[number];
}

static uint32_t group_of(const Scan *scan, Worker *worker, const Row *row)
{
    if (scan->by->len == 0 && worker->groups.len)
        return 0;
    worker->text.len = 0;
    groups_key(scan->by, row, &worker->text);
    uint32_t number = dict_add(&worker->keys, buf_view(&worker->text));
    if (number >= worker->groups.len) {
        pthread_mutex_lock(&scan->gathered->lock);
        uint32_t shared = dict_add(&scan->gathered->repertoire->keys, buf_view(&worker->text));
        pthread_mutex_unlock(&scan->gathered->lock);
        vec_push(&worker->groups, shared);
    }
    return worker->groups.at[number];
}

/* Of the called alleles and their novel variants, those that the read matches furthest, if that
 * is far enough. As in TIgGER, no other allele is tried. */
static const AlleleSet *unmutated_alleles(const Scan *scan, Worker *worker, const Call *call,
                                          Str letters)
{
    /* A call that names only a gene stands for the nearest alleles. */
    const uint32_t *tried = call->by_gene ? worker->fitter.nearest.at : call->with_novel;
    size_t count = call->by_gene ? worker->fitter.nearest.len : call->n_with_novel;
    size_t furthest = (size_t)scan->rules->unmutated_to;
    worker->numbers.len = 0;
    for (size_t i = 0; i < count; i++) {
        const PanelAllele *allele = &scan->panel->alleles.at[tried[i]];
        size_t reached = first_mismatch(letters, allele->sequence);
        if (reached > furthest)
            worker->numbers.len = 0;
        furthest = MAX(furthest, reached);
        if (reached == furthest)
            vec_push(&worker->numbers, tried[i]);
    }
    if (worker->numbers.len == 0)
        return NULL;
    return shared_set(scan, worker, worker->numbers.at, worker->numbers.len, call->set->locus);
}

static Str without_primer(Worker *worker, Str letters, size_t columns)
{
    if (columns == 0 || letters.len == 0)
        return letters;
    worker->text.len = 0;
    buf_fill(&worker->text, 'N', MIN(columns, letters.len));
    buf_str(&worker->text, str_slice(letters, columns, V_COLUMNS));
    return buf_view(&worker->text);
}

static bool filters_by_sequence(const ReadRules *rules)
{
    return rules->unmutated_to || rules->reach || rules->complete;
}

static void fit_v(const Scan *scan, Worker *worker, Read *read, const Call *call, Str alignment)
{
    const ReadRules *rules = scan->rules;
    size_t skipped = rules->from > 1 ? (size_t)rules->from - 1 : 0;
    Str letters = without_primer(worker, alignment, skipped);
    read->counted = call->set;
    read->excluded = filters_by_sequence(rules);
    if (!call->set) {
        worker->counts.uncalled++;
        return;
    }
    if (letters.len == 0)
        return;
    if (call->has_unknown || call->home == NO_ALLELE) {
        worker->counts.unknown++;
        return;
    }
    Fitter *fitter = &worker->fitter;
    if (!read_fit(read, letters, scan->panel, call->home, fitter, &worker->arena)) {
        worker->counts.unaligned++;
        read->unaligned = true;
        return;
    }
    worker->counts.fitted++;
    read->nearest =
        shared_set(scan, worker, fitter->nearest.at, fitter->nearest.len, call->set->locus);
    if (rules->unmutated_to)
        read->counted = unmutated_alleles(scan, worker, call, letters);
    else if (!rules->calls_only || call->by_gene)
        read->counted = read->nearest;
    read->excluded = !read->counted || (rules->complete && read->start > skipped) ||
                     (rules->reach && !has_base_from(alignment, (size_t)rules->reach - 1));
}

static uint64_t mixed(uint64_t hash, uint64_t more)
{
    hash = (hash ^ more) * 0x9e3779b97f4a7c15ULL;
    return hash ^ hash >> 32;
}

static void describe_clone(const Scan *scan, const Row *row, Read *read, const Call *calls,
                           Str alignment)
{
    const Call *v_call = &calls[SEGMENT_V];
    Str clone = row_text(row, scan->clone), junction = row_text(row, scan->junction);
    if (junction.len == 0 && read->nearest && alignment.len >= IMGT_JUNCTION_OFFSET + MIN_JUNCTION)
        junction = str_slice(alignment, IMGT_JUNCTION_OFFSET, alignment.len);
    read->j_gene = (uint32_t)calls[SEGMENT_J].gene_hash;
    read->junction_length = (uint8_t)MIN(junction.len, (size_t)UINT8_MAX);
    if (junction.len)
        KERNEL_CALL(pack_junction)(junction, read->junction);

    uint64_t gene = v_call->gene_hash;
    if (v_call->home != NO_ALLELE)
        gene = scan->panel->alleles.at[v_call->home].kin;
    if (clone.len)
        read->clone = mixed(gene, hash_bytes(clone)) | 1;
    /* A clone_id may split a lineage, so junctions that can tell are asked too. */
    bool telling = !scan->rules->least_mutated && v_call->set && locus_has_d(v_call->set->locus);
    if (junction.len && (clone.len == 0 || telling))
        read->bucket = mixed(mixed(mixed(1, gene), read->j_gene), junction.len) | 1;

    read->content =
        hash_bytes((Str){(const char *)read->changes, read->n_changes * sizeof(Change)});
    read->content =
        mixed(read->content, (uint64_t)read->start << 32 | 2U * read->end | read->excluded);
    read->content = mixed(read->content, read->junction[0] + read->parent + read->clone);
    if (read->nearest && read->counted)
        read->content =
            mixed(read->content, 64ULL * read->counted->members[0] + read->counted->size);
    for (size_t segment = 0; segment < N_SEGMENTS; segment++)
        read->content = mixed(read->content, calls[segment].hash);
}

/* Large slabs get huge pages, which spares most of the cost of touching new memory. */
static Read *new_read(Worker *worker)
{
    size_t slabs = worker->slabs.len;
    if (slabs == 0 || worker->slabs.at[slabs - 1].len == worker->slabs.at[slabs - 1].cap) {
        size_t cap = (slabs < SMALL_SLABS ? SMALL_SLAB_BYTES : SLAB_BYTES) / sizeof(Read);
        vec_push(&worker->slabs, (Slab){xcalloc_aligned(cap, sizeof(Read)), 0, cap});
    }
    Slab *last = &worker->slabs.at[worker->slabs.len - 1];
    return &last->reads[last->len++];
}

static void scan_row(const void *context, void *state, const Row *row, Buf *out)
{
    (void)out;
    const Scan *scan = context;
    Worker *worker = state;
    Read *read = new_read(worker);
    read->group = group_of(scan, worker, row);
    Call calls[N_SEGMENTS];
    for (size_t segment = 0; segment < N_SEGMENTS; segment++) {
        calls[segment] = call_of(scan, worker, row, scan->calls[segment]);
        read->called[segment] = calls[segment].set;
    }
    Str alignment = row_text(row, scan->alignment);
    fit_v(scan, worker, read, &calls[SEGMENT_V], alignment);
    describe_clone(scan, row, read, calls, alignment);
    worker->counts.filtered += read->excluded && read->nearest;
}

static void finish(void *context, void *state)
{
    Gathered *gathered = ((Scan *)context)->gathered;
    Worker *worker = state;
    for (size_t i = 0; i < worker->slabs.len; i++) {
        Slab slab = worker->slabs.at[i];
        for (size_t j = 0; j < slab.len; j++)
            vec_push(&gathered->reads, &slab.reads[j]);
        vec_push(&gathered->repertoire->slabs, slab.reads);
    }
    vec_push(&gathered->repertoire->arenas, worker->arena);
    gathered->counts.fitted += worker->counts.fitted;
    gathered->counts.unaligned += worker->counts.unaligned;
    gathered->counts.unknown += worker->counts.unknown;
    gathered->counts.uncalled += worker->counts.uncalled;
    gathered->counts.filtered += worker->counts.filtered;
    dict_free(&worker->spellings);
    dict_free(&worker->members);
    dict_free(&worker->keys);
    vec_free(&worker->calls);
    vec_free(&worker->sets);
    vec_free(&worker->groups);
    vec_free(&worker->numbers);
    vec_free(&worker->slabs);
    fitter_free(&worker->fitter);
    buf_free(&worker->text);
}

/* Says what became of the reads that could not be set against the germline set. */
static void report(const Scan *scan, const Table *table, bool needs_sequences)
{
    const Counts *counts = &scan->gathered->counts;
    uint64_t rows = scan->gathered->reads.len;
    const char *file = table_file(table);
    if (needs_sequences && counts->unaligned > counts->fitted)
        fail_at(file, 0,
                "sequence_alignment is not IMGT-gapped as the germline set is; pipe the "
                "table through vdjalign");
    if (needs_sequences && counts->unknown && !counts->fitted)
        fail_at(file, 0,
                "the germline set has none of the V alleles called; give -g the set that "
                "the reads were annotated with");
    if (needs_sequences && rows && !counts->fitted)
        fail_at(file, 0,
                "no row has a V call and a sequence_alignment; annotate the reads with "
                "vdjalign");
    if (scan->calls[SEGMENT_V] != NO_COLUMN)
        tally_many("no V call", counts->uncalled);
    tally_many("left out by the read filters", counts->filtered);
    if (needs_sequences) {
        tally_many("not aligned to the V allele in IMGT columns", counts->unaligned);
        tally_many("a V call that the germline set lacks (see -g)", counts->unknown);
        tally_many("no sequence_alignment",
                   rows - counts->uncalled - counts->unaligned - counts->unknown - counts->fitted);
        return;
    }
    if (counts->unaligned > counts->fitted)
        notice("sequence_alignment is not IMGT-gapped as the germline set is, so only the calls "
               "count; for a better genotype pipe the table through vdjalign");
    if (counts->unknown)
        notice("%" PRIu64 " reads have a V call that the germline set lacks, and count by their "
               "call alone; give -g the set that they were annotated with",
               counts->unknown);
}

/* Where reads are mostly aligned, one that is not is a wreck, and its V call means little. */
static void drop_unaligned(const Scan *scan)
{
    const Gathered *gathered = scan->gathered;
    if (!gathered->counts.unaligned || gathered->counts.unaligned > gathered->counts.fitted ||
        scan->rules->calls_only)
        return;
    for (size_t i = 0; i < gathered->reads.len; i++)
        if (gathered->reads.at[i]->unaligned)
            gathered->reads.at[i]->counted = NULL;
    tally_many("not aligned to the V allele in IMGT columns", gathered->counts.unaligned);
}

static void weigh_group(void *context, size_t item, size_t worker)
{
    (void)worker;
    const Scan *scan = context;
    ReadList reads = scan->gathered->repertoire->groups.at[item].reads;
    lineages_weigh(reads, scan->clone != NO_COLUMN);
    if (!scan->rules->least_mutated)
        return;
    uint64_t left_out = 0;
    for (size_t i = 0; i < reads.len; i++) {
        left_out += !reads.at[i]->excluded && !reads.at[i]->least_mutated;
        reads.at[i]->excluded = !reads.at[i]->least_mutated;
        reads.at[i]->weight = 1;
    }
    tally_many("left out by the read filters", left_out);
}

Repertoire *repertoire_read(Table *table, const GroupColumns *by, const Germline *germline,
                            const Panel *panel, const ReadRules *rules)
{
    const char *advice = "annotate the reads with vdjalign first";
    bool needs_sequences = rules->needs_sequences || filters_by_sequence(rules);
    Repertoire *repertoire = xcalloc(1, sizeof *repertoire);

    repertoire->panel = panel;
    repertoire->spellings = xcalloc(panel->n_known, sizeof *repertoire->spellings);
    Gathered gathered = {PTHREAD_MUTEX_INITIALIZER, repertoire};
    table_require(table, needs_sequences ? "v_call" : "v_call|d_call|j_call", advice);
    if (needs_sequences || rules->least_mutated)
        table_require(table, "sequence_alignment", "the sequences are needed; run vdjalign first");
    Scan scan = {.germline = germline,
                 .panel = panel,
                 .rules = rules,
                 .by = by,
                 .calls = {table_find(table, "v_call"), table_find(table, "d_call"),
                           table_find(table, "j_call")},
                 .alignment = table_find(table, "sequence_alignment"),
                 .junction = table_find(table, "junction"),
                 .clone = table_find(table, "clone_id"),
                 .gathered = &gathered};
    if (scan.junction == NO_COLUMN)
        scan.junction = table_find(table, "cdr3");
    rows_run(table, &(RowJob){&scan, sizeof(Worker), .row = scan_row, .finish = finish}, NULL);
    report(&scan, table, needs_sequences);
    if (!needs_sequences)
        drop_unaligned(&scan);
    repertoire->n_sets = (uint32_t)repertoire->sets.sets.len;
    for (size_t i = 0; i < gathered.reads.len && !repertoire->clones_told; i++)
        repertoire->clones_told = gathered.reads.at[i]->bucket || gathered.reads.at[i]->clone;
    repertoire_group(repertoire, (ReadList){gathered.reads.at, gathered.reads.len});
    vec_free(&gathered.reads);
    parallel_for(repertoire->groups.len, weigh_group, &scan);
    return repertoire;
}
