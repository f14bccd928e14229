# repplot: what each kind draws is read back from the SVG's text and the script's data.
# shellcheck disable=SC2016 # gnuplot's blocks and the odd names hold $
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    tsv 's region sigma density pooled_density' 'x cdr 0 1 2' 'x cdr 1 3 4' 'x fwr -1 5 6' \
        'x fwr 0 7 8' 'y cdr 0 1 1' 'y cdr 1 1 1' >density
    tsv 's region pooled_sigma pooled_ci_lower pooled_ci_upper' 'x cdr 0.5 0.25 1' 'x fwr ~ ~ ~' >interval
    tsv 's locus gene frequency' 'x IGH IGHV1-18 0.75' 'x IGH IGHV1-2 0.25' 'y IGH IGHV3-7 1' >usage
    tsv 'sequence_id relative_position count' 'x 0.6 10' 'D2 0.4 30' >dposition
    tsv 's gene allele frequency threshold in_genotype' 'x IGHV1-2 IGHV1-2*02 0.1 0.001 T' \
        'x IGHV1-2 IGHV1-2*04_G12T 0.2 0.001 T' 'x IGHV1-2 IGHV1-2*05 0.0001 0.001 F' \
        'y IGHV1-2 IGHV1-2*06 0.01 0.001 ~' 'y IGHV1-2 IGHV1-2*07 0.01 0.001 ~' \
        'y IGHV3-7 IGHV3-7*01 0 0.001 F' | tee threshold >genotype
    tsv 's gene anchor_allele alleles state ambiguous' 'x IGHV1-2 J*02 IGHV1-2*02,IGHV1-2*04 present F' \
        'x IGHV1-2 J*03 ~ deleted F' 'x IGHV3-7 J*02 IGHV3-7*01,IGHV3-7*03 present T' \
        'x IGHV3-7 J*03 ~ unknown F' >haplotype
    tsv 's x height parent_x parent_height allele asc asc_family' 'IGH 1 0 1.5 0.1 x G1 F1' \
        'IGH 2 0 1.5 0.1 B G2 F1' 'IGH 1.5 0.1 ~ ~ ~ ~ ~' >dendrogram
    tsv 's dist_nearest clone_threshold' 'x 0.01 0.12' 'x 0.58 0.12' 'x 0.59 0.12' 'x ~ 0.12' >distance
    tsv 'sequence_id position imgt_position base mutability' 'x 1 78 A 0.1' 'x 2 79 G 0.3' 'x 3 80 N 0.2' >mutability
    tsv 'motif position A C G T' 'x 1 4 0 0 0' 'x 2 0 2 2 0' 'x 3 1 1 1 1' >logo
    tsv 'tsne_1 tsne_2 class value' '0 0 x 0.5' '1 2 y ~' '3 1 y 1.5' >map
    tsv 's position region region_sigma sigma lower upper fdr' 'x 26 fwr1 -0.5 -1 -2 -0.5 0.01' \
        'x 27 cdr1 0.1 0.2 -0.1 0.5 0.4' >position
    tsv 'clone_id sequence_id parent_id inferred edge_mutations abundance class' '1 a ~ T 3 0 ~' \
        '1 b a F 2 5 x' '1 c a F 1 1 y' '1 d b F 0 2 x' '1 e b F 0 1 y' '2 a ~ F 1 1 x' >tree
    tsv 's q d d_lower d_upper' 'x 0 100 90 110' 'x 1 50 40 60' 'y 0 7 7 7' 'y 1 5 4 6' >diversity
    tsv 's rank clone_id count p p_lower p_upper' 'x 1 7 3 0.75 0.5 1' 'x 2 4 1 0.25 0 0.5' >abundance
    tsv 'sample junction_length' 'x 36' 'x 36' 'x 37' 'x 36' 'x 42' 'x ~' >length
    tsv 'group1 group2 shared morisita_horn' 'x y 3 0.5' 'z x 0 0' 'y z 1 0.01' >overlap
    tsv 'sample clone_id frequency' 'x 1 0.1' 'y 1 0.2' 'y 2 0.5' >clones
    tsv 'sample locus isotype' 'x IGH IGHG' 'x IGH IGHM' 'x IGH IGHG' 'x IGK ~' 'x IGH ~' >isotype
    { tsv 'sample isotype v_identity' && seq -f $'x\tIGHG\t%g' 0.8 0.01 0.995; } >mutation
}

