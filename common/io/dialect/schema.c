#include "io/dialect/schema.h"

#include "base/buf.h"
#include "base/dict.h"

#include <pthread.h>

enum { MAX_KNOWN_NAME = 40 };

/* The AIRR Rearrangement schema (1.4), then columns of Immcantation's and our own.
 * '@' stands for each segment and '%' for each region. */
static const struct {
    Kind kind;
    const char *names;
} KNOWN[] = {
    {KIND_NAME, "sequence_id"},
    {KIND_QUALITY, "quality quality_alignment"},
    {KIND_LABEL, "clone_id cell_id"},
    {KIND_TEXT, "@_cigar repertoire_id sample_processing_id "
                "data_processing_id rearrangement_id rearrangement_set_id germline_database "
                "sample_id subject_id fail_reason allele gene asc_allele region family"},
    {KIND_LETTERS, "sequence sequence_aa locus junction junction_aa % %_aa np1 np2 np3 np1_aa "
                   "np2_aa np3_aa sequence_alignment sequence_alignment_aa germline_alignment "
                   "germline_alignment_aa @_sequence_alignment @_sequence_alignment_aa "
                   "@_germline_alignment @_germline_alignment_aa germline_alignment_d_mask "
                   "germline_alignment_v_region parent_sequence kmer kmer21"},
    {KIND_CALL, "@_call @_call_genotyped"},
    {KIND_BOOLEAN,
     "rev_comp productive vj_in_frame stop_codon complete_vdj v_frameshift "
     "j_frameshift is_cell high_confidence full_length in_genotype chimeric inferred"},
    {KIND_INTEGER, "@_sequence_start @_sequence_end @_germline_start @_germline_end "
                   "@_alignment_start @_alignment_end %_start %_end junction_length "
                   "junction_aa_length np1_length np2_length np3_length n1_length n2_length "
                   "n3_length p3v_length p5d_length p3d_length p5d2_length p3d2_length p5j_length "
                   "consensus_count duplicate_count umi_count d_frame d2_frame"},
    {KIND_REAL, "@_score @_identity @_support dist_nearest v_errors mutability baseline_sigma "
                "baseline_ci_lower baseline_ci_upper baseline_ci_pvalue mu_expected_cdr_r "
                "mu_expected_cdr_s mu_expected_fwr_r mu_expected_fwr_s"}};

const char *const AIRR_REQUIRED[] = {"sequence_id",
                                     "sequence",
                                     "rev_comp",
                                     "productive",
                                     "v_call",
                                     "d_call",
                                     "j_call",
                                     "sequence_alignment",
                                     "germline_alignment",
                                     "junction",
                                     "junction_aa",
                                     "v_cigar",
                                     "d_cigar",
                                     "j_cigar",
                                     NULL};

static Dict known;
static VEC(Kind) kinds;

static void add_pattern(Str pattern, Kind kind)
{
    bool expands = pattern.at[0] == '@' || pattern.at[0] == '%';
    Str starts = pattern.at[0] == '@'   ? STR("v d d2 j c")
                 : pattern.at[0] == '%' ? STR("fwr1 cdr1 fwr2 cdr2 fwr3 cdr3 fwr4")
                                        : pattern;
    Buf name = {0};
    for (Str start; str_next(&starts, ' ', &start); name.len = 0) {
        buf_str(&name, start);
        if (expands)
            buf_str(&name, str_slice(pattern, 1, pattern.len));
        dict_add(&known, buf_view(&name));
        vec_push(&kinds, kind);
    }
    buf_free(&name);
}

static void add_known(void)
{
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        for (Str rest = str_of(KNOWN[i].names), pattern; str_next(&rest, ' ', &pattern);)
            add_pattern(pattern, KNOWN[i].kind);
}

/* R turns the punctuation of "count (templates/reads)" into dots. */
static char folded(char c)
{
    bool punctuation = c == ' ' || c == '.' || c == '-' || c == '(' || c == ')' || c == '/';
    return (char)(punctuation ? '_' : ascii_lower(c));
}

bool names_alike(Str one, Str other)
{
    size_t i = 0;
    while (i < one.len && one.len == other.len && folded(one.at[i]) == folded(other.at[i]))
        i++;
    return i == one.len && i == other.len;
}

static uint32_t look_up(Str name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_known);
    char key[MAX_KNOWN_NAME];
    if (name.len > MAX_KNOWN_NAME)
        return DICT_ABSENT;
    for (size_t i = 0; i < name.len; i++)
        key[i] = folded(name.at[i]);
    return dict_find(&known, (Str){key, name.len});
}

Str schema_name(Str name)
{
    uint32_t number = look_up(name);
    return number == DICT_ABSENT ? STR("") : known.keys.at[number];
}

Kind schema_kind(Str name)
{
    uint32_t number = look_up(name);
    return number == DICT_ABSENT ? KIND_TEXT : kinds.at[number];
}
