# From a row for each file that the sheet names, with what it holds, to the study's samples. It
# writes
#
#   input SUBJECT SAMPLE KIND FILE FILE2 INDEX   KIND is probe.awk's, or contigs, or empty
#   file SUBJECT SAMPLE PATH ID STAMP            each file of a sample
#   part SUBJECT SAMPLE ID NUMBER                a sample's part of a table that holds several
#   cells SUBJECT SAMPLE                         the sample is of single cells
#   level SUBJECT SAMPLE FACTOR LEVEL            its group in a column of the sheet
#   by reads|cells COLUMN                        a column that groups the reads
#   warning NAME TEXT

function warn(name, text) {
    if (!warned[text]++)
        print "warning", name, text
}

function check_name(what, text) {
    if (text == "" && !(what in at))
        refuse(0, "no column " what "; the sheet needs file, sample and subject")
    if (text == "")
        refuse(cell("row"), "the " what " is empty or NA; every row needs one")
    check_text(cell("row"), what, text)
}

# Gives this row's file, or that part of it, to a sample.
function add(subject, sample, part) {
    check_name("subject", subject)
    check_name("sample", sample)
    check_spelling(cell("row"), "the subjects", "subjects", subject)
    check_spelling(cell("row"), "the samples", "samples of " subject, sample)
    if (listed[cell("inode"), part]++)
        refuse(0, cell("path") " is listed twice, so its reads would count twice")
    if (!((subject, sample) in is_sample)) {
        is_sample[subject, sample]
        subject_at[++n_samples] = subject
        sample_at[n_samples] = sample
    }
    note_levels(cell("row"), subject, sample)
    owner[++n] = subject OFS sample
    row[n] = cell("row")
    role[n] = cell("role")
    path[n] = part ? cell("id") "/part." part ".tsv.gz" : cell("path")
    kind[n] = part && cell("kind") == "fastq" ? "sequences" : cell("kind")
    first[n] = cell("first")
    bases[n] = cell("bases")
    has_cells[n] = "," cell("columns") "," ~ /,cell_id,/
    print "file", owner[n], cell("path"), cell("id"), cell("stamp")
    if (part)
        print "part", owner[n], cell("id"), part
}

# A table may name its own subjects and samples. Where it has one, the sheet's name wins. Where it
# has several they are kept apart: the sheet's row takes the one that it names, or else all of them.
function add_owners(    pairs, n_pairs, p, names, side, own, n_own, is_own, name, wanted) {
    n_pairs = split(substr(cell("owners"), 2), pairs, "\036")
    for (p = 1; p <= n_pairs; p++) {
        split(pairs[p], names, "\035")
        for (side = 1; side <= 2; side++)
            if ((own[p, side] = names[side]) != "")
                n_own[side] += !is_own[side, names[side]]++
    }
    if (n_own[1] < 2 && n_own[2] < 2) {
        for (side = 1; side <= 2; side++)
            for (p = 1; p <= n_pairs; p++)
                name[side] = own[p, side] != "" ? own[p, side] : name[side]
        return add(cell("subject") != "" ? cell("subject") : name[1],
                   cell("sample") != "" ? cell("sample") : name[2], 0)
    }
    n_parts[cell("inode")] = n_pairs
    path_of[cell("inode")] = cell("path")
    for (p = 1; p <= n_pairs; p++) {
        wanted = 1
        for (side = 1; side <= 2; side++) {
            name[side] = cell(SIDE[side])
            if (n_own[side] > 1 && (side, name[side]) in is_own)
                wanted = wanted && own[p, side] == name[side]
            else if (own[p, side] != "" && (n_own[side] > 1 || name[side] == "")) {
                if (name[side] != "")
                    warn("several_" SIDE[side] "s", cell("path") " names " n_own[side] " " \
                         SIDE[side] "s, which are kept apart under their own names")
                name[side] = own[p, side]
            }
        }
        if (name[1] == "" && !n_own[1])
            name[1] = name[2]
        if (wanted)
            add(name[1], name[2] != "" ? name[2] : name[1], p)
    }
}

