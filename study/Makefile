# Usage: igsieve-study SHEET=FILE [SETTING=VALUE]... [MAKE-OPTION]...
# Take a cohort's reads to tables, figures and a reference book.
#
#   SHEET=FILE        the sample sheet: file, sample, subject and any further columns
#   OUT=FOLDER        where everything goes (default: results)
#   GERMLINE=FILES    the germline set (default: built-in human)
#   BY=COL,COL        the sheet's columns to compare selection by (default: all further ones)
#   SLURM=yes         run the long steps as Slurm jobs, -j N at a time
#   GENOCALL=OPTIONS  further options for that filter, and likewise for the others
#
# Settings may also stand in study.conf. See 'man igsieve-study'.

scripts := $(MAKEFILE_LIST)

SHEET =
OUT = results
GERMLINE =
BY =
KEEP = c_call,cell_id,duplicate_count
FORMAT = svg
THREADS = 2
SHARD_BYTES = 200000000
SLURM =
SRUN =
FILTERS = NOVELCALL GENOCALL HAPLOCALL CLONECALL CLONECONSENSUS KMERCOUNT DREFINE GENEUSAGE \
    MUTSITES SHMTRAIN MUTCOUNT SELPDF PDFTEST ASCNAME
$(foreach filter,$(FILTERS),$(eval $(filter) =))

-include study.conf

# The plan. Users' text goes to the script unexpanded, and make sees only plain names. The script
# keeps a small file for each setting, input and subject, and rewrites those that have changed.

SETTINGS = SHEET OUT GERMLINE BY KEEP FORMAT THREADS SHARD_BYTES $(FILTERS)
unexport $(SETTINGS) SRUN
quote = '$(subst ','\'',$1)'
refusal := $(shell bash "$$(dirname $(call quote,$(scripts)))/plan" \
    $(foreach name,$(SETTINGS),$(name)=$(call quote,$(value $(name)))) 2>&1)
ifneq ($(.SHELLSTATUS),0)
$(error $(refusal))
endif

# Spelt as make spells its targets, with no ./ before and no / after.
override OUT := $(shell realpath -s --relative-to=. $(OUT))
work = $(OUT)/work
set = $(work)/settings
tables = $(OUT)/tables
figures = $(OUT)/figures
include $(work)/plan.mk

# Each recipe is a bash script, which scripts/step runs here or under Slurm. Its standard output,
# or the file $$out, becomes the target once all of it has succeeded. scripts/recipe has the
# functions and variables that recipes use.

MAKEFLAGS += --no-builtin-rules --silent
SHELL = bash
.SHELLFLAGS = $(work)/scripts/step
.ONESHELL:
.SECONDEXPANSION:
export STUDY_OUT = $(OUT)
export STUDY_TARGET = $@
export STUDY_THREADS = $(THREADS)
export STUDY_SRUN = $(if $(filter-out no 0,$(SLURM)),$(if $(filter $(LONG),$@),srun $(value SRUN)))

# The steps worth a wait in the queue: those that read every read, or fit a model.
LONG = %/shards %.tsv.gz %/mutability.tsv $(addprefix $(work)/subjects/%/,novel.tsv genotype.tsv \
    calls.tsv d_genes.tsv sites.tsv mutations.tsv)

T = -t $(THREADS)
G = "$${germline[@]}"
of_subjects = $(foreach name,$1,$(SUBJECTS:%=$(work)/subjects/%/$(name)))
from_subjects = $(set)/subjects $(call of_subjects,$1)
parts = $$(foreach part,$$(parts.$$(or $$*,$$(notdir $$(@D)))),$(work)/parts/$$(part)/$1)
reads = $(filter %.tsv.gz,$^)

# A part, named FILE.SHARD, is a shard of an input file or all of a small one.
input = $(work)/inputs/$(basename $*)
owner = $(work)/subjects/$(subject.$(basename $*))

all: $(OUT)/book.html
	awk -F '\t' 'NR > 1 { print "too small: " $$1 ": " $$2 ": " $$3 }' $(tables)/too_small.tsv
	echo "The book is $<; tables and figures are beside it."

