#include "clone/tree/output.h"
#include "io/table/cells.h"

TreeOutput tree_output_new(Table *table)
{
    static const char *const ADDED[] = {
        "sequence_id", "parent_id",    "node_id",    "inferred",        "branch", "edge_mutations",
        "abundance",   "subtree_size", "clone_size", "parent_sequence", NULL};
    static const char *const INHERITED[N_INHERITED] = {"v_call", "d_call",     "j_call",
                                                       "locus",  "productive", "junction_length"};
    TreeOutput output = {clone_columns_find(table, ADDED),
                         .sequence_id = table_find(table, "sequence_id"),
                         .repertoire_id = table_find(table, "repertoire_id")};
    for (size_t i = 0; i < N_INHERITED; i++)
        output.inherited[i] = table_find(table, INHERITED[i]);
    return output;
}

/* A row's own sequence_id, unless it has none or another row of the tree took it. */
static Str name_node(CloneSample *sample, Str own, const Clone *clone, Locus locus, uint32_t node)
{
    Dict *names = &sample->dict;
    size_t before = names->keys.len;
    if (own.len && dict_add(names, own) == before)
        return own;
    Buf *name = &sample->text;
    name->len = 0;
    buf_str(name, own.len ? own : STR("clone"));
    buf_str(name, own.len ? STR("") : clone->id);
    buf_char(name, '_');
    buf_text(name, locus_name(locus));
    buf_text(name, locus == LOCUS_ANY ? "node" : "_node");
    buf_integer(name, node);
    while (dict_add(names, buf_view(name)) != before)
        buf_char(name, '_');
    return names->keys.at[before];
}

NodeRow *find_node_rows(const TreeOutput *output, const Clone *clone, const Lineage *lineage,
                        size_t chain)
{
    CloneSample *sample = lineage->sample;
    NodeRow *rows = arena_alloc(&sample->arena, lineage->count, sizeof *rows);
    dict_clear(&sample->dict);
    rows[0] = (NodeRow){.name = STR("")};
    for (uint32_t node = 1; node < lineage->count; node++) {
        const Observation *observation = lineage->nodes[node].observation;
        const SampleRow *row = observation ? observation->rows[chain] : NULL;
        Row cells = {0};
        Str id = STR("");
        if (row) {
            Str *fields = arena_alloc(&sample->arena, output->columns.width, sizeof *fields);
            cells = member_row(output->store, row->cells, fields);
            id = row_text(&cells, output->sequence_id);
        }
        rows[node] = (NodeRow){row, cells, row ? &rows[node] : NULL,
                               name_node(sample, id, clone, clone->chains[chain].locus, node)};
    }
    for (uint32_t node = lineage->count; node-- > 1;) {
        const NodeRow *own = rows[node].source, **above = &rows[lineage->nodes[node].parent].source;
        if (own && (!*above || own->row->member < (*above)->row->member))
            *above = own;
    }
    return rows;
}

/* Empties those of the parent's agreed cells in which the node's differ. */
static void agree(const NodeRow *node, NodeRow *parent, size_t width, Arena *arena)
{
    const Str *cells = node->agreed ? node->agreed : node->cells.fields;
    if (!parent->agreed)
        parent->agreed = memcpy(arena_alloc(arena, width, sizeof(Str)),
                                parent->row ? parent->cells.fields : cells, width * sizeof(Str));
    for (size_t column = 0; column < width; column++)
        if (parent->agreed[column].len && parent->agreed[column].at != cells[column].at &&
            !str_equal(parent->agreed[column], cells[column]))
            parent->agreed[column].len = 0;
}

static void write_node(const TreeOutput *output, const NodeRow *rows, const Clone *clone,
                       const Lineage *lineage, uint32_t number, size_t chain, Buf *out)
{
    const LineageNode *node = &lineage->nodes[number];
    const NodeRow *own = &rows[number];
    Row row = own->row ? own->cells : (Row){.fields = own->agreed};
    for (size_t i = 0; i < N_INHERITED && !own->row; i++)
        if (output->inherited[i] != NO_COLUMN)
            row.fields[output->inherited[i]] = own->source->cells.fields[output->inherited[i]];
    const Str *germlines = lineage->sample->chains[chain].germlines;
    CloneRow content = {clone->id,
                        {[PART_SEQUENCE] = lineage_sequence(lineage, number, chain),
                         [PART_JUNCTION] = lineage_junction(lineage, number, chain),
                         [PART_GERMLINE] = germlines[PART_GERMLINE],
                         [PART_D_MASK] = germlines[PART_D_MASK]},
                        .confirmed = !own->row || node->size > 1};
    for (CountKind kind = 0; kind < N_COUNTS; kind++)
        content.counts[kind] = own->row ? own->row->member->counts[kind] : -1;
    size_t mark = clone_row_begin(&output->columns, &content, &row, out);
    uint32_t clone_size = lineage->nodes[0].size;
    cell_str(out, own->name);
    cell_str(out, rows[node->parent].name);
    cell_integer(out, number);
    cell_bool(out, !own->row);
    cell_text(out, node->size == clone_size ? "trunk" : node->has_mutated_child ? "inner" : "tip");
    cell_integer(out, lineage_mutations(lineage, number, chain));
    cell_integer(out, own->row ? node->observation->abundance : 0);
    cell_integer(out, node->size);
    cell_integer(out, clone_size);
    cell_str(out, lineage_sequence(lineage, node->parent, chain));
    projection_end(output->columns.projection, &row, out, mark);
}

void write_tree_rows(const TreeOutput *output, const Clone *clone, const Lineage *lineage, Buf *out)
{
    for (size_t chain = 0; chain < clone->n_chains; chain++) {
        NodeRow *rows = find_node_rows(output, clone, lineage, chain);
        for (uint32_t node = lineage->count; node-- > 1;)
            if (rows[node].source && lineage->nodes[node].parent)
                agree(&rows[node], &rows[lineage->nodes[node].parent], output->columns.width,
                      &lineage->sample->arena);
        for (uint32_t node = 1; node < lineage->count; node++)
            if (rows[node].source)
                write_node(output, rows, clone, lineage, node, chain, out);
    }
}
