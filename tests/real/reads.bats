# shellcheck disable=SC2016 # awk programs
load ../helpers
load ../reads

RAW=$SHARED/data/raw

# from_files MERGED ANNOTATED 'LAYOUT' PAIRMERGE-ARGUMENT...: at least MERGED pairs merge, the layout
# matches, and at least ANNOTATED molecules get a junction.
from_files() {
    need_shared
    pairmerge -q --report merge.tsv "${@:4}" | readtrim -q --report report.tsv | umiconsensus -q | vdjalign -q >rep.tsv
    reported layout | tee /dev/stderr | grep -qxE "$3"
    holds "$(reported merged merge.tsv) >= $1 && $(columns junction rep.tsv | grep -c .) >= $2"
}

# The merged pairs to reach are vsearch 2.22's, with 30 differences and staggered pairs allowed.

@test "multiplex PCR with the UMI in the index read" {
    need_shared
    for mate in R1 R2 I1; do cat "$RAW"/nfcore/*_$mate.fastq.gz >$mate.fq.gz; done
    from_files 15482 16000 'strand=reverse v=[A-Z0-9+/]+ c=[A-Z/]+ index=X6,U8' R1.fq.gz R2.fq.gz --index I1.fq.gz
    # No molecule keeps the first 15 bases of one of the library's primers.
    grep -hv '>' "$RAW"/nfcore/?_primers.fasta | awk "$BASES"'NF { print s = substr($1, 1, 15); print turn(s) }' >starts
    holds "$(by_name 'v("junction") != "" { print v("sequence") }' rep.tsv | grep -cFf starts) < 50"
}

@test "each V primer of the library's file is learned, and none runs far into the gene" {
    need_shared
    for sample in "$RAW"/nfcore/Sample{1_dn,3_n}; do
        pairmerge -q "$sample"_R[12].fastq.gz --index "$sample"_I1.fastq.gz | readtrim -q --report report.tsv >/dev/null
        reported layout | grep -oE 'v=[A-Z0-9+/]+' | tr '=/' '\n' >learned
        # Four end where the gene begins to match. VH4's last two bases lie over the gene, and are in doubt.
        same "$(sed 's/+.*//' learned | grep -cxFf "$RAW"/nfcore/V_primers.fasta) $(grep -cE '[A-Z]{31}' learned)" '4 0'
        grep -qxE 'CTAGGGTCGCGAGTACGTGAACTAG?\+[2-9]' learned
    done
}

@test "5' RACE without a UMI" {
    from_files 8221 8300 'strand=forward v=X4,AACCACTAAAGCAGTGGTATCAACGCAGAGTACATGGG' "$RAW"/sonar/*
}

@test "leader primers, and 20 random bases before the constant primer" {
    from_files 378 290 'strand=reverse v=[A-Z/]+ c=U20,(X0-1,)?SGATGGGCCCTTGGTGG[A-Z0-9+/]*' "$RAW"/abstar/*
}

@test "5' RACE of another species" {
    from_files 2344 1800 'strand=forward v=U12,GGG c=GTGGTTTTGGTGTCTTGG[A-Z]*/GTCTTCGCTGTGGTGC[A-Z]*' "$RAW"/presto413/*
}

@test "published primer files are read, and found where their primers are" {
    need_shared
    pairmerge -q "$RAW"/abstar/* >merged.tsv
    for file in "$RAW"/primers/*; do
        readtrim -q --primers "$file" --layout c=primers --report report.tsv merged.tsv >/dev/null
        same "$(reported layout | tr / '\n' | wc -l)" "$(grep -c '>' "$file")"
    done
    readtrim -q --primers "$RAW"/primers/AbSeq_Human_IG_InternalCRegion.fasta merged.tsv | vdjalign -q |
        by_name 'v("junction") != "" { all++; igg += v("c_primer") == "Human-IGHG-InternalC" } END { exit igg < 0.9 * all }'
}

@test "a pool of V primers, and J primers, are found in merged reads" {
    need_shared
    readtrim -q --report report.tsv "$SHARED"/data/annotation/real_human_igh_miseq.fastq.gz | vdjalign -q >rep.tsv
    reported layout | grep -qE 'v=[A-Z]+GCAGCTGGTG.* c=\+2[0-9]'
    holds "$(columns sequence_alignment rep.tsv | grep -c '^[.N]\{23\}') > 380"
}

@test "clean reads are not changed, whole or cut to V and J" {
    need_shared
    for file in "$SHARED"/data/annotation/{,more/}*.fast* "$SHARED"/data/cells/*.fasta.gz "$SHARED"/data/dgenes/macaque_igh.fa.gz; do
        [[ $file != */real_human_igh_miseq.fastq.gz ]] || continue
        readtrim -q --report report.tsv "$file" >/dev/null
        same "$file $(reported layout)" "$file none"
    done
    for file in "$SHARED"/data/annotation/*memory_10x.fasta.gz "$SHARED"/data/cells/mouse_balbc.fasta.gz; do
        vdjalign -q "$file" | airrcat -c sequence_alignment | sed '1s/.*/sequence/; s/[.-]//g' | readtrim -q --report report.tsv >/dev/null
        same "$file $(reported layout)" "$file none"
    done
}
