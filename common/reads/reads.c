#include "reads/reads.h"

#include "seq/bases.h"

#include <pthread.h>

CalledBases keep_read(Arena *arena, CalledBases read)
{
    return (CalledBases){str_keep(arena, read.bases), str_keep(arena, read.quality)};
}

CalledBases turn_read(CalledBases read, char *bases, char *quality)
{
    reverse_complement(read.bases, bases);
    reverse_text(read.quality, quality);
    return (CalledBases){{bases, read.bases.len}, {quality, read.quality.len}};
}

ReadColumns read_columns_find(Table *table)
{
    /* In an annotated table the reason is the aligner's, and says nothing against the read. */
    bool annotated = table_find(table, "v_call") != NO_COLUMN;
    return (ReadColumns){table_require(table, "sequence", "give FASTQ, FASTA or a table of reads"),
                         table_find(table, "quality"),
                         annotated ? NO_COLUMN : table_find(table, "fail_reason")};
}

CalledBases read_of_row(const ReadColumns *columns, const Row *row)
{
    CalledBases read = {row_text(row, columns->sequence), row_text(row, columns->quality)};
    if (read.quality.len && read.quality.len != read.bases.len)
        row_fail(row, "the bases and the qualities differ in number; repair or remove the row");
    if (str_find(read.bases, 'U') < read.bases.len)
        row_fail(row, "the read has U among its bases; write T for it");
    return read;
}

void report_rows(uint64_t rows_in, uint64_t rows_out)
{
    report_count("rows_in", NO_GROUP, rows_in);
    report_count("rows_out", NO_GROUP, rows_out);
}

/* These last as long as the program. */
static Germline *germline;
static Aligner *aligner;

void use_germline(TextList paths)
{
    if (paths.len)
        germline = germline_load(paths, "VDJC");
}

static void build_aligner(void)
{
    if (!germline)
        germline = germline_load((TextList){0}, "VDJC");
    aligner = aligner_new(germline);
}

const Rearrangement *find_rearrangement(Workspace **workspace, Str bases)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_aligner);
    if (!*workspace)
        *workspace = workspace_new();
    return align_read(aligner, *workspace, bases, ALIGN_JUNCTION);
}
