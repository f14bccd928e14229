#include "reads/layout/layout.h"

#include "base/number.h"
#include "seq/bases.h"

static const char *const END_NAMES[LAYOUT_ENDS] = {"v", "c", "index"};
static const char *const STRAND_NAMES[] = {"forward", "reverse", "either"};

bool oligo_from_text(Str name, Str letters, Oligo *oligo)
{
    *oligo = (Oligo){.length = letters.len};
    /* A name keeps to letters that mean nothing in a layout, to a shell or to a spreadsheet. */
    for (size_t i = 0; i < MIN(name.len, sizeof oligo->name - 1); i++) {
        char c = name.at[i];
        bool plain = ascii_letter(c) || ascii_digit(c) || (i > 0 && (c == '-' || c == '.'));
        oligo->name[i] = (char)(plain ? c : '_');
    }
    if (letters.len == 0 || letters.len > MAX_OLIGO)
        return false;
    for (size_t i = 0; i < letters.len; i++) {
        oligo->sets[i] =
            (uint8_t)(ascii_upper(letters.at[i]) == 'I' ? base_set('N') : base_set(letters.at[i]));
        if (!oligo->sets[i])
            return false;
    }
    return true;
}

void oligo_letters(const Oligo *oligo, Buf *out)
{
    char *letters = buf_room(out, oligo->length);
    for (size_t i = 0; i < oligo->length; i++)
        letters[i] = IUPAC_LETTERS[oligo->sets[i]];
    out->len += oligo->length;
}

void oligos_read(const char *path, Oligos *oligos)
{
    Table *table = table_open_path(path);
    int sequence = table_require(table, "sequence", "give the primers as FASTA");
    int name = table_find(table, "sequence_id");
    for (const Row *row; (row = table_next(table));) {
        Oligo oligo;
        if (!oligo_from_text(row_title(row).len ? row_title(row) : row_text(row, name),
                             row_text(row, sequence), &oligo))
            row_fail(row, "a primer must be 1 to %d IUPAC letters; is this the primer file?",
                     MAX_OLIGO);
        if (oligos->len == MAX_OLIGOS)
            row_fail(row, "over the limit of %d primers; is this the primer file?", MAX_OLIGOS);
        vec_push(oligos, oligo);
    }
    table_close(table);
}

size_t layout_reach(const LayoutEnd *end)
{
    size_t reach = 0;
    for (size_t i = 0; i < end->n_parts; i++)
        reach += end->parts[i].length + end->parts[i].stagger;
    return reach;
}

static bool add_part(LayoutEnd *end, LayoutPart part)
{
    if (end->n_parts == MAX_PARTS || layout_reach(end) + part.length + part.stagger > MAX_REACH)
        return false;
    end->parts[end->n_parts++] = part;
    return true;
}

bool layout_add_bases(LayoutEnd *end, LayoutPartKind kind, size_t length)
{
    return length == 0 || add_part(end, (LayoutPart){kind, length});
}

bool layout_add_oligos(LayoutEnd *end, size_t stagger, const Oligo *oligos, size_t count)
{
    LayoutPart part = {PART_OLIGOS, .stagger = stagger};
    for (size_t i = 0; i < count; i++) {
        part.length = MAX(part.length, oligos[i].length);
        part.doubtful = MAX(part.doubtful, oligos[i].length + oligos[i].doubtful);
    }
    part.doubtful -= part.length;
    if (count > MAX_OLIGOS || !add_part(end, part))
        return false;
    for (size_t i = 0; i < count; i++)
        vec_push(&end->parts[end->n_parts - 1].oligos, oligos[i]);
    return true;
}

size_t end_umi_length(const LayoutEnd *end)
{
    size_t length = 0;
    for (size_t i = 0; i < end->n_parts; i++)
        length += end->parts[i].kind == PART_UMI ? end->parts[i].length : 0;
    return length;
}

