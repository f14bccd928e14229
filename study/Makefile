# The analysis behind igsieve-study(1), from a sample's files to the book.
#
# Each rule reads "result: script inputs", below a line on what it does. The script is steps/NAME,
# and gets the inputs as its arguments, but for `names`, which tells it whose reads it has. To
# change a step, copy its script to a folder and give that as STEPS.
#
#   $(sample), $(subject)   the working folder of each sample, or subject
#   $(part)                 that of each shard of a sample, or of all of a small one
#   $(call of_samples,X)    the file X of each of the subject's samples; of_parts and of_subjects too
#   $(step), $(long_step)   run the script; a long step is a Slurm job if there is a cluster
#   study-tidy              deletes large working tables once they have served
#
# driver/paths.mk defines these.

all: $(OUT)/book.html
	study-conclude

# ---- 1. Reads: a row for each molecule or contig

# A table that names several subjects or samples is cut into one for each.
$(work)/inputs/%/parts: $(steps)/split-table $(work)/inputs/%/names $(work)/inputs/%/owners
	$(long_step)

# pairmerge | readtrim | umiconsensus, for FASTQ files.
$(sample)/reads.tsv: $(steps)/reads $(sample)/names $(its_split_tables)
	$(long_step)

# Single cells get names that are unique in the study, and the metadata of CELLS.
$(sample)/cell_ids.tsv: $(steps)/cell-ids $(sample)/reads.tsv
	$(step)
$(work)/cells.tsv: $(steps)/cells $(work)/cells/names \
    $(CELL_SAMPLES:%=$(work)/samples/%/cell_ids.tsv)
	$(step)

# ---- 2. Each subject's own germline

# vdjalign, against the starting set.
$(sample)/annotated.tsv: $(steps)/annotate $(sample)/names $(sample)/reads.tsv
	$(long_step)

# novelcall: V and J alleles that the set lacks.
$(subject)/novel.tsv: $(steps)/novel-alleles $(subject)/names $(call of_samples,annotated.tsv)
	$(long_step)

# cdr3consensus to drefine: D genes from the junctions alone. dclassify picks out the new ones.
$(work)/d_alleles.tsv: $(steps)/known-d-genes
	$(step)
$(subject)/d_genes.tsv: $(steps)/d-genes $(subject)/names $(work)/d_alleles.tsv \
    $(call of_samples,annotated.tsv)
	$(long_step)
$(subject)/novel_d.tsv: $(steps)/novel-d-alleles $(subject)/names $(subject)/d_genes.tsv \
    $(work)/d_alleles.tsv
	$(step)

# genocall: which of the known and new alleles the subject carries.
$(subject)/genotype.tsv: $(steps)/genotype $(subject)/names $(subject)/novel.tsv \
    $(subject)/novel_d.tsv $(call of_samples,annotated.tsv)
	$(long_step)
	study-tidy $(call in_samples,annotated.tsv,$*)

# germset: those alleles, for other programs.
OWN_SET = novel.tsv novel_d.tsv genotype.tsv
$(OUT)/germlines/%.fasta: $(steps)/export-germline $(subject)/names $(addprefix $(subject)/,$(OWN_SET))
	$(step)
$(OUT)/germlines/%.json: $(steps)/export-germline $(subject)/names $(addprefix $(subject)/,$(OWN_SET))
	$(step)

# ---- 3. Clones and their trees

# vdjalign again, against the subject's own alleles.
$(part)/reassigned.tsv: $(steps)/reassign $(part)/names $(its_sample)/reads.tsv \
    $(addprefix $(its_subject)/,$(OWN_SET))
	$(long_step)

# clonecall, across the subject's samples.
$(OUT)/rearrangements/%.tsv.gz: $(steps)/clones $(subject)/names $(its_cells) \
    $(call of_parts,reassigned.tsv)
	$(long_step)
	study-tidy $(call in_samples,reads.tsv,$*) $(call in_parts,reassigned.tsv,$*)

# The same rows with fewer columns, which are quicker to read: with the alignments, and without.
$(subject)/members.tsv: $(steps)/members $(OUT)/rearrangements/%.tsv.gz
	$(long_step)
