load helpers
load reads

# One of each segment, as the built-in set has them, and reads made from them by hand.
setup_file() {
    germset -q --built-in -s V,D,J,C >"$BATS_FILE_TMPDIR/set.tsv"
    V=$(bases 'IGHV1-2*02') D=$(bases 'IGHD3-3*01') J=$(bases 'IGHJ6*03')
    export V D J READ=${V}CCCTC${D:3:24}GGGCC${J:4} JUNCTION=${V:285}CCCTC${D:3:24}GGGCC${J:4:28}
}

bases() {
    columns allele,sequence "$BATS_FILE_TMPDIR/set.tsv" | awk -v name="$1" '$1 == name { print $2 }' | tr -d .
}

# annotate COLUMNS READ...
annotate() {
    printf '>r\n%s\n' "${@:2}" | vdjalign -q | columns "$1" | tr '\t' ' '
}

reverse() {
    rev <<<"$1" | tr ACGT TGCA
}

# random_reads COUNT LENGTH
random_reads() {
    awk -v count="$1" -v len="$2" 'BEGIN {
        for (x = 1; count--;) {
            printf ">n%d\n", count
            for (i = 0; i < len; i++)
                printf "%s", substr("ACGT", int((x = x * 48271 % 2147483647) / 536870912) + 1, 1)
            print ""
        } }'
}

# agreement COLUMN TRUTH CALLS: the share of rows whose first value is one of the true ones.
agreement() {
    paste <(columns "$1" "$2") <(columns "$1" "$3") |
        awk -F '\t' '{ sub(/,.*/, "", $2); right += index("," $1 ",", "," $2 ",") > 0 } END { print right / NR }'
}

# Prints the rows whose columns contradict each other.
inconsistent() {
    by_name '
        function total(cigar, kinds,    sum) {
            for (; match(cigar, "[0-9]+[" kinds "]"); cigar = substr(cigar, RSTART + RLENGTH))
                sum += substr(cigar, RSTART, RLENGTH - 1)
            return sum + 0
        }
        function span(name) { return v(name "_end") - v(name "_start") + 1 }
        function check(good, what) { if (!good) print v("sequence_id"), what }
        {
            check(NF == length(at_), "width")
            check((v("fail_reason") == "") == (v("junction") != ""), "fail_reason")
            aligned = v("sequence_alignment")
            check(length(aligned) == length(v("germline_alignment")), "germline")
            check(length(aligned) == length(v("germline_alignment_d_mask")), "mask")
            for (s = split("v d j", segment, " "); s; s--) {
                x = segment[s]
                if (v(x "_call") == "") continue
                check(total(v(x "_cigar"), "SMI") == length(v("sequence")), x " cigar")
                check(total(v(x "_cigar"), "MI") == span(x "_sequence"), x " span")
            }
            if (v("fail_reason") != "") next
            between = v("np1_length") + v("np2_length") + (v("d_call") == "" ? 0 : span("d_sequence"))
            check(v("v_sequence_end") + between + 1 == v("j_sequence_start"), "np")
            check(v("v_germline_end") + between + span("j_germline") == length(aligned), "columns")
            check(substr(v("junction"), 4, v("junction_length") - 6) == v("cdr3"), "cdr3")
            regions = v("fwr1") v("cdr1") v("fwr2") v("cdr2") v("fwr3") v("cdr3") v("fwr4")
            check(length(regions) == v("j_sequence_end") - v("v_sequence_start") + 1, "regions")
            check(v("rev_comp") == "T" || index(v("sequence"), regions) == v("v_sequence_start"), "bases")
        }' "$1"
}

@test "a hand-made rearrangement is taken apart as it was made" {
    same "$(annotate locus,v_call,d_call,j_call,junction,np1,np2 "$READ")" \
        "IGH IGHV1-2*02 IGHD3-3*01 IGHJ6*03 $JUNCTION CCCTC GGGCC"
    same "$(annotate v_cigar,d_cigar,j_cigar,v_identity,v_germline_end,d_germline_start,j_germline_start "$READ")" \
        "296M93S 301S3N24M64S4N 330S4N59M 1 320 4 5"
    same "$(annotate cdr1,cdr2,fwr4,complete_vdj "$READ")" "GGATACACCTTCACCGGCTACTAT ATCAACCCTAACAGTGGTGGCACA ${J:29} T"
    same "$(annotate germline_alignment "$READ" | cut -c 310-)" "${V:285}NNNNN${D:3:24}NNNNN${J:4}"
    same "$(annotate germline_alignment_d_mask "$READ" | cut -c 321-354 | tr -s N)" N
}

@test "productive needs the frame and no stop codon" {
    local in_frame=${V}CCCTC${D:3:24}GGGCCGG${J:4}
    same "$(annotate productive,vj_in_frame,stop_codon,v_frameshift \
        "$in_frame" "$READ" "${in_frame:0:30}TAG${in_frame:33}" | cut -d ' ' -f 1,2,4)" $'T T F\nF F F\nF T F'
    same "$(annotate stop_codon "$in_frame" "${in_frame:0:60}TGA${in_frame:63}" "${in_frame:0:61}TAA${in_frame:64}")" $'F\nT\nF'
    same "$(annotate productive,vj_in_frame,v_frameshift "${in_frame:0:100}${in_frame:101}")" "F T T"
}

@test "strand, flanks, case, U and gaps change nothing but the coordinates" {
    local flanked=ACACGTTTGACCAGTATGCA${READ}CTTTAGGCATAGCATCAGA wanted=v_call,d_call,j_call,junction,sequence_alignment
    annotate $wanted "$READ" "$flanked" "$(reverse "$flanked")" "$(tr ACGT acgu <<<"$READ")" \
        "${READ:0:27}...${READ:27:50}--${READ:77}" >all
    same "$(uniq -c all | awk '{ print $1 }')" 5
    same "$(annotate rev_comp,v_sequence_start,sequence "$(reverse "$flanked")")" "T 21 $(reverse "$flanked")"
    same "$(annotate sequence,v_sequence_end "${READ:0:27}...${READ:27}")" "$READ 296"
}

