# shellcheck shell=bash disable=SC2154
# clonecall, cloneconsensus, clonetree, cdr3consensus, dassign and dvalidate.

# one_bucket ROWS CHANGES: 48-base junctions of one V and J, each that many changes from one parent.
one_bucket() {
    awk -v rows="$1" -v changes="$2" 'BEGIN {
        srand(1); print "v_call\tj_call\tjunction"
        split("A C G T", bases); parent = "GATCGGTATAGCAGTGGCTGGTACTTTGAC"
        while (rows--) {
            middle = ""
            for (i = 1; i <= 30; i++)
                middle = middle (30 * rand() < changes ? bases[1 + int(4 * rand())] : substr(parent, i, 1))
            print "IGHV3-23*01\tIGHJ4*02\tTGTGCGAGA" middle "GACTACTGG"
        }
    }'
}
export -f one_bucket

# growth WORK 'COMMAND' SMALL LARGE: ten times the input may cost twelve times the time.
growth() {
    measure "$2 -t 1 $3" 3
    local allowed
    allowed=$(awk -v cpu="$cpu" 'BEGIN { print 12 * cpu }')
    measure "$2 -t 1 $4" 2
    report "$1" "$cpu" '12 x a tenth of it' "$allowed" 1
}

clonal='vdjsim --clone-size 4 --mutation 0.05'
input clonal_100k.tsv "$clonal -n 100000"
input junctions_1m.tsv "$clonal -n 1000000 | cut -f1,7,9,11"
input junctions_100k.tsv 'head -n 100001 junctions_1m.tsv'

if [ -z "${QUICK:-}" ] && have DefineClones.py "$SHARED/data/selection/example.tsv.gz"; then
    input example.tsv "zcat '$SHARED/data/selection/example.tsv.gz' | airrcat --set sequence=N \
        --set junction_aa=X --set v_cigar= --set d_cigar= --set j_cigar="
    versus 'clonecall, 2k rows' 'clonecall -t 1 --threshold 0.16 example.tsv' Change-O \
        'DefineClones.py -d example.tsv -o changeo.tsv --act set --model ham --norm len --dist 0.16 --nproc 1' 500 1
fi
growth 'clonecall, 1M rows' clonecall junctions_100k.tsv junctions_1m.tsv
echo "clonecall, 1M rows: $peak_mb MB (target: under 1000)"

for size in 10000 100000; do
    input unrelated_$size.tsv "one_bucket $size 30"
    input related_$size.tsv "one_bucket $size 6"
done
growth 'clonecall, 100k unrelated in one bucket' clonecall unrelated_10000.tsv unrelated_100000.tsv
growth 'clonecall, one clone of 100k' clonecall related_10000.tsv related_100000.tsv
growth 'cdr3consensus, 1M CDR3s' cdr3consensus junctions_100k.tsv junctions_1m.tsv

versus 'cloneconsensus, 100k rows' 'cloneconsensus -t 1 clonal_100k.tsv' 'cut -f1,5' \
    'cut -f1,5 clonal_100k.tsv' 0.33 3

# RELEASED is a folder with the programs of release 0.2.0. Any such pipe must at least read the table
# twice and pass it on once, which is what the cats do.
if [ -z "${QUICK:-}" ]; then
    input annotated_1m.tsv "$clonal -n 1000000 | airrcat -c sequence_id,sequence | vdjalign -q"
    pipe='clonecall -t 1 annotated_1m.tsv | cloneconsensus -t 1'
    versus 'clonecall | cloneconsensus, 1M rows' "$pipe" 'cat; cat | cat' \
        'cat annotated_1m.tsv; cat annotated_1m.tsv | cat' 0.15 3
    ! have "${RELEASED:-RELEASED}/clonecall" ||
        versus 'clonecall | cloneconsensus, 1M rows' "$pipe" 'release 0.2.0' "PATH='$RELEASED'; $pipe" 3 3
fi

input one_clone_100k.tsv 'vdjsim -n 100000 --clone-size 100000000 --mutation 0.05'
measure 'clonetree -t 1 one_clone_100k.tsv' 1
report 'clonetree, one clone of 100k' "$cpu" 'a minute' 60 1

# iqtree_each FOLDER: a tree for each FASTA file in it.
iqtree_each() {
    for clone in "$1"/*.fa; do
        iqtree2 -s "$clone" -m GTR -fast -nt 1 -redo -quiet
    done
}
export -f iqtree_each

lineages=$SHARED/data/lineage/sim.tsv.gz
if [ -z "${QUICK:-}" ] && have iqtree2 "$lineages"; then
    rm -rf lineages && mkdir lineages
    airrcat --no-header -c clone_id,sequence_id,sequence_alignment,germline_alignment "$lineages" | tr . - |
        awk '{ file = "lineages/" $1 ".fa"; if (!seen[$1]++) print ">germline\n" $4 >file; print ">" $2 "\n" $3 >file }'
    versus 'clonetree, 57 clones' "clonetree -t 1 '$lineages'" 'iqtree2 -fast' 'iqtree_each lineages' 50 1
fi
versus 'dassign, 1M CDR3s' 'dassign -t 1 junctions_1m.tsv' 'gzip -1' 'gzip -1 <junctions_1m.tsv' 1 1

input genome.fq.gz "awk 'BEGIN {
    srand(1); split(\"A C G T\", bases)
    for (i = 0; i < 1024; i++) for (j = 0; j < 5; j++) {
        words[i] = words[i] bases[1 + int(i / 4 ^ j) % 4]
        scores[i] = scores[i] (rand() < 0.9 ? \"F\" : \":\")
    }
    for (read = 0; read < 200000; read++) {
        sequence = quality = \"\"
        for (i = 0; i < 30; i++) {
            sequence = sequence words[int(1024 * rand())]
            quality = quality scores[int(1024 * rand())]
        }
        print \"@\" read \"\\n\" sequence \"\\n+\\n\" quality
    }
}' | gzip -1"
versus 'dvalidate, 200k reads' 'dvalidate -t 1 genome.fq.gz' zcat 'zcat genome.fq.gz' 1 3

scaling 'clonecall, 1M rows' 'clonecall junctions_1m.tsv'
scaling 'clonecall, 100k annotated rows' 'clonecall clonal_100k.tsv'
scaling 'cloneconsensus, 100k rows' 'cloneconsensus clonal_100k.tsv'
scaling 'clonetree, 100k rows' 'clonetree clonal_100k.tsv'
scaling 'cdr3consensus, 1M CDR3s' 'cdr3consensus junctions_1m.tsv'
scaling 'dassign, 1M CDR3s' 'dassign junctions_1m.tsv'
