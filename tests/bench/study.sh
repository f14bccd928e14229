# shellcheck shell=bash disable=SC2154
# The whole study, from gzipped FASTQ to the book, on two cores: merged reads of one deep sample and
# of a cohort, and raw pairs with UMIs. These variables choose the runs:
#
#   STUDY_READS=N     merged reads (a million; 0 for none)
#   STUDY_PAIRS=N     pairs (a million; 0 for none)
#   STUDY_SUBJECTS=   the numbers of subjects to share them among ("1 10"; for pairs, the first)
#   STUDY_SLURM=yes   on the two nodes of examples/cluster/with-cluster, which needs root
#   RELEASED=FOLDER   also time the merged reads with release 0.2.0, whose build/filters this is

usual=1000000 cohorts='1 10'
[ -z "${QUICK:-}" ] || usual=100000 cohorts=1
read -r -a cohorts <<<"${STUDY_SUBJECTS:-$cohorts}"
cells='--mutation 0.04 --clone-size 3 --out-of-frame 0.05 --novel 2 --heterozygous IGHJ6'
copies=5

# watch_use PROCESS: the most megabytes that it and all below it hold at once, in memory and on disk.
watch_use() {
    local memory=0 disk=0 now
    while kill -0 "$1" 2>/dev/null; do
        now=$(ps -e -o pid= -o ppid= -o rss= | awk -v top="$1" '{ parent[$1] = $2; kb[$1] = $3 } END {
            for (pid in kb) {
                for (above = pid; above != top && above in parent;) above = parent[above]
                if (above == top) total += kb[pid]
            }
            print int(total / 1024) }')
        ((now < memory)) || memory=$now
        now=$(du -s -m -c study_results study_tmp 2>/dev/null | awk 'END { print $1 + 0 }') || true
        ((now < disk)) || disk=$now
        sleep 0.5
    done
    echo "$memory $disk"
}

# time_study TITLE READS: runs study.csv.
time_study() {
    local TIMEFORMAT='%U %S %R' user system wall memory disk
    local command=(igsieve-study SHEET=study.csv OUT=study_results)
    [ -z "${STUDY_SLURM:-}" ] ||
        command=("$SOURCE/examples/cluster/with-cluster" "${command[@]}" SLURM=yes -j 4)
    rm -rf study_results && mkdir -p study_tmp
    { time TMPDIR=$PWD/study_tmp taskset -c "$two_cores" "${command[@]}" >study.log 2>&1; } 2>spent &
    read -r memory disk < <(watch_use $!)
    wait $! || { cat study.log && exit 1; }
    read -r user system wall <spent
    report "study, $1${STUDY_SLURM:+, Slurm} (wall)" "$wall" '120 s a million' "$((120 * $2 / 1000000))" 1
    echo "  CPU $user + $system s; $memory MB in all processes" \
        "(target: under 2000); $disk MB on disk at most, and $(du -sm study_results | cut -f 1) at the end"
}

# The files are plain gzip, as sequencers write them, which one thread must inflate.
time_reads() {
    local each=$(($1 / $2)) subject file
    echo file,sample,subject,arm >study.csv
    for ((subject = 1; subject <= $2; subject++)); do
        file=study_${each}_$subject.fq.gz
        input "$file" "vdjsim -n $each --seed $subject $cells --errors 0.001 -f fastq | gzip -1"
        echo "$file,s$subject,p$subject,arm$((subject % 2))" >>study.csv
    done
    time_study "$1 reads of $2 subject(s)" "$1"
    if [ -n "${RELEASED:-}" ]; then
        local study='rm -rf study_results && igsieve-study SHEET=study.csv OUT=study_results'
        measure "PATH='$RELEASED:$RELEASED/../study:$PATH'; $study" 2
        local theirs=$cpu
        measure "$study" 2
        report "study, $1 reads of $2 subject(s)" "$cpu" 'release 0.2.0' "$theirs" 2
    fi
}

time_pairs() {
    local each=$(($1 / $2 / copies)) subject name pairs=0
    echo file,file2,sample,subject,arm >study.csv
    for ((subject = 1; subject <= $2; subject++)); do
        name=study_pairs_${each}_$subject
        input "$name.pairs" "vdjsim -n $each --seed $subject $cells --copies $copies \
            --r1 ${name}_R1.fq --r2 ${name}_R2.fq >/dev/null &&
            echo \$((\$(wc -l <${name}_R1.fq) / 4)) && gzip -1 -f ${name}_R[12].fq"
        pairs=$((pairs + $(<"$name.pairs")))
        echo "${name}_R1.fq.gz,${name}_R2.fq.gz,s$subject,p$subject,arm$((subject % 2))" >>study.csv
    done
    time_study "$pairs pairs with UMIs of $2 subject(s)" "$pairs"
}

two_cores=$(taskset -cp $$ | awk -F '[ ,]' '{
    for (i = 6; i <= NF; i++) for (cpu = int($i); cpu <= substr($i, index($i, "-") + 1) + 0 && n < 2; cpu++)
        printf "%s%d", n++ ? "," : "", cpu }')
for subjects in "${cohorts[@]}"; do
    ((${STUDY_READS:-$usual} == 0)) || time_reads "${STUDY_READS:-$usual}" "$subjects"
done
((${STUDY_PAIRS:-$usual} == 0)) || time_pairs "${STUDY_PAIRS:-$usual}" "${cohorts[0]}"
