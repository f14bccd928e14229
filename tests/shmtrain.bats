load helpers

# Sites of three families, mutated under HH_S5F; the first has three times the load of the others.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    shmsim -q -a IGHV1-2 -c 600 -n 12 | mutsites -q --keep all --every-read -o one.tsv
    shmsim -q -a IGHV3-23 -a IGHV4-34 -c 1500 -n 4 | mutsites -q --keep all --every-read -o two.tsv
    mutsites one.tsv two.tsv -o sites.tsv
}

SITES=$BATS_FILE_TMPDIR/sites.tsv
SMALL_NETWORK=(--kind deepshm -k 5 --filters 32 --filter-width 3 --dense1 32 --dropout0 0.1 --dropout2 0
    --epochs 40 --rate 0.005)

# agreement MODEL [COLUMN]: r between its predictions and the truth's, over the sites of $SITES.
agreement() {
    paste <(shmpredict -m "$1" "$SITES" | columns "${2:-mutability}") \
        <(shmpredict -m HH_S5F "$SITES" | columns "${2:-mutability}") |
        awk '{ n++; x += $1; y += $2; xx += $1 * $1; yy += $2 * $2; xy += $1 * $2 }
            END { print (xy - x * y / n) / sqrt((xx - x * x / n) * (yy - y * y / n)) }'
}

@test "each kind recovers the model that the reads were simulated under" {
    shmtrain --kind s5f "$SITES" >s5f.model
    shmtrain "$SITES" >default.model
    shmtrain "${SMALL_NETWORK[@]}" "$SITES" >both.model
    shmtrain "${SMALL_NETWORK[@]}" --target weighted "$SITES" >weighted.model
    for model in s5f:0.95 default:0.93 both:0.75; do
        holds "$(agreement "${model%:*}.model") > ${model#*:}"
        holds "$(agreement "${model%:*}.model" sub_T) > 0.85"
    done
    # Squared error in frequencies says little about the shares at cold sites.
    holds "$(agreement weighted.model) > 0.75 && $(agreement weighted.model sub_T) > 0.75"
}

@test "by default, selection does not pass as targeting" {
    shmsim -q -a IGHV1-2 -a IGHV3-23 -a IGHV4-34 -c 3000 -n 6 --fwr -3 --cdr 1 >reads.tsv
    mutsites reads.tsv | shmtrain >neutral.model
    mutsites --keep all reads.tsv >all.tsv
    shmtrain all.tsv >selected.model
    shmtrain --kind s5f --silent all.tsv >silent.model
    holds "$(agreement selected.model) < 0.55"
    holds "$(agreement neutral.model) > 0.7 && $(agreement silent.model) > 0.7"
}

@test "reads counted for silent changes alone may be more mutated than frameshifted ones" {
    shmsim -q -a IGHV1-2 -a IGHV3-23 -a IGHV4-34 -c 1500 -n 20 | mutsites --keep silent --every-read >silent.tsv
    mutsites "$SITES" silent.tsv | shmtrain --kind s5f >mixed.model
    holds "$(agreement mixed.model) > 0.95"
}

