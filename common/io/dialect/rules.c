#include "io/dialect/rules.h"

#include "io/dialect/schema.h"

#include <stddef.h>

#define SAME(column, sources)                                                                      \
    {                                                                                              \
        column, RENAME,                                                                            \
        {                                                                                          \
            sources                                                                                \
        }                                                                                          \
    }
#define JUNCTION_LENGTH                                                                            \
    {                                                                                              \
        "junction_length", LENGTH,                                                                 \
        {                                                                                          \
            "junction"                                                                             \
        }                                                                                          \
    }
#define LOCUS_OF_CALLS                                                                             \
    {                                                                                              \
        "locus", LOCUS,                                                                            \
        {                                                                                          \
            "j_call", "v_call", "d_call"                                                           \
        }                                                                                          \
    }

/* Change-O before AIRR, and the fields of pRESTO that it carries. */
static const Rule CHANGEO[] = {
    SAME("sequence", "sequence_input"),
    SAME("sequence_alignment", "sequence_imgt"),
    SAME("germline_alignment", "germline_imgt"),
    SAME("germline_alignment_d_mask", "germline_imgt_d_mask"),
    SAME("germline_alignment_v_region", "germline_imgt_v_region"),
    SAME("productive", "functional"),
    SAME("vj_in_frame", "in_frame"),
    SAME("stop_codon", "stop"),
    SAME("c_call", "isotype|cregion"),
    SAME("clone_id", "clone"),
    SAME("cell_id", "cell"),
    SAME("sample_id", "sample"),
    SAME("v_sequence_start", "v_seq_start"),
    SAME("d_sequence_start", "d_seq_start"),
    SAME("j_sequence_start", "j_seq_start"),
    SAME("v_germline_start", "v_germ_start_imgt"),
    SAME("d_germline_start", "d_germ_start"),
    SAME("j_germline_start", "j_germ_start"),
    SAME("v_support", "v_evalue"),
    SAME("d_support", "d_evalue"),
    SAME("j_support", "j_evalue"),
    SAME("fwr1", "fwr1_imgt"),
    SAME("fwr2", "fwr2_imgt"),
    SAME("fwr3", "fwr3_imgt"),
    SAME("fwr4", "fwr4_imgt"),
    SAME("cdr1", "cdr1_imgt"),
    SAME("cdr2", "cdr2_imgt"),
    SAME("cdr3", "cdr3_imgt"),
    {"duplicate_count", COUNT, {"dupcount"}},
    {"consensus_count", COUNT, {"conscount"}},
    {"umi_count", COUNT, {"umicount"}},
    {"v_sequence_end", LAST_POSITION, {"v_seq_start", "v_seq_length"}},
    {"d_sequence_end", LAST_POSITION, {"d_seq_start", "d_seq_length"}},
    {"j_sequence_end", LAST_POSITION, {"j_seq_start", "j_seq_length"}},
    {"v_germline_end", LAST_POSITION, {"v_germ_start_imgt", "v_germ_length_imgt"}},
    {"d_germline_end", LAST_POSITION, {"d_germ_start", "d_germ_length"}},
    {"j_germline_end", LAST_POSITION, {"j_germ_start", "j_germ_length"}},
    {0}};

/* Cell Ranger's contig, and consensus, annotations. Its CDR3 is the junction, and the names
 * without _nt hold amino acids. Counts are named as in its own AIRR table. */
static const Rule CELL_RANGER[] = {SAME("sequence_id", "contig_id|consensus_id"),
                                   SAME("cell_id", "barcode"),
                                   SAME("clone_id", "raw_clonotype_id|clonotype_id"),
                                   SAME("v_call", "v_gene"),
                                   SAME("d_call", "d_gene"),
                                   SAME("j_call", "j_gene"),
                                   SAME("c_call", "c_gene"),
                                   SAME("locus", "chain"),
                                   SAME("junction_aa", "cdr3"),
                                   SAME("junction", "cdr3_nt"),
                                   SAME("fwr1_aa", "fwr1"),
                                   SAME("fwr2_aa", "fwr2"),
                                   SAME("fwr3_aa", "fwr3"),
                                   SAME("fwr4_aa", "fwr4"),
                                   SAME("cdr1_aa", "cdr1"),
                                   SAME("cdr2_aa", "cdr2"),
                                   SAME("fwr1", "fwr1_nt"),
                                   SAME("fwr2", "fwr2_nt"),
                                   SAME("fwr3", "fwr3_nt"),
                                   SAME("fwr4", "fwr4_nt"),
                                   SAME("cdr1", "cdr1_nt"),
                                   SAME("cdr2", "cdr2_nt"),
                                   SAME("consensus_count", "reads"),
                                   SAME("duplicate_count", "umis"),
                                   {"umi_count", FIRST_FILLED, {"umis"}},
                                   JUNCTION_LENGTH,
                                   {0}};

