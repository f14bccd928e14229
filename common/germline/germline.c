/* From the values of -g to one set. The stages:
 *
 * 1. Each file becomes records, of one species (records.c).
 * 2. Each record becomes an allele (curate.c): a V gene gets IMGT's numbering (numbering.c), and a
 *    V or J gene its junction anchor (anchors.c). A later file wins a name.
 * 3. The built-in set of the named or the nearest species (species.c) supplies what the files lack.
 * 4. Genotype tables strike out the alleles that no subject carries.
 * 5. The alleles are sorted and indexed (set.c). */
#include "germline/loader.h"

#include "base/threads.h"
#include "germline/set.h"
#include "io/dialect/calls.h"
#include "io/stream/source.h"
#include "seq/allele.h"

#include <sys/stat.h>

/* What is known under one name. */
typedef struct {
    Allele allele; /* without bases until some file gives them */
    Str asc_name, aliases, species;
    size_t file;  /* 1-based: the last that gave its sequence */
    bool added;   /* that file holds novel alleles only */
    bool carried; /* a genotype table does not rule it out */
} NameEntry;

/* What the files say of one segment of one locus. */
typedef struct {
    bool given;      /* by a file that is more than novel alleles */
    bool complete;   /* one of those files is no genotype */
    bool lacking;    /* a genotype keeps a D or J allele of which it has no sequence */
    bool wanted;     /* from the built-in set */
    size_t genotype; /* 1-based: the last genotype table that covers it, or 0 */
} Cover;

typedef struct {
    Germline *set;
    Dict names;
    Dict parents;           /* of novel alleles */
    VEC(NameEntry) entries; /* by the names' numbers */
    Cover covers[N_LOCI + 1][N_SET_SEGMENTS];
    size_t files;
    bool named;       /* -g names set->species, rather than leaving it to be found */
    Str chosen;       /* the species to take from a file of several, or empty */
    bool strict;      /* that was given as species=NAME, so every file must have it */
    size_t shortened; /* V genes of the current file that lost bases to their numbering */
} Loader;

static Cover *cover_of(Loader *loader, Locus locus, char segment)
{
    return &loader->covers[locus][segment_number(segment)];
}

static NameEntry *entry_for(Loader *loader, Str name)
{
    uint32_t number = dict_add(&loader->names, name);
    if (number == loader->entries.len)
        vec_push(&loader->entries, (NameEntry){0});
    return &loader->entries.at[number];
}

static void note_origin(Loader *loader, const RecordFile *file)
{
    Buf *origin = &loader->set->origin;
    /* Without its folder, as this goes into files that users share. */
    const char *slash = strrchr(file->name, '/');
    buf_printf(origin, "%s%s", origin->len ? ", " : "", slash ? slash + 1 : file->name);
    if (file->release.len)
        buf_printf(origin, " (%s)", file->release.at);
    if (file->version.len)
        loader->set->version = str_keep(&loader->set->text, file->version);
}

static void report_unused(const RecordFile *file, const AlleleRecord *record, const char *reason)
{
    Buf place = {0};
    buf_printf(&place, record->line ? "%s: line %llu" : "%s", file->name,
               (unsigned long long)record->line);
    notice("%s: left out " STR_FORMAT ": %s", buf_cstring(&place),
           STR_ARGS(record->name.len ? record->name : STR("a record")), reason);
    buf_free(&place);
}

static bool only_adds(const RecordFile *file)
{
    for (size_t i = 0; i < file->records.len && !file->novel; i++)
        if (!allele_is_novel(file->records.at[i].name) || file->records.at[i].asc_name.len)
            return false;
    return !file->genotype;
}

static void keep_other_names(Loader *loader, NameEntry *entry, const AlleleRecord *record)
{
    if (record->asc_name.len)
        entry->asc_name = str_keep(&loader->set->text, record->asc_name);
    if (record->aliases.len)
        entry->aliases = str_keep(&loader->set->text, record->aliases);
}