.PHONY: all

# Reads. Rows keep only the columns that a later step needs, and locus leads for keep_loci.

FOR_GENOTYPE = locus,sequence_id,sequence,v_call,d_call,j_call,junction,sequence_alignment
FOR_STUDY = $(FOR_GENOTYPE),germline_alignment,germline_alignment_d_mask,rev_comp,productive,$\
    stop_codon,vj_in_frame,junction_aa,junction_length,v_cigar,d_cigar,j_cigar

$(SHARDED:%=$(work)/inputs/%/shards): $(work)/inputs/%/shards: $(work)/inputs/%/source
	cut_into_shards $<

$(PARTS:%=$(work)/parts/%/annotated.tsv.gz): $(work)/parts/%/annotated.tsv.gz: \
    $$(input)/$$(if $$(filter $$(basename $$*),$(SHARDED)),shards,source) \
    $(set)/GERMLINE $(set)/KEEP
	find_part $(input) $(subst .,,$(suffix $*))
	vdjalign $T $G "$$part" | keep_aligned annotate $(FOR_GENOTYPE),$(KEEP)

$(call of_subjects,novel.tsv): $(call parts,annotated.tsv.gz) $$(@D)/parts $(set)/NOVELCALL
	attempt 'novel alleles' novelcall $T $G $(NOVELCALL) $(reads) || novelcall "$$no_reads"
	primer_option >"$$beside/primer"

$(call of_subjects,genotype.tsv): $$(@D)/novel.tsv $(call parts,annotated.tsv.gz) \
    $(set)/GENOCALL
	attempt genotype genocall $T $G -g $< $$(<$(@D)/primer) $(GENOCALL) $(reads) ||
	    genocall $(GENOCALL) "$$no_reads"

# From here on, every germline is one of the subject's own alleles.
$(PARTS:%=$(work)/parts/%/reassigned.tsv.gz): $(work)/parts/%/reassigned.tsv.gz: \
    $(work)/parts/%/annotated.tsv.gz $$(owner)/genotype.tsv $$(input)/names
	source $(input)/names
	vdjalign $T $G -g $(owner)/novel.tsv -g $(owner)/genotype.tsv $< |
	    keep_aligned reassign $(FOR_STUDY),$(KEEP),subject,sample \
	        --set "subject=$$subject" --set "sample=$$sample"
	label "$$sample" "$$sample" $(@D)/annotate.counts | cut -f 1,3- >>"$$beside/reassign.counts"

# Subjects.

CLONE = locus,subject,sample,clone_id
ALIGNMENTS = sequence_alignment,germline_alignment_d_mask
clones = $(OUT)/rearrangements/$(notdir $(@D)).tsv.gz

$(SUBJECTS:%=$(OUT)/rearrangements/%.tsv.gz): $(OUT)/rearrangements/%.tsv.gz: \
    $(call parts,reassigned.tsv.gz) $(set)/CLONECALL
	clonecall $T $(CLONECALL) $(reads) -o "$$out"

$(call of_subjects,calls.tsv): $$(clones)
	airrcat $T -c $(CLONE),v_call,d_call,j_call,junction,dist_nearest,clone_threshold $<

$(call of_subjects,haplotype.tsv): $$(@D)/calls.tsv $(set)/HAPLOCALL
	attempt haplotype haplocall $T $G -b subject $(HAPLOCALL) $< ||
	    haplocall -b subject "$$no_reads"

$(work)/d_alleles.tsv: $(set)/GERMLINE
	germset "$${germline[@]:---built-in}" -s D -o "$$out"
	has_rows "$$out" || germset --built-in -s D -o "$$out"

