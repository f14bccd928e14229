#include "shm/model.h"

#include "base/embed.h"
#include "io/stream/source.h"
#include "io/table/table.h"

#include <unistd.h>

enum { MAX_MODEL_BYTES = 256 << 20 };

EMBED(hh_oof, "HH_OOF.model");
EMBED(hh_s5f, "HH_S5F.model");
EMBED(hkl_s5f, "HKL_S5F.model");
EMBED(mk_rs5nf, "MK_RS5NF.model");

/* A linear output can fall below 0. Shares have this floor, and weighted ones a hundredth of it. */
static const double LEAST_SHARE = 1e-6;

static const size_t PLACE[5] = {625, 125, 25, 5, 1}; /* of each base in a code */

/* An unknown base stands for four codes that are lower than its own, and so are already filled. */
static void fill_unknown_flanks(ShmRate *table)
{
    for (size_t code = 0; code < TARGETING_CONTEXTS; code++) {
        size_t place = 0;
        for (int i = 0; i < 5; i++)
            if (code / PLACE[i] % 5 == BASE_OTHER)
                place = PLACE[i];
        if (code / PLACE[2] % 5 == BASE_OTHER) {
            table[code] = SHM_NO_RATE;
        } else if (place) {
            for (size_t step = 1; step <= 4; step++) {
                const ShmRate *known = &table[code - step * place];
                table[code].mutability += known->mutability / 4;
                for (int base = 0; base < 4; base++)
                    table[code].to[base] += known->to[base] / 4;
            }
        }
    }
}

static size_t code_of_rank(size_t fivemer)
{
    size_t code = 0;
    for (int i = 0; i < 5; i++)
        code += PLACE[i] * (fivemer >> (8 - 2 * i) & 3);
    return code;
}

/* A user's table may hold percentages or counts. Shares that were only rounded stay as given. */
static void scale_shares(double *shares)
{
    double total = shares[0] + shares[1] + shares[2] + shares[3];
    for (int base = 0; base < 4 && total > 0 && fabs(total - 1) > 1e-4; base++)
        shares[base] /= total;
}

ShmRate *fivemer_table(const char *file, const double *mutability, const double *shares)
{
    ShmRate *table = xcalloc(TARGETING_CONTEXTS, sizeof *table);
    for (size_t fivemer = 0; fivemer < FIVEMERS; fivemer++) {
        ShmRate *rate = &table[code_of_rank(fivemer)];
        rate->mutability = mutability[fivemer];
        bool negative = rate->mutability < 0;
        for (size_t base = 0; base < 4; base++) {
            rate->to[base] = base == (fivemer >> 4 & 3) ? 0 : shares[4 * fivemer + base];
            negative |= rate->to[base] < 0;
        }
        if (negative)
            fail_at(file, 0, "a 5-mer has a negative mutability or share; the model is damaged");
        scale_shares(rate->to);
    }
    fill_unknown_flanks(table);
    return table;
}

void fivemer_write(const ShmRate *table, Buf *out)
{
    float mutability[FIVEMERS], shares[FIVEMERS * 4];
    for (size_t fivemer = 0; fivemer < FIVEMERS; fivemer++) {
        const ShmRate *rate = &table[code_of_rank(fivemer)];
        mutability[fivemer] = (float)rate->mutability;
        for (size_t base = 0; base < 4; base++)
            shares[4 * fivemer + base] = (float)rate->to[base];
    }
    model_text_put_floats(out, "fivemer", "mutability", mutability, FIVEMERS, 1, 7);
    model_text_put_floats(out, "fivemer", "substitution", shares, FIVEMERS, 4, 7);
}

static ShmRate *fivemer_read(const ModelText *text)
{
    double *mutability = model_text_doubles(text, "fivemer", "mutability", FIVEMERS, 1);
    double *shares = model_text_doubles(text, "fivemer", "substitution", FIVEMERS, 4);
    ShmRate *table = fivemer_table(text->file, mutability, shares);
    free(mutability);
    free(shares);
    return table;
}

