load helpers
load genotype

setup_file() {
    germline_of 'IGHV1-18*01' >"$BATS_FILE_TMPDIR/parent.txt"
}

# The parent's reads, then those of a variant with the changes COLUMN=BASE.
parent_and_variant() {
    local parent
    parent=$(<"$BATS_FILE_TMPDIR/parent.txt")
    reads_header
    reads_of 'IGHV1-18*01' "$parent" "$1"
    reads_of 'IGHV1-18*01' "$(with_bases "$parent" "${@:3}")" "$2" 2
}

@test "it finds TIgGER's allele in real 454 reads, and nothing else" {
    set_without 'IGHV1-8*03' >set.tsv
    novelcall -q -g set.tsv "$EXAMPLES/ighv1.tsv.gz" >novel.tsv
    same "$(columns allele,parent,substitutions,aa_substitutions,j_genes novel.tsv)" \
        "$(tsv 'IGHV1-8*02_G234T IGHV1-8*02 G234T M78I 6')"
    same "$(columns sequence novel.tsv)" "$(with_bases "$(germline_of 'IGHV1-8*02')" 234=T)"
}

@test "it finds planted alleles in naive and mutated reads, and invents none" {
    for mutation in 0 0.05; do
        vdjsim -q -n 10000 --mutation $mutation --errors 0.001 --clone-size 2 --novel 3 --novel-changes 6 \
            --genotype truth.tsv -f fasta | vdjalign -q | novelcall -q >novel.tsv
        same "$(novel_agreement truth.tsv novel.tsv)" '3 0 3'
    done
}

@test "hotspots and large clones are not alleles" {
    for clones in 1 200; do
        vdjsim -q -n 15000 --mutation 0.1 --clone-size $clones -f fasta | vdjalign -q | novelcall -q >novel.tsv
        same "$(columns allele novel.tsv)" ''
    done
    parent_and_variant 100 1 150=C 250=T >rep.tsv
    tail -n 1 rep.tsv | copies 500 | cat rep.tsv - | novelcall -q >novel.tsv
    same "$(columns allele novel.tsv)" ''
}

@test "it gives the evidence and the amino acids of an allele far from its parent" {
    parent_and_variant 100 30 15=C 50=G 130=T 170=C 220=C 250=T 280=G | novelcall -q >novel.tsv
    same "$(columns substitutions,aa_substitutions,reads,unmutated,clones,junctions novel.tsv)" \
        "$(tsv 'G15C,C50G,C130T,G170C,G220C,A250T,C280G A17G,Q44*,S57T,G74R,T84S,L94V 30 30 30 30')"
}

@test "an allele whose parent is absent is found" {
    same "$(parent_and_variant 0 40 150=C | novelcall -q | columns allele)" 'IGHV1-18*01_T150C'
}

@test "a rare shifted stretch is a misalignment" {
    # Columns 55 to 60 are GTGAAG, and GGAAGG once a T is lost and a G gained.
    same "$(parent_and_variant 500 20 56=G 57=A 59=G | novelcall -q | columns allele)" ''
    same "$(parent_and_variant 500 300 56=G 57=A 59=G | novelcall -q | columns substitutions)" T56G,G57A,A59G
}

@test "an allele of two neighbouring substitutions is found in a naive repertoire" {
    parent=$(germline_of 'IGHV3-20*01')
    vdjsim -q -n 6000 --errors 0.001 | airrcat -c v_call,j_call,junction,sequence_alignment | grep -v IGHV3-20 >rep.tsv
    reads_of 'IGHV3-20*01' "$parent" 490 >>rep.tsv
    for clones in 45 82; do
        reads_of 'IGHV3-20*01' "$(with_bases "$parent" 170=G 171=C)" $clones 2 | cat rep.tsv - | novelcall -q >novel.tsv
        same "$(columns allele novel.tsv)" 'IGHV3-20*01_A170G_T171C'
    done
}

@test "a primer's bases are not alleles" {
    vdjsim -q -n 8000 --novel 1 --genotype truth.tsv -f fasta | vdjalign -q |
        by_name 'NR == 2 { print "v_call", "j_call", "junction", "sequence_alignment" }
            { print v("v_call"), v("j_call"), v("junction"),
                "CAGGTGCAGCTGGTGGAGTCTGG" substr(v("sequence_alignment"), 24) }' >primed.tsv
    novelcall primed.tsv >novel.tsv 2>notices
    grep -q 'as under a primer.*give genocall --from 28$' notices
    same "$(novel_agreement truth.tsv novel.tsv)" '1 0 1'
    same "$(novelcall -q --from 24 primed.tsv | columns allele)" "$(columns allele novel.tsv)"
}

