/* Counts the mutations of aligned reads at each site of their V alleles.
 *
 * An edge of a tree is compared with its parent, and covers each site once for each of its
 * mutations, since a long edge has had more chances. Where the parent has the germline's 5-mer, the
 * edge counts in the germline's row. Elsewhere it counts in a row for the parent's 5-mer, with the
 * rest of the context unknown: rows for the parents' whole contexts would be a hundred times as
 * many, and only plain counts have them. */
#include "shm/sites/sites.h"

#include "base/report.h"
#include "base/sort.h"
#include "io/table/columns.h"
#include "io/table/rows.h"
#include "model/clone_ids.h"
#include "model/evidence.h"
#include "seq/allele.h"
#include "seq/gapped.h"
#include "seq/imgt.h"
#include "shm/sites/frameshift.h"

enum { COLUMNS = IMGT_FWR3_END, HALF = COLUMNS / 2 };

static const char NO_FRAMESHIFT[] = "the junction shows no frameshift";

/* A read's V region as it waits to be counted. */
typedef struct {
    uint8_t bases[HALF]; /* column i is the low half of byte i, and HALF + i the high half */
    uint32_t germline;   /* its number */
    uint16_t changes;    /* how many of its parent's bases are not the germline's */
    uint16_t coverage;   /* that it adds at each site */
    bool silent_only;    /* only its silent changes count */
    union {
        uint64_t draw;         /* of a clone's reads, the lowest is kept */
        uint64_t first_change; /* of an edge, in the counter's list */
    };
} CountedRead;

typedef struct {
    uint16_t column : 12, base : 4;
} ParentChange;

typedef struct {
    /* By silent_only and the read's base: the reads in the low 32 bits, and their coverage above.
     */
    uint64_t reads[2][BASE_OTHER + 1];
} BaseTally;

/* Reads wait, and are counted an allele at a time. Where every read counts and a germline has had
 * as many as its tallies would take in memory, the rest go straight to those. */
enum { MOST_WAITING = COLUMNS * sizeof(BaseTally) / sizeof(CountedRead) };

typedef struct {
    uint32_t allele, subject;
    size_t waiting;
    BaseTally *tallies; /* by column, or NULL */
} GermlineReads;

typedef struct {
    uint64_t rows, without_clone, edges;
    const char *last_fault;
} RowTotals;

typedef struct {
    ReadChoice choice;
    bool screens; /* asking for selected changes or clonal copies is asking for the plain counts */
    int id, v_call, j_call, read, parent, germline, chimeric, clone, subject;
    FrameColumns frame;
    SignatureColumns signature;
    Germline *set;

    RowTotals totals;
    uint64_t kept[2]; /* reads, by silent_only */
    Dict names;       /* of alleles and their families */
    Dict germlines; /* the letters of each, the four bytes of its subject, and its allele's name */
    Buf changes;    /* the edges' ParentChanges */
    VEC(GermlineReads) by_germline;
    CloneNumbers clones;
    VEC(uint32_t) drawn; /* by clone: its place in `reads` */
    VEC(CountedRead) reads;
    Bins reads_by_germline, germlines_by_allele;
} SiteCounter;

/* A read that a thread has prepared. Its germline's key, its ParentChanges and its clone's key
 * follow each other in the worker's keys. */
typedef struct {
    CountedRead read;
    size_t germline_bytes, clone_bytes; /* without a clone's key, each read counts */
    uint64_t germline_hash, clone_hash;
    CloneSignature signature;
} PreparedRead;

typedef struct {
    VEC(PreparedRead) prepared;
    Buf keys, aligned[2], drawn;
    RowTotals totals;
} PreparedReads;

/* A sequence that is too short is copied to `room`, and padded with N. */
static const char *all_columns(Str sequence, char *room)
{
    if (sequence.len >= COLUMNS)
        return sequence.at;
    memset(room, 'N', COLUMNS);
    return memcpy(room, sequence.at, sequence.len);
}

/* The last codon is not compared: where V was trimmed, a row's germline goes on with D or N. */
static bool agrees_with_allele(const char *columns, const char *allele_columns)
{
    unsigned char conflicts = 0;
    for (size_t i = 0; i < IMGT_JUNCTION_OFFSET; i++)
        conflicts |= (columns[i] != allele_columns[i]) & (columns[i] != '.') & (columns[i] != 'N');
    return !conflicts;
}

