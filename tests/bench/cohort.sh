# shellcheck shell=bash disable=SC2154
# Allele clustering against the seconds allowed, and the cohort filters against cut.

# variants N: that many distinct V alleles, each a built-in one with up to four substitutions.
variants() {
    germset -q -f fasta -l IGH -s V | paste - - | awk -v wanted="$1" '
        { name[NR] = $1; gapped[NR] = $2 }
        END {
            for (srand(1); made < wanted;) {
                sequence = gapped[parent = 1 + int(rand() * NR)]
                for (change = 0; change < 4; change++)
                    if (substr(sequence, at = 1 + int(rand() * length(sequence)), 1) != ".")
                        sequence = substr(sequence, 1, at - 1) \
                            substr("ACGT", 1 + int(rand() * 4), 1) substr(sequence, at + 1)
                if (!seen[sequence]++) print name[parent] "v" ++made "\n" sequence
            }
        }'
}
export -f variants

input cohort-alleles.fasta 'variants 5000'
input cohort-asc.tsv 'germset -q | ascname -q'
# Ten subjects, each with the example's reads under junctions of its own.
input cohort-reads.tsv "gzip -dc '$SOURCE/examples/data/ighv1.tsv.gz' | awk -F '\t' -v OFS='\t' '
    NR == 1 { for (i = 1; i <= NF; i++) if (\$i == \"junction\") at = i; print \$0, \"donor\"; next }
    { for (donor = 0; donor < 10; donor++) { \$at = \$at \"A\"; print \$0, donor } }'"

measure 'ascname -t 1 cohort-alleles.fasta' 2
report 'ascname, 5,000 alleles' "$cpu" 'two seconds' 2 1
measure 'ascname -t 1 --distance levenshtein cohort-alleles.fasta' 2
report 'ascname, 5,000 alleles, Levenshtein' "$cpu" 'two seconds' 2 1
measure 'ascname -t 2 --distance levenshtein cohort-alleles.fasta' 2
report 'the same, -t 2 (wall)' "$wall" 'two seconds' 2 1

measure 'cut -f 1,5 cohort-reads.tsv' 3
yardstick=$cpu
for command in 'ascmap cohort-asc.tsv' 'geneusage -b donor' 'haplocall -b donor'; do
    measure "$command -t 1 cohort-reads.tsv" 3
    report "${command%% *}, 175k rows" "$cpu" 'cut -f1,5' "$yardstick" 1
done
