load helpers

PREDICTED=mutability,sub_A,sub_C,sub_G,sub_T

@test "HH_S5F gives SHazaM's numbers, and the plain mean where a flank is unknown" {
    tsv kmer AAAAA NNAAC | shmpredict -m hh_s5f | columns $PREDICTED >found
    same "$(head -n 1 found)" "$(tsv '0.001821011 0 0.3543814 0.4149485 0.2306701')"
    same "$(tail -n 1 found | cut -f 2-)" "$(tsv '0 0.3131219 0.4997184 0.1871598')"
}

@test "each built-in 5-mer model sums to 1, and reads back from a table" {
    tsv kmer5 {A,C,G,T}{A,C,G,T}{A,C,G,T}{A,C,G,T}{A,C,G,T} >all.tsv
    for model in HH_S5F HKL_S5F MK_RS5NF; do
        shmpredict -m $model all.tsv >table.tsv
        holds "abs($(by_name '{ sum += v("mutability") } END { print sum }' table.tsv) - 1) < 1e-5"
        shmpredict -m table.tsv all.tsv | cmp - table.tsv
    done
    awk -v OFS='\t' 'NR > 1 { $3 = $4 = $5 = $6 = 50 } 1' table.tsv >percent.tsv
    same "$(tsv kmer TAGCT | shmpredict -m percent.tsv | columns sub_A,sub_G)" "$(tsv '0.3333333 0')"
    sed 5d table.tsv >short.tsv
    refuses 1 'are missing' shmpredict -m short.tsv all.tsv
}

@test "the default model knows the hot and cold spots, and that CDRs mutate more" {
    germset --built-in -l IGH -s V | shmpredict >bases.tsv
    read -r hot cold cdr fwr < <(by_name '
        function add(name) { sum[name] += v("mutability"); n[name]++ }
        substr(v("kmer21"), 9, 3) ~ /[AT][AG]C/ { add("hot") }
        substr(v("kmer21"), 9, 3) ~ /[CG][CT]C/ { add("cold") }
        v("imgt_position") != "" { add(v("imgt_position") > 165 && v("imgt_position") <= 195 ? "cdr" : "fwr") }
        END { print sum["hot"] / n["hot"], sum["cold"] / n["cold"], sum["cdr"] / n["cdr"], sum["fwr"] / n["fwr"] }' bases.tsv)
    holds "$hot > 4 * $cold && $cdr > 1.3 * $fwr"
}

@test "a sequence gives a row for each base, as its k-mers would" {
    germset --built-in -l IGH -s V -f fasta | sed -n 1,4p >two.fasta
    shmpredict two.fasta >bases.tsv
    same "$(columns base bases.tsv | tr -d '\n')" "$(grep -v '>' two.fasta | tr -d '.\n')"
    same "$(columns position,imgt_position bases.tsv | sed -n 28p)" "$(tsv '28 31')"
    shmpredict bases.tsv | cmp - bases.tsv
    IGSIEVE_CHUNK_BYTES=500 shmpredict -t 3 bases.tsv | cmp - bases.tsv
    same "$(tr -d . <two.fasta | shmpredict | columns imgt_position | sort -u)" ''
    same "$(tsv 'kmer read' 'AAAAA ACG' | shmpredict -m HH_S5F -c read | columns kmer5 | xargs)" 'NNACG NACGN ACGNN'
}

@test "a row that has no site keeps its place, with empty results and a count" {
    tsv 'id kmer' 'a AANAA' 'b ACGT' 'c AC7TA' 'd ~' 'e tagct' | shmpredict -m HH_S5F 2>err >out.tsv
    same "$(by_name '{ printf "%s%d ", v("id"), v("mutability") != "" }' out.tsv)" 'a0 b0 c0 d0 e1 '
    same "$(grep -c 'without a result' err)" 3
    same "$(tsv kmer | shmpredict)" "$(tsv "kmer ${PREDICTED//,/ }")"
    tsv kmer TAGCT | shmpredict 2>&1 >/dev/null | grep -q 'shorter than'
}

@test "a model file may be gzipped or have Windows line ends; a damaged or newer one is refused" {
    tsv kmer ACGTACGTAGCTACGTACGTA >in.tsv
    model=$SOURCE/common/data/HH_OOF.model
    sed 's/$/\r/' "$model" | gzip >windows.gz
    shmpredict -m windows.gz in.tsv | cmp - <(shmpredict in.tsv)
    sed '1s/1$/2/' "$model" >newer && refuses 1 'upgrade igsieve' shmpredict -m newer in.tsv
    head -c -20 "$model" >partial && refuses 1 'cut off' shmpredict -m partial in.tsv
    sed '$d' "$model" >short && refuses 1 'lacks its entry' shmpredict -m short in.tsv
    sed '$s/ 0 / nan /' "$model" >bad && refuses 1 'not a usable number' shmpredict -m bad in.tsv
    printf '\211HDF\r\n' >net.h5 && refuses 1 from_keras.py shmpredict -m net.h5 in.tsv
    refuses 1 'no such file or built-in model' shmpredict -m HH_S6F in.tsv
}

@test "input without k-mers or sequences, or past the limit, is refused" {
    tsv word TAGCT | refuses 1 'column named kmer' shmpredict
    { echo '>long' && head -c 100001 /dev/zero | tr '\0' A; } >long.fasta
    refuses 1 'longer than 100000' shmpredict long.fasta
}
