#include "io/dialect/derive.h"

#include "base/byte_range.h"
#include "base/number.h"
#include "io/dialect/calls.h"
#include "seq/allele.h"
#include "seq/bases.h"
#include "seq/unread.h"

#include <math.h>

enum { CODON = 3 };

void derive_nulls(const Dialect *dialect, Str *cells, size_t count)
{
    for (Str rest = str_of(dialect->nulls), word; str_next(&rest, '|', &word);)
        for (size_t i = 0; i < count; i++)
            if (str_equal(cells[i], word))
                cells[i].len = 0;
}

/* What does not parse is passed on, for the column's own check to report. So is 1,234 in a
 * table, where a spreadsheet may have set off thousands; in a pRESTO title it is a list. */
static void put_count(Str counts, const Conventions *conventions, Buf *out)
{
    double least = INFINITY, count = 0;
    for (Str rest = counts, part; str_next(&rest, conventions->decimal_comma ? ';' : ',', &part);) {
        if (!spelt_real(part, conventions, &count) || fabs(count) > 1e15 ||
            (part.len == 3 && part.at > counts.at && !conventions->count_lists)) {
            buf_str(out, counts);
            return;
        }
        least = fmin(least, count);
    }
    if (counts.len)
        buf_integer(out, llround(least));
}

/* MiXCR lists hits from the best down. Only their scores, in brackets, can show a tie. */
static void put_best_hits(Str hits, Buf *out)
{
    Str best = STR("");
    for (Str rest = hits; str_find(rest, ')') < rest.len;) {
        Str hit = str_slice(rest, 0, str_find(rest, ')') + 1);
        rest = str_slice(rest, hit.len, rest.len);
        Str score = str_slice(hit, str_find(hit, '('), hit.len);
        if (score.len < 3 || !ascii_digit(score.at[1]))
            continue; /* part of a name, as in IGHV(II)-1-1 */
        if (best.len && !str_equal(score, best)) {
            hits.len = (size_t)(best.at + best.len - hits.at);
            break;
        }
        best = score;
    }
    buf_str(out, best.len ? hits : str_slice(hits, 0, str_find(hits, ',')));
}

static void put_pieces(Str pieces, Buf *out)
{
    for (Str piece; str_next(&pieces, ',', &piece);) {
        buf_fill(out, 'N', out->len ? UNREAD_RUN : 0);
        buf_str(out, str_trim(piece));
    }
}

Str cell_of_contig(Str name)
{
    enum { SHORTEST_BARCODE = 12 }; /* 10x Genomics' have 14 or 16 bases */
    const char *mark = name.len ? memmem(name.at, name.len, "_contig_", strlen("_contig_")) : NULL;
    Str cell = {name.at, mark ? (size_t)(mark - name.at) : 0};
    size_t end = cell.len;
    while (end && (ascii_digit(cell.at[end - 1]) || cell.at[end - 1] == '-'))
        end--;
    if (end < SHORTEST_BARCODE || !only_acgt(str_slice(cell, end - SHORTEST_BARCODE, end)))
        return STR("");
    /* A prefix may name the sample, and so is part of the cell, unless it names the chain. */
    bool of_chain = str_starts_with(cell, "heavy_") || str_starts_with(cell, "light_");
    cell = str_slice(cell, of_chain ? strlen("heavy_") : 0, cell.len);
    return str_slice(cell, str_starts_with(cell, "chain_") ? strlen("chain_") : 0, cell.len);
}

/* MiXCR marks a stop * and a frameshift _; VDJtools and TRUST4 also write ~, ? or words. */
static bool is_open_frame(Str amino_acids)
{
    return all_within(amino_acids, 'A', 'Z') ||
           (all_within(amino_acids, 'A', 'z') && str_find(amino_acids, '_') == amino_acids.len &&
            !str_is(amino_acids, "partial"));
}

static void put_with_anchors(Str sequence, Str cdr3, Buf *out)
{
    const char *found = cdr3.len ? memmem(sequence.at, sequence.len, cdr3.at, cdr3.len) : NULL;
    if (found && found - sequence.at >= CODON &&
        (size_t)(found - sequence.at) + cdr3.len + CODON <= sequence.len)
        buf_str(out, (Str){found - CODON, CODON + cdr3.len + CODON});
}

static void put_word(Str value, const char *words, Buf *out)
{
    for (Str rest = str_of(words), pair; str_next(&rest, ' ', &pair);) {
        size_t equals = str_find(pair, '=');
        if (str_equal_nocase(value, str_slice(pair, 0, equals)))
            buf_str(out, str_slice(pair, equals + 1, pair.len));
    }
}

void derive_value(const Rule *rule, const Str *source, const Conventions *conventions, Buf *out)
{
    int64_t start = 0, length = 0;
    switch (rule->operation) {
    case COUNT:
        put_count(source[0].len ? source[0] : source[1], conventions, out);
        break;
    case BEST_HITS:
        put_best_hits(source[0], out);
        break;
    case PIECES:
        put_pieces(source[0], out);
        break;
    case CELL_OF_CONTIG:
        buf_str(out, cell_of_contig(source[0]));
        break;
    case FIRST_FILLED:
        for (size_t i = 0; i < MAX_SOURCES && out->len == 0; i++)
            buf_str(out, source[i]);
        break;
    case CUT:
        if (spelt_integer(source[1], conventions, &start) &&
            spelt_integer(source[2], conventions, &length) && start >= 0 && length > 0 &&
            start + length <= (int64_t)source[0].len)
            buf_str(out, str_slice(source[0], (size_t)start, (size_t)(start + length)));
        break;
    case WITH_ANCHORS:
        put_with_anchors(source[0], source[1], out);
        break;
    case LAST_POSITION:
        if (spelt_integer(source[0], conventions, &start) &&
            spelt_integer(source[1], conventions, &length) && length > 0)
            buf_integer(out, start + length - 1);
        break;
    case LENGTH:
        if (source[0].len)
            buf_integer(out, (int64_t)source[0].len);
        break;
    case LOCUS:
        for (size_t i = 0; i < MAX_SOURCES && out->len == 0; i++) {
            call_respell(source[i], conventions->mouse, out);
            out->len = allele_locus(buf_view(out)).len;
        }
        break;
    case WORD:
        put_word(source[0], rule->words, out);
        break;
    case NO_STOP:
        if (source[0].len)
            buf_char(out, is_open_frame(source[0]) ? 'T' : 'F');
        break;
    default:
        break;
    }
}
