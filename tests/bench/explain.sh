# shellcheck shell=bash disable=SC2154
# shellcheck source=../points.bash
source "$SOURCE/tests/points.bash"
export -f blobs

input explain_17k.tsv 'blobs 17000 16 20'
input explain_8k.tsv 'head -n 8001 explain_17k.tsv'
input explain_1700.tsv 'head -n 1701 explain_17k.tsv'
input explain_reads.tsv 'vdjsim -q -n 100000 --mutation 0.05 | airrcat -c sequence_id,sequence'

versus 'g4score, 100k reads' 'g4score -t 1 explain_reads.tsv' 'gzip -1' 'gzip -1 <explain_reads.tsv' 1 2
measure 'tsnemap -t 1 explain_1700.tsv' 3
map=$cpu
measure 'tsnemap -t 1 explain_17k.tsv' 1
report 'tsnemap, 17,000 rows' "$cpu" '12 x 1,700 rows' "$(awk "BEGIN { print 12 * $map }")" 1
alone=$wall
measure 'tsnemap -t 2 explain_17k.tsv' 1
report 'tsnemap, -t 2 (wall)' "$wall" 'itself at -t 1' "$alone" 1.8
scaling 'pamcluster, 8,000 rows' 'pamcluster explain_8k.tsv'

# r_seconds 'R CALL': its CPU time on the values `x`, without R's start-up.
r_seconds() {
    Rscript -e 'x <- read.delim("explain_1700.tsv")[-1]; library(cluster); library(Rtsne)' \
        -e "cat(sum(system.time($1)[1:2]))"
}

if [ -z "${QUICK:-}" ] && have Rscript; then
    report 'tsnemap, 1,700 rows' "$map" 'Rtsne, 750 iterations' \
        "$(r_seconds 'Rtsne(as.matrix(x), pca = FALSE, max_iter = 750)')" 2
    measure 'pamcluster -t 1 explain_1700.tsv'
    report 'pamcluster, 1,700 rows' "$cpu" 'cluster::pam, FastPAM1' \
        "$(r_seconds 'pam(daisy(x, metric = "gower"), 5, pamonce = 3)')" 2
fi
