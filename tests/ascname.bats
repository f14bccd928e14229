load helpers

# A made-up V allele with IMGT's gaps, which starts with the IGHV3 FR1 primer's site.
PARENT=GAGGTCCAACTGGTTGAATCTGGAGGA...GGCTTGGTACAGCCTGGGGGGTCCCTGAGACTCTCCTGTGCAGCCTCT
PARENT+=GGATTCACATTC............AGTAACTATGCCATGAGTTGGGTCCGTCAGGCTCCAGGAAAGGGTCTGGAGTGGGTCTCAGCA
PARENT+=ATTAGTGGTAAT......GGTGGTAGTACATACTACGCAGATTCCGTGAAG...GGCCGATTCACCATCTCCAGAGATAATTCCAAG
PARENT+=AACACTCTGTATCTGCAAATGAATAGCCTGAGAGCCGAAGACACGGCTGTATATTACTGTGCGAAAGA

# allele NAME [COLUMN | FROM-TO]...: a FASTA record with another letter in those columns.
allele() {
    awk -v name="$1" -v sequence="$PARENT" -v changes="${*:2}" 'BEGIN {
        for (n = split(changes, change, " "); n > 0; n--)
            for (i = end[split(change[n], end, "-")]; i >= end[1]; i--)
                if (code = index("ACGT", substr(sequence, i, 1)))
                    sequence = substr(sequence, 1, i - 1) substr("CAAC", code, 1) substr(sequence, i + 1)
        print ">" name "\n" sequence
    }'
}

# Two genes in one cluster, a third in their family, and a fourth in another.
genes() {
    allele 'IGHV1-1*01'
    allele 'IGHV1-1*02' 100 120
    allele 'IGHV1-1D*01'
    allele 'IGHV1-2*01' 130-159
    allele 'IGHV2-1*01' 200-300
}

names() {
    columns allele,asc_allele | LC_ALL=C sort | cut -f 2 | xargs
}

@test "families, clusters and alleles are numbered along the tree, in any input order" {
    genes >in.fasta
    same "$(ascname in.fasta | columns allele,asc_allele,asc,asc_family)" "$(tsv \
        'IGHV2-1*01 IGHVF1-G1*01 IGHVF1-G1 IGHVF1' 'IGHV1-2*01 IGHVF2-G2*01 IGHVF2-G2 IGHVF2' \
        'IGHV1-1*02 IGHVF2-G3*01 IGHVF2-G3 IGHVF2' 'IGHV1-1*01 IGHVF2-G3*02 IGHVF2-G3 IGHVF2' \
        'IGHV1-1D*01 IGHVF2-G3*02 IGHVF2-G3 IGHVF2')"
    genes | paste - - | tac | tr '\t' '\n' | ascname -t 3 | cmp - <(ascname in.fasta)
    same "$(ascname --cluster-cut 0.2 --family-cut 0.9 in.fasta | columns asc | uniq | xargs)" 'IGHVF1-G1 IGHVF1-G2'
    refuses 2 'must not exceed' ascname --cluster-cut 0.3 in.fasta
}

@test "alleles that differ past the trim or in coverage get a suffix, and stay whole" {
    {
        allele 'IGHV1-1*01'
        allele 'IGHV1-1*02' 319
        allele 'IGHV1-1*03' | cut -c 1-318
        allele 'IGHV1-1*04' | cut -c 1-315
        allele 'IGHV1-1*05' | sed '2s/^GAGGTC/....../'
    } >in.fasta
    same "$(ascname in.fasta | names)" \
        'IGHVF1-G1*01 IGHVF1-G1*01_G319A IGHVF1-G1*01 IGHVF1-G1*01_to315 IGHVF1-G1*01_from7'
    ascname -f fasta in.fasta >out.fasta
    same "$(grep -c '>' out.fasta)" 4
    same "$(grep -A 1 -xF '>IGHVF1-G1*01' out.fasta | tail -n 1)" "$PARENT"
    same "$(head -n 4 in.fasta | ascname --trim 0 | names)" 'IGHVF1-G1*01 IGHVF1-G1*02'
}

@test "the sequence, not the name, decides how far an amplicon is masked" {
    { allele 'IGHV1-1*01' && allele 'IGHV1-1*02' 10 50 && allele 'IGHV1-1*03' 69; } >in.fasta
    masked() { ascname "$@" in.fasta | by_name '{ print match(v("sequence"), /[ACGT]/) - 1 }' | uniq; }
    same "$(masked --amplicon S2 --mask 3)" 68
    same "$(ascname --amplicon S2 in.fasta | names)" 'IGHVF1-G1*02 IGHVF1-G1*02 IGHVF1-G1*01'
    same "$(masked --amplicon S3)" 224
    same "$(masked --mask 40)" 40
    printf '>mine\nGTCCGTCAGGCTCCRGG\n' >primers.fasta
    same "$(masked --primers primers.fasta)" 140
}