@test "truncation gives dots, a deletion dashes, and an insertion is left out" {
    local whole
    whole=$(annotate sequence_alignment "$READ")
    same "$(annotate sequence_alignment,v_alignment_start,complete_vdj "${READ:20}")" "....................${whole:20} 21 F"
    same "$(annotate sequence_alignment,v_cigar "${READ:0:120}${READ:126}")" "${whole:0:135}------${whole:141} 120M6D170M93S"
    same "$(annotate sequence_alignment,v_cigar "${READ:0:120}TTTTTT${READ:120}")" "$whole 120M6I176M93S"
    same "$(annotate v_cigar,junction "${READ:0:90}${READ:135}")" "90M45D161M93S $JUNCTION"
}

@test "a slip in the J leaves the junction as it is" {
    same "$(annotate junction,productive "${READ:0:364}A${READ:364}")" "$JUNCTION F"
}

@test "N and IUPAC letters are neither matches nor mismatches" {
    same "$(annotate v_call,v_identity,junction "${READ:0:40}NNRY${READ:44}")" "IGHV1-2*02 1 $JUNCTION"
}

@test "alleles that the read cannot tell apart are all listed" {
    printf '>%s\n%s\n' 'IGHV1-2*02' "$V" 'IGHV1-2*03' "${V:0:10}A${V:11}" 'IGHV1-2*04' "${V:0:200}A${V:201}" >v.fasta
    printf '>r\n%s\n' "$READ" "${READ:50}" "${READ:0:10}N${READ:11}" >reads.fasta
    same "$(vdjalign -q -g v.fasta reads.fasta | columns v_call | xargs)" \
        'IGHV1-2*02 IGHV1-2*02,IGHV1-2*03 IGHV1-2*02,IGHV1-2*03'
}

@test "a tie that is not a whole, functional allele is listed only on request" {
    tsv 'allele functionality sequence' "IGHV1-2*01 ORF $V" "IGHV1-2*02 F ${V:0:294}" "IGHV1-2*03 P $V" \
        "IGHV1-2*08 F $V" "IGHV1/OR15-2*01 F $V" >v.tsv
    printf '>r\n%s\n' "${V:0:291}CCTCC${READ:296}" >reads.fasta
    same "$(vdjalign -q -g v.tsv reads.fasta | columns v_call,v_germline_end)" "$(tsv 'IGHV1-2*08 315')"
    same "$(vdjalign -q -g v.tsv --all-ties reads.fasta | columns v_call)" \
        'IGHV1-2*08,IGHV1-2*02,IGHV1-2*01,IGHV1-2*03,IGHV1/OR15-2*01'
}

@test "a long list of ties loses its rare alleles, but not their twins or a genotype's" {
    tsv 'allele sequence' "IGHV1-2*01 $V" "IGHV1-2*02 A${V:1}" "IGHV1-2*03 G${V:1}" "IGHV1-2*04 T${V:1}" \
        "IGHV1-2*09 CC${V:2}" "IGHV1-2D*11 G${V:1}" >v.tsv
    sed '1s/$/\tin_genotype/; 2,$s/$/\tT/' v.tsv >genotype.tsv
    printf '>r\n%s\n' "${READ:50}" >reads.fasta
    local first='IGHV1-2*01,IGHV1-2*02,IGHV1-2*03,IGHV1-2*04'
    same "$(vdjalign -q -g v.tsv reads.fasta | columns v_call)" "$first,IGHV1-2D*11"
    same "$(vdjalign -q -g v.tsv --all-ties reads.fasta | columns v_call)" "$first,IGHV1-2*09,IGHV1-2D*11"
    same "$(vdjalign -q -g genotype.tsv reads.fasta | columns v_call)" "$first,IGHV1-2*09,IGHV1-2D*11"
}

@test "a heterozygote's mutated reads are assigned without regard to the alleles' numbers" {
    tsv 'allele in_genotype sequence' "IGHV1-2*01 T $V" "IGHV1-2*20 T ${V:0:200}A${V:201}" >one.tsv
    tsv 'allele in_genotype sequence' "IGHV1-2*20 T $V" "IGHV1-2*01 T ${V:0:200}A${V:201}" >swapped.tsv
    vdjsim -q -n 300 -g one.tsv --heterozygous IGHV1-2 --mutation 0.2 -f fasta >reads.fasta
    vdjalign -q -g one.tsv reads.fasta | columns v_call | grep -nx 'IGHV1-2.01' | cut -d : -f 1 >rows
    holds "$(wc -l <rows) > 100"
    vdjalign -q -g swapped.tsv reads.fasta | columns v_call | grep -nx 'IGHV1-2.20' | cut -d : -f 1 | cmp - rows
}

@test "reads that are all far from the germline set get a notice" {
    vdjsim -q -n 50 --mutation 0.2 -f fasta | vdjalign 2>said >far.tsv
    grep -q 'another species' said
    vdjsim -q -n 50 --mutation 0.07 -f fasta | vdjalign 2>said >near.tsv
    same "$(cat said)" ""
}

@test "every read gets a row, and one without a junction says why" {
    local kappa_j
    kappa_j=$(bases 'IGKJ1*01')
    printf '>r\n%s\n' "" A "$(printf 'N%.0s' {1..400})" "$(printf 'TAC%.0s' {1..150})" "$V" "$V$kappa_j" \
        "GATTACA$J" "$(reverse "$J")" "${READ:0:350}" >odd.fasta
    vdjalign odd.fasta >odd.tsv 2>said
    same "$(columns locus,rev_comp,productive,fail_reason odd.tsv | tr '\t' '|')" "|||empty sequence
|||no V or J gene
|||no V or J gene
|||no V or J gene
IGH|F||no J gene
IGH|F||no J gene
IGH|F||no V gene
IGH|T||no V gene
IGH|F||the read lacks an end of the junction"
    grep -q '2 rows without a result: no J gene' said
    same "$(inconsistent odd.tsv)" ""
}

