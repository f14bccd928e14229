#include "simulate/simulate.h"

#include "base/threads.h"
#include "io/table/rows.h"
#include "seq/bases.h"
#include "stats/random.h"

enum { BATCH_READS = 512 };

/* Each clone and each read has its own random stream, so that no result depends on the batches or
 * threads. Stream 0 gives the clones' sizes. */
static uint64_t clone_stream(uint64_t clone)
{
    return 2 * clone - 1;
}

static uint64_t read_stream(uint64_t number)
{
    return 2 * number;
}

typedef struct {
    _Alignas(64) uint64_t first; /* the number of the batch's first read */
    size_t count;
    uint64_t clones[BATCH_READS];

    gsl_rng *random;
    uint64_t clone; /* the one that `model`, `ancestor` and `founder` describe */
    const LocusModel *model;
    NaiveSequence ancestor;
    Buf founder; /* the ancestor with the mutations that the clone shares */
    Chimera chimera;
    SequencedRead read;
    PairBatch pairs;
    Buf name, text, scratch;
    Str packed;
} SimulatedBatch;

typedef struct {
    const RepertoirePlan *plan;
    LocusModel *loci;
    size_t n_loci;
    Library *library;
    Output *output;
    SimulatedBatch *workers;

    gsl_rng *sizes;
    uint64_t reads_fetched, clone, left_in_clone;
} Simulation;

static bool fetch_batch(void *context, size_t worker_number)
{
    Simulation *simulation = context;
    SimulatedBatch *worker = &simulation->workers[worker_number];
    worker->first = simulation->reads_fetched + 1;
    worker->count = MIN((uint64_t)simulation->plan->reads - simulation->reads_fetched, BATCH_READS);
    simulation->reads_fetched += worker->count;
    for (size_t i = 0; i < worker->count; i++) {
        if (simulation->left_in_clone == 0) {
            simulation->clone++;
            simulation->left_in_clone =
                gsl_ran_geometric(simulation->sizes, 1 / simulation->plan->clone_size);
        }
        simulation->left_in_clone--;
        worker->clones[i] = simulation->clone;
    }
    progress("reads", worker->first - 1, (uint64_t)simulation->plan->reads);
    return worker->count > 0;
}

static void found_clone(const Simulation *simulation, SimulatedBatch *worker, uint64_t clone)
{
    const RepertoirePlan *plan = simulation->plan;
    random_restart(worker->random, plan->seed, clone_stream(clone));
    worker->clone = clone;
    worker->model = &simulation->loci[gsl_rng_uniform_int(worker->random, simulation->n_loci)];
    bool with_d = gsl_rng_uniform(worker->random) >= plan->no_d;
    bool productive = gsl_rng_uniform(worker->random) >= plan->out_of_frame;
    recombine(worker->model, with_d, productive, worker->random, &worker->ancestor);
    hypermutate(worker->model, &worker->ancestor, buf_view(&worker->ancestor.bases),
                plan->mutation * plan->shared, worker->random, &worker->founder);
}

static void simulate_read(const Simulation *simulation, SimulatedBatch *worker, uint64_t number)
{
    const RepertoirePlan *plan = simulation->plan;
    const Subject *subject = worker->model->subject;
    worker->name.len = 0;
    buf_text(&worker->name, "read");
    buf_integer(&worker->name, (int64_t)number);
    SimulatedRead read = {plan,           buf_view(&worker->name), worker->clone,
                          subject->locus, &worker->ancestor,       &worker->read};
    random_restart(worker->random, plan->seed, read_stream(number));
    hypermutate(worker->model, read.ancestor, buf_view(&worker->founder),
                plan->mutation * (1 - plan->shared), worker->random, &worker->read.aligned);
    if (happens(plan->chimeras, worker->random) &&
        cross_over(worker->model, read.ancestor, plan->mutation, worker->random, &worker->chimera,
                   &worker->read)) {
        read.chimera = &worker->chimera;
        read.ancestor = &worker->chimera.naive;
    }
    sequence_read(&plan->sequencing, read.ancestor, subject->constants, worker->random,
                  &worker->read);
    if (simulation->library) {
        library_sequence(simulation->library, read.name, buf_view(&worker->read.bases),
                         worker->random, &worker->pairs);
        read.pairs = &worker->pairs;
    }
    simulated_write(&read, &worker->text);
}