/* base_code() without its table, which would keep a loop from being vectorised. */
static inline uint8_t code_of(char letter)
{
    uint8_t upper = (uint8_t)letter & 0xdf;
    return (uint8_t)(BASE_OTHER - 4 * (upper == 'A') - 3 * (upper == 'C') - 2 * (upper == 'G') -
                     (upper == 'T') - (upper == 'U'));
}

static void make_unread(CountedRead *packed, size_t column)
{
    unsigned shift = column < HALF ? 0 : 4;
    uint8_t *pair = &packed->bases[column % HALF];
    *pair = (uint8_t)((*pair & ~(15U << shift)) | BASE_OTHER << shift);
}

static uint16_t count_edge_mutations(Str read, Str parent)
{
    ColumnBlock blocks[COLUMNS / BLOCK_COLUMNS + 1] = {{0}};
    KERNEL_CALL(compare_columns)
    (read.at, parent.at, MIN(MIN(read.len, parent.len), COLUMNS), blocks);
    uint16_t count = 0;
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        count += blocks[i].mismatches;
    return count;
}

/* In IMGT columns. The parent is empty unless the row is an edge of a tree. */
typedef struct {
    Str allele_name, read, parent, germline;
    const Allele *allele; /* or NULL */
} AlignedRow;

/* Returns why the row has none, or NULL. */
static const char *find_alignment(const SiteCounter *job, PreparedReads *worker, const Row *row,
                                  AlignedRow *found)
{
    Str name = call_first(row_text(row, job->v_call));
    if (name.len == 0)
        return "no V call; pipe the reads through vdjalign";
    const Allele *allele = germline_find_call(job->set, name);
    Str read = row_text(row, job->read), parent = row_text(row, job->parent);
    Str germline = row_text(row, job->germline), given = germline;
    if (germline.len == 0 && read.len && !(allele && str_find(name, '*') < name.len))
        return "no germline_alignment, and the V allele is not in the germline set; give -g";
    if (germline.len == 0 && allele)
        germline = allele->gapped;
    else
        gapped_drop_insertions(&read, &germline, &worker->aligned[0]);
    if (parent.len)
        gapped_drop_insertions(&parent, &given, &worker->aligned[1]);
    *found = (AlignedRow){name, read, parent, germline, allele};
    GappedFault fault = gapped_check(read, germline);
    return fault == GAPPED_OK ? NULL : gapped_fault_text(fault);
}

/* Appends the germline's key, and returns the row's own letters for it, which may lie in `room`.
 * The allele completes a germline that agrees with it. */
static const char *add_germline_key(const SiteCounter *job, PreparedReads *worker, const Row *row,
                                    const AlignedRow *its, PreparedRead *prepared, char *room)
{
    char allele_room[COLUMNS];
    const char *given =
        all_columns(its->parent.len && !job->screens ? its->parent : its->germline, room);
    const char *complete = its->allele ? all_columns(its->allele->gapped, allele_room) : given;
    complete = agrees_with_allele(given, complete) ? complete : given;
    for (size_t i = IMGT_JUNCTION_OFFSET; i < COLUMNS; i++)
        if (given[i] != complete[i])
            make_unread(&prepared->read, i);
    Str subject = row_text(row, job->subject);
    uint32_t number = subject.len && job->screens ? (uint32_t)hash_bytes(subject) : 0;
    Buf *keys = &worker->keys;
    size_t start = keys->len;
    buf_str(keys, (Str){complete, COLUMNS});
    buf_str(keys, (Str){(const char *)&number, sizeof number});
    buf_str(keys, its->allele_name);
    prepared->germline_bytes = keys->len - start;
    /* The name says what the letters are, if they are the allele's. */
    prepared->germline_hash =
        hash_bytes(str_slice(buf_view(keys), start + (complete != given ? COLUMNS : 0), keys->len));
    return given;
}

/* Appends where the parent differs from the row's germline, `given`. A base that either lacks is
 * unread, and to its neighbours it is the germline's. */