$(subject)/calls.tsv: $(steps)/calls $(subject)/members.tsv
	$(step)

# cloneconsensus: one sequence for each clone in each sample.
$(subject)/consensus.tsv: $(steps)/consensus $(subject)/names $(subject)/members.tsv
	$(long_step)

# clonetree: a row for each edge of each clone's tree.
$(subject)/edges.tsv: $(steps)/trees $(subject)/names $(subject)/members.tsv $(subject)/calls.tsv
	$(long_step)

# ---- 4. Each subject's repertoire

# haplocall: the alleles on each chromosome.
$(subject)/haplotypes.tsv: $(steps)/haplotype $(subject)/names $(subject)/calls.tsv \
    $(subject)/novel_d.tsv
	$(long_step)

# dassign and geneusage; and CDR3 lengths.
$(subject)/usage.tsv: $(steps)/usage $(subject)/names $(subject)/consensus.tsv $(work)/d_alleles.tsv
	$(step)

# The book's checks: mutation load, coverage and chimeras; and how well the genotype fits.
$(subject)/quality.tsv: $(steps)/quality $(subject)/names $(subject)/calls.tsv
	$(step)
$(subject)/germline_fit.tsv: $(steps)/germline-fit $(subject)/novel.tsv $(subject)/genotype.tsv
	$(step)

# clonediversity --abundance and cloneoverlap, on the clones' sizes in each sample.
$(subject)/clone_sizes.tsv: $(steps)/clone-sizes $(subject)/names $(subject)/calls.tsv
	$(step)
$(subject)/rank_abundance.tsv: $(steps)/abundance $(subject)/names $(subject)/clone_sizes.tsv
	$(long_step)

# The ten largest clones, and their trees for the figure.
$(subject)/largest_clones.tsv: $(steps)/largest-clones $(subject)/names $(subject)/clone_sizes.tsv \
    $(subject)/calls.tsv
	$(step)
$(subject)/largest_trees.tsv: $(steps)/largest-trees $(subject)/names \
    $(subject)/largest_clones.tsv $(subject)/members.tsv
	$(long_step)

# ---- 5. Mutation and selection in each subject

# mutsites: the edges' mutations at each site, for the mutation model.
$(subject)/sites.tsv: $(steps)/sites $(subject)/names $(subject)/edges.tsv $(subject)/calls.tsv \
    $(subject)/novel.tsv
	$(long_step)

# mutcount | selpdf | pdfconv: in each sample, in each group, and on the trees' branches.
$(subject)/selection.tsv: $(steps)/selection $(subject)/names $(subject)/consensus.tsv
	$(long_step)
$(subject)/groups.tsv: $(steps)/selection-in-groups $(subject)/names $(subject)/levels.tsv \
    $(subject)/selection.tsv $(subject)/members.tsv
	$(long_step)
$(subject)/selection_by_branch.tsv: $(steps)/selection-by-branch $(subject)/names \
    $(subject)/edges.tsv
	$(long_step)

# What the cohort's selection along the gene needs of the edges.
$(subject)/mutated_edges.tsv.gz: $(steps)/mutated-edges $(subject)/edges.tsv
	$(long_step)

# ---- 6. What became of each read

SUBJECT_RESULTS = haplotypes usage quality germline_fit rank_abundance largest_clones \
    largest_trees sites selection groups selection_by_branch

$(subject)/read_accounting.tsv: $(steps)/accounting $(subject)/names \
    $(addprefix $(subject)/,$(SUBJECT_RESULTS:=.tsv) mutated_edges.tsv.gz) \
    $(OUT)/germlines/%.fasta $(OUT)/germlines/%.json
	$(step)
	study-tidy $(@D)/members.tsv $(@D)/consensus.tsv $(@D)/edges.tsv

# ---- 7. The cohort

# These tables are the subjects', one below the other.
STACKED = haplotypes d_genes usage quality germline_fit rank_abundance largest_clones \
    largest_trees selection selection_by_branch read_accounting

$(STACKED:%=$(tables)/%.tsv): $(steps)/stack $(its_namesakes)
	$(step)
$(tables)/novel_alleles.tsv: $(steps)/stack $(call of_subjects,novel.tsv)
	$(step)