$(call of_subjects,d_genes.tsv): $$(@D)/calls.tsv $(work)/d_alleles.tsv $(set)/KMERCOUNT \
    $(set)/DREFINE
	cdr3=$$scratch/cdr3.tsv seeds=$$scratch/seeds.tsv found=$$scratch/found.tsv
	for locus in IGH $$(loci_in $< TRB TRD); do
	    keep_loci $$locus <$< | cdr3consensus $T -o "$$cdr3"
	    kmercount $T --top 600 $(KMERCOUNT) "$$cdr3" -o "$$seeds"
	    attempt "$$locus D genes" dextend $T "$$cdr3" "$$seeds" >"$$found" ||
	        echo sequence >"$$found"
	    dmerge $T "$$cdr3" "$$found" -o "$$found"
	    attempt "$$locus D genes" drefine $T $(DREFINE) "$$cdr3" "$$found" -o "$$found" ||
	        drefine "$$no_reads" "$$no_reads" -o "$$found"
	    dclassify -g $(work)/d_alleles.tsv "$$found" | label locus $$locus >"$$scratch/$$locus"
	done
	airrcat "$$scratch"/[IT]?? | label subject "$$subject"

$(call of_subjects,sites.tsv): $$(clones) $$(@D)/calls.tsv $(set)/MUTSITES
	for locus in IGH $$(loci_in $(@D)/calls.tsv IGK IGL); do
	    grep -q "^$$locus" $(@D)/calls.tsv && reads=$< || reads=$$no_reads
	    airrcat $T $$reads | keep_loci $$locus |
	        { attempt "$$locus mutations" mutsites $T $G -g $(@D)/novel.tsv $(MUTSITES) ||
	            mutsites $(MUTSITES) "$$no_reads"; } | label locus $$locus >"$$scratch/$$locus"
	done
	airrcat "$$scratch"/IG?

# A clone counts once in each sample, in usage as in selection.
$(call of_subjects,consensus.tsv.gz): $$(clones) $(set)/CLONECONSENSUS
	cloneconsensus $T -b sample $(CLONECONSENSUS) $< |
	    airrcat $T -c $(CLONE),clone_size,productive,v_call,j_call,junction,$(ALIGNMENTS) |
	    count_rows consensus | airrcat $T -o "$$out"

$(call of_subjects,usage.tsv): $$(@D)/consensus.tsv.gz $(work)/d_alleles.tsv \
    $(set)/GENEUSAGE
	dassign $T -g $(work)/d_alleles.tsv $< |
	    airrcat -c locus,subject,sample,v_call,d_call,j_call -o "$$scratch/calls"
	for segment in V D J; do
	    usage=(geneusage -b subject,sample -s $$segment $(GENEUSAGE))
	    [ $$segment = D ] && loci='IGH|TR[BD]' || loci='.*'
	    keep_loci "$$loci" <"$$scratch/calls" |
	        { attempt "$$segment usage" "$${usage[@]}" || "$${usage[@]}" "$$no_reads"; } |
	        label segment $$segment >"$$scratch/$$segment"
	done
	airrcat "$$scratch"/{V,D,J}

$(call of_subjects,mutations.tsv): $$(@D)/consensus.tsv.gz $(set)/MUTCOUNT $(set)/SELPDF
	airrcat $T $< | keep_loci 'IG[HKL]' | mutcount $T $(MUTCOUNT) | selpdf $T $(SELPDF) |
	    airrcat -c $(CLONE),clone_size,region,x,n,p,baseline_sigma,saturation_offset,saturation_error |
	    count_rows selection

$(call of_subjects,selection.tsv): $$(@D)/mutations.tsv
	pdfconv $T -b subject,sample,locus $<

$(call of_subjects,groups.tsv): $$(@D)/mutations.tsv $$(@D)/levels
	once_in_each_group $(@D)/levels $< | pdfconv $T -b factor,level,subject,locus

$(call of_subjects,accounting.tsv): $$(@D)/calls.tsv $$(@D)/mutations.tsv \
    $(call parts,reassigned.tsv.gz)
	count_rows clones <$< >/dev/null
	ledger $(reads:reassigned.tsv.gz=reassign.counts) "$$beside/clones.counts" \
	    $(@D)/{consensus,selection}.counts

# The cohort.

TABLES = samples read_accounting too_small provenance novel_alleles genotypes haplotypes asc \
    d_genes d_genes_pooled usage mutability selection selection_by_group selection_tests

