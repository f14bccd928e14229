#include "io/stream/output.h"
#include "io/table/cells.h"
#include "shm/fit/training.h"

enum { TARGET_BOTH = N_TASKS };
enum { CV_SCORES, CV_SITES };

static int kind, target, cv = -1, activation = -1;
static bool no_position, silent;
static const char *data_name;
static int64_t width, seed, window, units[N_HIDDEN], epochs, batch;
static double dropout[N_HIDDEN] = {-1, -1, -1}, rate, decay = -1;

enum { FIRST_NETWORK_OPTION = 7 };

static const Option OPTIONS[] = {
    {"kind", 0, "loglinear|s5f|deepshm", "loglinear", "the kind of model", .choice = &kind},
    {"no-position", 0, .help = "use the sequence alone, not IMGT positions", .flag = &no_position},
    {"silent", 0, .help = "fit to silent changes only", .flag = &silent},
    {"width", 'k', "N", NULL, "bases of context (default: 21; for deepshm 15)", 5, SHM_CONTEXT,
     .integer = &width},
    {"cv", 0, "scores|sites", .help = "cross-validate by gene family, and write this, not a model",
     .choice = &cv},
    {"data-name", 0, "TEXT", .help = "names the training data in the model (default: the files)",
     .text = &data_name},
    OPTION_SEED(&seed),
    {"target", 0, "frequency|substitution|weighted|both", "both", "deepshm: the networks to train",
     .choice = &target},
    {"filters", 0, "N", NULL, "deepshm: convolution filters", 1, MAX_UNITS, .integer = &units[0]},
    {"filter-width", 0, "N", NULL, "deepshm: bases under a filter", 1, SHM_CONTEXT,
     .integer = &window},
    {"activation", 0, "relu|elu", .help = "deepshm: after the convolution", .choice = &activation},
    {"dense1", 0, "N", NULL, "deepshm: first dense layer", 1, MAX_UNITS, .integer = &units[1]},
    {"dense2", 0, "N", NULL, "deepshm: second dense layer", 1, MAX_UNITS, .integer = &units[2]},
    {"dropout0", 0, "SHARE", NULL, "deepshm: after the convolution", 0, 0.9, .real = &dropout[0]},
    {"dropout1", 0, "SHARE", NULL, "deepshm: after the first dense layer", 0, 0.9,
     .real = &dropout[1]},
    {"dropout2", 0, "SHARE", NULL, "deepshm: after the second", 0, 0.9, .real = &dropout[2]},
    {"epochs", 0, "N", NULL, "deepshm: passes over the sites", 1, 10000, .integer = &epochs},
    {"batch", 0, "N", NULL, "deepshm: sites in a step", 1, 4096, .integer = &batch},
    {"rate", 0, "X", NULL, "deepshm: the first learning rate", 1e-8, 0.02, .real = &rate},
    {"decay", 0, "X", NULL, "deepshm: weight decay", 0, 100, .real = &decay},
    {0}};

static const Program PROGRAM = {"shmtrain", "[FILE...]",
                                "Fit a hypermutation targeting model to a site table.", OPTIONS};

static NetworkRecipe recipe_for(NetworkTask task)
{
    NetworkRecipe recipe = network_recipe(task, (size_t)width);
    for (size_t layer = 0; layer < N_HIDDEN; layer++) {
        recipe.shape.units[layer] = units[layer] ? (size_t)units[layer] : recipe.shape.units[layer];
        recipe.dropout[layer] = dropout[layer] >= 0 ? (float)dropout[layer] : recipe.dropout[layer];
    }
    if (activation >= 0)
        recipe.shape.activations[LAYER_CONVOLUTION] = (Activation)activation;
    recipe.shape.window = window ? (size_t)window : recipe.shape.window;
    recipe.epochs = epochs ? (size_t)epochs : recipe.epochs;
    recipe.batch = batch ? (size_t)batch : recipe.batch;
    recipe.rate = rate > 0 ? rate : recipe.rate;
    recipe.decay = decay >= 0 ? decay : recipe.decay;
    recipe.seed = seed;
    return recipe;
}

static void check_options(void)
{
    if (width && width % 2 == 0)
        fail_usage("--width must be odd, so that the site is in the centre");
    if (kind == KIND_S5F && width > 5)
        fail_usage("an s5f model reads 5 bases; leave out --width");
    for (const Option *option = OPTIONS + FIRST_NETWORK_OPTION; option->name; option++)
        if (kind != KIND_DEEPSHM && option_given(option->name))
            fail_usage("--%s is for --kind deepshm", option->name);
}

