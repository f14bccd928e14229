# shellcheck shell=bash disable=SC2154
# airrcat on clean TSV, against cut.
input annotated.tsv 'vdjsim -n 60000 --seed 11 | airrcat --fasta | vdjalign -q'
input narrow.tsv 'vdjsim -n 200000 --seed 12 | airrcat'
versus 'airrcat, 60k rows from vdjalign' 'airrcat -t 1 annotated.tsv' 'cut -f1,5' 'cut -f1,5 annotated.tsv' 1
versus 'airrcat, 200k rows from vdjsim' 'airrcat -t 1 narrow.tsv' 'cut -f1,5' 'cut -f1,5 narrow.tsv' 1
