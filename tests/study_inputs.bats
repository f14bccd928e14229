# What the study makes of users' settings, sheets and files. These runs stop at an early target.
# shellcheck disable=SC2016 # awk programs expand their own variables
load helpers
load study

sheet() {
    printf '%s\n' "$@" >s.csv
}

# The study's samples as SUBJECT.SAMPLE, each with its files.
planned() {
    study "$@" results/work/provenance.tsv
    local id
    sed -n 's/^SAMPLES +=//p' results/work/plan.mk | xargs -n 1 | while read -r id; do
        echo "$id $(sed -n 's/^inputs+=(\(.*\))/\1/p' "results/work/samples/$id/names" |
            sed "s,[^' ]*/,,g" | xargs)"
    done | sed 's/  */ /g; s/ $//'
}

factors() {
    study SHEET=s.csv "$@" results/work/provenance.tsv 2>said
    tail -q -n +2 results/work/subjects/*/levels.tsv | cut -f 2 | sort -u | paste -s -d ,
    rm -r results
}

# fastq FILE NAME [BASES]: one read.
fastq() {
    local bases=${3:-$(cksum <<<"$1" | sed 's/ //; y/0123456789/ACGTACGTAC/; s/.*/&&&&/')}
    printf '@%s\n%s\n+\n%s\n' "$2" "$bases" "${bases//?/I}" >"$1"
}

# cells PREFIX SEED: Cell Ranger's two files for 30 cells, whose barcodes do not depend on the seed.
cells() {
    for locus in IGH IGK; do
        vdjsim -q --subject 1 --seed "$2" -n 30 -l $locus --mutation 0.08 |
            airrcat --no-header -c sequence,locus,v_call,j_call,junction
    done | awk -F '\t' -v OFS=, -v fasta="$1filtered_contig.fasta" '
        BEGIN { print "barcode,is_cell,contig_id,chain,v_gene,j_gene,c_gene,productive,cdr3_nt,reads,umis" }
        {
            barcode = "AAACCTGTCACTG"
            for (i = 0; i < 3; i++)
                barcode = barcode substr("ACGT", int(NR % 30 / 4 ^ i) % 4 + 1, 1)
            gsub(/,[^\t]*/, "")
            contig = barcode "-1_contig_" (NR <= 30 ? 1 : 2)
            print ">" contig "\n" $1 >fasta
            print barcode "-1", "True", contig, $2, $3, $4, NR <= 30 ? "IGHG1" : "IGKC", "True", $5, 900, 7
        }' >"$1filtered_contig_annotations.csv"
}

@test "a sheet that cannot be used is refused with the reason, and nothing is written" {
    fastq a.fq a && fastq b.fq b
    refused() {
        sheet "${@:2}"
        refuses 2 "$1" study SHEET=s.csv
        [[ $(<refused.err) == 'igsieve-study: s.csv: '* && $(wc -l <refused.err) == 1 ]]
    }
    refused 'no column subject' file,sample a.fq,a
    refused 'lists no file' file,sample,subject
    refused 'row 1: the subject is empty' file,sample,subject a.fq,a,
    refused 'cannot read the file ./gone.fq' file,sample,subject gone.fq,a,A
    refused 'listed twice' file,sample,subject a.fq,a,A ./a.fq,b,A
    refused 'formula' file,sample,subject 'a.fq,=1+1,A'
    refused 'starts with a quote' file,sample,subject 'a.fq,"""a""",A'
    refused 'not UTF-8' file,sample,subject $'a.fq,caf\xe9,A'
    refused 'row 2: the rows of sample a differ' file,sample,subject,day a.fq,a,A,1 b.fq,a,A,2
    refused 'row 2: the subjects Ann and ann differ only in letter case' file,sample,subject a.fq,a,Ann b.fq,b,ann
    refused 'typed differently' file,sample,subject $'a.fq,a,Zo\xc3\xa9' $'b.fq,b,Zoe\xcc\x81'
    sheet file,sample,subject a.fq,a,A
    refuses 2 'no column dose' study SHEET=s.csv BY=dose
    refuses 2 'no file of s.csv has a cell_id' study SHEET=s.csv CELLS=s.csv
    refuses 2 'OUT must be' study SHEET=s.csv 'OUT=a b'
    refuses 2 'gone.fasta is not a file' study SHEET=s.csv GERMLINE=gone.fasta
    refuses 2 'write SHEET= before it' study s.csv
    [ ! -e results ]
}

