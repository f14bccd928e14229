# Follows each sample's reads through the steps, from the sorted output of count.awk. It writes a
# row for each step and reason, and a row for each sample to the file `summary`.

function write(sample, step, reason, lost) {
    left -= lost
    printf "%s\t%s\t%s\t%s\t%.0f\t%.0f\n", subject, sample, step, reason, lost, left
}

function follow(sample, step,    before, i, reason) {
    before = left
    for (i = 1; i <= n_reasons[sample, step]; i++) {
        reason = reasons[sample, step, i]
        write(sample, step, reason, reads[sample, step, reason])
    }
    if (step in THE_REST && left > reads[sample, step, ""])
        write(sample, step, THE_REST[step], left - reads[sample, step, ""])
    if (left == before)
        write(sample, step, "", 0)
    if (left != reads[sample, step, ""]) {
        print "the reads of " sample " do not add up at the step " step >"/dev/stderr"
        exit 1
    }
    # T cells leave at selection, however many there are.
    if (before > 0 && left == 0 && !(step == "selection" && n_reasons[sample, step]))
        print subject "\t" step " of " sample "\tno read is left: " last_reason(sample, step) >notes
}

function last_reason(sample, step) {
    return n_reasons[sample, step] ? reasons[sample, step, 1] : THE_REST[step]
}

BEGIN {
    FS = "\t"
    subject = ENVIRON["SUBJECT"]
    n_steps = split("annotate reassign clones consensus usage selection", STEPS, " ")
    THE_REST["consensus"] = "the read does not fit its clone or its germline"
    THE_REST["selection"] = "the clone has no mutation to judge"
}

!($1 in total) {
    samples[++n_samples] = $1
    total[$1] = 0
}

$3 != "" && !(($1, $2, $3) in reads) { reasons[$1, $2, ++n_reasons[$1, $2]] = $3 }

{ reads[$1, $2, $3] += $4 }

$2 == "annotate" { total[$1] += $4 }

END {
    print "subject\tsample\tstep\treason\tlost\tremaining"
    print "subject\tsample\treads\tannotated_reads\tproductive_reads\tproductive_clones" >summary
    for (s = 1; s <= n_samples; s++) {
        sample = samples[s]
        left = total[sample]
        write(sample, "input", "", 0)
        if (left == 0)
            print subject "\tinput of " sample "\tthe sample has no reads" >notes
        for (t = 1; t <= n_steps; t++)
            follow(sample, STEPS[t])
        printf "%s\t%s\t%.0f\t%.0f\t%.0f\t%.0f\n", subject, sample, total[sample],
            reads[sample, "reassign", ""], reads[sample, "usage", ""],
            reads[sample, "productive_clones", ""] >summary
    }
}
