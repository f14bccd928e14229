#include "clone/tree/sites.h"

#include "seq/codons.h"

#include <math.h>

enum { MAX_COPIES = 1000000, MAX_INDELS = 256 }; /* limits */
enum { FLANK = 2, CONTEXT = 2 * FLANK + 1 };

/* Adds each column's base to its set. Written so that it vectorises. */
static void see_bases(uint8_t *restrict seen, const char *restrict letters, size_t width)
{
    for (size_t i = 0; i < width; i++)
        seen[i] |= (uint8_t)((letters[i] == 'A') | (letters[i] == 'C') << 1 |
                             (letters[i] == 'G') << 2 | (letters[i] == 'T') << 3);
}

/* Adds a chain's sites. Their contexts are windows on a list of its columns, which skips IMGT's
 * gaps and has unknown bases at both ends. `seen` has the set of each column's bases. */
static void find_columns(Sites *sites, uint32_t chain, const uint8_t *seen)
{
    static const int8_t CONSTANT[16] = {
        ~BASE_OTHER, [1] = ~BASE_A, [2] = ~BASE_C, [4] = ~BASE_G, [8] = ~BASE_T};
    const SampleChain *own = &sites->sample->chains[chain];
    const char *germline = sites->sample->germline;
    int32_t *list = arena_alloc(&sites->sample->arena, own->width + CONTEXT, sizeof *list);
    Site *first = sites->at + sites->count, *end = first;
    list[0] = list[1] = ~BASE_OTHER;
    /* Without a branch, which could not be predicted. */
    for (size_t column = own->start, last = column + own->width; column < last; column++) {
        int32_t constant = (int32_t)CONSTANT[seen[column]];
        list[FLANK] = constant;
        end->column = (uint32_t)column;
        end->context = list;
        end += constant == 0;
        list += (seen[column] != 0) | (germline[column] != '.');
    }
    list[FLANK] = list[FLANK + 1] = ~BASE_OTHER;
    const Targeting *targeting = targeting_table(own->locus);
    for (Site *site = first; site < end; site++) {
        *site = (Site){chain, site->column, 0, false, site->context, targeting};
        site->context[FLANK] = (int32_t)sites->count++;
        for (unsigned set = seen[site->column]; set &= set - 1;)
            sites->least_length++;
    }
}

static void set_state(uint64_t *states, size_t site, unsigned set)
{
    states[site / SITES_PER_WORD] ^= (uint64_t)(set_at(states, site) ^ set)
                                     << 4 * (site % SITES_PER_WORD);
}

/* Adds the indel's site if it is new, and marks it in `states` unless that is NULL. */
static void mark_indel(Sites *sites, Site indel, uint64_t *states)
{
    size_t site = sites->n_columns;
    for (const Site *known = sites->at + site; site < sites->count; site++, known++)
        if (known->chain == indel.chain && known->indel_length == indel.indel_length &&
            known->inserted == indel.inserted &&
            (unsigned)abs((int)known->column - (int)indel.column) <= TREE.indel_drift)
            break;
    if (site == sites->n_columns + MAX_INDELS)
        return;
    if (site == sites->count)
        sites->at[sites->count++] = indel;
    if (states)
        set_state(states, site, 1 << BASE_C);
}

/* An indel that shifts the frame is taken for a read error. */
static void mark_indels(Sites *sites, const Observation *observation, uint64_t *states)
{
    for (uint32_t number = 0; number < sites->sample->n_chains; number++) {
        const SampleChain *chain = &sites->sample->chains[number];
        const SampleRow *row = observation->rows[number];
        for (size_t i = 0; row && i < MAX_INSERTIONS && row->insertions[i].length; i++)
            mark_indel(sites,
                       (Site){number, row->insertions[i].position, row->insertions[i].length, true},
                       states);
        Str letters = {observation->letters, chain->start + chain->width};
        size_t start, end = chain->start;
        for (uint32_t length; (length = next_deletion(letters, &start, &end));)
            if (length % 3 == 0)
                mark_indel(sites, (Site){number, (uint32_t)start, length}, states);
    }
}

/* Indels are absent. */
static uint64_t *read_columns(const Sites *sites, const char *letters)
{
    uint64_t *states = arena_alloc(&sites->sample->arena, sites->n_words, sizeof *states);
    for (size_t word = 0; word < sites->n_words; word++) {
        uint64_t sets = EACH_SITE;
        for (size_t site = MIN(sites->n_columns, (word + 1) * SITES_PER_WORD);
             site-- > word * SITES_PER_WORD;)
            sets = sets << 4 | base_set(letters[sites->at[site].column]);
        states[word] = or_else(sets, UINT64_MAX);
    }
    return states;
}