@test "sites without a mutation count: a sparse table gives the right mean frequency" {
    shmsim -q -a IGHV1-2 -a IGHV3-23 -a IGHV4-34 -c 20 -n 5 | mutsites --keep all --every-read >sparse.tsv
    for kind in '--kind s5f' '' "${SMALL_NETWORK[*]}"; do
        # shellcheck disable=SC2086 # several options
        shmtrain $kind sparse.tsv >sparse.model
        ratio=$(shmpredict -m sparse.model sparse.tsv | by_name '
            !(v("mutability") > 0 && abs(v("sub_A") + v("sub_C") + v("sub_G") + v("sub_T") - 1) < 1e-5) { exit 1 }
            { expected += v("coverage") * v("mutability"); seen += v("to_A") + v("to_C") + v("to_G") + v("to_T") }
            END { print expected / seen }')
        holds "$ratio > 0.8 && $ratio < 1.25"
        holds "$(agreement sparse.model) > 0.3"
    done
}

@test "every 5-mer is filled in, and an unknown allele's site is left out" {
    awk -v OFS='\t' 'NR == 50 { $7 = $8 = $9 = $10 = 0; $(substr($5, 11, 1) == "A" ? 8 : 7) = $6 / 2 } 1' "$SITES" |
        shmtrain --kind s5f 2>err >s5f.model
    grep -q 'left out 1 site' err
    holds "$(agreement s5f.model) > 0.95"
    same "$(awk -F '\t' '$2 == "mutability" { print $4 }' s5f.model | tr ' ' '\n' | awk '$1 > 0' | wc -l)" 1024
}

@test "a fit is the same in any row order and on any number of threads, and names its data" {
    mkdir other && { head -n 1 "$SITES" && tail -n +2 "$SITES" | tac; } >other/sites.tsv
    shmtrain -t 1 "$SITES" >one.model
    shmtrain -t 3 other/sites.tsv | cmp - one.model
    same "$(head -n 3 one.model)" "$(tsv 'igsieve-shm-model 1' 'model kind 1 loglinear' 'model trained_on 1 sites.tsv')"
    shmtrain -t 1 "${SMALL_NETWORK[@]}" --epochs 2 "$SITES" >one.model
    shmtrain -t 3 "${SMALL_NETWORK[@]}" --epochs 2 other/sites.tsv | cmp - one.model
    run ! cmp -s <(grep bias one.model) <(shmtrain "${SMALL_NETWORK[@]}" --epochs 2 --seed 2 "$SITES" | grep bias)
}

@test "--no-position neither fits to positions nor predicts from them" {
    shmtrain --no-position -k 9 "$SITES" >plain.model
    cut -f 1-3,5- "$SITES" >unnumbered.tsv
    cmp <(grep ^loglinear plain.model) <(shmtrain -k 9 unnumbered.tsv | grep ^loglinear)
    cmp <(shmpredict -m plain.model "$SITES" | columns mutability) \
        <(mutsites -k 9 unnumbered.tsv | shmpredict -m plain.model | columns mutability)
}

@test "cross-validation predicts each family from the others alone" {
    shmtrain --kind s5f --cv sites "$SITES" >cv.tsv
    grep -v IGHV3 "$SITES" | shmtrain --kind s5f >without.model
    cmp <(awk 'NR == 1 || /IGHV3/' cv.tsv | columns mutability,sub_A) \
        <(awk 'NR == 1 || /IGHV3/' "$SITES" | shmpredict -m without.model | columns mutability,sub_A)
    expected=$(by_name 'v("family") == "IGHV3" {
        p = v("mutability"); f = (v("to_A") + v("to_C") + v("to_G") + v("to_T")) / v("coverage")
        n++; x += p; y += f; xx += p * p; yy += f * f; xy += p * f
    } END { print (xy - x * y / n) / sqrt((xx - x * x / n) * (yy - y * y / n)) }' cv.tsv)
    shmtrain --kind s5f --cv scores "$SITES" >scores.tsv
    holds "abs($(by_name 'v("fold") == "IGHV3" { print v("r_freq") }' scores.tsv) - $expected) < 1e-4"
    same "$(columns fold scores.tsv | sort | xargs)" 'IGHV1 IGHV3 IGHV4 mean'
}

@test "the search example ranks its draws and predicts the family that it held out" {
    make -s -f "$SOURCE/examples/deepshm/Makefile" SITES="$SITES" K=5 DRAWS=2 EPOCHS=1
    same "$(columns r_log ranking.tsv | sort -gr)" "$(columns r_log ranking.tsv)"
    same "$(wc -l <ranking.tsv) $(grep -c IGHV4 search_sites.tsv)" '3 0'
    same "$(by_name 'v("mutability") > 0 { print v("family") }' held_out.tsv | uniq)" IGHV4
}

@test "tables and options that cannot give a model are refused" {
    head -n 1 "$SITES" | refuses 1 'too few' shmtrain
    cut -f 1-3,5- "$SITES" | refuses 1 imgt_position shmtrain --silent
    refuses 1 'two gene families' shmtrain --cv scores "$BATS_FILE_TMPDIR/one.tsv"
    refuses 1 mutsites shmtrain "$EXAMPLES/vaccination.tsv.gz"
    mutsites -k 9 "$SITES" | refuses 1 'larger -k' shmtrain -k 15
    header='kmer5 coverage to_A to_C to_G to_T'
    tsv "$header" 'AACAA 5 9 0 0 0' | refuses 1 'more mutations than' shmtrain
    tsv "$header" 'AACAA 5 1 4 0 0' | refuses 1 'to_C is not 0' shmtrain
    tsv "$header" 'AACAA 5 -1 0 0 0' | refuses 1 'not a count' shmtrain
    tsv "$header" 'NNCNN 100 10 0 10 10' | refuses 1 'too few' shmtrain
    refuses 2 'is for --kind deepshm' shmtrain --epochs 3 "$SITES"
}

# with_rows ROW...: 300 random sites of varied rates, and rows of family, k-mer, coverage and counts.
with_rows() {
    tsv 'family kmer21 coverage to_A to_C to_G to_T' "$@"
    awk -v OFS='\t' 'BEGIN { srand(1); for (site = 0; site < 300; site++) {
        kmer = ""
        for (i = 1; i <= 21; i++) kmer = kmer (i == 11 ? "C" : substr("ACGT", 1 + int(rand() * 4), 1))
        each = int(20 * exp(2 * rand()))
        print "IGHV" 1 + site % 5, kmer, 5000, each, 0, each, each } }'
}

