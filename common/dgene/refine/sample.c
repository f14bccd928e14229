#include "dgene/refine/sample.h"

#include "base/sort.h"
#include "base/threads.h"
#include "model/kinship.h"

enum { CDR3S_PER_TASK = 512, SCAN_PARTS = 8 };

typedef struct {
    size_t first, end;
    void (*body)(void *, size_t);
    void *context;
} Cdr3Loop;

static void run_task(void *context, size_t task, size_t worker)
{
    (void)worker;
    const Cdr3Loop *loop = context;
    size_t first = loop->first + task * CDR3S_PER_TASK;
    for (size_t cdr3 = first; cdr3 < MIN(first + CDR3S_PER_TASK, loop->end); cdr3++)
        loop->body(loop->context, cdr3);
}

void for_each_cdr3(size_t first, size_t end, void (*body)(void *, size_t), void *context)
{
    parallel_for(count_blocks(end - first, CDR3S_PER_TASK), run_task,
                 &(Cdr3Loop){first, end, body, context});
}

static int by_text(const void *left, const void *right)
{
    const KinshipChain *a = left, *b = right;
    int order = str_compare((Str){a->junction, a->length}, (Str){b->junction, b->length});
    return order ? order : COMPARE(a->v_gene, b->v_gene);
}

/* Up to `most` CDR3s, in the order of their hashes. Without calls, a subject's CDR3s of one length
 * all count as having the same genes. Release with free(). */
static KinshipChain *draw_chains(const Cdr3s *cdr3s, size_t most, Sample *sample)
{
    struct {
        Str text;
        uint32_t subject;
        uint8_t locus;
    } *all = xmalloc(cdr3s->count + 1, sizeof *all);
    uint64_t *words = xmalloc(2 * cdr3s->count, sizeof *words);
    size_t count = 0;
    for (const Cdr3Part *part = cdr3s->parts; part < cdr3s->parts + cdr3s->n_parts; part++) {
        Str rest = buf_view(&part->text);
        for (size_t i = 0; str_next(&rest, '\n', &all[count].text); i++) {
            all[count].subject = part->subjects.at[i];
            all[count].locus = (uint8_t)junction_locus(all[count].text);
            words[count] = hash_bytes(all[count].text) >> 32 << 32 | count;
            if (only_acgt(all[count].text))
                count++;
            else
                tally("the CDR3 is not all A, C, G and T");
        }
    }
    const uint64_t *sorted = radix_sort(words, words + count, count, 32, 64);
    sample->n_distinct = count;
    sample->n_sampled = MIN(count, most);
    KinshipChain *chains = xmalloc(count, sizeof *chains);
    for (size_t start = 0, end = 0; start < sample->n_sampled; start = end) {
        for (; end < count && sorted[end] >> 32 == sorted[start] >> 32; end++) {
            uint32_t i = (uint32_t)sorted[end];
            chains[end] = (KinshipChain){all[i].text.at, .v_gene = all[i].subject,
                                         .length = (uint8_t)all[i].text.len, .locus = all[i].locus};
        }
        if (end - start > 1)
            sort_items(chains + start, end - start, sizeof *chains, by_text);
    }
    free(words);
    free(all);
    return chains;
}

/* The members of a clone would pass for a gene, so one of each comes first and the rest last. */
static Bins order_by_clone(KinshipChain *chains, size_t count)
{
    for (uint32_t i = 0; i < count; i++)
        chains[i].tiebreak = i;
    uint32_t *is_extra = kinship_clones(chains, count, NULL);
    for (uint32_t i = 0; i < count; i++)
        is_extra[i] = is_extra[i] != i;
    Bins order = counting_sort(is_extra, count, 2);
    free(is_extra);
    return order;
}

typedef struct {
    Sample *sample;
    const KinshipChain *chains;
    const uint32_t *order;
} Encoding;

