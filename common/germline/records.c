/* Germline records from FASTA, tables and the AIRR Community's GermlineSet JSON. */
#include "germline/loader.h"

#include "base/dict.h"
#include "io/dialect/calls.h"
#include "io/table/table.h"
#include "seq/allele.h"

#include <jansson.h>
#include <pthread.h>

enum { ASC_VERSION = 1 };

/* The fields of an IMGT/GENE-DB title that we read, by their 0-based place. */
enum { IMGT_NAME = 1, IMGT_SPECIES, IMGT_FUNCTIONALITY, IMGT_LABEL, IMGT_FIELDS };
/* The same for Cell Ranger's references. */
enum { RANGER_GENE = 2, RANGER_REGION, RANGER_ALLELE = 7, RANGER_FIELDS };

/* "V", "V-REGION", "CH1"; 0 if it tells none. */
static char segment_of_label(Str label)
{
    if (label.len == 1 || str_is(str_slice(label, 1, label.len), "-REGION")) {
        char letter = ascii_upper(label.at[0]);
        return (char)(strchr("VDJC", letter) ? letter : 0);
    }
    return str_starts_with(label, "CH") || str_starts_with(label, "EX") ? 'C' : 0;
}

Functionality parse_functionality(Str text)
{
    text = str_trim(text);
    if (str_starts_with(text, "(") || str_starts_with(text, "["))
        text = str_slice(text, 1, text.len - 1);
    for (Functionality known = FUNCTION_F; known <= FUNCTION_P; known++)
        if (str_equal_nocase(text, str_of(functionality_name(known))))
            return known;
    return FUNCTION_UNSTATED;
}

/* The part of a name such as "Homsap_IGHV1-2*02" from its locus on, or nothing. */
static Str from_locus(Str name)
{
    for (size_t start = 0; start + 3 < name.len; start++) {
        Str rest = str_slice(name, start, name.len);
        if ((start == 0 || !ascii_letter(name.at[start - 1])) && allele_locus(rest).len)
            return rest;
    }
    return STR("");
}

Str keep_printable(Arena *arena, Str text)
{
    char *kept = arena_alloc(arena, text.len + 1, 1);
    for (size_t i = 0; i < text.len; i++)
        kept[i] = (char)((unsigned char)text.at[i] < ' ' ? ' ' : text.at[i]);
    kept[text.len] = '\0';
    return (Str){kept, text.len};
}

/* Keeps a copy, and takes from the name a locus and segment left unstated. */
static void records_add(RecordFile *file, AlleleRecord record)
{
    if (file->records.len == MAX_GERMLINE_RECORDS)
        fail_at(file->name, record.line, "more than %d alleles; is it a germline set?",
                MAX_GERMLINE_RECORDS);
    Str *texts[] = {&record.name, &record.sequence, &record.asc_name, &record.aliases,
                    &record.parent};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = str_keep(&file->text, str_trim(*texts[i]));
    if (record.species.len)
        record.species = latin_name(&file->text, record.species);

    Str standard = from_locus(record.name);
    if (record.locus == LOCUS_ANY)
        record.locus = locus_of(standard);
    /* A name such as IGH_novel_1 tells its locus alone. */
    if (!record.segment && standard.len > 3 && ascii_letter(standard.at[3]))
        record.segment = allele_segment(standard);
    vec_push(&file->records, record);
}

static Str first_word(Str text)
{
    text = str_trim(text);
    size_t end = 0;
    while (end < text.len && !ascii_space(text.at[end]))
        end++;
    return str_slice(text, 0, end);
}

/* The first word, or the second in a title such as "Homsap IGHV1-2*02 F". */
static Str name_in(Str text)
{
    Str first = first_word(text),
        second = first_word(str_slice(str_trim(text), first.len, text.len));
    bool of_species =
        first.len == strlen("Homsap") && all_within(str_slice(first, 1, first.len), 'a', 'z');
    return of_species && allele_locus(second).len ? second : first;
}

/* As "Homo sapiens" or "Mus_musculus_BALB/c". */
static bool is_latin_name(Str text)
{
    size_t end = MIN(str_find(text, ' '), str_find(text, '_'));
    return end > 2 && end + 3 < text.len && all_within(str_slice(text, 0, 1), 'A', 'Z') &&
           all_within(str_slice(text, 1, end), 'a', 'z') &&
           all_within(str_slice(text, end + 1, end + 4), 'a', 'z');
}

/* Cell Ranger's regions.fa: "12|IGHV1-2 ENST00000390594|IGHV1-2|L-REGION+V-REGION|IG|IGH|None|00".
 * False for an untranslated region, which is no gene. */
