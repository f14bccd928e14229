# The reader that every filter shares: re-saved tables, FASTA and FASTQ.
load helpers

clean() {
    tsv 'sequence_id productive junction junction_length v_identity clone_id note' \
        'a T TGTGCG 6 0.95 1 x,y' 'b F ~ ~ 1 20 ~' 'c ~ TGT 3 ~ ~ z'
}

# reads_clean 'PRINTF FORMAT': that file gives the clean table, wherever chunks end.
reads_clean() {
    # shellcheck disable=SC2059 # the argument is the format
    printf "$1" >saved
    same "$(airrcat saved)" "$(clean)"
    same "$(IGSIEVE_CHUNK_BYTES=7 airrcat <saved)" "$(clean)"
}

HEADER='sequence_id,productive,junction,junction_length,v_identity,clone_id,note'
QUOTED=\"${HEADER//,/\",\"}\"

@test "R's write.csv, write.csv2 and write.table give the clean table" {
    reads_clean "\"\",$QUOTED\n"'"1","a",TRUE,"TGTGCG",6,0.95,1,"x,y"\n"2","b",FALSE,NA,NA,1,20,NA\n"3","c",NA,"TGT",3,NA,NA,"z"\n'
    reads_clean "\"\";${QUOTED//,/;}\n"'"1";"a";TRUE;"TGTGCG";6;0,95;1;"x,y"\n"2";"b";FALSE;NA;NA;1;20;NA\n"3";"c";NA;"TGT";3;NA;NA;"z"\n'
    reads_clean "${HEADER//,/\\t}\n"'1\ta\tTRUE\tTGTGCG\t6\t0.95\t1\tx,y\n2\tb\tFALSE\tNA\tNA\t1\t20\tNA\n7\tc\tNA\tTGT\t3\tNA\tNA\tz\n'
}

@test "pandas' index, True, None and 12.0 give the clean table" {
    reads_clean ",$HEADER\n"'0,a,True,tgtgcg,6.0,0.95,1.0,"x,y"\n1,b,False,None,,1,20.0,None\n2,c,None,tgT,3.0,NaN,,z'
}

@test "a spreadsheet's mark, title, header, empty rows and line ends give the clean table" {
    local body='Run 7,,,,,,,\n\nSequence ID,PRODUCTIVE, Junction ,Junction.Length,V_Identity,Clone ID,note,\n'
    body+='a, T ,TGTGCG,6,0.95,1,"x,y",\n,,,,,,,\n  \nb,no,,,1,20,,\nc,,TGT,3,,,z,\n\n'
    reads_clean "\xef\xbb\xbf${body//\\n/\\r\\n}"
    reads_clean "${body//\\n/\\r}"
}

@test "a header repeated by cat is skipped, and a different one is refused" {
    clean >clean.tsv
    same "$(cat <(head -2 clean.tsv) <(printf '\xef\xbb\xbf') <(sed 2d clean.tsv) | airrcat)" "$(clean)"
    tsv 'x y' '1 2' 'y x' '2 1' >swapped.tsv
    refuses 1 'line 3: a second, different header' airrcat swapped.tsv
}

@test "text that only looks like a null or a number is kept" {
    tsv 'sequence_id np1 np1_length junction junction_aa treatment region alleles d_call' \
        'NA NA 2 AACGCA NA None NA 01,02 ~' >in.tsv
    airrcat in.tsv | cmp - in.tsv
}

@test "quoted cells may hold quotes, separators and line ends, and other bytes pass unchanged" {
    printf 'k,v\n"say ""hi""","a\nb\tc"\n"R \\"x\\" y",\xe9\xff\n"big" one,5" disk\nlast\n' >in.csv
    refuses 1 'line 6: 1 field where the header has 2' airrcat in.csv
    same "$(sed '$d' in.csv | IGSIEVE_CHUNK_BYTES=3 airrcat)" \
        "$(printf 'k\tv\nsay "hi"\ta b c\nR "x" y\t\xe9\xff\n"big" one\t5" disk')"
}

@test "a cell does not depend on whether its neighbours are quoted" {
    printf 'k,v\na\rb,1\n"c",2\n' >in.csv
    same "$(IGSIEVE_CHUNK_BYTES=1 airrcat in.csv)" "$(airrcat in.csv)"
}

