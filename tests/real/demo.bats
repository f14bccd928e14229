# What a newcomer sees first must be true.
load ../helpers

@test "the demo's simulated people show the selection that they were given, and no other" {
    MAKEFLAGS='' make -s -j 2 -f "$SOURCE/examples/demo/Makefile" PEOPLE=1 >said
    sed -n '/^Selection in the simulated/,/^$/p' said | awk 'NF == 7 && $3 + 0 > 500 {
        print $1, $2, $7, ($4 - $7) ^ 2 < 0.1 ^ 2 }' >verdicts
    same "$(xargs <verdicts)" 'neutral cdr 0 1 neutral fwr 0 1 selected cdr 0.5 1 selected fwr -0.7 1'
    same "$(columns subject results/tables/novel_alleles.tsv | xargs)" 'sim1 sim1'
}