/* From a table with the columns kmer5, mutability and to_A ... to_T (or sub_A, or A). */
static ShmRate *fivemer_read_table(const char *file, Str text)
{
    static const char *const SHARES[4] = {"sub_A|to_A|A", "sub_C|to_C|C", "sub_G|to_G|G",
                                          "sub_T|to_T|T"};
    const char *advice = "a model is a file from shmtrain, or a table of all 1,024 5-mers";
    Table *table = table_from_memory(file, text);
    int kmer = table_require(table, "kmer5|kmer|fivemer", advice);
    int rate = table_require(table, "mutability", advice), to[4];
    for (int base = 0; base < 4; base++)
        to[base] = table_require(table, SHARES[base], advice);
    double mutability[FIVEMERS], shares[FIVEMERS * 4] = {0};
    bool seen[FIVEMERS] = {false};
    size_t n_seen = 0;
    for (const Row *row; (row = table_next(table));) {
        Str letters = row_text(row, kmer);
        if (letters.len != 5)
            row_fail(row, "\"" STR_FORMAT "\" is not a 5-mer", STR_ARGS(letters));
        if (!only_acgt(letters))
            continue;
        size_t fivemer = 0;
        for (int i = 0; i < 5; i++)
            fivemer = 4 * fivemer + base_code(letters.at[i]);
        if (seen[fivemer] || !row_real(row, rate, &mutability[fivemer]))
            row_fail(row, "the 5-mer is repeated or has no mutability");
        for (int base = 0; base < 4; base++)
            row_real(row, to[base], &shares[4 * fivemer + base]);
        seen[fivemer] = true;
        n_seen++;
    }
    table_close(table);
    if (n_seen < FIVEMERS)
        fail_at(file, 0, "%zu 5-mers are missing; %s", FIVEMERS - n_seen, advice);
    return fivemer_table(file, mutability, shares);
}

static void read_networks(const ModelText *text, ShmModel *model)
{
    bool found = false;
    for (NetworkTask task = 0; task < N_TASKS; task++) {
        model->networks[task] = network_read(text, task);
        found |= model->networks[task] != NULL;
        if (model->networks[task])
            model->width = MAX(model->width, (int)model->networks[task]->shape.k);
    }
    if (!found)
        fail_at(text->file, 0, "this holds no targeting model; make one with shmtrain");
}

static void read_entries(const char *name, Str text, ShmModel *model)
{
    ModelText parsed = model_text_parse(name, text);
    const ModelEntry *kind = model_text_find(&parsed, "model", "kind");
    if (!kind || str_is(kind->values, "deepshm"))
        read_networks(&parsed, model);
    else if (str_is(kind->values, "s5f"))
        model->fivemers = fivemer_read(&parsed);
    else if (str_is(kind->values, "loglinear"))
        model->loglinear = loglinear_read(&parsed);
    else
        fail_at(name, kind->line,
                "this release does not know the kind \"" STR_FORMAT "\"; upgrade igsieve",
                STR_ARGS(kind->values));
    model_text_free(&parsed);
}

ShmModel *shm_model_from_memory(const char *name, Str text)
{
    ShmModel *model = xcalloc(1, sizeof *model);
    if (model_text_recognise(text))
        read_entries(name, text, model);
    else
        model->fivemers = fivemer_read_table(name, text);
    model->width = model->loglinear ? model->loglinear->width : MAX(model->width, 5);
    return model;
}

const char *const SHM_BUILT_IN[] = {SHM_DEFAULT_MODEL, "HH_S5F", "HKL_S5F", "MK_RS5NF"};

size_t shm_built_in_number(Str name)
{
    size_t number = 0;
    while (number < SHM_BUILT_IN_MODELS && !str_equal_nocase(name, str_of(SHM_BUILT_IN[number])))
        number++;
    return number;
}

const char *shm_s5f_name(Locus locus)
{
    return locus_is_light(locus) ? "HKL_S5F" : "HH_S5F";
}

