load helpers
load genotype

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    vdjsim -q -n 12000 --mutation 0.05 --clone-size 2 --genotype truth.tsv >mutated.tsv
    germline_of 'IGHV1-2*02' >two.txt
    germline_of 'IGHV1-2*04' >four.txt
}

two() { cat "$BATS_FILE_TMPDIR/two.txt"; }
four() { cat "$BATS_FILE_TMPDIR/four.txt"; }

# cells ALLELE a,b [FILE]
cells() {
    columns "allele,$2" "${3:--}" | awk -F '\t' -v allele="$1" '$1 == allele' | cut -f 2- | tr '\t' ' '
}

calls() {
    echo v_call
    while (($#)); do
        echo "$1" | copies "$2"
        shift 2
    done
}

@test "it recovers a simulated genotype from mutated reads" {
    genocall -q "$BATS_FILE_TMPDIR/mutated.tsv" >genotype.tsv
    read -r both called true < <(agreement "$BATS_FILE_TMPDIR/truth.tsv" genotype.tsv)
    holds "$true > 50 && $both / $called >= 0.97 && $both / $true >= 0.92"
}

@test "chance matches put no D allele in the genotype, and no carried D or J allele is left out" {
    vdjsim -q -n 10000 --seed 22 --mutation 0.03 --deletions 0.3 --genotype truth.tsv -f fasta | vdjalign -q >rep.tsv
    genocall -q -s DJ rep.tsv >genotype.tsv
    read -r right wrong lost all < <(dj_agreement truth.tsv genotype.tsv)
    holds "$wrong == 0 && $lost == 0 && $right >= 0.8 * $all"
    grep -q 'may be chance' genotype.tsv
    # A set of V genes alone, as an ASC table is, changes no verdict.
    germset -q --built-in -l IGH -s V >v.tsv
    same "$(genocall -q -s D -g v.tsv rep.tsv | by_name 'v("in_genotype") == "T" { print v("allele") }')" \
        "$(by_name 'v("segment") == "D" && v("in_genotype") == "T" { print v("allele") }' genotype.tsv)"
}

@test "a D allele that differs in a trimmed end needs more calls than one that differs in the middle" {
    { echo d_call && calls 'IGHD2-2*01' 1000 'IGHD2-2*02' 200 'IGHD2-21*01' 1000 'IGHD2-21*02' 400 | sed 1d; } |
        genocall -q >genotype.tsv
    same "$(columns in_genotype genotype.tsv | paste -s -d ,)" 'T,,T,T'
}

@test "reads are conserved in each locus and segment, and the verdict follows from the columns" {
    vdjsim -q -n 3000 -l IGH,IGK,TRB --mutation 0.02 | genocall -q >genotype.tsv
    same "$(columns locus,segment genotype.tsv | uniq | tr -d '\t' | xargs)" 'IGHV IGHD IGHJ IGKV IGKJ TRBV TRBD TRBJ'
    same "$(by_name '
        { key = v("locus") v("segment"); left[key] += v("count") / v("depth") }
        abs(v("frequency") - v("count") / v("depth")) > 1e-6 { print "frequency", v("allele") }
        { open = v("evidence") ~ /ambiguous|too_few_reads/ }
        { due = v("above_threshold") == "F" ? "F" : v("evidence") == "supported" ? "T" : open ? "" : "F" }
        v("in_genotype") != due { print "verdict", v("allele") }
        END { for (key in left) if (abs(left[key] - 1) > 1e-5) print key }' genotype.tsv)" ''
}

@test "a tied read is shared by usage, and the z-score is PIgLET's" {
    calls 'IGHV1-2*02' 60 'IGHV1-2*04' 20 'IGHV1-2*02,IGHV1-2*04' 20 >calls.tsv
    genocall -q --published --threshold 0.1 calls.tsv >published.tsv
    same "$(cells 'IGHV1-2*04' count,frequency,z_score,in_genotype published.tsv)" '25 0.25 5 T'
    genocall -q calls.tsv >genotype.tsv
    holds "abs($(cells 'IGHV1-2*04' count genotype.tsv) - 25) < 0.05"
    same "$(cells 'IGHV1-2*04' clones,unmutated,evidence genotype.tsv)" '  supported'
}

@test "one clone does not make an allele, however large" {
    { reads_header && reads_of 'IGHV1-2*02' "$(two)" 200; } >base.tsv
    { cat base.tsv && reads_of 'IGHV1-2*04' "$(four)" 1 2 | copies 300; } | genocall -q >clone.tsv
    same "$(cells 'IGHV1-2*04' clones,above_threshold,evidence,in_genotype clone.tsv)" '1 T few_clones F'
    { cat base.tsv && reads_of 'IGHV1-2*04' "$(four)" 10 2; } | genocall -q >allele.tsv
    same "$(cells 'IGHV1-2*04' clones,evidence,in_genotype allele.tsv)" '10 supported T'
}

@test "mutations towards a sister allele are errors, though they pass the threshold" {
    genocall -q -s V "$BATS_FILE_TMPDIR/mutated.tsv" >genotype.tsv
    by_name 'v("evidence") == "sister_errors" && v("above_threshold") == "T" { print v("sequence") }' \
        genotype.tsv | sort >errors.txt
    holds "$(wc -l <errors.txt) > 0"
    same "$(carried "$BATS_FILE_TMPDIR/truth.tsv" | comm -12 - errors.txt)" ''
}

@test "reads called as the parent count for a novel allele, which inherits its threshold" {
    novel=$(with_bases "$(two)" 150=C)
    tsv 'allele sequence' "IGHV1-2*02_T150C $novel" >novel.tsv
    tsv 'allele threshold' 'IGHV1-2*02 0.002' 'IGHV1-2*04 0.005' >thresholds.tsv
    { reads_header && reads_of 'IGHV1-2*02' "$(two)" 60 && reads_of 'IGHV1-2*02' "$novel" 40 2; } >rep.tsv
    for reads in all unmutated; do
        genocall -q -g novel.tsv --thresholds thresholds.tsv --reads $reads rep.tsv >genotype.tsv
        same "$(cells 'IGHV1-2*02_T150C' threshold,in_genotype genotype.tsv)" '0.002 T'
        holds "abs($(cells 'IGHV1-2*02_T150C' count genotype.tsv) - 40) < 0.1"
    done
    genocall -q -g novel.tsv -s V -f json rep.tsv | tr -d ' \n' >genotype.json
    grep -qF "\"undocumented_alleles\":[{\"allele_name\":\"IGHV1-2*02_T150C\",\"sequence\":\"$novel\"" genotype.json
    grep -qF '"locus":"IGH","documented_alleles":[{"label":"IGHV1-2*02",' genotype.json
    same "$(grep -o '"germline_set_ref":.' genotype.json | sort -u)" '"germline_set_ref":"'
}

@test "thresholds are read as the paper typesets them, and a bad one is reported by line" {
    tsv 'new_allele imgt_allele thresh' 'IGHVF1-G1*01 IGHV1-2*02/IGHV1/OR15-1*01 5x10−04' \
        'IGHVF1-G1*02 IGHV1-2*04 A14G' 'IGHVF1-G1*03 IGHV1-3*01 10−01' >paper.tsv
    calls 'IGHV1-2*02' 60 'IGHV1-2*04' 30 'IGHV1/OR15-1*01' 5 'IGHV1-3*01' 5 >calls.tsv
    genocall --thresholds paper.tsv calls.tsv >genotype.tsv 2>notices
    same "$(columns threshold,in_genotype genotype.tsv | xargs)" '0.0005 T 0.0001 T 0.1 F 0.0005 T'
    grep -q "paper.tsv:3: the threshold of IGHV1-2\*04, 'A14G'" notices
    tsv 'allele threshold' 'IGHV1-2*02 0.1' 'IGHV1-2*02 0.2' >twice.tsv
    refuses 1 'two thresholds' genocall --thresholds twice.tsv calls.tsv
}

@test "a threshold may have a decimal comma, and a table of other names is reported" {
    calls 'IGHV1-2*02' 60 'IGHV1-2*04' 30 >calls.tsv
    printf '%s\n' 'allele;threshold' 'IGHV1-2*02;1,00E-03' 'IGHV1-2*04;0,5' >comma.csv
    same "$(genocall --thresholds comma.csv calls.tsv | columns threshold,in_genotype | xargs)" '0.001 T 0.5 F'
    tsv 'allele threshold' 'IGHVF1-G1*01 0.5' >other.tsv
    genocall --thresholds other.tsv calls.tsv >genotype.tsv 2>notices
    grep -q 'names no allele' notices
}

@test "a threshold's name may be in any case or a gene's, and one that names nothing is reported" {
    calls 'IGHV1-2*02' 60 'IGHV1-24*01' 30 'IGHV1-2*04' 30 >calls.tsv
    tsv 'allele threshold' 'ighv1-2*02 0.9' 'IGHV1-24 0.8' 'IGHV1-2 0.1' 'IGHV1_3*01 0.5' >thresholds.tsv
    genocall --thresholds thresholds.tsv calls.tsv >genotype.tsv 2>notices
    same "$(columns threshold,in_genotype genotype.tsv | xargs)" '0.9 F 0.1 T 0.8 F'
    grep -q '1 of the threshold table.*: IGHV1_3\*01$' notices
}

@test "subjects are never pooled, and their table is a germline set" {
    { tsv 'subject_id v_call' && tsv 'b IGHV1-2*04' | copies 30 && tsv 'a IGHV1-2*02' | copies 30; } >calls.tsv
    genocall -q calls.tsv >genotype.tsv
    same "$(columns subject_id,allele,frequency genotype.tsv | xargs)" 'a IGHV1-2*02 1 b IGHV1-2*04 1'
    same "$(germset -q genotype.tsv | columns allele | xargs)" 'IGHV1-2*02 IGHV1-2*04'
}

@test "alleles that the reads cannot tell apart are left undecided" {
    sequence=$(two)
    { reads_header && reads_of 'IGHV1-2*02' "${sequence:0:180}" 50; } >short.tsv
    { cat short.tsv && reads_of 'IGHV3-15*01' "$(germline_of 'IGHV3-15*01')" 20; } >rep.tsv
    genocall rep.tsv >genotype.tsv 2>notices
    same "$(cells 'IGHV1-2*04' evidence,in_genotype genotype.tsv)" 'ambiguous '
    [[ $(cells 'IGHV1-2*02' in_genotype,identical_to genotype.tsv) == ' '*'IGHV1-2*04'* ]]
    grep -q 'cannot tell the alleles of 1 gene.*IGHV1-2' notices
}

@test "with hardly an unmutated read, the methods that need them say so" {
    refuses 1 'too few reads' genocall --method fraction --min-reads 200 "$BATS_FILE_TMPDIR/mutated.tsv"
    vdjsim -q -n 500 --mutation 0.15 | by_name 'v("v_mutations") > 1 { print v("v_call"), v("sequence_alignment") }' |
        cat <(tsv 'v_call sequence_alignment' "IGHV1-2*02 $(two)") - >igg.tsv
    refuses 1 'too few reads' genocall --method fraction igg.tsv
    refuses 1 'too few reads' genocall --reads unmutated igg.tsv
    holds "$(genocall -q igg.tsv | columns in_genotype | grep -c T) > 20"
}

@test "each group has its own genotype, and a thin one is left open" {
    {
        tsv 'subject v_call'
        tsv 'b IGHV1-2*04' | copies 30
        tsv 'a IGHV1-2*02' | copies 30
        tsv 'c IGHV1-2*02' | copies 3
    } | genocall -b subject >genotype.tsv 2>notices
    same "$(cut -f 1,5,16 genotype.tsv)" "$(tsv 'subject allele in_genotype' 'a IGHV1-2*02 T' 'b IGHV1-2*04 T' 'c IGHV1-2*02 ~')"
    grep -q '1 of 3 groups' notices
}

@test "sequences without IMGT gaps are never compared" {
    airrcat -c v_call,j_call,junction,sequence_alignment "$BATS_FILE_TMPDIR/mutated.tsv" | tr -d . >plain.tsv
    genocall plain.tsv >ungapped.tsv 2>notices
    grep -q 'not IMGT-gapped' notices
    cut -f 1-3 plain.tsv | genocall -q | cmp - ungapped.tsv
    refuses 1 'not IMGT-gapped' genocall --reads unmutated plain.tsv
    cut -f 1-3 plain.tsv >calls.tsv
    refuses 1 'sequence_alignment' genocall --reads unmutated calls.tsv
}

@test "the read filters keep what they say" {
    sequence=$(two)
    {
        reads_header
        reads_of 'IGHV1-2*02' "$sequence" 20
        reads_of 'IGHV1-2*02' "$(with_bases "$sequence" 318=T)" 1 2
        reads_of 'IGHV1-2*02' "$(with_bases "$sequence" 316=T)" 2 3
        reads_of 'IGHV1-2*02' "......${sequence:6}" 4 4
        reads_of 'IGHV1-2*02' "${sequence:0:311}" 8 5
        reads_of 'IGHV1-2*02' "$(with_bases "$sequence" 10=T)" 1 | copies 16
    } >rep.tsv
    depth() { genocall -q -s V "$@" rep.tsv | cells 'IGHV1-2*02' depth; }
    same "$(depth) $(depth --reads unmutated) $(depth --method fraction)" '51 33 32'
    same "$(depth --complete) $(depth --reach 312) $(depth --least-mutated)" '47 43 35'
    same "$(depth --reads unmutated --from 11) $(depth --unmutated-to 315)" '49 35'
    same "$(genocall -q -s V --least-mutated rep.tsv | cells 'IGHV1-2*02' unmutated)" 35
}

@test "TIgGER's methods give its published counts and scores" {
    set_without 'IGHV1-8*03' >set.tsv
    novelcall -q -g set.tsv "$EXAMPLES/ighv1.tsv.gz" >novel.tsv
    genocall -q -s V -g set.tsv -g novel.tsv --method fraction "$EXAMPLES/ighv1.tsv.gz" >fraction.tsv
    same "$(by_name 'v("in_genotype") == "T" { print v("count") }' fraction.tsv | sort -n | xargs)" \
        '18 23 31 105 226 280 302 370 467 469 515 624 664 1005'
    genocall -q -s V -g set.tsv -g novel.tsv --method bayes "$EXAMPLES/ighv1.tsv.gz" >bayes.tsv
    same "$(cells 'IGHV1-58*02' kh,kd,kt,kq,k_diff,in_genotype bayes.tsv)" '-20.39321 3.600093 -1.385129 -8.478696 4.985222 T'
}

@test "the table and the FASTA are personal references" {
    genocall -q "$BATS_FILE_TMPDIR/mutated.tsv" >genotype.tsv
    genocall -q -f fasta "$BATS_FILE_TMPDIR/mutated.tsv" >genotype.fa
    by_name 'v("in_genotype") != "F" { print v("sequence") }' genotype.tsv | sort -u >expected.txt
    same "$(germset -q genotype.tsv | columns sequence | sort -u)" "$(<expected.txt)"
    same "$(germset -q genotype.fa | columns sequence | sort -u)" "$(<expected.txt)"
}

@test "the output names an allele as the calls do" {
    germset -q --built-in -l IGH -s V | ascname -q >asc.tsv
    ascmap -q asc.tsv "$EXAMPLES/ighv1.tsv.gz" | genocall -q -s V -g asc.tsv >genotype.tsv
    name=$(cells 'IGHV1-18*01' asc_allele asc.tsv)
    same "$(cells "$name" gene,in_genotype genotype.tsv)" "${name%\**} T"
    calls 'IGHV4-59*08' 30 'IGHV9-99*01' 30 | genocall -q >genotype.tsv
    same "$(columns allele,in_genotype genotype.tsv | xargs)" 'IGHV4-59*08 T IGHV9-99*01 T'
}

@test "groups that are all too small are refused" {
    refuses 1 'the largest of 12000 groups has 1' genocall -b sequence_id "$BATS_FILE_TMPDIR/mutated.tsv"
}

@test "a deep sample gives one result whatever the row order and threads" {
    vdjsim -q -n 40000 --mutation 0.03 --clone-size 3 --novel 1 |
        airrcat -c v_call,d_call,j_call,junction,sequence_alignment >deep.tsv
    { head -n 1 deep.tsv && tail -n +2 deep.tsv | tac; } >reversed.tsv
    genocall -q -t 3 reversed.tsv | cmp - <(genocall -q -t 1 deep.tsv)
    novelcall -q -t 3 reversed.tsv | cmp - <(novelcall -q -t 1 deep.tsv)
}

@test "neither row order nor threads change the result" {
    input=$BATS_FILE_TMPDIR/mutated.tsv
    genocall -q -t 1 -b haplotype "$input" >expected.tsv
    { head -n 1 "$input" && tail -n +2 "$input" | tac; } |
        IGSIEVE_CHUNK_BYTES=20000 IGSIEVE_ISA=portable genocall -q -t 3 -b haplotype | cmp - expected.tsv
}

@test "options that contradict each other are refused" {
    refuses 2 'is for --method fraction' genocall --fraction 0.9 /dev/null
    refuses 2 'is for --method threshold' genocall --method bayes --thresholds x /dev/null
    refuses 2 'contradicts' genocall --reads all --unmutated-to 300 /dev/null
    refuses 2 'some of V,D,J' genocall -s C /dev/null
}

@test "a rare allele shows by reads with all its bases, among many that are merely nearer to it" {
    { tsv 'v_call clone_id sequence_alignment' && mutated_reads 'IGKV3D-11*02' 1500 1; } >common.tsv
    same "$(genocall -q common.tsv | by_name 'v("in_genotype") == "T" { print v("allele") }')" 'IGKV3D-11*02'
    mutated_reads 'IGKV3-11*01' 14 2 | cat common.tsv - | genocall -q >genotype.tsv
    same "$(cells 'IGKV3-11*01' in_genotype genotype.tsv)" T
}

@test "mutated FR3 reads do not pass for an allele that differs from theirs mostly before FR3" {
    { tsv 'v_call clone_id sequence_alignment' && mutated_reads 'IGHV4-61*01' 200 11 && mutated_reads 'IGHV4-39*01' 700 21; } |
        awk -F '\t' -v OFS='\t' 'NR > 1 { unread = substr($3, 1, 234); gsub(/./, ".", unread); $3 = unread substr($3, 235) } 1' |
        genocall -q >genotype.tsv
    same "$(by_name 'v("in_genotype") == "T" { print v("allele") }' genotype.tsv | grep -cvxF -e 'IGHV4-61*01' -e 'IGHV4-39*01')" 0
    same "$(cells 'IGHV4-39*01' in_genotype genotype.tsv | grep -c F)" 0
    holds "$(cells 'IGHV4-39*01' count genotype.tsv) > 50"
}

@test "many unknown alleles, some near the reads' start, are no primer" {
    vdjsim -q -n 8000 --seed 941 --novel 40 --novel-changes 1 --mutation 0.02 --genotype truth.tsv |
        airrcat -c v_call,j_call,junction,sequence_alignment | sed -E 's/_[ACGT][0-9]+[ACGT]//g' >rep.tsv
    holds "$(columns allele truth.tsv | grep -cE '_[ACGT]([0-9]|1[0-9]|2[0-7])[ACGT]$') >= 3"
    novelcall rep.tsv >novel.tsv 2>notices
    genocall -s V rep.tsv >genotype.tsv 2>>notices
    same "$(grep -c primer notices)" 0
    holds "$(columns substitutions novel.tsv | grep -cE '^[ACGT]([0-9]|1[0-9]|2[0-7])[ACGT]$') >= 3"
}

@test "alleles that differ only under a primer are left undecided, not miscalled" {
    by_name 'NR == 2 { print "v_call", "j_call", "junction", "sequence_alignment" }
        { print v("v_call"), v("j_call"), v("junction"),
            "CAGGTGCAGCTGGTGGAGTCTGG" substr(v("sequence_alignment"), 24) }' "$BATS_FILE_TMPDIR/mutated.tsv" >primed.tsv
    genocall -s V primed.tsv >genotype.tsv 2>notices
    grep -q 'as under a primer.* --from 28$' notices
    same "$(carried genotype.tsv | comm -23 - <(carried "$BATS_FILE_TMPDIR/truth.tsv"))" ''
    same "$(carried genotype.tsv)" "$(genocall -q -s V --from 28 primed.tsv | carried -)"
    same "$(vdjsim -q -n 8000 --mutation 0.25 | genocall -s V 2>&1 | grep -c primer)" 0
}

@test "with a V set alone, D and J have no sequence, and the table still keeps their genes" {
    germset -q --built-in -l IGH -s V >v.tsv
    head -n 3000 "$BATS_FILE_TMPDIR/mutated.tsv" >by_allele.tsv
    vdjalign -q -g v.tsv by_allele.tsv >by_gene.tsv
    for reads in by_allele.tsv by_gene.tsv; do
        genocall -q -g v.tsv $reads >genotype.tsv
        same "$(by_name 'v("segment") != "V" { print v("sequence") }' genotype.tsv | sort -u)" ''
        # One row with a sequence, as a set with nameless alleles gives, does not displace the rest.
        awk -F '\t' -v OFS='\t' '$4 == "IGHD1-1" { $NF = "GGTACTACTGGAACGAC" } 1' genotype.tsv >mixed.tsv
        for table in genotype.tsv mixed.tsv; do
            vdjalign -g $table by_allele.tsv 2>notices.txt >again.tsv
            same "$(grep -c 'left out' notices.txt)" 0
            holds "$(paste <(columns d_call,j_call by_gene.tsv) <(columns d_call,j_call again.tsv) |
                awk -F '\t' '{ agreed += $1 == $3 && $2 == $4 } END { print agreed / NR }') > 0.9"
        done
    done
}

@test "an allele that no read has is left undecided, though the reads agree on no other" {
    { reads_header && reads_of 'IGHV3-15*01' "$(germline_of 'IGHV3-15*01')" 200; } >rep.tsv
    for column in 10 20 50 60 130 140 230 240; do
        reads_of 'IGHV1-2*02' "$(with_bases "$(two)" $column=N | sed "s/N/$(two | cut -c $column | tr ACGT CATG)/")" 2 $column
    done >>rep.tsv
    genocall --report report.tsv -q -s V rep.tsv >genotype.tsv
    [[ $(cells 'IGHV1-2*02' in_genotype,note genotype.tsv) == ' its reads all differ'* ]]
    same "$(columns name,value report.tsv | grep 'not_shown\|germline_fit' | sort | xargs)" 'alleles_not_shown 1 germline_fit 0.926'
}

@test "calls from another species' set are not taken for their human namesakes" {
    printf '>IGHV1-18*01\n%s\n' "$(germset -q -s V -l IGH mouse | columns sequence | sed -n 1p)" >namesake.fasta
    vdjsim -q -g namesake.fasta -n 100 >rep.tsv
    refuses 1 'another germline set' genocall rep.tsv
    same "$(genocall -q -s V -g namesake.fasta rep.tsv | columns allele,in_genotype | xargs)" 'IGHV1-18*01 T'
}

@test "a barcode in two libraries is two cells, whichever column names the library" {
    for library in sample_id repertoire_id sample; do
        { vdjsim -q -n 300 --clone-size 100000 --mutation 0.02 -f fasta && vdjsim -q -n 300 -l IGK -f fasta; } | vdjalign -q |
            awk -v OFS='\t' -v name=$library '{ print $0, NR == 1 ? "cell_id" OFS name : NR % 300 OFS (NR <= 301) }' |
            genocall -q -s V >genotype.tsv
        # Taken for the cells of the one heavy clone, the light chains would be a clone for each gene.
        holds "$(by_name 'v("locus") == "IGK" { sum += v("clones") } END { print sum }' genotype.tsv) > 200"
    done
}

@test "of two estimates of a novel allele's last base, the likelier is carried" {
    allele=$(with_bases "$(germline_of 'IGHV1-18*01')" 150=C)
    tsv 'allele sequence' "IGHV1-18*01_T150C $allele" "IGHV1-18*01_T150C_A320G $(with_bases "$allele" 320=G)" >novel.tsv
    { reads_header && reads_of 'IGHV1-18*01_T150C' "${allele:0:317}" 40 && reads_of 'IGHV1-18*01_T150C' "$allele" 1 2; } >rep.tsv
    same "$(genocall -q -s V -g novel.tsv rep.tsv | carried -)" "$allele"
}

@test "a sister's few calls are errors, more are in doubt, and many show it" {
    verdict() { calls 'IGHJ6*02' 2000 'IGHJ6*03' "$1" | sed 1s/v/j/ | genocall -q | cells 'IGHJ6*03' in_genotype,evidence; }
    same "$(verdict 12), $(verdict 50), $(verdict 600)" 'F sister_errors,  ambiguous, T supported'
}

@test "calls confuse near alleles of different genes" {
    calls 'IGHD1-7*01' 2000 'IGHD1-20*01' 12 'IGHD3-3*01' 12 | sed 1s/v/d/ | genocall -q >genotype.tsv
    same "$(cells 'IGHD1-20*01' in_genotype,note genotype.tsv)" 'F errors from IGHD1-7*01'
    same "$(cells 'IGHD3-3*01' in_genotype genotype.tsv)" T
}

@test "a lone clone is noise beside a well-read sister, and leaves a rare gene open" {
    calls 'IGHJ4*02' 500 'IGHJ4*01' 1 'IGHJ2*01' 1 'IGHJ1*01' 5 | sed 1s/v/j/ | genocall -q >genotype.tsv
    same "$(cells 'IGHJ4*01' in_genotype genotype.tsv), $(cells 'IGHJ2*01' evidence genotype.tsv)" 'F, too_few_reads'
    same "$(cells 'IGHJ1*01' note genotype.tsv)" 'little data: the gene may have another allele'
}

@test "added bases that now and then continue one D gene as another does do not show the other" {
    # The two genes begin alike, and IGHD2-15 goes on with GGTG.
    with_d() { reads_of - - "$3" "$4" | awk -v OFS='\t' -v call="$1" -v d="$2" '{ print call, substr($3, 1, 12) "C" d "AAA" substr($3, 13, 15) }'; }
    verdict() {
        { tsv 'd_call junction' && with_d 'IGHD2-2*01' AGGATATTGTAGTAGTACCAGCTGC 400 1 &&
            with_d 'IGHD2-15*01' GATATTGTAGT 200 2 && with_d 'IGHD2-15*01' GATATTGTAGTGGTGG "$1" 3; } |
            genocall -q | cells 'IGHD2-15*01' in_genotype
    }
    same "$(verdict 7), $(verdict 60)" ', T'
}

@test "a clone whose mutations bring some reads to a near gene counts once" {
    printf '>%s\n%s\n' 'IGHV1-2*02' "$(two)" 'IGHV1-3*01' "$(with_bases "$(two)" 130=T 220=C)" >set.fasta
    { reads_header && reads_of 'IGHV1-2*02' "$(two)" 200 && reads_of 'IGHV1-3*01' "$(with_bases "$(two)" 130=T 220=C)" 20; } |
        genocall -q -s V -g set.fasta >genotype.tsv
    same "$(by_name '{ sum += v("clones") } END { print sum }' genotype.tsv)" 200
}

@test "several subjects are reported in their order, with the warning of undecided genes" {
    vdjsim -q -n 3000 -l IGH -f fasta | vdjalign -q >rep.tsv
    awk 'NR == 1 { print "subject_id\t" $0; next } { print (NR > 300 ? "A" : "B") "\t" $0 }' rep.tsv |
        { read -r header && echo "$header" && tac; } >two.tsv
    for program in novelcall genocall; do
        for threads in 1 2; do $program -q -t $threads --report "$threads.tsv" two.tsv >out.tsv; done
        cmp 1.tsv 2.tsv
    done
    grep -q $'warning\tundecided_genes' 1.tsv
}
