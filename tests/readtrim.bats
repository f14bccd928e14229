# shellcheck disable=SC2016 # awk programs
load helpers
load reads

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    vdjsim -n 600 --mutation 0.05 >mutated.tsv
    vdjsim -n 600 >naive.tsv
}

# library CELLS 'AWK': writes reads.fq. The program makes `read` of `cell` (V to J), `utr` (by gene,
# with the leader), `family`, `umi` (12 bases) and `constant` (one of three, with 30 bases).
library() {
    by_name "$BASES"'{
        cell = v("sequence"); gene = v("v_call"); family = substr(gene, 5, 1); umi = random(12)
        if (!(gene in utrs)) utrs[gene] = random(80 + int(rand() * 40))
        if (!(NR % 3 in constants)) constants[NR % 3] = random(30)
        utr = utrs[gene]; constant = constants[NR % 3]
        for (copy = 0; copy < '"${COPIES:-1}"'; copy++) { '"$2"'; print "@" v("sequence_id") "\n" read "\n+\n" run("'"${QUALITY:-<}"'", length(read)); print umi, cell >"truth" }
    }' "$BATS_FILE_TMPDIR/$1.tsv" >reads.fq
}

# learns 'PATTERN' [OPTION...]: the layout of reads.fq matches, and given as --layout cuts the same.
learns() {
    readtrim -q --report report.tsv "${@:2}" reads.fq >trimmed.tsv
    reported layout | tee /dev/stderr | grep -qxE "$1"
    readtrim --layout "$(reported layout)" reads.fq | cmp - trimmed.tsv
}

# keeps FROM: every read has its UMI, and its cell's bases from that one on.
keeps() {
    columns umi,sequence trimmed.tsv | paste - truth | awk -F '\t' "\$1 != \$3 || !index(\$2, substr(\$4, $1)) { print; exit 1 }"
}

# doubts UP_TO: no read has a quality for any of its cell's bases up to that one, and all do 8 further.
doubts() {
    columns sequence,quality trimmed.tsv | paste - truth | awk -F '\t' -v last="$1" '
        { at = index($1, substr($4, last + 1)) }
        substr($2, 1, at - 1) !~ /^!*$/ || substr($2, at + 8, 200) ~ /!/ { print; exit 1 }'
}

@test "simulated libraries: the UMI, the primers and the strand" {
    vdjsim -n 400 --copies 2 --mutation 0.05 --foreign 0.1 --r1 1.fq --r2 2.fq --index i.fq --umi 8 >truth.tsv
    pairmerge 1.fq 2.fq --index i.fq | readtrim -q --report report.tsv >trimmed.tsv
    reported layout | grep -qxE 'strand=reverse v=([A-Z]{17,22}\+[2-9]/?)+ c=([A-Z]{18,20}/?)+ index=X6,U8'
    same "$(columns fail_reason trimmed.tsv | grep -c .)" "$(columns antibody truth.tsv | grep -c F)"
    same "$(head -n 1 trimmed.tsv)" "$(tsv 'sequence_id sequence quality fail_reason umi c_primer')"
    readtrim -q trimmed.tsv | cmp - trimmed.tsv
}

@test "a staggered switch oligo after the UMI" {
    library mutated 'read = umi substr("GATC", 1 + int(rand() * 5)) "TACGGG" utr cell constant'
    learns 'strand=forward v=U12,X0-4,TACGGG c=[A-Z/]+'
    keeps 1
}

@test "a stagger before the UMI, which differs between copies" {
    for copies in 1 2; do
        COPIES=$copies library naive 'read = substr("GATC", 1 + int(rand() * 5)) umi "TACGGG" utr cell constant'
        learns 'strand=forward v=X0-4,U12,TACGGG c=[A-Z/]+'
        keeps 1
    done
    COPIES=2 library naive 'read = umi random(int(rand() * 4)) "TACGGG" utr cell constant'
    learns 'strand=forward v=U12,X0-3,TACGGG c=[A-Z/]+'
}