@test "a setting is taken in either case, and refused if it is unknown" {
    fastq a.fq a && sheet file,sample,subject a.fq,a,A
    printf '%s\n' 'sheet = "s.csv"  ' "Genocall = --min-reads \\" '5 # few' 'GENOCALL += "-s V"' >study.conf
    study germline=Mouse results/tables/provenance.tsv
    grep -qE $'^GENOCALL\t--min-reads +5 -s V$' results/tables/provenance.tsv
    grep -q 'built-in mouse' results/tables/provenance.tsv
    refuses 2 'there is no setting GERMLINES' study GERMLINES=mouse
    refuses 2 'SLURM must be yes or no' study SLURM=maybe
    echo 'THREAD = 4' >>study.conf
    refuses 2 'study.conf:5: there is no setting THREAD' study
}

@test "an old make is named as the cause" {
    stand_in make 'echo GNU Make 3.81'
    refuses 2 'needs GNU make 4.2 or later, and this is GNU Make 3.81' study SHEET=s.csv
}

@test "a file that the study writes cannot be its input, by any name" {
    mkdir -p results/{rearrangements,models}
    fastq results/rearrangements/A.tsv.gz a && ln -s results/rearrangements/A.tsv.gz link
    for file in results/rearrangements/A.tsv.gz link; do
        sheet file,sample,subject "$file,a,A"
        refuses 2 'name the copy' study SHEET=s.csv
    done
    fastq a.fq a && sheet file,sample,subject a.fq,a,A && touch results/models/IGH.model
    refuses 2 'name the copy' study SHEET=s.csv 'MUTCOUNT=-m results/models/IGH.model'
    refuses 2 'name the copy' study SHEET=s.csv GERMLINE=link
}

@test "a column that only identifies is no factor, unless BY names it" {
    for name in a b c d e f; do fastq $name.fq $name; done
    sheet 'file,sample,subject,Name,Birth date,ward no,tube,smoker,phase' \
        a.fq,a,P1,Jo,1970-01-02,17,T1,no,early b.fq,b,P1,Jo,1970-01-02,17,T2,no,late \
        c.fq,c,P2,Al,1981-03-04,23,T3,no,early d.fq,d,P2,Al,1981-03-04,23,T4,no,late \
        e.fq,e,P3,Al,1981-03-04,31,T5,yes,early
    same "$(factors)" phase,smoker
    grep -q 'Name, Birth date, ward no, tube; BY names' said
    same "$(factors BY=Tube)" tube
    sheet file,sample,subject,phase,name a.fq,a,P1,early,Jo b.fq,b,P1,late,Jo
    same "$(factors)" phase
    sheet file,sample,subject,group,who a.fq,a,P1,case,Jo b.fq,b,P2,control,Al
    same "$(factors)" group
}

@test "mates and index reads are found under other headings, and in rows of their own" {
    for mate in R1 R2; do fastq x_$mate.fq M1:7:FC:1:1101:5:9; done
    fastq x_I1.fq M1:7:FC:1:1101:5:9 ACGTACGT
    for header in file,file2,index R1,R2,I1 filename_R1,filename_R2,filename_I1 fastq_1,fastq_2,index; do
        sheet "$header,sample_id,subject_id" x_R1.fq,x_R2.fq,x_I1.fq,a,A
        same "$(planned SHEET=s.csv)" 'A.a fastq x_R1.fq x_R2.fq x_I1.fq'
    done
    sheet file,sample,subject,read x_R2.fq,a,A,2 x_I1.fq,a,A,i x_R1.fq,a,A,1
    same "$(planned SHEET=s.csv 2>/dev/null)" 'A.a fastq x_R1.fq x_R2.fq x_I1.fq'
    sheet file,sample,subject x_R1.fq,a,A x_R2.fq,b,A
    refuses 2 'give them one sample' study SHEET=s.csv

    # Replicates are not mates, whatever their files are called.
    fastq r_1.fq M1:7:FC:1:1101:5:9 && fastq r_2.fq M1:7:FC:1:1101:6:2
    sheet file,sample,subject,index r_1.fq,a,A,ACGTAC r_2.fq,a,A,ACGTAC
    same "$(planned SHEET=s.csv)" 'A.a fastq r_1.fq fastq r_2.fq'
}

