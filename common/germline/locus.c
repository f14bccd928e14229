#include "germline/germline.h"

const char *locus_name(Locus locus)
{
    static const char *const names[] = {"IGH", "IGK", "IGL", "TRA", "TRB", "TRD", "TRG", ""};
    return names[locus];
}

Locus locus_of(Str name)
{
    Locus locus = 0;
    while (locus < N_LOCI && !str_equal_nocase(str_slice(name, 0, 3), str_of(locus_name(locus))))
        locus++;
    return locus;
}

const char *functionality_name(Functionality functionality)
{
    static const char *const names[] = {"", "F", "ORF", "P"};
    return names[functionality];
}