size_t layout_umi_length(const Layout *layout)
{
    const LayoutEnd *ends = layout->ends;
    return end_umi_length(&ends[END_V]) + end_umi_length(&ends[END_C]) +
           end_umi_length(&ends[END_INDEX]);
}

bool layout_has_anchor(const LayoutEnd *end)
{
    for (size_t i = 0; i < end->n_parts; i++)
        if (end->parts[i].kind == PART_OLIGOS && end->parts[i].length >= ANCHOR_BASES)
            return true;
    return false;
}

int layout_anchored_ends(const Layout *layout)
{
    return layout_has_anchor(&layout->ends[END_V]) + layout_has_anchor(&layout->ends[END_C]);
}

void layout_free(Layout *layout)
{
    for (LayoutEnd *end = layout->ends; end < layout->ends + LAYOUT_ENDS; end++)
        for (size_t i = 0; i < end->n_parts; i++)
            vec_free(&end->parts[i].oligos);
    *layout = (Layout){0};
}

static void print_end(const LayoutEnd *end, Buf *out)
{
    for (const LayoutPart *part = end->parts; part < end->parts + end->n_parts; part++) {
        buf_char(out, part == end->parts ? '=' : ',');
        for (const LayoutPart *later = part; later < end->parts + end->n_parts; later++)
            if (later->stagger && later - later->shifted == part)
                buf_printf(out, "X0-%zu,", later->stagger);
        if (part->kind != PART_OLIGOS)
            buf_printf(out, "%c%zu", part->kind == PART_UMI ? 'U' : 'X', part->length);
        for (size_t i = 0; i < part->oligos.len; i++) {
            const Oligo *oligo = &part->oligos.at[i];
            buf_printf(out, "%s%s%s", i ? "/" : "", oligo->name, *oligo->name ? ":" : "");
            oligo_letters(oligo, out);
            if (oligo->doubtful)
                buf_printf(out, "+%zu", oligo->doubtful);
        }
    }
}

void layout_print(const Layout *layout, Buf *out)
{
    size_t start = out->len;
    if (layout_cuts(layout) || layout->strand != STRAND_FORWARD)
        buf_printf(out, "strand=%s", STRAND_NAMES[layout->strand]);
    for (size_t end = 0; end < LAYOUT_ENDS; end++) {
        if (layout->ends[end].n_parts) {
            buf_printf(out, "%s%s", out->len > start ? " " : "", END_NAMES[end]);
            print_end(&layout->ends[end], out);
        }
    }
    if (out->len == start)
        buf_text(out, "none");
}

static _Noreturn void refuse(Str text, const char *problem)
{
    fail_usage("--layout: '" STR_FORMAT "' %s", STR_ARGS(text), problem);
}

static size_t find_name(Str word, const char *const *names, size_t count)
{
    size_t i = 0;
    while (i < count && !str_equal_nocase(word, str_of(names[i])))
        i++;
    return i;
}

static size_t parse_length(Str part, Str digits)
{
    int64_t length = 0;
    if (!parse_integer(digits, &length) || length < 0 || length > MAX_REACH)
        refuse(part, "needs a number of bases, as U12, X4, X0-3 or +5 have");
    return (size_t)length;
}

static bool parse_oligos(Str part, size_t stagger, LayoutEnd *end)
{
    static Oligo oligos[MAX_OLIGOS];
    size_t count = 0;
    for (Str rest = part, text; str_next(&rest, '/', &text); count++) {
        size_t colon = str_find(text, ':'), start = colon < text.len ? colon + 1 : 0;
        size_t plus = start + str_find(str_slice(text, start, text.len), '+');
        size_t doubtful =
            plus < text.len ? parse_length(text, str_slice(text, plus + 1, text.len)) : 0;
        if (count == MAX_OLIGOS)
            return false;
        if (!oligo_from_text(str_slice(text, 0, start ? colon : 0), str_slice(text, start, plus),
                             &oligos[count]) &&
            (plus > start || !doubtful))
            refuse(text, "is not a UMI (U12), a spacer (X4), or up to 64 IUPAC letters");
        oligos[count].doubtful = doubtful;
    }
    if (count == 0)
        refuse(part, "is an empty part; remove a comma");
    return layout_add_oligos(end, stagger, oligos, count);
}

