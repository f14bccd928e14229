load helpers

# With nothing on its stdin, germset writes the built-in set.
exec </dev/null

# allele NAME [NEW NAME]: a built-in allele as gapped FASTA.
allele() {
    germset -q --built-in | by_name "v(\"allele\") == \"$1\" { print \">${2:-$1}\"; print v(\"sequence\") }"
}

sequence_of() {
    allele "$1" | tail -n 1
}

names() {
    germset -q "$@" | columns allele | paste -sd ' '
}

@test "the built-in set has seven loci, and says what it is" {
    germset >set.tsv 2>said
    same "$(columns locus,segment set.tsv | sort -u | tr -d '\t' | paste -sd ' ')" \
        'IGHD IGHJ IGHV IGKJ IGKV IGLJ IGLV TRAJ TRAV TRBD TRBJ TRBV TRDD TRDJ TRDV TRGJ TRGV'
    grep -q 'built-in human set.*TIgGER' said
}

@test "built-in alleles have IMGT's numbers, or none" {
    [[ $(sequence_of 'IGHJ6*03') == *TACTACATGGACGTCTGGGGCAAAGGG* ]]
    same "$(names -l IGH -s J | grep -o 'IGHJ6[^ ]*' | xargs)" 'IGHJ6*01 IGHJ6*02 IGHJ6*03 IGHJ6*04'
    same "$(sequence_of 'IGHD1-1*01')" GGTACAACTGGAACGAC
    same "$(germset -q -s D,J | columns allele | grep -vcF '*')" 0
}

@test "constant genes are there when asked for, and start with the J gene's last base" {
    same "$(names -s C)" 'IGHA1 IGHA2 IGHD IGHG1 IGHG2 IGHG3 IGHM'
    same "$(germset -q -s C | columns sequence | cut -c 1 | sort -u)" G
}

@test "-g names a built-in species, unless a file has that name" {
    germset -q -g Human | cmp - <(germset -q --built-in)
    mkdir mouse
    same "$(names -g mouse -l IGH -s J | grep -o 'IGHJ[0-9]' | uniq | xargs)" 'IGHJ1 IGHJ2 IGHJ3 IGHJ4'
    refuses 2 'two built-in species' germset -g mouse -g human
    germset -q --built-in -l IGK -s J -f fasta >human
    same "$(names -g human -s J)" "$(germset -q human | columns allele | paste -sd ' ')"
}

@test "missing segments come from the species that is named, or else from the nearest" {
    germset -q -g mouse -l IGH -s V -f ungapped | awk '/>/ { $0 = ">v" NR } NR <= 20' >v.fa
    same "$(germset -g v.fa -s D,J 2>said)" "$(germset -q -g mouse -l IGH -s D,J)"
    grep -q 'no IGHD, IGHJ genes were given: using the built-in mouse ones' said
    same "$(germset -q -g v.fa -g human -s D,J)" "$(germset -q --built-in -s D,J)"
    same "$(names -g v.fa -g human -l IGH -s V | wc -w)" 10
}

@test "a set that is only a little nearer to the mouse's is filled from the human one" {
    { germset -q -g mouse -l IGH -s V -f ungapped | awk 'NR % 40 == 2 && NR < 280' &&
        germset -q -g human -l IGH -s V -f ungapped | awk 'NR % 40 == 2 && NR < 200'; } |
        awk '{ print ">v" NR; print }' >v.fa
    same "$(germset -q -g v.fa -s J)" "$(germset -q --built-in -l IGH -s J)"
}

@test "a file of several species is refused until one is chosen" {
    for species in 'human|Homo sapiens' 'mouse|Mus musculus_BALB/c' 'human|Macaca_mulatta_x'; do
        germset -q -g "${species%|*}" -l IGH -s J | columns allele,sequence |
            awk -v name="${species#*|}" '{ print ">X|" $1 "|" name "|F|J-REGION|\n" $2 }'
    done | head -n -4 >all.fa
    refuses 1 'species=Homo_sapiens. They are Homo sapiens, Mus musculus, Macaca mulatta' germset all.fa
    refuses 1 '3 species' germset all.fa species=M
    same "$(names all.fa species=mus_musculus)" "$(names -g mouse -l IGH -s J)"
    same "$(names -g mouse -g all.fa -l IGH -s J)" "$(names -g mouse -l IGH -s J)"
    same "$(names -g species=Macaca -g all.fa -s J | wc -w)" 11
    sed '1s/Homo sapiens/HOMO\xc2\xa0SAPIENS/' all.fa >typed.fa
    same "$(names typed.fa species=human)" "$(names -l IGH -s J)"
    refuses 2 'give that file' germset -g species=Macaca
}

