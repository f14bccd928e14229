/* Figures of a mutation model: mutability along a gene, its motifs, and tsnemap's map. */
#include "figure/kinds/kinds.h"

#include "base/number.h"
#include "io/table/columns.h"
#include "seq/imgt.h"

enum { BASE = 1 };
enum { POSITION, MUTABILITY, IMGT_POSITION };

/* Adds to From[] and To[] the positions in IMGT columns (after, end], or else 0. */
static void write_span(Marks sites, int after, int end, Script *script)
{
    Range span = EMPTY_RANGE;
    for (const Mark *site = sites.at; site < sites.end; site++)
        if (site->number[IMGT_POSITION] > after && site->number[IMGT_POSITION] <= end)
            range_add(&span, site->number[POSITION]);
    script_add_number(script, "From", "%f", span.most > 0 ? span.least : 0);
    script_add_number(script, "To", "%f", fmax(span.most, 0));
}

/* The columns of -b, or else the first of "a|b" that the table has. */
static GroupColumns groups_or(Figure *figure, const char *names)
{
    int column = figure->options.by ? NO_COLUMN : table_find_first(figure->table, names);
    return column == NO_COLUMN ? groups_find(figure->table, figure->options.by)
                               : (GroupColumns){{column}, 1};
}

void write_mutability(Figure *figure, Script *script)
{
    static const DatasetColumns COLUMNS = {"give the output of shmpredict on a FASTA file",
                                           {[BASE] = "?base"},
                                           {"position", "mutability", "?imgt_position"},
                                           .positioned = true,
                                           .needed = 2};
    script_flag(script, "has_bases", table_find(figure->table, "base") != NO_COLUMN);
    Dataset *data = figure_read(figure, groups_or(figure, "sequence_id|allele"), &COLUMNS);
    script_add_names(script, "Panel", &data->names[GROUP], MAX_PANELS, "sequences");
    for (Marks rest = data->marks, sites; next_run(&rest, GROUP, GROUP, &sites);) {
        block_begin(script, "sites", sites.at->label[GROUP]);
        for (const Mark *site = sites.at; site < sites.end; site++)
            block_row(script, site->number[POSITION], site->number[MUTABILITY],
                      (double)str_find(STR("ACGT"), mark_name(data, site, BASE).at[0]) + 1);
        write_span(sites, IMGT_FWR1_END, IMGT_CDR1_END, script);
        write_span(sites, IMGT_FWR2_END, IMGT_CDR2_END, script);
    }
    script_range(script, "x_", block_range(script, 1, 1));
    script_range(script, "", block_range(script, 2, 2));
    if (marks_sum(data->marks, MUTABILITY) == 0)
        data->marks.end = data->marks.at;
}

/* Sequence logos (Schneider and Stephens 1990). Letters are polygons, since gnuplot cannot stretch
 * a font. */
enum { FIRST_BASE = POSITION + 1, BASES = 4 };
enum { ARC_STEPS = 28, MAX_POSITIONS = 200 };

#define LETTER_WIDTH 0.92 /* positions */

typedef struct {
    double middle, bottom, height;
    Script *script;
} LetterBox;

/* x and y run from 0 to 1 across the letter. */
static void corner(const LetterBox *box, double x, double y)
{
    block_row(box->script, box->middle + (x - 0.5) * LETTER_WIDTH, box->bottom + y * box->height);
}

static void corners(const LetterBox *box, const double (*points)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        corner(box, points[i][0], points[i][1]);
}

static void arc(const LetterBox *box, double half_width, double half_height, double from, double to)
{
    for (int step = 0; step <= ARC_STEPS; step++) {
        double angle = (from + (to - from) * step / ARC_STEPS) * M_PI / 180;
        corner(box, 0.5 + half_width * cos(angle), 0.5 + half_height * sin(angle));
    }
}

static void write_letter(const LetterBox *box, char letter)
{
    /* The outline, then by a seam of no width round the hole the other way. */
    static const double A[][2] = {{0, 0},       {0.39, 1},   {0.61, 1},   {1, 0},       {0.79, 0},
                                  {0.70, 0.25}, {0.5, 0.25}, {0.5, 0.41}, {0.64, 0.41}, {0.5, 0.79},
                                  {0.36, 0.41}, {0.5, 0.41}, {0.5, 0.25}, {0.30, 0.25}, {0.21, 0}};
    static const double T[][2] = {{0.39, 0}, {0.39, 0.83}, {0, 0.83},    {0, 1},
                                  {1, 1},    {1, 0.83},    {0.61, 0.83}, {0.61, 0}};
    static const double G_BAR[][2] = {{1, 0.52}, {0.52, 0.52}, {0.52, 0.37}};
    if (letter == 'A') {
        corners(box, A, COUNT_OF(A));
    } else if (letter == 'T') {
        corners(box, T, COUNT_OF(T));
    } else {
        arc(box, 0.5, 0.5, 33, letter == 'G' ? 355 : 327);
        corners(box, G_BAR, letter == 'G' ? COUNT_OF(G_BAR) : 0);
        arc(box, 0.3, 0.34, letter == 'G' ? 337.5 : 327, 33);
    }
    block_end_line(box->script);
}