@test "each group is searched by itself, whatever the row order and threads" {
    parent_and_variant 60 40 150=C | airrcat --set subject=b >b.tsv
    parent_and_variant 60 40 250=T | airrcat --set subject=a >a.tsv
    airrcat b.tsv a.tsv >both.tsv
    novelcall -q -t 1 -b subject both.tsv >novel.tsv
    same "$(cut -f 1,2 novel.tsv)" "$(tsv 'subject allele' 'a IGHV1-18*01_A250T' 'b IGHV1-18*01_T150C')"
    { head -n 1 both.tsv && tail -n +2 both.tsv | tac; } |
        IGSIEVE_CHUNK_BYTES=2000 novelcall -q -t 3 -b subject | cmp - novel.tsv
}

@test "calls that the set lacks are compared with their gene" {
    vdjsim -q -n 4000 --novel 2 --genotype truth.tsv | novelcall -q >novel.tsv
    same "$(novel_agreement truth.tsv novel.tsv)" '2 0 2'
}

@test "input that cannot show an allele is refused" {
    parent_and_variant 60 40 150=C >rep.tsv
    tr -d . <rep.tsv >ungapped.tsv
    refuses 1 'not IMGT-gapped' novelcall ungapped.tsv
    cut -f 1-3 rep.tsv >calls.tsv
    refuses 1 'sequence_alignment' novelcall calls.tsv
    head -n 5 rep.tsv >few.tsv
    refuses 1 'too few aligned reads' novelcall few.tsv
}

@test "where a gene's alleles differ in its last bases, the reads choose the novel allele's" {
    one=$(germline_of 'IGHV4-39*01')
    novel=$(with_bases "$one" 15=T 131=C 319=G)
    printf '>%s\n%s\n' 'IGHV4-39*01' "$one" 'IGHV4-39*02' "$(with_bases "$one" 200=T 258=C 319=G)" >set.fasta
    { reads_header && reads_of 'IGHV4-39*01' "$novel" 60 && reads_of 'IGHV4-39*01' "$one" 60 2; } >rep.tsv
    same "$(novelcall -q -g set.fasta rep.tsv | columns allele,sequence)" "$(tsv "IGHV4-39*01_G15T_A131C_C319G $novel")"
}

# own_reads CALL SEQUENCE COUNT SEED: as reads_of, but in FASTA, with a J gene after the junction.
own_reads() {
    reads_of "$1" "${2//./}" "$3" "$4" | awk -v j="${5:-TTTGACTACTGGGGCCAGGGAACCCTGGTCACCGTCTCCTCAG}" \
        '{ print ">" $1 "_" NR "\n" $4 substr($3, 4, length($3) - 15) j }'
}

@test "an allele with a lost or gained codon is found, and named by its sequence alone" {
    parent=$(tr -d . <"$BATS_FILE_TMPDIR/parent.txt")
    for allele in "${parent:0:90}${parent:93}" "${parent:0:159}GGA${parent:159}"; do
        own_reads a "$allele" 40 1 | vdjalign -q >rep.tsv
        novelcall -q --report report.tsv rep.tsv >novel.tsv
        same "$(columns parent,sequence novel.tsv | tr -d .)" "$(tsv "IGHV1-18*01 $allele")"
        [[ $(columns allele novel.tsv) == IGHV1-??????'*x'?? ]]
        grep -qP 'realign\t\tT' report.tsv
        set_without IGHV1-18 >set.tsv
        same "$(vdjalign -q -g set.tsv rep.tsv | novelcall -q -g set.tsv | columns allele | cut -d '*' -f 1)" \
            "$(columns allele novel.tsv | cut -d '*' -f 1)"
        same "$(genocall -q -s V rep.tsv | columns in_genotype | grep -c T)" 0
        same "$(vdjalign -q -g novel.tsv rep.tsv | genocall -q -s V -g novel.tsv | carried - | tr -d .)" "$allele"
    done
}