@test "a folder of FASTQ files gets a sheet, which is the user's once it is edited" {
    mkdir run
    for mate in R1 R2; do
        fastq run/ann_S1_L001_${mate}_001.fastq M1:7:FC:1:1101:5:9
        fastq run/ann_S1_L002_${mate}_001.fastq M1:7:FC:2:1101:5:9
        fastq run/Undetermined_S0_L001_${mate}_001.fastq M1:7:FC:1:1101:8:8
        fastq "run/SRR7_${mate#R}.fq" SRR7.1
    done
    echo '>primer' >run/primers.fasta
    lanes='fastq ann_S1_L001_R1_001.fastq ann_S1_L001_R2_001.fastq fastq ann_S1_L002_R1_001.fastq ann_S1_L002_R2_001.fastq'
    same "$(planned run 2>said)" "SRR7.SRR7 fastq SRR7_1.fq SRR7_2.fq"$'\n'"ann.ann $lanes"
    grep -q results/sheet.tsv said
    same "$(planned run SUBJECT=P | cut -d ' ' -f 1 | xargs)" 'P.SRR7 P.ann'
    sed -i 's/ann\tP/ann\tQ/' results/sheet.tsv
    same "$(planned run SUBJECT=P | cut -d ' ' -f 1 | xargs)" 'P.SRR7 Q.ann'
    fastq run/new.fq new
    refuses 2 'you edited results/sheet.tsv for other reads' study run SUBJECT=P
}

@test "without a sheet, neither numbered files nor a table's samples are pooled" {
    mkdir run
    for n in 1 2 3; do fastq run/patient_$n.fastq "read_of_$n"; done
    same "$(planned run 2>said | cut -d . -f 1 | xargs)" 'patient_1 patient_2 patient_3'
    rm -r results
    for n in 1 2; do
        vdjsim -q -n 3 --seed $n | airrcat -c sequence_id,sequence,sample_id --set sample_id=donor$n
    done | airrcat -o cohort.tsv
    same "$(planned cohort.tsv 2>said | cut -d ' ' -f 1 | xargs)" 'donor1.donor1 donor2.donor2'
    same "$(planned cohort.tsv SUBJECT=P 2>said | cut -d ' ' -f 1 | xargs)" 'P.donor1 P.donor2'
}

@test "trees of more samples than there are colours are still drawn" {
    vdjsim -q -n 400 -l IGH --clone-size 30 --mutation 0.05 | columns sequence |
        awk 'BEGIN { print "sample_id\tsequence" } { print "s" NR % 66 "\t" $0 }' >many.tsv
    study many.tsv SUBJECT=P results/figures/lineage_trees.svg 2>said
    grep -qi clone results/figures/lineage_trees.svg
}

@test "a table's own samples and subjects are kept apart" {
    for part in 'ann d0 3' 'ann d7 4' 'bob d0 5'; do
        read -r subject sample n <<<"$part"
        vdjsim -q -n "$n" | airrcat -c sequence_id,sequence,subject_id,sample_id \
            --set "subject_id=$subject" --set "sample_id=$sample"
    done | airrcat -o all.tsv
    sheet file,sample,subject all.tsv,a,A
    study SHEET=s.csv results/work/samples/{ann.d0,ann.d7,bob.d0}/reads.tsv
    same "$(airrcat --no-header --count -c subject,sample results/work/samples/*/reads.tsv)" \
        "$(tsv 'ann d0 3' 'ann d7 4' 'bob d0 5')"
    grep -q 'names 2 subjects' results/work/warnings.tsv
    sheet file,sample,subject,day all.tsv,d0,ann,0 all.tsv,d7,ann,7
    same "$(planned SHEET=s.csv | cut -d ' ' -f 1 | xargs)" 'ann.d0 ann.d7'
    grep -q 'left out' results/work/warnings.tsv
}

