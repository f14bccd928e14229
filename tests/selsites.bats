load helpers

genes() {
    shmsim -m "${MODEL:-HH_OOF}" --allele=IGHV{1-2,1-69,3-7,3-23,3-30,4-34,4-59,5-51} "$@"
}

@test "neutral reads give no discovery, and a region's strength is its codons'" {
    same "$(genes -c 300 | selsites -q | by_name '{ found += v("fdr") < 0.05; off += abs(v("sigma")) > 0.2 }
        END { print (NR > 95), found, off }')" $'1\t0\t0'
    same "$(genes -c 300 --cdr 0.7 --fwr -0.7 | selsites -q | by_name '{ truth = v("region") ~ /cdr/ ? 0.7 : -0.7
        missed += v("lower") > truth || v("upper") < truth; off += abs(v("region_sigma") - truth) > 0.25 }
        END { print missed, off }')" $'0\t0'
}

@test "a conserved codon is found alone, and with few reads it is shrunk toward its region" {
    # Codon 40 gets its germline's bases back.
    genes -c 200 | by_name 'BEGIN { print "v_call\tsequence_alignment\tgermline_alignment" } {
        read = v("sequence_alignment"); germline = v("germline_alignment")
        print v("v_call"), substr(read, 1, 117) substr(germline, 118, 3) substr(read, 121), germline }' >reads.tsv
    same "$(selsites -q reads.tsv | by_name 'v("fdr") < 0.05 { print v("locus"), v("position"), v("region"), v("replacements"), v("upper") < -1 }')" \
        "$(tsv 'IGH 40 fwr2 0 1')"
    holds "$(sed 6q reads.tsv | selsites -q | by_name 'v("position") == 40 { print abs(v("sigma") - v("region_sigma")) }') < 0.5"
}

@test "read errors and another targeting model are not taken for selection" {
    discoveries='{ found += v("fdr") < 0.05 } END { print found }'
    same "$(vdjsim -q -n 6000 --mutation 0 --errors 0.002 | selsites -q --independent | by_name "$discoveries")" 0
    same "$(vdjsim -q -n 6000 --mutation 0.003 --errors 0.002 | selsites -q --independent -m HH_OOF |
        by_name '{ found += v("lower") > 0 || v("upper") < 0 } END { print found }')" 0
    same "$(MODEL=HH_S5F genes -c 500 | selsites -q -m HH_OOF | by_name "$discoveries")" 0
}

@test "loci and groups stay apart, whatever the order and the threads" {
    shmsim -a IGHV3-23 -a IGKV1-39 -c 300 >reads.tsv
    selsites -q -t 1 reads.tsv >once.tsv
    same "$(columns locus once.tsv | uniq | xargs)" 'IGH IGK'
    { head -n 1 reads.tsv && tail -n +2 reads.tsv | tac; } | IGSIEVE_CHUNK_BYTES=9000 selsites -q -t 3 -b locus | cmp - once.tsv
    same "$(head -n 1 reads.tsv | selsites -q | wc -l)" 1
}

@test "a clone's members are refused, and its edges taken" {
    refuses 1 clonetree selsites "$EXAMPLES/vaccination.tsv.gz"
    same "$(airrcat --set branch=tip "$EXAMPLES/vaccination.tsv.gz" | selsites -q)" "$(selsites -q --independent "$EXAMPLES/vaccination.tsv.gz")"
}

@test "where silent mutations show that the model is far off, its error is raised" {
    # A mouse's model for human reads: 15% of codons fall below 0.05 if the error is left as it is.
    for seed in 1 2 3 4; do
        MODEL=HH_S5F genes -c 400 --seed $seed | selsites -q -m MK_RS5NF | columns pvalue
    done >pvalues.txt
    holds "$(awk '{ low += $1 < 0.05 } END { print low / NR }' pvalues.txt) < 0.1"
}
