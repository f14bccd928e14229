#include "align/stale.h"

#include "base/buf.h"

#include <fnmatch.h>

/* The names of AIRR, Change-O, IgBLAST, SHazaM, TIgGER, Cell Ranger and MiXCR. They are spelt out
 * since a user's own column, such as v_primer or d_day, must stay. */
static const char *const PATTERNS[] = {
    "@([vdj]|d2)_@(call|gene|allele|family|score|identity|support|evalue|cigar|btop|frame)?(_*)",
    "@([vdj]|d2)_@(sequence|seq|germline|germ|alignment)_@(start|end|length|alignment)*",
    "@(fwr[1-4]|cdr[1-3])?(_aa|_nt|_imgt|_igblast|_igblast_aa|_start|_end|_length|_aa_length)",
    "junction_@(aa_length|length_aa|start|end|10x|10x_aa)",
    "@(np[1-3]|n[1-3]|p[35]@([vdj]|d2))?(_aa|_length)",
    "@(sequence|germline)_@(aa|vdj|imgt*|alignment_*)",
    "@(quality_alignment|indels|mutated_invariant|functional|in_frame|stop|full_length|chain)",
    "@(mu_count|mu_freq|mu_expected)?(_*)",
    "@(all|best)[vdj]@(hit|gene|family|alignment)*",
    "@(nseq|aaseq|minqual)@(imputed|)@(fr[1-4]|cdr[1-3])",
    "refpoints"};

static bool matches(const char *pattern, Str column)
{
    Buf name = {0};
    buf_str(&name, column);
    bool found = fnmatch(pattern, buf_cstring(&name), FNM_EXTMATCH | FNM_CASEFOLD) == 0;
    buf_free(&name);
    return found;
}

bool is_stale(Str column)
{
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++)
        if (matches(PATTERNS[i], column))
            return true;
    return false;
}

bool is_stale_with_constant(Str column)
{
    return is_stale(column) ||
           matches("c_@(gene|score|support|alignment_*|sequence_alignment*|germline_alignment*)",
                   column);
}