@test "a table of one column keeps its commas" {
    same "$(printf 'Calls of donor 1\nd2_call\nIGHD1-1*01,IGHD1-7*01\n' | airrcat)" \
        "$(tsv d2_call 'IGHD1-1*01,IGHD1-7*01')"
}

@test "ambiguous or wrong cells are refused by name" {
    tsv 'sequence_id duplicate_count' 'a 5' 'b 1,000' >in.tsv
    refuses 1 "line 3: column duplicate_count has '1,000' whose mark may set off" airrcat in.tsv
    tsv 'sequence_id productive' 'a maybe' >in.tsv
    refuses 1 "line 2: column productive has 'maybe' where T or F" airrcat in.tsv
    tsv 'sequence_id junction duplicate_count' 'a TGT 5' 'Total ~ 5' >in.tsv
    refuses 1 'line 3: a row of totals' airrcat in.tsv
    tsv 'junction Junction' 'A C' >in.tsv
    refuses 1 'two columns are named junction' airrcat in.tsv
    printf 'k,v\n1,"cut' >in.csv
    refuses 1 'line 2: a quote is never closed' airrcat in.csv
}

@test "UTF-16, binary data and archives are named" {
    clean | iconv -t UTF-16 >in && refuses 1 UTF-16 airrcat in
    clean | iconv -t UTF-16BE >in && refuses 1 UTF-16 airrcat in
    refuses 1 binary airrcat "$(command -v sed)"
    printf '\xfd7zXZ\0\0' >in && refuses 1 'AIRR formatted' airrcat in
    { clean && printf 'd\0\0\n'; } >in && refuses 1 'line 5: a NUL byte' airrcat in
}

@test "FASTA and FASTQ may be wrapped, spaced, in small letters and in several gzip members" {
    local expected
    expected=$(tsv 'sequence_id sequence' 'a ACGTAC' 'b ~' 'c GG')
    printf '\n> a first read\r\nac gt\r\n\r\nAC\r\n>b\r\n>c\r\nGG' >in.fa
    printf '@a 1:N:0\r\nacgt\r\nAC\r\n+a\r\n@III\r\n+I\r\n\r\n@b\n\n+\n\n' | gzip >in.fq.gz
    printf '@c\nGG\n+\n@@' | gzip >>in.fq.gz
    for bytes in 1 5 100000; do
        same "$(IGSIEVE_CHUNK_BYTES=$bytes airrcat in.fa)" "$expected"
        same "$(IGSIEVE_CHUNK_BYTES=$bytes airrcat in.fq.gz)" \
            "$(paste <(echo "$expected") <(printf '%s\n' quality @III+I '' @@))"
    done
}

@test "damaged FASTA and FASTQ are refused with their line" {
    printf '@a\nAC\n+\nII\n@b\nACGT\n+\nII' >in && refuses 1 'line 5: the FASTQ record is cut off' airrcat in
    printf '@a\nAC\n+\nIII\n' >in && refuses 1 'line 1: the bases and the qualities differ' airrcat in
    printf '>a\nAC\n>b\nAC>c\nGT\n' >in && refuses 1 "line 3: the sequence of this record holds '>'" airrcat in
}

@test "pRESTO's fields become columns" {
    same "$(printf '>a x|DUPCOUNT=3|PRCONS=IGHG\nAC\n>b|CONSCOUNT=4,2\nGT\n' | airrcat)" \
        "$(tsv 'sequence_id sequence duplicate_count prcons consensus_count' 'a AC 3 IGHG ~' 'b GT ~ ~ 2')"
}