$(tables)/novel_alleles.tsv: $(call from_subjects,novel.tsv)
	stack_labelled novel.tsv
$(tables)/genotypes.tsv: $(call from_subjects,genotype.tsv)
	stack_labelled genotype.tsv
$(tables)/haplotypes.tsv: $(call from_subjects,haplotype.tsv)
	stack haplotype.tsv
$(tables)/d_genes.tsv: $(call from_subjects,d_genes.tsv)
	stack d_genes.tsv
$(tables)/usage.tsv: $(call from_subjects,usage.tsv)
	stack usage.tsv
$(tables)/selection.tsv: $(call from_subjects,selection.tsv)
	stack selection.tsv
$(tables)/read_accounting.tsv: $(call from_subjects,accounting.tsv)
	stack accounting.tsv
$(tables)/samples.tsv: $(call from_subjects,accounting.tsv)
	stack summary.tsv

$(tables)/d_genes_pooled.tsv: $(tables)/d_genes.tsv $(work)/d_alleles.tsv
	commonest_d_genes $< | dmerge --pool -b subject | dclassify -g $(work)/d_alleles.tsv

$(tables)/selection_by_group.tsv: $(call from_subjects,groups.tsv)
	stack groups.tsv | pdfconv $T -b factor,level,locus

$(tables)/selection_tests.tsv: $(tables)/selection_by_group.tsv $(set)/PDFTEST $(set)/BY
	$(if $(value BY),cat,without_identifiers) $< >"$$scratch/groups"
	attempt 'selection tests' pdftest $T -b level --within factor,locus $(PDFTEST) \
	    "$$scratch/groups" || head -n 1 $< | pdftest -b level --within factor,locus

# The clusters are those of the loci that were genotyped, with the cohort's novel alleles.
$(tables)/asc.tsv: $(tables)/genotypes.tsv $(tables)/novel_alleles.tsv $(set)/ASCNAME
	loci=$$(airrcat --no-header -c locus $< | sort -u | paste -s -d ,)
	germset $G -g $(tables)/novel_alleles.tsv -s V $${loci:+-l $$loci} -o $(work)/v_alleles.tsv
	ascname $T $(ASCNAME) $(work)/v_alleles.tsv