@test "a name is the title's first word, bars and all, and may list many substitutions" {
    long="IGHV1-8*02$(printf '_A%dG' {1..200})"
    { allele 'IGHV1-2*02' 'gi|1|gb|A1.1| one' && allele 'IGHV3-23*01' 'gi|2|gb|A2.1| two' &&
        allele 'IGHV1-8*02' "$long" && allele 'IGHJ4*02' 'lab|IGHJ4*02'; } >set.fa
    same "$(names set.fa)" "gi|1|gb|A1.1| gi|2|gb|A2.1| $long IGHJ4*02"
}

@test "functional anchors are Cys, and Trp or Phe" {
    germset -q --functionality F -s V,J | by_name 'v("anchor") != "" {
        bases = v("sequence"); gsub(/\./, "", bases)
        total++
        right += substr(bases, v("anchor"), 3) ~ (v("segment") == "V" ? "TG[CT]" : "TGG|TT[CT]")
    } END { exit !(total > 600 && right >= total - 3) }'
}

@test "IMGT FASTA: wrapped, lower case, bracketed classes and repeated names" {
    {
        echo '>X1|IGHV1-2*02|Homo sapiens|(F)|V-REGION|1..296|296 nt|1| | | | |296+24=320| | |'
        sequence_of 'IGHV1-2*02' | tr ACGT acgt | fold -w 60
        printf '>X2|IGHD4-11*01|Homo sapiens|ORF|D-REGION|\ntgactacagtaactac\n'
        printf '>X3|IGHD4-11*01|Homo sapiens|ORF|D-REGION|\ntgactacagtaactac\n'
        printf '>X4|IGHD4-11*01|Homo sapiens|P|D-REGION|\ntgactacagtaactaa\n'
    } | sed 's/$/\r/' | gzip >set.fa.gz
    germset set.fa.gz >set.tsv 2>said
    same "$(columns allele,segment,functionality,anchor,sequence set.tsv)" \
        "$(tsv "IGHV1-2*02 V F 286 $(sequence_of 'IGHV1-2*02')" 'IGHD4-11*01 D ORF ~ TGACTACAGTAACTAC')"
    same "$(grep -c 'left out IGHD4-11\*01: an earlier record' said)" 1
    same "$(names --functionality F set.fa.gz)" 'IGHV1-2*02'
}

@test "GermlineSet JSON gives alleles, aliases and its release" {
    cat >set.json <<EOF
{"GermlineSet": [{"germline_set_name": "test", "release_version": 3, "allele_descriptions": [
  {"label": "one", "locus": "IGH", "sequence_type": "V", "functional": true, "aliases": ["uno"],
   "coding_sequence": "$(sequence_of 'IGHV3-23*01' | tr -d .)"},
  {"label": "two", "locus": "TRB", "sequence_type": "D", "functional": false, "aliases": null,
   "sequence": "TTTTGGGACAGGGGGCAAAA", "coding_sequence": "GGGACAGGGGGC"}]}]}
EOF
    same "$(germset set.json 2>said | columns allele,locus,functionality,aliases,sequence)" \
        "$(tsv "one IGH F uno $(sequence_of 'IGHV3-23*01')" 'two TRB P ~ GGGACAGGGGGC')"
    grep -q 'test, release 3' said
    head -c 200 set.json >cut.json
    refuses 1 'broken JSON' germset cut.json
    echo '{"Repertoire": []}' >other.json
    refuses 1 'GermlineSet' germset other.json
}

@test "V genes of every locus get their gaps back" {
    germset -q -s V | columns allele,sequence >gapped
    germset -q -s V -f ungapped | germset -q - | columns allele,sequence >numbered
    same "$(wc -l <numbered)" "$(wc -l <gapped)"
    holds "$(grep -cFxf gapped numbered) >= 0.98 * $(wc -l <gapped)"
}

@test "numbering cuts a leader, follows a late start and mends added columns" {
    gapped=$(sequence_of 'IGHV3-23*01')
    printf '>IGHV3-1*0%s\n%s\n' 1 "ATGGAGTTTGGGCTGAGCTGGCTTTTTCTTGTGGCTATTTTAAAAGGTGTCCAGTGT${gapped//./}" \
        2 "$(tr -d . <<<"${gapped:70}")" 3 "${gapped:0:45}...${gapped:45:33}...${gapped:78}" >v.fa
    same "$(germset -q v.fa | columns sequence)" \
        "$(printf '%s\n' "$gapped" "$(tr ACGT . <<<"${gapped:0:70}")${gapped:70}" "$gapped")"
}

