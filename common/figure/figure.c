/* A figure is made in four stages.
 *
 * 1. dataset.h reads the few columns that it needs, and puts the rows in a fixed order.
 * 2. The kind's function, in kinds/, writes them as gnuplot variables, through script.h.
 * 3. Three files of gnuplot/ follow the data: theme.gp, which all figures share; the kind's
 *    drawing, which says what to draw; and a layout, which says where and sizes the page.
 * 4. gnuplot runs that script.
 *
 * An SVG's title is repplot_KIND, by which the book (book/book.c) places and explains it.
 */
#include "figure/figure.h"

#include "base/embed.h"
#include "figure/kinds/kinds.h"
#include "io/stream/source.h"
#include "io/stream/spool.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* All files of gnuplot/, which mk/figure.mk joins in the build folder. Each follows a form feed and
 * a line with its name. */
#undef DATA_DIR
#define DATA_DIR "common/figure"
EMBED(gnuplot_files, "all.gp");

/* The options that only some kinds take. */
static const char *const KIND_OPTIONS[] = {"colour", "published", "unit", "weights"};
enum { COLOUR = 1, PUBLISHED = 2, UNIT = 4, WEIGHTS = 8 };

struct FigureKind {
    const char *name;
    FigureData *write_data;
    const char *drawing, *layout; /* files of gnuplot/ */
    unsigned options;
};

static const FigureKind KINDS[] = {
    {"density", write_density, "density", "panels", PUBLISHED},
    {"interval", write_interval, "interval", "strips", PUBLISHED | COLOUR},
    {"position", write_position, "position", "panels"},
    {"usage", write_usage, "usage", "grid", UNIT},
    {"dposition", write_dposition, "dposition", "strips"},
    {"genotype", write_genotype, "alleles", "grid"},
    {"haplotype", write_haplotype, "alleles", "grid"},
    {"threshold", write_threshold, "threshold", "strips"},
    {"dendrogram", write_dendrogram, "dendrogram", "panels"},
    {"distance", write_distance, "distance", "panels"},
    {"tree", write_tree, "tree", "panels", COLOUR},
    {"diversity", write_diversity, "curves", "panels", COLOUR},
    {"abundance", write_abundance, "curves", "panels", COLOUR},
    {"length", write_length, "curves", "panels", COLOUR},
    {"overlap", write_overlap, "matrix", "panels"},
    {"clones", write_clones, "matrix", "panels"},
    {"isotype", write_isotype, "isotype", "strips", COLOUR},
    {"mutation", write_mutation, "mutation", "strips"},
    {"mutability", write_mutability, "mutability", "panels"},
    {"logo", write_logo, "logo", "panels", WEIGHTS},
    {"map", write_map, "map", "panels", COLOUR},
};

/* The names of the kinds that take all of `options`, for a message that ends the program. */
static const char *kinds_with(unsigned options)
{
    static Buf names;
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if ((KINDS[i].options & options) == options)
            buf_printf(&names, "%s%s", names.len ? ", " : "", KINDS[i].name);
    return buf_cstring(&names);
}

const FigureKind *figure_kind(const char *name)
{
    const FigureKind *kind = KINDS;
    while (strcmp(kind->name, name) != 0)
        if (++kind == KINDS + COUNT_OF(KINDS))
            fail_usage("no kind '%s'; choose from %s", name, kinds_with(0));
    for (unsigned i = 0; i < COUNT_OF(KIND_OPTIONS); i++)
        if (option_given(KIND_OPTIONS[i]) && !(kind->options >> i & 1))
            fail_usage("--%s is for %s", KIND_OPTIONS[i], kinds_with(1U << i));
    return kind;
}

static void add_file(Buf *script, const char *name)
{
    for (Str files = EMBEDDED(gnuplot_files), file, title; str_next(&files, '\f', &file);)
        if (str_next(&file, '\n', &title) && str_is(title, name))
            buf_printf(script, "\n%.*s", (int)file.len, file.at);
}

void figure_script(const FigureKind *kind, Table *table, FigureOptions options, Buf *text)
{
    if (options.colour)
        table_require(table, options.colour, "check --colour");
    Figure figure = {table, options};
    Script script = {0};
    script_text(&script, "Title", options.title);
    kind->write_data(&figure, &script);
    buf_printf(text, "format = \"%s\"\nkind = \"%s\"\n", options.format, kind->name);
    script_finish(&script, text);
    add_file(text, "theme");
    if (figure.data.marks.at < figure.data.marks.end) {
        add_file(text, kind->drawing);
        add_file(text, kind->layout);
    } else {
        add_file(text, "empty");
        notice("there is nothing to draw, and the figure says so");
    }
    dataset_free(&figure.data);
}

static Buf read_back(int temporary)
{
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", temporary);
    return source_read_all(path, SIZE_MAX / 2);
}

void figure_render(Str script, Buf *image)
{
    int streams[] = {open_temporary(), open_temporary(), open_temporary()};
    write_temporary(streams[STDIN_FILENO], script);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < (int)COUNT_OF(streams); fd++)
        posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
    /* Unless the script is named, gnuplot goes on after an error and exits 0. */
    char *arguments[] = {"gnuplot", "--default-settings", "/dev/stdin", NULL};
    pid_t child;
    int status = 0, error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!error && waitpid(child, &status, 0) < 0)
        error = errno;
    /* POSIX lets a failed exec show as the child's exit status 127. */
    if (error || WEXITSTATUS(status) == 127)
        fail("cannot run gnuplot: %s; install it (Debian: gnuplot-nox)",
             strerror(error ? error : ENOENT));
    if (WIFSIGNALED(status))
        fail("gnuplot ended by a signal: %s", strsignal(WTERMSIG(status)));
    Buf written = read_back(streams[status == 0 ? STDOUT_FILENO : STDERR_FILENO]);
    if (status != 0) {
        Str last = STR("no message");
        for (Str rest = str_trim(buf_view(&written)), line; str_next(&rest, '\n', &line);)
            last = str_trim(line);
        fail("gnuplot failed (" STR_FORMAT "); version 5.4 or later, with cairo, is needed",
             STR_ARGS(last));
    }
    buf_str(image, buf_view(&written));
    buf_free(&written);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        close(streams[i]);
}
