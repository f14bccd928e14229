#include "figure/names.h"

#include "base/diag.h"
#include "seq/allele.h"

/* Paul Tol's muted colours, which colour-blind readers can tell apart. */
enum {
    INDIGO = 0x332288,
    GREEN = 0x117733,
    ROSE = 0xcc6677,
    TEAL = 0x44aa99,
    OLIVE = 0x999933,
    PURPLE = 0xaa4499,
    WINE = 0x882255,
    SAND = 0xddcc77,
    CYAN = 0x88ccee,
    BLACK = 0x222222,
    GREY = 0xaaaaaa
};
static const uint32_t PALETTE[GROUP_COLOURS] = {INDIGO, ROSE, GREEN, OLIVE, PURPLE,
                                                TEAL,   WINE, SAND,  CYAN,  BLACK};

typedef struct {
    const char *name;
    uint32_t colour;
} Convention;

/* These names come first, in this order. Blue is kept for CDRs and orange for frameworks. */
static const Convention CONVENTIONS[] = {
    {"all", BLACK},        {"IGH", BLACK},      {"CDR", 0x0072b2},  {"FWR", 0xd55e00},
    {"FWR1", 0xe69f00},    {"CDR1", 0x56b4e9},  {"FWR2", 0xd55e00}, {"CDR2", 0x0072b2},
    {"FWR3", 0x9c3d00},    {"CDR3", 0x00426b},  {"FWR4", 0x5e2500}, {"IGHM", INDIGO},
    {"IGHD", CYAN},        {"IGHG", GREEN},     {"IGHG1", GREEN},   {"IGHG2", TEAL},
    {"IGHG3", OLIVE},      {"IGHG4", 0xa6dba0}, {"IGHA", ROSE},     {"IGHA1", ROSE},
    {"IGHA2", WINE},       {"IGHE", SAND},      {"IGK", TEAL},      {"IGL", PURPLE},
    {"trunk", INDIGO},     {"inner", TEAL},     {"tip", ROSE},      {"productive", INDIGO},
    {"out_of_frame", GREY}};

json_t *utf8_string(Str name)
{
    json_t *string = json_stringn(name.len ? name.at : "", name.len);
    if (!string)
        fail("'" STR_FORMAT "' is not UTF-8; save its file, or type it, in UTF-8", STR_ARGS(name));
    return string;
}

static int natural_order(const void *left, const void *right)
{
    Str a = *(const Str *)left, b = *(const Str *)right, locus = allele_locus(a);
    if (locus.len && str_equal(locus, allele_locus(b))) {
        size_t first = str_find(STR("VDJ"), a.at[locus.len]);
        size_t second = str_find(STR("VDJ"), b.at[locus.len]);
        if (first != second)
            return COMPARE(first, second);
    }
    return strverscmp(a.at, b.at);
}

void names_sort(Dict *names)
{
    Dict sorted = {0};
    Str *list = names->keys.at;
    sort_items(list, names->keys.len, sizeof *list, natural_order);
    for (const Convention *first = CONVENTIONS; first < CONVENTIONS + COUNT_OF(CONVENTIONS);
         first++)
        for (size_t i = 0, length = strlen(first->name); i < names->keys.len; i++)
            if (list[i].len == length && str_equal_nocase(list[i], str_of(first->name)))
                dict_add(&sorted, list[i]);
    for (size_t i = 0; i < names->keys.len; i++)
        dict_add(&sorted, list[i]);
    dict_free(names);
    *names = sorted;
}

static bool is_among(uint32_t colour, const uint32_t *colours, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (colours[i] == colour)
            return true;
    return false;
}

/* That of the first part of "a, b" that has one; else 0. */
static uint32_t conventional_colour(Str name)
{
    for (Str part; str_next(&name, ',', &part);)
        for (size_t i = 0; i < COUNT_OF(CONVENTIONS); i++)
            if (str_equal_nocase(str_trim(part), str_of(CONVENTIONS[i].name)))
                return CONVENTIONS[i].colour;
    return 0;
}

void names_colours(const Dict *names, uint32_t *colours)
{
    size_t count = names->keys.len, next = 0;
    bool clash = false;
    for (size_t i = 0; i < count; i++) {
        colours[i] = names->keys.at[i].len ? conventional_colour(names->keys.at[i]) : GREY;
        clash |= colours[i] && is_among(colours[i], colours, i);
    }
    /* Groups such as "day 0, IGH" and "day 7, IGH" differ in something else. */
    for (size_t i = 0; clash && i < count; i++)
        if (str_contains(names->keys.at[i], STR(",")) || is_among(colours[i], colours, i))
            colours[i] = 0;
    for (size_t i = 0; i < count; i++) {
        if (colours[i])
            continue;
        while (next < GROUP_COLOURS && is_among(PALETTE[next], colours, count))
            next++;
        colours[i] = PALETTE[next++ % GROUP_COLOURS];
    }
}
