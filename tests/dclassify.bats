load helpers

GENE=GTATTACGATTTTTGGAGTGGTTATTATACC

classify() {
    printf '>IGHD3-3*01\n%s\n>IGHD7-27*01\nCTAACTGGGGA\n' $GENE >known.fasta
    tsv sequence "$@" | dclassify -g known.fasta | columns class,differences
}

@test "known: equal, a part, or a part with up to 3 more bases at each end" {
    same "$(classify $GENE "${GENE:4:14}" "CCC${GENE:4:14}CCC" "${GENE}GG")" \
        "$(tsv 'known ~' 'known ~' 'known start+CCC,end+CCC' 'known end+GG')"
    same "$(classify "${GENE}GGGG")" "$(tsv 'novel_variation end+GGGG')"
}

@test "differences are given by the known allele's positions" {
    same "$(classify "${GENE:2:13}C${GENE:16}" "${GENE:0:7}${GENE:8}" "${GENE:0:17}CC${GENE:17}")" \
        "$(tsv 'novel_variation G16C' 'novel_variation del8G' 'novel_variation ins17CC')"
}

@test "a short sequence is not known for a few bases in its middle" {
    same "$(classify "CCC${GENE:4:7}CCC" "CCC${GENE:4:6}CCC" | cut -f1 | xargs)" 'known novel_gene'
}

@test "three substitutions are preferred to two gaps" {
    # CGA becomes GAT, as it also would by losing the C and gaining a T.
    same "$(classify "${GENE:0:6}GAT${GENE:9}")" "$(tsv 'novel_variation C7G,G8A,A9T')"
}

@test "a variation has over 75% identity" {
    # Four, then five, of the first 20 bases changed.
    same "$(classify GTACTACCATTCTTGCAGTG GTACTACCATTCTTGCAGCG | cut -f1 | xargs)" \
        'novel_variation novel_gene'
}

@test "the nearest alleles, their identity and the part covered" {
    tsv 'sequence_id sequence' "D1 $GENE" "D2 ${GENE:0:30}G" >known.tsv
    same "$(tsv sequence "${GENE:2:10}C${GENE:13:9}" | dclassify -g known.tsv |
        columns nearest_allele,identity,nearest_start,nearest_end)" "$(tsv 'D1,D2 0.95 3 22')"
}

@test "the built-in set is the default; a bad sequence gets no class" {
    same "$(tsv sequence $GENE ACGTNACGT | dclassify 2>err | columns class | paste -sd,)" 'known,'
    grep -q '1 row' err
    refuses 1 'no D genes' dclassify -g <(germset --built-in -q -s J) <(tsv sequence $GENE)
}

@test "--novel takes two substitutions for an allele, and three for a new gene" {
    tsv sequence GTATTACTATCATCGTAGTGGTTATTACTAC GTATTACTATCATCGTAGTCGTTATTACTAC | dclassify --novel >novel.tsv
    same "$(columns allele novel.tsv | sed 's/0-.*/0/' | xargs)" 'IGHD3-22*01_G11C_A14C IGHD0'
}

@test "--novel gives new alleles and genes, once each, which -g adds to the set" {
    # Part of IGHD3-22*01 with one change, twice; the same unchanged; a new gene; one too short.
    tsv sequence ATTACTATGATCGTAGTGGTTATTACT TTACTATGATCGTAGTGGTTATTAC ATTACTATGATAGTAGTGGTTATTACT \
        CCGCCGATCCTTCGCATGCA CCGCCGATC >genes.tsv
    dclassify --novel genes.tsv >novel.tsv
    same "$(columns allele,locus,parent,sequence novel.tsv | sed 's/0-[A-Z2-7]\{6\}\*x../0-HASH/')" \
        "$(tsv 'IGHD3-22*01_A14C IGH IGHD3-22*01 GTATTACTATGATCGTAGTGGTTATTACTAC' 'IGHD0-HASH IGH ~ CCGCCGATCCTTCGCATGCA')"
    same "$(germset -q -g novel.tsv | wc -l)" "$(($(germset -q --built-in | wc -l) + 2))"
    same "$(dclassify -g novel.tsv --novel genes.tsv | wc -l)" 1
    same "$(dclassify --novel -l TRB genes.tsv | columns allele | cut -c 1-6 | uniq)" TRBD0-
}