static bool read_cell_ranger_title(RecordFile *file, const Str *fields, AlleleRecord *record)
{
    Str allele = str_trim(fields[RANGER_ALLELE]);
    Buf name = {0};
    buf_str(&name, fields[RANGER_GENE]);
    if (!str_is(allele, "00") && ascii_digit(allele.at[0]))
        buf_printf(&name, "*" STR_FORMAT, STR_ARGS(allele));
    record->name = str_keep(&file->text, buf_view(&name));
    buf_free(&name);
    return !str_ends_with(fields[RANGER_REGION], "UTR");
}

/* False if the record is no gene. */
static bool read_title(RecordFile *file, Str title, AlleleRecord *record)
{
    Str fields[RANGER_FIELDS];
    size_t count = 0;
    for (Str rest = title; count < RANGER_FIELDS && str_next(&rest, '|', &fields[count]);)
        count++;
    if (count == 0)
        return true;
    if (count == RANGER_FIELDS && fields[RANGER_ALLELE].len &&
        (str_ends_with(fields[RANGER_REGION], "-REGION") || str_is(fields[RANGER_REGION], "5'UTR")))
        return read_cell_ranger_title(file, fields, record);

    count = MIN(count, (size_t)IMGT_FIELDS);
    size_t named = 0;
    while (named < count && !from_locus(name_in(fields[named])).len)
        named++;
    if (named == count && count == IMGT_FIELDS && segment_of_label(fields[IMGT_LABEL]))
        named = IMGT_NAME;
    record->name = name_in(named < count ? fields[named] : title);
    if (named == IMGT_NAME && count > IMGT_FUNCTIONALITY)
        record->functionality = parse_functionality(fields[IMGT_FUNCTIONALITY]);
    bool of_imgt =
        named == IMGT_NAME && count > IMGT_SPECIES &&
        (record->functionality != FUNCTION_UNSTATED || is_latin_name(fields[IMGT_SPECIES]));
    if (of_imgt)
        record->species = fields[IMGT_SPECIES];
    else if (str_find(first_word(title), '|') < first_word(title).len)
        record->barred_word = str_keep(&file->text, first_word(title));
    if (named == IMGT_NAME && count > IMGT_LABEL) {
        record->segment = segment_of_label(str_trim(fields[IMGT_LABEL]));
        file->release = STR("IMGT FASTA, which states no release");
    }
    return true;
}

/* A part between bars is no name if records of different sequences share it. They get their whole
 * first words instead. So does any whose bars would part it into calls, and there bars become dots.
 */
static void settle_barred_names(RecordFile *file)
{
    Dict names = {0};
    VEC(const AlleleRecord *) first = {0}; /* by name; NULL once another sequence has it */
    for (size_t i = 0; i < file->records.len; i++) {
        const AlleleRecord *record = &file->records.at[i];
        if (record->barred_word.len == 0)
            continue;
        uint32_t number = dict_add(&names, record->name);
        if (number == first.len)
            vec_push(&first, record);
        else if (first.at[number] &&
                 !str_equal_nocase(first.at[number]->sequence, record->sequence))
            first.at[number] = NULL;
    }
    Buf as_call = {0};
    for (size_t i = 0; i < file->records.len; i++) {
        AlleleRecord *record = &file->records.at[i];
        if (record->barred_word.len && !first.at[dict_find(&names, record->name)])
            record->name = record->barred_word;
        if (record->name.len == 0 || !str_equal(record->name, record->barred_word))
            continue;
        as_call.len = 0;
        call_respell(record->name, false, &as_call);
        bool parted = !str_equal(record->name, buf_view(&as_call));
        for (char *c = (char *)record->name.at; parted && *c; c++)
            *c = (char)(*c == '|' ? '.' : *c);
    }
    buf_free(&as_call);
    vec_free(&first);
    dict_free(&names);
}

