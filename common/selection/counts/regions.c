#include "selection/counts/regions.h"

#include "base/number.h"
#include "io/table/table.h"
#include "seq/bases.h"
#include "seq/imgt.h"

#include <unistd.h>

enum { UNASSIGNED = UINT16_MAX, MAX_NAME = 64 };

/* The names of FWR1, CDR1, FWR2, CDR2 and FWR3, then of CDR3 and FWR4 if those are covered. */
static const struct {
    const char *name, *order, *parts;
} SCHEMES[] = {{"IMGT_V", "cdr fwr", "fwr cdr fwr cdr fwr"},
               {"IMGT_V_BY_REGIONS", "cdr1 cdr2 fwr1 fwr2 fwr3", "fwr1 cdr1 fwr2 cdr2 fwr3"},
               {"IMGT_V_BY_SEGMENTS", "v", "v v v v v"},
               {"IMGT_VDJ", "cdr fwr", "fwr cdr fwr cdr fwr cdr fwr"},
               {"IMGT_VDJ_BY_REGIONS", "cdr1 cdr2 cdr3 fwr1 fwr2 fwr3 fwr4",
                "fwr1 cdr1 fwr2 cdr2 fwr3 cdr3 fwr4"}};

/* `start` and `end` are 1-based and closed. Returns NULL, or what is wrong. */
static const char *add_stretch(Regions *regions, Str name, int64_t start, int64_t end)
{
    char lower[MAX_NAME];
    name = str_trim(name);
    bool plain = name.len > 0 && name.len <= MAX_NAME;
    for (size_t i = 0; plain && i < name.len; i++) {
        lower[i] = ascii_lower(name.at[i]);
        plain = ascii_letter(lower[i]) || ascii_digit(lower[i]) || lower[i] == '_';
    }
    if (!plain)
        return "a region's name is 1 to 64 letters, digits and underscores";
    if (start < 1 || end < start || end > MAX_ALIGNED_COLUMNS)
        return "a region needs a start and an end, with 1 <= start <= end <= 3000";
    uint32_t region = dict_add(&regions->names, (Str){lower, name.len});
    if (region == MAX_REGIONS)
        return "there may be 1000 regions at most";
    for (int64_t column = start - 1; column < end; column++) {
        if (regions->of_column[column] != UNASSIGNED)
            return "regions may not overlap; start and end are both inside, and count from 1";
        regions->of_column[column] = (uint16_t)region;
    }
    regions->fixed_columns = MAX(regions->fixed_columns, (size_t)(end + 2) / 3 * 3);
    return NULL;
}

static void add_scheme(Regions *regions, Str order, Str parts)
{
    Str name;
    while (str_next(&order, ' ', &name))
        dict_add(&regions->names, name);
    for (size_t i = 0; i < IMGT_V_REGIONS && str_next(&parts, ' ', &name); i++)
        add_stretch(regions, name, i ? IMGT_REGION_ENDS[i - 1] + 1 : 1, IMGT_REGION_ENDS[i]);
    regions->full_length = str_next(&parts, ' ', &name);
    if (regions->full_length) {
        regions->cdr3 = (uint16_t)dict_find(&regions->names, name);
        add_stretch(regions, parts, IMGT_FWR3_END + 1, MAX_ALIGNED_COLUMNS);
        regions->fixed_columns = IMGT_FWR3_END;
    }
}

static void add_codons(Regions *regions)
{
    Buf name = {0};
    for (int64_t codon = 1; codon <= IMGT_FWR3_END / 3; codon++) {
        name.len = 0;
        buf_integer(&name, codon);
        add_stretch(regions, buf_view(&name), 3 * codon - 2, 3 * codon);
    }
    buf_free(&name);
}

static const char *add_list(Regions *regions, Str list)
{
    for (Str item, name, first; str_next(&list, ',', &item);) {
        int64_t start = 0, end = 0;
        if (!str_next(&item, '=', &name) || !str_next(&item, '-', &first) ||
            !parse_integer(str_trim(first), &start) || !parse_integer(str_trim(item), &end))
            return "a list looks like cdr1=79-114,cdr2=166-195";
        const char *problem = add_stretch(regions, name, start, end);
        if (problem)
            return problem;
    }
    return NULL;
}

static void add_table(Regions *regions, const char *path)
{
    static const char ADVICE[] = "a table of regions has the columns region, start and end";
    Table *table = table_open_path(path);
    int name = table_require(table, "region", ADVICE);
    int starts = table_require(table, "start", ADVICE), ends = table_require(table, "end", ADVICE);
    for (const Row *row; (row = table_next(table));) {
        int64_t start = 0, end = 0;
        row_integer(row, starts, &start);
        row_integer(row, ends, &end);
        const char *problem = add_stretch(regions, row_text(row, name), start, end);
        if (problem)
            row_fail(row, "%s", problem);
    }
    if (regions->fixed_columns == 0)
        fail_at(path, 0, "no regions; give each a row");
    table_close(table);
}

static const char *add_definition(Regions *regions, const char *definition)
{
    for (size_t i = 0; i < COUNT_OF(SCHEMES); i++) {
        if (str_equal_nocase(str_of(definition), str_of(SCHEMES[i].name))) {
            add_scheme(regions, str_of(SCHEMES[i].order), str_of(SCHEMES[i].parts));
            return NULL;
        }
    }
    if (str_equal_nocase(str_of(definition), STR("IMGT_V_BY_CODONS")))
        add_codons(regions);
    else if (access(definition, F_OK) == 0)
        add_table(regions, definition);
    else if (strchr(definition, '='))
        return add_list(regions, str_of(definition));
    else
        return "no file, list or built-in name; see mutcount(1)";
    return NULL;
}

Regions *regions_open(const char *definition)
{
    Regions *regions = xcalloc(1, sizeof *regions);
    for (size_t column = 0; column < MAX_ALIGNED_COLUMNS; column++)
        regions->of_column[column] = UNASSIGNED;
    const char *problem = add_definition(regions, definition);
    if (problem)
        fail_usage("--regions %s: %s", definition, problem);
    for (size_t column = 0; column < MAX_ALIGNED_COLUMNS; column++)
        if (regions->of_column[column] == UNASSIGNED)
            regions->of_column[column] = (uint16_t)regions->names.keys.len;
    for (size_t column = MAX_ALIGNED_COLUMNS, end = column; column-- > 0;) {
        regions->stretch_end[column] = (uint16_t)end;
        if (column > 0 && regions->of_column[column - 1] != regions->of_column[column])
            end = column;
    }
    return regions;
}

void regions_free(Regions *regions)
{
    dict_free(&regions->names);
    free(regions);
}

size_t cdr3_end_of(Str read, size_t junction_length)
{
    size_t end = IMGT_JUNCTION_OFFSET, bases = 0;
    for (; end < read.len && bases < junction_length; end++)
        bases += !is_gap(read.at[end]);
    return bases < junction_length ? read.len : end - 3;
}
