# From the ranks of a subject's largest clones, and then all its clones' sizes in each sample: a row
# for each of the largest and each sample; and, in the file `fates`, each sample's number of clones.

function add_sample(sample,    i) {
    for (i = ++n_samples; i > 1 && sample < samples[i - 1]; i--)
        samples[i] = samples[i - 1]
    samples[i] = sample
}

FNR == 1 {
    SAMPLE = at["sample"]
    CLONE = at["clone_id"]
    COUNT = at["count"]
    next
}

NR == FNR {
    top[++n_top] = $CLONE
    is_top[$CLONE]
    next
}

{
    if (!n_clones[$SAMPLE]++)
        add_sample($SAMPLE "")
    total[$SAMPLE] += $COUNT
}

$CLONE in is_top { size_in[$SAMPLE, $CLONE] += $COUNT }

END {
    printf "" >fates
    for (s = 1; s <= n_samples; s++)
        print samples[s], "productive_clones", "", n_clones[samples[s]] >fates

    print "subject\tclone_id\trank\tsample\tcount\tfrequency"
    for (i = 1; i <= n_top; i++)
        for (s = 1; s <= n_samples; s++) {
            count = size_in[samples[s], top[i]] + 0
            print ENVIRON["subject"], top[i], i, samples[s], count, share(count, total[samples[s]])
        }
}