@test "random sequence gets no calls" {
    { random_reads 500 400 && random_reads 2 50000; } | vdjalign -q | columns v_call,j_call,fail_reason >calls
    same "$(sort -u calls)" $'\t\tno V or J gene'
}

@test "a rearrangement is found anywhere in a long read, beside repeats or another one" {
    local junk
    junk=$(random_reads 1 30000 | tail -n 1)
    same "$(annotate v_sequence_start,junction "$junk$READ${junk:0:9000}" "$(reverse "$junk$READ")" "$READ$junk" \
        "$(printf 'A%.0s' {1..900})$READ")" "$(printf "%s $JUNCTION\n" 30001 30001 1 901)"
    same "$(annotate junction "$READ$READ")" "$JUNCTION"
}

@test "a V is not joined to the J of a second molecule" {
    same "$(annotate v_call,junction,fail_reason "$V$(bases 'IGHV3-23*01' | cut -c 200-)${READ:296}")" "IGHV1-2*02  no J gene"
}

@test "a very long D is called whole" {
    local long
    long=$(random_reads 1 150 | tail -n 1)
    printf '>%s\n%s\n' 'IGHD8-2*01' "$long" 'IGHD8-2*02' "${long:0:70}${long:76}" 'IGHD3-3*01' "$D" >d.fasta
    printf '>r\n%s\n' "${V}CCCTC${long}GGGCC$J" | vdjalign -q -g d.fasta >long.tsv
    same "$(columns d_call,d_germline_start,d_germline_end,junction_length long.tsv)" "$(tsv 'IGHD8-2*01 1 150 203')"
}

@test "constant genes are called, with or without the J's last base" {
    local c
    c=$(random_reads 1 200 | tail -n 1)
    printf '>%s\n%s\n' 'IGHG1*01' "G$c" 'IGHG2*01' "${c:0:60}TTTT${c:64}" 'IGHM*01' "$(reverse "$c")" >c.fasta
    tsv 'sequence_id sequence c_call' "a $READ${c:0:100} old" "b $READ${c:0:40} old" "c $READ old" >reads.tsv
    same "$(vdjalign -q -g c.fasta reads.tsv | columns c_call,c_sequence_start,c_sequence_end)" \
        "$(tsv 'IGHG1*01 390 489' 'IGHG1*01,IGHG2*01 390 429' 'old ~ ~')"
    same "$(vdjalign reads.tsv | columns c_call | uniq)" old
}

@test "a table keeps its own columns and loses the old annotation" {
    tsv 'v_primer sequence v_call v_support cdr1_aa v_call_genotyped mu_count_cdr_r d_day' \
        "p1 $READ IGHV9-9*09 1e-5 GYT IGHV9-9*09 4 7" | vdjalign >new.tsv
    same "$(head -n 1 new.tsv | cut -f 1-6)" "$(tsv 'v_primer sequence v_call d_day sequence_id rev_comp')"
    same "$(columns v_primer,v_call,d_day,sequence_id new.tsv)" "$(tsv 'p1 IGHV1-2*02 7 1')"
    vdjalign new.tsv | cmp - new.tsv
    same "$(head -n 1 new.tsv | vdjalign)" "$(head -n 1 new.tsv)"
    tsv 'name junction' 'a TGT' >none.tsv
    refuses 1 sequence vdjalign none.tsv
}

@test "a row with only an alignment is annotated from it, and one with only a junction is kept" {
    local gapped
    gapped=$(annotate sequence_alignment "$READ")
    same "$(tsv sequence_alignment "$gapped" | vdjalign | columns sequence,sequence_alignment)" "$(tsv "$READ $gapped")"
    tsv 'sequence sequence_alignment junction v_call' "~ $gapped ~ ~" "$JUNCTION ~ $JUNCTION IGHV1-3" >in.tsv
    same "$(vdjalign -q in.tsv | columns sequence,junction,v_call,fail_reason)" \
        "$(tsv "$READ $JUNCTION IGHV1-2*02 ~" "$JUNCTION $JUNCTION IGHV1-3 ~")the sequence is only a junction"
}

@test "simulated reads of every locus get their true genes and junctions" {
    vdjsim -q -n 1500 -l IGH,IGK,IGL,TRA,TRB --mutation 0.05 --indels 0.2 --truncated 0.3 --flanked 0.5 \
        --reversed 0.5 --ns 0.005 >truth.tsv
    cut -f 1,2 truth.tsv | vdjalign -q >calls.tsv
    holds "$(agreement locus truth.tsv calls.tsv) == 1 && $(agreement rev_comp truth.tsv calls.tsv) == 1"
    holds "$(agreement junction truth.tsv calls.tsv) > 0.993"
    holds "$(agreement v_call truth.tsv calls.tsv) > 0.93"
    holds "$(agreement productive truth.tsv calls.tsv) > 0.99"
    same "$(inconsistent calls.tsv)" ""
}

@test "30% mutation leaves the junctions within reach" {
    vdjsim -q -n 500 -l IGH --mutation 0.3 >truth.tsv
    cut -f 1,2 truth.tsv | vdjalign -q >calls.tsv
    holds "$(agreement junction truth.tsv calls.tsv) > 0.97"
}

@test "a much-mutated read that lacks its start is placed by its best k-mer" {
    vdjsim -q -n 1000 -l IGH --mutation 0.2 >truth.tsv
    columns sequence truth.tsv | awk '{ print ">r\n" substr($0, 130 + NR % 50) }' | vdjalign -q >calls.tsv
    holds "$(agreement junction truth.tsv calls.tsv) >= 0.995"
}