KINDS='density interval usage dposition genotype threshold haplotype dendrogram distance mutability logo map
    position tree diversity abundance length overlap clones isotype mutation'

# draw KIND [OPTION]...: from the small table of that kind.
draw() {
    repplot "$@" "$BATS_FILE_TMPDIR/$1"
}

# The SVG's pieces of text, one a line.
texts() {
    grep '</text>' | sed 's/<[^>]*>//g; s/^\s*//; s/&lt;/</g; s/&#x3e;/>/g; s/&amp;/\&/g; s/\xe2\x81\xa0//g; /^$/d'
}

block() {
    sed -n "/^\$$1 <</,/^END/p" | sed '1d; $d; /^$/d'
}

@test "every kind draws its names and labelled axes, and no stray words on stderr" {
    need_program gnuplot
    for pair in 'density:Selection strength' interval:95% 'usage:% of reads' dposition:CDR3 \
        genotype:Subject threshold:Frequency haplotype:Deleted dendrogram:Distance \
        'distance:threshold 0.12' mutability:CDR1 logo:bits 'map:t-SNE 2' \
        position:codon tree:germline diversity:Effective abundance:rank length:CDR3 overlap:Morisita \
        'clones:Share of the sample' isotype:IGHG mutation:mutated; do
        draw "${pair%%:*}" --title 'The title' 2>err | texts >words
        grep -qF "${pair#*:}" words || same "$(cat words)" "$pair"
        grep -qx 'The title' words
        [ ! -s err ]
    done
}

@test "the suffix or -f picks the format" {
    need_program gnuplot
    draw usage -o a.PNG && draw usage -o a.pdf && draw usage -f pdf -o a.dat && draw usage -o a.gp
    same "$(head -c 4 a.PNG | tail -c 3) $(head -c 4 a.pdf) $(head -c 4 a.dat)" 'PNG %PDF %PDF'
    same "$(gnuplot a.gp)" "$(draw usage)"
    refuses 2 'cannot draw a .jpg' draw usage -o a.jpg
}

@test "a header alone gives a figure that says so" {
    need_program gnuplot
    for kind in $KINDS; do
        same "$(head -n 1 "$BATS_FILE_TMPDIR/$kind" | repplot "$kind" | texts)" 'No data'
    done
}

@test "one row is enough for a figure" {
    need_program gnuplot
    for kind in $KINDS; do
        head -n 2 "$BATS_FILE_TMPDIR/$kind" | repplot "$kind" | texts >words || same "" "$kind"
        [ "$(wc -l <words)" -gt 2 ]
    done
}

@test "the order of the rows does not show" {
    for kind in $KINDS; do
        table=$BATS_FILE_TMPDIR/$kind
        same "$({ head -n 1 "$table" && tail -n +2 "$table" | tac; } | repplot "$kind" -f gnuplot)" \
            "$(draw "$kind" -f gnuplot)"
    done
}

@test "names stay text in every kind" {
    need_program gnuplot
    name='a"b'\''c `touch made` $1 @format %s_{x}^2 <script>&amp;&#x3c; \n\U+0041 é]]>;#'\\
    for kind in $KINDS; do
        options=()
        [[ $kind != @(map|tree) ]] || options=(--colour class)
        [ "$kind" != distance ] || options=(-b s)
        NAME=$name awk -F '\t' -v OFS='\t' 'NR > 1 { for (i = 1; i <= NF; i++) if ($i ~ /^(x|IGHV1-2\*02)$/) $i = ENVIRON["NAME"] } 1' \
            "$BATS_FILE_TMPDIR/$kind" | repplot "$kind" "${options[@]}" --title "$name" >figure.svg
        [ "$(texts <figure.svg | grep -cF -- "$name")" -ge 2 ] || same "$(texts <figure.svg)" "$kind"
        run ! grep -E '<script|&#x3c|]]>' figure.svg
    done
    [ ! -e made ]
}