@test "what follows a switch oligo is the transcript, however short its UTR" {
    library mutated 'read = umi "CAGAGTACATGGG" substr(utr, 1, length(utr) - 72) cell constant'
    learns 'strand=forward v=U12,CAGAGTACATGGG c=[A-Z/]+'
    keeps 1
}

@test "a read whose primers are both rare is kept, and a foreign one is not" {
    library naive 'read = NR % 200 ? "GATTACAGATTACAGGCC" cell constant turn(umi) : turn(random(18) cell random(42))
                   if (NR % 200 == 100) read = random(400)'
    learns 'strand=forward v=GATTACAGATTACAGGCC c=U12,[A-Z/]+'
    same "$(reported rows_in) $(reported rows_out)" '600 597'
    same "$(columns sequence trimmed.tsv | paste - truth | awk 'index($1, $3) == 1' | wc -l)" 597
    readtrim -q --report report.tsv --layout 'v=CCCCCCCCCCCCCCCC c=CCCCCCCCCCCCCCCC' reads.fq >/dev/null
    reported layout_misfit | grep -q 'most reads'
}

@test "V primers are found among a few clones, and a hint of them is reported" {
    vdjsim -n 500 --clone-size 10 --mutation 0.03 >"$BATS_FILE_TMPDIR/clones.tsv"
    primed='if (!(family in primers)) primers[family] = substr(v("germline_alignment"), 1, 22)
            read = primers[family] substr(cell, 23)'
    library clones "$primed constant turn(umi)"
    learns 'strand=forward v=[A-Z0-9+/]+ c=U12,[A-Z/]+'
    keeps 23
    doubts 22
    library clones "$primed"
    readtrim reads.fq 2>&1 >/dev/null | grep 'cannot tell whether'
}

@test "outside the genes a primer ends where they begin, or else at 18 bases, and a UTR stays" {
    library naive 'read = umi "ATGGACTGGGTCCTCTTCTT" cell constant'
    learns 'strand=forward v=U12,ATGGACTGGGTCCTCTTCTT c=([A-Z]{30}/?){3}'
    library naive 'read = umi "CAGTGGTATCAACGCAGAGT" substr(utr, 1, 80) cell "GATTACAGAT" constant'
    learns 'strand=forward v=U12,CAGTGGTATCAACGCAGAGT c=([A-Z]{18}/?){3}'
}

@test "a few reads with a primer do not make a library" {
    library mutated 'read = NR % 3 ? substr(cell, 1 + int(rand() * 200)) : "GATTACAGATTACAGGCCTA" substr(cell, 21)'
    learns none
}

@test "a stagger, an adapter, and a UMI with fixed bases in it" {
    library naive 'read = random(int(rand() * 4)) "CAGTGGTATCAACGCAGAGT" substr(umi, 1, 6) "T" substr(umi, 7) "TCTTGGG" utr cell'
    learns 'strand=forward v=X0-3,CAGTGGTATCAACGCAGAGT,U6,X1,U6,TCTTGGG'
    keeps 1
}

@test "a switch oligo ends at its Gs, even where one gene has all the reads" {
    library naive 'read = umi "GGG" utrs[first = first ? first : gene] cell'
    learns 'strand=forward v=U12,GGG'
    library naive 'read = umi "GGG" utr cell' # too short to line the reads up on
    learns 'strand=forward v=U12,GGG'
}

@test "degenerate V primers on both strands" {
    library mutated 'read = (rand() < 0.5 ? "C" : "G") "AGGTGCAGCTGGTG" (rand() < 0.5 ? "C" : "G") "AGTCTG" substr(cell, 23) constant turn(umi)
                     if (rand() < 0.5) read = turn(read)'
    learns 'strand=either v=SAGGTGCAGCTGGTGSAGTC(TG?)?\+[0-9] c=U12,[A-Z/]+'
    keeps 23
}