/* Returns NULL, or why the record was left out. */
static const char *add_sequence(Loader *loader, const AlleleRecord *record, const Curated *curated,
                                bool added)
{
    if (curated->fault)
        return curated->fault;
    Allele allele = curated->allele;
    NameEntry *entry = entry_for(loader, record->name);
    /* IMGT repeats a name for each strain, and for each exon of a C gene. Subjects may each know
     * more or less of an allele's ends. */
    if (entry->file == loader->files) {
        if (allele.segment == 'C' || str_contains(entry->allele.bases, allele.bases))
            return NULL;
        if (!str_contains(allele.bases, entry->allele.bases))
            return "an earlier record has this name and another sequence";
    }
    Str species = species_of_record(record);
    if (species.len && entry->species.len && !str_equal(species, entry->species) &&
        !str_equal(allele.bases, entry->allele.bases))
        fail("%s of %s would replace that of %s; give the files of one species", allele.name.at,
             species.at, entry->species.at);
    entry->species = str_keep(&loader->set->text, species);
    if (record->species.len && loader->set->stated_species.len == 0)
        loader->set->stated_species = str_keep(&loader->set->text, record->species);
    if (added)
        dict_add(&loader->parents,
                 record->parent.len ? record->parent : allele_parent(allele.name));
    allele.novel = allele_is_novel(allele.name);
    loader->shortened += curated->shortened;
    /* Our own tables repeat alleles without their class. */
    if (allele.functionality == FUNCTION_UNSTATED && str_equal(entry->allele.bases, allele.bases))
        allele.functionality = entry->allele.functionality;
    entry->allele = allele;
    entry->file = loader->files;
    entry->added = added;
    return NULL;
}

/* Several subjects' genotypes are united: each subject's alleles are then among those kept. */
static void add_verdicts(Loader *loader, const RecordFile *file)
{
    Dict seen = {0};
    bool repeated = false;
    for (size_t i = 0; i < file->records.len; i++) {
        const AlleleRecord *record = &file->records.at[i];
        size_t before = seen.keys.len;
        repeated |= dict_add(&seen, record->name) < before;
        NameEntry *entry = entry_for(loader, record->name);
        entry->carried |= !record->rejected;
        if (entry->file) {
            cover_of(loader, entry->allele.locus, entry->allele.segment)->genotype = loader->files;
        } else if (record->segment) {
            Cover *cover = cover_of(loader, record->locus, record->segment);
            cover->genotype = loader->files;
            cover->lacking |= !record->rejected && record->segment != 'V';
        }
    }
    if (repeated)
        notice("%s holds several genotypes, so every allele in any of them is used; "
               "for one subject's, give that subject's rows alone",
               file->name);
    dict_free(&seen);
}

enum { BLOCK_RECORDS = 64 };

typedef struct {
    const RecordFile *file;
    Arena *arenas; /* by worker */
    Curated *results;
} Curating;

static void curate_block(void *context, size_t block, size_t worker)
{
    const Curating *job = context;
    size_t end = MIN((block + 1) * BLOCK_RECORDS, job->file->records.len);
    for (size_t i = block * BLOCK_RECORDS; i < end; i++)
        job->results[i] = curate(&job->file->records.at[i], false, &job->arenas[worker]);
}

static void add_file(Loader *loader, const char *name, Str bytes)
{
    RecordFile file = records_parse(name, bytes);
    records_keep_one_species(&file, loader->chosen, loader->strict);
    loader->files++;
    note_origin(loader, &file);
    bool added = only_adds(&file);
    Curated *curated = xmalloc(file.records.len, sizeof *curated);
    parallel_for(count_blocks(file.records.len, BLOCK_RECORDS), curate_block,
                 &(Curating){&file, loader->set->curated, curated});
    size_t usable = 0;
    for (size_t i = 0; i < file.records.len; i++) {
        const AlleleRecord *record = &file.records.at[i];
        bool refers = record->sequence.len == 0 && (file.genotype || record->asc_name.len);
        const char *fault = refers ? NULL : add_sequence(loader, record, &curated[i], added);
        if (fault) {
            report_unused(&file, record, fault);
            continue;
        }
        usable++;
        NameEntry *entry = entry_for(loader, record->name);
        keep_other_names(loader, entry, record);
        if (!refers && !added) {
            Cover *cover = cover_of(loader, entry->allele.locus, entry->allele.segment);
            cover->given = true;
            cover->complete |= !file.genotype;
        }
    }
    free(curated);
    if (file.records.len && !usable)
        fail_at(name, 0, "none of its %zu records is a usable allele; is it a germline set?",
                file.records.len);
    if (loader->shortened)
        notice(
            "%s: cut the bases before IMGT position 1, such as a leader, from %zu of its V genes",
            name, loader->shortened);
    loader->shortened = 0;
    if (file.genotype)
        add_verdicts(loader, &file);
    records_free(&file);
}

