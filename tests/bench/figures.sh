# shellcheck shell=bash disable=SC2154
# Figures and the book: a small figure against 50 ms, and ten times the subjects against one.

# cohort N: the genotypes of that many simulated subjects.
cohort() {
    for subject in $(seq "$1"); do
        vdjsim -q -n 1000 --seed "$subject" | airrcat --set "subject=s$subject" -c subject,v_call,d_call,j_call
    done | awk 'NR == 1 || $1 != "subject"' | genocall -q -b subject
}
export -f cohort

input figures-15.tsv 'cohort 15'
input figures-150.tsv 'cohort 150'
input figures-rows.tsv 'sed -n 1,101p figures-15.tsv'

if have gnuplot; then
    measure 'repplot genotype figures-rows.tsv'
    report 'repplot genotype, 100 rows' "$cpu" '50 ms' 0.05 1
    for kind in genotype threshold; do
        measure "repplot $kind figures-15.tsv" 2
        allowed=$(awk "BEGIN { print 12 * $cpu }")
        measure "repplot $kind figures-150.tsv" 2
        report "repplot $kind, 150 subjects" "$cpu" '12 times 15 subjects' "$allowed" 1
    done
fi
measure 'repbook figures-15.tsv'
allowed=$(awk "BEGIN { print 12 * $cpu }")
measure 'repbook figures-150.tsv'
report 'repbook, 150 subjects' "$cpu" '12 times 15 subjects' "$allowed" 1
