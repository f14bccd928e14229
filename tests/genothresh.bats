load helpers

# The threshold and the change for one allele.
fitted() {
    by_name 'v("allele") == "'"$1"'" { print v("threshold") " " v("change") }' out.tsv
}

cohort() {
    tsv 'who allele frequency threshold in_genotype' \
        'a IGHV1-2*02 0.03 1e-4 T' 'b IGHV1-2*02 0.012 1e-4 T' 'c IGHV1-2*02 2e-5 1e-4 F' \
        'd IGHV1-2*02 3e-4 1e-4 F' \
        'a IGHV1-3*01 0.02 1e-4 T' 'b IGHV1-3*01 4e-4 1e-4 T' \
        'a IGHV1-8*01 0.02 1e-4 T' \
        'a IGHV7-4*01 6e-5 1e-4 F' 'b IGHV7-4*01 5e-6 1e-4 F' \
        'a IGHV4-28*03 4e-5 1e-4 F' 'b IGHV4-28*03 7e-5 1e-4 F' \
        'a IGHV4-4*01 4e-5 1e-4 F' >genotypes.tsv
    tsv 'who gene anchor_allele alleles state counts confidence' \
        'a IGHV7-4 J2 IGHV7-4*01 present 3 0.7' 'a IGHV7-4 J3 ~ unknown ~ 0.7' \
        'b IGHV7-4 J2 IGHV7-4*02 present 90 20' 'b IGHV7-4 J3 ~ deleted ~ 20' \
        'a IGHV4-28 J2 IGHV4-28*03 present 2 0.5' 'a IGHV4-28 J3 ~ unknown ~ 0.5' \
        'b IGHV4-28 J2 IGHV4-28*01 present 30 9' 'b IGHV4-28 J3 IGHV4-28*01 present 30 9' \
        'a IGHV4-4 J2 IGHV4-4*01 present 1 0.2' >haplotypes.tsv
}

@test "a threshold rises only where all of several carriers are far above it" {
    cohort
    genothresh genotypes.tsv >out.tsv
    same "$(fitted 'IGHV1-2*02')" '0.002 raised'
    same "$(fitted 'IGHV1-3*01')" '0.0001 kept'
    same "$(fitted 'IGHV1-8*01')" '0.0001 kept'
    same "$(fitted 'IGHV7-4*01')" '0.0001 kept'
    grep -q 'all 2 carriers .* lowest at 0.012' out.tsv
}

@test "it falls where haplotypes support a rarer allele and do not contradict it" {
    cohort
    genothresh --haplotypes haplotypes.tsv genotypes.tsv >out.tsv
    same "$(fitted 'IGHV7-4*01')" '2e-05 lowered'
    same "$(fitted 'IGHV4-28*03')" '0.0001 kept'
    same "$(fitted 'IGHV4-4*01')" '0.0001 kept'
    grep -q 'contradict it at 7e-05' out.tsv
    same "$(columns reason out.tsv | grep -c .)" 6
}

@test "its own output is a fixed point, whatever the row order" {
    cohort
    genothresh --haplotypes haplotypes.tsv genotypes.tsv >first.tsv
    { head -n 1 genotypes.tsv && tail -n +2 genotypes.tsv | tac; } >reversed.tsv
    genothresh --haplotypes haplotypes.tsv reversed.tsv | cmp - first.tsv
    genothresh --thresholds first.tsv --haplotypes haplotypes.tsv genotypes.tsv >out.tsv
    same "$(columns allele,threshold out.tsv)" "$(columns allele,threshold first.tsv)"
}

@test "a starting table keeps its other alleles, and lends a parent's threshold" {
    tsv 'new_allele imgt_allele thresh' 'IGHVF1-G1*01 IGHV3-23*01/IGHV3-23D*01 5x10−04' >start.tsv
    tsv 'allele frequency' 'IGHV3-23*01_G239T 0.001' | genothresh --thresholds start.tsv >out.tsv
    same "$(columns allele,threshold out.tsv | xargs)" \
        'IGHV3-23*01 0.0005 IGHV3-23*01_G239T 0.0005 IGHV3-23D*01 0.0005'
}

@test "another cohort's haplotypes and impossible frequencies are refused" {
    cohort
    sed '2,$s/^/x/' haplotypes.tsv >others.tsv
    refuses 1 'none of' genothresh --haplotypes others.tsv genotypes.tsv
    tsv 'allele frequency' 'IGHV1-2*02 12' >percent.tsv
    refuses 1 'from 0 to 1' genothresh percent.tsv
    same "$(head -n 1 genotypes.tsv | genothresh | wc -l)" 1
}

@test "genocall applies the fitted thresholds, which cost the cohort no allele" {
    for who in 1 2; do vdjsim -n 3000 --subject 1 --seed $who | airrcat --set who=$who >$who.tsv; done
    genocall -b who 1.tsv 2.tsv >before.tsv
    genothresh before.tsv >out.tsv
    holds "$(grep -c raised out.tsv) > 20"
    genocall -b who --thresholds out.tsv 1.tsv 2.tsv >after.tsv
    same "$(columns allele,threshold after.tsv | sort -u)" "$(columns allele,threshold out.tsv | sort)"
    carried() { by_name 'v("in_genotype") == "T" { print v("who"), v("allele") }' "$1"; }
    same "$(carried after.tsv)" "$(carried before.tsv)"
}

@test "a novel allele starts from its parent's threshold, whatever its gene is called" {
    tsv 'allele threshold' 'IGHV1_a*01 0.002' >start.tsv
    tsv 'allele frequency' 'IGHV1_a*01_G20T 0.01' 'IGHV2-5*01 0.01' >in.tsv
    genothresh --thresholds start.tsv --threshold 0.003 in.tsv >out.tsv
    same "$(columns previous_threshold out.tsv | xargs)" '0.002 0.002 0.003'
}
