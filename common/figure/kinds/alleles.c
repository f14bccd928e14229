/* Genotype and haplotype charts: genes down, subjects or chromosomes across, and in each cell a
 * tile for each allele. A tile shows its allele's number, or a letter that the margin explains. */
#include "figure/kinds/kinds.h"

#include "seq/allele.h"

/* A genotype has no anchor. The marks of the table's rows are replaced by a mark for each tile. */
enum { ANCHOR = 1, GENE, ALLELES, STATE, AMBIGUOUS };
enum { RANK, IS_OPEN, MIDDLE, WIDTH }; /* a tile's numbers; the last two are in tiles */
enum { UNKNOWN = -1, DELETED = -2 };   /* ranks, as in gnuplot/alleles.gp */
enum { MAX_DIGITS = 2, LETTERS = 26 };

#define SUBJECT_GAP 0.25 /* tiles */

static Mark tile_of(Dataset *data, const Mark *row, Str text, int rank, bool open)
{
    uint32_t alleles = dict_add(&data->names[ALLELES], text);
    return (Mark){{row->label[GROUP], row->label[ANCHOR], row->label[GENE], alleles}, {rank, open}};
}

/* `call` names one allele, or several of which the reads cannot tell one. The tile is open if they
 * fit another allele, perhaps of another gene, as well. */
static Mark allele_tile(Dataset *data, const Mark *row, Str call, bool open)
{
    Str gene = mark_name(data, row, GENE);
    Buf text = {0};
    for (Str name; call_next(&call, &name);) {
        bool own = name.len > gene.len + 1 && str_equal(allele_gene(name), gene);
        buf_text(&text, text.len ? " or " : "");
        if (str_equal(name, gene))
            name = STR("unnumbered");
        buf_str(&text, own ? str_slice(name, gene.len + 1, name.len) : name);
    }
    Mark tile = tile_of(data, row, buf_view(&text), 0, open);
    buf_free(&text);
    return tile;
}

/* A column is as wide as its fullest cell, and each cell's tiles share that width. */
static void place_tiles(Dataset *data, bool phased, Script *script)
{
    double right = 0, narrowest = MAX_ROWS;
    size_t count = 0;
    for (Marks rest = data->marks, column; next_run(&rest, GROUP, ANCHOR, &column); count++) {
        const Mark *first = column.at;
        right += count && first[-1].label[GROUP] != first->label[GROUP] ? SUBJECT_GAP : 0;
        double width = 1;
        for (Marks cells = column, cell; next_run(&cells, GENE, GENE, &cell);)
            width = fmax(width, (double)(cell.end - cell.at));
        for (Marks cell; next_run(&column, GENE, GENE, &cell);)
            for (Mark *tile = cell.at; tile < cell.end; tile++) {
                tile->number[WIDTH] = width / (double)(cell.end - cell.at);
                tile->number[MIDDLE] =
                    right + ((double)(tile - cell.at) + 0.5) * tile->number[WIDTH];
            }
        Str subject = mark_name(data, first, GROUP);
        script_add_name(script, "Column", "%s%s%s", subject.at, phased && subject.len ? "  " : "",
                        mark_name(data, first, ANCHOR).at);
        script_add_number(script, "Middle", "%.3f", right + width / 2);
        right += width;
        narrowest = fmin(narrowest, width);
    }
    script_limit(count, MAX_ROWS, phased ? "chromosomes" : "subjects");
    script_number(script, "narrowest", narrowest);
    script_number(script, "tiles", right);
}