@test "a sequence tells the segment and locus that its name does not" {
    { allele 'IGKV1-12*01' a && allele 'TRBV9*01' b && allele 'IGHJ4*02' c && allele 'IGLJ1*01' d &&
        allele 'IGHD3-22*01' e; } | tr -d . >set.fa
    same "$(germset -q set.fa | columns allele,locus,segment)" \
        "$(tsv 'a IGK V' 'b TRB V' 'c IGH J' 'd IGL J' 'e IGH D')"
}

@test "a lost base leaves the rest of a V gene in its columns" {
    gapped=$(sequence_of 'IGHV3-23*01')
    printf '>IGHV3-1*01\n%s\n' "$(tr -d . <<<"${gapped:0:150}${gapped:151}")" >v.fa
    found=$(germset -q v.fa | columns sequence)
    same "${found:0:141} ${found:162}" "${gapped:0:141} ${gapped:162}"
}

@test "a few codons are no V gene, though they fit somewhere" {
    refuses 1 'none of its 1 records' germset <(printf '>IGHV1-1*01\nGTATTACTATGATAGT\n')
    grep -q 'does not resemble a V gene' refused.err
}

@test "a weak motif gives a J its anchor if the gene ends where J genes do, and makes no J of a D" {
    local j=ACTACTTTGACTACTGGAGCCAGAAAACCCTGGTCACCGTCTCCTCAG # without the glycines of W-G-x-G
    printf '>%s\n%s\n' 'IGHJ9*01' $j 'IGHJ9*02' ${j%AG} unnamed GTATTACTGGGGCTATAGTACTTATTAC >set.fa
    same "$(germset -q set.fa | columns segment,anchor)" "$(tsv 'J 15' 'J ~' 'D ~')"
}

@test "records that cannot be used are named, and a file of them is refused" {
    printf '>IGHV1-1*01\n%s\n>IGHV1-1*02\nQVQLVQSGAE\n>IGHJ9*01\n' "$(printf 'ACGTTGCA%.0s' {1..37})" >bad.fa
    refuses 1 'none of its 3 records' germset bad.fa
    allele 'IGHJ4*02' >>bad.fa
    same "$(germset bad.fa 2>said | columns allele)" 'IGHJ4*02'
    grep -q 'bad.fa: line 1: left out IGHV1-1\*01: it does not resemble a V gene' said
    grep -q 'bad.fa: line 3: left out IGHV1-1\*02: .*not nucleotides' said
    grep -q 'bad.fa: line 5: left out IGHJ9\*01: it has no sequence' said
    : >empty.fa
    refuses 1 'empty' germset -g empty.fa
    refuses 2 '--locus takes' germset -l IGX
}

@test "its table and FASTA read back unchanged" {
    germset -q >set.tsv
    germset -q set.tsv | cmp - set.tsv
    head -n 9 set.tsv | gzip | germset -q | cmp - <(head -n 9 set.tsv)
    germset -q --built-in <<<'not read' | cmp - set.tsv
    germset -q -f fasta >set.fa
    germset -q -f fasta set.fa | cmp - set.fa
    same "$(germset -q -f aux | grep '^IGHJ4.02')" "$(tsv 'IGHJ4*02 2 JH 13 1')"
}

@test "the later file wins a name, and missing segments are filled and called by gene" {
    allele 'IGHV1-2*02' >one.fa
    allele 'IGHV3-23*01' 'IGHV1-2*02' >two.fa
    same "$(germset -q -s V -g one.fa -g two.fa | columns sequence)" "$(sequence_of 'IGHV3-23*01')"
    vdjsim -g one.fa -n 50 >reads.tsv 2>said
    grep -q 'no IGHD, IGHJ genes were given' said
    same "$(columns v_call reads.tsv | sort -u)" 'IGHV1-2*02'
    same "$(columns d_call,j_call reads.tsv | grep -c '^IGHD[^*]*IGHJ[1-6]$')" 50
}

@test "a genotype restricts the segments that it covers, wherever it stands" {
    germset -q -l IGH -f fasta >set.fa
    tsv 'allele in_genotype' 'IGHV1-2*02 T' 'IGHV1-2*04 F' 'IGHV3-23*01 ~' >genotype.tsv
    same "$(names -s V -g set.fa -g genotype.tsv)" 'IGHV1-2*02 IGHV3-23*01'
    same "$(names -s V -g genotype.tsv -g set.fa)" 'IGHV1-2*02 IGHV3-23*01'
    same "$(names -s J -g genotype.tsv -g set.fa)" "$(names -l IGH -s J)"
}

