# What ./bootstrap demo runs. With the programs on PATH, in any folder:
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

all: selection.tsv d_genes.tsv genotype.tsv
	@printf '\n== Selection an hour before and a week after influenza vaccination (BASELINe)\n'
	@airrcat -c sample_id,region,sequences,pooled_sigma,pooled_ci_lower,pooled_ci_upper \
	    selection.tsv | $(ALIGN)
	@printf '\n== D genes from the CDR3s of one person, with no D reference (MINING-D)\n'
	@airrcat -c sequence,class,nearest_allele d_genes.tsv | $(ALIGN)
	@printf '\n== The IGHV1 alleles of that person (PIgLET)\n'
	@airrcat -c in_genotype,allele,count,frequency genotype.tsv | grep -v ^F | cut -f 2- | $(ALIGN)

selection.tsv: $(DATA)/vaccination.tsv.gz
	cloneconsensus -q -b sample_id $< | mutcount -q | selpdf -q | pdfconv -q -b sample_id -o $@

cdr3.tsv: $(DATA)/ighv1.tsv.gz
	cdr3extract -q $< | cdr3consensus -q -o $@

d_genes.tsv: cdr3.tsv
	kmercount --top 600 $< | dextend $< | dmerge -q $< | dclassify -o $@

asc.tsv:
	germset -q --built-in -l IGH -s V | ascname -q -o $@

genotype.tsv: asc.tsv $(DATA)/ighv1.tsv.gz
	ascmap -q $^ | genocall -q -s V -g asc.tsv -o $@

.PHONY: all
