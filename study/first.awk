# Passes on the rows of the first `most` groups that the `columns` define. If there are more, it
# says so in the file `note`, for a figure's title.

BEGIN {
    FS = "\t"
    n_names = split(columns, names, ",")
}

NR == 1 {
    for (i = 1; i <= NF; i++)
        at[$i] = i
    print
    next
}

{
    group = ""
    for (i = 1; i <= n_names; i++)
        group = group FS $at[names[i]]
    if (!(group in rank))
        rank[group] = ++groups
}

rank[group] <= most

END {
    if (groups > most)
        printf "The first %d of %d %s", most, groups, noun >note
    else
        printf "" >note
}
