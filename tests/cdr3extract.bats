load helpers

@test "a junction column is taken as it is, not aligned again" {
    tsv 'sequence_id sequence junction sample' 'a ACGT TGTGCGTGG s1' 'b ACGT ~ s2' >in.tsv
    same "$(cdr3extract --keep sample,junction in.tsv 2>said)" \
        "$(tsv 'sequence_id locus junction sample' 'a ~ TGTGCGTGG s1' 'b ~ ~ s2')"
    grep -q 'without a result: no junction' said
}

@test "raw reads give vdjalign's junctions" {
    vdjsim -q -n 200 -l IGH,IGL --mutation 0.1 --reversed 0.5 --flanked 0.5 -f fastq >reads.fastq
    vdjsim -q -n 100 -l TRB --mutation 0.01 --reversed 0.5 --flanked 0.5 -f fastq >>reads.fastq
    cdr3extract -q reads.fastq >junctions.tsv
    same "$(columns sequence_id,locus,junction junctions.tsv)" \
        "$(vdjalign -q reads.fastq | columns sequence_id,locus,junction)"
    same "$(by_name 'v("junction") != ""' junctions.tsv | wc -l)" 300
}

@test "another family's V genes still find the junctions" {
    vdjsim -q -n 300 -l IGH --mutation 0 | by_name 'v("v_call") ~ /^IGHV[157]-/' >rows
    germset -q -f fasta -l IGH -s V | awk '/^>/ { keep = /IGHV3-/ } keep' >v3.fasta
    vdjsim -q -n 1 -l IGH | sed -n 1p | cat - rows >truth.tsv
    cut -f 1,2 truth.tsv | cdr3extract -q -g v3.fasta | columns junction | paste - <(columns junction truth.tsv) >pairs
    holds "$(awk '{ right += $1 == $2 } END { print right / NR }' pairs) > 0.9"
}

@test "beside an annotated table, reads are aligned" {
    tsv 'sequence_id sequence junction' 'a ACGT TGTGCGTGG' >in.tsv
    vdjsim -q -n 1 -f fasta >read.fasta
    same "$(cdr3extract in.tsv read.fasta | columns junction)" "TGTGCGTGG"$'\n'"$(vdjsim -q -n 1 | columns junction)"
}

@test "a header alone gives a header, and a table without bases is refused" {
    same "$(tsv junction | cdr3extract)" "$(tsv 'sequence_id locus junction')"
    tsv 'name v_call' 'a IGHV1-2*02' >in.tsv
    refuses 1 junction cdr3extract in.tsv
}

@test "a fault in --keep is laid to --keep" {
    tsv 'junction c_call' 'TGTGCGTGG IGHM' >in.tsv
    refuses 1 'check --keep' cdr3extract --keep isotype in.tsv
    refuses 2 '--keep names c_call twice' cdr3extract --keep c_call,c_call in.tsv
}

@test "the subject and chimeric are passed on, so that later filters heed them" {
    local junction=TGTGCGAGAGATCGGGGCTACTTTGACTACTGG
    tsv 'subject_id junction chimeric' "A $junction F" "B $junction F" 'B TGTGCGAAACCCCCCCCCCCCTGG T' >two.tsv
    same "$(cdr3extract two.tsv | cdr3consensus -q | columns subject_id,junction)" "$(tsv "A $junction" "B $junction")"
    same "$(cdr3extract --keep chimeric two.tsv | head -n 1)" "$(tsv 'sequence_id locus junction chimeric subject_id')"
}