@test "calls become IMGT names" {
    while IFS='=' read -r call expected; do
        same "$(printf 'sequence_id\tv_call\na\t%s\n' "$call" | airrcat | columns v_call)" "$expected"
    done <<'END'
Homsap IGHV1-2*02 F, or Homsap IGHV1-2*04 (F) or Homsap IGHV1-2*02 F (see comment)=IGHV1-2*02,IGHV1-2*04
IGHV4-30-2*00(1097.1),IGHV4-31*00(12)=IGHV4-30-2,IGHV4-31
Musmus_IGHV1-26*01_F=IGHV1-26*01
IGHJ4*02;IGHJ5*01=IGHJ4*02,IGHJ5*01
IGHJ4|IGHJ5=IGHJ4,IGHJ5
ighv1-2*02=IGHV1-2*02
TCRBV02-01=TRBV2
TCRBV20-01*01=TRBV20-1*01
TCRBV06-02/06-03*01=TRBV6-2*01,TRBV6-3*01
TCRBV20-or09_02=TRBV20/OR9-2
TCRAV14-01=TRAV14/DV4
IGHV04-30_2*01=IGHV4-30-2*01
IGHV_III-26_1*01=IGHV(III)-26-1*01
IGHJ04-01*02=IGHJ4*02
IGHV0-24BS*00=IGHV0-24BS*00
IGHV(II)-1-1*01=IGHV(II)-1-1*01
IGHD1/OR15-1a*01,my gene=IGHD1/OR15-1a*01,my gene
END
}

@test "other programs' columns get AIRR's names" {
    same "$(printf 'barcode,contig_id,chain,v_gene,cdr3,cdr3_nt,umis\nA-1,A-1_c1,IGK,IGKV1-5,CQ,TGTCAA,7\n' |
        airrcat | columns cell_id,sequence_id,locus,v_call,junction_aa,junction,duplicate_count)" \
        "$(tsv 'A-1 A-1_c1 IGK IGKV1-5 CQ TGTCAA 7')"
    same "$(tsv 'cloneId readCount bestVHit nSeqCDR3 aaSeqCDR3' '0 8.0 TRBV9*00 TGTTAG C*' |
        airrcat | columns sequence_id,duplicate_count,v_call,junction,productive,locus)" \
        "$(tsv '0 8 TRBV9 TGTTAG F TRB')"
    same "$(tsv 'nucleotide vIndex cdr3Length vMaxResolved sequenceStatus' 'AATGTGCGA 2 6 TCRBV09-01 In' \
        'AAAA -1 3 unresolved Out' | airrcat | columns sequence_id,junction,v_call,productive)" \
        "$(tsv '1 TGTGCG TRBV9 T' '2 ~ ~ F')"
    same "$(tsv 'name V_gene V_SHM CDR3_nt VDJ_nt stop' 'r IGHV1-2*02 0 GCG ATGTGCGTGGA no' |
        airrcat | columns sequence_id,junction,cdr3,stop_codon)" "$(tsv 'r TGTGCGTGG GCG F')"
    same "$(tsv 'SEQUENCE_ID V_CALL SEQUENCE_IMGT V_SEQ_START V_SEQ_LENGTH CLONE PRCONS' 'r IGHV1-2 A.C 5 10 3 x' |
        airrcat | columns sequence_alignment,v_sequence_end,clone_id,prcons)" "$(tsv 'A.C 14 3 x')"
}

@test "OAS data units are read below their JSON line, a row for each chain" {
    local json='"{""Run"": ""SRR1"", ""Species"": ""human"", ""Chain"": ""Heavy""}"'
    same "$(printf '%s\n' "$json" 'sequence,v_call,Redundancy' 'ACGT,IGHV1-2*02,4' |
        airrcat | columns sequence_id,v_call,duplicate_count)" "$(tsv '1 IGHV1-2*02 4')"
    same "$(printf '%s\n' "$json" 'sequence_heavy,v_call_heavy,sequence_light,v_call_light' 'AC,IGHV1-2,GT,IGKV1-5' |
        airrcat | columns cell_id,sequence,v_call)" "$(tsv '1 AC IGHV1-2' '1 GT IGKV1-5')"
}