$(tables)/genotypes.tsv: $(steps)/stack $(call of_subjects,genotype.tsv)
	$(step)

# So are these, which the steps above write beside their results.
BESIDE = samples mutation_frequency isotypes cdr3_length overlap selection_control

$(BESIDE:%=$(tables)/%.tsv): $(steps)/stack-beside $(call of_subjects,read_accounting.tsv)
	$(step)

# These are computed from all subjects together.
POOLED = asc d_genes_pooled diversity mutability selection_by_group selection_tests \
    selection_by_position

# ascname: allele clusters.
$(tables)/asc.tsv: $(steps)/allele-clusters $(tables)/genotypes.tsv $(tables)/novel_alleles.tsv
	$(step)

# dmerge --pool: the D genes that subjects share.
$(tables)/d_genes_pooled.tsv: $(steps)/pool-d-genes $(tables)/d_genes.tsv $(work)/d_alleles.tsv
	$(step)

# clonediversity, with all samples at one depth.
$(tables)/diversity.tsv: $(steps)/diversity $(call of_subjects,clone_sizes.tsv)
	$(long_step)

# shmtrain: a mutation model for each locus, in models/.
$(tables)/mutability.tsv: $(steps)/mutation-model $(tables)/genotypes.tsv \
    $(call of_subjects,sites.tsv)
	$(long_step)

# pdfconv and pdftest: selection in each group, and the differences between groups.
$(tables)/selection_by_group.tsv: $(steps)/selection-by-group $(call of_subjects,groups.tsv)
	$(step)
$(tables)/selection_tests.tsv: $(steps)/selection-tests $(tables)/selection_by_group.tsv
	$(step)

# selsites: selection at each codon.
$(tables)/selection_by_position.tsv: $(steps)/selection-by-position \
    $(call of_subjects,mutated_edges.tsv.gz)
	$(long_step)

# The filters' warnings, and the steps that had too little data; versions, settings and inputs.
$(tables)/notices.tsv $(tables)/too_small.tsv: $(steps)/notices $(work)/warnings.tsv \
    $(work)/names $(tables)/read_accounting.tsv $(POOLED:%=$(tables)/%.tsv)
	$(step)
$(tables)/provenance.tsv: $(steps)/provenance $(work)/provenance.tsv
	$(step)

# ---- 8. Figures and the book

# repplot: each figure, and after its colon the table that it shows.
SHOWN = genotypes:genotypes allele_frequencies:genotypes haplotypes:haplotypes \
    allele_clusters:asc D_gene_positions:d_genes V_usage:usage D_usage:usage J_usage:usage \
    isotypes:isotypes CDR3_length:cdr3_length diversity:diversity rank_abundance:rank_abundance \
    overlap:overlap largest_clones:largest_clones lineage_trees:largest_trees \
    mutation_frequency:mutation_frequency mutability:mutability selection_intervals:selection \
    selection_densities:selection group_selection_intervals:selection_by_group \
    group_selection_densities:selection_by_group branch_selection:selection_by_branch \
    selection_control:selection_control selection_along_gene:selection_by_position

$(figures)/%.svg: $(steps)/figure $(its_table)
	$(step)
$(figures)/clone_distances.svg: $(steps)/figure $(call of_subjects,calls.tsv)
	$(step)

# repbook.
FIGURES = $(foreach pair,$(SHOWN),$(firstword $(subst :, ,$(pair)))) clone_distances
TABLES = $(STACKED) novel_alleles genotypes $(BESIDE) $(POOLED) notices too_small provenance

$(OUT)/book.html: $(steps)/book $(work)/names $(FIGURES:%=$(figures)/%.svg) \
    $(TABLES:%=$(tables)/%.tsv) $(SUBJECTS:%=$(OUT)/rearrangements/%.tsv.gz) \
    $(SUBJECTS:%=$(OUT)/germlines/%.fasta) $(SUBJECTS:%=$(OUT)/germlines/%.json)
	$(step)
	study-tidy $(LARGE)

# make would delete the subjects' own tables if no rule named them.
kept: $(call of_subjects,novel_d.tsv $(STACKED:=.tsv)) $(foreach name,$(SAMPLES),$(tables.$(name)))