@test "a mouse's V and J alleles are found from the human set" {
    vdjsim -q -g mouse -n 4000 --usage-range 2 --errors 0.001 --genotype truth.tsv -f fasta | vdjalign -q >rep.tsv
    starts() { by_name "v(\"segment\") == \"$1\" { s = v(\"sequence\"); gsub(/\\./, \"\", s); print $2 }" "$3" | sort -u; }
    novelcall -q rep.tsv >novel.tsv
    starts V 'substr(s, 1, 270)' truth.tsv >true.txt
    starts V 'substr(s, 1, 270)' novel.tsv >found.txt
    holds "$(comm -12 true.txt found.txt | wc -l) >= 0.9 * $(wc -l <true.txt)"
    # The reads of a partial record leave its start unknown.
    columns sequence truth.tsv | tr -d . >whole.txt
    same "$(starts V 'substr(s, 60, 210)' novel.tsv | while read -r part; do grep -q "$part" whole.txt || echo "$part"; done)" ''
    holds "$(comm -12 <(starts J 'substr(s, length(s) - 40, 40)' truth.tsv) <(starts J 'substr(s, length(s) - 40, 40)' novel.tsv) | wc -l) >= 3"
    genocall -s V rep.tsv >genotype.tsv 2>notices || true
    same "$(columns in_genotype genotype.tsv | grep -c T)" 0
    grep -q 'do not show them' notices
}

@test "a J allele is found, and its parent is not carried without it" {
    parent=$(<"$BATS_FILE_TMPDIR/parent.txt")
    own_reads a "$parent" 60 1 ACTACTTTGACTACTGGGGCCAGGGAACCCTGGTCACTGTCTCCTCAG | vdjalign -q >rep.tsv
    same "$(novelcall -q rep.tsv | columns allele,segment)" "$(tsv 'IGHJ4*02_C38T J')"
    same "$(genocall -q rep.tsv | columns allele,in_genotype,note | grep J4)" \
        "$(printf 'IGHJ4*02\t\tits reads share differences from it; novelcall finds their allele')"
}

@test "a few reads with a spoilt end make no J allele" {
    parent=$(<"$BATS_FILE_TMPDIR/parent.txt")
    { own_reads a "$parent" 400 1 && own_reads b "$parent" 12 2 TTTGACTACTGGGGCCAGGGAACCCTGGTCACCGTCCTCAGC; } |
        vdjalign -q --no-primers >rep.tsv
    same "$(novelcall -q rep.tsv | columns allele)" ''
}

@test "the missing start of a partial record is taken from the reads" {
    parent=$(<"$BATS_FILE_TMPDIR/parent.txt")
    { set_without IGHV1-18 | germset -q -f fasta && printf '>IGHV1-18*01\n%s\n' "........................${parent:24}"; } >set.fasta
    own_reads a "$parent" 30 1 | vdjalign -q -g set.fasta >rep.tsv
    same "$(novelcall -q -g set.fasta rep.tsv | columns parent,sequence)" "$(tsv "IGHV1-18*01 $parent")"
}

@test "a light chain's allele is found, by its cells' heavy chains where its junctions are all alike" {
    light=$(germline_of 'IGKV1-5*03')
    novel=$(with_bases "$light" 40=G 70=T 130=T 200=C 250=T 280=G)
    {
        tsv 'v_call j_call junction sequence_alignment cell_id'
        reads_of 'IGHV1-18*01' "$(<"$BATS_FILE_TMPDIR/parent.txt")" 30 |
            awk -v OFS='\t' -v novel="$novel" '{ print $0, NR; print "IGKV1-5*03", "IGKJ1*01", "TGCCAACAGTATAATAGTTATTCGTGGACGTTC", novel, NR }'
    } >rep.tsv
    same "$(novelcall -q rep.tsv | columns clones,sequence)" "$(tsv "30 $novel")"
    same "$(cut -f 1-4 rep.tsv | novelcall -q | columns allele)" ''
}

@test "PCR crossovers are not alleles, whether or not they are flagged" {
    vdjsim -q -n 8000 --errors 0.002 --chimeras 0.1 -f fasta | vdjalign -q >rep.tsv
    novelcall --report report.tsv rep.tsv >novel.tsv 2>notices
    same "$(columns allele novel.tsv)" ''
    grep -q 'a chimera of two V genes' notices
    holds "abs($(by_name 'v("name") == "chimera_rate" { print v("value") }' report.tsv) - 0.07) < 0.04"
    same "$(airrcat -c sequence,v_call,j_call,junction,sequence_alignment,v_cigar rep.tsv | novelcall -q | columns allele)" ''
    # With nothing found, the table is still a germline set.
    holds "$(head -n 500 rep.tsv | vdjalign -q -g novel.tsv | genocall -q -g novel.tsv | carried - | wc -l) > 10"
}