@test "densities of the framework hang below the axis" {
    same "$(draw density -f gnuplot | block curves1 | head -n 4)" "$(tsv '0 2 1' '1 4 1' '-1 -6 1' '0 -8 1')"
    same "$(draw density -f gnuplot --published | block curves1 | head -n 1)" "$(tsv '0 1 1')"
}

@test "genes are in natural order, and --top keeps the most used" {
    same "$(draw usage -f gnuplot | grep '^Row\[' | cut -d '"' -f 2 | xargs)" 'IGHV1-2 IGHV1-18 IGHV3-7'
    same "$(draw usage -f gnuplot --top 2 | grep '^Row\[' | cut -d '"' -f 2 | xargs)" 'IGHV1-18 IGHV3-7'
}

@test "the genotype chart has carried alleles, and one tile for the undecided" {
    draw genotype -f gnuplot >script
    same "$(block marks1 <script | cut -f 1 | xargs)" '02 a ?'
    grep -qF 'Note[1] = "a = 04_G12T"' script
    grep -qx 'Row_count = 1' script
}

@test "the haplotype chart tells a duplication from an ambiguous call" {
    draw haplotype -f gnuplot >script
    same "$(block marks1 <script | cut -f 1 | xargs)" '02 04 × a ?'
    grep -qF 'Note[2] = "a = 01 or 03"' script
}

@test "distances fall in bins of 0.02" {
    same "$(draw distance -f gnuplot | block bars1 | awk '$2')" "$(tsv '0.01 1' '0.59 2')"
}

@test "a logo's stacks are as high as their information" {
    draw logo -f gnuplot >script
    for letter in A C G T; do block "${letter}1" <script; done |
        awk '{ at = int($1 + 0.5); if ($2 > top[at]) top[at] = $2 }
            END { printf "%.2f %.2f %.2f\n", top[1], top[2], top[3] }' >tops
    same "$(cat tops)" '2.00 1.00 0.00'
    tsv 'position A C G T' '1 -1 0 2 0' >signed
    refuses 1 'give --weights' repplot logo signed
    repplot logo --weights -f gnuplot signed | grep -x 'least = -1.0*e+00'
    tsv 'position A C G T weight_A weight_C weight_G weight_T' '1 1 0 0 0 -3 0 0 0' |
        repplot logo --weights -f gnuplot | grep -x 'least = -3.0*e+00'
}

@test "a position that comes twice in a panel is refused" {
    tsv 'allele position base mutability' 'a 1 A 0.1' 'a 2 A 0.1' 'b 1 C 0.2' >sites
    repplot mutability -f gnuplot sites | grep -x 'Panel_count = 2'
    cut -f 2- sites | refuses 1 'position 1 comes twice' repplot mutability
    refuses 1 'position 1 comes twice' draw logo "$BATS_FILE_TMPDIR/logo"
}

@test "the map has a key for names and a scale for measures" {
    need_program gnuplot
    same "$(draw map --colour class | texts | grep -cx '[xy]')" 2
    draw map --colour value | texts | grep -x value
}

