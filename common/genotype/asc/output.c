/* The forms in which named alleles are written; man/ascname.1 lists their columns. */
#include "genotype/asc/asc.h"

#include "genotype/asc/table.h"
#include "io/table/cells.h"
#include "seq/allele.h"

/* From left to right in the tree, and then the alleles that are not in it. */
static const AscAllele *allele_at(const AscSet *set, size_t place)
{
    return &set->alleles.at[place < set->tree.leaves ? set->tree.order[place] : place];
}

static void write_table(const AscSet *set, Buf *out)
{
    for (size_t place = 0; place < set->alleles.len; place++) {
        const AscAllele *allele = allele_at(set, place);
        cell_str(out, allele->name);
        cell_str(out, allele->asc_name);
        cell_str(out, allele_gene(allele->asc_name));
        cell_str(out, allele_family(allele->asc_name));
        cell_str(out, allele->sequence);
        cell_integer(out, ASC_TABLE_VERSION);
        end_row(out);
    }
}

static void write_fasta(const AscSet *set, Buf *out)
{
    Dict names = {0};
    Str *fullest = xcalloc(set->tree.leaves, sizeof *fullest);
    for (size_t place = 0; place < set->tree.leaves; place++) {
        const AscAllele *allele = allele_at(set, place);
        Str *kept = &fullest[dict_add(&names, allele->asc_name)];
        if (!kept->len || known_letters(allele->sequence) > known_letters(*kept))
            *kept = allele->sequence;
    }
    for (size_t i = 0; i < names.keys.len; i++)
        buf_printf(out, ">%s\n%.*s\n", names.keys.at[i].at, (int)fullest[i].len, fullest[i].at);
    free(fullest);
    dict_free(&names);
}

static void write_newick(const AscSet *set, Buf *out)
{
    Str *labels = xmalloc(set->tree.leaves, sizeof *labels);
    for (size_t i = 0; i < set->tree.leaves; i++)
        labels[i] = set->alleles.at[i].name;
    dendrogram_newick(&set->tree, labels, out);
    free(labels);
}

typedef struct {
    double x;
    Str cluster, family; /* empty unless all leaves below share it */
} DendrogramPoint;

static Str in_common(Str one, Str other)
{
    return str_equal(one, other) ? one : STR("");
}

static void write_dendrogram(const AscSet *set, Buf *out)
{
    const Dendrogram *tree = &set->tree;
    DendrogramPoint *drawn = xcalloc(2 * tree->leaves, sizeof *drawn);
    for (size_t i = 0; i < tree->leaves; i++) {
        Str name = set->alleles.at[i].asc_name;
        drawn[i] =
            (DendrogramPoint){tree->nodes[i].first + 1, allele_gene(name), allele_family(name)};
    }
    for (size_t i = tree->leaves; i <= dendrogram_root(tree); i++) {
        DendrogramPoint left = drawn[tree->nodes[i].left], right = drawn[tree->nodes[i].right];
        drawn[i] = (DendrogramPoint){(left.x + right.x) / 2, in_common(left.cluster, right.cluster),
                                     in_common(left.family, right.family)};
    }
    for (size_t place = 0; place <= dendrogram_root(tree); place++) {
        size_t node = place < tree->leaves ? tree->order[place] : place;
        size_t parent = tree->nodes[node].parent;
        cell_str(out, allele_locus(str_of(set->prefix)));
        cell_real(out, drawn[node].x);
        cell_real(out, tree->nodes[node].height);
        cell_real(out, drawn[parent].x);
        cell_real(out, tree->nodes[parent].height);
        cell_integer(out, tree->nodes[node].size);
        cell_str(out, node < tree->leaves ? set->alleles.at[node].name : STR(""));
        cell_str(out, node < tree->leaves ? set->alleles.at[node].asc_name : STR(""));
        cell_str(out, drawn[node].cluster);
        cell_str(out, drawn[node].family);
        end_row(out);
    }
    free(drawn);
}

/* Notes that `partner` (from 1) was seen; true the first time that a second one is. */
static bool second_partner(uint32_t *seen, uint32_t partner)
{
    bool second = *seen && *seen != partner && *seen != UINT32_MAX;
    if (second || !*seen)
        *seen = second ? UINT32_MAX : partner;
    return second;
}

/* The paper's measures of a cut: genes that lie in several clusters, clusters with several genes.
 */
static void write_curves(const AscSet *set, Buf *out)
{
    enum { CUTS_PER_UNIT = 200 };
    size_t count = set->tree.leaves;
    Dict genes = {0};
    for (size_t step = 0, clusters = 0; clusters != 1; step++) {
        uint32_t *cluster = xcalloc(3 * count, sizeof *cluster), split = 0, mixed = 0;
        uint32_t *cluster_of_gene = cluster + count, *gene_of_cluster = cluster + 2 * count;
        double cut = (double)step / CUTS_PER_UNIT;
        clusters = dendrogram_cut(&set->tree, cut, cluster);
        for (size_t i = 0; i < count; i++) {
            uint32_t gene = dict_add(&genes, allele_gene(set->alleles.at[i].name));
            split += second_partner(&cluster_of_gene[gene], cluster[i] + 1);
            mixed += second_partner(&gene_of_cluster[cluster[i]], gene + 1);
        }
        free(cluster);
        cell_str(out, allele_locus(str_of(set->prefix)));
        cell_real(out, cut);
        cell_integer(out, (int64_t)clusters);
        cell_integer(out, (int64_t)genes.keys.len);
        cell_integer(out, split);
        cell_integer(out, mixed);
        cell_real(out, split / (double)genes.keys.len);
        cell_real(out, mixed / (double)clusters);
        end_row(out);
    }
    dict_free(&genes);
}

static const struct {
    const char *header;
    void (*write)(const AscSet *set, Buf *out);
} FORMATS[] = {
    [ASC_TABLE] = {"allele\tasc_allele\tasc\tasc_family\tsequence\tasc_version\n", write_table},
    [ASC_FASTA] = {"", write_fasta},
    [ASC_NEWICK] = {"", write_newick},
    [ASC_DENDROGRAM] = {"locus\tx\theight\tparent_x\tparent_height\tleaves\t"
                        "allele\tasc_allele\tasc\tasc_family\n",
                        write_dendrogram},
    [ASC_CURVES] = {"locus\tcut\tclusters\tgenes\tgenes_split\tclusters_mixed\t"
                    "genes_split_fraction\tclusters_mixed_fraction\n",
                    write_curves},
};

void asc_write_header(AscFormat format, Buf *out)
{
    buf_text(out, FORMATS[format].header);
}

void asc_write_set(AscFormat format, const AscSet *set, Buf *out)
{
    if (set->tree.leaves || format == ASC_TABLE)
        FORMATS[format].write(set, out);
}
