/* Inside the reader: what kind of file this is, from its first bytes. */
#include "io/table/reader/input.h"

#include "io/stream/gunzip.h"
#include "seq/bases.h"

enum { BINARY_WINDOW = 512 };

#define HIGH_V_QUEST "for IMGT/HighV-QUEST, download the AIRR formatted results (vquest_airr.tsv)"
#define WEB_PAGE "a web page; download the data file itself"
#define READS_OF_SAM "pipe it through samtools fastq"
#define NOT_UTF8 "UTF-16 text; save it as UTF-8, or pipe it through iconv -f UTF-16"

static const struct {
    const char *magic, *what;
} SIGNATURES[] = {
    {"\xff\xfe", NOT_UTF8},
    {"\xfe\xff", NOT_UTF8},
    {"\xfd"
     "7zXZ",
     "an xz archive; unpack it, or " HIGH_V_QUEST},
    {"PK\x03\x04", "a zip archive or a workbook; unpack it or save it as CSV, or " HIGH_V_QUEST},
    {"\xd0\xcf\x11\xe0", "a binary workbook; save it as CSV"},
    {"BZh91AY", "binary bzip2 data; pipe it through bzcat"},
    {"\x28\xb5\x2f\xfd", "binary zstd data; pipe it through zstdcat"},
    {"<!DOCTYPE", WEB_PAGE},
    {"<!doctype", WEB_PAGE},
    {"<html", WEB_PAGE},
    {"BAM\x01", "a BAM file; " READS_OF_SAM},
    {"CRAM\x02", "a CRAM file; " READS_OF_SAM},
    {"CRAM\x03", "a CRAM file; " READS_OF_SAM},
    {GZIP_MAGIC, "binary data, gzipped twice; pipe it through zcat"}};

/* The header's lines, and their tags, may come in any order (SAM specification, section 1.3). */
static bool is_sam_header(Str line)
{
    Str type = str_slice(line, 0, 4);
    return str_is(type, "@CO\t") || (line.len > 6 && line.at[6] == ':' &&
                                     (str_is(type, "@HD\t") || str_is(type, "@SQ\t") ||
                                      str_is(type, "@RG\t") || str_is(type, "@PG\t")));
}

/* A line of SAM without its header: eleven fields, of which the 2nd, 4th, 5th and 8th are numbers,
 * the 6th a CIGAR and the 10th bases (SAM specification, section 1.4). */
static bool is_sam_alignment(Str line)
{
    Str fields[11];
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!str_next(&line, '\t', &fields[i]) || fields[i].len == 0)
            return false;
    return ascii_digit(fields[1].at[0]) && ascii_digit(fields[3].at[0]) &&
           ascii_digit(fields[4].at[0]) && ascii_digit(fields[7].at[0]) &&
           strchr("*MSH=X", fields[5].at[fields[5].len - 1]) &&
           (ascii_letter(fields[9].at[0]) || str_is(fields[9], "*"));
}

void sniff_refuse_binary(const char *name, Str head)
{
    if (is_sam_header(head) || is_sam_alignment(str_slice(head, 0, str_find(head, '\n'))))
        fail_at(name, 0, "this is a SAM file; " READS_OF_SAM);
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++)
        if (str_starts_with(head, SIGNATURES[i].magic))
            fail_at(name, 0, "this is %s", SIGNATURES[i].what);
    if (str_starts_with(str_slice(head, 257, head.len), "ustar") && head.at[99] == '\0')
        fail_at(name, 0, "this is a tar archive; unpack it, or " HIGH_V_QUEST);
    if (head.len >= 4 && !head.at[0] != !head.at[1] && !head.at[0] == !head.at[2] &&
        !head.at[1] == !head.at[3])
        fail_at(name, 0, "this is " NOT_UTF8);
    Str start = str_slice(head, 0, BINARY_WINDOW);
    size_t n_controls = 0;
    for (size_t i = 0; i < start.len; i++)
        n_controls += (unsigned char)start.at[i] < '\t';
    if (n_controls > 4 + start.len / 64)
        fail_at(name, 0, "this is binary data, not a table, FASTA or FASTQ");
}

/* Neither a table's line nor a sequence that lost its title. */
static bool may_be_title(Str line)
{
    return line.len == 0 || line.at[0] == ';' || line.at[0] == '#' ||
           (str_find(line, '\t') == line.len && str_find(line, ',') == line.len &&
            str_find(line, ';') == line.len && !schema_name(line).len && !only_acgt(line));
}

const Format *sniff_format(Str *lines)
{
    if (str_starts_with(str_trim(*lines), "@"))
        return &FORMAT_FASTQ;
    Str rest = *lines, line;
    for (size_t n_titles = 0; n_titles < TITLE_LINES && str_next(&rest, '\n', &line);) {
        line = str_trim(line);
        if (str_starts_with(line, ">")) {
            *lines = str_slice(*lines, (size_t)(line.at - lines->at), lines->len);
            return &FORMAT_FASTA;
        }
        if (!may_be_title(line))
            break;
        n_titles += line.len > 0;
    }
    return &FORMAT_DELIMITED;
}