# A model for each locus, and what it predicts along the V allele with the most reads.
$(tables)/mutability.tsv: $(call from_subjects,sites.tsv) $(tables)/genotypes.tsv $(set)/SHMTRAIN
	mkdir -p $(OUT)/models && rm -f $(OUT)/models/IG[HKL].model
	stack sites.tsv >"$$scratch/all"
	printf 'sequence_id\tsequence\n' | shmpredict >"$$scratch/none.tsv"
	for locus in $$(loci_in "$$scratch/all" IGH IGK IGL); do
	    keep_loci $$locus <"$$scratch/all" | mutsites -o "$$scratch/sites"
	    has_rows "$$scratch/sites" || continue
	    attempt "$$locus mutation model" shmtrain $T --data-name "the study's $$locus reads" \
	        $(SHMTRAIN) "$$scratch/sites" -o $(OUT)/models/$$locus.model || continue
	    commonest_v $$locus $(tables)/genotypes.tsv |
	        shmpredict -m $(OUT)/models/$$locus.model -o "$$scratch/$$locus.tsv"
	done
	airrcat "$$scratch"/*.tsv

$(tables)/too_small.tsv: $(call from_subjects,haplotype.tsv d_genes.tsv usage.tsv accounting.tsv) \
    $(tables)/mutability.tsv $(tables)/selection_tests.tsv
	collect_notes

$(tables)/provenance.tsv: $(addprefix $(set)/,GERMLINE BY KEEP $(FILTERS) files)
	printf 'item\tvalue\ngnuplot\t%s\n' "$$(gnuplot --version)"
	germset "$${germline[@]:---built-in}" 2>&1 >/dev/null | sed '/without a result/d; s/: /\t/'
	cat $^

# Figures. The book takes them as SVG, whatever FORMAT says.

GROUP_FIGURES = group_selection_intervals group_selection_densities
FIGURES = genotypes allele_frequencies haplotypes allele_clusters clone_distances D_gene_positions \
    V_usage D_usage J_usage mutability selection_intervals selection_densities \
    $(if $(HAS_GROUPS),$(GROUP_FIGURES))
figure = $(foreach name,$1,$(sort $(figures)/$(name).svg $(figures)/$(name).$(FORMAT)))

# A copy in a format that is no longer asked for would go on showing an earlier result.
draw = rm -f $(addprefix $(basename $@).,$(filter-out $(FORMAT),pdf png)) && draw

# How many subjects, samples or groups get a panel each, or a row or column each; and the most
# genes or alleles that repplot draws.
PANELS = 12
LINES = 200
GENES = --top 2000

$(call figure,genotypes): $(tables)/genotypes.tsv
	take_first $(LINES) subjects subject <$<
	$(draw) genotype -b subject $(GENES) "$$shown"
$(call figure,allele_frequencies): $(tables)/genotypes.tsv
	take_first $(LINES) subjects subject <$<
	$(draw) threshold -b subject $(GENES) "$$shown"
$(call figure,haplotypes): $(tables)/haplotypes.tsv
	take_first $(LINES) subjects subject <$<
	$(draw) haplotype -b subject $(GENES) "$$shown"
$(call figure,allele_clusters): $(tables)/asc.tsv
	ascname $T $(ASCNAME) -f dendrogram $(work)/v_alleles.tsv -o "$$scratch/trees"
	take_small_trees "$$scratch/trees"
	$(draw) dendrogram "$$shown"
$(call figure,clone_distances): $(call from_subjects,calls.tsv)
	stack calls.tsv | take_first $(PANELS) subjects subject
	$(draw) distance -b subject "$$shown"
$(call figure,D_gene_positions): $(tables)/d_genes.tsv
	take_first 4 subjects subject <$<
	$(draw) dposition -b subject,locus $(GENES) "$$shown"
$(call figure,V_usage D_usage J_usage): $(tables)/usage.tsv
	grep -E '^(segment|$(firstword $(subst _, ,$(@F))))\b' $< |
	    take_first $(LINES) samples subject,sample
	title="$${title:+$$title. }Each productive clone counts as one read"
	$(draw) usage -b subject,sample $(GENES) "$$shown"
$(call figure,mutability): $(tables)/mutability.tsv
	$(draw) mutability $<
$(call figure,selection_intervals): $(tables)/selection.tsv
	take_first $(LINES) samples subject,sample <$<
	$(draw) interval -b subject,sample,locus "$$shown"
$(call figure,selection_densities): $(tables)/selection.tsv
	take_first $(PANELS) samples subject,sample <$<
	pdfconv $T --grid -b subject,sample,locus "$$shown" -o "$$shown"
	$(draw) density "$$shown"
$(call figure,group_selection_intervals): $(tables)/selection_by_group.tsv
	take_first $(LINES) groups factor,level <$<
	$(draw) interval -b factor,level,locus "$$shown"
$(call figure,group_selection_densities): $(tables)/selection_by_group.tsv
	take_first $(PANELS) groups factor,level <$<
	pdfconv $T --grid -b factor,level,locus "$$shown" -o "$$shown"
	$(draw) density "$$shown"

IN_BOOK = samples too_small $(if $(HAS_GROUPS),selection_tests) read_accounting provenance

$(OUT)/book.html: $(TABLES:%=$(tables)/%.tsv) $(call figure,$(FIGURES))
	remove_former_subjects
	$(if $(HAS_GROUPS),,rm -f $(GROUP_FIGURES:%=$(figures)/%.{svg,pdf,png}))
	repbook -b subject --asc $(tables)/asc.tsv --haplotypes $(tables)/haplotypes.tsv \
	    $(IN_BOOK:%=--table $(tables)/%.tsv) $(FIGURES:%=--figure $(figures)/%.svg) \
	    $(tables)/genotypes.tsv
