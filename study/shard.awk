# Cuts a table into files of `each` rows in `folder`. Rows without an id are numbered, as vdjalign
# would number those of the whole.

function finish() {
    if (writer != "" && close(writer) != 0)
        exit 1
}

NR == 1 {
    unnamed = ("\t" $0 "\t") !~ /\tsequence_id\t/
    header = (unnamed ? "sequence_id\t" : "") $0
    next
}

(NR - 2) % each == 0 {
    finish()
    writer = "airrcat -t \"$STUDY_THREADS\" -o " folder "/shard." ++shard ".tsv.gz"
    print header | writer
}

unnamed { printf "%.0f\t", NR - 1 | writer }

{ print | writer }

END { finish() }