static void add_parent_changes(Buf *keys, Str parent, const char *given, PreparedRead *prepared)
{
    char room[COLUMNS + READ_SLACK];
    const char *letters = all_columns(parent, room);
    ColumnBlock blocks[COLUMNS / BLOCK_COLUMNS + 1];
    KERNEL_CALL(compare_columns)(letters, given, COLUMNS, blocks);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        for (uint64_t bits = blocks[i].differ; bits; bits &= bits - 1) {
            size_t column = i * BLOCK_COLUMNS + (size_t)__builtin_ctzll(bits);
            ParentChange change = {(uint16_t)column, code_of(letters[column])};
            if (change.base == BASE_OTHER || code_of(given[column]) == BASE_OTHER) {
                make_unread(&prepared->read, column);
            } else {
                buf_str(keys, (Str){(const char *)&change, sizeof change});
                prepared->read.changes++;
            }
        }
    }
}

/* A clone lies within one V allele, J gene and junction length, so these can stand in for it. The
 * draw is a function of the read alone, so that row order and sharding do not change the sample. */
static void add_clone_key(const SiteCounter *job, PreparedReads *worker, const Row *row,
                          const AlignedRow *its, PreparedRead *prepared)
{
    Str clone = row_text(row, job->clone);
    Buf *keys = &worker->keys;
    size_t start = keys->len;
    cell_str(keys, its->allele_name);
    cell_str(keys, row_text(row, job->subject));
    cell_str(keys, clone);
    if (clone.len) {
        prepared->signature = row_signature(row, &job->signature);
    } else {
        worker->totals.without_clone++;
        int64_t length = row_junction_bases(row, job->frame);
        cell_str(keys, allele_gene(call_first(row_text(row, job->j_call))));
        cell_integer(keys, length ? length : (int64_t)hash_bytes(its->read));
    }
    prepared->clone_bytes = keys->len - start;
    prepared->clone_hash = hash_bytes(str_slice(buf_view(keys), start, keys->len));
    worker->drawn.len = 0;
    cell_integer(&worker->drawn, job->choice.seed);
    cell_str(&worker->drawn, row_text(row, job->id));
    buf_str(&worker->drawn, its->read);
    prepared->read.draw = hash_bytes(buf_view(&worker->drawn));
}

/* Returns why the row is not counted, or NULL. */
static const char *prepare_row(const SiteCounter *job, PreparedReads *worker, const Row *row)
{
    if (row_is_chimeric(row, job->chimeric))
        return CHIMERIC_READ;
    KeptChanges keep = job->choice.keep;
    bool frameshifted = row_is_frameshifted(row, job->frame);
    if (keep == KEEP_FRAMESHIFT && !frameshifted)
        return NO_FRAMESHIFT;
    AlignedRow its;
    const char *fault = find_alignment(job, worker, row, &its);
    if (fault)
        return fault;
    bool is_edge = its.parent.len > 0;
    worker->totals.edges += is_edge;
    PreparedRead prepared = {
        {.coverage = is_edge ? count_edge_mutations(its.read, its.parent) : 1,
         .silent_only = keep == KEEP_SILENT || (keep == KEEP_NEUTRAL && !frameshifted)}};
    if (prepared.read.coverage == 0)
        return NULL;
    char room[COLUMNS + READ_SLACK];
    const char *letters = all_columns(its.read, room);
    for (size_t i = 0; i < HALF; i++)
        prepared.read.bases[i] = (uint8_t)(code_of(letters[i]) | code_of(letters[HALF + i]) << 4);
    const char *given = add_germline_key(job, worker, row, &its, &prepared, room);
    if (is_edge && job->screens)
        add_parent_changes(&worker->keys, its.parent, given, &prepared);
    if (!is_edge && !job->choice.every_read)
        add_clone_key(job, worker, row, &its, &prepared);
    vec_push(&worker->prepared, prepared);
    return NULL;
}

static void read_row(const void *context, void *own, const Row *row, Buf *out)
{
    (void)out;
    PreparedReads *worker = own;
    const char *fault = prepare_row(context, worker, row);
    worker->totals.rows++;
    if (fault) {
        tally(fault);
        worker->totals.last_fault = fault;
    }
}

static inline unsigned base_at(const CountedRead *read, size_t column)
{
    return column < HALF ? read->bases[column] & 15U : read->bases[column - HALF] >> 4;
}

static inline void tally_base(BaseTally *tally, const CountedRead *read, size_t column)
{
    tally->reads[read->silent_only][base_at(read, column)] += 1 | (uint64_t)read->coverage << 32;
}

static void count_read(const CountedRead *restrict read, BaseTally *restrict tallies)
{
    for (size_t i = 0; i < HALF; i++) {
        tally_base(&tallies[i], read, i);
        tally_base(&tallies[HALF + i], read, HALF + i);
    }
}

