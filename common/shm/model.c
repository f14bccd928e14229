#include "shm/model.h"

#include "base/embed.h"
#include "io/source.h"
#include "shm/fivemer.h"

#include <unistd.h>

enum { MAX_MODEL_BYTES = 256 << 20 };

EMBED(hh_s5f, "HH_S5F.model");
EMBED(hkl_s5f, "HKL_S5F.model");
EMBED(mk_rs5nf, "MK_RS5NF.model");

struct ShmModel {
    ShmRate *fivemers;
};

struct ShmScratch {
    VEC(ShmSite) sites;
};

ShmModel *shm_model_from_memory(const char *name, Str text)
{
    ModelText parsed = model_text_parse(name, text);
    ShmModel *model = xcalloc(1, sizeof *model);
    model->fivemers = fivemer_read(&parsed);
    model_text_free(&parsed);
    return model;
}

ShmModel *shm_model_open(const char *name_or_path)
{
    const struct {
        const char *name;
        Str text;
    } built_in[] = {{"HH_S5F", EMBEDDED(hh_s5f)},
                    {"HKL_S5F", EMBEDDED(hkl_s5f)},
                    {"MK_RS5NF", EMBEDDED(mk_rs5nf)}};
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (str_equal_nocase(str_of(name_or_path), str_of(built_in[i].name)))
            return shm_model_from_memory(built_in[i].name, built_in[i].text);
    if (strcmp(name_or_path, "-") != 0 && access(name_or_path, F_OK) != 0)
        fail_at(name_or_path, 0, "no such file or built-in model (HH_S5F, HKL_S5F, MK_RS5NF)");
    Buf text = source_read_all(name_or_path, MAX_MODEL_BYTES);
    ShmModel *model = shm_model_from_memory(name_or_path, buf_view(&text));
    buf_free(&text);
    return model;
}

void shm_model_close(ShmModel *model)
{
    free(model->fivemers);
    free(model);
}

int shm_model_width(const ShmModel *model)
{
    return model->fivemers ? 5 : SHM_CONTEXT;
}

bool shm_model_uses_position(const ShmModel *model)
{
    return !model->fivemers;
}

void shm_model_require_both(const ShmModel *model)
{
    if (!model->fivemers)
        fail("the model does not predict both mutability and substitution");
}

const ShmRate *shm_model_fivemers(const ShmModel *model)
{
    return model->fivemers;
}

ShmScratch *shm_scratch_new(const ShmModel *model)
{
    (void)model;
    return xcalloc(1, sizeof(ShmScratch));
}

void shm_scratch_free(ShmScratch *scratch)
{
    if (!scratch)
        return;
    vec_free(&scratch->sites);
    free(scratch);
}

void shm_predict(const ShmModel *model, ShmScratch *scratch, const ShmSite *sites, size_t count,
                 ShmRate *rates)
{
    (void)scratch;
    for (size_t i = 0; i < count; i++)
        rates[i] = model->fivemers[fivemer_code(&sites[i])];
}

void shm_predict_sequence(const ShmModel *model, ShmScratch *scratch, Str sequence, bool numbered,
                          ShmRate *rates)
{
    vec_reserve(&scratch->sites, sequence.len);
    size_t count = shm_sites_of_sequence(sequence, numbered, scratch->sites.at);
    shm_predict(model, scratch, scratch->sites.at, count, rates);
    for (size_t column = sequence.len; column-- > 0;)
        rates[column] = is_gap(sequence.at[column]) ? SHM_NO_RATE : rates[--count];
}
