#include "dgene/miningd/miningd.h"
#include "io/table/cells.h"
#include "io/table/writers.h"

enum { ROWS_PER_BATCH = 1 << 13, LONGEST_ENDING = 16 };

static int64_t k, top = INT64_MAX;

static const Option OPTIONS[] = {
    {"width", 'k', "K", "10", "bases in a k-mer", 1, MAX_KMER, .integer = &k},
    {"top", 0, "N", NULL, "write only the N most frequent", 1, 1e15, .integer = &top},
    {0}};

static const Program PROGRAM = {"kmercount", "[FILE...]", "Count the k-mers of distinct CDR3s.",
                                OPTIONS};

static void write_rows(void *context, size_t rank, size_t end, Buf *out)
{
    const KmerRanking *ranking = context;
    const unsigned width = (unsigned)k;
    Buf ending = {0};
    for (const KmerTie *tie = kmer_ranking_tie(ranking, rank); rank < end; tie++) {
        ending.len = 0;
        end_cell(&ending);
        cell_integer(&ending, tie->count);
        end_row(&ending);
        size_t length = width + ending.len, stop = MIN(tie->end, end);
        char *row = buf_room(out, (stop - rank) * length);
        out->len += (stop - rank) * length;
        for (; rank < stop; rank++, row += length) {
            kmer_text(ranking->kmers[rank], width, row);
            memcpy(row + width, ending.at, LONGEST_ENDING); /* a fixed size is quicker */
        }
    }
    buf_free(&ending);
}

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    KmerRanking ranking = seeds_rank(table, (unsigned)k, (size_t)top);
    table_close(table);
    Output *output = output_open();
    buf_text(output_text(output), "kmer\tcount\n");
    write_items(output, ranking.len, ROWS_PER_BATCH, write_rows, &ranking);
    output_close(output);
    kmer_ranking_free(&ranking);
    return 0;
}