# Two FASTQ files in rows of their own are mates if their first reads have one name, and either
# that name or the files' names show that this is no chance.
function find_mates(    i, key, leader, n_in_row) {
    for (i = 1; i <= n; i++)
        n_in_row[row[i]]++
    for (i = 1; i <= n; i++) {
        group[i] = role[i] == "file" ? i : group[i - 1]
        if (kind[i] != "fastq" || n_in_row[row[i]] > 1)
            continue
        key = unmarked(path[i]) SUBSEP pair_name(first[i])
        if (names_a_cluster(first[i]))
            key = pair_name(first[i])
        else if (MARK == "")
            continue
        if (!(key in leader))
            leader[key] = i
        else if (MARK == "" && bases[i] == bases[leader[key]])
            continue
        group[i] = leader[key]
        if (owner[i] != owner[group[i]])
            refuse(row[i], path[i] " and " path[group[i]] " hold the same reads' mates; " \
                   "give them one sample and subject")
        if (MARK ~ /^I/ || length(bases[i]) < 30 && group[i] != i)
            role[i] = MARK == "I2" ? "unused" : "index"
        else if (MARK == "R2" || MARK == "" && group[i] != i)
            role[i] = "file2"
    }
}

# Cell Ranger's table of contigs goes with the FASTA file of the same sample that is nearest to it.
function find_contigs(    i, j, best, stem) {
    for (i = 1; i <= n; i++) {
        if (kind[i] != "junctions" || !has_cells[i])
            continue
        stem = path[i]
        sub(/_annotations\.csv(\.gz)?$/, "", stem)
        best = 0
        for (j = 1; j <= n; j++)
            if (owner[j] == owner[i] && kind[j] == "sequences" && has_cells[j] && !(j in joined) &&
                (!best || index(path[j], stem ".") == 1))
                best = j
        if (best) {
            joined[best]
            kind[best] = "contigs"
            group[best] = group[i] = best
            role[best] = "file"
            role[i] = "file2"
        }
    }
}

function write_inputs(    i, g, member, lead, what, has_mates) {
    for (i = 1; i <= n; i++) {
        if ((group[i], role[i]) in member && role[i] != "unused")
            refuse(row[i], path[i] " and " path[member[group[i], role[i]]] " hold the same reads")
        member[group[i], role[i]] = i
        if (has_cells[i] && !said_cells[owner[i]]++)
            print "cells", owner[i]
    }
    for (g = 1; g <= n; g++) {
        if (group[g] != g)
            continue
        if (!((g, "file") in member)) {
            if (!((g, "file2") in member)) {
                warn("lone_index",
                    path[g] " holds index reads that go with no other file, and is left out")
                continue
            }
            member[g, "file"] = member[g, "file2"]
            delete member[g, "file2"]
        }
        what = kind[lead = member[g, "file"]]
        has_mates = (g, "file2") in member
        if (what != "contigs" && what != "empty" && (has_mates || (g, "index") in member))
            what = "fastq"
        unmarked(path[lead])
        if (what == "fastq" && !has_mates && MARK != "" && names_a_cluster(first[lead]))
            warn("lone_mate",
                path[lead] " is named like one of a pair, but its mates are not in the sheet")
        print "input", owner[lead], what, path[lead], path[member[g, "file2"]],
            path[member[g, "index"]]
    }
}

BEGIN { split("subject sample", SIDE, " ") }

NR == 1 {
    for (i = 1; i <= NF; i++)
        if ($i ~ /^\+/) {
            further_at[++n_further] = i
            further_name[n_further] = substr($i, 2)
        }
    next
}

{
    if (cell("kind") == "other" && cell("columns") != "")
        refuse(cell("row"), cell("path") " holds no reads: it has no column sequence, and no calls")
    if (!seen_columns[cell("columns")]++)
        read_columns = read_columns "," cell("columns")
    add_owners()
}

END {
    if (refused)
        exit 2
    for (inode in n_parts)
        for (p = 1; p <= n_parts[inode]; p++)
            if (!((inode, p) in listed))
                warn("unlisted_rows", path_of[inode] " also has subjects or samples that " \
                     "the sheet does not name, which are left out")
    find_mates()
    find_contigs()
    write_inputs()
    write_factors()
}
