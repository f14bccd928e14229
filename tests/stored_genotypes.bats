# The tables in stored/genotype were written by the first release's genocall, from vdjsim's reads and
# the built-in alleles. For by_gene and v_set_only it had only the V alleles. Never write them anew.
load helpers

STORED=$SOURCE/tests/stored/genotype

# listed TABLE CONDITION COLUMNS: of the rows that are not ruled out.
listed() {
    gzip -dc "$STORED/$1.tsv.gz" | by_name "v(\"in_genotype\") != \"F\" && $2 { print $3 }" | sort -u
}

@test "a stored genotype gives every allele that it does not rule out, and no other" {
    for table in threshold bayes by_gene v_set_only; do
        listed $table 'v("sequence") != ""' 'v("allele"), v("sequence")' >expected.txt
        holds "$(wc -l <expected.txt) > 60"
        germset -q "$STORED/$table.tsv.gz" | columns allele,sequence | sort | diff - expected.txt
    done
    grep -q '_[ACGT][0-9]*[ACGT]' <(listed threshold 1 'v("allele")')
}

@test "with a stored genotype, reads are called by all its D and J genes, with a sequence or not" {
    vdjsim -q -n 6000 --deletions 0 --usage-range 1 -f fasta >reads.fa
    for table in threshold bayes by_gene v_set_only; do
        vdjalign -q -g "$STORED/$table.tsv.gz" reads.fa | columns d_call,j_call | tr '\t,' '\n' |
            sed 's/\*.*//; /^$/d' | sort -u >called.txt
        listed $table 'v("segment") != "V"' 'v("gene")' >expected.txt
        holds "$(wc -l <expected.txt) > 20"
        same "$(comm -23 expected.txt called.txt)" ''
    done
}
