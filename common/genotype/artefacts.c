#include "genotype/artefacts.h"

#include "seq/bases.h"

#include <math.h>

enum { START_COLUMNS = 9, MAX_SHIFT = 2 };

/* Of a relative's reads: the most that a recurring slip is taken to reach. */
static const double MISALIGNED_SHARE = 0.15;
/* The least odds of a primer's base, and the most that a hotspot exceeds the average rate by. */
static const float PRIMER_ODDS = 0.2F, HOTTEST = 10;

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

/* The odds of a change beyond which it is no hotspot's. */
static float hottest_odds(const Profile *profile, size_t tail)
{
    float exposure = 0, covering = 1;
    for (size_t column = 0; column < tail; column++) {
        exposure += profile->exposure[column];
        covering += (float)profile->covering[column];
    }
    return PRIMER_ODDS + expm1f(HOTTEST * exposure / covering);
}

static bool overwritten(const Profile *profile, size_t column, float odds)
{
    const float *mutated = profile->mutated[column];
    return mutated[0] + mutated[1] + mutated[2] + mutated[3] >
           odds * (float)(profile->covering[column] + 1) + 3;
}

/* The first column that half the reads cover. */
static size_t usual_start(const Profile *profile, size_t tail, float odds)
{
    int32_t most = 0;
    for (size_t column = 0; column < tail; column++)
        most = MAX(most, profile->covering[column]);
    size_t start = 0;
    while (2 * profile->covering[start] < most && !overwritten(profile, start, odds))
        start++;
    return start;
}

size_t find_primer(const Panel *panel, Profiles profiles)
{
    size_t alleles = 0, end = 0;
    for (const Profile *profile = profiles.at; profile < profiles.at + profiles.len; profile++) {
        size_t tail = panel->alleles.at[profile->allele].tail, last = tail;
        float odds = hottest_odds(profile, tail);
        while (last > 0 && !overwritten(profile, last - 1, odds))
            last--;
        size_t its_end = last ? usual_start(profile, tail, odds) + PRIMER_COLUMNS : 0;
        if (last && last <= its_end) {
            alleles++;
            end = MAX(end, its_end);
        }
    }
    return alleles >= PRIMER_ALLELES ? end : 0;
}

void report_primer(size_t end, const char *advice)
{
    if (end)
        notice(
            "several genes differ only where the reads start, as under a primer, so those columns "
            "were ignored; %s --from %zu",
            advice, end + 1);
}

bool differs_only_before(const PanelAllele *one, const PanelAllele *other, size_t column)
{
    return column >= one->end ||
           memcmp(one->letters + column, other->letters + column, one->end - column) == 0;
}
