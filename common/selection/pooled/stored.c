/* Writes and reads the posterior of man/igsieve-posterior.5. */
#include "selection/pooled/evidence.h"

enum { POSTERIOR_VERSION = 3 };

static const char DAMAGED[] = "the posterior is damaged or cut short; make it again with pdfconv";

static void write_number(Buf *out, char separator, int64_t number)
{
    buf_char(out, separator);
    buf_integer(out, number);
}

static void write_subject(const SubjectEvidence *subject, Buf *out)
{
    for (size_t i = 0; i < subject->name.len; i++) {
        char letter = subject->name.at[i];
        if (ascii_letter(letter) || ascii_digit(letter))
            buf_char(out, letter);
        else
            buf_printf(out, "%%%02X", (unsigned char)letter);
    }
    const GroupEvidence *evidence = &subject->evidence;
    write_number(out, '/', evidence->bin_sum);
    write_number(out, ':', evidence->remainder_sum);
    for (size_t i = 0; i < SUM_N; i++)
        write_number(out, ':', evidence->sums[i]);
    for (size_t i = 0; i < evidence->classes.len; i++) {
        write_number(out, i ? '+' : '/', evidence->classes.at[i].key % CLASS_N_UNIT);
        write_number(out, ':', evidence->classes.at[i].key / CLASS_N_UNIT);
        write_number(out, ':', evidence->classes.at[i].sum);
    }
    for (size_t i = 0; i < evidence->bins.len; i++) {
        write_number(out, i ? '+' : '/', evidence->bins.at[i].bin);
        for (int weight = 0; weight < BIN_WEIGHTS; weight++)
            for (int k = 0; k < BIN_POWERS; k++)
                write_number(out, ':', evidence->bins.at[i].moments[weight][k]);
    }
    for (size_t i = 0; i < evidence->genes.len; i++) {
        write_number(out, i ? '+' : '/', evidence->genes.at[i].key);
        write_number(out, ':', evidence->genes.at[i].sum);
    }
}

void posterior_write(const SelectionGroup *group, Buf *out)
{
    write_number(out, 'v', POSTERIOR_VERSION);
    for (size_t i = 0; i < group->n_subjects; i++) {
        buf_char(out, '|');
        write_subject(&group->subjects[i], out);
    }
    buf_text(out, "|end");
}

/* Takes a number of at most the size `limit` off `rest`. parse_integer() stops short of 2^63. */
static bool next_number(Str *rest, int64_t limit, int64_t *number)
{
    Str text;
    if (!str_next(rest, ':', &text) || text.len == 0)
        return false;
    bool negative = text.at[0] == '-';
    *number = 0;
    for (size_t i = negative; i < text.len; i++)
        if (!ascii_digit(text.at[i]) || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, text.at[i] - '0', number))
            return false;
    bool within = *number <= limit && text.len > (size_t)negative;
    *number = negative ? -*number : *number;
    return within;
}

static bool read_name(Str text, Buf *name)
{
    for (size_t i = 0; i < text.len; i++) {
        if (text.at[i] != '%') {
            buf_char(name, text.at[i]);
            continue;
        }
        if (i + 2 >= text.len)
            return false;
        size_t high = str_find(STR("0123456789ABCDEF"), text.at[++i]);
        size_t low = str_find(STR("0123456789ABCDEF"), text.at[++i]);
        if ((high | low) >= 16)
            return false;
        buf_char(name, (char)(16 * high + low));
    }
    return true;
}

/* `plain` gets the sums of x, x^2, n and n^2 that the sequences would give with no weights. */
static bool read_classes(Str text, GroupEvidence *evidence, int64_t plain[SUMS])
{
    for (Str item; str_next(&text, '+', &item);) {
        int64_t x = 0, n = 0, sequences = 0;
        if (!next_number(&item, MAX_MUTATIONS, &x) || !next_number(&item, MAX_MUTATIONS, &n) ||
            !next_number(&item, MAX_SEQUENCES - evidence->sequences, &sequences) || item.len ||
            x < 0 || x > n || n < 1 || sequences < 1)
            return false;
        vec_push(&evidence->classes, (KeySum){n * CLASS_N_UNIT + x, sequences});
        evidence->sequences += sequences;
        plain[SUM_X] += sequences * x;
        plain[SUM_XX] += sequences * x * x;
        plain[SUM_N] += sequences * n;
        plain[SUM_NN] += sequences * n * n;
    }
    return evidence->sequences > 0 && plain[SUM_N] <= MAX_SUM_OF_N;
}