@test "threads, chunks, order and instruction set do not change a row" {
    vdjsim -q -n 400 -l IGH,IGK --mutation 0.15 --slips 0.5 --truncated 0.5 --reversed 0.5 | cut -f 1,2 >reads.tsv
    vdjalign -q -t 1 reads.tsv >one.tsv
    IGSIEVE_CHUNK_BYTES=500 vdjalign -q -t 3 reads.tsv | cmp - one.tsv
    IGSIEVE_ISA=portable vdjalign -q reads.tsv | cmp - one.tsv
    IGSIEVE_ISA=avx2 vdjalign -q reads.tsv | cmp - one.tsv
    { head -n 1 reads.tsv && tail -n +2 reads.tsv | tac; } | vdjalign -q | sort | cmp - <(sort one.tsv)
    same "$(inconsistent one.tsv)" ""
}

@test "the output is valid AIRR" {
    need_program airr-tools
    printf '>r\n%s\n' "$READ" "$V" "$J" ACGT | vdjalign -q >out.tsv
    airr-tools validate rearrangement -a out.tsv
}

# The same read as READ, in frame.
productive() {
    echo "${V}CCCTC${D:3:24}GGGCCGG${J:4}"
}

@test "changed bases at an end of the gene are no frameshift" {
    local read kappa
    read=$(productive)
    same "$(annotate productive,v_frameshift "ACGTTGCA${read:0:8}${read:9}" "TTCAC${read:0:5}T${read:5}" \
        "${read:0:385}A${read:385}" | uniq)" 'T F'
    columns allele,functionality,sequence "$BATS_FILE_TMPDIR/set.tsv" | tr -d . |
        awk -F '\t' -v j="$(bases 'IGKJ1*01')" '$1 ~ /^IGKV.*\*01/ { print ">" $1 "\nATG" substr($3, 4) j }' >kappa.fasta
    kappa=$(vdjalign -q kappa.fasta | columns v_frameshift | sort | uniq -c | xargs)
    same "${kappa#* }" F
}

@test "a chance match beyond an end of the V is no frameshift" {
    # The N bases repeat the V's tail, a base late; then ten of 12 new first bases fit, four early.
    same "$(annotate v_frameshift "TCTCTCTC${V:8:280}T${V:288:8}CCC${READ:296}" \
        "${V:0:4}A${V:5:4}A${V:10:2}TTTT${READ:12}" | xargs)" 'F F'
}

@test "a long insertion late in a much-mutated V leaves the junction" {
    vdjsim -q -n 100 -l IGH --mutation 0.25 >truth.tsv
    columns sequence truth.tsv | awk '{ print ">r\n" substr($0, 1, 222) "GGTCCACTAAGTCCGATAGCATTG" substr($0, 223) }' |
        vdjalign -q >calls.tsv
    holds "$(agreement junction truth.tsv calls.tsv) >= 0.93"
}

@test "an insertion of 20 codons in a mutated FR3 leaves the junction" {
    vdjsim -q -n 100 -l IGH --mutation 0.2 >truth.tsv
    columns sequence truth.tsv | awk -v more="$(random_reads 1 60 | tail -n 1)" '{ print ">r\n" substr($0, 1, 243) more substr($0, 244) }' |
        vdjalign -q >calls.tsv
    holds "$(agreement junction truth.tsv calls.tsv) >= 0.93"
}

@test "an insertion in the last codons before the Cys leaves the junction" {
    vdjsim -q -n 300 -l IGH --mutation 0.05 >truth.tsv
    # From 1 to 7 codons before it: new bases, or a copy of those before.
    columns sequence,junction truth.tsv | awk -v more="$(random_reads 1 60 | tail -n 1)" '{
        at = index($1, $2) - 4 - NR % 7 * 3; len = 3 + NR % 20 * 3
        print ">r\n" substr($1, 1, at) (NR % 3 ? substr(more, 1, len) : substr($1, at - len + 1, len)) substr($1, at + 1) }' |
        vdjalign -q >calls.tsv
    holds "$(agreement junction truth.tsv calls.tsv) >= 0.96"
}

@test "the rearranged J wins over the next one of the genome" {
    vdjsim -q -n 600 -l IGH,IGK --mutation 0.25 >truth.tsv
    columns locus,sequence truth.tsv | awk -v intron="$(random_reads 1 120 | tail -n 1)" -v IGH="$J" -v IGK="$(bases 'IGKJ5*01')" '
        { print ">r\n" $2 intron ($1 == "IGH" ? IGH : IGK) }' | vdjalign -q >calls.tsv
    holds "$(columns junction_length calls.tsv | awk '$1 > 140' | wc -l) <= 3"
}

@test "a J gets its allele at any distance from the V" {
    local more name len j
    more=$(random_reads 1 100 | tail -n 1)
    for name in 'IGHJ6*02' 'IGHJ6*03' 'IGHJ4*02'; do
        j=$(bases "$name")
        for len in {55..85}; do printf '>%s\n%s\n' "$name" "$V${more:0:len}$j"; done
    done | vdjalign -q >out.tsv
    same "$(columns j_call out.tsv)" "$(columns sequence_id out.tsv)"
}

@test "a Cys that was trimmed away is not made up with a gap" {
    local v
    v=$(bases 'TRAV12-3*01')
    same "$(annotate v_frameshift "${v:0:265}GGTGCACAG$(bases 'TRAJ46*01')")" F
}

@test "gaps in much-mutated, truncated reads are put where they were made" {
    vdjsim -q -n 2000 -l IGH,IGK,IGL --mutation 0.2 --indels 1 --truncated 0.6 >truth.tsv
    cut -f 1,2 truth.tsv | vdjalign -q >calls.tsv
    holds "$(agreement v_call truth.tsv calls.tsv) >= 0.88 && $(agreement junction truth.tsv calls.tsv) >= 0.99"
    holds "$(agreement sequence_alignment truth.tsv calls.tsv) >= 0.7"
}

@test "two gaps that cancel are both found" {
    same "$(annotate v_identity "${READ:0:90}${READ:93:60}TTT${READ:153}")" 0.9799
}

