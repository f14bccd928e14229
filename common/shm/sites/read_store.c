#include "shm/sites/read_store.h"

#include "seq/allele.h"
#include "shm/sites/sites.h"

/* By silent_only and the read's base: the reads in the low 32 bits, and their coverage above. */
typedef struct {
    uint64_t reads[2][BASE_OTHER + 1];
} BaseTally;

/* A read is added to `all`, and at each of its changes moves from the germline's base to its own.
 * So the germline's base lacks `all` until the end. */
typedef struct {
    uint64_t all[2];
    BaseTally at[V_COLUMNS];
} GermlineTally;

/* Reads wait, and are counted an allele at a time. Where every read counts and a germline has had
 * about as many as its tally would take in memory, the rest go straight to that. */
enum { MOST_WAITING = 256 };

struct GermlineReads {
    uint32_t allele, subject;
    size_t waiting;
    GermlineTally *tally; /* or NULL */
};

static inline uint64_t amount_of(const CountedRead *read)
{
    return 1 | (uint64_t)read->coverage << 32;
}

static const BaseChange *changes_of(const ReadStore *store, const CountedRead *read)
{
    return (const BaseChange *)store->changes.at + read->first_change;
}

static void count_read(const ReadStore *store, const CountedRead *read, GermlineTally *tally)
{
    const char *germline = store->germlines.keys.at[read->germline].at;
    const BaseChange *changes = changes_of(store, read) + read->parent_changes;
    tally->all[read->silent_only] += amount_of(read);
    for (size_t i = 0; i < read->changes; i++) {
        uint64_t *by_base = tally->at[changes[i].column].reads[read->silent_only];
        by_base[base_code(germline[changes[i].column])] -= amount_of(read);
        by_base[changes[i].base] += amount_of(read);
    }
}

/* Where a clone's read is to wait, or NULL if the clone has a lower draw. */
static CountedRead *place_for(ReadStore *store, const PreparedRead *prepared, Str clone)
{
    if (clone.len) {
        uint32_t number =
            clone_number(&store->clones, clone, prepared->clone_hash, &prepared->signature);
        if (number < store->drawn.len) {
            CountedRead *drawn = &store->reads.at[store->drawn.at[number]];
            if (drawn->draw <= prepared->read.draw)
                return NULL;
            store->kept[drawn->silent_only]--;
            return drawn;
        }
        vec_push(&store->drawn, (uint32_t)store->reads.len);
    }
    vec_reserve(&store->reads, store->reads.len + 1);
    return &store->reads.at[store->reads.len++];
}

static uint32_t germline_number(ReadStore *store, Str key, uint64_t hash)
{
    uint32_t number = dict_add_hashed(&store->germlines, key, hash);
    if (number == store->by_germline.len) {
        Str name = str_slice(key, V_COLUMNS + sizeof(uint32_t), key.len);
        struct GermlineReads its = {dict_add(&store->names, name)};
        memcpy(&its.subject, key.at + V_COLUMNS, sizeof its.subject);
        dict_add(&store->names, allele_family(name));
        vec_push(&store->by_germline, its);
    }
    return number;
}

const char *read_store_add(ReadStore *store, const PreparedRead *prepared, const char *text)
{
    Str germline = {text, prepared->germline_bytes};
    Str changes = {text + germline.len,
                   (prepared->read.parent_changes + prepared->read.changes) * sizeof(BaseChange)};
    Str clone = {changes.at + changes.len, prepared->clone_bytes};
    CountedRead *read = place_for(store, prepared, clone);
    if (!read)
        return clone.at + clone.len;
    *read = prepared->read;
    read->germline = germline_number(store, germline, prepared->germline_hash);
    read->first_change = store->changes.len / sizeof(BaseChange);
    buf_str(&store->changes, changes);
    store->kept[read->silent_only]++;
    struct GermlineReads *its = &store->by_germline.at[read->germline];
    if (clone.len == 0 && !read->parent_changes && its->waiting++ >= MOST_WAITING) {
        its->tally = its->tally ? its->tally : xcalloc(1, sizeof *its->tally);
        count_read(store, read, its->tally);
        store->reads.len--;
        store->changes.len -= changes.len;
    }
    return clone.at + clone.len;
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
    ShmSite at[V_COLUMNS];
    uint16_t of_column[V_COLUMNS];    /* V_COLUMNS for a gap */
    uint8_t bases[2 + V_COLUMNS + 2]; /* the sites' codes, between unknown ones */
} GermlineSites;

static void list_sites(Str germline, GermlineSites *sites)
{
    sites->count = shm_sites_of_sequence(germline, true, sites->at);
    memset(sites->bases, BASE_OTHER, sizeof sites->bases);
    for (size_t column = 0; column < V_COLUMNS; column++)
        sites->of_column[column] = V_COLUMNS;
    for (size_t i = 0; i < sites->count; i++) {
        sites->of_column[sites->at[i].imgt_position - 1] = (uint16_t)i;
        sites->bases[2 + i] = sites->at[i].bases[SHM_FLANK];
    }
}