@test "each vector path finds every separator, and a small letter wherever it is" {
    awk 'BEGIN {
        printf "sequence\tv_sequence_start"; for (i = 1; i <= 70; i++) printf "\tc%d", i; print ""
        for (size = 1; size <= 140; size += size < 18 || size % 64 > 61 || size % 64 < 2 ? 1 : 11)
            for (at = 1; at <= size; at++) {
                for (i = 1; i <= size; i++) printf i == at ? "g" : "A"
                printf "\t%d%s", at, size % 2 ? ".0" : ""
                for (i = 1; i <= 70; i++) printf "\t%s", substr("xyz", 1, (i * at) % (1 + size % 4))
                print ""
            }
    }' >in.tsv
    sed '2,$ { s/g/G/; s/\.0//; }' in.tsv >expected.tsv
    for isa in portable avx2 widest; do
        IGSIEVE_ISA=$isa airrcat in.tsv | cmp - expected.tsv
    done
}

@test "both vector paths, any chunk size, threads and compression give the same table" {
    zcat "$EXAMPLES/vaccination.tsv.gz" | airrcat -t 1 >expected.tsv
    IGSIEVE_ISA=portable airrcat expected.tsv | cmp - expected.tsv
    IGSIEVE_CHUNK_BYTES=4097 airrcat -t 5 expected.tsv -o out.tsv.gz
    zcat out.tsv.gz | cmp - expected.tsv
    airrcat -t 3 <out.tsv.gz | cmp - expected.tsv
    cat out.tsv.gz <(gzip <expected.tsv) | airrcat | cmp - <(cat expected.tsv <(sed 1d expected.tsv))
}

@test "the first fault in the input is the one reported, whatever the threads" {
    { tsv 'k v' && seq 3000 | sed 's/$/\tx/; 700s/$/\ty/; 701,$s/\tx//'; } >in.tsv
    IGSIEVE_CHUNK_BYTES=64 refuses 1 'in.tsv: line 701: 3 fields' airrcat -t 8 in.tsv
}

@test "row numbers of an earlier save are dropped, and a user's own X is kept" {
    local expected
    expected=$(tsv 'a b' '0.5 7' '1.5 3')
    same "$(printf ',Unnamed: 0.1,Unnamed: 0,a,b\n0,0,4,0.5,7\n1,1,2,1.5,3\n' | airrcat)" "$expected"
    same "$(printf '"","X.1","X","a","b"\n"1",1,0,0.5,7\n"2",2,1,1.5,3\n' | airrcat)" "$expected"
    same "$(printf '"","X","Y"\n"1",1,7\n"2",5,3\n' | airrcat)" "$(tsv 'X Y' '1 7' '5 3')"
}

@test "spaces separate the cells of R's write.table and of awk" {
    reads_clean "${QUOTED//,/ }\n"'"1" "a" TRUE "TGTGCG" 6 0.95 1 "x,y"\n"2" "b" FALSE NA NA 1 20 NA\n"3" "c" NA "TGT" 3 NA NA "z"\n'
    same "$(printf 'sequence_id junction\na TGT\n' | airrcat)" "$(tsv 'sequence_id junction' 'a TGT')"
}

@test "R's NA is a null beside a long junction, and in text that is otherwise quoted" {
    same "$(tsv 'junction junction_aa' 'TGTGCGAGAGATT NA' | airrcat)" "$(tsv 'junction junction_aa' 'TGTGCGAGAGATT ~')"
    same "$(printf '"note","site"\n"",NA\n' | airrcat | columns site)" ''
    same "$(printf '"note","site"\n"","NA"\n' | airrcat | columns site)" NA
}

@test "a row whose values are column names is not taken for the header" {
    tsv 'region group1 group2 pvalue' 'cdr a b 0.5' 'cdr3 productive other 0.1' >in.tsv
    airrcat in.tsv | cmp - in.tsv
}

@test "29 lines of title may stand above a table or a FASTA file" {
    seq -f 'Remark %g' 29 >title
    same "$(tsv 'sequence_id sequence' 'a ACGT' | cat title - | airrcat)" "$(tsv 'sequence_id sequence' 'a ACGT')"
    same "$(printf '>a\nACGT\n' | cat title - | airrcat)" "$(tsv 'sequence_id sequence' 'a ACGT')"
}