static void read_table(RecordFile *file, Str bytes)
{
    Table *table = table_from_memory(file->name, bytes);
    const char *advice = "give a germline set as FASTA, GermlineSet JSON or a table from germset";
    int name = table_require(table, "allele|sequence_id", advice);
    int verdict = table_find(table, "in_genotype"), asc_name = table_find(table, "asc_allele");
    /* These two kinds of table may speak of other files' alleles. */
    int sequence = verdict == NO_COLUMN && asc_name == NO_COLUMN
                       ? table_require(table, "sequence", advice)
                       : table_find(table, "sequence");
    int locus = table_find(table, "locus"), segment = table_find(table, "segment");
    int functionality = table_find(table, "functionality");
    int aliases = table_find(table, "aliases"), anchor = table_find(table, "anchor");
    int version = table_find(table, "asc_version"), species = table_find(table, "species");
    int source = table_find(table, "source"), release = table_find(table, "release");
    Dict releases = {0};
    Buf text = {0};
    file->genotype = verdict != NO_COLUMN;
    int parent = table_find(table, "parent");
    file->novel = parent != NO_COLUMN;

    for (const Row *row; (row = table_next(table));) {
        int64_t number;
        if (row_integer(row, version, &number) && number > ASC_VERSION)
            row_fail(row, "this ASC table is from a newer igsieve; upgrade to read it");
        AlleleRecord record = {.name = row_text(row, name),
                               .sequence = row_text(row, sequence),
                               .asc_name = row_text(row, asc_name),
                               .parent = row_text(row, parent),
                               .species = row_text(row, species),
                               .aliases = row_text(row, aliases),
                               .locus = locus_of(row_text(row, locus)),
                               .segment = segment_of_label(row_text(row, segment)),
                               .functionality = parse_functionality(row_text(row, functionality)),
                               .anchor = NO_ANCHOR,
                               .line = row_line(row)};
        if (!read_title(file, row_title(row), &record))
            continue;
        bool carried;
        record.rejected = row_bool(row, verdict, &carried) && !carried;
        int64_t position;
        if (row_integer(row, anchor, &position)) {
            if (position < 1 || position + 2 > (int64_t)record.sequence.len)
                row_fail(row, "the anchor codon lies outside the sequence; correct or empty it");
            record.anchor = (int)position - 1;
        }
        records_add(file, record);
        if (row_text(row, source).len && row_text(row, release).len) {
            text.len = 0;
            buf_printf(&text, STR_FORMAT ", release " STR_FORMAT, STR_ARGS(row_text(row, source)),
                       STR_ARGS(row_text(row, release)));
            dict_add(&releases, buf_view(&text));
        }
    }
    settle_barred_names(file);
    text.len = 0;
    for (size_t i = 0; i < releases.keys.len; i++)
        buf_printf(&text, "%s%s", i ? "; " : "", releases.keys.at[i].at);
    if (text.len)
        file->release = str_keep(&file->text, buf_view(&text));
    buf_free(&text);
    dict_free(&releases);
    table_close(table);
}

Str json_member(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return str_of(text ? text : "");
}

/* The IMGT-gapped sequence if there is one, else the coding sequence. */
static Str best_sequence(const json_t *allele)
{
    const json_t *delineations = json_object_get(allele, "v_gene_delineations");
    for (size_t i = 0; i < json_array_size(delineations); i++) {
        const json_t *delineation = json_array_get(delineations, i);
        Str aligned = json_member(delineation, "aligned_sequence");
        if (aligned.len &&
            str_equal_nocase(json_member(delineation, "delineation_scheme"), STR("IMGT")))
            return aligned;
    }
    return json_member(allele, "coding_sequence");
}

static void append_names(const json_t *names, Buf *joined)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (json_is_string(json_array_get(names, i)))
            buf_printf(joined, "%s,", json_string_value(json_array_get(names, i)));
}

static void read_allele(RecordFile *file, const json_t *allele)
{
    Buf aliases = {0};
    append_names(json_object_get(allele, "aliases"), &aliases);
    append_names(json_object_get(allele, "paralogs"), &aliases);
    AlleleRecord record = {.name = json_member(allele, "label"),
                           .sequence = best_sequence(allele),
                           .species = json_member(json_object_get(allele, "species"), "label"),
                           .aliases = keep_printable(&file->text, buf_view(&aliases)),
                           .locus = locus_of(json_member(allele, "locus")),
                           .segment = segment_of_label(json_member(allele, "sequence_type")),
                           .anchor = NO_ANCHOR};
    if (record.name.len == 0)
        record.name = json_member(allele, "allele_description_id");
    /* Both count in `sequence`, which may start before the coding sequence. */
    json_int_t cdr3_end = json_integer_value(json_object_get(allele, "j_cdr3_end"));
    json_int_t start = MAX(json_integer_value(json_object_get(allele, "gene_start")), 1);
    if (cdr3_end >= start && cdr3_end - start < (json_int_t)record.sequence.len)
        record.cdr3_end = (int)(cdr3_end - start + 1);
    /* The schema's one boolean cannot name an ORF, so germset says so in the curator's notes. */
    record.functionality = parse_functionality(json_member(allele, "curation"));
    const json_t *functional = json_object_get(allele, "functional");
    if (record.functionality == FUNCTION_UNSTATED && json_is_boolean(functional))
        record.functionality = json_is_true(functional) ? FUNCTION_F : FUNCTION_P;
    records_add(file, record);
    buf_free(&aliases);
}

