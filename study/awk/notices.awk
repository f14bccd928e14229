# From the steps' reports, the warnings that bear on the results: each once, however many shards or
# filters met it. With `too_small` it writes instead the steps that had too little data.

BEGIN {
    # vdjalign's warnings that count a shard's reads, with the count to sum over a sample's shards.
    COUNT["chimeras"] = "chimeric"
    WHAT["chimeras"] = "join two V genes, and are left out as PCR chimeras"
    COUNT["primers"] = "with_primer"
    WHAT["primers"] = "have a primer on the V or J gene, whose bases are not counted"
    COUNT["poor_quality"] = "mostly_masked"
    WHAT["poor_quality"] = "are of poor quality in most of the V, whose bases are not counted there"
    COUNT["two_chains"] = "two_chains"
    WHAT["two_chains"] = "hold a second rearrangement, which is not annotated"
    NOTABLE = 0.02 # a smaller share of the reads changes no conclusion

    # Warnings that only ask for more reads, with the result that would gain.
    WANTS_MORE_DATA["small_set"] = "D genes"
    WANTS_MORE_DATA["undecided_genes"] = "genotype of some genes"
}

# A message may start with its subject, or list groups as "subject, sample, locus; ...". The table
# has a column for the subject already.
function without_subject(text, subject,    parts, count, i, kept) {
    count = split(text, parts, "; ")
    for (i = 1; i <= count; i++) {
        if (index(parts[i], subject ": ") == 1 || index(parts[i], subject ", ") == 1)
            parts[i] = substr(parts[i], length(subject) + 3)
        kept = kept (i > 1 ? "; " : "") parts[i]
    }
    return kept
}

function add(key, subject, sample, step, name, text) {
    if (seen[subject, sample, key]++)
        return
    n++
    whose[n] = subject OFS sample
    steps[n] = step
    names[n] = name
    texts[n] = without_subject(text, subject)
}

function note(what) {
    if (too_small)
        add(what, cell("subject"), "", what, "", cell("value"))
}

function warn(key, text) {
    if (!too_small)
        add(key, cell("subject"), cell("sample"), cell("step"), cell("name"), text)
}

cell("kind") == "too_small" { note(cell("name")) }

cell("kind") == "count" && cell("step") == "reassign" {
    total[cell("subject") OFS cell("sample"), cell("name")] += cell("value")
}

cell("kind") != "warning" { next }

cell("name") in WANTS_MORE_DATA {
    note(WANTS_MORE_DATA[cell("name")])
    next
}

# If no locus has an anchor, the step is listed as too small.
cell("name") == "no_anchor" { next }

# This advises running clonecall on all samples together, which the study has done.
cell("name") == "reused_clone_ids" { next }

# mutsites leaves out a few sites of any deep repertoire, which keeps the model sound. Whether the
# alleles fit the reads is for genocall to say.
cell("program") == "mutsites" && cell("name") == "unknown_allele" { next }

# Of the alignments before the last, only how the starting set fits is news.
cell("program") == "vdjalign" && cell("step") != "reassign" {
    if (cell("step") == "annotate" && cell("name") == "species")
        warn("starting set", "the reads seem to be of another species or strain than the " \
             "germline set. The subject's own genes were sought in its reads, and " \
             "germline_fit.tsv says how well they fit; its own species' set would do better: " \
             "GERMLINE=mouse for mice, or else GERMLINE=FILES")
    next
}

# genocall's own advice is to run novelcall, which the study has done.
cell("name") == "germline_misfit" {
    warn(cell("name"), "some reads fit no allele that is known or was found in them, so a few " \
         "inherited differences may be counted as mutations; genotypes.tsv leaves the nearest " \
         "alleles undecided")
    next
}

{ warn(cell("name") SUBSEP cell("group"), cell("value")) }

END {
    print too_small ? "subject\tstep\treason" : "subject\tsample\tstep\tname\tmessage"
    for (i = 1; i <= n; i++) {
        if (steps[i] == "reassign" && names[i] in COUNT) {
            count = total[whose[i], COUNT[names[i]]]
            if (count < NOTABLE * total[whose[i], "reads"])
                continue
            texts[i] = count " of " total[whose[i], "reads"] " reads " WHAT[names[i]]
        }
        if (too_small)
            print whose[i] == OFS ? "all subjects" : substr(whose[i], 1, length(whose[i]) - 1),
                steps[i], texts[i]
        else
            print whose[i], steps[i], names[i], texts[i]
    }
}
