/* Germline sets: FASTA, GermlineSet JSON and our tables. */
#include "harness.h"

#include "germline/germline.h"

void parse(Str bytes)
{
    Germline *set = germline_from_memory("fuzz", bytes, "");
    AlleleList alleles = germline_alleles(set);
    for (size_t i = 0; i < alleles.len; i++) {
        const Allele *allele = alleles.at[i];
        if (germline_find(set, allele->name) != allele ||
            (allele->anchor != NO_ANCHOR && (size_t)allele->anchor + 3 > allele->bases.len))
            abort();
    }
    germline_free(set);
}
