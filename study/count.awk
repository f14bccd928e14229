# Passes on the rows that `step` keeps, and writes to the file `counts` how many reads of each
# sample met each fate: sample, step, the reason for a loss or nothing, and the number.

function count(sample, step, reason, reads) {
    fates[sample "\t" step "\t" reason] += reads
}

function cell(name) {
    return $at[name]
}

BEGIN {
    FS = "\t"
    aligning = step == "annotate" || step == "reassign"
}

# After vdjalign the first column is fail_reason, which goes. Its long rows are not split.
aligning {
    tab = index($0, "\t")
    if (NR > 1)
        failures[substr($0, 1, tab - 1)]++
    if (NR == 1 || tab == 1)
        print substr($0, tab + 1)
    next
}

NR == 1 {
    for (i = 1; i <= NF; i++)
        at[$i] = i
    print
    next
}

step == "clones" {
    reason = cell("clone_id") == "" ? "the junction has an unknown base or is too long" : ""
    count(cell("sample"), step, reason, 1)
}

step == "consensus" {
    productive = cell("productive") == "T"
    size = cell("clone_size")
    count(cell("sample"), step, "", size)
    count(cell("sample"), "usage", productive ? "" : "the clone is not productive", size)
    count(cell("sample"), "productive_clones", "", productive)
    if (productive && cell("locus") !~ /^IG/)
        count(cell("sample"), "selection", "T cell receptors do not hypermutate", size)
    if (productive)
        print
}

# A clone's regions are neighbours, and its reads count if any region has an estimate.
step == "selection" && cell("baseline_sigma") != "" {
    clone = cell("sample") FS cell("clone_id") FS cell("locus")
    if (clone != previous)
        count(cell("sample"), step, "", cell("clone_size"))
    previous = clone
    print
}

END {
    for (reason in failures)
        count(ENVIRON["SAMPLE"], step, reason, failures[reason])
    if (aligning)
        count(ENVIRON["SAMPLE"], step, "", 0)
    printf "" >counts
    for (fate in fates)
        printf "%s\t%.0f\n", fate, fates[fate] >counts
}
