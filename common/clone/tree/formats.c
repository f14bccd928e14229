#include "base/number.h"
#include "clone/tree/output.h"
#include "io/stream/json.h"
#include "seq/codons.h"
#include "stats/newick.h"

static void write_node(const NodeRow *rows, const Lineage *lineage, uint32_t node, size_t chain,
                       Buf *out)
{
    newick_label(rows[node].name, out);
    buf_char(out, ':');
    buf_integer(out, lineage_mutations(lineage, node, chain));
}

/* Of one chain, or of all if `chain` is NONE. In preorder, a node opens a bracket if the next is
 * its child, and otherwise closes those of the ancestors that it is the last of. */
static void write_nodes(const NodeRow *rows, const Lineage *lineage, size_t chain, Buf *out)
{
    for (uint32_t node = 0, next; node < lineage->count; node = next) {
        for (next = node + 1; next < lineage->count && chain != NONE && !rows[next].source;)
            next++;
        uint32_t fork = next < lineage->count ? lineage->nodes[next].parent : 0;
        if (fork == node) {
            buf_char(out, '(');
            continue;
        }
        write_node(rows, lineage, node, chain, out);
        for (uint32_t above = lineage->nodes[node].parent; above != fork;
             above = lineage->nodes[above].parent) {
            buf_char(out, ')');
            write_node(rows, lineage, above, chain, out);
        }
        buf_char(out, next < lineage->count ? ',' : ')');
    }
    newick_label(rows[0].name, out);
    buf_char(out, ';');
}

#define ROOT_SUFFIX "_germline"

/* Names the root for its group, clone_id and locus, as in "P05_clone12_IGH_germline". */
static NodeRow *named_rows(const TreeOutput *output, const Clone *clone, const Lineage *lineage,
                           size_t chain)
{
    NodeRow *rows = find_node_rows(output, clone, lineage, chain);
    Buf *name = &lineage->sample->text;
    name->len = 0;
    for (Str group = clone->group, cell; str_next(&group, '\t', &cell);) {
        buf_str(name, cell);
        buf_char(name, '_');
    }
    buf_text(name, "clone");
    buf_str(name, clone->id);
    buf_fill(name, '_', clone->chains[chain].locus != LOCUS_ANY);
    buf_text(name, locus_name(clone->chains[chain].locus));
    buf_text(name, ROOT_SUFFIX);
    rows[0].name = str_keep(&lineage->sample->arena, buf_view(name));
    return rows;
}

void write_newick(const TreeOutput *output, const Clone *clone, const Lineage *lineage, Buf *out)
{
    write_nodes(named_rows(output, clone, lineage, 0), lineage, NONE, out);
    buf_char(out, '\n');
}

/* Null if it is empty. */
static json_t *json_of(Str text)
{
    json_t *string = text.len ? json_stringn(text.at, text.len) : json_null();
    if (!string)
        fail("JSON needs names in UTF-8, and " STR_FORMAT " is not", STR_ARGS(text));
    return string;
}

static json_t *json_of_translation(const Lineage *lineage, Str bases)
{
    char *letters = arena_alloc(&lineage->sample->arena, bases.len, 1);
    return json_of((Str){letters, translate(bases, letters)});
}

/* Lists the observed rows in `sequences`. */
static json_t *json_of_tree(const NodeRow *rows, const Lineage *lineage, size_t chain, Str id,
                            json_t *sequences)
{
    json_t *nodes = json_object();
    for (uint32_t node = 0; node < lineage->count; node++) {
        Str name = rows[node].name, junction = lineage_junction(lineage, node, chain);
        if (rows[node].source)
            json_object_setn_new(nodes, name.at, name.len,
                                 json_pack("{so so so so}", "sequence_id", json_of(name),
                                           "sequence_alignment",
                                           json_of(lineage_sequence(lineage, node, chain)),
                                           "junction", json_of(junction), "junction_aa",
                                           json_of_translation(lineage, junction)));
        if (rows[node].row)
            json_array_append_new(sequences, json_of(name));
    }
    Buf *newick = &lineage->sample->text;
    newick->len = 0;
    write_nodes(rows, lineage, chain, newick);
    return json_pack("{so so so so}", "tree_id", json_of(id), "clone_id", json_of(id), "newick",
                     json_of(buf_view(newick)), "nodes", nodes);
}

void write_airr_clone(const TreeOutput *output, const Clone *clone, const Lineage *lineage,
                      Buf *out)
{
    for (size_t chain = 0; chain < clone->n_chains; chain++) {
        const NodeRow *rows = named_rows(output, clone, lineage, chain);
        Str id = str_slice(rows[0].name, 0, rows[0].name.len - strlen(ROOT_SUFFIX));
        json_t *sequences = json_array(), *tree = json_of_tree(rows, lineage, chain, id, sequences);
        const Row *model = &rows[0].source->cells;
        Str junction = lineage_junction(lineage, 0, chain);
        json_t *object = json_pack(
            "{so so so so so so so sI so sI so s[o]}", "clone_id", json_of(id), "repertoire_id",
            json_of(row_text(model, output->repertoire_id)), "v_call",
            json_of(row_text(model, output->inherited[INHERITED_V_CALL])), "d_call",
            json_of(row_text(model, output->inherited[INHERITED_D_CALL])), "j_call",
            json_of(row_text(model, output->inherited[INHERITED_J_CALL])), "junction",
            json_of(junction), "junction_aa", json_of_translation(lineage, junction),
            "junction_length", (json_int_t)junction.len, "germline_alignment",
            json_of(lineage_sequence(lineage, 0, chain)), "sequence_count",
            (json_int_t)json_array_size(sequences), "sequences", sequences, "trees", tree);
        buf_text(out, ",\n");
        buf_json(out, object, JSON_COMPACT);
    }
}