static void add_source(Loader *loader, Source *source, const char *name)
{
    Buf bytes = {0};
    while (source_read(source, &bytes, 1 << 18))
        if (bytes.len > MAX_GERMLINE_BYTES)
            fail_at(name, 0, "over %d MB; is it a germline set?", MAX_GERMLINE_BYTES >> 20);
    add_file(loader, name, buf_view(&bytes));
    buf_free(&bytes);
    source_close(source);
}

/* Takes in a value of -g that is "human", "mouse" or "species=NAME", unless a file is so called. */
static bool takes_as_species(Loader *loader, const char *value)
{
    struct stat status;
    if (stat(value, &status) == 0 && !S_ISDIR(status.st_mode))
        return false;
    if (str_starts_with(str_of(value), "species=")) {
        loader->chosen = str_of(strchr(value, '=') + 1);
        loader->strict = true;
        return true;
    }
    Species species = species_named(str_of(value));
    if (species == N_SPECIES)
        return false;
    if (loader->named && species != loader->set->species)
        fail_usage("-g names two built-in species; give one");
    loader->named = true;
    loader->set->species = species;
    if (loader->chosen.len == 0)
        loader->chosen = str_of(built_in_set(species).latin);
    return true;
}

static void add_paths(Loader *loader, TextList paths)
{
    VEC(const char *) files = {0};
    for (size_t i = 0; i < paths.len; i++)
        if (!takes_as_species(loader, paths.at[i]))
            vec_push(&files, paths.at[i]);
    if (paths.len && files.len == 0 && !loader->named)
        fail_usage("-g species=NAME chooses among the species of a file; give that file with "
                   "another -g, or -g human or -g mouse for a built-in set");
    for (size_t i = 0; i < files.len; i++) {
        Source *source = source_open(files.at[i], false);
        add_source(loader, source, source_name(source));
    }
    vec_free(&files);
}

/* Novel alleles go with the set that they were inferred from, however far from it they are: beside
 * a nearer one most genes would stand twice. N_SPECIES if their parents' names do not tell. */
static Species species_of_parents(const Loader *loader)
{
    size_t held[N_SPECIES] = {0};
    for (Species species = 0; species < N_SPECIES && loader->parents.keys.len; species++) {
        const RecordFile *file = records_built_in(species);
        for (size_t i = 0; i < file->records.len; i++)
            held[species] += dict_find(&loader->parents, file->records.at[i].name) != DICT_ABSENT;
    }
    if (held[SPECIES_HUMAN] == held[SPECIES_MOUSE])
        return N_SPECIES;
    return held[SPECIES_HUMAN] > held[SPECIES_MOUSE] ? SPECIES_HUMAN : SPECIES_MOUSE;
}

/* By the files' V genes or, if they have none, their other genes: the species that all state, or
 * else the one that they most resemble. */
static Species nearest_species(const Loader *loader)
{
    VEC(Str) genes = {0};
    Str stated = {0};
    for (int any = 0; any < 2 && genes.len == 0; any++) {
        for (size_t i = 0; i < loader->entries.len; i++) {
            const NameEntry *at = &loader->entries.at[i];
            if (!at->file || !(any || at->allele.segment == 'V'))
                continue;
            stated = genes.len == 0 || str_equal(stated, at->species) ? at->species : STR("");
            vec_push(&genes, at->allele.bases);
        }
    }
    Species species = genes.len ? species_named(stated) : SPECIES_HUMAN;
    if (species == N_SPECIES)
        species = species_resemblance(genes.at, genes.len).nearest;
    vec_free(&genes);
    return species;
}

static bool locus_given(const Loader *loader, Locus locus)
{
    for (size_t segment = 0; segment < N_SET_SEGMENTS; segment++)
        if (loader->covers[locus][segment].given && SET_SEGMENTS[segment] != 'C')
            return true;
    return false;
}

