#include "shm/sites/site_rows.h"

static const char *model_name, *column;

static const Option OPTIONS[] = {
    OPTION_MODEL(&model_name, SHM_DEFAULT_MODEL), OPTION_SITE_COLUMN(&column), {0}};

static const Program PROGRAM = {
    "shmpredict", "[FILE...]",
    "Predict mutability and substitution for k-mers, sites or whole sequences.", OPTIONS};

static const char *const ADDED[] = {"mutability", "sub_A", "sub_C", "sub_G", "sub_T", NULL};

static void lines(const void *model, ShmScratch *scratch, const ShmSite *sites, size_t count,
                  Buf *out)
{
    ShmRate rates[SITE_BATCH];
    shm_predict(model, scratch, sites, count, rates);
    for (const ShmRate *rate = rates; rate < rates + count; rate++) {
        Real reals[5] = {{rate->mutability, CELL_DIGITS}};
        for (int base = 0; base < 4; base++)
            reals[1 + base] = (Real){rate->to[base], CELL_DIGITS};
        buf_reals(out, reals, COUNT_OF(reals), '\t');
        end_row(out);
    }
}

int main(int argc, char **argv)
{
    TextList paths = options_parse(&PROGRAM, argc, argv);
    ShmModel *model = shm_model_open(model_name);
    size_t chunk_bytes = model->fivemers || model->loglinear ? 0 : NETWORK_CHUNK_BYTES;
    site_rows_run(paths, &(SiteJob){column, model->width, ADDED, chunk_bytes, model, lines});
    shm_model_close(model);
    return 0;
}