@test "one very deep site does not outweigh three other families' copies of it" {
    kmer=GATTACAGGTCATCGATCCGA
    # Three families agree on a rate of 3% and even shares. The deepest has 0.3%, all to A.
    with_rows IGHV{1,2,5}" $kmer 5000 50 0 50 50" "IGHV3 $kmer 5000000 15000 0 0 0" | shmtrain -q >deep.model
    read -r rate share < <(tsv kmer $kmer | shmpredict -m deep.model | columns mutability,sub_A)
    holds "$rate > 0.012 && $share < 0.55"
}

@test "an allele without a mutation says little, and does no harm" {
    awk -v OFS='\t' '$1 ~ /^IGHV1-2/ { $1 = "IGHV7-4-1*01"; $2 = "IGHV7"; $6 = 2; $7 = $8 = $9 = $10 = 0; print }' "$SITES" |
        cat "$SITES" - | shmtrain -q >more.model
    holds "$(agreement more.model) > 0.9"
}

# planted FAMILIES: 1,500 random sites with about one mutation each. G six bases on makes a site four
# times as hot, and so do positions 101 to 150.
planted() {
    awk -v families="$1" -v OFS='\t' 'BEGIN {
        srand(1)
        print "family", "imgt_position", "kmer21", "coverage", "to_A", "to_C", "to_G", "to_T", "truth"
        for (site = 0; site < 1500; site++) {
            for (kmer = ""; length(kmer) < 21;) kmer = kmer (length(kmer) == 10 ? "C" : substr("ACGT", 1 + int(rand() * 4), 1))
            position = 1 + site % 300
            mean = (substr(kmer, 17, 1) == "G" ? 2 : 0.5) * (position > 100 && position <= 150 ? 4 : 1)
            split("0 0 0", to)
            for (time = -log(1 - rand()); time < mean; time -= log(1 - rand())) to[1 + int(rand() * 3)]++
            print "IGHV" 1 + site % families, position, kmer, 1000, to[1], 0, to[2], to[3], mean / 1000
        }
    }'
}

@test "effects far beyond the priors' first widths are learnt from few mutations, even in one family" {
    for families in 1 7; do
        planted $families >planted.tsv
        shmtrain -q planted.tsv >planted.model
        read -r slope bias error < <(shmpredict -m planted.model planted.tsv | by_name '{
            x = log(v("truth")); y = log(v("mutability")); n++; sx += x; sy += y; xx += x * x; xy += x * y; squares += (y - x) ^ 2
        } END { print (xy - sx * sy / n) / (xx - sx * sx / n), (sy - sx) / n, sqrt(squares / n) }')
        echo "slope $slope, bias $bias, error $error"
        holds "$slope > 0.8 && abs($bias) < 0.12 && $error < 0.33"
    done
}

@test "what was not seen among a few mutations is not taken to be impossible" {
    tsv 'kmer5 coverage to_A to_C to_G to_T' 'AGCTA 1000 0 0 0 15' 'TACAT 1000 0 0 0 15' 'GCCTG 300 0 0 0 0' 'CTAGC 300 0 0 0 0' >few.tsv
    shmtrain -q --kind s5f few.tsv >few.model
    same "$(shmpredict -m few.model few.tsv | by_name 'v("mutability") > 5e-4 && v("sub_G") > 1e-3' | wc -l)" 4
}

@test "a 15-mer that all families find hot is predicted to be, though no word explains it" {
    kmer=GATTACAGGTCATCGATCCGA
    with_rows IGHV{1,2,3,4,5}" $kmer 5000 300 0 300 300" | shmtrain -q >hot.model
    holds "$(tsv kmer $kmer | shmpredict -m hot.model | columns mutability) > 0.15"
}

@test "tables that differ only in their silent counts have different fingerprints" {
    vdjsim -q -n 600 --mutation 0.06 --out-of-frame 0.2 -f fasta | vdjalign -q | mutsites -q >sites.tsv
    awk -F '\t' -v OFS='\t' 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "partial_mutations") at = i }
        NR > 1 { $at = 0 } 1' sites.tsv >other.tsv
    fingerprint() { shmtrain -q --kind s5f <"$1" | grep fingerprint; }
    [ "$(fingerprint sites.tsv)" != "$(fingerprint other.tsv)" ]
}
