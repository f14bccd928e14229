# What did the networks learn? The analyses of DeepSHM (Tang, Krantsevich and MacCarthy 2022), on
# any site table. With the programs on PATH, in an empty folder:
#
#     make -f path/to/examples/interpret/Makefile SITES=sites.tsv
#
# Without SITES the example reads are counted. They are productive, and no site at which every change
# is silent can be a WRC, so all their sites are taken. Those results mix selection with targeting:
# for real work, count frameshifted reads, as the paper did.
#
# map.tsv            t-SNE of the weighted-substitution network's encodings, with PAM clusters for
#                    each centre base; drawn in map_base, map_cluster and map_frequency.svg
# clusters.tsv       each cluster's size, mutation frequency and shares of new bases
# logos.tsv, .svg    each cluster's k-mers
# motifs.tsv, .svg   motifs in the frequency network's attributions, for each kind of hotspot
# contexts.tsv       one-sided tests between the contexts of COMPARE, on both strands; as in the
#                    paper, each row is an observation
# flanks.tsv         what each base does to mutability from outside the central 5-mer
# substitutions.tsv  each substitution type's correlation with mutability
# g4.tsv             mutations to G at G4_POSITIONS in each family, and their change in G4Hunter
#                    score, which stands in for the paper's trained G4 network
#
# `make tables` leaves out the figures, which need gnuplot.

here := $(dir $(lastword $(MAKEFILE_LIST)))

SITES = example_sites.tsv
K = 15
# Sites with fewer reads help to train, but their frequencies are too rough to describe.
MIN_COVERAGE = 30
CLUSTERS = 5
HOTSPOTS = WRC,GYW,WA,TW
COMPARE = WWRCT,SWRCT,WWRCV,SWRCV WAT,WAV
G4_POSITIONS = 21 44 45 49
SEED = 1
# More options for shmtrain
TRAIN =

SHELL = bash
.SHELLFLAGS = -e -o pipefail -c
.DELETE_ON_ERROR:
export LC_ALL = C

# $(call summarise,NAME) runs NAME.awk.
summarise = awk -f $(here)columns.awk -f $(here)$(1).awk
sort_rows = { IFS= read -r header; echo "$$header"; sort -t $$'\t' -k 1,1 -k 2,2n -k 2; }

all: tables figures
tables: map.tsv clusters.tsv logos.tsv motifs.tsv contexts.tsv flanks.tsv substitutions.tsv g4.tsv
figures: map_base.svg map_cluster.svg map_frequency.svg logos.svg motifs.svg

example_sites.tsv: $(here)../data/ighv1.tsv.gz
	clonecall $< | mutsites --keep all -o $@

frequency.model weighted.model: %.model: $(SITES)
	shmtrain --kind deepshm --target $* -k $(K) --seed $(SEED) $(TRAIN) $< -o $@

encodings.tsv: $(SITES) weighted.model
	shmexplain -m weighted.model --encodings $< | \
	    $(call summarise,observed) -v least=$(MIN_COVERAGE) >$@

map.tsv: encodings.tsv
	pamcluster -k $(CLUSTERS) -b base $< | tsnemap --seed $(SEED) -o $@

clusters.tsv: map.tsv
	$(call summarise,clusters) $< | $(sort_rows) >$@

logos.tsv: map.tsv
	airrcat -c base,cluster,kmer $< | shmmotif --logo -b base,cluster -o $@

attributions.tsv: encodings.tsv frequency.model
	airrcat -c base,kmer,coverage,mutations,frequency $< | shmexplain -m frequency.model -o $@

motifs.tsv: attributions.tsv
	shmmotif --within '$(HOTSPOTS)' $< -o $@

contexts.tsv: encodings.tsv
	shmmotif --independent $(COMPARE:%=--compare '%') $< -o $@

flanks.tsv: attributions.tsv
	$(call summarise,flanks) $< >$@

substitutions.tsv: encodings.tsv
	$(call summarise,substitutions) $< >$@

g4.tsv: encodings.tsv
	g4score --to G $< | $(call summarise,g4) -v positions='$(G4_POSITIONS)' | $(sort_rows) >$@

map_%.svg: map.tsv
	repplot map --colour $* $< -o $@

logos.svg motifs.svg: %.svg: %.tsv
	repplot logo $< -o $@

.PHONY: all tables figures