@test "a pool of primers, each of which anneals to any gene, is found without a UMI" {
    library mutated 'primer = NR % 5 ? change("GAGGTGCAGCTGGTGGAGTCTGG", 4 * (NR % 5)) : "GAGGTGCAGCTGGTGGAGTCTGG"
                     read = primer substr(cell, 24); umi = ""; if (family != 3) next'
    learns 'strand=forward v=[A-Z0-9+/]+'
    keeps 24
    doubts 23
}

@test "cold spots that follow a primer, and happen not to mutate, are not cut with it" {
    vdjsim -n 1200 --mutation 0.05 >"$BATS_FILE_TMPDIR/more.tsv"
    library more 'read = umi "CAGGTGCAGCTGGTGCAGTC" "TGGG" substr(cell, 25); if (family != 1) next'
    learns 'strand=forward v=U12,[A-Z]{18,20}\+[0-9]'
}

@test "a primer's errors of synthesis are no mutations" {
    vdjsim -n 2000 --mutation 0.01 >"$BATS_FILE_TMPDIR/young.tsv"
    QUALITY=I library young 'if (!(family in primers)) primers[family] = substr(v("germline_alignment"), 1, 22)
        read = primers[family]; if (rand() < 0.1) read = change(read, 1 + int(rand() * 22))
        read = read substr(cell, 23) constant turn(umi)'
    learns 'strand=forward v=([A-Z]+\+[0-9]/?)+ c=U12,[A-Z/]+'
}

@test "a start that under four reads share is no primer" {
    library naive 'read = umi (NR % 200 ? "GATTACAGATTACAGGCC" : "CCATGGTATGCTTAGCAT") cell'
    learns 'strand=forward v=U12,GATTACAGATTACAGGCC'
}

@test "doubt about a J primer stops short of the junction" {
    library naive 'read = "GATTACAGATTACAGGCC" substr(cell, 1, length(cell) - 31) "GGCCAGGGAACCCTGGTCAC" turn(umi)'
    learns 'strand=forward v=[A-Z]+ c=U12,[A-Z]{18}\+2'
}

@test "a cycle that failed makes no degenerate base" {
    library naive 'read = umi put("GATTACAGATTACAGGCC", 9, NR % 2 ? "A" : "G") cell'
    sed -i -E '8~8s/./#/21' reads.fq
    learns 'strand=forward v=U12,GATTACAGGTTACAGGCC'
}

@test "pairs as sequenced that begin at set places have primers, even without a UMI or mutations" {
    vdjsim -n 300 --umi 0 --copies 1 --r1 1.fq --r2 2.fq >/dev/null
    pairmerge 1.fq 2.fq >reads.fq
    learns 'strand=reverse v=[A-Z0-9+/]+ c=[A-Z/]+'
}

@test "another species' genes do not speak against a primer" {
    vdjsim -g mouse -n 600 --mutation 0.01 >"$BATS_FILE_TMPDIR/mouse.tsv"
    library mouse 'read = "GAGGTCCAGCTGCAGCAGTCTG" substr(cell, 23) constant turn(umi)'
    learns 'strand=forward v=GAGGTCCAGCTGCAGCAG[A-Z0-9+]+ c=U12,[A-Z/]+'
}

@test "doubtful bases have no quality, even in a molecule, and are cut where there are no qualities" {
    middle=ACGTTGCAAGGCTTACGATCGGATATCCAGTCCATGA
    tsv 'sequence quality' "AACCGATTACA${middle}TTTTGGGG "{,,,,,}"$(printf 'I%.0s' {1..56})" >reads.tsv
    layout='v=U4,GATTACA+3/GGGGGGG c=CCCCAAAA+2'
    same "$(readtrim -q --layout "$layout" reads.tsv | umiconsensus | columns sequence,quality)" \
        "$(tsv "$middle !!!$(printf 'I%.0s' {1..32})!!")"
    same "$(cut -f1 reads.tsv | readtrim -q --layout "$layout" | columns sequence | uniq)" "${middle:3:32}"
}