@test "the filters' own output is drawn as it comes" {
    need_program gnuplot
    geneusage -b sample_id,c_call "$EXAMPLES/vaccination.tsv.gz" | repplot usage | texts | grep -x '+7d, IGHA'
    genocall "$EXAMPLES/ighv1.tsv.gz" | repplot genotype | texts | grep -x IGHV1-69
    haplocall "$EXAMPLES/ighv1.tsv.gz" | repplot haplotype | texts | grep -xF 'IGHJ6*02'
    clonediversity -b sample_id "$EXAMPLES/vaccination.tsv.gz" | repplot diversity | texts | grep -xF +7d
    clonediversity -b sample_id --abundance "$EXAMPLES/vaccination.tsv.gz" >ranks.tsv
    repplot abundance ranks.tsv | texts | grep -xF +7d
    repplot clones ranks.tsv | texts | grep -xF +7d
    cloneoverlap -b c_call "$EXAMPLES/vaccination.tsv.gz" | repplot overlap | texts | grep -x IGHG
    clonetree --min-size 10 "$EXAMPLES/vaccination.tsv.gz" >trees.tsv
    repplot tree --colour c_call trees.tsv | texts | grep -x IGHG
    selsites trees.tsv | repplot position | texts | grep -x CDR2
    germset --built-in -f fasta -l IGK,IGL -s V | ascname -f dendrogram | repplot dendrogram | texts >words
    grep -qxF 'IGKV1-5*01' words && grep -qxF 'IGLV2-14*01' words
}

@test "mistakes are named, and leave an earlier figure alone" {
    echo earlier >a.svg
    refuses 2 'choose from density' repplot pie
    refuses 2 '--colour is for interval' draw usage --colour s
    refuses 1 'pdfconv --grid' repplot density "$BATS_FILE_TMPDIR/interval" -o a.svg
    refuses 1 'comes twice in one group' draw usage "$BATS_FILE_TMPDIR/usage" -o a.svg
    printf 'gene\tfrequency\nIGHV1-2\tmuch\n' | refuses 1 'line 2' repplot usage -o a.svg
    { tsv 'gene frequency' && seq -f $'G%g\t0.1' 2001; } | refuses 1 'too many' repplot usage -o a.svg
    tsv 'isotype count' 'IGHG 2.122' | refuses 1 'whole number' repplot isotype -o a.svg
    mkdir bin && ln -s "$(command -v repplot)" bin
    refuses 1 'cannot run gnuplot' env PATH="$PWD/bin" repplot usage "$BATS_FILE_TMPDIR/usage" -o a.svg
    printf '#!/bin/sh\necho half; echo "no cairo" >&2; exit 1\n' >bin/gnuplot && chmod +x bin/gnuplot
    PATH=$PWD/bin:$PATH refuses 1 'gnuplot failed (no cairo)' draw usage -o a.svg
    same "$(cat a.svg)" earlier
}

@test "thresholds are drawn once each, and a frequency of 0 not at all" {
    same "$(draw threshold -f gnuplot | block marks1 | cut -f 1-4)" \
        "$(tsv '1 1 0.1 0.001' '2 1 0.2 0.001' '3 2 0.0001 0.001' '4 3 0.01 0.001' '5 3 0.01 0.001')"
    tsv 's locus allele frequency threshold in_genotype' 'x IGH A 0.5 0.1 T' 'y IGH A 0.5 0.1 T' 'z IGH A 0.5 0.2 T' |
        repplot threshold -f gnuplot | block marks1 | cut -f 4 >drawn
    same "$(xargs <drawn)" '0.1 NaN 0.2'
}

@test "too many panels are refused, unless --top picks some" {
    { tsv 's dist_nearest' && seq -f $'%g\t0.1' 201; } >many
    refuses 1 '201 groups are too many' repplot distance -b s many
    repplot distance -b s --top 3 -f gnuplot many | grep -x 'Panel_count = 3'
}

@test "D genes stay with their group" {
    tsv 's sequence_id relative_position' 'x D1 0.6' 'y D1 0.5' 'x D2 0.4' >genes
    same "$(repplot dposition -f gnuplot genes | block marks1 | cut -f 2 | xargs)" '0.4 0.6 0.5'
}

@test "no density curve reaches the regions' names" {
    need_program gnuplot
    { draw density -f gnuplot && echo 'print (1 - peak / GPVAL_Y_MAX) * panel_height / 2'; } >script
    holds "$(gnuplot script 2>&1 >/dev/null) >= 11"
}

