/* Targeting models of every kind. One that opens must be able to predict. */
#include "harness.h"

#include "shm/model.h"

void parse(Str bytes)
{
    static const char BASES[READ_SLACK + 32] = "CAGGTG...CAGCTNGTGCAGTCTGGGGCTGA";
    ShmSite sites[32];
    ShmRate rates[32];
    ShmModel *model = shm_model_from_memory("fuzz", bytes);
    ShmScratch scratch = {0};
    shm_predict(model, &scratch, sites, shm_sites_of_sequence(str_of(BASES), true, sites), rates);
    shm_scratch_free(&scratch);
    shm_model_close(model);
}