/* D and C genes whose names tell no locus belong to the set's first locus that has D genes. */
static void settle_loci(Loader *loader)
{
    Locus home = 0;
    while (home < N_LOCI && !(locus_has_d(home) && locus_given(loader, home)))
        home++;
    home = home == N_LOCI ? LOCUS_IGH : home;
    for (size_t i = 0; i < loader->entries.len; i++) {
        Allele *allele = &loader->entries.at[i].allele;
        if (allele->locus != LOCUS_ANY)
            continue;
        Cover *cover = cover_of(loader, home, allele->segment);
        const Cover *unplaced = cover_of(loader, LOCUS_ANY, allele->segment);
        allele->locus = home;
        cover->given |= unplaced->given;
        cover->complete |= unplaced->complete;
        cover->genotype = MAX(cover->genotype, unplaced->genotype);
    }
}

/* Marks the segments that the built-in set is to supply. Returns whether it is the set itself,
 * rather than a filler: so it is when -g names it, or the files only add to it or restrict it. */
static bool choose_built_in(Loader *loader, const char *needed, bool *any)
{
    bool whole = true;
    for (Locus locus = 0; locus < N_LOCI; locus++)
        whole &= loader->named || !locus_given(loader, locus);
    for (Locus locus = 0; locus < N_LOCI; locus++) {
        for (const char *segment = needed; *segment; segment++) {
            Cover *cover = cover_of(loader, locus, *segment);
            bool missing = !cover->given || (cover->lacking && !cover->complete);
            cover->wanted = missing && (whole || locus_given(loader, locus)) &&
                            (*segment != 'D' || locus_has_d(locus));
            *any |= cover->wanted;
        }
    }
    return whole;
}

static void report_filled(Species species, size_t filled[N_LOCI][N_SET_SEGMENTS])
{
    Buf list = {0};
    for (Locus locus = 0; locus < N_LOCI; locus++)
        for (size_t segment = 0; segment < N_SET_SEGMENTS; segment++)
            if (filled[locus][segment] && SET_SEGMENTS[segment] != 'C')
                buf_printf(&list, "%s%s%c", list.len ? ", " : "", locus_name(locus),
                           SET_SEGMENTS[segment]);
    if (list.len)
        warning("germline_filled",
                "no %s genes were given: using the built-in %s ones, called by gene alone",
                buf_cstring(&list), built_in_set(species).name);
    buf_free(&list);
}

/* A genotype table without sequences may name an allele by an alias, or only name its gene. */
static bool carried_as(const Loader *loader, Str name)
{
    uint32_t number = dict_find(&loader->names, name);
    return number != DICT_ABSENT && loader->entries.at[number].carried &&
           loader->entries.at[number].allele.bases.len == 0;
}

static void add_built_in(Loader *loader, const char *needed)
{
    bool any = false, whole = choose_built_in(loader, needed, &any);
    if (!any)
        return;
    if (loader->set->species == N_SPECIES && whole)
        loader->set->species = species_of_parents(loader);
    if (loader->set->species == N_SPECIES)
        loader->set->species = nearest_species(loader);
    const RecordFile *file = records_built_in(loader->set->species);
    size_t filled[N_LOCI][N_SET_SEGMENTS] = {0};
    bool used = false;
    for (size_t i = 0; i < file->records.len; i++) {
        const AlleleRecord *record = &file->records.at[i];
        const Cover *cover = cover_of(loader, record->locus, record->segment);
        if (!cover->wanted)
            continue;
        NameEntry *entry = entry_for(loader, record->name);
        if (entry->file)
            continue;
        used = true;
        entry->allele = curate(record, true, &loader->set->text).allele;
        keep_other_names(loader, entry, record);
        if (!whole) {
            entry->allele.filler = true;
            entry->allele.call = str_keep(&loader->set->text, allele_gene(record->name));
            filled[record->locus][segment_number(record->segment)] +=
                !cover->given || entry->carried || carried_as(loader, entry->allele.call);
        }
    }
    if (used)
        note_origin(loader, file);
    report_filled(loader->set->species, filled);
}

static void add_alias(Allele *allele, Str *aliases, Str alias, Arena *arena)
{
    for (size_t i = 0; i < allele->n_aliases; i++)
        if (str_equal(aliases[i], alias))
            return;
    if (alias.len && !str_equal(alias, allele->name))
        aliases[allele->n_aliases++] = str_keep(arena, alias);
}

