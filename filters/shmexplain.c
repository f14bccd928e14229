#include "shm/sites/site_rows.h"

static const char *model_name, *column;
static int target = N_TASKS, new_base = -1;
static bool encodings;
static int64_t steps;

static const Option OPTIONS[] = {
    OPTION_MODEL(&model_name, SHM_DEFAULT_MODEL),
    {"target", 0, "frequency|substitution|weighted",
     .help = "what to explain (default: the first that the model has)", .choice = &target},
    {"to", 0, "A|C|G|T", .help = "the new base whose share is explained", .choice = &new_base},
    {"encodings", 0, .help = "write a network's last hidden layer's values, not attributions",
     .flag = &encodings},
    {"steps", 0, "N", "16", "a network's steps along the path from zero to the k-mer", 1,
     MAX_PATH_STEPS, .integer = &steps},
    OPTION_SITE_COLUMN(&column),
    {0}};

static const Program PROGRAM = {
    "shmexplain", "[FILE...]",
    "Attribute a model's predictions to bases, or give a network's encodings.", OPTIONS};

typedef struct {
    size_t width;
    const LogLinear *loglinear; /* or else these two */
    const Network *network;
    Explainer *explainer;
} Job;

static void lines(const void *context, ShmScratch *scratch, const ShmSite *sites, size_t count,
                  Buf *out)
{
    const Job *job = context;
    NetworkPass *pass = job->network ? shm_scratch_pass(scratch, job->network) : NULL;
    if (encodings)
        pass_predict(pass, sites, count);
    for (size_t i = 0; i < count; i++) {
        char letters[SHM_CONTEXT];
        shm_site_letters(&sites[i], (int)job->width, letters);
        cell_str(out, (Str){letters, job->width});
        if (encodings) {
            cell_real(out, explained_output(job->explainer, pass, &sites[i], i));
            Matrix values = pass_encodings(pass);
            for (size_t unit = 0; unit < values.columns; unit++)
                cell_real(out, values.at[i * values.stride + unit]);
        } else {
            Attribution attribution =
                pass ? explain_site(job->explainer, pass, &sites[i])
                     : loglinear_attribute(job->loglinear, &sites[i], new_base);
            cell_real(out, attribution.prediction);
            cell_real(out, attribution.baseline);
            for (size_t base = 0; base < job->width; base++)
                cell_real(out, attribution.of_base[base]);
        }
        end_row(out);
    }
}

static Job choose_output(const ShmModel *model)
{
    Job job = {(size_t)model->width, model->loglinear};
    for (int task = 0; task < N_TASKS && !job.network; task++)
        job.network = target == task || target == N_TASKS ? model->networks[task] : NULL;
    if (model->fivemers)
        fail_at(model_name, 0,
                "a 5-mer model is a table, which shmpredict lists; give another kind");
    if (!job.network && (!job.loglinear || encodings || target == TASK_WEIGHTED))
        fail_at(model_name, 0,
                "the model has no such network; train one with shmtrain --kind deepshm");
    int task = job.network ? (int)job.network->shape.task : target;
    if (task == TASK_FREQUENCY && new_base >= 0)
        fail_usage("the frequency is one output; --to needs --target substitution or weighted");
    if (task == TASK_SUBSTITUTION && new_base < 0 && !encodings)
        fail_usage("the shares always sum to 1; choose one to explain with --to");
    if (job.network) {
        job.width = job.network->shape.k;
        job.explainer = explainer_new(new_base, (size_t)steps);
    }
    return job;
}

/* Ends with NULL. */
static const char **added_columns(const Job *job, Arena *arena)
{
    size_t count = encodings ? network_outputs(job->network, LAYER_DENSE_2) : job->width;
    const char **names = arena_alloc(arena, count + 4, sizeof *names), **next = names;
    *next++ = "kmer";
    *next++ = "prediction";
    if (!encodings)
        *next++ = "baseline";
    Buf name = {0};
    for (size_t i = 1; i <= count; i++) {
        name.len = 0;
        buf_printf(&name, "%s_%zu", encodings ? "enc" : "ig", i);
        *next++ = str_keep(arena, buf_view(&name)).at;
    }
    *next = NULL;
    buf_free(&name);
    return names;
}

int main(int argc, char **argv)
{
    TextList paths = options_parse(&PROGRAM, argc, argv);
    ShmModel *model = shm_model_open(model_name);
    Job job = choose_output(model);
    Arena arena = {0};
    SiteJob sites = {.sequence_column = column,
                     .width = (int)job.width,
                     .added = added_columns(&job, &arena),
                     .chunk_bytes =
                         encodings || !job.network ? NETWORK_CHUNK_BYTES : ATTRIBUTION_CHUNK_BYTES,
                     .context = &job,
                     .lines = lines};
    site_rows_run(paths, &sites);
    arena_free(&arena);
    free(job.explainer);
    shm_model_close(model);
    return 0;
}