@test "a slip just after the Trp leaves the junction" {
    same "$(annotate junction "${READ:0:358}${READ:359}" "${READ:0:359}T${READ:359}" | uniq)" "$JUNCTION"
}

@test "a completed record needs more than one base of a mutated read to displace a whole one" {
    local read
    read=$(sed -E 's/(.{9})./\1A/g' <<<"$V")
    printf '>%s\n%s\n' 'IGHV1-2*01' "$V" 'IGHV1-2*02' "${V:30:169}A${V:200}" >v.fasta
    same "$(printf '>r\n%s\n' "$read${READ:296}" | vdjalign -q -g v.fasta | columns v_call)" 'IGHV1-2*01'
}

@test "neither a foreign primer nor a V that runs into something else is a chimera" {
    same "$(annotate chimeric "$(bases 'IGHV3-23*01' | cut -c 1-24)${READ:24}" "$(bases 'IGHV4-34*01' | cut -c 1-24)${READ:24}" | xargs)" 'F F'
    for len in 80 160 240; do random_reads 150 250 | sed "/^>/!s/^/${V:0:len}/"; done |
        vdjalign -q -c chimeric >flags
    holds "$(grep -c T flags) <= 1"
}

@test "a family whose genes all start like its primer is masked too, where mutations are missing" {
    vdjsim -q -n 3000 -l IGH --mutation 0.08 --usage-range 2 >truth.tsv
    primed truth.tsv | vdjalign -q -c v_primer_length >lengths
    holds "$(grep -cx 0 lengths) <= 30"
}

@test "a junction past the limit says so" {
    same "$(annotate v_call,fail_reason "$V$(random_reads 1 400 | tail -n 1)$J")" 'IGHV1-2*02 the junction is too long'
}

@test "a partial record competes as if it were whole" {
    local other=${V:0:100}T${V:101:99}A${V:201} gapped
    gapped=$(annotate sequence_alignment "$other${READ:296}")
    printf '>%s\n%s\n' 'IGHV1-2*01' "$V" 'IGHV1-2*02' "${other:30}" >start.fasta
    printf '>%s\n%s\n' 'IGHV1-2*01' "$V" 'IGHV1-2*02' "${other:0:287}" >end.fasta
    printf '>r\n%s\n' "$other${READ:296}" >read.fasta
    for set in start end; do
        same "$(vdjalign -q -g $set.fasta read.fasta | columns v_call,v_identity,junction,sequence_alignment)" \
            "$(tsv "IGHV1-2*02 1 $JUNCTION $gapped")"
    done
    printf '>%s\n%s\n' 'IGHV1-18*01' "$(bases 'IGHV1-18*01')" 'IGHV1-2*02' "${other:0:287}" >far.fasta
    same "$(vdjalign -q -g far.fasta read.fasta | columns v_call,junction)" "$(tsv "IGHV1-2*02 $JUNCTION")"
}

@test "a D-J rearrangement gets its D, and a J after random bases gets none" {
    same "$(annotate d_call,j_call,np2,fail_reason "$(random_reads 1 90 | tail -n 1)${D:0:27}GGGCC${J:4}")" \
        'IGHD3-3*01 IGHJ6*03 GGGCC no V gene'
    random_reads 200 100 | sed "/^>/!s/\$/$J/" | vdjalign -q | columns d_call >calls
    holds "$(grep -c '^$' calls) >= 197"
}

@test "of two chains the heavy one is kept, and the other is named" {
    local kappa linker=GGTGGAGGCGGTTCAGGCGGAGGTGGCTCTGGCGGTGGCGGATCG
    kappa=$(bases 'IGKV1-39*01')$(bases 'IGKJ1*01')
    printf '>r\n%s\n' "$READ$linker$kappa" "$kappa$linker$READ" "$(reverse "$kappa$linker$READ")" \
        "$READ$linker$(reverse "$kappa")" | vdjalign --report report.tsv 2>said >two.tsv
    same "$(columns locus,junction,second_locus two.tsv | uniq)" "$(tsv "IGH $JUNCTION IGK")"
    same "$(inconsistent two.tsv)" ""
    grep -q '4 reads hold a second' said
    same "$(annotate second_locus "$READ$(random_reads 1 600 | tail -n 1)")" ""
}

@test "a second chain is named whatever its gene" {
    vdjsim -q -n 300 -l IGH,IGK,IGL --mutation 0.05 | columns locus,sequence >second.tsv
    awk -v first="$READ" '{ print ">r\n" first "GGTGGAGGCGGTTCA" $2 }' second.tsv | vdjalign -q >two.tsv
    same "$(columns second_locus two.tsv)" "$(cut -f 1 second.tsv)"
}

@test "amino acids are named as such" {
    printf '>r\nQVQLVQSGAEVKKPGASVKVSCKASGYTFTGYYMHWVRQAPGQGLEWMG\n' | vdjalign 2>said >out.tsv
    same "$(columns fail_reason out.tsv)" 'the sequence is of amino acids'
    grep -q 'give their nucleotides' said
    same "$(annotate fail_reason CARGGYSSGWYYMDVW cardyygsgsyynwfdyw | uniq)" 'the sequence is of amino acids'
}

@test "a T-cell read far from every gene gets no call" {
    local v
    v=$(bases 'TRBV19*01')
    printf '>r\n%s\n' "${v}GGGACAGG$(bases 'TRBJ2-7*01')" >read.fasta
    printf '>TRBV27*01\n%s\n' "$(bases 'TRBV27*01')" >other.fasta
    same "$(vdjalign -q read.fasta | columns v_call,fail_reason)" "$(tsv 'TRBV19*01 ~')"
    same "$(vdjalign -q -g other.fasta read.fasta | columns v_call,j_call,productive,fail_reason)" \
        "$(tsv '~ TRBJ2-7 ~ ~')far from every T-cell V gene of the set"
}

