#include "germline/row_locus.h"

static const char NAMES[N_LOCI + 1][4] = {"IGH", "IGK", "IGL", "TRA", "TRB", "TRD", "TRG", ""};

const char *locus_name(Locus locus)
{
    return NAMES[locus];
}

Locus locus_of(Str name)
{
    if (name.len < 3)
        return LOCUS_ANY;
    const char letters[4] = {ascii_upper(name.at[0]), ascii_upper(name.at[1]),
                             ascii_upper(name.at[2])};
    Locus locus = 0;
    while (locus < N_LOCI && memcmp(letters, NAMES[locus], sizeof letters) != 0)
        locus++;
    return locus;
}

LocusColumns find_locus_columns(Table *table)
{
    return (LocusColumns){table_find(table, "locus"), table_find(table, "j_call"),
                          table_find(table, "v_call")};
}

Locus row_locus(const Row *row, LocusColumns columns)
{
    Locus locus = locus_of(row_text(row, columns.locus));
    if (locus == LOCUS_ANY)
        locus = locus_of(row_text(row, columns.j_call));
    return locus == LOCUS_ANY ? locus_of(row_text(row, columns.v_call)) : locus;
}

const char *functionality_name(Functionality functionality)
{
    static const char *const names[] = {"", "F", "ORF", "P"};
    return names[functionality];
}
