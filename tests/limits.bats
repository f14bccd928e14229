# Input near a stated limit is read, and past it refused, within capped time and memory.
load helpers

# capped FILTER ARGUMENTS...: 10 s of CPU and 400 MB.
capped() {
    (ulimit -t 10 && { [ -n "${NO_MEMORY_CAP:-}" ] || ulimit -v 400000; } && "$@" -q -t 1)
}

# repeated TEXT BYTES
repeated() {
    head -c "$2" < <(yes "$1" | tr -d '\n')
}

@test "a line or read over 16 MB" {
    refuses 1 'limit of 16 MB' capped airrcat <(yes ACGT | tr -d '\n')
    refuses 1 'limit of 16 MB' capped airrcat <(echo '>endless' && yes ACGT)
    refuses 1 'limit of 16 MB' capped vdjalign <(echo '@endless' && yes ACGT)
}

@test "a long read below the limit" {
    same "$(capped vdjalign <(echo '>long' && repeated ACGTTGCATC 15000000) | columns sequence_id)" long
}

@test "a long line of separators or quotes" {
    for text in ',' ',"a' ',"' '"' ',"\"'; do
        { printf 'k,v\n1,2\n3,4\n5,' && repeated "$text" 8000000 && echo ',x'; } >in.csv
        refuses 1 'line 4: ' capped airrcat in.csv
    done
}

@test "millions of blank lines" {
    same "$(capped airrcat <({ echo k,v && head -c 8000000 < <(yes '') && echo 1,2; } | gzip -1))" "$(tsv 'k v' '1 2')"
}

@test "over 10,000 columns, in one file or in several" {
    refuses 1 'limit of 10000 columns' capped airrcat <(seq -s , 20000)
    refuses 1 'limit of 10000 columns' capped airrcat <(seq -f a%g -s , 6000) <(seq -f b%g -s , 6000)
}

@test "a narrow table joined to a wide one" {
    seq -f c%g -s , 2000 >wide.csv
    { echo c1 && seq 30000; } >narrow.csv
    same "$(capped airrcat -c c1 wide.csv narrow.csv | wc -l)" 30001
}

@test "k" {
    tsv junction TGTGCGAGA >in.tsv
    refuses 2 'must be from 1' capped kmercount -k 1000000 in.tsv
}

@test "alleles" {
    refuses 1 'more than 1000000 alleles' capped germset <(seq -f $'>IGHD1-%.0f*01\nACGTACGT' 1000001)
    { tsv 'sequence_id v_call' && seq -f $'r\tIGHV9-%g*01' 30000; } >calls.tsv
    refuses 1 'over 20000 names' capped genocall calls.tsv
}

@test "groups" {
    local by
    by=$(seq -f c%g -s , 33)
    refuses 2 'up to 32 column names' capped geneusage -b "$by" <(echo "v_call,$by")
    { tsv 'subject x n p' && seq -f $'s%g\t1\t3\t0.7' 7000; } | capped pdfconv --independent -b subject >groups.tsv
    refuses 1 'pairs of groups' capped pdftest -b subject groups.tsv
    { tsv 'subject v_call' && seq -f $'s%g\tIGHV1-2*02' 50000; } >calls.tsv
    same "$(capped geneusage -b subject calls.tsv | wc -l)" 50001
}
