/* A simulation's files: its reads with or without their truth, as AIRR states it, and its genotype.
 */
#include "simulate/simulate.h"

#include "io/table/cells.h"
#include "seq/codons.h"

/* The allele used, then those equal to it over the part that the read holds (for D, throughout). */
static void append_call(const SimulatedRead *simulated, GeneKind kind, Buf *out)
{
    const NaiveSequence *ancestor = simulated->ancestor;
    const CarriedAllele *used = kind == GENE_V   ? ancestor->v
                                : kind == GENE_D ? ancestor->d
                                                 : ancestor->j;
    if (!used)
        return;
    size_t length = used->allele.bases.len;
    size_t start = kind == GENE_V   ? simulated->read->start
                   : kind == GENE_J ? length - ancestor->j_length
                                    : 0;
    size_t end = kind == GENE_V ? ancestor->v_length : length;
    buf_str(out, used->allele.call);
    const Lookalike *lookalikes = used->lookalikes.at;
    for (size_t i = 0; i < used->lookalikes.len && (size_t)lookalikes[i].start <= start; i++) {
        /* Alleles that are called by their gene share a call. */
        bool wanted = (size_t)lookalikes[i].end >= end;
        for (size_t j = 0; j < i && wanted; j++)
            wanted = (size_t)lookalikes[j].end < end ||
                     !str_equal(lookalikes[j].call, lookalikes[i].call);
        if (wanted) {
            buf_char(out, ',');
            buf_str(out, lookalikes[i].call);
        }
    }
}

/* Takes the next run of bases, and the gap after it, off a gapped sequence that ends with NUL. */
static void next_run(Str *gapped, size_t *bases, size_t *gap)
{
    *bases = str_find(*gapped, '.');
    for (*gap = 0; gapped->at[*bases + *gap] == '.';)
        ++*gap;
    *gapped = (Str){gapped->at + *bases + *gap, gapped->len - *bases - *gap};
}

/* `letters` has one for each base of the rearrangement, or of its V alone. */
static void append_gapped(const NaiveSequence *ancestor, Str letters, Buf *out)
{
    size_t done = 0, bases, gap;
    for (Str rest = ancestor->v->allele.gapped;; done += bases) {
        next_run(&rest, &bases, &gap);
        if (done + bases >= ancestor->v_length)
            break;
        buf_str(out, (Str){letters.at + done, bases});
        buf_fill(out, '.', gap);
    }
    buf_str(out, str_slice(letters, done, letters.len));
}

/* The 1-based IMGT column of a 0-based offset in the V gene. */
static size_t imgt_column(const SimulatedRead *simulated, size_t offset)
{
    size_t done = 0, column = offset + 1, bases, gap;
    for (Str rest = simulated->ancestor->v->allele.gapped;; column += gap) {
        next_run(&rest, &bases, &gap);
        done += bases;
        if (done > offset)
            return column;
    }
}

/* "ins3@196", or nothing. */
static void append_indel(const SimulatedRead *simulated, Buf *out)
{
    const SequencedRead *read = simulated->read;
    if (read->indel_length == 0)
        return;
    buf_text(out, read->indel_length > 0 ? "ins" : "del");
    buf_integer(out, abs(read->indel_length));
    buf_char(out, '@');
    buf_integer(out, (int64_t)imgt_column(simulated, read->indel_offset));
}

static const char *case_name(const SequencedRead *read)
{
    const struct {
        bool holds;
        const char *name;
    } cases[] = {{read->reversed, "revcomp"},
                 {read->truncated, "truncated"},
                 {read->flanked, "flanked"},
                 {read->has_ns, "ns"},
                 {read->indel_length > 0, "insertion"},
                 {read->indel_length < 0, "deletion"}};
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (cases[i].holds)
            name = name ? "combined" : cases[i].name;
    return name ? name : "plain";
}

/* Substitutions in the part of V that the read holds; an N is none. */
static size_t count_v_mutations(const SimulatedRead *simulated)
{
    const char *read = simulated->read->aligned.at, *germline = simulated->ancestor->bases.at;
    uint16_t count = 0;
    for (size_t i = simulated->read->start, end = simulated->ancestor->v_length; i < end; i++)
        count += (read[i] != germline[i]) & (read[i] != 'N') & (read[i] != '-');
    return count;
}

void simulated_header(const RepertoirePlan *plan, bool with_pairs, Buf *out)
{
    buf_text(out, "sequence_id\tsequence\trev_comp\tproductive\tvj_in_frame\tlocus\t"
                  "v_call\td_call\tj_call\tc_call\tjunction\tjunction_length\tjunction_aa\t"
                  "sequence_alignment\tgermline_alignment\tgermline_alignment_d_mask\t"
                  "v_cigar\td_cigar\tj_cigar\tv_germline_start\tv_germline_end\t"
                  "np1_length\td_length\tnp2_length\t"
                  "clone_id\thaplotype\tv_mutations\tindel\tmutation_rate\tcase\t" SHM_MODEL_COLUMN
                  "\t");
    if (plan->sequencing.last_quality)
        cell_text(out, "quality");
    if (plan->chimeras)
        buf_text(out, "chimeric\tchimera_donor\tcrossover\t");
    if (with_pairs)
        cells_named(out, (const char *const[]){LIBRARY_COLUMNS, NULL});
    end_row(out);
}