/* A tile's text is a short number, a sign or a letter, so it is safe in a data block. */
static void write_gene(const Dataset *data, Marks gene, Script *script)
{
    Buf note = {0}, code = {0};
    size_t letters = 0, rank = 0;
    for (Marks same; next_run(&gene, ALLELES, ALLELES, &same); code.len = 0) {
        Str name = mark_name(data, same.at, ALLELES);
        bool is_allele = same.at->number[RANK] == 0;
        if (!is_allele ||
            (name.len && name.len <= MAX_DIGITS && strspn(name.at, "0123456789") == name.len)) {
            buf_str(&code, name);
        } else {
            buf_printf(&code, "%c%.0zu", (int)('a' + letters % LETTERS), letters / LETTERS);
            buf_printf(&note, "%s%s = %s", letters++ ? ";  " : "", buf_cstring(&code), name.at);
        }
        for (const Mark *tile = same.at; tile < same.end; tile++) {
            buf_printf(&script->blocks, "%s\t", buf_cstring(&code));
            block_row(script, tile->number[MIDDLE], tile->label[GENE] + 1, tile->number[WIDTH],
                      is_allele ? (double)rank : tile->number[RANK], tile->number[IS_OPEN]);
        }
        rank += is_allele;
    }
    script_add_name(script, "Note", "%s", buf_cstring(&note));
    buf_free(&note);
    buf_free(&code);
}

static void write_chart(Dataset *data, MarkList tiles, bool phased, Script *script)
{
    dataset_replace(data, tiles);
    script_add_names(script, "Row", &data->names[GENE], MAX_ROWS, "genes");
    script_flag(script, "phased", phased);
    place_tiles(data, phased, script);
    dataset_sort(data, GENE, ALLELES);
    block_begin(script, "marks", 0);
    for (Marks rest = data->marks, gene; next_run(&rest, GENE, GENE, &gene);)
        write_gene(data, gene, script);
}

static bool may_be_carried(const Dataset *data, const Mark *mark)
{
    return ascii_upper(mark_name(data, mark, STATE).at[0]) != 'F';
}

/* A cell has one tile for all its undecided alleles. */
void write_genotype(Figure *figure, Script *script)
{
    static const DatasetColumns COLUMNS = {
        "give the output of genocall",
        {[GENE] = "gene", "allele", "in_genotype", "?identical_to"},
        {"?count"},
        ALLELES,
        .wanted = may_be_carried,
        .top_label = GENE};
    Dataset *data = figure_read(figure, figure_groups(figure, "locus|gene"), &COLUMNS);
    MarkList tiles = {0};
    for (Marks rest = data->marks, cell; next_run(&rest, GROUP, GENE, &cell);) {
        size_t undecided = 0;
        for (const Mark *row = cell.at; row < cell.end; row++)
            if (mark_name(data, row, STATE).len)
                vec_push(&tiles, allele_tile(data, row, mark_name(data, row, ALLELES),
                                             mark_name(data, row, AMBIGUOUS).len > 0));
            else if (undecided++ == 0)
                vec_push(&tiles, tile_of(data, row, STR("?"), UNKNOWN, false));
    }
    write_chart(data, tiles, false, script);
}

void write_haplotype(Figure *figure, Script *script)
{
    static const DatasetColumns COLUMNS = {
        "give the output of haplocall",
        {[ANCHOR] = "anchor_allele", "gene", "alleles", "state", "?ambiguous"},
        {"?reads"},
        GENE,
        .top_label = GENE};
    Dataset *data = figure_read(figure, figure_groups(figure, "gene"), &COLUMNS);
    MarkList tiles = {0};
    for (const Mark *row = data->marks.at; row < data->marks.end; row++) {
        Str state = mark_name(data, row, STATE), alleles = mark_name(data, row, ALLELES);
        if (str_is(state, "deleted"))
            vec_push(&tiles, tile_of(data, row, STR("\u00d7"), DELETED, false));
        else if (!str_is(state, "present") || alleles.len == 0)
            vec_push(&tiles, tile_of(data, row, STR("?"), UNKNOWN, false));
        else if (ascii_upper(mark_name(data, row, AMBIGUOUS).at[0]) == 'T')
            vec_push(&tiles, allele_tile(data, row, alleles, true));
        else
            for (Str name; call_next(&alleles, &name);)
                vec_push(&tiles, allele_tile(data, row, name, false));
    }
    write_chart(data, tiles, true, script);
}
