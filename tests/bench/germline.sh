# shellcheck shell=bash disable=SC2154,SC2016
# Loading germline sets, ascname, vdjsim, airruniq, and finding alleles that a set has lost.

input human_ungapped.fasta 'germset -q --built-in -f ungapped'
for set in --built-in human_ungapped.fasta; do
    measure "for run in {1..10}; do germset -q $set; done" 3
    report "germset $set, 10 runs" "$cpu" '50 ms a run' 0.5 1
done

# Each V of these reads is a heavy-chain allele with a few substitutions.
input alleles_4k.tsv 'vdjsim -q -n 4000 --mutation 0.01 --usage-range 1 | airrcat --no-header -c v_call,sequence_alignment |
    awk '\''BEGIN { print "allele\tsequence" } { sub(/,.*/, "", $1); print $1 "v" NR "\t" substr($2, 1, 312) }'\'
scaling 'ascname, Levenshtein, 4,000 alleles' 'ascname --distance levenshtein alleles_4k.tsv'

input clones.fasta 'vdjsim -n 300000 --mutation 0.01 --clone-size 3 -f fasta'
input clones.tsv 'vdjsim -n 60000 --mutation 0.01 --clone-size 3'
versus 'vdjsim, 300k mutated reads' 'vdjsim -n 300000 --mutation 0.05 -f fasta -t 1' \
    'gzip -1 of such reads' 'gzip -1 <clones.fasta' 1 1
scaling 'vdjsim, 300k mutated reads' 'vdjsim -n 300000 --mutation 0.05 -f fasta'

versus 'airruniq, 300k reads' 'airruniq -t 1 clones.fasta' \
    'sort | uniq -c' "grep -v '>' clones.fasta | sort --parallel 1 | uniq -c" 2 2
versus 'airruniq, 60k rows' 'airruniq -t 1 clones.tsv' \
    'awk' "awk -F '\t' '!seen[\$2]++' clones.tsv" 2 2

# Does a common V allele come back to the last base, once it or its gene is taken from the set?
# shellcheck source=/dev/null
source "$SOURCE/tests/genotype.bash"
if have "$SHARED/data/cells/human_paired.fasta.gz"; then
    removal_trials "$SHARED/data/cells/human_paired.fasta.gz" 100 | awk '
        { back += $3 } !$3 { missed = missed " " $1 "(" $2 ")" }
        END { print back, "of", NR, "removed alleles came back (target 90%); missed:" missed }'
fi
