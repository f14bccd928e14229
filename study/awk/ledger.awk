# Follows each sample's reads through the steps. The input is sorted rows of a sample, a step, the
# reason for a loss or nothing for the reads kept, and a number; equal rows add up. It writes a row
# for each step and reason, and a row for each sample to the file `summary`.

function write(sample, step, reason, lost) {
    left -= lost
    printf "%s\t%s\t%s\t%s\t%.0f\t%.0f\n", subject, sample, step, reason, lost, left
}

function follow(sample, step,    before, i, reason, last) {
    before = left
    for (i = 1; i <= n_reasons[sample, step]; i++)
        if (reads[sample, step, reason = reasons[sample, step, i]] != 0)
            write(sample, step, last = reason, reads[sample, step, reason])
    if (step in THE_REST && left > reads[sample, step, ""])
        write(sample, step, THE_REST[step], left - reads[sample, step, ""])
    if (left == before && step !~ /merge|trim|umi/)
        write(sample, step, "", 0)
    if (left < 0 || step ~ /consensus|usage|selection/ && left != reads[sample, step, ""]) {
        print "the reads of " sample " do not add up at the step " step >"/dev/stderr"
        exit 1
    }
    left_after[step] = left
    # T cells and bare junctions leave at selection, however many there are.
    if (before > 0 && left == 0 && !(step == "selection" && last != ""))
        report("too_small", step " of " sample, "",
            "no read is left: " (last != "" ? last : THE_REST[step]))
    else if (step ~ /merge|trim|annotate/ && left < before / 2)
        report("warning", "reads_lost", sample "," step, sample " loses " before - left " of " \
               before " reads at the step " step "; tables/read_accounting.tsv says why")
}

BEGIN {
    subject = ENVIRON["subject"]
    n_steps = split("merge trim umi annotate chimeras clones consensus usage selection", STEPS, " ")
    THE_REST["consensus"] = "the read does not fit its clone or germline, or is a second light chain"
    THE_REST["selection"] = "the clone shows no mutation to judge"
}

!(($1 "") in total) {
    samples[++n_samples] = $1 ""
    total[$1] = 0
}

$3 != "" && !(($1, $2, $3) in reads) { reasons[$1, $2, ++n_reasons[$1, $2]] = $3 }

{ reads[$1, $2, $3] += $4 }

$2 ~ /^(merge|trim|umi|annotate)$/ { total[$1] += $4 }

END {
    print "subject\tsample\tstep\treason\tlost\tremaining"
    print "subject\tsample\treads\tannotated_reads\tproductive_reads\tproductive_clones\t" \
        "molecules\tchimeric_reads\tcells" >summary
    for (s = 1; s <= n_samples; s++) {
        sample = samples[s]
        left = total[sample]
        write(sample, "input", "", 0)
        if (left == 0)
            report("too_small", "input of " sample, "", "the sample has no reads")
        for (t = 1; t <= n_steps; t++)
            follow(sample, STEPS[t])
        printf "%s\t%s\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\n", subject, sample, total[sample],
            left_after["annotate"], left_after["usage"], reads[sample, "productive_clones", ""],
            left_after["umi"], left_after["annotate"] - left_after["chimeras"],
            reads[sample, "cells", ""] >summary
    }
}
