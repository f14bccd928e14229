load helpers

ONE=AGGATATTGTAGTAGTACCAGCTGCTATGCC
TWO=AGGATATTGTAGTAGTACCAGCTGCTATACC
OTHER=GTATTACGATTTTTGGAGTGGTTATTATACC
TWIN=TGACTACAGTAACTAC

assign() {
    printf '>%s\n%s\n' 'IGHD2-2*01' $ONE 'IGHD2-2*02' $TWO 'IGHD3-3*01' $OTHER \
        'IGHD4-4*01' $TWIN 'IGHD4-11*01' $TWIN >genes.fasta
    dassign -g genes.fasta "$@" | columns d_call | paste -sd' '
}

@test "the gene comes first, and the allele where the CDR3 tells" {
    same "$(tsv junction "CCC${ONE:5:12}GGG" "CCC${ONE:15}" "CCC${TWO:15}" | assign)" \
        'IGHD2-2 IGHD2-2*01 IGHD2-2*02'
}

@test "it takes 8 bases, longer than any of another gene" {
    same "$(tsv junction "GG${OTHER:6:7}CC" "GG${OTHER:6:8}CC" "${OTHER:6:9}CCCC${ONE:8:9}" \
        "${OTHER:6:10}CCCC${ONE:8:9}" "${OTHER:6:4}N${OTHER:10:4}" | assign)" \
        ' IGHD3-3*01  IGHD3-3*01 '
}

@test "amino acids are named as a cause" {
    tsv cdr3 CARDYYGMDVW | dassign 2>&1 >/dev/null | grep -q '1 row.*amino acids'
}

@test "genes with one sequence are one" {
    same "$(tsv junction "CC${TWIN}CC" | assign)" 'IGHD4-11*01,IGHD4-4*01'
}

@test "inferred sequences one base apart are alleles of one gene" {
    tsv 'sequence_id sequence' "D1 $ONE" "D2 $OTHER" "D3 ${TWO:1}" >inferred.tsv
    tsv junction "CCC${ONE:5:12}GGG" "CCC${ONE:15}" "CCC${TWO:15}" "$OTHER" >in.tsv
    same "$(dassign -g inferred.tsv in.tsv | columns d_call,d_gene | xargs)" \
        'D1,D3 D1,D3 D1 D1,D3 D3 D1,D3 D2 D2'
}

@test "geneusage counts decoys for their gene, and announces them among alleles" {
    printf '>%s\n%s\n' 'IGHD2-2*01' $ONE 'IGHD2-2*02' $TWO >genes.fasta
    tsv junction "${ONE:15:13}CCC" "${ONE:15:13}TCC" "${ONE:15}" | dassign -g genes.fasta --decoys >calls.tsv
    same "$(geneusage -s D calls.tsv 2>&1 | columns gene,count | xargs)" 'IGHD2-2 3'
    same "$(geneusage -s D -l allele calls.tsv 2>err | columns allele | xargs)" \
        'IGHD2-2*01 IGHD2-2*decoy_29C IGHD2-2*decoy_29T'
    grep -q '2 rows are decoys' err
}

@test "decoys take the mutations that no allele has" {
    tsv junction "${ONE:15:13}CCC" "${ONE:15:13}TCC" "${ONE:15}" >in.tsv
    same "$(assign in.tsv)" 'IGHD2-2 IGHD2-2 IGHD2-2*01'
    same "$(assign --decoys in.tsv)" 'IGHD2-2*decoy_29C IGHD2-2*decoy_29T IGHD2-2*01'
}

@test "a decoy may differ from every allele at two sites" {
    tsv 'sequence_id sequence' "IGHD2-2*01 $ONE" "IGHD2-2*02 ${TWO:0:20}A${TWO:21}" >two.tsv
    same "$(tsv junction "${ONE:8:12}T${ONE:21:7}CCC" | dassign --decoys -g two.tsv | columns d_call)" \
        'IGHD2-2*decoy_21T_29C'
}

@test "a row is traced within its locus; inferred genes serve any that has a D" {
    tsv 'locus junction' "IGH $OTHER" "TRB $OTHER" "IGK $OTHER" >in.tsv
    same "$(assign in.tsv)" 'IGHD3-3*01  '
    tsv 'sequence_id sequence' "D1 $OTHER" >inferred.tsv
    same "$(dassign -g inferred.tsv in.tsv | columns d_call | paste -sd,)" 'D1,D1,'
}

@test "with the built-in set, a junction's ends tell its locus" {
    local both=GGGACTAGCGGGAGGGCC${OTHER:6:12}
    same "$(tsv junction "TGT${both}TTC" "TGT${both}TGG" "$both" | dassign | columns d_gene | xargs)" \
        'TRBD2 IGHD3-3 TRBD2'
}

@test "genes agree with the definition, worked out in awk" {
    germset --built-in -q -l IGH -s D -f fasta | airrcat | columns sequence_id,sequence |
        awk '!seen[$2]++ { print "D" NR "*01\t" $2 }' >genes
    vdjsim -n 400 --mutation 0.05 | dassign -g <(tsv 'sequence_id sequence' && cat genes) |
        columns junction,d_call >called
    awk -F '\t' 'NR == FNR {
            for (k = 8; k <= length($2); k++) for (i = 1; i + k - 1 <= length($2); i++) {
                kmer = substr($2, i, k)
                shared = (kmer in owner) && owner[kmer] != $1
                owner[kmer] = shared ? "-" : $1
            }
            next
        } {
            gene = ""
            for (k = 40; k >= 8 && gene == ""; k--) for (i = 1; i + k - 1 <= length($1); i++) {
                kmer = substr($1, i, k)
                if ((kmer in owner) && owner[kmer] != "-")
                    gene = gene == "" || gene == owner[kmer] ? owner[kmer] : "-"
            }
            print $1 "\t" (gene == "-" ? "" : gene)
        }' genes called | cmp - called
    holds "$(cut -f2 called | grep -c .) > 200"
}

@test "bases that the alignment masks trace nothing" {
    v=$(printf 'A%.0s' {1..309})
    same "$(tsv 'junction sequence_alignment' "CC$ONE ${v}CC$ONE" "CC$ONE ${v}CC${ONE:0:28}NNN" \
        "CC$ONE ${v}CC${ONE//?/N}" | assign)" 'IGHD2-2*01 IGHD2-2 '
}