/* MiXCR's exportClones, versions 1 to 4. Its CDR3 is the junction. */
#define MIXCR_JUNCTION "nSeqCDR3|nSeqImputedCDR3|N. Seq. CDR3"
#define MIXCR_HITS(S)                                                                              \
    "all" S "HitsWithScore|all" S "Hits|best" S "Hit|all" S "Genes|best" S "Gene|All " S " hits"
static const Rule MIXCR[] = {
    SAME("sequence_id", "cloneId|Clone ID"),
    {"sequence", PIECES, {"targetSequences|clonalSequence|Clonal sequence(s)"}},
    {"v_call", BEST_HITS, {MIXCR_HITS("V")}},
    {"d_call", BEST_HITS, {MIXCR_HITS("D")}},
    {"j_call", BEST_HITS, {MIXCR_HITS("J")}},
    {"c_call", BEST_HITS, {MIXCR_HITS("C")}},
    SAME("junction", MIXCR_JUNCTION),
    SAME("junction_aa", "aaSeqCDR3|aaSeqImputedCDR3|AA. Seq. CDR3"),
    SAME("cell_id", "cellId|tagValueCELL"),
    {"duplicate_count", COUNT, {"readCount|cloneCount|Clone count"}},
    {"umi_count", COUNT, {"uniqueUMICount|uniqueMoleculeCount|uniqueTagCountUMI"}},
    {"sequence_id", ROW_NUMBER},
    {"productive", NO_STOP, {"junction_aa"}},
    JUNCTION_LENGTH,
    LOCUS_OF_CALLS,
    {0}};

/* Adaptive's immunoSEQ exports, in snake case and in the camel case of "version 2". */
#define ADAPTIVE_CALL(s)                                                                           \
    {                                                                                              \
        s "_call", FIRST_FILLED,                                                                   \
        {                                                                                          \
            s "_gene_ties|" s "GeneNameTies", s "_resolved|" s "MaxResolved",                      \
                s "_gene|" s "GeneName"                                                            \
        }                                                                                          \
    }
#define ADAPTIVE_FRAME "frame_type|sequenceStatus"
static const Rule ADAPTIVE[] = {
    SAME("sequence", "rearrangement|nucleotide"),
    SAME("junction_aa", "amino_acid|aminoAcid|cdr3_amino_acid"),
    SAME("sample_id", "sample_name"),
    /* Older assays leave the templates null. */
    {"duplicate_count", COUNT, {"templates", "seq_reads|reads"}},
    {"duplicate_count",
     COUNT,
     {"templates|count (templates/reads)|count (templates)|count (reads)|seq_reads|reads|count"}},
    {"sequence_id", ROW_NUMBER},
    ADAPTIVE_CALL("v"),
    ADAPTIVE_CALL("d"),
    ADAPTIVE_CALL("j"),
    {"junction", CUT, {"sequence", "v_index|vIndex", "cdr3_length|cdr3Length"}},
    SAME("junction", "cdr3_rearrangement"),
    {"productive", WORD, {ADAPTIVE_FRAME}, "In=T Out=F Stop=F"},
    {"vj_in_frame", WORD, {ADAPTIVE_FRAME}, "In=T Out=F Stop=T"},
    {"stop_codon", WORD, {ADAPTIVE_FRAME}, "In=F Stop=T"},
    {0}};

