# A random search over the DeepSHM network's hyperparameters, as in the paper. In an empty folder:
#
#     make -f .../examples/deepshm/Makefile -j 4 SITES=sites.tsv DRAWS=100
#
# Each draw is cross-validated by gene family. ranking.tsv lists them, best first, and best.model is
# the winner's fit. The best of many scores flatters its draw, so the family HOLD_OUT takes no part
# in the search or that fit: held_out.tsv has its sites with predictions, for a fair judgement.
# Raising DRAWS later adds only the new draws. Without SITES the example reads are counted.

here := $(dir $(lastword $(MAKEFILE_LIST)))

SITES = example_sites.tsv
HOLD_OUT = IGHV4
# frequency, substitution or weighted
TARGET = frequency
K = 15
DRAWS = 20
EPOCHS = 30
SEED = 1

SHELL = bash
.SHELLFLAGS = -o pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:

score = $(if $(filter substitution,$(TARGET)),r_sub,r_log)
train = shmtrain -q --kind deepshm --target $(TARGET) -k $(K) --epochs $(EPOCHS) --seed $(SEED)
# $(call family,==) keeps the header and the held-out family's rows; != keeps the others.
family = gzip -dcf $< | awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$$i] = i } \
	NR == 1 || $$at["family"] $(1) "$(HOLD_OUT)"'

all: ranking.tsv held_out.tsv
	@head -n 6 ranking.tsv

example_sites.tsv: $(here)../data/vaccination.tsv.gz
	mutsites --keep all $< -o $@

search_sites.tsv: $(SITES)
	$(call family,!=) >$@

draw_%.options: $(here)draw.awk
	awk -v seed=$(SEED) -v draw=$* -v k=$(K) -f $< >$@

draw_%.scores: draw_%.options search_sites.tsv
	$(train) -t 1 $$(<$<) --cv scores search_sites.tsv -o $@

ranking.tsv: $(foreach draw,$(shell seq $(DRAWS)),draw_$(draw).scores)
	printf '$(score)\toptions\n' >$@
	for scores in $^; do \
	    awk -F '\t' -v options="$$(<$${scores%.scores}.options)" \
	        'NR == 1 { for (i = 1; i <= NF; i++) at[$$i] = i } \
	         $$1 == "mean" { print $$at["$(score)"] "\t" options }' $$scores; \
	done | LC_ALL=C sort -t $$'\t' -k 1,1gr >>$@

best.model: ranking.tsv search_sites.tsv
	$(train) $$(sed -n 2p $< | cut -f 2) search_sites.tsv -o $@

held_out.tsv: $(SITES) best.model
	$(call family,==) | shmpredict -m best.model -o $@

.PHONY: all
