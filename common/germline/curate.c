/* Turns a record into an allele. */
#include "germline/loader.h"

#include "germline/anchors.h"
#include "seq/bases.h"

enum { MAX_C_BASES = 20000 };
/* Room for a novel allele's name that lists a substitution at every base. */
enum { MAX_NAME = 4000 };
/* A sequence whose name tells no segment is taken for a D gene up to this length. */
enum { MAX_UNNAMED_D_BASES = 100 };

static const char *check_name(Str name)
{
    if (name.len == 0)
        return "it has no name";
    if (name.len > MAX_NAME)
        return "its name is over 4,000 characters long";
    for (size_t i = 0; i < name.len; i++)
        if (name.at[i] == ',' || (unsigned char)name.at[i] < ' ')
            return "its name holds a comma or a control character, which a call cannot";
    return NULL;
}

/* Sets `bases`, and `gapped` with the given gaps as dots. */
static const char *clean_letters(Str sequence, Arena *arena, Allele *allele)
{
    char *gapped = arena_alloc(arena, 2, sequence.len + 1), *bases = gapped + sequence.len + 1;
    size_t columns = 0, count = 0, used = 0;
    for (size_t i = 0; i < sequence.len; i++) {
        unsigned set = base_set(sequence.at[i]);
        if (set) {
            gapped[columns++] = bases[count++] = IUPAC_LETTERS[set];
            used = columns;
        } else if (is_gap(sequence.at[i])) {
            gapped[columns++] = '.';
        } else if (!ascii_space(sequence.at[i])) {
            return "its sequence has letters that are not nucleotides";
        }
    }
    gapped[used] = bases[count] = '\0';
    allele->gapped = (Str){gapped, used};
    allele->bases = (Str){bases, count};
    return count ? NULL : "it has no sequence";
}

/* Given gaps stand unless they put conserved residues out of their columns, as IMGT's own do in
 * species where it adds columns for insertions: everything downstream counts on the standard ones.
 */
static const char *settle_v(Allele *allele, Arena *arena)
{
    if (allele->bases.len > MAX_V_BASES)
        return "it is too long for a V gene";
    bool has_gaps = allele->gapped.len > allele->bases.len;
    Landmarks given = v_landmarks(allele->gapped);
    bool doubtful = !has_gaps || (given.replaced && !allele->built_in);

    Numbering found;
    Buf gapped = {0};
    bool numbered = (doubtful || allele->locus == LOCUS_ANY) &&
                    number_v(allele->bases, allele->locus, &gapped, &found);
    if (numbered && (!has_gaps || v_landmarks(buf_view(&gapped)).found > given.found)) {
        if (has_gaps)
            keep_given_cdr2(allele->gapped, found, &gapped);
        allele->gapped = str_keep(arena, buf_view(&gapped));
        allele->bases = str_slice(allele->bases, found.leader, allele->bases.len);
    }
    buf_free(&gapped);
    if (numbered)
        allele->locus = found.locus;
    else if (allele->locus == LOCUS_ANY || (!has_gaps && given.found < V_LANDMARKS))
        return "it does not resemble a V gene, so it cannot be given IMGT's numbering";
    allele->anchor = v_anchor(allele->gapped);
    allele->frame = v_frame(allele->gapped);
    return NULL;
}

/* That of the built-in J gene with the most equal bases from the anchor on. */
static Locus locus_of_j(const Allele *allele)
{
    const RecordFile *known = records_built_in(SPECIES_HUMAN);
    Str own = str_slice(allele->bases, (size_t)allele->anchor, allele->bases.len);
    Locus locus = LOCUS_ANY;
    size_t most = 0;
    for (size_t i = 0; i < known->records.len; i++) {
        const AlleleRecord *record = &known->records.at[i];
        int anchor = record->segment == 'J' ? j_anchor(record->sequence, true) : NO_ANCHOR;
        if (anchor == NO_ANCHOR)
            continue;
        Str other = str_slice(record->sequence, (size_t)anchor, record->sequence.len);
        size_t equal = 0;
        for (size_t j = 0; j < MIN(own.len, other.len); j++)
            equal += own.at[j] == other.at[j];
        if (equal > most) {
            most = equal;
            locus = record->locus;
        }
    }
    return locus;
}

static const char *settle_j(const AlleleRecord *record, Allele *allele)
{
    if (allele->bases.len > MAX_J_BASES)
        return "it is too long for a J gene";
    bool stated = record->anchor != NO_ANCHOR && record->anchor + 3 <= (int)allele->bases.len;
    allele->anchor = stated ? record->anchor : j_anchor(allele->bases, false);
    if (allele->anchor == NO_ANCHOR && j_anchor_plausible(allele->bases, record->cdr3_end - 1))
        allele->anchor = record->cdr3_end - 1;
    if (allele->anchor != NO_ANCHOR) {
        allele->frame = allele->anchor % 3;
        if (allele->locus == LOCUS_ANY)
            allele->locus = locus_of_j(allele);
    }
    return allele->locus == LOCUS_ANY ? "neither its name nor its sequence tells its locus" : NULL;
}

static char segment_by_sequence(Str bases)
{
    if (bases.len <= MAX_UNNAMED_D_BASES)
        return j_anchor(bases, true) == NO_ANCHOR ? 'D' : 'J';
    return 'V';
}

Curated curate(const AlleleRecord *record, bool built_in, Arena *arena)
{
    Allele allele = {.name = str_keep(arena, record->name),
                     .locus = record->locus,
                     .functionality = record->functionality,
                     .built_in = built_in,
                     .anchor = NO_ANCHOR};
    const char *fault = check_name(record->name);
    if (fault || (fault = clean_letters(record->sequence, arena, &allele)))
        return (Curated){.fault = fault};
    size_t length = allele.bases.len;
    allele.segment = (char)(record->segment ? record->segment : segment_by_sequence(allele.bases));
    if (allele.segment == 'V')
        fault = settle_v(&allele, arena);
    else if (allele.segment == 'J')
        fault = settle_j(record, &allele);
    else if (length > (allele.segment == 'D' ? MAX_D_BASES : MAX_C_BASES))
        fault = "it is too long for a gene of its segment";
    if (fault && !record->segment)
        fault = "neither its name nor its sequence tells its segment";
    if (allele.segment != 'V')
        allele.gapped = allele.bases;
    return (Curated){allele, fault, allele.bases.len < length};
}
