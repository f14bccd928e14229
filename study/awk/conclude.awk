# For the terminal, the first row of each kind in too_small.tsv or notices.tsv. A cohort's subjects
# mostly repeat each other, and the table and the book have them all.

NR > 1 {
    kind = "name" in at ? cell("name") : cell("step")
    sub(/ of .*/, " of", kind) # "IGH diversity of" any sample
    if (count[kind]++)
        next
    kinds[++n] = kind
    whose = cell("subject")
    if (cell("sample") != "" && cell("sample") != whose)
        whose = whose ", " cell("sample")
    if ("name" in at)
        line[kind] = "igsieve-study: warning: " (whose == "" ? "" : whose ": ") cell("message")
    else
        line[kind] = "too small: " whose ": " cell("step") ": " cell("reason")
}

END {
    for (i = 1; i <= n; i++) {
        more = count[kinds[i]] - 1
        print line[kinds[i]] (more ? " (and " more " more like it, in " FILENAME ")" : "")
    }
}
