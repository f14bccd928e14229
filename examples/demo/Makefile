# What ./bootstrap demo runs: three pipes on real annotated reads, and then the whole study on a
# small cohort. With the programs on PATH, in any folder:
#
#     make -f path/to/examples/demo/Makefile

DATA := $(dir $(lastword $(MAKEFILE_LIST)))../data

SHELL = bash
.SHELLFLAGS = -e -o pipefail -c
.DELETE_ON_ERROR:

# Prints a table with its columns lined up.
ALIGN = awk -F '\t' '{ rows[NR] = $$0; \
        for (i = 1; i <= NF; i++) if (length($$i) > width[i]) width[i] = length($$i) } \
    END { for (row = 1; row <= NR; row++) { n = split(rows[row], cells, "\t"); \
        for (i = 1; i < n; i++) printf "  %-" width[i] "s", cells[i]; print "  " cells[n] } }'

all: selection.tsv d_genes.tsv genotype.tsv study
	@printf '\n== Selection an hour before and a week after influenza vaccination (BASELINe)\n'
	@airrcat -c sample_id,region,sequences,pooled_sigma,pooled_ci_lower,pooled_ci_upper \
	    selection.tsv | $(ALIGN)
	@printf '\n== D genes from the CDR3s of one person, with no D reference (MINING-D)\n'
	@airrcat -c sequence,class,nearest_allele d_genes.tsv | $(ALIGN)
	@printf '\n== The IGHV1 alleles of that person (PIgLET)\n'
	@airrcat -c in_genotype,allele,count,frequency genotype.tsv | grep -v ^F | \
	    awk -F '\t' -v OFS='\t' '{ $$2 = (NR == 1 ? "asc_name" : $$2) OFS $$2; print }' | \
	    ascmap --to iuis asc.tsv | $(ALIGN)
	@printf '\n== The study: four simulated people from FASTQ, and the real vaccination reads\n'
	@$(ALIGN) results/tables/samples.tsv
	@printf '\nUndocumented alleles found:\n'
	@airrcat -c subject,allele,reads results/tables/novel_alleles.tsv | $(ALIGN)
	@printf '\nSteps with too little data:\n'
	@$(ALIGN) results/tables/too_small.tsv
	@printf '\nOpen %s in a browser.\n' "$$PWD/results/book.html"
	@printf 'For your own reads, write a sheet like %s and run:\n' "$$PWD/samples.csv"
	@printf '  %s SHEET=samples.csv\n' "$$(command -v igsieve-study)"

selection.tsv: $(DATA)/vaccination.tsv.gz
	cloneconsensus -q -b sample_id $< | mutcount -q | selpdf -q | pdfconv -q -b sample_id -o $@

cdr3.tsv: $(DATA)/ighv1.tsv.gz
	cdr3extract -q $< | cdr3consensus -q -o $@

d_genes.tsv: cdr3.tsv
	kmercount --top 600 $< | dextend $< | dmerge -q $< | drefine -q $< | dclassify -o $@

asc.tsv:
	germset -q --built-in -l IGH -s V | ascname -q -o $@

genotype.tsv: asc.tsv $(DATA)/ighv1.tsv.gz
	ascmap -q $^ | genocall -q -s V -g asc.tsv -o $@

# Each simulated person has two undocumented alleles, and more mutations after than before.
# They are not selected, but their hot spots are not quite HH_S5F's, which shows as a sigma of -0.2.
PEOPLE = 1 2 3 4
READS = $(foreach time,before after,$(PEOPLE:%=sim%_$(time).fastq.gz) real_$(time).fasta.gz)
SIMULATE = vdjsim --subject $* --novel 2 --heterozygous IGHJ6 --out-of-frame 0.1 --errors 0.001 \
    --reversed 0.5 -f fastq -o $@

sim%_before.fastq.gz:
	$(SIMULATE) --seed 1$* -n 8000 --mutation 0.01

sim%_after.fastq.gz:
	$(SIMULATE) --seed 2$* -n 4000 --mutation 0.06 --clone-size 4

real_%.fasta.gz: $(DATA)/vaccination.tsv.gz
	airrcat -c sample_id,sequence_id,c_call,sequence_alignment $< | \
	    grep -e ^sample_id -e '^$(if $(filter before,$*),-1h,+7d)' | airrcat --fasta -c c_call -o $@

samples.csv: $(READS)
	printf '%s\n' $^ | sed -E 's/((.*)_([a-z]*)).*/&,\3,\2,\3/; 1i file,sample,subject,time' >$@

study: samples.csv
	igsieve-study SHEET=$< >/dev/null

.PHONY: all study