static void cells_chimera(const Chimera *chimera, Buf *out)
{
    cell_bool(out, chimera != NULL);
    if (chimera) {
        cell_str(out, chimera->donor->allele.call);
        cell_integer(out, (int64_t)chimera->column);
    } else {
        cells_empty(out, 2);
    }
}

static void cells_junction(const SimulatedRead *simulated, Buf *out)
{
    Str junction =
        str_slice(buf_view(&simulated->read->aligned), simulated->ancestor->junction_start,
                  simulated->ancestor->junction_end);
    cell_str(out, junction);
    cell_integer(out, (int64_t)junction.len);
    char *residues = buf_room(out, junction.len / 3);
    out->len += translate(junction, residues);
    end_cell(out);
}

static void cells_alignment(const SimulatedRead *simulated, Buf *out)
{
    const NaiveSequence *ancestor = simulated->ancestor;
    append_gapped(ancestor, buf_view(&simulated->read->aligned), out);
    end_cell(out);
    for (int mask_d = 0; mask_d <= 1; mask_d++) {
        append_gapped(ancestor, buf_view(&ancestor->bases), out);
        char *j = out->at + out->len - ancestor->j_length;
        char *d = j - ancestor->np2_length - ancestor->d_length;
        memset(d - ancestor->np1_length, 'N',
               ancestor->np1_length + (mask_d ? ancestor->d_length : 0));
        memset(j - ancestor->np2_length, 'N', ancestor->np2_length);
        end_cell(out);
    }
    cells_empty(out, 3); /* AIRR requires the CIGAR columns, and lets them be empty */
    cell_integer(out, (int64_t)imgt_column(simulated, simulated->read->start));
    cell_integer(out, (int64_t)imgt_column(simulated, ancestor->v_length - 1));
    cell_integer(out, (int64_t)ancestor->np1_length);
    cell_integer(out, (int64_t)ancestor->d_length);
    cell_integer(out, (int64_t)ancestor->np2_length);
}

static void write_row(const SimulatedRead *simulated, Buf *out)
{
    const NaiveSequence *ancestor = simulated->ancestor;
    const SequencedRead *read = simulated->read;
    cell_str(out, simulated->name);
    cell_str(out, buf_view(&read->bases));
    cell_bool(out, read->reversed);
    cell_bool(out, ancestor->productive);
    cell_bool(out, ancestor->productive);
    cell_text(out, locus_name(simulated->locus));
    for (GeneKind kind = GENE_V; kind < GENE_KINDS; kind++) {
        append_call(simulated, kind, out);
        end_cell(out);
    }
    cell_str(out, read->constant ? read->constant->call : STR(""));
    cells_junction(simulated, out);
    cells_alignment(simulated, out);

    cell_integer(out, (int64_t)simulated->clone);
    cell_integer(out, ancestor->chromosome + 1);
    size_t mutations = count_v_mutations(simulated);
    cell_integer(out, (int64_t)mutations);
    append_indel(simulated, out);
    end_cell(out);
    cell_digits(out, (double)mutations / (double)(ancestor->v_length - read->start), 3);
    cell_text(out, case_name(read));
    cell_text(out, shm_s5f_name(simulated->locus));
    if (simulated->plan->sequencing.last_quality)
        cell_str(out, buf_view(&read->quality));
    if (simulated->plan->chimeras)
        cells_chimera(simulated->chimera, out);
    if (simulated->pairs)
        library_cells(simulated->pairs, out);
    end_row(out);
}

void simulated_write(const SimulatedRead *simulated, Buf *out)
{
    int format = simulated->plan->format;
    if (format == FORMAT_AIRR) {
        write_row(simulated, out);
        return;
    }
    buf_char(out, format == FORMAT_FASTA ? '>' : '@');
    buf_str(out, simulated->name);
    buf_char(out, '\n');
    buf_str(out, buf_view(&simulated->read->bases));
    buf_char(out, '\n');
    if (format == FORMAT_FASTA)
        return;
    buf_text(out, "+\n");
    const SequencedRead *read = simulated->read;
    buf_str(out, buf_view(&read->quality));
    for (size_t i = read->quality.len; i < read->bases.len; i++)
        buf_char(out, read->bases.at[i] == 'N' ? '#' : 'I');
    buf_char(out, '\n');
}

static void genotype_row(const CarriedAllele *carried, Buf *out)
{
    const Allele *allele = &carried->allele;
    cell_text(out, locus_name(allele->locus));
    cell_str(out, (Str){&allele->segment, 1});
    cell_str(out, allele->gene);
    cell_str(out, allele->name);
    cell_bool(out, true);
    cell_text(out, !carried->on[1] ? "1" : !carried->on[0] ? "2" : "1,2");
    cell_text(out, !carried->gene_deleted ? "" : carried->on[0] ? "2" : "1");
    cell_bool(out, carried->novel);
    cell_real(out, carried->frequency);
    cell_str(out, allele->gapped);
    end_row(out);
}

void simulated_genotype(const Subject *loci, size_t n_loci, Buf *out)
{
    buf_text(out, "locus\tsegment\tgene\tallele\tin_genotype\thaplotypes\tdeleted_from\tnovel\t"
                  "frequency\tsequence\n");
    for (const Subject *subject = loci; subject < loci + n_loci; subject++)
        for (GeneKind kind = GENE_V; kind < GENE_KINDS; kind++)
            for (size_t i = 0; i < subject->genes[kind].alleles.len; i++)
                genotype_row(&subject->genes[kind].alleles.at[i], out);
}