static void complete_names(NameEntry *entry, Arena *arena)
{
    Allele *allele = &entry->allele;
    allele->gene = str_keep(arena, allele_gene(allele->name));
    if (allele->call.len == 0)
        allele->call = allele->name;
    allele->asc_name = str_keep(arena, entry->asc_name);
    Str *aliases = arena_alloc(arena, entry->aliases.len / 2 + 3, sizeof *aliases);
    allele->aliases = aliases;
    add_alias(allele, aliases, entry->asc_name, arena);
    for (Str rest = entry->aliases, alias; call_next(&rest, &alias);)
        add_alias(allele, aliases, alias, arena);
    /* The reader gives the calls in a table IMGT's spelling, as IGHV1-2*02 for Homsap_IGHV1-2*02_F.
     */
    if (allele_locus(allele->name).len == 0) {
        Buf as_call = {0};
        call_respell(allele->name, false, &as_call);
        add_alias(allele, aliases, buf_view(&as_call), arena);
        buf_free(&as_call);
    }
}

static bool carried_otherwise(const Loader *loader, const Allele *allele)
{
    for (size_t i = 0; i < allele->n_aliases; i++)
        if (carried_as(loader, allele->aliases[i]))
            return true;
    return allele->segment != 'V' && carried_as(loader, allele->gene);
}

/* A carried D or J allele that even the built-in set lacks should not cost the reads its gene. */
static void keep_gene(Loader *loader, Str gene)
{
    NameEntry *entries = loader->entries.at, *end = entries + loader->entries.len;
    for (const NameEntry *at = entries; at < end; at++)
        if (at->file && at->carried && str_equal(allele_gene(at->allele.name), gene))
            return;
    for (NameEntry *at = entries; at < end; at++)
        at->carried |= at->allele.filler && str_equal(at->allele.call, gene);
}

static void keep_genes_without_sequence(Loader *loader)
{
    for (size_t i = 0; i < loader->entries.len; i++) {
        const NameEntry *entry = &loader->entries.at[i];
        Str name = loader->names.keys.at[i];
        if (entry->carried && !entry->file && allele_segment(name) != 'V')
            keep_gene(loader, allele_gene(name));
    }
}

static Germline *finish(Loader *loader, const char *needed)
{
    Germline *set = loader->set;
    settle_loci(loader);
    add_built_in(loader, loader->named && !*needed ? "VDJ" : needed);
    keep_genes_without_sequence(loader);
    for (size_t i = 0; i < loader->entries.len; i++) {
        NameEntry *entry = &loader->entries.at[i];
        if (entry->allele.bases.len == 0)
            continue;
        complete_names(entry, &set->text);
        size_t genotype = cover_of(loader, entry->allele.locus, entry->allele.segment)->genotype;
        entry->allele.in_genotype = genotype != 0;
        if (!genotype || entry->carried || (entry->added && entry->file > genotype) ||
            carried_otherwise(loader, &entry->allele))
            vec_push(&set->alleles, entry->allele);
    }
    buf_cstring(&set->origin);
    germline_index(set);
    for (size_t i = 0; i < loader->entries.len; i++) {
        Str name = loader->names.keys.at[i];
        bool as_gene = allele_segment(name) != 'V' && germline_find_gene(set, name);
        if (loader->entries.at[i].carried && !germline_find(set, name) && !as_gene &&
            (!*needed || strchr(needed, allele_segment(name))))
            notice("left out " STR_FORMAT ": it is in the genotype, but no file gives its sequence",
                   STR_ARGS(name));
    }
    dict_free(&loader->parents);
    dict_free(&loader->names);
    vec_free(&loader->entries);
    return set;
}

static Loader loader_new(void)
{
    Germline *set = xmalloc(1, sizeof *set);
    *set = (Germline){.curated = xcalloc(thread_count(), sizeof(Arena)),
                      .n_curated = thread_count(),
                      .species = N_SPECIES};
    return (Loader){set};
}

Germline *germline_load(TextList paths, const char *needed)
{
    Loader loader = loader_new();
    add_paths(&loader, paths);
    return finish(&loader, needed);
}

Germline *germline_read(TextList paths)
{
    static const char *const standard_input[] = {"-"};
    return germline_load(paths.len ? paths : (TextList){standard_input, 1}, "");
}

Germline *germline_from_memory(const char *name, Str bytes, const char *needed)
{
    Loader loader = loader_new();
    add_source(&loader, source_from_memory(name, bytes), name);
    return finish(&loader, needed);
}
