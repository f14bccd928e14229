/* The parts of an allele's name. Results are views into the argument.
 *
 *     name                 gene        family   locus  segment
 *     IGHV1-69*01_G234T    IGHV1-69    IGHV1    IGH    V
 *     IGHVF2-G15*02        IGHVF2-G15  IGHVF2   IGH    V
 *     TRAV14/DV4*01        TRAV14/DV4  TRAV14   TRA    V
 */
#ifndef IGSIEVE_SEQ_ALLELE_H
#define IGSIEVE_SEQ_ALLELE_H

#include "base/buf.h"

/* Follows the gene in the name of a false allele, made up as a control. */
#define DECOY_MARK "*decoy"

Str allele_gene(Str name);
Str allele_family(Str name);
Str allele_locus(Str name); /* empty unless the name starts with IG[HKL] or TR[ABDG] */
/* 'V', 'D', 'J', 'C' (IGHG1, IGHD*01, TRBC2), or 0 when the name has no locus. */
char allele_segment(Str name);
Str allele_kind(Str name); /* the locus and the letter after it, as IGHV; empty without a locus */

/* A novel allele's name without its substitutions, as IGHV1-69*01; any other name whole. */
Str allele_parent(Str name);
/* Appends a name that depends only on the family and the bases, such as IGHV3-K7F3AQ*x4f. */
void allele_name_by_sequence(Buf *name, Str family, Str bases);
bool allele_is_named_by_sequence(Str name);
bool allele_is_novel(Str name);  /* named in that way, or by its substitutions */
bool allele_is_orphon(Str name); /* as IGHV1/OR15-1*01, which lies outside the locus */

/* Takes the next name off a call such as "IGHV1-2*02,IGHV1-2*04". */
bool call_next(Str *call, Str *name);
Str call_first(Str call);

/* Takes the next name off a list joined by commas or slashes, as in "IGHV1-69D*01/IGHV1-69*01".
 * The slash inside a name such as IGHV1/OR15-1*01 stays. */
bool joined_next(Str *joined, Str *name);

#endif