static void encode_cdr3(void *context, size_t number)
{
    const Encoding *encoding = context;
    Cdr3 cdr3 = encoding->sample->cdr3s[number];
    uint8_t *forward = encoding->sample->bases[LEFT] + cdr3.start;
    uint8_t *backward = encoding->sample->bases[RIGHT] + cdr3.start;
    const char *letters = encoding->chains[encoding->order[number]].junction;
    size_t later = MIN(number + PREFETCH_AHEAD, encoding->sample->n_sampled - 1);
    const KinshipChain *next = &encoding->chains[encoding->order[later]];
    __builtin_prefetch(next->junction);
    __builtin_prefetch(next->junction + next->length);
    for (size_t k = 0; k < cdr3.length; k++)
        forward[k] = backward[cdr3.length - 1 - k] = (uint8_t)base_code(letters[k]);
}

typedef struct {
    Sample *sample;
    uint32_t (*next)[WORD_KEYS]; /* for each part of the CDR3s: counts, then places to write */
} Filing;

/* Advances `next` by key, and files the places if there is room for them yet. */
static void scan_words(void *context, size_t part, size_t worker)
{
    (void)worker;
    const Sample *sample = ((Filing *)context)->sample;
    uint32_t *next = ((Filing *)context)->next[part];
    size_t end = sample->n_sampled * (part + 1) / SCAN_PARTS;
    for (size_t i = sample->n_sampled * part / SCAN_PARTS; i < end; i++) {
        Cdr3 cdr3 = sample->cdr3s[i];
        int first = MAX(cdr3.flank[LEFT] - REFINE.word_overlap, 0);
        int stop = cdr3.length - MAX(cdr3.flank[RIGHT] - REFINE.word_overlap, 0);
        const uint8_t *bases = sample->bases[LEFT] + cdr3.start;
        unsigned word = 0, before = BASE_OTHER;
        for (int k = first; k < first + HIT_WORD - 1; k++)
            word = 4 * word + bases[k];
        for (int k = first; k + HIT_WORD <= stop; before = bases[k++]) {
            word = (4 * word + bases[k + HIT_WORD - 1]) % HIT_WORDS;
            uint32_t place = next[before * HIT_WORDS + word]++;
            if (sample->places)
                sample->places[place] = (WordPlace){(uint32_t)i, (uint8_t)k};
        }
    }
}

static void index_words(Sample *sample)
{
    Filing filing = {sample, xcalloc(SCAN_PARTS, sizeof *filing.next)};
    parallel_for(SCAN_PARTS, scan_words, &filing);
    counts_to_places((uint32_t *)filing.next, SCAN_PARTS, WORD_KEYS, sample->first_place);
    sample->places = xmalloc_aligned(sample->first_place[WORD_KEYS], sizeof *sample->places);
    parallel_for(SCAN_PARTS, scan_words, &filing);
    free(filing.next);
}

Sample sample_new(const Cdr3s *cdr3s, size_t most)
{
    Sample sample = {0};
    KinshipChain *chains = draw_chains(cdr3s, most, &sample);
    Bins order = order_by_clone(chains, sample.n_sampled);
    sample.n_cdr3s = order.starts[1];
    sample.cdr3s = xmalloc(sample.n_sampled, sizeof *sample.cdr3s);
    size_t size = SAMPLE_PADDING;
    for (size_t i = 0; i < sample.n_sampled; size += sample.cdr3s[i++].length)
        sample.cdr3s[i] = (Cdr3){(uint32_t)size, chains[order.items[i]].length};
    for (Side side = LEFT; side <= RIGHT; side++)
        sample.bases[side] = xcalloc_aligned(size + SAMPLE_PADDING, 1);
    for_each_cdr3(0, sample.n_sampled, encode_cdr3, &(Encoding){&sample, chains, order.items});
    bins_free(&order);
    free(chains);
    /* Cells outside the margins are read but never used, so these need no clearing. */
    sample.cells = xmalloc_aligned(size + SAMPLE_PADDING, sizeof *sample.cells);
    sample.flanks = xmalloc_aligned(sample.n_sampled, sizeof *sample.flanks);
    sample.without_d = xmalloc(sample.n_sampled, sizeof *sample.without_d);
    find_flanks(&sample);
    index_words(&sample);
    return sample;
}

void sample_free(Sample *sample)
{
    free(sample->cdr3s);
    free(sample->bases[LEFT]);
    free(sample->bases[RIGHT]);
    free(sample->cells);
    free(sample->flanks);
    free(sample->without_d);
    free(sample->places);
}
