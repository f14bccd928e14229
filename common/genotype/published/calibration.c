#include "genotype/published/calibration.h"

#include "genotype/haplotype/haplotype.h"
#include "io/table/groups.h"
#include "seq/allele.h"

#include <math.h>

#define ROUNDING 1e-9

/* The greatest of ..., 0.001, 0.002, 0.005, 0.01, ... that is at most `limit`. */
static double step_at_most(double limit)
{
    limit *= 1 + ROUNDING;
    double scale = pow(10, -floor(log10(limit))), digit = limit * scale;
    return (digit >= 5 ? 5 : digit >= 2 ? 2 : 1) / scale;
}

static FittedThreshold describe(double threshold, const Sighting *sightings, size_t count)
{
    FittedThreshold result = {threshold, .lowest_carrier = NAN};
    for (size_t i = 0; i < count; i++) {
        result.supported += sightings[i].phase == PHASE_SUPPORTS;
        result.contradicted += sightings[i].phase == PHASE_CONTRADICTS;
        if (sightings[i].frequency >= threshold && !sightings[i].rejected) {
            result.carriers++;
            result.lowest_carrier = fmin(result.lowest_carrier, sightings[i].frequency);
        }
    }
    return result;
}

/* Lowers the threshold to admit as many supported subjects as it can, and no contradicted one. */
static double lower(double threshold, const Sighting *sightings, size_t count, Buf *reason)
{
    double contradicted = 0, rarest = INFINITY;
    for (size_t i = 0; i < count; i++)
        if (sightings[i].phase == PHASE_CONTRADICTS && sightings[i].frequency < threshold)
            contradicted = fmax(contradicted, sightings[i].frequency);
    for (size_t i = 0; i < count; i++) {
        double frequency = sightings[i].frequency;
        if (sightings[i].phase == PHASE_SUPPORTS && frequency < threshold &&
            step_at_most(frequency * (1 - 2 * ROUNDING)) > contradicted)
            rarest = fmin(rarest, frequency);
    }
    if (isinf(rarest)) {
        buf_printf(reason, "haplotypes support it below the threshold, but contradict it at %.3g",
                   contradicted);
        return threshold;
    }
    buf_printf(reason, "a haplotype supports it at %.3g, and none contradicts the new threshold",
               rarest);
    /* Counts this small are noisy, so leave a factor of two where there is room. */
    double roomy = step_at_most(rarest / 2);
    return roomy > contradicted ? roomy : step_at_most(rarest * (1 - 2 * ROUNDING));
}

FittedThreshold calibrate(double threshold, const Sighting *sightings, size_t count,
                          const CalibrationSettings *settings, Buf *reason)
{
    double lowest_supported = INFINITY;
    for (size_t i = 0; i < count; i++)
        if (sightings[i].phase == PHASE_SUPPORTS)
            lowest_supported = fmin(lowest_supported, sightings[i].frequency);
    if (lowest_supported < threshold)
        return describe(lower(threshold, sightings, count, reason), sightings, count);

    FittedThreshold result = describe(threshold, sightings, count);
    double lowest = fmin(result.lowest_carrier, lowest_supported);
    if (result.carriers == 0) {
        buf_text(reason, "no carrier");
    } else if (result.carriers < settings->least_carriers) {
        buf_text(reason, "too few carriers");
    } else if (lowest * (1 + ROUNDING) < settings->far * threshold ||
               step_at_most(lowest / settings->margin) <= threshold * (1 + ROUNDING)) {
        buf_printf(reason, "the lowest carrier, at %.3g, is near the threshold", lowest);
    } else {
        buf_printf(reason, "all %zu carriers express it far above %.3g, the lowest at %.3g",
                   result.carriers, threshold, lowest);
        result.threshold = step_at_most(lowest / settings->margin);
    }
    return result;
}

static Str key_of(Phases *phases, Str subject, Str name)
{
    phases->key.len = 0;
    buf_str(&phases->key, subject);
    buf_str(&phases->key, name);
    return buf_view(&phases->key);
}

static bool has(const Dict *dict, Str key)
{
    return dict_find(dict, key) != DICT_ABSENT;
}

Phases phases_read(const char *path, const char *by)
{
    static const char ADVICE[] = "give a table from haplocall";
    Table *table = table_open_path(path);
    int gene = table_require(table, "gene", ADVICE), state = table_require(table, "state", ADVICE);
    int names = table_require(table, "alleles", ADVICE), counts = table_find(table, "counts");
    int confidence = table_find(table, "confidence"), ambiguous = table_find(table, "ambiguous");
    Phases phases = {0};
    buf_text(&phases.by, by ? by : "");
    for (int column = 0; !by && column < gene; column++)
        buf_printf(&phases.by, "%s%s", column ? "," : "", table_name(table, column).at);
    GroupColumns groups = groups_find(table, buf_cstring(&phases.by));
    Buf cells = {0};
    for (const Row *row; (row = table_next(table));) {
        double odds = INFINITY;
        bool shared = false;
        row_real(row, confidence, &odds);
        row_bool(row, ambiguous, &shared);
        cells.len = 0;
        groups_key(&groups, row, &cells);
        Str subject = buf_view(&cells);
        dict_add(&phases.subjects, subject);
        Str key = key_of(&phases, subject, row_text(row, gene)), said = row_text(row, state);
        if (odds >= HAPLOTYPE_CONFIDENT &&
            (str_equal_nocase(said, STR("present")) || str_equal_nocase(said, STR("deleted"))))
            dict_add(&phases.settled[has(&phases.settled[0], key)], key);
        Str numbers = row_text(row, counts), number;
        for (Str rest = row_text(row, names), name; call_next(&rest, &name);) {
            bool one_read = call_next(&numbers, &number) && str_is(number, "1");
            dict_add(&phases.listed, key_of(&phases, subject, name));
            if (!shared && !one_read)
                dict_add(&phases.supported, key_of(&phases, subject, name));
        }
    }
    buf_free(&cells);
    table_close(table);
    return phases;
}

void phases_free(Phases *phases)
{
    dict_free(&phases->supported);
    dict_free(&phases->listed);
    dict_free(&phases->settled[0]);
    dict_free(&phases->settled[1]);
    dict_free(&phases->subjects);
    buf_free(&phases->by);
    buf_free(&phases->key);
}

bool phases_cover(const Phases *phases, Str subject)
{
    return has(&phases->subjects, subject);
}

PhaseEvidence phases_evidence(Phases *phases, Str subject, Str allele)
{
    Str key = key_of(phases, subject, allele);
    if (has(&phases->listed, key))
        return has(&phases->supported, key) ? PHASE_SUPPORTS : PHASE_SILENT;
    key = key_of(phases, subject, allele_gene(allele));
    return has(&phases->settled[1], key) ? PHASE_CONTRADICTS : PHASE_SILENT;
}