@test "remarks and titles with commas are passed over" {
    local expected
    expected=$(tsv 'sequence_id junction' 'a TGT')
    same "$(printf '# fields: locus, sequence_id, junction\nsequence_id\tjunction\n# run 2\na\tTGT\n' | airrcat)" "$expected"
    same "$({ seq -f '#key%g=1' 50 && printf '#sequence_id\tjunction\na\tTGT\n'; } | airrcat)" "$expected"
    expected=$(tsv 'name w x y' 'a 1 2 3')
    same "$(printf 'Run 7, donor 2\n%s\n' "$expected" | airrcat)" "$expected"
    same "$(printf 'Run 7,donor 2,,\nname,w,x,y\na,1,2,3\n' | airrcat)" "$expected"
    same "$(printf '#\tx\n1\t2\n3\t4\n' | airrcat)" "$(tsv '# x' '1 2' '3 4')"
    refuses 1 'line 3: 1 field' airrcat <(tsv 'k v' '#1 a' '#2')
}

@test "a table of numbers without a header is refused, and numbered columns are not" {
    refuses 1 'add a header' airrcat <(tsv 'a 0.5 1.5' 'b 2 3')
    refuses 1 'add a header' airrcat <(tsv '3 9 4' '1 2 3')
    same "$(printf ',0,1\n0,0.5,2\n' | airrcat)" "$(tsv '0 1' '0.5 2')"
}

@test "OAS units joined by cat are read" {
    same "$(printf '"{""Run"": ""SRR%s"", ""Chain"": ""Heavy""}"\nsequence,v_call,Redundancy\nAC,IGHV1-2,4\n' 1 2 |
        airrcat | columns sequence_id,duplicate_count)" "$(tsv '1 4' '2 4')"
}

@test "a DUPCOUNT that only later reads have is not lost in silence" {
    { seq -f $'>%g\nACGT' 40000 && printf '>a|DUPCOUNT=9\nAC\n'; } >in.fa
    refuses 1 'line 80001: this read has a DUPCOUNT' airrcat in.fa
}

@test "other versions and exports of the same programs keep their counts and junctions" {
    same "$(tsv 'nucleotide count..templates.reads. vMaxResolved' 'AC 7 TCRBV09-01' | airrcat | columns duplicate_count)" 7
    same "$(tsv 'cdr3_rearrangement cdr3_amino_acid templates seq_reads v_resolved' 'TGT C na 40 TCRBV09-01' \
        'TGC C 2 30 TCRBV09-01' | airrcat | columns junction,junction_aa,duplicate_count)" "$(tsv 'TGT C 40' 'TGC C 2')"
    same "$(tsv 'cloneId allVHitsWithScore nSeqCDR3' '0 TRBV7-9*00(344,6),TRBV7-8*00(12) TGT' |
        airrcat | columns v_call)" TRBV7-9
    same "$(tsv 'barcode v_gene cdr3 cdr3_nt umis' 'A-1 IGKV1-5 C TGT 3' | airrcat | columns junction)" TGT
    same "$(tsv 'sequence_id count v_call V_SHM' 'a 3 IGHV1-2*02 0' | airrcat | columns duplicate_count)" 3
}

@test "an AIRR table with a column of another program keeps its own names" {
    same "$(tsv 'v_call productive functional sample' 'IGHV1-2 T T s1' | airrcat | columns sample)" s1
}

@test "a column asked for by its old name gets the new one" {
    refuses 1 'SAMPLE is read as sample_id' airrcat -c SAMPLE <(tsv 'V_CALL SEQUENCE_IMGT SAMPLE' 'IGHV1-2 AC s1')
}

@test "cat does not turn a second file's title or marked header into a row" {
    refuses 1 'line 5: a second header' airrcat <(printf 'Run %s,\nsequence_id,junction\na,TGT\n' 7 8)
    same "$(printf 'sequence_id,junction\na,TGT\n\xef\xbb\xbf"sequence_id","junction"\n' | airrcat)" \
        "$(tsv 'sequence_id junction' 'a TGT')"
}

@test "a list is no decimal in a semicolon table whose numbers have points" {
    same "$(printf 'v_identity;wells\n97.123;1,2\n' | airrcat)" "$(tsv 'v_identity wells' '97.123 1,2')"
}

@test "bases wrapped inside a cell are joined" {
    same "$(printf 'sequence_id,sequence\na,"acg t\nAC"\n' | airrcat | columns sequence)" ACGTAC
}

