#include "selection/saturation.h"

#include "selection/regions.h"

/* A codon's 5-mers reach two bases beyond it, and those bases' 5-mers two more. */
enum { REACH = 2, FLANK = 2 * REACH, WINDOW = FLANK + 3 + FLANK };
enum { BASE_BITS = 3, CODON_BITS = 3 * BASE_BITS, BASE_MASK = (1 << BASE_BITS) - 1 };

static unsigned place_of(size_t site)
{
    return (unsigned)(site + 3 - FLANK % 3) % 3;
}

static unsigned codon_at(const uint8_t *window, size_t site)
{
    const uint8_t *bases = window + site - place_of(site);
    return (bases[0] | bases[1] | bases[2]) < BASE_OTHER ? 16U * bases[0] + 4U * bases[1] + bases[2]
                                                         : NO_CODON;
}

/* A productive sequence never gains a stop. */
static Changes changes_at(Saturation saturation, const uint8_t *window, size_t site)
{
    unsigned fivemer = 0, codon = codon_at(window, site);
    for (size_t i = site - REACH; i <= site + REACH; i++)
        fivemer = 5 * fivemer + window[i];
    Changes changes = saturation.by_fivemer[fivemer];
    for (unsigned base = 0; codon != NO_CODON && base < 4; base++)
        if (saturation.effects->of[codon][codon_with(codon, place_of(site), base)] == EFFECT_STOP)
            changes.to[base] = 0;
    return changes;
}

/* As when counting, a base's effect is judged in the germline's codon. */
static Weights gain_at(Saturation saturation, const uint8_t *window, size_t site, unsigned germline)
{
    const uint8_t *effects = saturation.effects->of[germline];
    Changes changes = changes_at(saturation, window, site);
    double gains[EFFECT_NONE + 1] = {0};
    for (unsigned base = 0; base < 4; base++) {
        gains[effects[codon_with(germline, place_of(site), base)]] += changes.to[base];
        gains[effects[codon_with(germline, place_of(site), window[site])]] -= changes.to[base];
    }
    return (Weights){{gains[EFFECT_REPLACEMENT], gains[EFFECT_SILENT]}};
}

static double total_of(Weights weights)
{
    return weights.of[EFFECT_REPLACEMENT] + weights.of[EFFECT_SILENT];
}

/* In units of the site's own weight, so that it follows a wider model's hot and cold stretches. */
static void find_decay(Saturation saturation, uint8_t *window, size_t site, float *decay)
{
    unsigned germline = codon_at(window, site);
    Weights first = gain_at(saturation, window, site, germline), lost = {{0}};
    for (size_t changed = site - REACH; changed <= site + REACH; changed++) {
        Changes changes = changes_at(saturation, window, changed);
        uint8_t original = window[changed];
        for (uint8_t base = 0; base < 4; base++) {
            if (changes.to[base] == 0)
                continue;
            window[changed] = base;
            Weights second = gain_at(saturation, window, site, germline);
            for (int effect = 0; effect < COUNTED_EFFECTS; effect++)
                lost.of[effect] += changes.to[base] * (first.of[effect] - second.of[effect]);
        }
        window[changed] = original;
    }
    for (int effect = 0; effect < COUNTED_EFFECTS; effect++)
        if (first.of[effect] > 0)
            decay[effect] = (float)(lost.of[effect] / first.of[effect] / total_of(first));
}

/* `context` is the window, its last base lowest, under a leading 1 that no empty slot has. */
static const struct CodonDecay *codon_decay(Saturation saturation, DecayCache *cache,
                                            uint64_t context)
{
    if (2 * cache->used > COUNT_OF(cache->slots))
        memset(cache, 0, sizeof *cache);
    size_t at = context * 0x9e3779b97f4a7c15 >> (64 - DECAY_SLOT_BITS);
    for (; cache->slots[at].context; at = (at + 1) % COUNT_OF(cache->slots))
        if (cache->slots[at].context == context)
            return &cache->slots[at];
    struct CodonDecay *slot = &cache->slots[at];
    cache->used++;
    *slot = (struct CodonDecay){context};
    uint8_t window[WINDOW];
    for (size_t i = WINDOW; i-- > 0; context >>= BASE_BITS)
        window[i] = context & BASE_MASK;
    for (size_t place = 0; place < 3 && codon_at(window, FLANK) != NO_CODON; place++)
        find_decay(saturation, window, FLANK + place, slot->of[place]);
    return slot;
}

void saturation_decays(Saturation saturation, DecayCache *cache, Str germline,
                       const Weights *weights, Weights *decays)
{
    enum { UNKNOWN = (BASE_OTHER << BASE_BITS | BASE_OTHER) << BASE_BITS | BASE_OTHER };
    enum { PADDING = 2 }; /* codons, to hold a flank */
    uint16_t codons[MAX_COLUMNS / 3 + PADDING], columns[MAX_COLUMNS / 3];
    size_t count = 0;
    for (size_t column = 0; column < germline.len; column += 3) {
        const char *at = germline.at + column;
        codons[count] = (uint16_t)((base_code(at[0]) << BASE_BITS | base_code(at[1])) << BASE_BITS |
                                   base_code(at[2]));
        columns[count] = (uint16_t)column;
        count += !is_dotted_codon(at);
    }
    codons[count] = codons[count + 1] = UNKNOWN;

    memset(decays, 0, germline.len * sizeof *decays);
    const uint64_t top = UINT64_C(1) << WINDOW * BASE_BITS;
    uint64_t recent = UNKNOWN << CODON_BITS | UNKNOWN;
    for (size_t i = 0; i < count + PADDING; i++) {
        recent = recent << CODON_BITS | codons[i];
        if (i < PADDING || codons[i - PADDING] & UNKNOWN)
            continue;
        uint64_t context = (recent >> (3 * PADDING - FLANK) * BASE_BITS & (top - 1)) | top;
        const struct CodonDecay *decay = codon_decay(saturation, cache, context);
        for (size_t place = 0, column = columns[i - PADDING]; place < 3; place++, column++)
            for (int effect = 0; effect < COUNTED_EFFECTS; effect++)
                decays[column].of[effect] = total_of(weights[column]) * decay->of[place][effect];
    }
}