/* Turns counts or probabilities into each letter's share of the position's information. */
static void to_bits(double *heights)
{
    double total = 0, bits = 2;
    for (size_t i = 0; i < BASES; i++) {
        if (heights[i] < 0)
            fail("a letter's count is negative; give --weights to draw signed heights");
        total += heights[i];
    }
    for (size_t i = 0; i < BASES; i++)
        bits += heights[i] > 0 ? heights[i] / total * log2(heights[i] / total) : 0;
    for (size_t i = 0; i < BASES && total > 0; i++)
        heights[i] *= bits / total;
}

/* Larger letters stand farther from the axis. */
static LetterBox stack(const Mark *mark, size_t base, Script *script)
{
    const double *heights = mark->number + FIRST_BASE;
    double own = heights[base], under = 0;
    for (size_t i = 0; i < BASES; i++)
        if (heights[i] * own > 0 &&
            (fabs(heights[i]) < fabs(own) || (heights[i] == own && i > base)))
            under += heights[i];
    return (LetterBox){mark->number[POSITION], under + fmin(own, 0), fabs(own), script};
}

/* Returns how many positions it spans. */
static double write_motif(Marks motif, Script *script)
{
    double start = motif.at->number[POSITION], span = motif.end[-1].number[POSITION] - start + 1;
    if (span > MAX_POSITIONS)
        fail("a motif spans %g positions, and a logo holds %d", span, MAX_POSITIONS);
    script_add_number(script, "Start", "%f", start);
    for (size_t base = 0; base < BASES; base++) {
        block_begin(script, (char[]){"ACGT"[base], 0}, motif.at->label[GROUP]);
        for (const Mark *mark = motif.at; mark < motif.end; mark++) {
            LetterBox box = stack(mark, base, script);
            write_letter(&box, "ACGT"[base]);
        }
    }
    return span;
}

void write_logo(Figure *figure, Script *script)
{
    static const char ADVICE[] = "a motif has the columns position, A, C, G and T";
    static const DatasetColumns COLUMNS[] = {
        {ADVICE, .numbers = {"position", "A", "C", "G", "T"}, .positioned = true, .needed = 1},
        {ADVICE, .numbers = {"position", "weight_A|A", "weight_C|C", "weight_G|G", "weight_T|T"},
         .positioned = true, .needed = 1}};
    bool weights = figure->options.weights;
    Dataset *data = figure_read(figure, groups_or(figure, "motif"), &COLUMNS[weights]);
    script_add_names(script, "Panel", &data->names[GROUP], MAX_PANELS, "motifs");
    for (Mark *mark = data->marks.at; mark < data->marks.end; mark++) {
        double *heights = mark->number + FIRST_BASE;
        for (size_t base = 0; base < BASES; base++)
            heights[base] = isnan(heights[base]) ? 0 : heights[base];
        if (!weights)
            to_bits(heights);
    }
    double widest = 0;
    for (Marks rest = data->marks, motif; next_run(&rest, GROUP, GROUP, &motif);)
        widest = fmax(widest, write_motif(motif, script));
    script_range(script, "", block_range(script, 2, 2));
    script_number(script, "widest", widest);
    script_flag(script, "in_bits", !weights);
}

enum { COLOUR = 1 };
enum { MAP_X, MAP_Y };
enum { MAX_NUMBERED_CLASSES = 32 };

/* Numbers are shown on a scale, but a few whole ones name classes, such as clusters. */
static bool is_measure(const Dict *values)
{
    bool whole = true;
    for (size_t i = 0; i < values->keys.len; i++) {
        double value = 0;
        if (values->keys.at[i].len && !parse_real(values->keys.at[i], &value))
            return false;
        whole &= value == floor(value);
    }
    return !whole || values->keys.len > MAX_NUMBERED_CLASSES;
}

void write_map(Figure *figure, Script *script)
{
    const char *colour = figure->options.colour;
    DatasetColumns columns = {
        "give the output of tsnemap", {[COLOUR] = colour}, {"tsne_1", "tsne_2"}, .needed = 2};
    Dataset *data = figure_read(figure, groups_find(figure->table, figure->options.by), &columns);
    dataset_sort(data, GROUP, NUMBER(MAP_Y)); /* so that no class covers the others */
    script_add_names(script, "Panel", &data->names[GROUP], MAX_PANELS, "groups");
    bool measured = is_measure(&data->names[COLOUR]);
    if (colour && !measured)
        script_add_key(script, "Key", &data->names[COLOUR], "colours");
    script_text(script, "Colour", colour);
    script_flag(script, "measured", measured);
    script_number(script, "points", (double)(data->marks.end - data->marks.at));
    for (Marks rest = data->marks, panel; next_run(&rest, GROUP, GROUP, &panel);) {
        block_begin(script, "points", panel.at->label[GROUP]);
        for (const Mark *mark = panel.at; mark < panel.end; mark++) {
            double value = mark->label[COLOUR] + 1;
            if (measured && !parse_real(mark_name(data, mark, COLOUR), &value))
                value = NAN;
            block_row(script, mark->number[MAP_X], mark->number[MAP_Y], value);
        }
    }
    script_range(script, "x_", block_range(script, 1, 1));
    script_range(script, "y_", block_range(script, 2, 2));
    script_range(script, "", block_range(script, 3, 3));
}
