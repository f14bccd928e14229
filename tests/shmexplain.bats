load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    shmsim -q -a IGHV3-23 -c 300 | mutsites -q --keep all --every-read -o sites.tsv
    local train=(shmtrain -q --kind deepshm -k 9 --filters 20 --dense1 12 --dense2 5 --epochs 10 sites.tsv)
    "${train[@]}" -o both.model
    "${train[@]}" --target weighted --activation elu -o weighted.model
}

AT=$BATS_FILE_TMPDIR

@test "a network worked by hand" {
    # The output is 0.5 + relu(2 [base 3 is C] + [base 4 is T] - 1), which rises by 2 for CT.
    tsv 'mf conv.weight 1x8 0,2,0,0,0,0,0,1' 'mf conv.bias 1 -1' 'mf dense1.weight 1x5 0,0,1,0,0' \
        'mf dense1.bias 1 0' 'mf dense2.weight 1x1 1' 'mf dense2.bias 1 0' 'mf out.weight 1x1 1' \
        'mf out.bias 1 0.5' | tr , ' ' >hand.model
    tsv kmer AGCTA AGCNA | shmexplain -m hand.model >out.tsv
    by_name 'NR == 2 && abs(v("ig_3") - 4 / 3) + abs(v("ig_4") - 2 / 3) > 1e-5 { exit 1 }' out.tsv
    same "$(columns prediction,baseline,ig_1,ig_2,ig_5 out.tsv)" "$(tsv '2.5 0.5 0 0 0' '1.5 0.5 0 0 0')"
    same "$(tsv kmer AGCTA | shmexplain -m hand.model --encodings)" "$(tsv 'kmer prediction enc_1' 'AGCTA 2.5 2')"
    same "$(tsv kmer AGCTA | shmpredict -m hand.model | columns mutability,sub_A)" "$(tsv '12.18249 ~')"
}

@test "attributions sum to the change in output, for every network and any number of steps" {
    for options in both.model 'both.model --steps 1' 'both.model --target substitution --to G' 'weighted.model --steps 63'; do
        # shellcheck disable=SC2086 # several options
        shmexplain -m "$AT"/$options "$AT/sites.tsv" | by_name '{
            gap = v("prediction") - v("baseline")
            for (i = 1; i <= 9; i++) { gap -= v("ig_" i); size += abs(v("ig_" i)) }
            if (abs(gap) > 2e-5) exit 1
        } END { if (NR < 280 || size < 1) exit 1 }'
    done
}

@test "the prediction is shmpredict's, and the encodings have the last hidden layer's size" {
    shmpredict -m "$AT/both.model" "$AT/sites.tsv" | shmexplain -m "$AT/both.model" |
        by_name 'abs(log(v("mutability")) - v("prediction")) > 1e-5 || v("kmer") != substr(v("kmer21"), 7, 9) { exit 1 }'
    shmexplain -m "$AT/weighted.model" --encodings "$AT/sites.tsv" >encodings.tsv
    same "$(head -n 1 encodings.tsv | grep -o 'enc_[0-9]*' | xargs)" 'enc_1 enc_2 enc_3 enc_4 enc_5'
    IGSIEVE_CHUNK_BYTES=500 shmexplain -t 3 -m "$AT/weighted.model" --encodings "$AT/sites.tsv" | cmp - encodings.tsv
}

@test "sequences give a row for each base, and an unknown centre no result" {
    printf '>one\nAGCNT\n' | shmexplain -m "$AT/both.model" >out.tsv
    same "$(by_name '{ printf "%s%d ", v("base"), v("ig_5") != "" }' out.tsv)" 'A1 G1 C1 N0 T1 '
}

@test "what cannot be explained is refused" {
    refuses 1 'is a table' shmexplain -m HH_S5F "$AT/sites.tsv"
    refuses 1 'no such network' shmexplain --encodings "$AT/sites.tsv"
    refuses 1 'no such network' shmexplain -m "$AT/both.model" --target weighted "$AT/sites.tsv"
    refuses 2 'with --to' shmexplain -m "$AT/both.model" --target substitution "$AT/sites.tsv"
    refuses 2 'one output' shmexplain -m "$AT/both.model" --to A "$AT/sites.tsv"
}

@test "a k-mer's attributions do not depend on the k-mers before it" {
    # More of them than are remembered, so that many share a slot.
    awk 'BEGIN { srand(1); print "kmer"; for (i = 0; i < 60000; i++) {
        for (kmer = ""; length(kmer) < 9;) kmer = kmer substr("ACGT", 1 + int(rand() * 4), 1); print kmer } }' >in.tsv
    shmexplain -m "$AT/weighted.model" --steps 2 in.tsv | tail -n 100 >after.tsv
    sed '2,59901d' in.tsv | shmexplain -m "$AT/weighted.model" --steps 2 | sed 1d | cmp - after.tsv
}

@test "the default model's attributions sum to shmpredict's answers" {
    sum='{ gap = v("prediction") - v("baseline"); for (i = 1; i <= 21; i++) gap -= v("ig_" i); wrong += abs(gap) > 1e-5 }'
    for sites in "$AT/sites.tsv" <(cut -f 5 "$AT/sites.tsv"); do
        same "$(shmpredict -q "$sites" | shmexplain -q | by_name "$sum"'
            { wrong += abs(log(v("mutability")) - v("prediction")) > 1e-5 } END { print (NR > 280), wrong }')" $'1\t0'
    done
    for base in A C G T; do
        same "$(shmpredict "$AT/sites.tsv" | shmexplain --to $base | by_name "$sum"'
            v("sub_A") + v("sub_C") + v("sub_G") + v("sub_T") { right += abs(v("sub_'$base'") - v("prediction")) < 1e-5 }
            END { print (right > 0.97 * NR), wrong }')" $'1\t0'
    done
}

@test "the default model's motifs are the known hot spots" {
    germset --built-in -l IGH -s V | awk 'NR % 8 == 1' | shmexplain -q | shmmotif -q | columns motif,consensus | uniq >motifs
    grep -qE '^up.*[AW]GC' motifs
}