/* Where a clone's read is to wait, or NULL if the clone has a lower draw. */
static CountedRead *place_for(SiteCounter *job, const PreparedRead *prepared, Str clone)
{
    if (clone.len) {
        uint32_t number =
            clone_number(&job->clones, clone, prepared->clone_hash, &prepared->signature);
        if (number < job->drawn.len) {
            CountedRead *drawn = &job->reads.at[job->drawn.at[number]];
            return prepared->read.draw < drawn->draw ? drawn : NULL;
        }
        vec_push(&job->drawn, (uint32_t)job->reads.len);
    }
    vec_reserve(&job->reads, job->reads.len + 1);
    return &job->reads.at[job->reads.len++];
}

static void add_read(SiteCounter *job, const PreparedRead *prepared, const char *keys)
{
    Str germline = {keys, prepared->germline_bytes},
        changes = {keys + germline.len, prepared->read.changes * sizeof(ParentChange)};
    CountedRead *read =
        place_for(job, prepared, (Str){changes.at + changes.len, prepared->clone_bytes});
    if (!read)
        return;
    *read = prepared->read;
    if (changes.len) {
        read->first_change = job->changes.len / sizeof(ParentChange);
        buf_str(&job->changes, changes);
    }
    read->germline = dict_add_hashed(&job->germlines, germline, prepared->germline_hash);
    if (read->germline == job->by_germline.len) {
        Str name = str_slice(germline, COLUMNS + sizeof(uint32_t), germline.len);
        GermlineReads its = {dict_add(&job->names, name)};
        memcpy(&its.subject, germline.at + COLUMNS, sizeof its.subject);
        dict_add(&job->names, allele_family(name));
        vec_push(&job->by_germline, its);
    }
    GermlineReads *its = &job->by_germline.at[read->germline];
    if (prepared->clone_bytes == 0 && !read->changes && its->waiting++ >= MOST_WAITING) {
        its->tallies = its->tallies ? its->tallies : xcalloc(COLUMNS, sizeof(BaseTally));
        count_read(read, its->tallies);
        job->kept[read->silent_only]++;
        job->reads.len--;
    }
}

static void commit(void *context, void *own)
{
    SiteCounter *job = context;
    PreparedReads *worker = own;
    const char *keys = worker->keys.at;
    for (size_t i = 0; i < worker->prepared.len; i++) {
        const PreparedRead *prepared = &worker->prepared.at[i];
        add_read(job, prepared, keys);
        keys += prepared->germline_bytes + prepared->read.changes * sizeof(ParentChange) +
                prepared->clone_bytes;
    }
    RowTotals *all = &job->totals, *chunk = &worker->totals;
    *all = (RowTotals){all->rows + chunk->rows, all->without_clone + chunk->without_clone,
                       all->edges + chunk->edges,
                       chunk->last_fault ? chunk->last_fault : all->last_fault};
    *chunk = (RowTotals){0};
    worker->prepared.len = worker->keys.len = 0;
}

static void finish(void *context, void *own)
{
    (void)context;
    PreparedReads *worker = own;
    vec_free(&worker->prepared);
    buf_free(&worker->keys);
    buf_free(&worker->aligned[0]);
    buf_free(&worker->aligned[1]);
    buf_free(&worker->drawn);
}

/* A site at which parents have another 5-mer than the germline. */
typedef struct {
    uint32_t key; /* its column x TARGETING_CONTEXTS + that 5-mer */
    uint32_t position;
    BaseTally tally;
} ParentSite;

/* One allele's. */
typedef struct {
    uint32_t *numbers; /* by key: 1 + the site's, or 0 */
    VEC(ParentSite) sites;
} ParentSites;

/* A germline's sites, which are its letters other than gaps. */
typedef struct {
    size_t count;
    ShmSite at[COLUMNS];
    uint16_t of_column[COLUMNS]; /* the sites before it */
} GermlineSites;