/* A file's text is kept in `file`. */
static Str find_text(const char *name_or_path, Buf *file)
{
    const Str built_in[] = {EMBEDDED(hh_oof), EMBEDDED(hh_s5f), EMBEDDED(hkl_s5f),
                            EMBEDDED(mk_rs5nf)};
    size_t number = shm_built_in_number(str_of(name_or_path));
    if (number < SHM_BUILT_IN_MODELS)
        return built_in[number];
    if (strcmp(name_or_path, "-") != 0 && access(name_or_path, F_OK) != 0)
        fail_at(name_or_path, 0,
                "no such file or built-in model (HH_OOF, HH_S5F, HKL_S5F, MK_RS5NF)");
    *file = source_read_all(name_or_path, MAX_MODEL_BYTES);
    if (str_starts_with(buf_view(file), "\x89HDF"))
        fail_at(name_or_path, 0,
                "this is a Keras file; convert it with examples/deepshm/from_keras.py");
    return buf_view(file);
}

ShmModel *shm_model_open(const char *name_or_path)
{
    Buf file = {0};
    ShmModel *model = shm_model_from_memory(name_or_path, find_text(name_or_path, &file));
    buf_free(&file);
    return model;
}

void shm_model_close(ShmModel *model)
{
    free(model->fivemers);
    loglinear_free(model->loglinear);
    for (size_t task = 0; task < N_TASKS; task++)
        network_free(model->networks[task]);
    free(model);
}

void shm_model_require_both(const ShmModel *model)
{
    Network *const *networks = model->networks;
    if (!networks[TASK_WEIGHTED] && !networks[TASK_FREQUENCY] != !networks[TASK_SUBSTITUTION])
        fail("the model predicts only %s, and both mutability and substitution are needed; train "
             "it with --target both",
             networks[TASK_FREQUENCY] ? "mutability" : "substitution");
}

NetworkPass *shm_scratch_pass(ShmScratch *scratch, const Network *network)
{
    NetworkPass **pass = &scratch->passes[network->shape.task];
    return *pass = *pass ? *pass : pass_new(network);
}

void shm_scratch_free(ShmScratch *scratch)
{
    for (size_t task = 0; task < N_TASKS; task++)
        pass_free(scratch->passes[task]);
}

static void take_outputs(NetworkTask task, const float *outputs, unsigned centre, ShmRate *rate)
{
    if (task == TASK_FREQUENCY) {
        rate->mutability = expf(outputs[0]);
        return;
    }
    double least = task == TASK_WEIGHTED ? LEAST_SHARE / 100 : LEAST_SHARE, total = 0;
    for (unsigned base = 0; base < 4; base++) {
        rate->to[base] = base == centre ? 0 : MAX(outputs[base], least);
        total += rate->to[base];
    }
    for (unsigned base = 0; base < 4; base++)
        rate->to[base] /= total;
    if (task == TASK_WEIGHTED)
        rate->mutability = total;
}

/* The weighted network goes first, so that one made for a single task has the last word. */
static void predict_by_networks(const ShmModel *model, ShmScratch *scratch, const ShmSite *sites,
                                size_t count, ShmRate *rates)
{
    for (size_t i = 0; i < count; i++)
        rates[i] = SHM_NO_RATE;
    for (size_t task = N_TASKS; task-- > 0;) {
        if (!model->networks[task])
            continue;
        Matrix outputs =
            pass_predict(shm_scratch_pass(scratch, model->networks[task]), sites, count);
        for (size_t i = 0; i < count; i++)
            if (sites[i].bases[SHM_FLANK] != BASE_OTHER)
                take_outputs((NetworkTask)task, outputs.at + i * outputs.stride,
                             sites[i].bases[SHM_FLANK], &rates[i]);
    }
}

void shm_predict(const ShmModel *model, ShmScratch *scratch, const ShmSite *sites, size_t count,
                 ShmRate *rates)
{
    if (model->fivemers)
        for (size_t i = 0; i < count; i++)
            rates[i] = *fivemer_rate(model->fivemers, &sites[i]);
    else if (model->loglinear)
        for (size_t i = 0; i < count; i++)
            rates[i] = loglinear_predict(model->loglinear, &sites[i]);
    else
        for (size_t i = 0; i < count; i += MAX_BATCH_ROWS)
            predict_by_networks(model, scratch, sites + i, MIN(count - i, MAX_BATCH_ROWS),
                                rates + i);
}
