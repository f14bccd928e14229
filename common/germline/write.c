#include "germline/write.h"

#include "germline/set.h"
#include "io/stream/json.h"
#include "io/table/cells.h"

#include <time.h>

void cells_allele_header(Buf *out)
{
    static const char *const columns[] = {"allele",        "gene",     "locus", "segment",
                                          "functionality", "anchor",   "frame", "aliases",
                                          "asc_allele",    "sequence", NULL};
    cells_named(out, columns);
}

void cells_allele(Buf *out, const Allele *allele)
{
    cell_str(out, allele->name);
    cell_str(out, allele->gene);
    cell_text(out, locus_name(allele->locus));
    cell_str(out, (Str){&allele->segment, 1});
    cell_text(out, functionality_name(allele->functionality));
    if (allele->anchor != NO_ANCHOR)
        buf_integer(out, allele->anchor + 1);
    end_cell(out);
    if (allele->segment == 'V' || allele->anchor != NO_ANCHOR)
        buf_integer(out, allele->frame + 1);
    end_cell(out);
    for (size_t i = 0; i < allele->n_aliases; i++)
        buf_printf(out, "%s%s", i ? "," : "", allele->aliases[i].at);
    end_cell(out);
    cell_str(out, allele->asc_name);
    cell_str(out, allele->gapped);
}

static json_t *checked(json_t *value)
{
    if (!value)
        fail("JSON cannot hold a name that is not UTF-8; rename it, or write FASTA");
    return value;
}

/* Empty if unknown. A set that is mostly novel alleles may have grown from another species'. */
static Str latin_name_of(const Germline *set)
{
    AlleleList v = germline_select(set, 'V', LOCUS_ANY);
    size_t novel = 0;
    for (size_t i = 0; i < v.len; i++)
        novel += v.at[i]->novel;
    Resemblance found = germline_resemblance(set);
    if (found.shares[found.nearest] > OWN_SPECIES_SHARE)
        return str_of(built_in_set(found.nearest).latin);
    return 2 * novel > v.len ? STR("") : set->stated_species;
}

/* What the schema asks of a set and of each allele alike. */
static json_t *release_fields(const Germline *set)
{
    char today[sizeof "2000-01-01T00:00:00Z"];
    time_t now = time(NULL);
    strftime(today, sizeof today, "%Y-%m-%dT00:00:00Z", gmtime_r(&now, &(struct tm){0}));
    Str latin = latin_name_of(set);
    Species known = species_named(latin);
    return checked(json_pack("{s:s, s:i, s:s, s:s+, s:{s:s?, s:s?}}", "lab_address", "",
                             "release_version", 1, "release_date", today, "release_description",
                             "Written by igsieve from ", germline_origin(set), "species", "id",
                             known == N_SPECIES ? NULL : built_in_set(known).taxon, "label",
                             latin.len ? latin.at : NULL));
}

static json_t *describe_allele(const Allele *allele, json_t *release)
{
    /* The schema must have one of these. A reference's alleles are taken to be from genomes. */
    const char *inference = allele->novel         ? "Rearranged only"
                            : allele->in_genotype ? "Genomic and rearranged"
                                                  : "Genomic only";
    json_t *described = checked(json_pack(
        "{s:s, s:s, s:s, s:s#, s:b, s:s, s:s, s:s, s:i, s:i, s:s}", "allele_description_id",
        allele->name.at, "label", allele->name.at, "locus", locus_name(allele->locus),
        "sequence_type", &allele->segment, 1, "functional", allele->functionality != FUNCTION_P,
        "inference_type", inference, "sequence", allele->bases.at, "coding_sequence",
        allele->gapped.at, "gene_start", 1, "gene_end", (int)allele->bases.len, "maintainer", ""));
    if (allele->functionality == FUNCTION_ORF)
        json_object_set_new(described, "curation", json_string("ORF"));
    if (allele->segment == 'J' && allele->anchor != NO_ANCHOR) {
        /* The schema's frame is the first base's place in its codon. */
        json_object_set_new(described, "j_codon_frame", json_integer((3 - allele->frame) % 3 + 1));
        json_object_set_new(described, "j_cdr3_end", json_integer(allele->anchor + 1));
    }
    json_t *aliases = json_array();
    for (size_t i = 0; i < allele->n_aliases; i++)
        json_array_append_new(aliases, checked(json_string(allele->aliases[i].at)));
    json_object_set_new(described, "aliases", aliases);
    json_object_update(described, release);
    return described;
}

void write_germline_sets(Buf *out, const Germline *set, AlleleList alleles, const char *name)
{
    json_t *release = release_fields(set), *sets = json_array();
    for (Locus locus = 0; locus < N_LOCI; locus++) {
        json_t *described = json_array();
        for (size_t i = 0; i < alleles.len; i++)
            if (alleles.at[i]->locus == locus)
                json_array_append_new(described, describe_allele(alleles.at[i], release));
        const char *letters = locus_name(locus);
        json_t *one = checked(json_pack("{s:s++, s:s++, s:s++++, s:s, s:s, s:s}", "germline_set_id",
                                        name, "_", letters, "germline_set_name", name, " ", letters,
                                        "germline_set_ref", "igsieve:", name, "_", letters, ":1",
                                        "locus", letters, "author", "", "lab_name", ""));
        json_object_update(one, release);
        json_object_set_new(one, "allele_descriptions", described);
        if (json_array_size(described))
            json_array_append(sets, one);
        json_decref(one);
    }
    json_t *file = json_pack("{s:{s:s, s:s}, s:o}", "Info", "title", "AIRR Data File", "version",
                             "1.4", "GermlineSet", sets);
    buf_json(out, file, JSON_INDENT(2));
    buf_char(out, '\n');
    json_decref(release);
}