@test "characters that XML forbids do not reach an SVG" {
    need_program gnuplot
    draw usage --title $'a\001b\357\277\277c\357\277\276' | texts | grep -x $'a b\357\277\275c\357\277\275'
}

@test "a tree has the largest clone first, and identical sequences of one colour as one node" {
    draw tree --colour class -f gnuplot >script
    grep -qF 'Panel[1] = "Clone 1: 4 sequences"' script
    same "$(block nodes1 <script | cut -f 1,3,5,6)" "$(tsv '3 0 0 1' '5 3 7 1' '4 3 1 2' '5 5 1 2')"
    draw tree --top 1 -f gnuplot | grep -x 'Panel_count = 1'
    grep -v 'T' "$BATS_FILE_TMPDIR/tree" | refuses 1 'does not lead back' repplot tree
}

@test "a tree adds up a cell's chains" {
    tsv 'clone_id locus sequence_id node_id parent_id inferred edge_mutations' '1 IGK k 1 ~ F 1' '1 IGH h 1 ~ F 2' >cell
    same "$(repplot tree -f gnuplot cell | block nodes1 | cut -f 1)" 3
}

@test "a huge tree shows its most abundant tips, and says so" {
    { tsv 'clone_id sequence_id parent_id inferred edge_mutations abundance' '1 root ~ T 1 0' &&
        seq 400 | awk -v OFS='\t' '{ print 1, $1, "root", "F", 1, $1 }'; } | repplot tree -f gnuplot >script
    grep -qF '150 of 400 tips' script
    same "$(block nodes1 <script | cut -f 5 | sort -n | sed -n '2p; $p' | xargs)" '251 400'
}

@test "reads are summed up as shares of isotypes, lengths and percentiles" {
    same "$(draw isotype -f gnuplot | block marks1 | cut -f 2-)" "$(tsv '1 0 25 NaN' '2 25 50 NaN' '3 75 25 4')"
    same "$(draw length -f gnuplot | block curves1 | cut -f 1,2 | head -n 5)" \
        "$(tsv '9 0' '10 75' '11 0' '12 25' '13 0')"
    same "$(draw mutation -f gnuplot | block marks1)" "$(tsv '1 1 1 5 10 15 19')"
}

@test "each pair of samples has one cell, and the largest clone is on top" {
    same "$(draw overlap -f gnuplot | block cells1 | sort)" "$(tsv '1 1 0.5 3' '1 2 0 0' '2 2 0.01 1')"
    same "$(draw clones -f gnuplot | block cells1 | cut -f 1-3)" "$(tsv '2 1 50' '1 2 10' '2 2 20')"
}

@test "curves have a colour each, then a panel each, then thin lines" {
    for case in '10 1 0' '30 30 0' '300 1 1'; do
        read -r groups panels crowded <<<"$case"
        { tsv 's q d' && seq -f $'%g\t0\t5' "$groups"; } | repplot diversity -f gnuplot >script
        same "$(grep -E '^(Panel_count|crowded) =' script | cut -d ' ' -f 3 | xargs)" "$panels $crowded"
    done
}

@test "a colour means one thing: no group has a region's, and an isotype keeps its own" {
    colours() { sed -n 's/^Key_colour\[.*\] = //p'; }
    draw interval -f gnuplot | colours >regions
    { tsv 's region sigma pooled_density' && seq -f $'%g\tcdr\t0\t1' 8; } | repplot density -f gnuplot | colours >groups
    same "$(sort -u regions groups | wc -l)" 10
    same "$(draw isotype -f gnuplot | colours | sed -n 2p)" "$(tsv isotype IGHG | repplot isotype -f gnuplot | colours)"
    tsv 'factor level region sigma pooled_density' 'c IGHA cdr 0 1' 'c IGHM cdr 0 1' | repplot density -f gnuplot >script
    same "$(colours <script | tac)" "$(tsv isotype IGHA IGHM | repplot isotype -f gnuplot | colours)"
}

