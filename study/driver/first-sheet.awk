# Writes a sheet for files of reads, from their names. Each file has a row, and samples.awk finds
# the mates. Nothing in a name tells whose the reads are, so each sample is its own subject: two
# samples of one person then lose only their shared clones, where two people pooled would get a
# false genotype.

# The file's name without its suffixes, its mate's mark, or Illumina's sample number and lane.
function sample_of(path, kind,    name) {
    name = kind ~ /^(fastq|empty|other)$/ ? unmarked(path) : path
    if (name in not_mates)
        name = path
    if (sub(/[._-]?(filtered|all)_contig(\.fasta|_annotations\.csv)(\.gz)?$/, "", name)) {
        sub(/\/$/, "", name)
        while (sub(/\/(outs|vdj_[a-z_]+)$/, "", name))
            continue
    } else {
        sub(/\.gz$/, "", name)
        sub(/\.[^.\/]*$/, "", name)
        if (!sub(/_S[0-9]+(_L[0-9][0-9][0-9])?_[0-9][0-9][0-9]$/, "", name))
            sub(/_L00[0-9](_[0-9][0-9][0-9])?$/, "", name)
    }
    return name
}

function base_name(path) {
    sub(/.*\//, "", path)
    return path
}

# A FASTQ or FASTA file that cannot be read is still a sample, and its step says what is wrong.
NR > 1 && cell("kind") == "other" && tolower(cell("path")) !~ /\.(fastq|fq|fasta|fa|fna)(\.gz)?$/ {
    left_out = left_out (left_out == "" ? "" : ", ") base_name(cell("path"))
    next
}

NR > 1 && cell("path") !~ /\/Undetermined_[^\/]*$/ {
    path[++n] = cell("path")
    owners[n] = cell("owners")
    kind[n] = cell("kind")
    # patient_1.fastq and patient_2.fastq are mates only if their first reads have one name.
    pair = unmarked(path[n])
    if (IS_BARE && kind[n] == "fastq") {
        if (pair in first_of && first_of[pair] != pair_name(cell("first")))
            not_mates[pair]
        first_of[pair] = pair_name(cell("first"))
    }
}

END {
    if (!n)
        refuse(0, "no reads are there; if this is a sample sheet, write SHEET= before it")
    if (left_out != "")
        say("left out, as no reads are found in them: " left_out)
    for (i = 1; i <= n; i++)
        if (!seen[stem[i] = sample_of(path[i], kind[i])]++)
            namesakes[base_name(stem[i])]++
    print "file", "sample", "subject"
    for (i = 1; i <= n; i++) {
        sample = base_name(stem[i])
        if (namesakes[sample] > 1)
            sample = base_name(substr(stem[i], 1, length(stem[i]) - length(sample) - 1)) "_" sample
        if (sample in stem_of && stem_of[sample] != stem[i])
            refuse(0, stem[i] " and " stem_of[sample] " would get one name; write a sheet")
        stem_of[sample] = stem[i]
        subject = ENVIRON["SUBJECT"] != "" ? ENVIRON["SUBJECT"] : sample
        # A table's own names fill the cells that are left empty.
        if (owners[i] ~ /\035[^\036]|\036.*\036/)
            sample = ""
        if (owners[i] ~ /\036[^\035]|\035[^\036].*\035[^\036]/ && ENVIRON["SUBJECT"] == "")
            subject = ""
        print path[i], sample, subject
    }
}