static Trainer trainer_for(const SiteTable *sites)
{
    int available = sites->rows.len ? sites->width : SHM_CONTEXT;
    if (available < MAX(width, 5))
        fail("the table's k-mers have %d bases, too few for this model; run mutsites with a larger "
             "-k",
             available);
    if (width == 0)
        width = MIN(available, kind == KIND_S5F ? 5 : kind == KIND_DEEPSHM ? 15 : SHM_CONTEXT);
    Trainer trainer = {(ModelKind)kind,
                       {(int)width, kind == KIND_LOGLINEAR && !no_position, silent}};
    for (int task = 0; task < N_TASKS; task++)
        if (task == target || (target == TARGET_BOTH && task != TASK_WEIGHTED))
            trainer.networks[trainer.n_networks++] = recipe_for((NetworkTask)task);
    return trainer;
}

/* The families of a fold, joined by commas. */
static void cell_fold(Buf *out, const SiteTable *sites, const Validation *validation, size_t fold)
{
    Dict families = {0};
    for (size_t i = 0; i < sites->rows.len; i++)
        if (validation->folds[i] == fold)
            dict_add(&families, str_of(sites->rows.at[i].family));
    for (size_t i = 0; i < families.keys.len; i++)
        buf_printf(out, "%s%s", i ? "," : "", families.keys.at[i].at);
    end_cell(out);
    dict_free(&families);
}

static void end_with_score(Buf *out, FoldScore score)
{
    cell_integer(out, (int64_t)score.sites);
    cell_digits(out, score.r_freq, 4);
    cell_digits(out, score.r_log, 4);
    cell_digits(out, score.r_sub, 4);
    end_row(out);
}

static void write_scores(const SiteTable *sites, const Validation *validation, Buf *out)
{
    buf_text(out, "fold\tsites\tr_freq\tr_log\tr_sub\n");
    FoldScore mean = {0};
    for (size_t fold = 0; fold < validation->n_folds; fold++) {
        FoldScore score = validation->scores[fold];
        cell_fold(out, sites, validation, fold);
        end_with_score(out, score);
        mean.sites += score.sites;
        mean.r_freq += score.r_freq / (double)validation->n_folds;
        mean.r_log += score.r_log / (double)validation->n_folds;
        mean.r_sub += score.r_sub / (double)validation->n_folds;
    }
    if (validation->n_folds) {
        cell_text(out, "mean");
        end_with_score(out, mean);
    }
}

static void write_held_out(const SiteTable *sites, const Validation *validation, Buf *out)
{
    int shown = sites->width ? sites->width : SHM_CONTEXT;
    site_header_cells(shown, out);
    buf_text(out, "fold\tmutability\tsub_A\tsub_C\tsub_G\tsub_T\n");
    for (size_t i = 0; i < sites->rows.len; i++) {
        site_cells(&sites->rows.at[i], shown, out);
        cell_integer(out, validation->folds[i] + 1);
        cell_real(out, validation->predicted[i].mutability);
        for (int base = 0; base < 4; base++)
            cell_real(out, validation->predicted[i].to[base]);
        end_row(out);
    }
}

/* Folders are left out: a model is shared, and they may be private. */
static void name_data(TextList paths, Buf *name)
{
    for (size_t i = 0; i < paths.len && !data_name; i++) {
        const char *slash = strrchr(paths.at[i], '/');
        buf_printf(name, "%s%s", i ? ", " : "", slash ? slash + 1 : paths.at[i]);
    }
    if (name->len == 0)
        buf_text(name, data_name ? data_name : "standard input");
}

int main(int argc, char **argv)
{
    TextList paths = options_parse(&PROGRAM, argc, argv);
    check_options();
    Table *table = table_open(paths);
    SiteTable sites = {0};
    site_table_read(&sites, table, false);
    table_close(table);
    sort_sites(&sites.rows);
    Trainer trainer = trainer_for(&sites);

    Output *output = output_open();
    if (cv >= 0) {
        Validation validation = cross_validate(&trainer, &sites);
        (cv == CV_SCORES ? write_scores : write_held_out)(&sites, &validation, output_text(output));
        validation_free(&validation);
    } else {
        Buf name = {0};
        name_data(paths, &name);
        train_model(&trainer, &sites, buf_view(&name), output_text(output));
        buf_free(&name);
    }
    output_close(output);
    site_table_free(&sites);
    return 0;
}