/* Tallies the edge at such sites, and leaves those unread. */
static void count_parent_sites(CountedRead *read, const ParentChange *changes,
                               const GermlineSites *sites, ParentSites *changed)
{
    for (size_t i = 0; i < read->changes; i++) {
        size_t centre = sites->of_column[changes[i].column];
        for (size_t site = centre - MIN(centre, 2); site < MIN(centre + 3, sites->count); site++) {
            size_t column = sites->at[site].imgt_position - 1U;
            if (base_at(read, column) == BASE_OTHER) /* or done for an earlier change */
                continue;
            uint8_t bases[5];
            memcpy(bases, sites->at[site].bases + SHM_FLANK - 2, sizeof bases);
            for (size_t k = i; k < read->changes && sites->of_column[changes[k].column] <= site + 2;
                 k++)
                bases[sites->of_column[changes[k].column] + 2 - site] = changes[k].base;
            uint32_t key = (uint32_t)(column * TARGETING_CONTEXTS + fivemer_around(bases + 2));
            if (changed->numbers[key] == 0) {
                vec_push(&changed->sites, (ParentSite){key});
                changed->numbers[key] = (uint32_t)changed->sites.len;
            }
            ParentSite *its = &changed->sites.at[changed->numbers[key] - 1];
            its->position = MAX(its->position, (uint32_t)site + 1);
            tally_base(&its->tally, read, column);
            make_unread(read, column);
        }
    }
}

/* `count` is without counts. False if no read covers the site. */
static bool add_tally(SiteCount *count, const BaseTally *tally)
{
    unsigned centre = count->site.bases[SHM_FLANK], silent = shm_silent_changes(&count->site);
    for (unsigned base = 0; base < 4; base++) {
        uint64_t whole = is_all_changes(silent) ? tally->reads[true][base] : 0;
        uint64_t partial = silent ? tally->reads[true][base] - whole : 0,
                 all = tally->reads[false][base] + whole;
        count->coverage += (double)(all >> 32);
        count->to[base] = base == centre ? 0 : (uint32_t)all;
        count->silent_coverage += (double)(whole >> 32);
        count->silent_mutations += base == centre ? 0 : (uint32_t)whole;
        count->partial_coverage += (double)(partial >> 32);
        count->partial_mutations += silent >> base & 1 ? (uint32_t)partial : 0;
    }
    return count->coverage + count->partial_coverage > 0 && centre != BASE_OTHER;
}

/* An allele may have thousands of germlines, as the parents in plain counts of trees are. Unless
 * there are subjects, `seen` numbers the rows, and each site is summed at once. */
static void add_germline_sites(SiteCount blank, const GermlineSites *sites,
                               const BaseTally *tallies, Dict *seen, SiteList *rows)
{
    for (size_t i = 0; i < sites->count; i++) {
        SiteCount count = {sites->at[i], blank.allele, blank.family, (int64_t)i + 1,
                           .subject = blank.subject};
        if (!add_tally(&count, &tallies[sites->at[i].imgt_position - 1]))
            continue;
        if (seen)
            sum_site(rows, seen, &count);
        else
            vec_push(rows, count);
    }
}

static void rows_of_allele(const void *source, size_t allele, SiteList *rows)
{
    const SiteCounter *job = source;
    const Bins *germlines = &job->germlines_by_allele, *reads = &job->reads_by_germline;
    if (germlines->starts[allele] == germlines->starts[allele + 1]) /* a family's name */
        return;
    Str name = job->names.keys.at[allele];
    SiteCount blank = {.allele = name.at,
                       job->names.keys.at[dict_find(&job->names, allele_family(name))].at};
    Dict seen = {0};
    ParentSites changed = {
        xcalloc(job->changes.len ? COLUMNS * TARGETING_CONTEXTS : 1, sizeof(uint32_t))};
    for (size_t k = germlines->starts[allele]; k < germlines->starts[allele + 1]; k++) {
        uint32_t number = germlines->items[k];
        const GermlineReads *its = &job->by_germline.at[number];
        Str germline = str_slice(job->germlines.keys.at[number], 0, COLUMNS);
        BaseTally tallies[COLUMNS] = {0};
        if (its->tallies)
            memcpy(tallies, its->tallies, sizeof tallies);
        GermlineSites sites;
        sites.count = shm_sites_of_sequence(germline, true, sites.at);
        for (size_t column = 0, before = 0; column < COLUMNS; column++) {
            sites.of_column[column] = (uint16_t)before;
            before += !is_gap(germline.at[column]);
        }
        for (size_t i = reads->starts[number]; i < reads->starts[number + 1]; i++) {
            CountedRead read = job->reads.at[reads->items[i]];
            if (read.changes)
                count_parent_sites(&read, (const ParentChange *)job->changes.at + read.first_change,
                                   &sites, &changed);
            count_read(&read, tallies);
        }
        blank.subject = its->subject;
        add_germline_sites(blank, &sites, tallies,
                           job->screens && job->subject != NO_COLUMN ? NULL : &seen, rows);
    }
    /* These need no subject: an inherited base shows on the trunks, in the germline's row. */
    for (size_t i = 0; i < changed.sites.len; i++) {
        const ParentSite *site = &changed.sites.at[i];
        SiteCount count = {shm_site_of_fivemer(site->key % TARGETING_CONTEXTS), blank.allele,
                           blank.family, site->position};
        count.site.imgt_position = (uint16_t)(site->key / TARGETING_CONTEXTS + 1);
        if (add_tally(&count, &site->tally))
            vec_push(rows, count);
    }
    dict_free(&seen);
    free(changed.numbers);
    vec_free(&changed.sites);
}