@test "several subjects' genotypes are united, with a notice" {
    tsv 'subject allele in_genotype' 'a IGHJ6*02 T' 'a IGHJ6*03 F' 'b IGHJ6*02 F' 'b IGHJ6*03 T' \
        'b IGHJ4*02 F' >genotype.tsv
    same "$(germset -l IGH -s J -g genotype.tsv 2>said | columns allele | paste -sd ' ')" \
        'IGHJ6*02 IGHJ6*03'
    grep -q 'several genotypes' said
}

@test "an ASC table answers to its ASC names, and a newer one is refused" {
    tsv 'allele asc_allele sequence asc_version' "IGHV1-2*02 IGHVF1-G1*01 $(sequence_of 'IGHV1-2*02') 1" \
        "IGHV1-3*01 IGHVF1-G2*01 $(sequence_of 'IGHV1-3*01') 1" >asc.tsv
    tsv 'allele in_genotype' 'IGHVF1-G2*01 T' >genotype.tsv
    same "$(names -s V -g asc.tsv -g genotype.tsv)" 'IGHV1-3*01'
    sed 's/1$/2/' asc.tsv >newer.tsv
    refuses 1 'newer igsieve' germset newer.tsv
}

@test "novel alleles, or none, add to the built-in set" {
    tsv 'allele sequence' >novel.tsv
    same "$(names -g novel.tsv)" "$(names)"
    tsv "IGHV1-8*02_C1G $(sequence_of 'IGHV1-8*02' | sed s/C/G/)" >>novel.tsv
    same "$(names -g novel.tsv)" "IGHV1-8*02_C1G $(names)"
}

@test "inferred D genes replace the built-in ones" {
    tsv 'sequence_id sequence' 'D1 GTATTACTATGATAGTAGTGG' 'D2 AGGATATTGTAGTAGTACCAG' >d.tsv
    same "$(vdjsim -q -g d.tsv --deletions 0 | columns d_call | sort -u | paste -sd ' ')" 'D1 D2'
}

@test "lists of segments, loci and classes take any case, spaces and bare letters" {
    germset -q --built-in | awk -F '\t' 'NR == 1 || $3 ~ /^IG[KL]$/ && $4 ~ /[VJ]/' >expected
    for segments in V,J 'j, v' VJ; do
        germset -q --built-in -l igl,IGK -s "$segments" | cmp - expected
    done
    refuses 2 "--segment takes some of V,D,J,C, not 'VX'" germset --built-in -s VX
    refuses 2 "--locus takes some of" germset --built-in -l IGHIGK
    refuses 2 'given twice' germset --built-in -l IGH -l IGK
}

@test "an inserted codon keeps the frame and the CDRs' borders" {
    gapped=$(sequence_of 'TRAV12-2*01') # FR1 is full, and FR3 has empty positions 69 to 73
    bases=${gapped//./}
    printf '>TRAV1*0%s\n%s\n' 1 "${bases:0:42}CCA${bases:42}" 2 "$(tr -d . <<<"${gapped:0:252}CCA${gapped:252}")" >v.fa
    germset -q v.fa | columns sequence >numbered
    same "$(head -n 1 numbered)" "${gapped:3:39}CCA${gapped:42}"
    same "$(tail -n 1 numbered)" "${gapped:0:216}${gapped:219:33}CCA${gapped:252}"
}

@test "j_cdr3_end gives the anchor where the motif fails, if the sequence bears it out" {
    j=ACTACTTTGACTACTGGAGCCAGAAAGCCCTGGTCACCGTCTCC
    for end in 20 21 49; do
        echo '{"allele_descriptions": [{"label": "IGHJ9*01", "gene_start": 6, "j_cdr3_end": '$end',
            "sequence": "CTGTG'$j'", "coding_sequence": "'$j'"}]}' | germset -q | columns anchor
    done >anchors
    same "$(paste -sd , anchors)" 15,,
}

