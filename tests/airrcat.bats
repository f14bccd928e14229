load helpers

@test "files are joined by column name" {
    tsv 'sequence_id v_call' 'a IGHV1-2*02' >one.tsv
    printf '>b\nacgt\nAC\n' | gzip >two.fa.gz
    same "$(airrcat one.tsv two.fa.gz | columns sequence_id,v_call,sequence)" \
        "$(tsv 'a IGHV1-2*02 ~' 'b ~ ACGTAC')"
}