@test "random bases that are too few, or that copies do not share, are no UMI" {
    library naive 'read = random(4) "AAGCAGTGGTATCAACGCAGAGTACATGGG" utr cell'
    learns 'strand=forward v=X4,AAGCAGTGGTATCAACGCAGAGTACATGGG'
    library naive 'read = umi "ACATGGG" utr cell constant random(4)'
    learns 'strand=forward v=U12,ACATGGG c=X4,[A-Z/]+'
    COPIES=2 library naive 'read = umi "ACATGGG" utr cell constant random(8)'
    learns 'strand=forward v=U12,ACATGGG c=X8,[A-Z/]+'
    COPIES=2 library naive 'read = substr(umi, 1, 6) "ACATGGG" utr cell constant turn(substr(umi, 7))'
    learns 'strand=forward v=U6,ACATGGG c=U6,[A-Z/]+'
    keeps 1
}

@test "clean reads are not changed, however they begin and end" {
    for cells in naive mutated; do
        for shape in cell 'turn(cell)' 'utr cell constant' 'substr(cell, 40)' 'v("junction")' \
            'substr(cell, 1 + int(rand() * 200))' 'random(20 + int(rand() * 60)) cell random(int(rand() * 60))'; do
            library $cells "read = $shape"
            learns none
            same "$(columns sequence trimmed.tsv)" "$(sed -n 2~4p reads.fq)"
        done
    done
    airrcat -c sequence_alignment "$EXAMPLES/vaccination.tsv.gz" | sed '1s/.*/sequence/; s/\.//g' >reads.fq
    learns none
}

@test "a gene's start is no primer even behind a UMI, and the doubt is reported" {
    for cells in naive mutated; do
        library $cells 'read = umi cell'
        learns 'strand=forward v=U12'
        reported v_primers_unknown | grep -q 'give --primers'
    done
    # In one family of unmutated genes, nothing speaks against a primer either.
    library naive 'read = umi cell; if (family != 4) next'
    learns 'strand=forward v=U12,\+2[4-9]'
    keeps 1
    doubts 24
}

@test "sixty reads show a whole UMI, and no other random bases" {
    library mutated 'read = umi "ACATGGG" utr cell; if (NR > 60) exit'
    learns 'strand=forward v=U12,ACATGGG'
    library mutated 'read = (NR % 2 ? "GATTACAG" random(1) "ATTACAGGCC" : "CCATGGTA" random(1) "GCTTAGCATG") cell turn(umi)'
    learns 'strand=forward v=([A-Z]{8}N[A-Z]{10}[0-9+]*/?){2} c=U12'
}

@test "too few reads to tell" {
    vdjsim -n 10 --r1 1.fq --r2 2.fq >/dev/null
    pairmerge 1.fq 2.fq | readtrim -q --report report.tsv >/dev/null
    reported layout_unknown | grep -q 'from 10 different'
}

@test "primer files make the cut exact, on either strand and as users write them" {
    vdjsim -n 300 --copies 1 --quality 37 --pcr-errors 0 --r1 1.fq --r2 2.fq --r1-primers c.fa --r2-primers v.fa >truth.tsv
    pairmerge 1.fq 2.fq >reads.fq
    awk "$BASES"'/>/ { print $0 " primer\r"; next } { print tolower(turn($0)) "\r" }' c.fa >turned.fa
    printf '>other\nACGTACGTTTGACCAGTAGACA\n' >other.fa
    learns 'strand=reverse v=V1:.* c=U12,C1_primer:.*' --primers v.fa --primers turned.fa --primers other.fa
    reported primers_not_found | grep -q other.fa
    holds "$(paste <(columns sequence trimmed.tsv) <(columns insert truth.tsv) | awk 'length($1) == length($2)' | wc -l) == 300"
    readtrim --primers <(cat v.fa turned.fa c.fa) --layout 'STRAND=reverse  v=primers c=u12,primers' reads.fq |
        columns sequence | cmp - <(columns sequence trimmed.tsv)
}