@test "a web page saved for a table is named" {
    refuses 1 'a web page' airrcat <(printf '<!DOCTYPE html>\n<p>Sorry, not found</p>\n')
}

@test "rows without ids are numbered when joined to rows with ids" {
    same "$(airrcat <(tsv junction TGT) <(tsv 'sequence_id junction' 'x TGC') | columns sequence_id)" "$(tsv 1 x)"
}

@test "Adaptive's names become those of the species that the file shows" {
    calls() { tsv 'rearrangement v_index cdr3_length v_resolved' "${@/#/TGT 0 3 }" | airrcat | columns v_call | paste -s -d ' '; }
    same "$(calls TCRBV13-01 TCRBV03-01 'TCRBV29-01*01' TCRBV12-01)" 'TRBV13 TRBV3-1 TRBV29-1*01 TRBV12-1'
    same "$(calls TCRBV13-01 TCRBV03-01 'TCRBV29-01*01' TCRBV12-01 'TCRBV13-02*01')" \
        'TRBV13-1 TRBV3 TRBV29*01 TRBV12-1 TRBV13-2*01'
}

@test "a quote in a table that quotes nothing is text: Phred 1, or a ditto mark" {
    awk 'BEGIN { srand(5); print "sequence_id\tsequence\tquality\tnote"
        for (i = 0; i < 3000; i++) {
            bases = quality = ""
            for (n = 1 + int(rand() * 4); n > 0; n--) {
                bases = bases "A"; quality = quality substr("\"\"NA\\,", 1 + int(rand() * 6), 1)
            }
            print "r" i "\t" bases "\t" quality "\t" (rand() < 0.3 ? "\"" : "ok")
        } }' >bare.tsv
    for bytes in 1 100 100000; do IGSIEVE_CHUNK_BYTES=$bytes airrcat bare.tsv | cmp - bare.tsv; done
    same "$(printf 'sequence\tquality\tnote\nACGTA\t"I\nI"\tx\n' | airrcat --no-header)" $'ACGTA\tI I\tx'
    same "$(printf 'file,note\na,"\nb,"\nc,ok\n' | airrcat | columns file | xargs)" 'a b c'
    same "$(printf 'file\tnote\na\t"two\nlines"\nb\tok\n' | airrcat | columns note)" $'two lines\nok'
}

@test "FASTQ keeps its qualities, wherever a chunk ends" {
    awk 'BEGIN { srand(2); for (i = 0; i < 500; i++) {
        quality = substr("@+\"I", 1 + int(rand() * 4), 1) "@+I"
        printf "@r%d 1:N:0\nACGT\n+\n%s\n", i, quality; print "r" i "\tACGT\t" quality >"rows" } }' >in.fq
    for bytes in 7 150 1000; do IGSIEVE_CHUNK_BYTES=$bytes airrcat --no-header in.fq | cmp - rows; done
}

@test "a comma in a pRESTO title separates the counts of mates" {
    same "$(printf '>r|CONSCOUNT=12,130|DUPCOUNT=250,101\nACGT\n' | airrcat |
        columns consensus_count,duplicate_count)" "$(tsv '12 101')"
}

@test "MiXCR's call is its best hits, and the comma between pieces of a read is an unread stretch" {
    tsv 'cloneId targetSequences allVHitsWithScore allJHitsWithScore nSeqCDR3' \
        '0 ACGT,TGTTGG IGHV3-7*00(90),IGHV3-9*00(90),IGHV3-11*00(80) IGHJ4*00(20,5),IGHJ5*00(20,1) TGTTGG' |
        airrcat >out.tsv
    same "$(columns sequence,v_call,j_call,locus out.tsv)" \
        "$(tsv 'ACGTNNNNNNNNNNTGTTGG IGHV3-7,IGHV3-9 IGHJ4 IGH')"
}

@test "TRUST4's report gives calls, junctions and counts" {
    tsv '#count frequency CDR3nt CDR3aa V D J C cid cid_full_length' \
        '12 0.5 TGTCAACAGTTC CQQF IGKV1-5*01 . IGKJ1*01 IGKC assemble7 0' \
        '3 0.1 TGTGCGATGG out_of_frame IGHV1-2*02 * IGHJ4*02 . assemble9 0' | airrcat >out.tsv
    same "$(columns duplicate_count,junction,d_call,c_call,productive,locus out.tsv)" \
        "$(tsv '12 TGTCAACAGTTC ~ IGKC T IGK' '3 TGTGCGATGG ~ ~ F IGH')"
}