static void simulate_batch(void *context, size_t worker_number)
{
    const Simulation *simulation = context;
    SimulatedBatch *worker = &simulation->workers[worker_number];
    /* Made here, so that two threads' generators do not share a cache line. */
    if (!worker->random)
        worker->random = random_new(simulation->plan->seed);
    worker->text.len = 0;
    for (size_t i = 0; i < worker->count; i++) {
        if (worker->clones[i] != worker->clone)
            found_clone(simulation, worker, worker->clones[i]);
        simulate_read(simulation, worker, worker->first + i);
    }
    worker->packed = output_pack(simulation->output, buf_view(&worker->text), &worker->scratch);
    if (simulation->library)
        library_pack(simulation->library, &worker->pairs);
}

static void write_batch(void *context, size_t worker_number)
{
    const Simulation *simulation = context;
    SimulatedBatch *worker = &simulation->workers[worker_number];
    output_write_packed(simulation->output, worker->packed);
    if (simulation->library)
        library_write(simulation->library, &worker->pairs);
}

static void worker_free(SimulatedBatch *worker)
{
    gsl_rng_free(worker->random);
    Buf *all[] = {&worker->ancestor.bases, &worker->founder,      &worker->name,
                  &worker->text,           &worker->scratch,      &worker->chimera.naive.bases,
                  &worker->chimera.gapped, &worker->read.aligned, &worker->read.bases,
                  &worker->read.quality,   &worker->read.scratch};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buf_free(all[i]);
    pair_batch_free(&worker->pairs);
}

void simulate_repertoire(const RepertoirePlan *plan, const Subject *loci, size_t n_loci,
                         Library *library)
{
    static const Stage STAGES[] = {{simulate_batch, false}, {write_batch, true}};
    Simulation simulation = {.plan = plan,
                             .loci = xcalloc(n_loci, sizeof(LocusModel)),
                             .n_loci = n_loci,
                             .library = library,
                             .output = output_open(),
                             .workers = xcalloc_aligned(thread_count(), sizeof(SimulatedBatch)),
                             .sizes = random_new(plan->seed)};
    for (size_t i = 0; i < n_loci; i++)
        locus_model_init(&simulation.loci[i], &loci[i], plan->mutation > 0);
    if (plan->format == FORMAT_AIRR)
        simulated_header(plan, library != NULL, output_text(simulation.output));
    pipeline_run(fetch_batch, STAGES, COUNT_OF(STAGES), &simulation);
    output_close(simulation.output);

    for (size_t i = 0; i < thread_count(); i++)
        worker_free(&simulation.workers[i]);
    for (size_t i = 0; i < n_loci; i++)
        locus_model_free(&simulation.loci[i]);
    free(simulation.loci);
    free(simulation.workers);
    gsl_rng_free(simulation.sizes);
}

typedef struct {
    Library *library;
    const Projection *projection;
    int64_t seed;
    int id, sequence;
} GivenMolecules;

static void sequence_rows(const void *context, void *state, const Row *rows, size_t count, Buf *out)
{
    const GivenMolecules *given = context;
    PairBatch *pairs = state;
    gsl_rng *random = random_new(given->seed);
    Buf bases = {0};
    for (const Row *row = rows; row < rows + count; row++) {
        Str gapped = row_text(row, given->sequence);
        size_t length = remove_gaps(gapped, buf_room(&bases, gapped.len));
        random_restart(random, given->seed, read_stream(row_index(row) + 1));
        library_sequence(given->library, row_text(row, given->id), (Str){bases.at, length}, random,
                         pairs);
        size_t mark = projection_begin(given->projection, row, out);
        library_cells(pairs, out);
        projection_end(given->projection, row, out, mark);
    }
    library_pack(given->library, pairs);
    buf_free(&bases);
    gsl_rng_free(random);
}

static void write_pairs(void *context, void *state)
{
    library_write(((GivenMolecules *)context)->library, state);
}

static void release_pairs(void *context, void *state)
{
    (void)context;
    pair_batch_free(state);
}

void simulate_molecules(Table *table, Library *library, int64_t seed)
{
    static const char ADVICE[] = "give FASTA, or a table of named sequences";
    static const char *const COLUMNS[] = {LIBRARY_COLUMNS, NULL};
    Projection *projection = projection_new(table, COLUMNS, NULL);
    GivenMolecules given = {library, projection, seed, table_require(table, "sequence_id", ADVICE),
                            table_require(table, "sequence|sequence_alignment", ADVICE)};
    Output *output = output_open();
    projection_header(projection, output_text(output));
    rows_run(table,
             &(RowJob){&given, sizeof(PairBatch), .batch = sequence_rows, .commit = write_pairs,
                       .finish = release_pairs},
             output);
    output_close(output);
    projection_free(projection);
}