/* Fills the sums of n and n^2. No weight exceeds 1, so the first is at most `most_n`. */
static bool read_bins(Str text, int64_t most_n, GroupEvidence *evidence)
{
    const int64_t most_squares = MAX_SQUARED_MUTATIONS * (int64_t)MOMENT_UNIT;
    int64_t left[BIN_WEIGHTS] = {most_n, most_squares, most_squares};
    for (Str item; str_next(&text, '+', &item);) {
        LogitBin bin = {0};
        if (!next_number(&item, MAX_BIN, &bin.bin))
            return false;
        for (int weight = 0; weight < BIN_WEIGHTS; weight++) {
            int64_t *moments = bin.moments[weight];
            for (int k = 0; k < BIN_POWERS; k++)
                if (!next_number(&item, k ? moments[0] : left[weight], &moments[k]))
                    return false;
            left[weight] -= moments[0];
        }
        if (item.len)
            return false;
        vec_push(&evidence->bins, bin);
    }
    evidence->sums[SUM_N] = most_n - left[WEIGHT_N];
    evidence->sums[SUM_NN] = most_squares - left[WEIGHT_NN];
    return evidence->sums[SUM_N] > 0 && evidence->sums[SUM_NN] > 0;
}

/* Version 1 has none of the pooled estimate's sums, and version 2 only the first. */
static bool read_sums(Str text, int64_t version, GroupEvidence *evidence)
{
    int64_t *sums = evidence->sums, n = sums[SUM_N];
    const int64_t most[SUM_N] = {MAX_OFFSET * n, n, MAX_ERROR_SCORE * n, n, n, n, sums[SUM_NN]};
    bool sound =
        next_number(&text, evidence->sequences * MAX_BIN, &evidence->bin_sum) &&
        next_number(&text, evidence->sequences * (int64_t)REMAINDER_UNIT, &evidence->remainder_sum);
    for (int64_t i = 0; sound && i < (version < 3 ? version - 1 : SUM_N); i++)
        sound = next_number(&text, most[i], &sums[i]) && (sums[i] >= 0 || i == SUM_ERROR_SCORE);
    return sound && text.len == 0;
}

static bool read_genes(Str text, GroupEvidence *evidence)
{
    int64_t left = MAX_MODEL_ERROR * evidence->sums[SUM_N];
    for (Str item; text.len && str_next(&text, '+', &item);) {
        KeySum sum = {0};
        if (!next_number(&item, UINT32_MAX, &sum.key) || !next_number(&item, left, &sum.sum) ||
            item.len || sum.key < 0 || sum.sum < 0)
            return false;
        left -= sum.sum;
        vec_push(&evidence->genes, sum);
    }
    return true;
}

/* Before version 3 each sequence was a replicate of weight 1. */
static bool take_plain_sums(const int64_t plain[SUMS], GroupEvidence *evidence)
{
    const int64_t unit = (int64_t)MOMENT_UNIT;
    if (plain[SUM_NN] > MAX_SQUARED_MUTATIONS)
        return false;
    evidence->sums[SUM_X] = plain[SUM_X] * unit;
    evidence->sums[SUM_XX] = plain[SUM_XX] * unit;
    return evidence->sums[SUM_N] == plain[SUM_N] * unit &&
           evidence->sums[SUM_NN] == plain[SUM_NN] * unit;
}

static bool read_subject(Str text, int64_t version, Buf *name, GroupEvidence *evidence)
{
    Str escaped, sums, classes, bins;
    int64_t plain[SUMS] = {0};
    return str_next(&text, '/', &escaped) && str_next(&text, '/', &sums) &&
           str_next(&text, '/', &classes) && str_next(&text, '/', &bins) &&
           read_name(escaped, name) && read_classes(classes, evidence, plain) &&
           read_bins(bins, plain[SUM_N] * (int64_t)MOMENT_UNIT, evidence) &&
           read_sums(sums, version, evidence) &&
           (version >= 3 ? read_genes(text, evidence)
                         : text.len == 0 && take_plain_sums(plain, evidence));
}

const char *posterior_merge(GroupSet *set, Str group, Str posterior, const Str *rename, Str unnamed)
{
    Str part;
    int64_t version = 0;
    if (!str_next(&posterior, '|', &part) || !str_starts_with(part, "v") ||
        !parse_integer(str_slice(part, 1, part.len), &version) || version < 1)
        return DAMAGED;
    if (version > POSTERIOR_VERSION)
        return "the posterior is in a newer format than this igsieve reads; upgrade igsieve";
    group_set_subject(set, group, STR("")); /* a group without sequences keeps its row */
    while (str_next(&posterior, '|', &part) && posterior.len) {
        Buf own = {0};
        GroupEvidence evidence = {0};
        bool sound = read_subject(part, version, &own, &evidence);
        if (sound) {
            Str name = rename ? *rename : own.len ? buf_view(&own) : unnamed;
            uint32_t subject = group_set_subject(set, group, name);
            evidence_merge(&set->subjects.at[subject].evidence, &evidence);
        }
        evidence_free(&evidence);
        buf_free(&own);
        if (!sound)
            return DAMAGED;
    }
    return str_is(part, "end") ? NULL : DAMAGED;
}