static void read_set(RecordFile *file, const json_t *set, Buf *release)
{
    const json_t *alleles = json_object_get(set, "allele_descriptions");
    if (!json_is_array(alleles))
        fail_at(file->name, 0, "this JSON has no allele_descriptions; give an AIRR GermlineSet");
    for (size_t i = 0; i < json_array_size(alleles); i++)
        read_allele(file, json_array_get(alleles, i));

    Str species = json_member(json_object_get(set, "species"), "label");
    Str name = json_member(set, "germline_set_name"), date = json_member(set, "release_date");
    const json_t *version = json_object_get(set, "release_version");
    buf_printf(release, "%sGermlineSet " STR_FORMAT " " STR_FORMAT, release->len ? "; " : "",
               STR_ARGS(species), STR_ARGS(name));
    buf_text(release, json_is_number(version) ? ", release " : "");
    size_t start = release->len;
    if (json_is_number(version))
        buf_printf(release, "%g", json_number_value(version));
    if (date.len) /* without the time of day */
        buf_printf(release, " of " STR_FORMAT, STR_ARGS(str_slice(date, 0, str_find(date, 'T'))));
    file->version = keep_printable(&file->text, str_slice(buf_view(release), start, release->len));
}

static void read_json(RecordFile *file, Str bytes)
{
    json_error_t error;
    json_t *root = json_loadb(bytes.at, bytes.len, 0, &error);
    if (!root)
        fail_at(file->name, (uint64_t)MAX(error.line, 0), "broken JSON (%s); download it again",
                error.text);
    const json_t *sets = json_object_get(root, "GermlineSet");
    if (!sets)
        sets = root;
    Buf release = {0};
    if (json_is_array(sets))
        for (size_t i = 0; i < json_array_size(sets); i++)
            read_set(file, json_array_get(sets, i), &release);
    else
        read_set(file, sets, &release);
    file->release = keep_printable(&file->text, buf_view(&release));
    buf_free(&release);
    json_decref(root);
}

RecordFile records_parse(const char *name, Str bytes)
{
    RecordFile file = {.name = name};
    Str text =
        str_trim(str_slice(bytes, str_starts_with(bytes, "\xEF\xBB\xBF") ? 3 : 0, bytes.len));
    if (text.len == 0)
        fail_at(name, 0, "the germline file is empty");
    if (text.at[0] == '{' || text.at[0] == '[')
        read_json(&file, text);
    else
        read_table(&file, bytes);
    return file;
}

const RecordFile *records_built_in(Species species)
{
    static RecordFile files[N_SPECIES];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!files[species].name) {
        BuiltInSet set = built_in_set(species);
        files[species] = records_parse(set.title, set.table);
        files[species].release = str_of(set.release);
    }
    pthread_mutex_unlock(&lock);
    return &files[species];
}

/* IMGT files the alleles of wild mice, such as Mus spretus, with those of the house mouse. */
Str species_of_record(const AlleleRecord *record)
{
    return str_starts_with(record->species, "Mus ") ? STR("Mus musculus") : record->species;
}

void records_keep_one_species(RecordFile *file, Str chosen, bool strict)
{
    Dict all = {0};
    for (size_t i = 0; i < file->records.len; i++)
        if (file->records.at[i].species.len)
            dict_add(&all, species_of_record(&file->records.at[i]));
    if (all.keys.len > (strict ? 0 : 1)) {
        chosen = latin_name(&file->text, chosen);
        Buf list = {0};
        Str wanted = {0};
        size_t matches = 0, kept = 0;
        for (size_t i = 0; i < all.keys.len; i++) {
            Str name = all.keys.at[i];
            buf_printf(&list, "%s" STR_FORMAT, i ? ", " : "", STR_ARGS(name));
            if (str_equal_nocase(str_slice(name, 0, chosen.len), chosen) && matches++ == 0)
                wanted = name;
        }
        if (matches == 0 && all.keys.len == 1)
            fail_at(file->name, 0, "it holds only %s; correct -g species, or leave the file out",
                    buf_cstring(&list));
        if (matches != 1)
            fail_at(file->name, 0,
                    "it holds %zu species; choose one by its Latin name, as by adding "
                    "-g species=Homo_sapiens. They are %s",
                    all.keys.len, buf_cstring(&list));
        for (size_t i = 0; i < file->records.len; i++) {
            Str species = species_of_record(&file->records.at[i]);
            if (species.len == 0 || str_equal(species, wanted))
                file->records.at[kept++] = file->records.at[i];
        }
        if (kept < file->records.len)
            notice("%s: took the %zu records of %s, of %zu", file->name, kept, wanted.at,
                   file->records.len);
        file->records.len = kept;
        buf_free(&list);
    }
    dict_free(&all);
}

void records_free(RecordFile *file)
{
    vec_free(&file->records);
    arena_free(&file->text);
}