/* Did the observation's read cover the place of the indel? */
static bool covers(const CloneSample *sample, const Observation *observation, const Site *indel)
{
    const SampleChain *chain = &sample->chains[indel->chain];
    size_t column = indel->column;
    if (indel->inserted) {
        column = chain->start;
        for (size_t bases = 0; bases < indel->column && column + 1 < chain->start + chain->width;)
            bases += sample->germline[column++] != '.';
    }
    return observation->rows[indel->chain] && observation->letters[column] != 'N';
}

static void add_to_leaf(Sites *sites, Observation *observation)
{
    uint64_t *states = read_columns(sites, observation->letters);
    for (size_t site = sites->n_columns; site < sites->count; site++)
        if (!covers(sites->sample, observation, &sites->at[site]))
            set_state(states, site, ANY_BASE);
    if (sites->count > sites->n_columns)
        mark_indels(sites, observation, states);
    Str key = {(const char *)states, sites->n_words * sizeof *states};
    Leaf *leaf = &sites->leaves[dict_add(&sites->sample->dict, key)];
    if (leaf == sites->leaves + sites->n_leaves)
        sites->leaves[sites->n_leaves++] = (Leaf){states, observation};
    else
        leaf->last->same = observation;
    leaf->last = observation;
    leaf->copies = MIN(leaf->copies + observation->abundance, MAX_COPIES);
}

Sites sites_find(CloneSample *sample)
{
    Sites sites = {sample, arena_alloc(&sample->arena, sample->width + MAX_INDELS, sizeof(Site)),
                   .leaves = arena_alloc(&sample->arena, sample->n_observations, sizeof(Leaf))};
    uint8_t *seen = memset(arena_alloc(&sample->arena, sample->width, 1), 0, sample->width);
    see_bases(seen, sample->germline, sample->width);
    for (size_t i = 0; i < sample->n_observations; i++)
        see_bases(seen, sample->observations[i].letters, sample->width);
    for (uint32_t chain = 0; chain < sample->n_chains; chain++)
        find_columns(&sites, chain, seen);
    sites.n_columns = sites.count;
    for (size_t i = 0; i < sample->n_observations; i++)
        mark_indels(&sites, &sample->observations[i], NULL);
    sites.least_length += sites.count - sites.n_columns;
    sites.n_words = MAX(count_blocks(sites.count, SITES_PER_WORD), 1);
    sites.germline = read_columns(&sites, sample->germline);
    dict_clear(&sample->dict);
    for (size_t i = 0; i < sample->n_observations; i++)
        add_to_leaf(&sites, &sample->observations[i]);
    return sites;
}

/* The code of one of the bases of a site's 5-mer. */
static inline unsigned context_base(const Site *site, size_t place, const uint64_t *states)
{
    int32_t source = site->context[place];
    unsigned varied = base_at(states, (size_t)MAX(source, 0));
    return source < 0 ? (unsigned)~source : varied;
}

/* The rate at which a sequence with `states` gets `base` at the site, beside the mean base's. */
static float site_rate(const Site *site, const uint64_t *states, unsigned base)
{
    if (site->indel_length)
        return base == BASE_C ? TREE.indel_rate : TREE.indel_rate * TREE.indel_rate;
    unsigned context = 0;
    for (size_t place = 0; place < CONTEXT; place++)
        context = 5 * context + context_base(site, place, states);
    return site->targeting[context].rate[base];
}

double edge_cost(const Sites *sites, const uint64_t *from, const uint64_t *to)
{
    double product = 1, cost = 0;
    unsigned count = 0;
    for (size_t word = 0; word < sites->n_words; word++) {
        for (uint64_t gained = to[word] & ~from[word]; gained; gained &= gained - 1) {
            const Site *site = &sites->at[first_site(word, gained)];
            product *= (double)site_rate(site, from, first_code(gained)) * ++count;
        }
        if (product < 1e-100 || product > 1e100) {
            cost -= log(product);
            product = 1;
        }
    }
    return cost - log(product);
}

bool site_makes_stop(const Sites *sites, size_t site, const uint64_t *states, unsigned base)
{
    const Site *own = &sites->at[site];
    char letters[CONTEXT];
    for (size_t place = 0; place < CONTEXT; place++)
        letters[place] = BASE_LETTERS[place == FLANK ? base : context_base(own, place, states)];
    size_t phase = (own->column - sites->sample->chains[own->chain].start) % 3;
    return translate_codon(letters + FLANK - phase) == '*';
}
