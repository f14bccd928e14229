# What no filter's result may depend on.
# shellcheck disable=SC2154,SC2317 # for_each_case sets the variables and calls the checks
load helpers
load cases

setup_file() {
    make_case_inputs
}

@test "threads, chunk boundaries and locale" {
    check() {
        "${command[@]}" -t 1 "$input" >expected && [ -s expected ] &&
            LC_ALL=C.UTF-8 IGSIEVE_CHUNK_BYTES=3001 "${command[@]}" -t 4 "$input" | cmp - expected
    }
    for_each_case check
}

@test "compression, in and out" {
    check() {
        "${command[@]}" - <"$input" >expected && gzip -1 <"$input" | "${command[@]}" -o out.gz - &&
            zcat out.gz | cmp - expected
    }
    for_each_case check
}

@test "being saved again, with a title, row numbers, quotes, semicolons, NA and CRLF" {
    check() {
        { echo 'My table' && awk -F '\t' '{
            printf "\"%s\"", NR == 1 ? "" : NR
            for (i = 1; i <= NF; i++) printf ";%s", $i == "" ? "NA" : $i == "T" ? "TRUE" : "\"" $i "\""
            print "\r" }' "$input"; } >saved.csv
        "${command[@]}" - <"$input" >expected && "${command[@]}" - <saved.csv | cmp - expected
    }
    for_each_case check
}

@test "the order of the rows, for aggregates" {
    check() {
        { head -n 1 "$input" && sed 1d "$input" | shuf --random-source="$EXAMPLES/ighv1.tsv.gz"; } >shuffled
        "${command[@]}" "$input" >expected && "${command[@]}" shuffled | cmp - expected
    }
    for_each_case check aggregate
}

@test "sharding, for row-wise filters" {
    check() {
        sed -n 1,10p "$input" >first && sed 2,10d "$input" >second
        "${command[@]}" "$input" >expected &&
            cat <("${command[@]}" first) <("${command[@]}" second | sed 1d) | cmp - expected
    }
    for_each_case check rows
}

@test "the strand of a read" {
    local kept=sequence_id,v_call,d_call,j_call,junction,sequence_alignment,germline_alignment
    cd "$BATS_FILE_TMPDIR"
    paste <(columns sequence_id reads.tsv) <(columns sequence reads.tsv | rev | tr ACGT TGCA) |
        cat <(head -n 1 reads.tsv) - | vdjalign -q | airrcat -c "$kept" |
        cmp - <(vdjalign -q reads.tsv | airrcat -c "$kept")
}

@test "every filter's table reads back as it was written" {
    check() {
        case $program in shmtrain | repplot) return ;; esac
        "${command[@]}" "$input" >written
        airrcat written | cut -f "1-$(awk -F '\t' '{ print NF; exit }' written)" | cmp - written
    }
    for_each_case check
}
