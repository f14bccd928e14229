/* Writes motifs, or the k-mers of whole groups, as weight matrices; see scored_sites.h. */
#include "shm/explain/motifs.h"

#include "base/threads.h"
#include "io/table/cells.h"

static const char *const MATRIX[] = {"motif", "members", "consensus", "position", "offset",
                                     "A",     "C",       "G",         "T",        NULL};

bool is_matrix_column(Str name)
{
    for (const char *const *column = MATRIX; *column; column++)
        if (str_equal_nocase(name, str_of(*column)))
            return true;
    return false;
}

/* `key` holds the cells of the group and context, and joined they name the motif. */
static void name_cell(Str key, const Motif *motif, int number, Buf *out)
{
    for (size_t i = 0; i < key.len; i++)
        buf_char(out, (char)(key.at[i] == '\t' ? '_' : key.at[i]));
    if (motif->sign)
        buf_printf(out, "%s_%d", motif->sign > 0 ? "up" : "down", number);
    else if (key.len)
        out->len--;
    else
        buf_text(out, "all");
    end_cell(out);
}

/* The members that have a base at a position. */
static inline double motif_depth(const Motif *motif, int position)
{
    const double *counts = motif->counts[position];
    return counts[0] + counts[1] + counts[2] + counts[3];
}

/* The first position's commonest distance from the mutated base. */
static int motif_offset(const Motif *motif)
{
    int best = 0;
    for (int i = 0; i < (int)COUNT_OF(motif->starts); i++)
        best = motif->starts[i] > motif->starts[best] ? i : best;
    return best - SHM_CONTEXT - SHM_FLANK;
}

/* The bases at least a third as common as the commonest. */
static char motif_letter(const Motif *motif, int position)
{
    const double *counts = motif->counts[position];
    double most = fmax(fmax(counts[0], counts[1]), fmax(counts[2], counts[3]));
    unsigned set = 0;
    for (unsigned base = 0; base < 4; base++)
        set |= (unsigned)(3 * counts[base] >= most) << base;
    return IUPAC_LETTERS[set];
}

static void write_motif(Str key, const Motif *motif, int number, Buf *out)
{
    char consensus[SHM_CONTEXT];
    int shown[SHM_CONTEXT], n_shown = 0;
    for (int i = 0; i < motif->width; i++) {
        /* Where most members have no base, as past a k-mer's end, chance would look like pattern.
         */
        if (2 * motif_depth(motif, i) >= motif->members) {
            consensus[n_shown] = motif_letter(motif, i);
            shown[n_shown++] = i;
        }
    }
    for (int row = 0; row < n_shown; row++) {
        int i = shown[row];
        buf_str(out, key);
        name_cell(key, motif, number, out);
        cell_integer(out, (int64_t)motif->members);
        cell_str(out, (Str){consensus, (size_t)n_shown});
        cell_integer(out, row + 1);
        cell_integer(out, motif_offset(motif) + i);
        for (int base = 0; base < 4; base++)
            cell_real(out, motif->counts[i][base] / motif_depth(motif, i));
        for (int base = 0; motif->sign && base < 4; base++)
            cell_real(out, motif->attributions[i][base] / motif_depth(motif, i));
        end_row(out);
    }
}

static void write_motifs(Str key, const ScoredList *list, int width, const MotifRecipe *recipe,
                         Buf *out)
{
    if (!list->len)
        return;
    if (!recipe) {
        Motif pile = {width};
        for (size_t i = 0; i < list->len; i++)
            motif_add(&pile, &list->at[i], SHM_FLANK - width / 2, list->at[i].copies);
        write_motif(key, &pile, 0, out);
        return;
    }
    MotifList motifs = motifs_find(list->at, list->len, width, recipe);
    int numbers[2] = {0};
    for (size_t i = 0; i < motifs.len; i++)
        write_motif(key, &motifs.at[i], ++numbers[motifs.at[i].sign > 0], out);
    vec_free(&motifs);
}

/* The site as its other strand reads. */
static ScoredSite turned(const ScoredSite *scored)
{
    ScoredSite other = *scored;
    other.site = shm_site_turned(&scored->site);
    for (int i = 0; i < SHM_CONTEXT; i++)
        other.attributions[i] = scored->attributions[SHM_CONTEXT - 1 - i];
    return other;
}

static void choose_sites(const ScoredList *all, const ShmContext *context, Strand strand,
                         ScoredList *chosen)
{
    for (const ScoredSite *at = all->at; at < all->at + all->len; at++) {
        if (strand != STRAND_BOTTOM && context_matches(context, &at->site, STRAND_TOP))
            vec_push(chosen, *at);
        else if (strand != STRAND_TOP && context_matches(context, &at->site, STRAND_BOTTOM))
            vec_push(chosen, turned(at));
    }
}

typedef struct {
    const ScoredSites *sites;
    const ContextChoice *within;
    const MotifRecipe *recipe;
    Buf *texts; /* by group and then context */
} MotifReport;

static void write_part(void *context, size_t part, size_t worker)
{
    (void)worker;
    const MotifReport *report = context;
    const ScoredSites *sites = report->sites;
    size_t n_contexts = report->within->list.len, group = part / MAX(n_contexts, 1);
    const ScoredList *all = &sites->lists.at[group];
    ScoredList chosen = {0};
    Buf key = {0}, text = {0};
    buf_str(&key, all->group);
    if (n_contexts) {
        const ShmContext *wanted = &report->within->list.at[part % n_contexts];
        cell_text(&key, wanted->name);
        choose_sites(all, wanted, report->within->strand, &chosen);
    }
    write_motifs(buf_view(&key), n_contexts ? &chosen : all, sites->width, report->recipe, &text);
    report->texts[part] = text;
    vec_free(&chosen);
    buf_free(&key);
}

void report_motifs(const ScoredSites *sites, const ContextChoice *within, const MotifRecipe *recipe,
                   Output *output)
{
    static const char *const WEIGHTS[] = {"weight_A", "weight_C", "weight_G", "weight_T", NULL};
    Buf *out = output_text(output);
    if (within->list.len)
        cell_text(out, "context");
    cells_named(out, MATRIX);
    if (recipe)
        cells_named(out, WEIGHTS);
    end_row(out);

    size_t n_parts = sites->lists.len * MAX(within->list.len, 1), written = 0;
    MotifReport report = {sites, within, recipe, xcalloc(n_parts, sizeof(Buf))};
    parallel_for(n_parts, write_part, &report);
    for (size_t part = 0; part < n_parts; part++) {
        written += report.texts[part].len;
        buf_str(out, buf_view(&report.texts[part]));
        buf_free(&report.texts[part]);
        output_drain(output);
    }
    if (sites->lists.len && !written)
        notice(recipe ? "no motif recurs often enough" : "no site has such a context");
    free(report.texts);
}
