#include "genotype/novel/naming.h"

#include "genotype/mixture/consensus.h"
#include "genotype/parameters.h"
#include "germline/anchors.h"
#include "germline/loader.h"
#include "seq/allele.h"
#include "seq/codons.h"

/* In the gene's own direction. `text` has room for PACKED_BASES. */
static Str bases_of(const Mixture *mixture, const MixtureAllele *allele, char *text)
{
    size_t length = allele->end - allele->start;
    for (size_t i = 0; i < length; i++)
        text[i] =
            allele
                ->letters[mixture->segment == SEGMENT_V ? allele->start + i : allele->end - 1 - i];
    return (Str){text, length};
}

/* Of known alleles that are as near, a whole record comes first, and then a carried one. */
static const MixtureAllele *choose_parent(const Mixture *mixture, const MixtureAllele *allele)
{
    const MixtureAllele *parent = &mixture->alleles.at[allele->reference];
    unsigned best = UINT32_MAX;
    for (size_t i = 0; i < mixture->n_known && !is_known(allele); i++) {
        const MixtureAllele *other = &mixture->alleles.at[i];
        bool partial = mixture->panel->alleles.at[other->known].known->incomplete;
        unsigned rank = 4 * changes_between(allele, other) + 2 * partial + !other->carried;
        parent = rank < best ? other : parent;
        best = MIN(rank, best);
    }
    return parent;
}

/* Writes the bases over the parent's, between its gaps. False unless it has just as many, and its
 * numbering leaves none out. */
static bool in_parents_columns(Str bases, const Allele *parent, Buf *gapped)
{
    size_t used = 0;
    for (size_t i = 0; i < parent->gapped.len && bases.len == parent->bases.len; i++)
        buf_char(gapped, (char)(is_gap(parent->gapped.at[i]) ? '.' : bases.at[used++]));
    return used == bases.len;
}

/* Returns how many bases differ. */
static unsigned list_changes(const Allele *parent, Str after, Arena *arena, NovelAllele *novel)
{
    Buf bases = {0}, residues = {0};
    Str before = parent->gapped;
    unsigned count = 0;
    for (size_t at = 0; at < MIN(before.len, after.len); at++)
        if (before.at[at] != after.at[at])
            buf_printf(&bases, "%s%c%zu%c", count++ ? "," : "", before.at[at], at + 1,
                       after.at[at]);
    for (size_t at = parent->segment == 'J' ? (size_t)parent->frame : 0;
         at + 3 <= MIN(before.len, after.len); at += 3) {
        char old = translate_codon(before.at + at), new = translate_codon(after.at + at);
        if (old != new)
            buf_printf(&residues, "%s%c%zu%c", residues.len ? "," : "", old, at / 3 + 1, new);
    }
    novel->substitutions = str_keep(arena, buf_view(&bases));
    novel->aa_substitutions = str_keep(arena, buf_view(&residues));
    buf_free(&bases);
    buf_free(&residues);
    return count;
}

/* A V's last bases are the least sure, so only the part after the '*' depends on them. */
static void name_by_sequence(const Mixture *mixture, const MixtureAllele *allele, Str bases,
                             Str family, Buf *name)
{
    Buf whole = {0};
    allele_name_by_sequence(&whole, family, bases);
    allele_name_by_sequence(
        name, family,
        mixture->segment == SEGMENT_V ? str_slice(bases, 0, BODY_END - allele->start) : bases);
    name->len = allele_gene(buf_view(name)).len;
    buf_str(name, str_slice(buf_view(&whole), name->len, whole.len));
    buf_free(&whole);
}

/* The germline loader numbers a V, and finds a J's anchor. False if that is not the reads' anchor.
 */
static bool number_anew(const Mixture *mixture, const MixtureAllele *allele, Str bases,
                        Arena *arena, NovelAllele *novel)
{
    AlleleRecord record = {novel->name, bases, .locus = mixture->locus,
                           .segment = SEGMENT_LETTERS[mixture->segment], .anchor = NO_ANCHOR};
    Curated curated = curate(&record, false, arena);
    Allele numbered = curated.allele;
    if (curated.fault || numbered.anchor == NO_ANCHOR)
        return false;
    size_t tail = allele->end - BODY_END, anchor = (size_t)numbered.anchor;
    char in_columns[PACKED_BASES];
    /* IMGT's columns have no room for some inserted codons, and then the bases stand bare. */
    bool fits = numbered.gapped.len <= PACKED_BASES &&
                remove_gaps(numbered.gapped, in_columns) == numbered.bases.len;
    novel->sequence = fits ? numbered.gapped : str_keep(arena, bases);
    return tail == (mixture->segment == SEGMENT_V ? numbered.bases.len - anchor : anchor);
}

bool describe_novel(const Mixture *mixture, const MixtureAllele *allele, Arena *arena,
                    NovelAllele *novel)
{
    const MixtureAllele *nearest = choose_parent(mixture, allele);
    const Allele *parent = mixture->panel->alleles.at[nearest->known].known;
    char text[PACKED_BASES] = {0};
    Str bases = bases_of(mixture, allele, text);
    novel->parent = parent->name;
    /* The last bases are taken from a relative, so a parent whose record ends a little sooner
     * serves. */
    Str as_parent = bases;
    if (mixture->segment == SEGMENT_V && parent->anchor != NO_ANCHOR && !is_known(allele) &&
        bases.len <= parent->bases.len + untold_bases(mixture))
        as_parent = str_slice(bases, 0, parent->bases.len);
    Buf gapped = {0}, name = {0};
    unsigned changes = 0;
    if (allele->start == nearest->start && in_parents_columns(as_parent, parent, &gapped))
        changes = list_changes(parent, buf_view(&gapped), arena, novel);
    bool few = changes && changes <= GENOTYPE.named_substitutions && !parent->filler &&
               !str_contains(parent->name, STR("*x"));
    if (few) {
        buf_str(&name, parent->name);
        for (Str rest = novel->substitutions, change; str_next(&rest, ',', &change);)
            buf_printf(&name, "_" STR_FORMAT, STR_ARGS(change));
        buf_str(&gapped, str_slice(bases, as_parent.len, bases.len));
        novel->sequence = str_keep(arena, buf_view(&gapped));
    } else {
        name_by_sequence(mixture, allele, bases, allele_family(parent->name), &name);
    }
    novel->name = str_keep(arena, buf_view(&name));
    novel->needs_alignment = !few || mixture->segment == SEGMENT_J;
    buf_free(&gapped);
    buf_free(&name);
    return few || (only_acgt(bases) && number_anew(mixture, allele, bases, arena, novel));
}