@test "Cell Ranger's files are taken together, however they are named" {
    mkdir -p one/outs && cells one/outs/ 1
    both='A.a contigs filtered_contig.fasta filtered_contig_annotations.csv'
    for rows in one,,a,A one/outs/filtered_contig_annotations.csv,,a,A \
        'one/outs/filtered_contig.fasta,one/outs/filtered_contig_annotations.csv,a,A' \
        $'one/outs/filtered_contig_annotations.csv,,a,A\none/outs/filtered_contig.fasta,,a,A'; do
        sheet file,file2,sample,subject "$rows"
        same "$(planned SHEET=s.csv)" "$both"
    done
    # Another sample's FASTA file has the same name.
    cp -r one other
    sheet file,sample,subject one/outs/filtered_contig_annotations.csv,a,A \
        other/outs/filtered_contig.fasta,b,B
    same "$(planned SHEET=s.csv)" "$both"$'\nB.b sequences filtered_contig.fasta'
    same "$(planned one)" "one.one ${both#A.a }"
    mkdir -p two/outs && cells two/outs/ 1 && echo $'>clonotype1\nACGT' >two/outs/consensus.fasta
    for file in two/outs/filtered_*; do mv "$file" "${file/filtered/all}"; done
    rm -r results
    same "$(planned two)" 'two.two contigs all_contig.fasta all_contig_annotations.csv'
}

@test "without a sheet, a damaged file of reads stops the run, and another file is named" {
    mkdir reads && fastq reads/a.fq a && fastq b.fq b
    gzip <b.fq | head -c 30 >reads/b.fq.gz
    printf 'barcode,type\nAAAC-1,naive\n' >metadata.csv
    run -2 study reads metadata.csv results/work/samples/b.b/reads.tsv
    [[ $output == *'no reads are found in them: metadata.csv'* && $output == *b.fq.gz* ]]
    same "$(columns sample results/sheet.tsv | xargs)" 'a b'
}

@test "the study does not advise a step that it has run" {
    tsv 'subject step kind name value' 'A genotype warning germline_misfit novelcall' \
        'A consensus warning reused_clone_ids clonecall' |
        awk -f "$SOURCE/study/awk/table.awk" -f "$SOURCE/study/awk/notices.awk" >notices.tsv
    [[ $(columns message notices.tsv) == 'some reads fit no allele'*undecided ]]
}

@test "chimeras are summed over a sample's shards, and named only if they are over a fiftieth" {
    shard() { tsv "A $1 reassign count reads 1000" "A $1 reassign count chimeric $2" "A $1 reassign warning chimeras x"; }
    { tsv 'subject sample step kind name value' && shard few 30 && shard few 0 && shard many 30 && shard many 20; } |
        awk -f "$SOURCE/study/awk/table.awk" -f "$SOURCE/study/awk/notices.awk" >notices.tsv
    same "$(columns sample,message notices.tsv | cut -d ' ' -f 1-4)" 'many	50 of 2000 reads'
}

@test "metadata find their cells under the names that merging gave them, within their own sample" {
    barcode=AAACCTGTCACTGGGC
    tsv 'subject sample cell_id' "A d0 $barcode-1" "A d7 $barcode-1" "A 2 $barcode-1" >cells.tsv
    types() {
        tsv "$@" >metadata.tsv
        scratch=. awk -f "$SOURCE/study/awk/table.awk" -f "$SOURCE/study/awk/cells.awk" \
            cells.tsv metadata.tsv | columns type | paste -s -d ,
    }
    for suffix in -1_2 -2 -1-1; do
        same "$(types 'barcode orig.ident type' "$barcode$suffix d7 naive")" ,naive,
    done
    same "$(types 'barcode type' "d0:$barcode-1 memory" "$barcode-1-d7 naive")" memory,naive,
    same "$(types 'barcode type' "$barcode-1_2 naive" "d9_$barcode-1 naive")" ,,
}

