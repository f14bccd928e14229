#include "shm/model.h"

#include "base/embed.h"
#include "io/stream/source.h"
#include "shm/fivemer.h"
#include "shm/network/network_pass.h"

#include <unistd.h>

enum { MAX_MODEL_BYTES = 256 << 20 };

EMBED(hh_oof, "HH_OOF.model");
EMBED(hh_s5f, "HH_S5F.model");
EMBED(hkl_s5f, "HKL_S5F.model");
EMBED(mk_rs5nf, "MK_RS5NF.model");

/* A linear output can fall below 0. Shares have this floor, and weighted ones a hundredth of it. */
static const double LEAST_SHARE = 1e-6;

/* One of the three kinds is set. */
struct ShmModel {
    ShmRate *fivemers;
    LogLinear *loglinear;
    Network *networks[N_TASKS];
};

struct ShmScratch {
    NetworkPass *passes[N_TASKS];
};

static void read_networks(const ModelText *text, ShmModel *model)
{
    bool found = false;
    for (NetworkTask task = 0; task < N_TASKS; task++) {
        model->networks[task] = network_read(text, task);
        found |= model->networks[task] != NULL;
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
    return locus == LOCUS_IGK || locus == LOCUS_IGL ? "HKL_S5F" : "HH_S5F";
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

int shm_model_width(const ShmModel *model)
{
    int width = model->loglinear ? model->loglinear->width : 5;
    for (size_t task = 0; task < N_TASKS; task++)
        if (model->networks[task])
            width = MAX(width, (int)model->networks[task]->shape.k);
    return width;
}

void shm_model_require_both(const ShmModel *model)
{
    Network *const *networks = model->networks;
    if (!networks[TASK_WEIGHTED] && !networks[TASK_FREQUENCY] != !networks[TASK_SUBSTITUTION])
        fail("the model predicts only %s, and both mutability and substitution are needed; train "
             "it with --target both",
             networks[TASK_FREQUENCY] ? "mutability" : "substitution");
}

const ShmRate *shm_model_fivemers(const ShmModel *model)
{
    return model->fivemers;
}

const Network *shm_model_network(const ShmModel *model, NetworkTask task)
{
    for (NetworkTask own = 0; own < N_TASKS; own++)
        if (model->networks[own] && (task == own || task == N_TASKS))
            return model->networks[own];
    return NULL;
}

const LogLinear *shm_model_loglinear(const ShmModel *model)
{
    return model->loglinear;
}

ShmScratch *shm_scratch_new(const ShmModel *model)
{
    ShmScratch *scratch = xcalloc(1, sizeof *scratch);
    for (size_t task = 0; task < N_TASKS; task++)
        if (model->networks[task])
            scratch->passes[task] = pass_new(model->networks[task]);
    return scratch;
}

void shm_scratch_free(ShmScratch *scratch)
{
    if (!scratch)
        return;
    for (size_t task = 0; task < N_TASKS; task++)
        pass_free(scratch->passes[task]);
    free(scratch);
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
static void predict_by_networks(ShmScratch *scratch, const ShmSite *sites, size_t count,
                                ShmRate *rates)
{
    for (size_t i = 0; i < count; i++)
        rates[i] = SHM_NO_RATE;
    for (size_t task = N_TASKS; task-- > 0;) {
        if (!scratch->passes[task])
            continue;
        Matrix outputs = pass_predict(scratch->passes[task], sites, count);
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
            rates[i] = model->fivemers[fivemer_around(sites[i].bases + SHM_FLANK)];
    else if (model->loglinear)
        for (size_t i = 0; i < count; i++)
            rates[i] = loglinear_predict(model->loglinear, &sites[i]);
    else
        for (size_t i = 0; i < count; i += MAX_BATCH_ROWS)
            predict_by_networks(scratch, sites + i, MIN(count - i, MAX_BATCH_ROWS), rates + i);
}
