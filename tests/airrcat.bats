load helpers

@test "files are joined by column name" {
    tsv 'sequence_id Tissue v_call' 'a blood IGHV1-2*02' >one.tsv
    printf '>b\nacgt\nAC\n' | gzip >two.fa.gz
    printf 'TISSUE,Sequence ID\ngut,c\n' >three.csv
    same "$(airrcat one.tsv two.fa.gz - <three.csv | columns sequence_id,v_call,sequence,Tissue)" \
        "$(tsv 'a IGHV1-2*02 ~ blood' 'b ~ ACGTAC ~' 'c ~ ~ gut')"
}

@test "rearrangements gain the columns that AIRR requires, and then pass byte for byte" {
    tsv 'v_call junction' 'IGHV1-2*02 TGTGCGTGG' | airrcat >once.tsv
    same "$(columns sequence_id,junction_aa,v_cigar once.tsv)" "$(tsv '1 CAW ~')"
    airrcat once.tsv | cmp - once.tsv
    zcat "$EXAMPLES/vaccination.tsv.gz" >plain.tsv
    airrcat plain.tsv | cut -f1-13 | cmp - plain.tsv
}

@test "reads gain no empty junction for later filters to trust" {
    same "$(printf '>a\nACGT\n' | airrcat)" "$(tsv 'sequence_id sequence' 'a ACGT')"
}

@test "--set adds a column, or replaces one where it stands" {
    same "$(tsv 'a b c' '1 2 3' | airrcat --set 'd=x=y' --set b= --set A=9)" \
        "$(tsv 'a b c d' '9 ~ 3 x=y')"
    tsv 'a b' >in.tsv
    refuses 2 COL=VALUE airrcat --set nothing in.tsv
    refuses 2 'without tabs' airrcat --set "$(printf 'a=1\t2')" in.tsv
}

@test "--columns picks and orders, and --no-header suits sort" {
    tsv 'a b c' '1 2 3' >in.tsv
    same "$(airrcat --set d=4 --columns c,d,a in.tsv)" "$(tsv 'c d a' '3 4 1')"
    same "$(airrcat --no-header in.tsv)" "$(tsv '1 2 3')"
    refuses 1 'no column z' airrcat --columns a,z in.tsv
}

@test "--fasta writes ungapped bases, and fields that read back as columns" {
    tsv 'sequence_id sequence_alignment duplicate_count' 'a AC..G-T 3' >in.tsv
    same "$(airrcat --fasta in.tsv)" "$(printf '>a\nACGT')"
    same "$(airrcat --fasta --columns duplicate_count in.tsv | airrcat)" \
        "$(tsv 'sequence_id sequence duplicate_count' 'a ACGT 3')"
}

@test "more files than a process may have open are joined" {
    for i in $(seq 100); do printf 'k\tv\n%s\tx\n' "$i" >"$i.tsv"; done
    same "$(ulimit -n 40 && airrcat ./*.tsv | wc -l)" 101
}

@test "a|b in --columns is the first of them that is there" {
    same "$(tsv 'b c' '1 2' | airrcat -c 'a|c')" "$(tsv c 2)"
}