@test "--colour sets trunks beside branches, with the regions side by side" {
    tsv 'branch region pooled_sigma pooled_ci_lower pooled_ci_upper' 'tip cdr 1 0 2' 'trunk cdr 2 1 3' \
        'trunk fwr 3 2 4' | repplot interval --colour branch -f gnuplot >script
    same "$(block marks1 <script | cut -f 1-3,6)" "$(tsv '1 1 2 1' '1 2 1 1' '1 1 3 2')"
}

@test "tall figures are named at both ends, and one outlier does not set the scale of usage" {
    need_program gnuplot
    { tsv 's gene frequency' 'x big 0.6' && seq -f $'x\tG%g\t0.01' 40; } | repplot usage --unit clones | texts >words
    same "$(grep -cx x words)" 2
    grep -qx '≥1' words
    grep -qxF 'Usage (% of clones)' words
    { tsv 'sample isotype' && seq -f $'%g\tIGHG' 30; } | repplot isotype | texts >words
    same "$(grep -cxF 'Share (%)' words)" 2
}

@test "an allele that the reads cannot tell from another gene's is drawn as ambiguous" {
    tsv 'gene anchor_allele alleles state ambiguous' 'G J*02 G*01 present T' 'G J*03 G*02 present F' >phased
    same "$(repplot haplotype -f gnuplot phased | block marks1 | cut -f 1,6)" "$(tsv '01 1' '02 0')"
    tsv 'gene allele in_genotype identical_to' 'G G*01 T H*01' 'G G*02 T ~' >carried
    same "$(repplot genotype -f gnuplot carried | block marks1 | cut -f 1,6)" "$(tsv '01 1' '02 0')"
}

@test "a vague interval does not set the axis, unless all are vague" {
    tsv 's region pooled_sigma pooled_ci_lower pooled_ci_upper' 'naive cdr 1 -3 5' 'memory cdr 0.5 0.25 1' >wide
    repplot interval -f gnuplot wide | grep -x 'most = 1.0*e+00'
    head -n 2 wide | repplot interval -f gnuplot | grep -x 'most = 5.0*e+00'
}

@test "significant codons are filled dots, and the others open" {
    need_program gnuplot
    draw position >figure.svg
    same "$(grep -c "gpPt6.*rgb(213,  94,   0)" figure.svg) $(grep -c "gpPt6.*rgb(  0, 114, 178)" figure.svg)" '1 0'
}

@test "a long rank curve is thinned, and one with gaps keeps every point" {
    { tsv 'rank p' && seq -f $'%g\t0.0001' 9999; } | repplot abundance -f gnuplot | block curves1 >points
    holds "$(wc -l <points) < 300 && $(tail -n 1 points | cut -f 1) == 9999"
    tsv 'rank p' '1 0.5' '2 0.01' '733 0.01' '734 0.001' '9999 0.001' | repplot abundance -f gnuplot >script
    same "$(block curves1 <script | cut -f 1 | xargs)" '1 2 733 734 9999'
}

@test "chimeras and inferred ancestors are not counted" {
    tsv 'isotype v_identity chimeric inferred' 'IGHM 1 F F' 'IGHG 0.9 F F' >reads.tsv
    { cat reads.tsv && tsv 'IGHA 0.5 T F' 'IGHM 0.7 F T'; } >all.tsv
    for kind in mutation isotype; do
        same "$(repplot -q $kind -f gnuplot all.tsv)" "$(repplot -q $kind -f gnuplot reads.tsv)"
    done
}

@test "NA for a bound is as an empty cell, and not 0" {
    tsv 'q d d_lower d_upper note' '0 8 NA NA ~' '1 5 4 6 x' >na.tsv
    same "$(repplot diversity -f gnuplot na.tsv)" "$(sed s/NA//g na.tsv | repplot diversity -f gnuplot)"
}
