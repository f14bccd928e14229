#include "genotype/artefacts.h"

#include "seq/bases.h"

enum { START_COLUMNS = 9, MAX_SHIFT = 2 };

/* Of a relative's reads: the most that a recurring slip is taken to reach. */
static const double MISALIGNED_SHARE = 0.15;

/* Is the stretch from one difference to another the same in both, once shifted? */
static bool has_shifted_stretch(const PanelAllele *allele, const PanelAllele *source)
{
    char ours[V_COLUMNS], theirs[V_COLUMNS];
    size_t length = remove_gaps((Str){allele->letters, allele->tail}, ours);
    if (length != remove_gaps((Str){source->letters, allele->tail}, theirs))
        return false;
    for (size_t from = 0; from < length; from++)
        for (size_t to = from + 1; ours[from] != theirs[from] && to < length; to++)
            for (size_t shift = 1; ours[to] != theirs[to] && shift <= MIN(to - from, MAX_SHIFT);
                 shift++) {
                size_t bases = to + 1 - from - shift;
                if (memcmp(ours + from, theirs + from + shift, bases) == 0 ||
                    memcmp(ours + from + shift, theirs + from, bases) == 0)
                    return true;
            }
    return false;
}

static bool may_be_misaligned(const PanelAllele *allele, const PanelAllele *source, size_t start)
{
    size_t early = 0;
    for (size_t column = 0; column < MIN(start + START_COLUMNS, (size_t)V_COLUMNS); column++)
        early += allele->letters[column] != source->letters[column];
    bool only_in_tail = memcmp(allele->letters, source->letters, allele->tail) == 0;
    return early > 1 || only_in_tail ||
           differs_only_before(allele, source, start + START_COLUMNS) ||
           has_shifted_stretch(allele, source);
}

bool is_misalignment(const Census *census, const Candidate *candidate, uint32_t parent,
                     size_t start)
{
    const Panel *panel = census->catalogue->panel;
    const PanelAllele *alleles = panel->alleles.at;
    unsigned reach = panel_distance(panel, candidate->allele, parent) + 1;
    for (size_t i = 0; i < census->candidates.len; i++) {
        const Candidate *source = &census->candidates.at[i];
        if (candidate->count < MISALIGNED_SHARE * source->count &&
            panel_distance(panel, candidate->allele, source->allele) <= reach &&
            may_be_misaligned(&alleles[candidate->allele], &alleles[source->allele], start))
            return true;
    }
    return false;
}

bool differs_only_before(const PanelAllele *one, const PanelAllele *other, size_t column)
{
    return column >= one->end ||
           memcmp(one->letters + column, other->letters + column, one->end - column) == 0;
}