@test "an unread stretch in the V takes the length that fits" {
    local read run=NNNNNNNNNN start end
    read=$(productive)
    for start in 60 150 200; do
        for end in $((start - 8)) "$start" $((start + 1)) $((start + 38)) 275; do
            printf '>r\n%s\n' "${read:0:start}$run${read:end}" "$(reverse "${read:0:start}$run${read:end}")"
        done
    done >reads.fasta
    vdjalign -q reads.fasta >out.tsv
    same "$(columns productive,v_identity,v_cigar,junction_length out.tsv | uniq)" "$(tsv 'T 1 296M95S 75')"
    vdjalign -q out.tsv | cmp - out.tsv
    printf '@r\n%s\n+\n%s\n' "${read:0:150}$run${read:190}" "$(printf 'I%.0s' {1..361})" | vdjalign -q >fastq.tsv
    same "$(by_name '{ print length(v("sequence")), length(v("quality")) }' fastq.tsv)" $'391\t391'
}

@test "a run of masked bases keeps its length where few bases lie beyond it" {
    vdjsim -q -n 1000 -l IGH --mutation 0.2 | columns sequence |
        awk '{ print ">r\n" substr($0, 1, 264) "NNNNNNNNNNNN" substr($0, 277) }' >masked.fasta
    holds "$(vdjalign -q -c sequence masked.fasta | grep -c '[ACGT]NNNNNNNNNNNN[ACGT]') >= 650"
}

@test "an unread stretch just before the Cys is no insertion" {
    same "$(annotate v_frameshift "${READ:0:282}NNNNNNNNNN${READ:282:2}G${READ:285}")" F
}

@test "an unread stretch in the junction leaves its length unknown" {
    local run=NNNNNNNNNN
    same "$(annotate v_identity,v_frameshift,productive,junction,d_call,j_call,fail_reason \
        "${READ:0:240}$run${READ:310}" "${READ:0:305}$run${READ:325}" | uniq)" \
        '1 F    IGHJ6*03 part of the junction was not read'
    same "$(annotate junction,j_identity "${READ:0:370}$run${READ:375}")" "$JUNCTION 1"
}

@test "the isotype comes from the constant bases, through an indel, or else from the table" {
    local a1 a2
    a1=$(bases IGHA1) a2=$(bases IGHA2)
    same "$(annotate isotype,subclass "$READ${a1:1}" "$READ${a2:1:30}${a2:32}" "$READ${a1:1:20}" "$READ$(bases IGHM | cut -c 2-)" \
        "$V${a2:1}" "$READ" | tr '\n' ,)" 'IGHA IGHA1,IGHA IGHA2,IGHA ,IGHM ,IGHA IGHA2, ,'
    tsv 'sequence c_call c_primer' "$READ IGHG4*01,IGHG4*02 ~" "$READ IGHE ~" "$READ${a1:1:20} IGHA2 ~" "$READ ~ IgD_primer" \
        "$READ ~ $(reverse "${a1:10:22}")" >in.tsv
    vdjalign -q in.tsv >out.tsv
    same "$(columns c_call,isotype,subclass out.tsv)" \
        "$(tsv 'IGHG4*01,IGHG4*02 IGHG IGHG4' 'IGHE IGHE ~' 'IGHA2 IGHA IGHA2' '~ IGHD ~' '~ IGHA ~')"
    vdjalign -q out.tsv | cmp - out.tsv
}

@test "names that disagree give no isotype, and another program's v_errors is not ours" {
    same "$(tsv 'sequence c_call v_errors' "$READ IgM/IgD 7" | vdjalign -q | columns isotype,v_errors)" "$(tsv '~ ~')"
}

@test "a constant gene that only resembles a built-in one gives no isotype" {
    local g
    g=$(bases IGHG1)
    same "$(annotate isotype "$READ${g:1:7}AT${g:10:3}T${g:14:7}A${g:22:8}")" ""
    # IGHE with read errors.
    same "$(annotate isotype "${READ}CCTCCACCCAGAGCCCATCC" "${READ}CCTCCACACAGAAGCCCATCCGTCTTCCCC")" ""
    # An allele of IGHG4 starts like IGHG3.
    g=$(bases IGHG3)
    same "$(annotate isotype,subclass "$READ${g:1:50}" "$READ${g:1:70}" | tr '\n' ,)" 'IGHG ,IGHG IGHG3,'
}

@test "poor bases are N, decide no allele, and stay N without the qualities" {
    local read=${READ:0:200}A${READ:201} good
    good=$(printf '5%.0s' {1..389})
    printf '>%s\n%s\n' 'IGHV1-2*01' "$V" 'IGHV1-2*02' "${read:0:296}" >v.fasta
    printf '@r\n%s\n+\n%s\n' "$read" "$good" "$read" "${good:0:200}4${good:201}" \
        "$(reverse "${read:0:99}TTT${read:99}")" "${good:0:188}#${good:189}555" >reads.fastq
    vdjalign -q -g v.fasta reads.fastq >out.tsv
    same "$(by_name '{ print v("v_call"), index(v("sequence_alignment"), "N"), v("v_errors") }' out.tsv)" \
        "$(tsv 'IGHV1-2*02 0 3.049' 'IGHV1-2*01,IGHV1-2*02 225 3.038' 'IGHV1-2*01,IGHV1-2*02 225 3.038')"
    cut -f 1,2,4- out.tsv >bare.tsv
    vdjalign -q -g v.fasta bare.tsv | cmp - bare.tsv
    same "$(annotate v_errors "$READ")" ""
}

# Prints the share of the rows with a difference from the germline in the first 22 columns.
early_differences() {
    by_name '{ for (i = 1; i <= 22; i++) { b = substr(v("sequence_alignment"), i, 1)
            if (b ~ /[ACGT]/ && b != substr(v("germline_alignment"), i, 1)) { n++; break } } rows++ }
        END { print n / rows }' "$1"
}