@test "changes that a few mutated clones share are not an allele, but in unmutated ones they are" {
    parent=$(<"$BATS_FILE_TMPDIR/parent.txt")
    variant=$(with_bases "$parent" 130=T 220=C 280=G)
    { tsv 'v_call clone_id sequence_alignment' && mutated_reads 'IGHV1-18*01' 400 1; } >rep.tsv
    same "$(mutated_reads 'IGHV1-18*01' 16 2 "$variant" | cat rep.tsv - | novelcall -q | columns allele)" ''
    same "$(seq 8 | sed "s/.*/IGHV1-18*01\t&\t$variant/" | cat rep.tsv - | novelcall -q | columns sequence)" "$variant"
}

@test "masked bases are no evidence for an allele" {
    parent=$(<"$BATS_FILE_TMPDIR/parent.txt")
    { parent_and_variant 60 2 150=C && reads_of 'IGHV1-18*01' "$(with_bases "$parent" 150=N)" 150 3; } >rep.tsv
    same "$(novelcall -q rep.tsv | columns allele)" ''
}

@test "flagged reads make no allele by themselves, but count for one that others show" {
    parent_and_variant 60 40 150=C | awk -v OFS='\t' '{ print $0, (NR == 1 ? "chimeric" : NR > 61 ? "T" : "F") }' >rep.tsv
    same "$(novelcall rep.tsv 2>notices | columns allele)" ''
    grep -q '40 rows.*chimera' notices
    same "$(sed '62,70s/T$/F/' rep.tsv | novelcall -q | columns allele,clones)" "$(tsv 'IGHV1-18*01_T150C 40')"
}

@test "a large clone's V on a few other junctions is no allele" {
    parent_and_variant 100 6 15=C 130=T 170=C 220=C 250=T >rep.tsv
    same "$(novelcall -q rep.tsv | columns clones)" 6
    same "$(tail -n 1 rep.tsv | copies 2000 | cat rep.tsv - | novelcall -q | columns allele)" ''
}

@test "a hot spot whose new base most clones have is no allele" {
    vdjsim -q -n 10000 --mutation 0.15 --seed 2 -f fasta | vdjalign -q >rep.tsv
    same "$(novelcall -q rep.tsv | columns allele)" ''
}

@test "a few mutated clones show an allele if their gene has no others" {
    variant=$(with_bases "$(<"$BATS_FILE_TMPDIR/parent.txt")" 150=C)
    { tsv 'v_call clone_id sequence_alignment' && mutated_reads 'IGHV3-23*01' 400 1; } >rep.tsv
    same "$(mutated_reads 'IGHV1-18*01' 7 2 "$variant" | cat rep.tsv - | novelcall -q | columns substitutions)" T150C
}

@test "a codon that a few mutated clones have lost is no allele" {
    parent=$(<"$BATS_FILE_TMPDIR/parent.txt")
    { tsv 'v_call clone_id sequence_alignment' && mutated_reads 'IGHV1-18*01' 400 1; } >rep.tsv
    shorter="${parent:0:120}...${parent:123}"
    same "$(mutated_reads 'IGHV1-18*01' 80 2 "$shorter" | cat rep.tsv - | novelcall -q | columns allele)" ''
    same "$(mutated_reads 'IGHV1-18*01' 400 2 "$shorter" | cat rep.tsv - | novelcall -q | columns clones)" 400
}

@test "P bases are not taken for a J allele's first bases" {
    parent=$(<"$BATS_FILE_TMPDIR/parent.txt")
    allele=ACTACTTTGACTACTGGGGCCAGGGAGTCCTGGTCACCGTCTCCTCAG
    { own_reads a "$parent" 80 1 "GT$allele" && own_reads b "$parent" 30 2 "$allele"; } | vdjalign -q >rep.tsv
    same "$(novelcall -q rep.tsv | columns sequence)" "$allele"
}

@test "a primer's last bases, left on a read that starts inside its gene, are no allele" {
    parent=$(<"$BATS_FILE_TMPDIR/parent.txt")
    cut="......................$(with_bases "$parent" 24=G | cut -c 23-)"
    { reads_header && reads_of 'IGHV1-18*01' "$cut" 60; } >rep.tsv
    same "$(novelcall -q rep.tsv | columns allele)" ''
    { reads_header && reads_of 'IGHV1-18*01' "$(with_bases "$cut" 40=T)" 60; } >rep.tsv
    same "$(novelcall -q rep.tsv | columns substitutions)" A40T
}

