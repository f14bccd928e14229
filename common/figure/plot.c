#include "figure/plot.h"

#include "base/embed.h"

#define EMBED_SCRIPT(name) EMBED(name##_gp, "../figure/gnuplot/" #name ".gp")
#define SCRIPT(name)                                                                               \
    {                                                                                              \
        name##_gp_start, name##_gp_end                                                             \
    }

EMBED_SCRIPT(theme);
EMBED_SCRIPT(empty);
EMBED_SCRIPT(grid);
EMBED_SCRIPT(panels);
EMBED_SCRIPT(strips);
EMBED_SCRIPT(alleles);
EMBED_SCRIPT(dendrogram);
EMBED_SCRIPT(density);
EMBED_SCRIPT(distance);
EMBED_SCRIPT(dposition);
EMBED_SCRIPT(interval);
EMBED_SCRIPT(logo);
EMBED_SCRIPT(map);
EMBED_SCRIPT(mutability);
EMBED_SCRIPT(threshold);
EMBED_SCRIPT(usage);

typedef struct {
    const char *start, *end;
} Piece;

struct PlotKind {
    const char *name;
    PlotData *data;
    Piece drawing, layout;
};

static const PlotKind KINDS[] = {
    {"density", plot_density, SCRIPT(density), SCRIPT(panels)},
    {"interval", plot_interval, SCRIPT(interval), SCRIPT(strips)},
    {"usage", plot_usage, SCRIPT(usage), SCRIPT(grid)},
    {"dposition", plot_dposition, SCRIPT(dposition), SCRIPT(strips)},
    {"genotype", plot_genotype, SCRIPT(alleles), SCRIPT(grid)},
    {"haplotype", plot_haplotype, SCRIPT(alleles), SCRIPT(grid)},
    {"threshold", plot_threshold, SCRIPT(threshold), SCRIPT(strips)},
    {"dendrogram", plot_dendrogram, SCRIPT(dendrogram), SCRIPT(panels)},
    {"distance", plot_distance, SCRIPT(distance), SCRIPT(panels)},
    {"mutability", plot_mutability, SCRIPT(mutability), SCRIPT(panels)},
    {"logo", plot_logo, SCRIPT(logo), SCRIPT(panels)},
    {"map", plot_map, SCRIPT(map), SCRIPT(panels)},
};

const PlotKind *plot_kind(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (strcmp(KINDS[i].name, name) == 0)
            return &KINDS[i];
    return NULL;
}

void plot_kind_names(Buf *out)
{
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        buf_printf(out, "%s%s", i ? " " : "", KINDS[i].name);
}

void plot_limit(size_t count, size_t limit, const char *what)
{
    if (count > limit)
        fail("%zu %s are too many for one figure, which holds %zu; give fewer, or see --top", count,
             what, limit);
}

void plot_names(Buf *script, const char *name, const Dict *names, size_t limit, const char *what)
{
    plot_limit(names->keys.len, limit, what);
    script_names(script, name, names->keys.at, names->keys.len);
}

static void add_piece(Buf *script, Piece piece)
{
    buf_char(script, '\n');
    buf_str(script, (Str){piece.start, (size_t)(piece.end - piece.start)});
}

void plot_script(const PlotKind *kind, Table *table, const PlotOptions *options, Buf *script)
{
    buf_printf(script, "format = \"%s\"\n", options->format);
    script_text(script, "Title", str_of(options->title ? options->title : ""));
    size_t before = script->len;
    bool drawn = kind->data(table, options, script);
    if (!drawn) {
        script->len = before;
        notice("there is nothing to draw, and the figure says so");
    }
    add_piece(script, (Piece)SCRIPT(theme));
    add_piece(script, drawn ? kind->drawing : (Piece)SCRIPT(empty));
    if (drawn)
        add_piece(script, kind->layout);
}