@test "primers on the V are learned and masked, and stay so in a few rows" {
    vdjsim -q -n 3000 -l IGH --mutation 0 >truth.tsv
    primed truth.tsv >reads.fasta
    vdjalign -q --no-primers reads.fasta >kept.tsv
    vdjalign reads.fasta >masked.tsv 2>said
    grep -q 'have a primer' said
    holds "$(early_differences kept.tsv) > 0.2 && $(early_differences masked.tsv) < 0.02"
    holds "$(columns v_primer_length masked.tsv | sort -n | tail -n 1) <= 27"
    head -n 6 masked.tsv >few.tsv
    vdjalign -q few.tsv | cmp - few.tsv
    IGSIEVE_CHUNK_BYTES=3000 vdjalign -q -t 3 <reads.fasta | cmp - masked.tsv
}

@test "a primer on the J is masked" {
    vdjsim -q -n 1500 -l IGH --mutation 0 --usage-range 1 | columns sequence,junction |
        awk '{ print ">r\n" substr($1, 1, index($1, $2) + length($2) + 9) "CCCTGGTCACCGTCTCCTCA" }' | vdjalign -q >out.tsv
    holds "$(columns j_identity out.tsv | grep -cx 1) >= 1490 && $(columns j_primer_length out.tsv | sort -n | tail -n 1) <= 27"
}

@test "true starts, mutations and novel alleles are not taken for primers" {
    vdjsim -q -n 1500 -l IGH,IGK --mutation 0.08 --clone-size 5 -f fasta >mutated.fasta
    vdjsim -q -n 1500 -l IGH --mutation 0 | columns v_call,sequence | awk -F '\t' '
        { at = $1 ~ /V3-23/ ? 7 : $1 ~ /V4-39/ ? 12 : $1 ~ /V1-18/ ? 18 : $1 ~ /V3-7\*/ ? 20 : 0 }
        at { $2 = substr($2, 1, at - 1) (substr($2, at, 1) == "A" ? "T" : "A") substr($2, at + 1) }
        { print ">r\n" $2 }' >novel.fasta
    for reads in mutated novel; do
        same "$(vdjalign -q $reads.fasta | columns v_primer_length,j_primer_length | sort -u)" "$(tsv '0 0')"
    done
}

@test "alleles that start like their relatives are not taken for primers" {
    vdjsim -q -n 3000 -l IGH --mutation 0 --usage-range 1 | columns v_call,sequence | awk -F '\t' '
        $1 ~ /V3-23|V3-30\*|V3-33/ { $2 = "GAGGTGCAGCTGGTG" substr($2, 16) }
        $1 ~ /V4-39/ { $2 = "CAGG" substr($2, 5) }
        { print ">r\n" $2 }' | vdjalign -q >out.tsv
    same "$(columns v_primer_length out.tsv | sort -u)" 0
}

@test "a crossover of two genes is flagged, unless the set has it, and the flag stays" {
    local other crossed
    other=$(bases 'IGHV1-69*01')
    crossed=${other:0:120}${V:120}
    same "$(annotate chimeric "$READ" "$crossed${READ:296}" "${V:0:200}${other:200}${READ:296}" "$J" | xargs)" 'F T T'
    printf '>r\n%s\n' "$crossed${READ:296}" | vdjalign -q >out.tsv
    printf '>IGHV1-2*02\n%s\n' "$V" >alone.fasta
    printf '>IGHV1-99*01\n%s\n' "$crossed" >own.fasta
    same "$(vdjalign -q -g alone.fasta out.tsv | columns chimeric)" T
    same "$(vdjalign -q -g own.fasta out.tsv | columns chimeric)" F
}

@test "few true reads are flagged, and more chimeras are against a genotype" {
    flagged() {
        paste <(columns chimeric truth.tsv) <(cut -f 1,2 truth.tsv | vdjalign -q "${@:2}" -c chimeric | tail -n +2) |
            awk -v truth="$1" '$1 == truth { all++; n += $2 == "T" } END { print n / all }'
    }
    vdjsim -q -n 2000 -l IGH --mutation 0.15 --chimeras 0.1 >truth.tsv
    holds "$(flagged F) <= 0.005"
    vdjsim -q -n 2000 -l IGH --mutation 0.01 --chimeras 0.1 >truth.tsv
    airrcat --where chimeric=F -c sequence truth.tsv | vdjalign -q | genocall -q >genotype.tsv
    holds "$(flagged F) <= 0.005 && $(flagged F -g genotype.tsv) <= 0.005"
    holds "$(flagged T) > 0.3 && $(flagged T -g genotype.tsv) > $(flagged T) + 0.3"
}

@test "another species' reads get a warning and are not taken for chimeras, but hypermutated ones get none" {
    vdjsim -q -n 600 -g mouse -l IGH --mutation 0 -f fasta | vdjalign -c chimeric --report report.tsv 2>said >flags
    grep -q 'try -g mouse' said
    grep -q $'warning\tspecies' report.tsv
    holds "$(grep -c T flags) <= 3"
    vdjsim -q -n 600 -l IGH --mutation 0.18 -f fasta | vdjalign 2>said >out.tsv
    holds "$(grep -c species said) == 0"
}

# mosaic FIRST SECOND AT: a FASTA record for each line of the input, which gives its junction and J.
mosaic() {
    local first second
    first=$(bases "$1") second=$(bases "$2")
    awk -v v="${first:0:$3}${second:$3}" '{ print ">r\n" v $0 }'
}

@test "a mosaic that is common is a gene, and so may any be where many genes were discovered" {
    vdjsim -q -n 400 -l IGH --mutation 0 >truth.tsv
    columns sequence truth.tsv | sed 's/^/>r\n/' >others.fasta
    columns sequence truth.tsv | sed -n 1,12p | cut -c 297- | mosaic 'IGHV3-48*01' 'IGHV3-21*01' 165 >mosaics.fasta
    head -n 2 mosaics.fasta | cat - others.fasta >one.fasta
    same "$(vdjalign -q -c chimeric one.fasta | grep -c T)" 1
    same "$(vdjalign -q -c chimeric mosaics.fasta others.fasta | grep -c T)" 0
    for gene in 3-7 3-9 3-15 3-23 3-30 3-33 3-74 3-66; do
        bases "IGHV$gene*01" | sed "s/./A/200; s/./A/201; s/./A/202; s/^/>IGHV$gene*x0123abc\n/"
    done >found.fasta
    same "$(vdjalign -q -g human -g found.fasta -c chimeric one.fasta | grep -c T)" 0
}

