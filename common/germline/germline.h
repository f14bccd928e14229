/* Germline sets: the one loader behind every -g. man/igsieve-germline.5 gives the files that it
 * reads and how several combine. A loaded set never changes, so threads may share it.
 *
 *     Germline *set = germline_load(paths, "VDJ");
 *     AlleleList heavy_j = germline_select(set, 'J', LOCUS_IGH);
 *     const Allele *v = germline_find_call(set, row_text(row, v_call));
 */
#ifndef IGSIEVE_GERMLINE_GERMLINE_H
#define IGSIEVE_GERMLINE_GERMLINE_H

#include "base/options.h"
#include "base/str.h"
#include "germline/species.h"

typedef enum {
    LOCUS_IGH,
    LOCUS_IGK,
    LOCUS_IGL,
    LOCUS_TRA,
    LOCUS_TRB,
    LOCUS_TRD,
    LOCUS_TRG,
    N_LOCI,
    LOCUS_ANY = N_LOCI /* also "none" */
} Locus;

#define LOCUS_LIST "IGH,IGK,IGL,TRA,TRB,TRD,TRG" /* in that order, for an option */

const char *locus_name(Locus locus); /* "IGH"; "" for LOCUS_ANY */
Locus locus_of(Str name);            /* of "IGH" or "IGHV1-2*02"; LOCUS_ANY if it tells none */

static inline bool locus_of_t_cells(Locus locus)
{
    return locus >= LOCUS_TRA && locus < N_LOCI;
}

static inline bool locus_is_light(Locus locus)
{
    return locus == LOCUS_IGK || locus == LOCUS_IGL;
}

static inline bool locus_has_d(Locus locus)
{
    return locus == LOCUS_IGH || locus == LOCUS_TRB || locus == LOCUS_TRD;
}

static inline bool locus_lacks_d(Locus locus) /* false for LOCUS_ANY too */
{
    return locus != LOCUS_ANY && !locus_has_d(locus);
}

/* IMGT's classes, without their brackets. Most plain FASTA states none. */
typedef enum { FUNCTION_UNSTATED, FUNCTION_F, FUNCTION_ORF, FUNCTION_P } Functionality;

const char *functionality_name(Functionality functionality); /* "", "F", "ORF" or "P" */
/* IMGT brackets the class of an allele known only from rearranged or partial sequence. */
Functionality parse_functionality(Str text);

enum { NO_ANCHOR = -1, MAX_GERMLINE_BYTES = 256 << 20 };
enum { MAX_J_BASES = 128 }; /* known ones have up to about 70 */
enum { MAX_D_BASES = 200 }; /* the longest known, in cattle, have about 150 */

/* Each Str ends with a NUL, has READ_SLACK bytes after it, and lasts as long as the set. */
typedef struct {
    uint32_t index; /* its place in germline_alleles(), for the caller's own arrays */
    Str name;       /* unique in the set */
    Str gene;
    /* What to write in a call: the name, or the gene alone where the built-in set filled a
     * segment or has no IMGT name for the allele. Several alleles may then share it. */
    Str call;
    Str asc_name;       /* from an ASC table, or empty */
    const Str *aliases; /* its other names, the ASC name among them */
    size_t n_aliases;

    Locus locus;  /* never LOCUS_ANY */
    char segment; /* 'V', 'D', 'J' or 'C' */
    Functionality functionality;
    bool built_in;
    bool novel;       /* inferred from reads, to judge by its name */
    bool filler;      /* built in, and standing in for a segment that the files lack */
    bool in_genotype; /* a genotype table covers its segment, and so vouches for it */
    bool incomplete;  /* a V that lacks its first bases, or ends before its gene's usual end */

    Str bases;  /* upper-case IUPAC letters, without gaps; never empty */
    Str gapped; /* V: with the '.' of IMGT numbering, as given or else found. Others: `bases` */
    /* 0-based offset in `bases` of the junction's first codon (V: Cys 104) or last codon (J: Trp or
     * Phe 118), which lies wholly inside. NO_ANCHOR for D, C and a V or J that lacks the place. */
    int anchor;
    int frame; /* V and J: 0-based offset in `bases` of the first whole codon, 0 to 2 */
} Allele;

typedef struct {
    const Allele *const *at;
    size_t len;
} AlleleList;

typedef struct Germline Germline;

/* The set that -g names, or the built-in human one if `paths` is empty. `needed` holds the letters
 * of the segments that the caller needs, such as "VDJC": the built-in set of the species that -g
 * names, or else of the nearest species, fills those that the files lack. Other segments are there
 * only if the files have them. */
Germline *germline_load(TextList paths, const char *needed);
/* The alleles of these files alone (of stdin if there is none); nothing built in, unless named. */
Germline *germline_read(TextList paths);
/* As germline_load() of one file with these bytes, which may be gzipped. */
Germline *germline_from_memory(const char *name, Str bytes, const char *needed);
void germline_free(Germline *set);

/* Every allele, in the order of the files. A repeated name stands where it first came. */
AlleleList germline_alleles(const Germline *set);
/* One segment's alleles, by locus and then in their names' byte order, so that a gene's alleles
 * are neighbours. `locus` may be LOCUS_ANY. */
AlleleList germline_select(const Germline *set, char segment, Locus locus);

/* Each gives NULL if the set has none. */
const Allele *germline_find(const Germline *set, Str name);      /* by name, else by alias */
const Allele *germline_find_gene(const Germline *set, Str gene); /* its first; ASCs answer too */
/* The first name of a call such as "IGHV1-2*02,IGHV1-2*04" that the set has. A name without an
 * allele stands for its gene's first allele; an unknown allele never stands for another. */
const Allele *germline_find_call(const Germline *set, Str call);

/* Which sets and releases were loaded, as one line. */
const char *germline_origin(const Germline *set);
Str germline_release(const Germline *set); /* the last GermlineSet's, as "9 of 2024-10-12" */
/* The built-in species that -g names, or else the one whose V genes the set's most resemble. */
Species germline_species(const Germline *set);

/* Whether a row's call is this V allele, or only its namesake in another set. Returns the share of
 * the 12-base words in the V part of the row's germline_alignment, gapped in any way or not at all,
 * that the allele has: 1 for the allele itself, over 0.8 for most of its gene's other alleles, and
 * under 0.3 for a mouse's namesake of a human gene. NAN if the row has no whole word. */
double allele_agreement(const Allele *v, Str germline_alignment);

#endif
