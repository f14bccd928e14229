# What every step's script starts with. A script gets its input files as arguments, and what it
# writes to stdout, or to the file $out, becomes its target. It also has:
#
#   $subject, $sample   whose reads it works on, with the rest of its `names` record
#   $scratch            a folder for temporary files
#   $beside             a folder whose files are put next to the target
#   $no_reads           a table of rearrangements without rows
#   ${NOVELCALL[@]}     the settings that it names; ${GERMLINE[@]} is the set, as -g options
#   $KEEP               the reads' own columns to carry along, each after a comma
#   ${BY_READS[@]}      the columns of BY that group reads or cells, not samples
#
# and the functions below. Most steps need only `run`, which runs a filter, and `table`.
# shellcheck disable=SC2034 # the steps use the variables
set -euo pipefail
shopt -s inherit_errexit lastpipe nullglob extglob

work=$STUDY_OUT/work
out=$STUDY_PARTIAL/${STUDY_TARGET##*/}
beside=$STUDY_PARTIAL/beside
no_reads=$STUDY/driver/no_reads.tsv
export LC_ALL=C scratch=$STUDY_PARTIAL/scratch subject='' sample=''

files=()
for argument; do
    # shellcheck source=/dev/null
    if [[ $argument == */names ]]; then source "$argument"; else files+=("$argument"); fi
done
set -- "${files[@]}"
exec >"$out"

# Gathers the filters' reports, with whose they are and from which step.
finish_step() {
    (($? == 0)) || exit
    local reports=("$scratch"/report*)
    if ((${#reports[@]})); then
        step=${0##*/} awk -v OFS='\t' '
        BEGIN { print "subject", "sample", "step", "program", "kind", "name", "group", "value" }
        !/^program\t/ {
            print ENVIRON["subject"], ENVIRON["sample"], ENVIRON["step"], $0 }' "${reports[@]}"
    fi >"$STUDY_PARTIAL/finished" || exit
}
trap finish_step EXIT

# run FILTER [ARGUMENT]...: with the study's threads, keeping its counts and warnings.
run() {
    report=$scratch/report.$BASHPID.$((++n_runs))
    "$1" -t "$STUDY_THREADS" --report "$report" "${@:2}"
}
n_runs=0

# try WHAT FILTER [ARGUMENT]...: as run, but false, with a note, if the filter finds too little data
# for WHAT. Any other failure ends the step. In a pipe, put it in braces with its || part.
try() {
    local status=0 kind reason held=$scratch/held.$BASHPID
    run "${@:2}" >"$held" || status=$?
    ((status != 0)) || { cat "$held" && return; } || exit
    [[ $status == 1 && -e $report ]] || exit "$status"
    while IFS=$'\t' read -r _ kind reason; do
        [ "$kind" = too_few ] || continue
        too_small "$1" "${reason##*$'\t'}"
        return 1
    done <"$report"
    exit 1
}

# too_small WHAT REASON
too_small() {
    printf 'igsieve-study\ttoo_small\t%s\t\t%s\n' "$1" "$2" >>"$scratch/report" || exit
}

# table_awk PROGRAM [ARGUMENT]...: awk, with cell("name") for a column; see awk/table.awk.
# PROGRAM is the text of one, or the name of a file in awk/.
table_awk() {
    if [[ $1 == *.awk ]]; then
        awk -f "$STUDY/awk/table.awk" -f "$STUDY/awk/$1" "${@:2}"
    else
        awk -f "$STUDY/awk/table.awk" -f /dev/fd/3 "${@:2}" 3<<<"$1"
    fi
}

# table [ARGUMENT]...: airrcat, to choose rows and columns.
table() {
    airrcat -q -t "$STUDY_THREADS" "$@"
}

has_rows() {
    { read -r _ && read -r _; } <"$1"
}

# label COLUMN VALUE [FILE]: adds a first column.
label() {
    COLUMN=$1 VALUE=$2 awk '{ print ENVIRON[NR == 1 ? "COLUMN" : "VALUE"] "\t" $0 }' "${@:3}"
}

# stack FILE...: tables one below the other, as they are, under the header of the first with rows.
stack() {
    table_awk stack.awk "$@"
}

# sorted [FILE]: the rows in order, below their header.
sorted() {
    awk 'NR == 1 { print; fflush(); next } { print | "sort -V" }' "$@"
}

# with_frequency COLUMNS: adds each row's share of the `count` of the rows that agree in these.
with_frequency() {
    table_awk frequency.awk -v columns="$1"
}

# each_once COLUMNS: the list without the names that it repeats.
each_once() {
    local column columns name kept=
    IFS=, read -r -a columns <<<"$1"
    for column in "${columns[@]}"; do
        name=${column%\?}
        [[ ${kept,,}, == *,"${name,,}"?(\?),* ]] || kept+=,$column
    done
    echo "${kept#,}"
}

# report_of TARGET: the file with the reports of the step that made it.
report_of() {
    local name=${1#"$STUDY_OUT"/}
    echo "$work/reports/${name#work/}"
}

# loci_in LOCI FILE...: those of the loci, joined by commas, that the tables have rows of.
loci_in() {
    table --no-header --count -c locus --where "locus=$1" "${@:2}" | cut -f 1 | sort
}
