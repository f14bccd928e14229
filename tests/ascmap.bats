load helpers

table() {
    tsv 'allele asc_allele' 'IGHV1-69D*01 IGHVF1-G1*01' 'IGHV1-69*01 IGHVF1-G1*01' \
        'IGHV1-69*02 IGHVF1-G1*02' 'IGHV1/OR15-1*01 IGHVF1-G2*01' >asc.tsv
}

@test "calls are renamed in place, each name once, and other columns stay" {
    table
    tsv 'id v_call j_call' 'a IGHV1-69*02,IGHV1-69*01,IGHV1-69D*01 IGHJ4*02' 'b ~ IGHJ6*02' >in.tsv
    ascmap asc.tsv in.tsv >out.tsv 2>err
    same "$(cat out.tsv err)" "$(tsv 'id v_call j_call' 'a IGHVF1-G1*02,IGHVF1-G1*01 IGHJ4*02' 'b ~ IGHJ6*02')"
    ascmap asc.tsv out.tsv 2>&1 | cmp - out.tsv
}

@test "the way back names every allele that shares the ASC name" {
    table
    same "$(tsv v_call 'IGHVF1-G1*01' | ascmap --to iuis asc.tsv | columns v_call)" 'IGHV1-69*01,IGHV1-69D*01'
}

@test "a name that the table lacks is kept and reported, at any thread count" {
    table
    { echo v_call && yes 'IGHV9-9*01,IGHV1-69*02' | head -n 300 || true; } >in.tsv
    IGSIEVE_CHUNK_BYTES=500 ascmap -t 3 asc.tsv in.tsv >out.tsv 2>err
    same "$(columns v_call out.tsv | uniq)" 'IGHV9-9*01,IGHVF1-G1*02'
    grep -qF 'lacks IGHV9-9*01;' err
    grep -q '300 rows' err
}

@test "a published table joins alleles by slashes, which names may hold too" {
    printf '%s\n' 'new_allele,imgt_allele,thresh' \
        'TRAVF1-G1*01 ,TRAV14/DV4*01/TRAV14/DV4*02,10−04' >published.csv
    same "$(tsv v_call 'TRAV14/DV4*02' | ascmap published.csv | columns v_call)" 'TRAVF1-G1*01'
}

@test "genotypes and chosen columns are translated, and J alleles are no concern of a V table" {
    table
    same "$(tsv allele 'IGHV1-69*02' 'IGHJ4*02' | ascmap asc.tsv 2>&1)" "$(tsv allele 'IGHVF1-G1*02' 'IGHJ4*02')"
    same "$(tsv 'v_call mine' 'IGHV1-69*02 IGHV1-69*02' | ascmap -c mine asc.tsv | tail -n 1)" \
        "$(tsv 'IGHV1-69*02 IGHVF1-G1*02')"
    same "$(tsv v_call | ascmap asc.tsv)" v_call
}

@test "contradictory and newer tables, and input without calls, are refused" {
    table
    tsv id a >in.tsv
    refuses 1 'v_call' ascmap asc.tsv in.tsv
    tsv 'IGHV1-69*02 IGHVF1-G1*03' >>asc.tsv
    refuses 1 'second ASC name' ascmap asc.tsv in.tsv
    tsv 'allele asc_allele asc_version' 'IGHV1-2*01 IGHVF1-G1*01 2' >newer.tsv
    refuses 1 'newer igsieve' ascmap newer.tsv in.tsv
}