@test "the filter keeps functional, full-length, localised alleles" {
    {
        allele 'IGHV1-1*01' && allele 'IGHV1-2*01' 100 && allele 'IGHV1-NL1*01' 101
        allele 'IGHV1-3*01' | cut -c 1-315
        allele 'X1|IGHV1-4*01|Homo sapiens|P|V-REGION|' 102
    } >in.fasta
    tsv 'allele functionality' 'IGHV1-1*01 (F)' 'IGHV1-2*01 ORF' >classes.tsv
    same "$(ascname --filter in.fasta | columns allele | xargs)" 'IGHV1-1*01 IGHV1-2*01'
    same "$(ascname --functionality classes.tsv in.fasta | columns allele)" 'IGHV1-1*01'
}

@test "the tree comes as Newick, as a dendrogram and as curves" {
    genes >in.fasta
    same "$(head -n 4 in.fasta | ascname -f newick)" \
        "$(awk 'BEGIN { printf "(IGHV1-1*01:%g,IGHV1-1*02:%g);", 0.5 / 294, 0.5 / 294 }')"
    same "$(ascname -f dendrogram in.fasta | tail -n 4 | cut -f 2,4,6,9,10)" \
        "$(tsv '4.5 3.75 2 IGHVF2-G3 IGHVF2' '3.75 2.875 3 IGHVF2-G3 IGHVF2' '2.875 1.9375 4 ~ IGHVF2' '1.9375 1.9375 5 ~ ~')"
    same "$(ascname -f curves in.fasta | columns clusters,genes_split,clusters_mixed | uniq | xargs)" \
        '4 1 1 3 0 1 2 0 1 1 0 1'
}

@test "Levenshtein distance sees through a shift, and serves D alleles" {
    { allele 'IGHV1-1*01' && allele 'IGHV1-1*02' | sed '2s/GGCCGATTC\(.*\)GCTGTA/\1GCTGTACCCCCCCCC/'; } >in.fasta
    same "$(ascname in.fasta | columns asc | uniq | wc -l)" 2
    same "$(ascname --distance levenshtein --cluster-cut 0.07 in.fasta | columns asc | uniq | wc -l)" 1
    printf '>IGHD1-1*01\nGGTACAACTGGAACGACGGA\n>IGHD1-2*01\nGTACAACTGGAACGACGGA\n' >d.fasta
    same "$(ascname --segment D d.fasta | names)" 'IGHDF1-G1*01 IGHDF1-G1*02'
    refuses 1 'no V allele' ascname d.fasta
}

@test "new alleles join an earlier table, and no name changes" {
    genes | ascname >old.tsv
    {
        allele 'IGHV0-1*01' && allele 'IGHV0-1*02' 319 && allele 'IGHV0-1*03' 90
        allele 'IGHV0-2*01' 1-25 && allele 'IGHV0-2*02' 1-26 && allele 'IGHV0-3*01' 1-130
    } >new.fasta
    ascname --extend old.tsv new.fasta >all.tsv
    same "$(grep -v IGHV0 all.tsv | sort)" "$(sort old.tsv)"
    same "$(grep -v '^IGHV[12]' all.tsv | names)" \
        'IGHVF2-G3*02 IGHVF2-G3*02_G319A IGHVF2-G3*03 IGHVF2-G5*01 IGHVF2-G5*02 IGHVF3-G4*01'
    ascname --extend all.tsv new.fasta | cmp - all.tsv
}

@test "an earlier table without sequences keeps its names and their numbers" {
    tsv 'new_allele imgt_allele' 'IGHVF4-G7*03 IGHV1-1*01' 'IGHVF4-G7*09 IGHV1-1*09' >old.tsv
    genes >in.fasta
    same "$(ascname --extend old.tsv in.fasta | names)" \
        'IGHVF4-G7*03 IGHVF4-G7*10 IGHVF4-G7*09 IGHVF4-G7*03 IGHVF4-G9*01 IGHVF5-G8*01'
}

@test "each locus is named apart, and a header gives a header" {
    same "$({ allele 'IGHV1-1*01' && allele 'TRBV1*01'; } | ascname | names)" 'IGHVF1-G1*01 TRBVF1-G1*01'
    same "$(tsv 'allele sequence' | ascname | wc -l)" 1
}

@test "a table of booleans is not taken for IMGT's classes, where F is functional" {
    germset -q --built-in -s V | grep -E '^allele|^IGHV1-2\*' >set.tsv
    tsv 'allele productive' 'IGHV1-2*01 T' 'IGHV1-2*02 F' >classes.tsv
    refuses 1 'no column functionality' ascname --functionality classes.tsv set.tsv
    sed -i s/productive/functional/ classes.tsv
    refuses 1 'must be F, ORF or P' ascname --functionality classes.tsv set.tsv
}