@test "cells are paired and counted once, stay apart across samples, and take their metadata" {
    cells a_ 1 && cells b_ 2 && cells c_ 3 && rm c_filtered_contig.fasta
    sed -i '2s/,True,/,False,/' a_filtered_contig_annotations.csv
    sheet file,sample,subject a_filtered_contig_annotations.csv,a,A b_filtered_contig.fasta,b,A \
        c_filtered_contig_annotations.csv,c,A
    sed -n 's/^>\(.*\)_contig_1/\1/p' a_filtered_contig.fasta | awk '
        BEGIN { print "barcode,sample,Isotype,cell type" }
        { print $0 ",a,x,naive"; print $0 ",b,x," (NR <= 10 ? "naive" : "memory") }' >metadata.csv
    study SHEET=s.csv CELLS=metadata.csv BY=cell_type,isotype \
        results/tables/{samples,read_accounting,isotypes,selection_by_group}.tsv

    same "$(columns sample,reads,cells,productive_clones results/tables/samples.tsv)" \
        "$(tsv 'a 60 30 29' 'b 60 30 30' 'c 60 30 30')"
    same "$(by_name 'v("step") == "annotate" && v("lost") { print v("sample"), v("lost") }' \
        results/tables/read_accounting.tsv)" 'a	1'
    same "$(columns sample,isotype,count results/tables/isotypes.tsv | tail -n 1)" 'c	IGHG	30'
    same "$(by_name 'v("sample") == "b" { print v("isotype"), v("count") }' results/tables/isotypes.tsv)" '	30'
    same "$(by_name 'v("sample") == "c" && v("step") == "selection" { print v("reason") }' \
        results/tables/read_accounting.tsv)" 'only the junction was given'
    grep -q 'cells_columns.*its own Isotype,' results/work/subjects/A/report.tsv
    zcat results/rearrangements/A.tsv.gz >a.tsv
    same "$(columns cell_id a.tsv | sort -u | wc -l) $(columns barcode a.tsv | sort -u | wc -l)" '90 30'
    same "$(columns cell_id,clone_id a.tsv | sort -u | wc -l) $(columns sequence_id a.tsv | sort -u | wc -l)" '90 179'
    same "$(by_name 'v("locus") == "IGK" { print v("sample") ":" v("cell type") }' a.tsv | sort | uniq -c | xargs)" \
        '30 a:naive 20 b:memory 10 b:naive 30 c:'
    same "$(columns sample,umi_count a.tsv | sort -u | xargs)" 'a 7 b c 7'
    same "$(by_name 'v("factor") == "cell type" && v("locus") == "IGK" && v("region") == "fwr" {
        print v("level"), v("sequences") }' results/tables/selection_by_group.tsv | xargs)" \
        "$(by_name 'v("locus") == "IGK" && v("productive") == "T" && v("cell type") != "" { n[v("cell type")]++ }
            END { print "memory " n["memory"] " naive " n["naive"] }' a.tsv)"

    # With one sample left, no barcode recurs.
    sheet file,sample,subject b_filtered_contig.fasta,b,A
    study SHEET=s.csv CELLS=metadata.csv results/rearrangements/A.tsv.gz
    same "$(zcat results/rearrangements/A.tsv.gz | columns cell_id | cut -c 1-5 | sort -u)" AAACC
}

@test "pairs in two lanes give a row for each molecule, in any shards, with every read accounted for" {
    vdjsim -q -n 300 --r1 R1.fq --r2 R2.fq --umi 12 --copies 5 --foreign 0.05 >truth.tsv
    for mate in R1 R2; do
        awk -v mate=$mate '{ print >("L" int((NR - 1) / 4) % 2 "_" mate ".fq") }' $mate.fq
    done
    sheet R1,R2,sample,subject L0_R1.fq,L0_R2.fq,a,A L1_R1.fq,L1_R2.fq,a,A
    study SHEET=s.csv SHARD_BYTES=600000 results/tables/{samples,read_accounting}.tsv
    [ -e results/work/parts/A.a.2/reassigned.tsv ]

    read -r reads annotated < <(columns reads,annotated_reads results/tables/samples.tsv)
    same "$reads" $(($(wc -l <R1.fq) / 4))
    same "$annotated" $(($(zcat results/rearrangements/A.tsv.gz | wc -l) - 1))
    holds "abs($annotated / $(by_name 'v("antibody") == "T"' truth.tsv | wc -l) - 1) < 0.05"
    same "$(by_name 'v("step") == "umi" { left = v("remaining") } END { print left }' results/tables/read_accounting.tsv)" \
        $(($(wc -l <results/work/samples/A.a/reads.tsv) - 1))
}