static void sort_reads(SiteCounter *job)
{
    uint32_t *keys = xmalloc(MAX(job->reads.len, job->by_germline.len) + 1, sizeof *keys);
    for (size_t i = 0; i < job->reads.len; i++) {
        keys[i] = job->reads.at[i].germline;
        job->kept[job->reads.at[i].silent_only]++;
    }
    job->reads_by_germline = counting_sort(keys, job->reads.len, job->by_germline.len);
    for (size_t i = 0; i < job->by_germline.len; i++)
        keys[i] = job->by_germline.at[i].allele;
    job->germlines_by_allele = counting_sort(keys, job->by_germline.len, job->names.keys.len);
    free(keys);
}

static void say_what_was_kept(const SiteCounter *job)
{
    typedef unsigned long long Count;
    RowTotals totals = job->totals;
    if (totals.last_fault && job->kept[false] + job->kept[true] + totals.edges == 0)
        (totals.last_fault == NO_FRAMESHIFT ? fail_too_few : fail)("no read can be counted: %s",
                                                                   totals.last_fault);
    warn_of_reused_ids(job->clones.n_reused);
    if (totals.without_clone)
        notice(
            "%llu reads have no clone_id, so one was kept for each V allele, J gene and junction "
            "length (without a junction, each distinct read); clonecall would keep more",
            (Count)totals.without_clone);
    notice("of %llu reads, kept %s: %llu%s at all sites and %llu for silent changes only",
           (Count)totals.rows,
           totals.edges             ? "each edge with a mutation"
           : job->choice.every_read ? "clonal copies too"
                                    : "one for each clone",
           (Count)job->kept[false],
           job->choice.keep == KEEP_ALL ? ", selected or not," : " frameshifted",
           (Count)job->kept[true]);
    report_count("kept_whole", NO_GROUP, job->kept[false]);
    report_count("kept_silent", NO_GROUP, job->kept[true]);
}

void count_sites(Table *table, ReadChoice choice, int width)
{
    SiteCounter job = {choice,
                       choice.keep != KEEP_ALL && !choice.every_read,
                       .id = table_find(table, "sequence_id"),
                       .v_call = table_require(table, "v_call", ANNOTATE_FIRST),
                       .j_call = table_find(table, "j_call"),
                       .read = table_require(table, "sequence_alignment", ANNOTATE_FIRST),
                       .parent = table_find(table, "parent_sequence"),
                       .germline =
                           table_find_first(table, "germline_alignment_d_mask|germline_alignment"),
                       .chimeric = find_chimeric_column(table),
                       .clone = table_find(table, "clone_id"),
                       .subject = table_find_first(table, SUBJECT_COLUMNS),
                       .frame = find_frame_columns(table),
                       .signature = find_signature_columns(table),
                       .set = germline_load(choice.germline_paths, "V")};
    rows_run(table,
             &(RowJob){&job, sizeof(PreparedReads), .row = read_row, .commit = commit, finish},
             NULL);
    sort_reads(&job);
    say_what_was_kept(&job);
    write_sites(&(SiteSource){&job.names, rows_of_allele, &job, width, job.screens});

    germline_free(job.set);
    for (size_t i = 0; i < job.by_germline.len; i++)
        free(job.by_germline.at[i].tallies);
    dict_free(&job.names);
    dict_free(&job.germlines);
    buf_free(&job.changes);
    vec_free(&job.by_germline);
    clone_numbers_free(&job.clones);
    vec_free(&job.drawn);
    vec_free(&job.reads);
    bins_free(&job.reads_by_germline);
    bins_free(&job.germlines_by_allele);
}