@test "a V allele ends where its reads do, not where the nearest record does" {
    parent=$(<"$BATS_FILE_TMPDIR/parent.txt")
    near=$(with_bases "$parent" 150=C)
    printf '>%s\n%s\n' 'IGHV1-18*01' "${parent:0:318}" 'IGHV1-18*02' "$(with_bases "$parent" 40=T 200=T 250=T)" >set.fasta
    { reads_header && reads_of 'IGHV1-18*01' "$near" 60; } >rep.tsv
    same "$(novelcall -q -g set.fasta rep.tsv | columns allele,sequence)" "$(tsv "IGHV1-18*01_T150C $near")"
    far=$(with_bases "$near" 15=C 50=G 70=C 130=T 170=C 220=C 250=T 280=G 290=C)
    printf '>%s\n%s\n' 'IGHV1-18*01' "${parent:0:318}" >set.fasta
    own_reads a "$far" 100 1 | vdjalign -q >rep.tsv
    same "$(novelcall -q -g set.fasta rep.tsv | columns sequence)" "$far"
}

@test "a hot spot is no allele though its change is a stop codon, and so unseen, in other genes" {
    { set_without IGHV4-31 && germset -q --built-in | grep -F 'IGHV4-31*02'; } >set.tsv
    vdjsim -q -g set.tsv -n 20000 --mutation 0.15 --usage-range 2 --seed 1 -f fasta | vdjalign -q -g set.tsv >rep.tsv
    same "$(novelcall -q -g set.tsv rep.tsv | columns allele)" ''
}

@test "a mouse's light-chain V alleles are found to the last base from the human set" {
    vdjsim -q -g mouse -l IGK -n 6000 --usage-range 2 --mutation 0.01 --genotype truth.tsv -f fasta | vdjalign -q | novelcall -q >novel.tsv
    by_name 'v("segment") == "V" { print v("sequence") }' novel.tsv | tr -d . >found.txt
    holds "$(columns sequence truth.tsv | tr -d . | grep -cxFf - found.txt) >= 0.75 * $(wc -l <found.txt)"
    holds "$(wc -l <found.txt) > 80"
}

@test "an allele that completes a partial record is named after a whole one of its gene" {
    parent=$(<"$BATS_FILE_TMPDIR/parent.txt")
    allele=$(with_bases "$parent" 150=C)
    printf '>%s\n%s\n' 'IGHV1-18*01' "$parent" 'IGHV1-18*02' "........................${allele:24}" >set.fasta
    own_reads a "$allele" 30 1 | vdjalign -q -g set.fasta >rep.tsv
    same "$(novelcall -q -g set.fasta rep.tsv | columns allele,sequence)" "$(tsv "IGHV1-18*01_T150C $allele")"
}

@test "an allele with a lost codon gets the right start where its reads lack one" {
    parent=$(tr -d . <"$BATS_FILE_TMPDIR/parent.txt")
    allele=${parent:0:90}${parent:93}
    same "$(own_reads a "${allele:21}" 40 1 | vdjalign -q | novelcall -q | columns sequence | tr -d .)" "$allele"
}

@test "one lineage is no allele, however many J genes its reads are called as" {
    parent_and_variant 100 12 15=C 130=T 170=C 220=C 250=T >rep.tsv
    same "$(novelcall -q rep.tsv | columns clones)" 12
    awk -v OFS='\t' 'NR == 102 { junction = $3 } NR > 102 { $3 = substr(junction, 1, NR - 100) "A" substr(junction, NR - 98) } 1' rep.tsv >lineage.tsv
    same "$(novelcall -q lineage.tsv | columns allele)" ''
}

@test "the changes that one in a hundred of a gene's many mutated clones share are no allele" {
    variant=$(with_bases "$(<"$BATS_FILE_TMPDIR/parent.txt")" 15=C 130=T 170=C 220=C 280=G)
    { tsv 'v_call clone_id sequence_alignment' && mutated_reads 'IGHV1-18*01' 5000 1; } >rep.tsv
    same "$(mutated_reads 'IGHV1-18*01' 50 2 "$variant" | cat rep.tsv - | novelcall -q | columns allele)" ''
    same "$(mutated_reads 'IGHV1-18*01' 2500 2 "$variant" | cat rep.tsv - | novelcall -q | columns sequence)" "$variant"
}
