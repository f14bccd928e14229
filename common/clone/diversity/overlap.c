/* What each pair of groups has in common. With x and y a unit's shares of the two groups:
 *
 *     jaccard       = shared / (size1 + size2 - shared)
 *     overlap       = shared / the smaller size                      (Szymkiewicz and Simpson)
 *     morisita_horn = 2 (sum of x y) / (sum of x^2 + sum of y^2)     (Horn 1966)
 */
#include "clone/diversity/diversity.h"

#include "io/table/cells.h"
#include "io/table/writers.h"
#include "model/clone_ids.h"

enum { MAX_PAIRS = 20000000 }; /* those of about 6,000 groups */

/* Sums of whole numbers are exact, and so the same for rows in any order. */
__extension__ typedef unsigned __int128 Products;

typedef struct {
    Str within, name;
    size_t first_pair, n_later; /* it is paired with the groups that follow it */
    uint64_t n_units, count;
    Products squares;
} PairedGroup;

typedef struct {
    PairedGroup *groups; /* in the order of their keys */
    uint32_t *place_of, *shared;
    Products *products;
} GroupPairs;

static size_t lay_out(const Dict *keys, size_t n_within, GroupPairs *pairs)
{
    size_t count = keys->keys.len, n_pairs = 0;
    uint32_t *order = dict_sorted(keys);
    for (size_t i = count; i-- > 0;) {
        PairedGroup *group = &pairs->groups[i];
        Str key = keys->keys.at[order[i]], name = key, cell;
        for (size_t n = 0; n < n_within; n++)
            str_next(&name, '\t', &cell);
        *group = (PairedGroup){{key.at, key.len - name.len}, {name.at, name.len - 1}, n_pairs};
        if (i + 1 < count && str_equal(group->within, group[1].within))
            group->n_later = group[1].n_later + 1;
        n_pairs += group->n_later;
        pairs->place_of[order[i]] = (uint32_t)i;
    }
    free(order);
    if (n_pairs > MAX_PAIRS)
        fail("%zu groups make over the limit of %d million pairs; check --by, or use --within",
             count, MAX_PAIRS / 1000000);
    return n_pairs;
}

/* Returns how many times a unit is in one more group. */
static size_t add_units(const Sizes *sizes, GroupPairs *pairs)
{
    size_t n_repeats = 0;
    for (size_t i = 0, first = 0; i < sizes->sizes.len; i++) {
        const Size *size = &sizes->sizes.at[i];
        size_t place = pairs->place_of[size->group];
        pairs->groups[place].n_units++;
        pairs->groups[place].count += size->count;
        pairs->groups[place].squares += (Products)size->count * size->count;
        first = size->unit == sizes->sizes.at[first].unit ? first : i;
        n_repeats += first < i;
        for (const Size *other = sizes->sizes.at + first; other < size; other++) {
            size_t low = MIN(place, pairs->place_of[other->group]),
                   high = MAX(place, pairs->place_of[other->group]);
            size_t pair = pairs->groups[low].first_pair + (high - low - 1);
            pairs->shared[pair]++;
            pairs->products[pair] += (Products)size->count * other->count;
        }
    }
    return n_repeats;
}

static void cell_name(Buf *out, Str cells)
{
    for (size_t i = 0; i < cells.len; i++)
        buf_char(out, (char)(cells.at[i] == '\t' ? ',' : cells.at[i]));
    end_cell(out);
}

static void put_pairs(void *context, size_t first, size_t end, Buf *out)
{
    const GroupPairs *pairs = context;
    for (const PairedGroup *one = pairs->groups + first; one < pairs->groups + end; one++) {
        for (size_t i = 0; i < one->n_later; i++) {
            const PairedGroup *other = one + 1 + i;
            double shared = pairs->shared[one->first_pair + i], x = (double)one->count,
                   y = (double)other->count;
            buf_str(out, one->within);
            cell_name(out, one->name);
            cell_name(out, other->name);
            cell_integer(out, (int64_t)one->n_units);
            cell_integer(out, (int64_t)other->n_units);
            cell_integer(out, (int64_t)shared);
            cell_real(out, shared / ((double)(one->n_units + other->n_units) - shared));
            cell_real(out, shared / (double)MIN(one->n_units, other->n_units));
            cell_real(out, 2 * (double)pairs->products[one->first_pair + i] /
                               ((double)one->squares * y / x + (double)other->squares * x / y));
            end_row(out);
        }
    }
}

void overlap_write_pairs(const Sizes *sizes, size_t n_within, Output *output)
{
    size_t n_groups = sizes->groups.keys.len;
    GroupPairs pairs = {xmalloc(n_groups, sizeof(PairedGroup)),
                        xmalloc(n_groups, sizeof(uint32_t))};
    size_t n_pairs = lay_out(&sizes->groups, n_within, &pairs);
    pairs.shared = xcalloc(n_pairs, sizeof *pairs.shared);
    pairs.products = xcalloc(n_pairs, sizeof *pairs.products);
    /* Where most ids that recur are of unrelated clones, a shared clone has a different id in each
     * group, and would be missed. */
    if (sizes->n_reused > add_units(sizes, &pairs))
        fail("the groups' clones were numbered apart, so their ids cannot be compared; run "
             "clonecall on all the rows together, or use --key junction");
    warn_of_reused_ids(sizes->n_reused);
    cells_named(output_text(output),
                (const char *[]){"group1", "group2", "size1", "size2", "shared", "jaccard",
                                 "overlap", "morisita_horn", NULL});
    end_row(output_text(output));
    write_items(output, n_groups, 4, put_pairs, &pairs);
    free(pairs.groups);
    free(pairs.place_of);
    free(pairs.shared);
    free(pairs.products);
}
