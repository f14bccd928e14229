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

@test "--join adds and fills cells, and keeps every row and value" {
    tsv 'sequence_id cell_id note' 'a c1 mine' 'b c2 ~' 'c c9 ~' 'd ~ ~' >rows.tsv
    printf 'barcode,type,note\nc2,memory,theirs\nc1,naive,theirs\nc1,naive,theirs\n,none,x\n' >cells.csv
    same "$(airrcat --join cells.csv --on cell_id=barcode rows.tsv)" \
        "$(tsv 'sequence_id cell_id note type' 'a c1 mine naive' 'b c2 theirs memory' 'c c9 ~ ~' 'd ~ ~ ~')"
    refuses 1 'shares no id' airrcat --join cells.csv rows.tsv
    sed -i s/barcode/cell_id/ cells.csv
    same "$(airrcat --join cells.csv --where type=memory -c sequence_id --no-header rows.tsv)" b
    echo c2,naive,theirs >>cells.csv
    refuses 1 'line 6: an earlier row for c2 has another type' airrcat --join cells.csv rows.tsv
}

@test "--where and --count agree with awk, sort and uniq" {
    airrcat "$EXAMPLES/vaccination.tsv.gz" >in.tsv
    airrcat --where c_call=IGHA,IGHG --where 'sample_id!=-1h' --where productive=true --where 'absent?=' \
        --count -c j_call,c_call --no-header in.tsv >counts.tsv
    by_name 'v("c_call") ~ /^IGH[AG]$/ && v("sample_id") != "-1h" && v("productive") == "T" {
        n[v("j_call") OFS v("c_call")]++ } END { for (key in n) print key, n[key] }' in.tsv |
        LC_ALL=C sort | cmp - counts.tsv
    holds "$(wc -l <counts.tsv) > 3"
    same "$(tsv 'sequence_id x' 'a 1' | airrcat -c 'y?,x?')" "$(tsv 'y x' '~ 1')"
    refuses 1 'no column prodcutive' airrcat --where prodcutive=T in.tsv
}

@test "--where finds TRUE and FALSE in any column of a table from R" {
    tsv 'sequence_id productive keep' 'a TRUE TRUE' 'b FALSE FALSE' >r.tsv
    same "$(airrcat --where keep=TRUE -c sequence_id --no-header r.tsv)" a
    same "$(airrcat --where 'keep!=FALSE' -c sequence_id --no-header r.tsv)" a
    same "$(airrcat --where productive=TRUE,FALSE -c sequence_id --no-header r.tsv | xargs)" 'a b'
}

@test "--report replaces no file that an option names, however it is written" {
    tsv 'sequence_id x' 'a 1' | tee rows.tsv kept.tsv >more.tsv
    refuses 2 'would replace' airrcat --join=more.tsv --report more.tsv rows.tsv
    refuses 2 'would replace' germset -gmore.tsv --report more.tsv
    cmp more.tsv kept.tsv
    refuses 2 'would replace' airrcat -o out.tsv --report ./out.tsv rows.tsv
}

@test "rows whose values are also names of columns are not taken for the header" {
    tsv 'sample from to' 'S1 CDR1 CDR2' 'S2 CDR2 CDR3' >regions.tsv
    airrcat regions.tsv | cmp - regions.tsv
}