/* IgDiscover before AIRR. Its CDR3 lacks the anchor codons. */
static const Rule IGDISCOVER[] = {SAME("sequence_id", "name"),
                                  SAME("sequence", "genomic_sequence"),
                                  SAME("v_call", "V_gene"),
                                  SAME("d_call", "D_gene"),
                                  SAME("j_call", "J_gene"),
                                  SAME("stop_codon", "stop"),
                                  SAME("v_support", "V_evalue"),
                                  SAME("d_support", "D_evalue"),
                                  SAME("j_support", "J_evalue"),
                                  SAME("cdr1", "CDR1_nt"),
                                  SAME("cdr2", "CDR2_nt"),
                                  SAME("cdr3", "CDR3_nt"),
                                  SAME("np1", "VD_junction"),
                                  SAME("np2", "DJ_junction"),
                                  {"duplicate_count", COUNT, {"count"}},
                                  {"junction", WITH_ANCHORS, {"VDJ_nt|sequence", "cdr3"}},
                                  LOCUS_OF_CALLS,
                                  {0}};

static const Rule IGDISCOVER_AIRR[] = {{"duplicate_count", COUNT, {"count"}}, {0}};

/* The Observed Antibody Space: IgBLAST's columns, below a line of JSON. */
static const Rule OAS[] = {
    {"duplicate_count", COUNT, {"Redundancy"}}, {"sequence_id", ROW_NUMBER}, {0}};
static const Rule OAS_PAIRED[] = {{"sequence_id", ROW_NUMBER}, {"cell_id", PAIR_NUMBER}, {0}};

/* TRUST4's report.tsv, and VDJtools' table, which it follows. The CDR3 is the junction. */
static const Rule TRUST4[] = {{"duplicate_count", COUNT, {"#count|count|X.count"}},
                              SAME("junction", "CDR3nt"),
                              SAME("v_call", "V"),
                              SAME("d_call", "D"),
                              SAME("j_call", "J"),
                              SAME("c_call", "C"),
                              {"sequence_id", ROW_NUMBER},
                              {"productive", NO_STOP, {"CDR3aa"}},
                              JUNCTION_LENGTH,
                              LOCUS_OF_CALLS,
                              {0}};

const Rule CELL_OF_CONTIG_RULE = {"cell_id", CELL_OF_CONTIG, {"sequence_id"}};

/* pRESTO's fields, in a title or in a table from ParseHeaders. */
static const Rule PRESTO[] = {SAME("sequence_id", "ID"),
                              {"duplicate_count", COUNT, {"dupcount"}},
                              {"consensus_count", COUNT, {"conscount"}},
                              {0}};

const Dialect DIALECTS[] = {
    {{"sequence_input|sequence_imgt|germline_imgt|germline_imgt_d_mask", "v_call"}, CHANGEO},
    {{"functional", "v_call"}, CHANGEO, .unless = "productive"},
    {{"contig_id|consensus_id|raw_clonotype_id|umis", "cdr3_nt"},
     CELL_RANGER,
     .unless = "junction"},
    {{MIXCR_JUNCTION "|targetSequences|clonalSequence",
      MIXCR_HITS("V") "|cloneId|cloneCount|readCount"},
     MIXCR,
     "region_not_covered"},
    {{"rearrangement|nucleotide|cdr3_rearrangement", "v_resolved|vMaxResolved|v_gene|vGeneName"},
     ADAPTIVE,
     "na|no data|unknown|unresolved|(undefined)",
     .unless = "v_call"},
    {{"CDR3nt", "CDR3aa"}, TRUST4, ".|*", .unless = "v_call"},
    {{"secondary_chain1", "secondary_chain2"},
     .refusal = "this is TRUST4's barcode report, which packs each chain into one cell; give its "
                "barcode_airr.tsv instead"},
    {{"V_gene", "V_SHM|V_covered|VDJ_nt"}, IGDISCOVER},
    {{"V_SHM|V_covered", "v_call"}, IGDISCOVER_AIRR},
    {{"Redundancy|ANARCI_status", "v_call"}, OAS},
    {{"sequence_heavy", "sequence_light"}, OAS_PAIRED, .paired = true},
    {{"Sequence number", "V-DOMAIN Functionality|Functionality"},
     .refusal = "this is one table of an IMGT/HighV-QUEST archive; download the AIRR formatted "
                "results (vquest_airr.tsv) instead"},
    {{"dupcount|conscount", "sequence_id|ID"}, PRESTO},
    {{NULL}}};

bool dialect_marks(Str name)
{
    for (const Dialect *dialect = DIALECTS; dialect->marks[0]; dialect++)
        for (size_t i = 0; i < COUNT_OF(dialect->marks); i++)
            for (Str rest = str_of(dialect->marks[i]), mark; str_next(&rest, '|', &mark);)
                if (names_alike(mark, name))
                    return true;
    return false;
}