/* Moves an edge from the germline's tally to those of the sites that its parent has changed. */
static void count_parent_sites(const CountedRead *read, const BaseChange *changes,
                               const GermlineSites *sites, GermlineTally *tally,
                               ParentSites *changed)
{
    uint8_t parent[sizeof sites->bases], own[sizeof sites->bases];
    memcpy(parent, sites->bases, sizeof parent);
    memcpy(own, sites->bases, sizeof own);
    for (size_t i = 0; i < (size_t)read->parent_changes + read->changes; i++)
        (i < read->parent_changes ? parent : own)[2 + sites->of_column[changes[i].column]] =
            changes[i].base;
    for (size_t i = 0, site = 0; i < read->parent_changes; i++) {
        size_t centre = sites->of_column[changes[i].column];
        for (site = MAX(site + 2, centre) - 2; site < MIN(centre + 3, sites->count); site++) {
            size_t column = sites->at[site].imgt_position - 1U, base = own[2 + site];
            if (base == BASE_OTHER)
                continue;
            uint32_t key =
                (uint32_t)(column * TARGETING_CONTEXTS + fivemer_around(parent + 2 + site));
            if (changed->numbers[key] == 0) {
                vec_push(&changed->sites, (ParentSite){key});
                changed->numbers[key] = (uint32_t)changed->sites.len;
            }
            ParentSite *its = &changed->sites.at[changed->numbers[key] - 1];
            its->position = MAX(its->position, (uint32_t)site + 1);
            its->tally.reads[read->silent_only][base] += amount_of(read);
            tally->at[column].reads[read->silent_only][base] -= amount_of(read);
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
static void add_germline_sites(const ReadStore *store, uint32_t germline, SiteCount blank,
                               ParentSites *changed, Dict *seen, SiteList *rows)
{
    const struct GermlineReads *its = &store->by_germline.at[germline];
    const Bins *reads = &store->reads_by_germline;
    GermlineTally tally = its->tally ? *its->tally : (GermlineTally){0};
    GermlineSites sites;
    list_sites(str_slice(store->germlines.keys.at[germline], 0, V_COLUMNS), &sites);
    for (size_t i = reads->starts[germline]; i < reads->starts[germline + 1]; i++) {
        const CountedRead *read = &store->reads.at[reads->items[i]];
        count_read(store, read, &tally);
        if (read->parent_changes)
            count_parent_sites(read, changes_of(store, read), &sites, &tally, changed);
    }
    for (size_t i = 0; i < sites.count; i++) {
        BaseTally *at = &tally.at[sites.at[i].imgt_position - 1];
        at->reads[false][sites.bases[2 + i]] += tally.all[false];
        at->reads[true][sites.bases[2 + i]] += tally.all[true];
        SiteCount count = {sites.at[i], blank.allele, blank.family, (int64_t)i + 1,
                           .subject = its->subject};
        if (!add_tally(&count, at))
            continue;
        if (store->by_subject)
            vec_push(rows, count);
        else
            sum_site(rows, seen, &count);
    }
}

static void rows_of_allele(const void *source, size_t allele, SiteList *rows)
{
    const ReadStore *store = source;
    const Bins *germlines = &store->germlines_by_allele;
    if (germlines->starts[allele] == germlines->starts[allele + 1]) /* a family's name */
        return;
    Str name = store->names.keys.at[allele];
    SiteCount blank = {.allele = name.at,
                       store->names.keys.at[dict_find(&store->names, allele_family(name))].at};
    Dict seen = {0};
    ParentSites changed = {
        xcalloc(store->has_parents ? V_COLUMNS * TARGETING_CONTEXTS : 1, sizeof(uint32_t))};
    for (size_t i = germlines->starts[allele]; i < germlines->starts[allele + 1]; i++)
        add_germline_sites(store, germlines->items[i], blank, &changed, &seen, rows);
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

void read_store_write(ReadStore *store, int width, bool screen)
{
    size_t n_germlines = store->by_germline.len;
    uint32_t *keys = xmalloc(MAX(store->reads.len, n_germlines) + 1, sizeof *keys);
    for (size_t i = 0; i < store->reads.len; i++) {
        keys[i] = store->reads.at[i].germline;
        store->has_parents |= store->reads.at[i].parent_changes > 0;
    }
    store->reads_by_germline = counting_sort(keys, store->reads.len, n_germlines);
    for (size_t i = 0; i < n_germlines; i++)
        keys[i] = store->by_germline.at[i].allele;
    store->germlines_by_allele = counting_sort(keys, n_germlines, store->names.keys.len);
    free(keys);
    write_sites(&(SiteSource){&store->names, rows_of_allele, store, width, screen});

    for (size_t i = 0; i < n_germlines; i++)
        free(store->by_germline.at[i].tally);
    dict_free(&store->names);
    dict_free(&store->germlines);
    vec_free(&store->by_germline);
    clone_numbers_free(&store->clones);
    vec_free(&store->drawn);
    vec_free(&store->reads);
    buf_free(&store->changes);
    bins_free(&store->reads_by_germline);
    bins_free(&store->germlines_by_allele);
}
