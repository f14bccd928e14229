#include "simulate/formats.h"

#include "io/table/cells.h"
#include "seq/codons.h"
#include "simulate/hypermutate.h"
#include "simulate/truth.h"

static void append_id(const SimulatedRead *simulated, Buf *out)
{
    buf_text(out, "read");
    buf_integer(out, (int64_t)simulated->number);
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
    truth_sequence_alignment(simulated, out);
    end_cell(out);
    for (int mask_d = 0; mask_d <= 1; mask_d++) {
        truth_germline_alignment(simulated, mask_d, out);
        end_cell(out);
    }
    cells_empty(out, 3); /* AIRR requires the CIGAR columns, and lets them be empty */
    cell_integer(out, (int64_t)truth_column(simulated, simulated->read->start));
    cell_integer(out, (int64_t)truth_column(simulated, ancestor->v_length - 1));
    cell_integer(out, (int64_t)ancestor->np1_length);
    cell_integer(out, (int64_t)ancestor->d_length);
    cell_integer(out, (int64_t)ancestor->np2_length);
}

void simulated_row(const SimulatedRead *simulated, Buf *out)
{
    const NaiveSequence *ancestor = simulated->ancestor;
    const SequencedRead *read = simulated->read;
    append_id(simulated, out);
    end_cell(out);
    cell_str(out, buf_view(&read->bases));
    cell_bool(out, read->reversed);
    cell_bool(out, ancestor->productive);
    cell_bool(out, ancestor->productive);
    cell_text(out, locus_name(simulated->locus));
    for (GeneKind kind = GENE_V; kind < GENE_KINDS; kind++) {
        truth_call(simulated, kind, out);
        end_cell(out);
    }
    cell_str(out, read->constant ? read->constant->call : STR(""));
    cells_junction(simulated, out);
    cells_alignment(simulated, out);

    cell_integer(out, (int64_t)simulated->clone);
    cell_integer(out, ancestor->chromosome + 1);
    size_t mutations = truth_v_mutations(simulated);
    cell_integer(out, (int64_t)mutations);
    truth_indel(simulated, out);
    end_cell(out);
    cell_digits(out, (double)mutations / (double)(ancestor->v_length - read->start), 3);
    truth_case(simulated, out);
    end_cell(out);
    cell_text(out, shm_s5f_name(simulated->locus));
    if (simulated->plan->sequencing.last_quality)
        cell_str(out, buf_view(&read->quality));
    if (simulated->plan->chimeras)
        cells_chimera(simulated->chimera, out);
    if (simulated->pairs)
        library_cells(simulated->pairs, out);
    end_row(out);
}

static void append_record(const SimulatedRead *simulated, char mark, Buf *out)
{
    buf_char(out, mark);
    append_id(simulated, out);
    buf_char(out, '\n');
    buf_str(out, buf_view(&simulated->read->bases));
    buf_char(out, '\n');
}

void simulated_fasta(const SimulatedRead *simulated, Buf *out)
{
    append_record(simulated, '>', out);
}

void simulated_fastq(const SimulatedRead *simulated, Buf *out)
{
    append_record(simulated, '@', out);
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