@test "Cell Ranger's names give the cell, and its Multi is no locus" {
    printf '>%s\nACGT\n' AAACCTGAGAGTACCG-1_contig_2 light_chain_AAACCTGAGAGTACCG-1_contig_1 \
        day7_AAACCTGAGAGTACCG-2_contig_1 other_contig_1 >in.fa
    same "$(airrcat in.fa | columns cell_id | paste -s -d ,)" \
        AAACCTGAGAGTACCG-1,AAACCTGAGAGTACCG-1,day7_AAACCTGAGAGTACCG-2,
    same "$(printf '>my_contig_1\nACGT\n' | airrcat | head -n 1)" "$(tsv 'sequence_id sequence')"
    same "$(printf 'contig_id,chain,cdr3_nt\na,Multi,TGT\nb,IGH,TGT\n' | airrcat | columns locus | paste -s -d ,)" ,IGH
}

@test "SAM and BAM are named as such" {
    tsv 'r1 4 * 0 0 * * 0 0 ACGT IIII' >bare.sam
    { tsv '@HD VN:1.6' && cat bare.sam; } >reads.sam
    printf 'BAM\001\0\0\0\0' | gzip >reads.bam
    refuses 1 'a SAM file; pipe it through samtools fastq' airrcat bare.sam
    refuses 1 'a SAM file' airrcat reads.sam
    refuses 1 'a BAM file' airrcat reads.bam
}

@test "SAM is named whatever its first line" {
    for first in '@CO text' '@HD SO:unsorted VN:1.6' '@SQ LN:9 SN:1' 'r 256 chr1 1 0 4M * 0 0 * *'; do
        refuses 1 'a SAM file' airrcat <(tsv "$first")
    done
    same "$(printf '@RG\tread\nAC\n+\nII\n' | airrcat | columns sequence)" AC
}

@test "other exports of MiXCR, TRUST4, pRESTO and Cell Ranger are read, or refused by name" {
    same "$(tsv 'cloneId allVHits nSeqCDR3' '0 IGHV1-69*00,IGHV1-2*00 TGT' | airrcat | columns v_call)" IGHV1-69
    same "$(tsv 'cloneCount targetSequences allVHitsWithScore' '3 ACGT IGHV1-69*00(390),IGHV1-2*00(200)' |
        airrcat | columns duplicate_count,sequence,v_call)" "$(tsv '3 ACGT IGHV1-69')"
    same "$(tsv 'ID CONSCOUNT DUPCOUNT' 'a 12,13 3' | airrcat)" "$(tsv 'sequence_id consensus_count duplicate_count' 'a 12 3')"
    same "$(tsv 'sequence_id locus' 'a Multi' 'b IGH' | airrcat)" "$(tsv 'sequence_id locus' 'a ~' 'b IGH')"
    refuses 1 barcode_airr.tsv airrcat <(tsv '#barcode cell_type chain1 chain2 secondary_chain1 secondary_chain2' \
        'ACGT-1 B IGHV3-23*01,*,IGHJ4*02 IGKV1-5*03,*,IGKJ1*01 * *')
}

@test "BGZF without its end marker may also lack its last newline" {
    cat >bgzf.py <<'END'
import struct, sys, zlib
text = sys.stdin.buffer.read()
for start in range(0, len(text), 65280):
    part = text[start:start + 65280]
    data = zlib.compress(part)[2:-4]
    sys.stdout.buffer.write(b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(data) + 25)
                            + data + struct.pack("<II", zlib.crc32(part), len(part)))
END
    { tsv 'k v' && seq -f $'%g\tvalue' 20000; } >in.tsv
    head -c -1 in.tsv | python3 bgzf.py | airrcat | cmp - in.tsv
    refuses 1 'cut off' airrcat <(head -c $((2 * 65280)) in.tsv | python3 bgzf.py)
}
