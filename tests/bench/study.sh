# shellcheck shell=bash disable=SC2154
# The whole study, from gzipped FASTQ to the book, on two cores: one deep sample, and a cohort.

reads=1000000
[ -z "${QUICK:-}" ] || reads=100000
cells='--mutation 0.04 --clone-size 3 --out-of-frame 0.05 --errors 0.001 --novel 2 --heterozygous IGHJ6'

# The most memory that the process group holds at once, sampled until its leader ends.
watch_memory() {
    local most=0 now
    while kill -0 "$1" 2>/dev/null; do
        now=$(ps -e -o pgid= -o rss= | awk -v group="$1" '$1 == group { kb += $2 } END { print int(kb / 1024) }')
        ((now < most)) || most=$now
        sleep 0.25
    done
    echo "$most"
}

# time_study SUBJECTS: the reads are shared among them, as plain gzip, which one thread must inflate.
time_study() {
    local each=$((reads / $1)) subject TIMEFORMAT='%U %S %R' user system
    echo file,sample,subject,arm >study.csv
    for ((subject = 1; subject <= $1; subject++)); do
        input "study_${each}_$subject.fq.gz" "vdjsim -n $each --seed $subject $cells -f fastq | gzip -1"
        echo "study_${each}_$subject.fq.gz,s$subject,p$subject,arm$((subject % 2))" >>study.csv
    done
    rm -rf study_results
    set -m
    { time taskset -c "$two_cores" igsieve-study SHEET=study.csv OUT=study_results >study.log 2>&1; } 2>spent &
    set +m
    peak_mb=$(watch_memory $!)
    wait $! || { cat study.log && exit 1; }
    read -r user system wall <spent
    report "study, $reads reads of $1 subject(s) (wall)" "$wall" '120 s a million' "$((120 * reads / 1000000))" 1
    echo "  CPU $user + $system s; $peak_mb MB in all processes (target: under 2000);" \
        "$(du -sm study_results | cut -f 1) MB on disk"
}

two_cores=$(taskset -cp $$ | awk -F '[ ,]' '{
    for (i = 6; i <= NF; i++) for (cpu = int($i); cpu <= substr($i, index($i, "-") + 1) + 0 && n < 2; cpu++)
        printf "%s%d", n++ ? "," : "", cpu }')
time_study 1
[ -n "${QUICK:-}" ] || time_study 10
