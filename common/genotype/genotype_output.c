/* The three forms of a genotype. */
#include "genotype/genotype.h"
#include "io/stream/json.h"
#include "io/table/cells.h"
#include "seq/allele.h"

enum { EVIDENCE_DIGITS = 4 };

void genotype_header(GenotypeMethod method, Buf *out)
{
    cells_named(out, (const char *const[]){"locus", "segment", "gene", "allele", "count", "depth",
                                           "frequency", "threshold", "z_score", "above_threshold",
                                           "clones", "unmutated", "log10_odds", "evidence",
                                           "in_genotype", "identical_to", NULL});
    if (method == METHOD_BAYES)
        cells_named(out, (const char *const[]){"kh", "kd", "kt", "kq", "k_diff", NULL});
    cells_named(out, (const char *const[]){"note", "sequence", NULL});
    end_row(out);
}

static void threshold_cells(const AlleleVerdict *verdict, Buf *out)
{
    double threshold = verdict->threshold, due = threshold * verdict->depth;
    bool compared = !isnan(threshold) && !isnan(verdict->frequency);
    cell_real(out, threshold);
    cell_real(out, compared ? (verdict->count - due) / sqrt(due * (1 - threshold)) : NAN);
    if (compared)
        cell_bool(out, verdict->frequency >= threshold);
    else
        cells_empty(out, 1);
}

void genotype_rows(const Genotype *genotype, GenotypeMethod method, Buf *out)
{
    static const char *const EVIDENCE[] = {
        "", "supported", "few_clones", "sister_errors", "ambiguous", "too_few_reads"};
    static const char *const CARRIED[] = {[CARRIED_UNKNOWN] = "", "F", "T"};
    for (size_t i = 0; i < genotype->verdicts.len; i++) {
        const AlleleVerdict *verdict = &genotype->verdicts.at[i];
        buf_str(out, genotype->key);
        cell_text(out, locus_name(verdict->locus));
        cell_str(out, (Str){&SEGMENT_LETTERS[verdict->segment], 1});
        cell_str(out, allele_gene(verdict->name));
        cell_str(out, verdict->name);
        cell_real(out, verdict->count);
        cell_integer(out, (int64_t)verdict->depth);
        cell_real(out, verdict->frequency);
        threshold_cells(verdict, out);
        cell_real(out, round(10 * verdict->clones) / 10);
        cell_real(out, verdict->unmutated);
        cell_digits(out, verdict->log10_odds, EVIDENCE_DIGITS);
        cell_text(out, EVIDENCE[verdict->evidence]);
        cell_text(out, CARRIED[verdict->carried]);
        cell_str(out, verdict->identical_to);
        if (method == METHOD_BAYES) {
            for (size_t j = 0; j < MAX_GENE_ALLELES; j++)
                cell_real(out, verdict->zygosity.log10_density[j]);
            cell_real(out, verdict->zygosity.margin);
        }
        cell_str(out, verdict->note);
        cell_str(out, verdict->sequence);
        end_row(out);
    }
}

void genotype_fasta(const Genotype *genotype, Buf *out)
{
    size_t missing = 0;
    for (size_t i = 0; i < genotype->verdicts.len; i++) {
        const AlleleVerdict *verdict = &genotype->verdicts.at[i];
        if (verdict->carried != CARRIED_NO && verdict->sequence.len)
            buf_printf(out, ">%s\n%s\n", verdict->name.at, verdict->sequence.at);
        missing += verdict->carried != CARRIED_NO && verdict->sequence.len == 0;
    }
    if (missing)
        notice("%zu alleles are left out, as the germline set lacks their sequences; see -g",
               missing);
}

static void append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) != 0)
        fail("a group, allele or file has a name that is not UTF-8, which JSON needs; rename it");
}

static void add_allele(json_t *record, const AlleleVerdict *verdict, const char *origin)
{
    if (allele_is_novel(verdict->name) && verdict->sequence.len)
        append(json_object_get(record, "undocumented_alleles"),
               json_pack("{s:s, s:s, s:n}", "allele_name", verdict->name.at, "sequence",
                         verdict->sequence.at, "phasing"));
    else
        append(json_object_get(record, "documented_alleles"),
               json_pack("{s:s, s:s, s:n}", "label", verdict->name.at, "germline_set_ref", origin,
                         "phasing"));
}

static json_t *genotype_set(const Genotype *genotype, const char *origin)
{
    Buf name = {0};
    buf_str(&name, genotype->key.len ? str_slice(genotype->key, 0, genotype->key.len - 1)
                                     : STR("genotype"));
    for (size_t i = 0; i < name.len; i++)
        name.at[i] = (char)(name.at[i] == '\t' ? '/' : name.at[i]);
    json_t *records = json_array(), *record = NULL;
    Locus locus = LOCUS_ANY;
    for (size_t i = 0; i < genotype->verdicts.len; i++) {
        const AlleleVerdict *verdict = &genotype->verdicts.at[i];
        if (verdict->carried != CARRIED_YES || verdict->locus == LOCUS_ANY)
            continue;
        if (verdict->locus != locus) {
            locus = verdict->locus;
            record = json_pack("{s:s++, s:s, s:[], s:[], s:[], s:s}", "receptor_genotype_id",
                               buf_cstring(&name), "/", locus_name(locus), "locus",
                               locus_name(locus), "documented_alleles", "undocumented_alleles",
                               "deleted_genes", "inference_process", "repertoire_sequencing");
            append(records, record);
        }
        add_allele(record, verdict, origin);
    }
    json_t *set = json_pack("{s:s, s:o}", "receptor_genotype_set_id", buf_cstring(&name),
                            "genotype_class_list", records);
    buf_free(&name);
    return set;
}

void genotypes_json(const Genotype *genotypes, size_t count, const char *origin, Buf *out)
{
    json_t *sets = json_array();
    for (size_t i = 0; i < count; i++)
        append(sets, genotype_set(&genotypes[i], origin));
    json_t *file = json_pack("{s:{s:s, s:s}, s:o}", "Info", "title", "AIRR Data File", "version",
                             "1.4", "GenotypeSet", sets);
    buf_json(out, file, JSON_INDENT(2));
    buf_char(out, '\n');
}
