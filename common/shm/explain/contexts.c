/* Contexts such as WR[C], and the tests between them. */
#include "shm/explain/scored_sites.h"

#include "base/threads.h"
#include "io/table/cells.h"
#include "stats/fdr.h"
#include "stats/mann_whitney.h"

#include <stdio.h>

enum { MAX_CONTEXT_TEXT = SHM_CONTEXT + 2 };

/* AID's hotspots, polymerase eta's, and AID's coldspots, with the place of the mutated base. */
static const struct {
    const char *letters;
    int site;
} KNOWN_SPOTS[] = {{"WRC", 2}, {"GYW", 0}, {"WA", 1}, {"TW", 0}, {"SYC", 2}, {"GRS", 0}};

/* The mutated base's place, or -1 if the letters do not tell. */
static int implied_site(const char *letters)
{
    if (strlen(letters) == 1)
        return 0;
    int site = -1, found = 0;
    for (size_t i = 0; i < COUNT_OF(KNOWN_SPOTS); i++) {
        for (const char *at = letters; (at = strstr(at, KNOWN_SPOTS[i].letters)); at++) {
            site = (int)(at - letters) + KNOWN_SPOTS[i].site;
            found++;
        }
    }
    return found == 1 ? site : -1;
}

const char *context_parse(Str text, ShmContext *context)
{
    static const char TOO_LONG[] = "it may reach 10 bases from the mutated one";
    if (text.len > MAX_CONTEXT_TEXT)
        return TOO_LONG;
    char letters[MAX_CONTEXT_TEXT + 1] = {0};
    int length = 0, site = -1;
    for (size_t i = 0; i < text.len; i++) {
        bool marked = site < 0 && text.at[i] == '[' && i + 2 < text.len && text.at[i + 2] == ']';
        unsigned set = base_set(text.at[i + marked]);
        if (!set)
            return "write IUPAC letters, with one of them in brackets, as in WR[C]";
        site = marked ? length : site;
        letters[length++] = IUPAC_LETTERS[set];
        i += marked ? 2 : 0;
    }
    site = site < 0 ? implied_site(letters) : site;
    if (site < 0)
        return "put the mutated base in brackets, as in AG[C]T";
    if (site > SHM_FLANK || length - 1 - site > SHM_FLANK)
        return TOO_LONG;
    *context = (ShmContext){0};
    char *name = context->name;
    for (int i = 0; i < length; i++) {
        name += snprintf(name, sizeof "[N]", i == site ? "[%c]" : "%c", letters[i]);
        if (base_set(letters[i]) != ANY_BASE) {
            context->sets[SHM_FLANK + i - site] = (uint8_t)base_set(letters[i]);
            context->reach = MAX(context->reach, abs(i - site));
        }
    }
    return NULL;
}

static bool strand_matches(const ShmContext *context, const ShmSite *site, bool bottom)
{
    for (int offset = -context->reach; offset <= context->reach; offset++) {
        unsigned set = context->sets[SHM_FLANK + offset];
        unsigned base = site->bases[SHM_FLANK + (bottom ? -offset : offset)];
        if (set && (base == BASE_OTHER || !(set >> (bottom ? code_complement(base) : base) & 1)))
            return false;
    }
    return true;
}

bool context_matches(const ShmContext *context, const ShmSite *site, Strand strand)
{
    return (strand != STRAND_BOTTOM && strand_matches(context, site, false)) ||
           (strand != STRAND_TOP && strand_matches(context, site, true));
}

static RankTest contexts_compare(const ScoredList *sites, const ShmContext *higher,
                                 const ShmContext *lower, Strand strand, bool independent)
{
    double excess = 0; /* of sites that fit `higher` over those that fit `lower` */
    for (const ScoredSite *at = sites->at; at < sites->at + sites->len; at++)
        excess += at->copies * (context_matches(higher, &at->site, strand) -
                                context_matches(lower, &at->site, strand));
    VEC(RankedValue) observations = {0};
    for (const ScoredSite *at = sites->at; at < sites->at + sites->len; at++) {
        bool first = context_matches(higher, &at->site, strand);
        bool second = context_matches(lower, &at->site, strand);
        if (first != second || (first && excess != 0))
            vec_push(&observations,
                     (RankedValue){at->value, at->copies, first && (!second || excess < 0),
                                   independent ? 0 : at->site.imgt_position});
    }
    RankTest test = mann_whitney(observations.at, observations.len);
    vec_free(&observations);
    return test;
}

typedef struct {
    const ScoredSites *sites;
    const ContextChoice *pairs;
    bool independent;
    RankTest *tests; /* by group and then pair */
} Comparisons;

static void run_test(void *context, size_t test, size_t worker)
{
    (void)worker;
    const Comparisons *job = context;
    size_t n_pairs = job->pairs->list.len / 2;
    const ShmContext *pair = job->pairs->list.at + 2 * (test % n_pairs);
    job->tests[test] = contexts_compare(&job->sites->lists.at[test / n_pairs], pair, pair + 1,
                                        job->pairs->strand, job->independent);
}

void report_context_tests(const ScoredSites *sites, const ContextChoice *pairs, bool independent,
                          Output *output)
{
    static const char *const COLUMNS[] = {"context1", "context2", "sites1", "sites2",
                                          "mean1",    "mean2",    "u",      "auc",
                                          "pvalue",   "log10_p",  "fdr",    NULL};
    Buf *out = output_text(output);
    cells_named(out, COLUMNS);
    end_row(out);

    size_t n_pairs = pairs->list.len / 2, count = sites->lists.len * n_pairs;
    RankTest *tests = xcalloc(count, sizeof *tests);
    double *pvalues = xcalloc(count, sizeof *pvalues), *fdr = xcalloc(count, sizeof *fdr);
    parallel_for(count, run_test, &(Comparisons){sites, pairs, independent, tests});
    for (size_t i = 0; i < count; i++) {
        pvalues[i] = exp(tests[i].log_pvalue);
        if (isnan(pvalues[i]))
            tally("a context has no site of its own");
    }
    adjust_fdr(pvalues, count, fdr);
    for (size_t i = 0; i < count; i++) {
        const RankTest *test = &tests[i];
        buf_str(out, sites->lists.at[i / n_pairs].group);
        for (size_t side = 0; side < 2; side++)
            cell_text(out, pairs->list.at[2 * (i % n_pairs) + side].name);
        cell_integer(out, (int64_t)test->sizes[0]);
        cell_integer(out, (int64_t)test->sizes[1]);
        cell_real(out, test->means[0]);
        cell_real(out, test->means[1]);
        cell_digits(out, test->u, EXACT_DIGITS);
        cell_real(out, test->u / (test->sizes[0] * test->sizes[1]));
        cell_real(out, pvalues[i]);
        cell_real(out, test->log_pvalue / M_LN10);
        cell_real(out, fdr[i]);
        end_row(out);
        output_drain(output);
    }

    free(tests);
    free(pvalues);
    free(fdr);
}
