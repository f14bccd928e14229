load helpers
load clones

# IGHV3-23 with IMGT gaps, and a junction's and J gene's worth of bases after it.
setup_file() {
    V=$(germset --built-in -q -f fasta -l IGH -s V | airrcat | by_name 'v("sequence_id") == "IGHV3-23*01" { print v("sequence") }')
    export GERMLINE=${V:0:312}GCGAAAGATTACTTTGACTACTGGGGCCAGGGAACCCTGGTCACCGTCTCC
}

# mutant 3C,7TT...: the germline with those letters from those 1-based columns on.
mutant() {
    local sequence=$GERMLINE change column letters
    for change in ${1//,/ }; do
        letters=${change##*[0-9]}
        column=${change%"$letters"}
        sequence=${sequence:0:column-1}$letters${sequence:column-1+${#letters}}
    done
    echo "$sequence"
}

# clone 'ID CHANGES [COPIES [ISOTYPE]]'...
clone() {
    local id changes copies isotype
    tsv 'clone_id sequence_id duplicate_count isotype sequence_alignment germline_alignment'
    for member; do
        read -r id changes copies isotype <<<"$member"
        tsv "1 $id ${copies:-1} ${isotype:-IGHM} $(mutant "$changes") ${ROOT:-$GERMLINE}"
    done
}

# Each node as child<parent:mutations, in order of name; inferred nodes are *.
edges() {
    clonetree "$@" | by_name '{ name[v("sequence_id")] = v("inferred") == "T" ? "*" : v("sequence_id")
        print name[v("sequence_id")] "<" name[v("parent_id")] ":" v("edge_mutations") }' | LC_ALL=C sort | xargs
}

@test "reads can be ancestors, others are inferred, and each edge has its kind" {
    clone 'a 1C' 'b 1C,40T,50A' 'c 1C,40T,60C' 'd 1C,70A' 'e 1C,70A' >in.tsv
    [[ $(edges in.tsv) == '*<a:1 a<:1 b<*:1 c<*:1 '@('d<a:1 e<d:0'|'d<e:0 e<a:1') ]]
    clonetree in.tsv >out.tsv
    same "$(by_name 'v("inferred") == "T" { print v("sequence_alignment"), v("parent_sequence"), v("branch"),
        v("abundance"), v("subtree_size"), v("clone_size") }' out.tsv)" "$(tsv "$(mutant 1C,40T) $(mutant 1C) inner 0 2 5")"
    same "$(by_name 'v("inferred") == "F" { print v("sequence_id"), v("branch") }' out.tsv | sort | xargs)" \
        'a trunk b tip c tip d tip e tip'
    same "$(clone 'a 1C,40T' | edges)" 'a<:2'
}

@test "a read descends from the more abundant of two possible parents" {
    same "$(clone 'a 9A 50' 'b 108T 1' 'c 9A,108T' | edges)" 'a<:1 b<:1 c<a:1'
    same "$(clone 'a 9A 1' 'b 108T 50' 'c 9A,108T' | edges)" 'a<:1 b<:1 c<b:1'
}

@test "the mutation that must have happened twice is the one at a hot spot" {
    same "${GERMLINE:105:4} ${GERMLINE:127:3}" 'AGCT GCC' # the C of AGCT is hot, the last of GCC cold
    same "$(clone 'hot 108T' 'cold 130G' 'both 108T,130G' | edges)" 'both<cold:1 cold<:1 hot<:1'
}

@test "a large clade starts near the root, rather than after a mutation and its reversion" {
    clone 'a 1C,108T 9' 'b 1C,108T,130G 9' 'c 1C,130G,40T' 'd 1C,130G,40T,50A' 'e 1C,130G,40T,60C' \
        'f 1C,130G,40T,70A' 'g 1C,130G,40T,73C' >in.tsv
    same "$(edges in.tsv)" '*<*:1 *<:1 a<*:1 b<*:1 c<*:1 d<c:1 e<c:1 f<c:1 g<c:1'
}

@test "missing bases are neither matches nor mutations" {
    clone 'a 1C,40T' 'b 1NNNNNN,40T,50A' 'c 1......,40T,50A,60C' 'd 1C' >in.tsv
    same "$(edges in.tsv)" 'a<d:1 b<a:1 c<b:1 d<:1'
    same "$(clonetree in.tsv | columns sequence_alignment | cut -c1-6 | xargs)" 'CAGGTG CAGGTG NNNNNN NNNNNN'
}

@test "an indel of whole codons is one mutation, and a frame shift none" {
    clone 'a 1C' 'b 1C,43---------,70A' 'c 1C,43---------,73C' 'd 1C,45-' >in.tsv
    same "$(edges in.tsv)" '*<a:1 a<:1 b<*:1 c<*:1 d<a:0'
    same "$(clonetree in.tsv | by_name 'v("inferred") == "T" { print v("sequence_alignment") }')" "$(mutant 1C,43---------)"
    clone 'a 1C' | airrcat --set v_cigar=288M >a.tsv
    clone 'b 1C,70A' | airrcat --set v_cigar=90M6I198M >b.tsv
    clone 'c 1C,73C' | airrcat --set v_cigar=4S3N89M6I196M >c.tsv
    same "$(edges a.tsv b.tsv c.tsv)" '*<a:1 a<:1 b<*:1 c<*:1'
}

@test "a substitution is likelier to have happened twice than an indel, even at a cold spot" {
    same "$(clone 'indel 43---' 'cold 130G' 'both 43---,130G' | edges)" 'both<indel:1 cold<:1 indel<:1'
}

@test "a sequence with very many children does not hide the clades below it" {
    awk -v germline="$GERMLINE" '
        function changed(sequence, at, step,    code) {
            code = index("ACGT", substr(sequence, at, 1))
            return code ? substr(sequence, 1, at - 1) substr("ACGTACG", code + step, 1) substr(sequence, at + 1) : ""
        }
        function add(sequence) { if (sequence != "") print 1 "\t" sequence "\t" germline }
        BEGIN {
            print "clone_id\tsequence_alignment\tgermline_alignment"
            for (at = 40; at <= 360; at++) for (step = 1; step <= 3; step++) add(changed(germline, at, step))
            sequence = germline
            for (at = 1; at <= 20; at++) add(sequence = changed(sequence, at, 1))
        }' >in.tsv
    same "$(clonetree in.tsv | columns edge_mutations | uniq)" 1
}

@test "an ancestor's frame shift is a read error, and is filled in from its descendants" {
    same "$(clone 'a 1C,45-' 'b 1C,70A' | clonetree | columns parent_sequence | tail -n 1)" "$(mutant 1C)"
}

@test "an ancestor has no stop codon where an equally short choice avoids it" {
    same "${GERMLINE:120:3}" TGG
    clone 'a 1C,122AT,70A' 'b 1C,122AC,73C' | clonetree >out.tsv
    [[ $(columns sequence_alignment out.tsv | cut -c121-123 | sort -u | xargs) == 'TAC TAT' ]]
    same "$(by_name '{ sum += v("edge_mutations") } END { print sum }' out.tsv)" 6
}

@test "the junction's unknown germline is inferred, and costs no mutation" {
    ROOT=$(mutant 319NNNNNN) clone 'a 1C,319CCC' 'b 1C,40T,319CCC' 'c 1C,40T,319CCG' >in.tsv
    same "$(edges in.tsv)" 'a<:1 b<a:1 c<b:1'
    same "$(clonetree in.tsv | columns parent_sequence | sed -n 1p)" "$(mutant 319CCC)"
}

@test "an inferred node takes the values that all its descendants share" {
    clone 'a 1C,40T,50A 1 IGHG' 'b 1C,40T,60C 1 IGHG' 'c 1C,70A 1 IGHA' | airrcat --set v_errors=0.4 | clonetree >out.tsv
    same "$(by_name 'v("inferred") == "T" { print v("branch") "=" v("isotype") "=" v("v_errors") }' out.tsv | xargs)" \
        'trunk==0 inner=IGHG=0'
    same "$(by_name 'v("inferred") == "F" { print v("v_errors") }' out.tsv | xargs)" '0.4 0.4 0.4'
}

@test "a cell's chains make one tree, and a barcode of two samples is two cells" {
    chain() { clone "$3 $4" | airrcat --set locus="$2" --set cell_id="${1%@*}" --set sample="${1#*@}" >"$3.tsv"; }
    chain x@1 IGH xh 1C && chain x@1 IGK xk 50A
    chain y@1 IGH yh 1C,40T && chain y@1 IGK yk 50A,60C
    chain x@2 IGH zh 1C,40T && chain x@2 IGK zk 50A,60C,70A
    chain w@1 IGH wh 1C,73C
    same "$(edges ./??.tsv)" 'wh<xh:1 xh<:1 xk<:1 yh<xh:1 yk<xk:1 zh<yh:0 zk<yk:1'
    same "$(clonetree ./??.tsv | by_name '/\tz[hk]\t/ { print v("node_id") }' | uniq | wc -l)" 1
}

@test "Newick quotes what it must, and a name that recurs is made unique" {
    clone 'a 1C' "b:it's 1C,40T,50A" 'a 1C,40T,50A,60C' | airrcat --set subject=P1 >in.tsv
    same "$(clonetree -f newick in.tsv)" "(((a_node3:1)'b:it''s':2)a:1)P1_clone1_germline;"
    same "$(clonetree --min-size 4 -f newick in.tsv 2>err)" ''
    grep -q '3 rows.*min-size' err
}

@test "the JSON meets the AIRR schema, and its Newick names its nodes" {
    /usr/bin/python3 -c 'import airr' || skip 'python3-airr is not installed'
    vdjsim -n 60 --clone-size 5 --mutation 0.05 >in.tsv
    clonetree -f airr --min-size 3 in.tsv >out.json
    head -n 1 in.tsv | clonetree -f airr >empty.json
    /usr/bin/python3 - <<'END'
import json, re
from airr.schema import Schema
assert json.load(open("empty.json")) == {"Clone": []}
clones = json.load(open("out.json"))["Clone"]
assert len(clones) > 3
schemas = {kind: Schema(kind) for kind in ("Clone", "Tree", "Node")}  # each parses the whole standard
for clone in clones:
    (tree,) = clone.pop("trees")
    nodes = tree.pop("nodes")
    for kind, record in [("Clone", clone), ("Tree", tree)] + [("Node", node) for node in nodes.values()]:
        schema = schemas[kind]
        assert set(schema.required) <= set(record) <= set(schema.properties)
        for name, value in record.items():
            wanted = {"string": str, "integer": int, "array": list}[schema.properties[name]["type"]]
            assert value is None or isinstance(value, wanted)
    assert set(re.findall(r"[(),]([^(),:;]+)", tree["newick"])) == set(nodes) > set(clone["sequences"])
    assert clone["junction"] in clone["germline_alignment"]
END
}

@test "no tree of five random sequences is shorter, nor of three under a partly unknown germline" {
    need_program python3
    python3 - >in.tsv 3>least <<'END'
import os, random

def trees(leaves):
    if len(leaves) == 1:
        yield leaves[0]
        return
    for tree in trees(leaves[1:]):
        yield from grafts(tree, leaves[0])

def grafts(tree, leaf):
    yield tree, leaf
    if isinstance(tree, tuple):
        yield from ((left, tree[1]) for left in grafts(tree[0], leaf))
        yield from ((tree[0], right) for right in grafts(tree[1], leaf))

def fitch(tree, site):
    if isinstance(tree, str):
        return set(tree[site].replace("N", "ACGT")), 0
    (one, left), (other, right) = fitch(tree[0], site), fitch(tree[1], site)
    return one & other or one | other, left + right + (not one & other)

random.seed(1)
flank = "ACGT" * 5
print("clone_id\tsequence_alignment\tgermline_alignment")
for clone in range(1, 81):
    root, size = ("A" * 8, 5) if clone <= 40 else ("AAAANNNN", 3)
    leaves = ["".join(random.choice("AAACG") for _ in range(8)) for _ in range(size)]
    for leaf in leaves:
        print(clone, leaf + flank, root + flank, sep="\t")
    least = min(sum(fitch((tree, root), site)[1] for site in range(8)) for tree in trees(leaves))
    os.write(3, b"%d\n" % least)
END
    same "$(clonetree in.tsv | by_name '{ sum[v("clone_id")] += v("edge_mutations") }
        END { for (i = 1; i <= 80; i++) print sum[i] }')" "$(cat least)"
}

@test "every read has its row, edges agree with their sequences, and order and threads change nothing" {
    vdjsim -n 3000 --clone-size 8 --mutation 0.05 --indels 0.05 --out-of-frame 0.1 -f fasta | vdjalign -q | clonecall -q >in.tsv
    clonetree -t 1 in.tsv >one.tsv
    reverse_rows in.tsv | IGSIEVE_CHUNK_BYTES=5000 clonetree -t 3 | cmp - one.tsv
    same "$(by_name 'v("inferred") == "F" { print v("sequence_id") }' one.tsv | sort)" \
        "$(by_name 'v("clone_id") != "" { print v("sequence_id") }' in.tsv | sort)"
    same "$(by_name '{ own = letters[v("sequence_id")] = v("sequence_alignment"); above = v("parent_sequence")
        for (i = changes = 0; i++ < length(own);)
            changes += (substr(own, i, 1) substr(above, i, 1)) ~ /^(A[CGT]|C[AGT]|G[ACT]|T[ACG])$/
        if (v("parent_id") != "" && letters[v("parent_id")] != above) print
        if (changes > v("edge_mutations") || changes < v("edge_mutations") - 3) print }' one.tsv)" ''
}

@test "it needs clones and germlines" {
    refuses 1 clonecall clonetree <(tsv 'sequence_alignment germline_alignment' "$GERMLINE $GERMLINE")
    refuses 1 vdjalign clonetree <(tsv 'clone_id sequence_alignment' "1 $GERMLINE")
}