@test "of one name's sequences that hold each other, the longest is kept" {
    whole=$(sequence_of 'IGHV1-8*02')
    tsv 'subject_id allele parent sequence' "a IGHV1-8*02 ~ ${whole:0:315}" "b IGHV1-8*02 ~ ${whole}CA" \
        "c IGHV1-8*02 ~ $whole" >novel.tsv
    same "$(germset -g novel.tsv 2>said | columns allele,sequence | grep -F 'IGHV1-8*02')" "$(tsv "IGHV1-8*02 ${whole}CA")"
    same "$(grep -c 'left out' said || true)" 0
    allele 'IGHV1-8*02' 'IGHV1-K7F3AQ*x4f' >novel.fa
    same "$(names -g novel.fa)" "IGHV1-K7F3AQ*x4f $(names)"
}

@test "GermlineSet JSON reads back as the same set, and names its subject and species" {
    germset -q -g mouse --functionality F -l IGH,IGK -f json --name 'mouse "7"' >set.json
    same "$(germset -q set.json | columns allele,locus,segment,anchor,aliases,sequence)" \
        "$(germset -q -g mouse --functionality F -l IGH,IGK | columns allele,locus,segment,anchor,aliases,sequence)"
    germset set.json 2>&1 >/dev/null | grep -qF 'Mus musculus mouse "7" IGK, release 1'
}

@test "no allele is lost to a name that is cut short, and calls find their alleles again" {
    { allele 'IGHV1-2*02' 'IGHV1-2*02|a' && allele 'IGHV3-23*01' 'IGHV1-2*02|b' && allele 'IGHV1-8*02' 'IGH|x|1' &&
        allele 'IGHV4-34*01' 'Homsap IGHV4-34*01 F' && allele 'IGHV5-51*01' 'Homsap_IGHV5-51*01_F'; } >set.fa
    same "$(names set.fa)" 'IGHV1-2*02.a IGHV1-2*02.b IGH.x.1 IGHV4-34*01 Homsap_IGHV5-51*01_F'
    same "$(germset -q set.fa | by_name '{ print v("allele") }' | sed '1i v_call' | airrcat | columns v_call)" \
        "$(germset -q set.fa | by_name '{ print v("aliases") == "" ? v("allele") : v("aliases") }')"
}

@test "Cell Ranger's reference gives its genes, and not their untranslated regions" {
    { printf '%s\n' ">1|IGHV1-2 ENST1|IGHV1-2|5'UTR|IG|IGH|None|00" ACCACACCCCTCC &&
        allele 'IGHV1-2*02' '2|IGHV1-2 ENST1|IGHV1-2|L-REGION+V-REGION|IG|IGH|None|00' &&
        allele 'IGHJ4*02' '3|IGHJ4*02 X|IGHJ4|J-REGION|IG|IGH|None|02'; } >regions.fa
    same "$(names regions.fa)" 'IGHV1-2 IGHJ4*02'
}

@test "species are not mixed by short titles, by two files or by a choice that no file has" {
    allele 'IGHV1-2*02' 'X|IGHV1-2*02|Homo sapiens' >one.fa
    allele 'IGHV1-8*02' 'Y|IGHV1-2*02|Macaca_mulatta' >other.fa
    refuses 1 '2 species' germset <(cat one.fa other.fa)
    refuses 1 'of Macaca mulatta would replace that of Homo sapiens' germset one.fa other.fa
    refuses 1 'holds only Homo sapiens' germset -g one.fa -g species=Macaca
}

@test "novel alleles join the built-in set of their parents, though another is nearer" {
    local mouse
    mouse=$(germset -q -g mouse | by_name 'v("allele") == "IGHV1-22*01" { print v("sequence") }')
    tsv 'allele parent sequence' "IGHV1-AAAAAA*x00 IGHV1-2*02 $mouse" >of_human.tsv
    [[ $(germset -g of_human.tsv 2>&1 >/dev/null) == *'built-in human set'* ]]
    tsv 'allele parent sequence' "IGHV1-AAAAAA*x00 IGHV1-26*01 $mouse" >of_mouse.tsv
    [[ $(germset -g of_mouse.tsv 2>&1 >/dev/null) == *'built-in mouse set'* ]]
}

@test "the species that a file states fills it, whatever its genes resemble" {
    allele 'IGHJ4*02' 'X|IGHJ4*02|Mus musculus|F|J-REGION' >j.fa
    [[ $(germset -g j.fa 2>&1 >/dev/null) == *'built-in mouse set'* ]]
}

@test "an ORF is still one after a trip through JSON" {
    orfs() { by_name 'v("functionality") == "ORF" { print v("allele") }' | sort; }
    germset -q --built-in | orfs >before
    holds "$(wc -l <before) > 10"
    germset -q --built-in -f json | germset -q | orfs | cmp - before
}