/* Returns whether the word "primers" was used. */
static bool parse_end(Str text, const Oligos *primers, LayoutEnd *end)
{
    bool used = false;
    size_t stagger = 0, after_range = 0;
    for (Str rest = text, part; str_next(&rest, ',', &part);) {
        bool counted = part.len > 1 && ascii_digit(part.at[1]) && str_find(part, ':') == part.len;
        bool umi = counted && ascii_upper(part.at[0]) == 'U', fits;
        if (umi || (counted && ascii_upper(part.at[0]) == 'X')) {
            size_t dash = str_find(part, '-'), least = parse_length(part, str_slice(part, 1, dash));
            size_t most =
                dash < part.len ? parse_length(part, str_slice(part, dash + 1, part.len)) : least;
            if (most < least || (most > least && (umi || stagger)))
                refuse(text, "has a range that is not a rising one of X, with oligos after it");
            fits = layout_add_bases(end, umi ? PART_UMI : PART_SPACER, least);
            if (most > least) {
                stagger = most - least;
                after_range = end->n_parts;
            }
        } else {
            bool named = str_equal_nocase(part, STR("primers"));
            if (named && primers->len == 0)
                refuse(part, "stands for those of --primers; give that too");
            fits = named ? layout_add_oligos(end, stagger, primers->at, primers->len)
                         : parse_oligos(part, stagger, end);
            if (fits && stagger)
                end->parts[end->n_parts - 1].shifted = end->n_parts - 1 - after_range;
            used |= named;
            stagger = 0;
        }
        if (!fits)
            refuse(text, "is over the limit of 24 parts, 256 bases or 1,000 oligos in a part");
    }
    if (stagger)
        refuse(text, "ends with a range; put the oligos that follow it after it");
    return used;
}

static Str next_word(Str *text)
{
    *text = str_trim(*text);
    Str word = {text->at, 0};
    while (word.len < text->len && !ascii_space(word.at[word.len]))
        word.len++;
    *text = str_slice(*text, word.len, text->len);
    return word;
}

void layout_parse(Str text, const Oligos *primers, Layout *layout)
{
    bool primers_used = false;
    Str rest = str_equal_nocase(str_trim(text), STR("none")) ? STR("") : text;
    if (str_trim(text).len == 0)
        refuse(text, "is empty; write none for reads that need no trimming");
    for (Str word; (word = next_word(&rest)).len;) {
        size_t equals = str_find(word, '=');
        Str key = str_slice(word, 0, equals), value = str_slice(word, equals + 1, word.len);
        size_t end = find_name(key, END_NAMES, LAYOUT_ENDS);
        if (str_equal_nocase(key, STR("strand"))) {
            layout->strand = (LayoutStrand)find_name(value, STRAND_NAMES, COUNT_OF(STRAND_NAMES));
            if (layout->strand > STRAND_EITHER)
                refuse(value, "is not forward, reverse or either");
        } else if (end == LAYOUT_ENDS || value.len == 0) {
            refuse(word, "should be strand=, v=, c= or index= with a value");
        } else if (layout->ends[end].n_parts) {
            refuse(key, "is given twice; join its parts with commas");
        } else {
            primers_used |= parse_end(value, primers, &layout->ends[end]);
        }
    }
    if (primers->len && !primers_used)
        refuse(text, "does not say where those of --primers go; add the word, as in c=U12,primers");
    if (layout->strand == STRAND_EITHER && !layout_anchored_ends(layout))
        refuse(text, "has no primer or adapter to tell the strand by; add one");
}
