#include "genotype/usage/usage.h"
#include "io/table/cells.h"
#include "io/table/table.h"
#include "seq/allele.h"

#define OVER_USED 2.0 /* times the reference's maximum, as in the MINING-D paper */

UsageReference reference_read(const char *path, UsageLevel level)
{
    static const char ADVICE[] = "make it with geneusage -b at the same --level";
    Table *table = table_open_path(path);
    int unit = table_require(table, usage_level_name(level), ADVICE);
    int frequency = table_require(table, "frequency|seq_freq", ADVICE);
    UsageReference reference = {0};
    for (const Row *row; (row = table_next(table));) {
        double value = 0;
        if (row_real(row, frequency, &value) && (value < 0 || value > 1))
            row_fail(row, "a frequency lies from 0 to 1");
        uint32_t number = dict_add(&reference.units, row_text(row, unit));
        dict_add(&reference.kinds, allele_kind(row_text(row, unit)));
        if (number == reference.greatest.len)
            vec_push(&reference.greatest, 0);
        reference.greatest.at[number] = MAX(reference.greatest.at[number], value);
    }
    table_close(table);
    return reference;
}

void reference_free(UsageReference *reference)
{
    dict_free(&reference->units);
    dict_free(&reference->kinds);
    vec_free(&reference->greatest);
}

void cells_over_usage(Buf *out, const UsageReference *reference, Str unit, double frequency)
{
    if (dict_find(&reference->kinds, allele_kind(unit)) == DICT_ABSENT) {
        tally("the reference has no usage for the locus and segment");
        cells_empty(out, 3);
        return;
    }
    uint32_t number = dict_find(&reference->units, unit);
    double greatest = number < reference->greatest.len ? reference->greatest.at[number] : 0;
    cell_real(out, greatest);
    cell_real(out, frequency / greatest);
    /* The reference was rounded when it was written. */
    cell_bool(out, frequency > 0 && frequency >= (OVER_USED - 1e-6) * greatest);
}
