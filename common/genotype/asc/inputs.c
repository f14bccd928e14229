/* The alleles that Peres et al. (2023) cluster, and the part of each that a library reads. */
#include "genotype/asc/asc.h"
#include "io/table/table.h"
#include "seq/allele.h"
#include "seq/bases.h"

/* PIgLET's values. Columns are IMGT's, from 1. */
enum {
    FULL_LENGTH = 318, /* V alleles are often unknown past this column */
    S2_USUAL_END = 68, /* the column at which the primers of IGHV3 and IGHV4 end */
    S3_END = 224,      /* the last column that Adaptive's libraries miss */
    PRIMER_MISMATCHES = 4
};

Dict nonfunctional_read(const char *path)
{
    Dict names = {0};
    Table *table = table_open_path(path);
    int name = table_require(table, "allele", "name the alleles there");
    int class = table_require(table, "functionality|functional", "give F, ORF or P");
    for (const Row *row; (row = table_next(table));) {
        Str text = str_trim(row_text(row, class));
        Functionality stated = parse_functionality(text);
        if (text.len && stated == FUNCTION_UNSTATED)
            row_fail(row, "the class must be F, ORF or P, not " STR_FORMAT, STR_ARGS(text));
        if (stated > FUNCTION_F)
            dict_add(&names, str_trim(row_text(row, name)));
    }
    table_close(table);
    return names;
}

const char *asc_screen(const Allele *allele, const Dict *nonfunctional, size_t trim)
{
    if (allele->functionality > FUNCTION_F || dict_find(nonfunctional, allele->name) != DICT_ABSENT)
        return "not functional";
    if (allele->segment == 'V' &&
        (is_gap(allele->gapped.at[0]) || allele->gapped.len < MIN(trim, FULL_LENGTH)))
        return "not full length";
    if (str_contains(allele->gene, STR("-NL")) || allele_is_orphon(allele->gene))
        return "not localised in the locus";
    return NULL;
}

/* The FR1 primers of van Dongen et al. (2003), for IGHV1 to IGHV6. */
enum { BIOMED2_LENGTH = 25 };
static const Str BIOMED2_FR1[] = {
    {"GGCCTCAGTGAAGGTCTCCTGCAAG", BIOMED2_LENGTH}, {"GTCTGGTCCTACGCTGGTGAAACCC", BIOMED2_LENGTH},
    {"CTGGGGGGTCCCTGAGACTCTCCTG", BIOMED2_LENGTH}, {"CTTCGGAGACCCTGTCCCTCACCTG", BIOMED2_LENGTH},
    {"CGGGGAGTCTCTGAAGATCTCCTGT", BIOMED2_LENGTH}, {"TCGCAGACCCTCTCACTCACCTGTG", BIOMED2_LENGTH},
};

Amplicon amplicon_of(AmpliconKind kind)
{
    if (kind == AMPLICON_S2)
        return (Amplicon){BIOMED2_FR1, COUNT_OF(BIOMED2_FR1), S2_USUAL_END};
    return (Amplicon){.masked_through = kind == AMPLICON_S3 ? S3_END : 0};
}

/* How many of the ungapped letters lie up to the best primer's end; 0 if none fits. */
static size_t primed_letters(const Amplicon *amplicon, Str bases)
{
    size_t fewest = PRIMER_MISMATCHES + 1, end = 0;
    for (size_t p = 0; p < amplicon->n_primers; p++) {
        Str primer = amplicon->primers[p];
        for (size_t start = 0; start + primer.len <= bases.len && fewest > 0; start++) {
            size_t mismatches = 0;
            for (size_t i = 0; i < primer.len && mismatches < fewest; i++)
                mismatches += bases.at[start + i] == 'N' ||
                              !(base_set(primer.at[i]) & base_set(bases.at[start + i]));
            if (mismatches < fewest) {
                fewest = mismatches;
                end = start + primer.len;
            }
        }
    }
    return end;
}

bool amplicon_mask(const Amplicon *amplicon, char *gapped, size_t len)
{
    char *letters = xmalloc(len + 1, 1);
    Str bases = {letters, remove_gaps((Str){gapped, len}, letters)};
    bool masked_before = amplicon->n_primers && str_starts_with(bases, "N");
    size_t primed = masked_before ? 0 : primed_letters(amplicon, bases);
    free(letters);
    if (masked_before)
        return true;
    for (size_t column = 0, masked = 0; column < len; column++) {
        if (primed ? masked == primed : column == amplicon->masked_through)
            break;
        if (!is_gap(gapped[column])) {
            gapped[column] = 'N';
            masked++;
        }
    }
    return primed || !amplicon->n_primers;
}