@test "a primer file may have the UMI's Ns" {
    library naive 'read = umi "GATTACAGATTACAGGCC" cell'
    printf '>P\nNNNNNNNNNNNNGATTACAGATTACAGGCC\n' >primer.fa
    learns 'strand=forward v=U12,P:GATTACAGATTACAGGCC' --primers primer.fa
    keeps 1
}

@test "a file's primers are found far into the reads, and those that it lacks are learned" {
    library naive 'read = cell "GATTACAGATTACAGGCC" constant'
    printf '>P\nGATTACAGATTACAGGCC\n' >primer.fa
    learns 'strand=forward c=X30,P:GGCCTGTAATCTGTAATC' --primers primer.fa
    library naive 'read = umi (NR % 2 ? "GATTACAGATTACAGGCC" : "CCATGGTATGCTTAGCAT") cell'
    learns 'strand=forward v=U12,P:GATTACAGATTACAGGCC/CCATGGTATGCTTAGCAT' --primers primer.fa
}

@test "a short oligo of a file counts only where nearly all reads begin with it" {
    library naive 'read = umi "TACGGG" utr cell constant'
    printf '>switch\nTACGGG\n' >switch.fa
    learns 'strand=forward v=U12,switch:TACGGG c=[A-Z/]+' --primers switch.fa
    library naive 'read = (NR % 3 ? "" : "TACGGG") cell'
    learns none --primers switch.fa
    library naive 'read = substr(utr, 1, 30) "TACGGG" cell'
    learns none --primers switch.fa
}

@test "a stated layout: mismatches, a slip, a missing primer and a failed row" {
    middle=ACGTTGCAAGGCTTACGATCGGATATCCAGTCCATGA
    tsv 'sequence_id sequence fail_reason' "exact AACCGATTACAGATTACAG${middle}TTTTGGGG ~" \
        "mismatch AACCGATTACTGATTACAG${middle}TTTTGGGG ~" "slip AACGATTACAGATTACAG${middle}TTTTGGGG ~" \
        "one_end AACCTTTTTTTTTTTTTTT${middle}TTTTGGGG ~" "neither $middle$middle ~" \
        "dimer AACCGATTACAGATTACAGTTTTGGGG ~" 'failed ACGT earlier' >reads.tsv
    same "$(readtrim -q --report report.tsv --layout 'v=U4,GATTACAGATTACAG c=IGHM:CCCCAAAA' reads.tsv | columns sequence,umi,c_primer,fail_reason | tr '\t' ,)" \
        "$(printf '%s\n' "$middle,AACC,IGHM,"{,} "$middle,AACG,IGHM," "$middle,AACC,IGHM," "$middle$middle,,,none of the library's primers, and no junction" \
            'AACCGATTACAGATTACAGTTTTGGGG,,,hardly a base between the primers' ACGT,,,earlier)"
    same "$(reported rows_in) $(reported rows_out)" '6 4'
}

@test "bad layouts and primer files are refused" {
    for case in 'v=U12,Z|IUPAC' 'v=U12,X0-3|ends with a range' 'v=U8-12,ACGT|not a rising' 'v=X0-2,U8,X0-2,ACGT|not a rising' 'w=U12|should be strand=' \
        'strand=up|forward, reverse or either' 'v=U200,X200|over the limit' 'c=primers|give that too' ' |is empty' \
        'v=ACGT+|needs a number' 'v=U4 v=U4|twice' 'strand=either v=U12|to tell the strand'; do
        refuses 2 "${case#*|}" readtrim --layout "${case%|*}" "$BATS_FILE_TMPDIR/naive.tsv"
    done
    refuses 1 'with --index' readtrim --layout index=U8 "$BATS_FILE_TMPDIR/naive.tsv"
    refuses 1 'is this the primer file' readtrim --primers "$BATS_FILE_TMPDIR/naive.tsv" "$BATS_FILE_TMPDIR/naive.tsv"
}
