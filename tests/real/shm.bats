load ../helpers

DATA=$SHARED/data/shm
TANG=$DATA/tang_oof.sites.tsv.gz
DONOR=$DATA/pgp1_productive.sites.tsv.gz

# score SITES: sets r_freq, r_log and r_sub to the scorer's means for the predictions on stdin.
score() {
    read -r _ _ r_freq r_log r_sub < <(python3 "$SHARED/tools/score_shm.py" "$1" - | tail -n 1)
    echo "r_freq $r_freq, r_log $r_log, r_sub $r_sub"
}

# as_published MODEL: its predictions are within 1e-4 of the published networks'.
as_published() {
    paste <(shmpredict -m "$1" "$TANG" | columns mutability,sub_A,sub_C,sub_G,sub_T) \
        <(zcat "$DATA/tang_oof.pred_published_weights.tsv.gz" | columns mutability,to_A,to_C,to_G,to_T) |
        awk '{ for (i = 1; i <= 5; i++) if (($i - $(i + 5)) ^ 2 > 1e-8) exit 1 } END { if (NR != 16870) exit 1 }'
}

@test "the default kind, cross-validated with positions" {
    need_shared
    score "$TANG" < <(shmtrain --cv sites "$TANG")
    holds "$r_log >= 0.85 && $r_sub >= 0.57"
}

@test "the default kind, cross-validated from sequence alone" {
    need_shared
    score "$TANG" < <(shmtrain --no-position --cv sites "$TANG")
    holds "$r_log >= 0.82 && $r_sub >= 0.57"
}

@test "s5f reaches the 5-mer baseline, and --cv scores agrees with the scorer" {
    need_shared
    score "$TANG" < <(shmtrain --kind s5f --cv sites "$TANG")
    holds "$r_log >= 0.698 && $r_freq >= 0.733 && $r_sub >= 0.522"
    read -r _ _ freq log sub < <(shmtrain --kind s5f --cv scores "$TANG" | tail -n 1)
    holds "abs($freq - $r_freq) + abs($log - $r_log) + abs($sub - $r_sub) < 2e-4"
}

@test "the built-in model is the fit to all sites, and equals the published networks on another donor" {
    need_shared
    score "$DONOR" < <(shmpredict "$DONOR")
    holds "$r_log >= 0.725 && $r_freq >= 0.810 && $r_sub >= 0.512"
    shmtrain "$TANG" >refit.model
    paste <(shmpredict "$DONOR" | columns mutability) <(shmpredict -m refit.model "$DONOR" | columns mutability) |
        awk 'log($1 / $2) ^ 2 > 4e-4 { exit 1 }'
}

@test "silent changes of 1,999 reads give a better model than HH_S5F" {
    need_shared
    mutsites "$EXAMPLES/vaccination.tsv.gz" | shmtrain >own.model
    score "$TANG" < <(shmpredict -m own.model "$TANG")
    holds "$r_log >= 0.644 && $r_freq >= 0.603 && $r_sub >= 0.430"
}

@test "the published weights give the published predictions, and their attributions add up" {
    need_shared
    as_published "$DATA/deepshm15.weights.tsv.gz"
    zcat "$TANG" | sed -n '1~40p' | shmexplain -m "$DATA/deepshm15.weights.tsv.gz" | by_name '{
        gap = v("prediction") - v("baseline")
        for (i = 1; i <= 15; i++) gap -= v("ig_" i)
        if (abs(gap) > 1e-4) exit 1
    } END { if (NR < 400) exit 1 }'
}

@test "so do the Keras files, once converted" {
    need_shared
    for python in python3 /usr/bin/python3 ''; do "$python" -c 'import h5py' 2>/dev/null && break; done
    [ -n "$python" ] || skip 'h5py is not installed'
    convert=("$python" "$SOURCE/examples/deepshm/from_keras.py")
    "${convert[@]}" --frequency "$DATA/deepshm_model_15_mf.h5" --substitution "$DATA/deepshm_model_15_sub.h5" >keras.model
    as_published keras.model
    refuses 1 'must end in 1 linear' "${convert[@]}" --frequency "$DATA/deepshm_model_15_sub.h5"
}

@test "the built-in 5-mer models are SHazaM's" {
    need_shared
    for model in HH_S5F HKL_S5F MK_RS5NF; do
        table=$SHARED/data/selection/$model.tsv
        sed '1s/fivemer/kmer/' "$table" | cut -f 1 >kmers.tsv
        paste <(shmpredict -m $model kmers.tsv) <(shmpredict -m "$table" kmers.tsv) |
            awk 'NR > 1 { for (i = 2; i <= 6; i++) if (($i - $(i + 6)) ^ 2 > 2e-14) exit 1 } END { if (NR < 1025) exit 1 }'
    done
}