@test "how well the set fits is judged for each locus" {
    vdjsim -q -n 450 -l IGH --mutation 0 -f fasta >heavy.fasta
    vdjsim -q -n 450 -l IGK --mutation 0 -f fasta >kappa.fasta
    bases 'IGKJ1*01' | mosaic 'IGKV1-12*01' 'IGKV1-39*01' 165 >odd.fasta
    same "$(vdjalign -q -c chimeric odd.fasta kappa.fasta | sed -n 2p)" T
    same "$(vdjalign -q -c chimeric odd.fasta heavy.fasta | sed -n 2p)" F
}

@test "--columns and --drop-failed write a part of the same table" {
    tsv 'sample sequence' "a $READ" "b $V" "c $(productive)" >in.tsv
    vdjalign -q in.tsv >all.tsv
    same "$(vdjalign -q -c 'cdr3,sample,umi?,v_call,sequence_id' in.tsv)" "$(airrcat -c 'cdr3,sample,umi?,v_call,sequence_id' all.tsv)"
    same "$(vdjalign --drop-failed -c sample in.tsv 2>said | xargs)" 'sample a c'
    grep -q '1 row without a result: no J gene' said
    refuses 2 umi vdjalign -c umi in.tsv
}

@test "a V too short to be sure of is called if a J follows it" {
    vdjsim -q -n 500 --mutation 0.1 | by_name 'BEGIN { print "sequence", "truth" } {
        print substr(v("sequence"), index(v("sequence"), v("junction")) - 16), v("junction") }' | vdjalign -q >short.tsv
    holds "$(by_name 'v("junction") == v("truth")' short.tsv | wc -l) >= 375"
}

@test "a stretch of V that chance could give is no call" {
    random_reads 200 100 | sed "/^>/!s/^.\{50\}/&${V:130:22}/" | vdjalign -q | columns v_call >calls
    same "$(sort -u calls)" ''
}

@test "a V before hundreds of random bases hardly ever gets a J" {
    holds "$(random_reads 10000 300 | sed "/^>/!s/^/$V/" | vdjalign -q | columns j_call | grep -c .) <= 2"
}

@test "a J that runs into something else soon after its Trp keeps the junction" {
    random_reads 100 60 | sed "/^>/!s/^/${V}CCCTC${D:3:24}GGGCC${J:18:19}/" | vdjalign -q >cut.tsv
    same "$(columns junction cut.tsv | sort -u)" "${V:285}CCCTC${D:3:24}GGGCC${J:18:14}"
}

@test "four bases are no D, and a few more are not a sure one" {
    same "$(annotate d_call "${V}TGGT$J" "${V}TTTTGGAGTGG$J" | xargs)" 'IGHD3-3*01,IGHD3-3*02'
    holds "$(annotate d_probability "${V}TTTTGG$J") < 0.1"
}

@test "of two alleles that both differ from the read at their one site, neither is dropped" {
    for at in {100..139}; do
        printf '>%s\n%s\n' 'IGHV1-2*02' "${V:0:at}A${V:at+1}" 'IGHV1-2*03' "${V:0:at}T${V:at+1}" >v.fasta
        printf '>r\n%s\n' "${READ:0:at}"{C,G}"${READ:at+1}" | vdjalign -q -g v.fasta -c v_call
    done >calls
    holds "$(grep -c , calls) >= 1"
}

@test "the base that a site mutates to helps to choose the allele" {
    vdjsim -q -n 10000 --seed 5 -l IGK,IGL --mutation 0.1 >truth.tsv
    cut -f 1,2 truth.tsv | vdjalign -q >called.tsv
    holds "$(agreement v_call truth.tsv called.tsv) > 0.974"
}

@test "a read with a leader has no primer on its V, though the others have" {
    vdjsim -q -n 3000 -l IGH --mutation 0 >truth.tsv
    { primed truth.tsv && printf '>r\n%s\n' "$(random_reads 1 60 | tail -n 1)$READ" "$READ"; } | vdjalign -q |
        columns v_primer_length | tail -n 2 >lengths
    holds "$(head -n 1 lengths) == 0 && $(tail -n 1 lengths) > 0"
}

@test "another species' genes differ all along, which is no primer" {
    same "$(vdjsim -q -g mouse -n 3000 -f fasta | vdjalign -q | columns v_primer_length | sort -u)" 0
}

@test "poor bases of the constant gene neither give a subclass nor spoil one" {
    local gene
    gene=$(columns allele,sequence "$BATS_FILE_TMPDIR/set.tsv" | awk '/^IGHG1/ && !done++ { print substr($2, 1, 80) }')
    called() { # the constant bases, and their qualities
        printf '@r\n%s\n+\n%s\n' "$READ$1" "${READ//?/I}$2" | vdjalign -q | columns subclass,c_identity | xargs
    }
    local good=${gene//?/I} wrong
    wrong=$(tr ACGT CGTA <<<"${gene:20:1}")
    same "$(called "$gene" "$good")" 'IGHG1 1'
    same "$(called "${gene:0:20}$wrong${gene:21}" "${good:0:20}#${good:21}")" 'IGHG1 1'
    same "$(called "$gene" "${gene//?/#}")" ''
}

@test "a J that is too long is left out, and the run goes on" {
    printf '>IGHJ6*03\n%s\n>IGHJ6*09\n%s\n' "$J" "$(random_reads 1 90 | tail -n 1)$J" >j.fasta
    same "$(printf '>r\n%s\n' "$READ" | vdjalign -q -g j.fasta | columns j_call)" 'IGHJ6*03'
}
