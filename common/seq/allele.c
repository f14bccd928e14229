#include "seq/allele.h"

#include "base/dict.h"

Str allele_parent(Str name)
{
    size_t gene = allele_gene(name).len;
    return str_slice(name, 0, gene + str_find(str_slice(name, gene, name.len), '_'));
}

void allele_name_by_sequence(Buf *name, Str family, Str bases)
{
    enum { LETTERS = 6, BITS = 5 };
    uint64_t hash = hash_bytes(bases);
    buf_printf(name, STR_FORMAT "-", STR_ARGS(family));
    for (int i = 0; i < LETTERS; i++, hash >>= BITS)
        buf_char(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[hash % (1 << BITS)]);
    buf_printf(name, "*x%02x", (unsigned)(hash & 0xff));
}

bool allele_is_named_by_sequence(Str name)
{
    return str_contains(name, STR("*x"));
}

bool allele_is_novel(Str name)
{
    Str changes = str_slice(name, allele_parent(name).len, name.len);
    bool substituted = changes.len >= 4 && ascii_letter(changes.at[1]) &&
                       ascii_digit(changes.at[2]) && ascii_letter(changes.at[changes.len - 1]);
    return allele_locus(name).len && (substituted || allele_is_named_by_sequence(name));
}

bool allele_is_orphon(Str name)
{
    return str_contains(name, STR("/OR"));
}

Str allele_gene(Str name)
{
    return str_slice(name, 0, str_find(name, '*'));
}

Str allele_family(Str name)
{
    size_t end = 0;
    while (end < name.len && !strchr("-*/", name.at[end]) && !(end > 4 && name.at[end] == 'S'))
        end++;
    /* The D of IGKV1D-39 marks the duplicated cluster, not another family. */
    if (end > 5 && name.at[end - 1] == 'D' && ascii_digit(name.at[end - 2]))
        end--;
    return str_slice(name, 0, end);
}

Str allele_locus(Str name)
{
    bool known = name.len >= 3 && name.at[2] &&
                 ((str_starts_with(name, "IG") && strchr("HKL", name.at[2])) ||
                  (str_starts_with(name, "TR") && strchr("ABDG", name.at[2])));
    return str_slice(name, 0, known ? 3 : 0);
}

char allele_segment(Str name)
{
    if (name.len < 4 || allele_locus(name).len == 0)
        return 0;
    char letter = name.at[3];
    if (letter == 'V' || letter == 'J')
        return letter;
    return letter == 'D' && allele_gene(name).len > 4 ? 'D' : 'C';
}

Str allele_kind(Str name)
{
    return str_slice(name, 0, allele_segment(name) ? 4 : 0);
}

bool call_next(Str *call, Str *name)
{
    while (str_next(call, ',', name)) {
        *name = str_trim(*name);
        if (name->len)
            return true;
    }
    return false;
}

Str call_first(Str call)
{
    Str name;
    return call_next(&call, &name) ? name : STR("");
}

bool joined_next(Str *joined, Str *name)
{
    while (joined->len) {
        size_t end = 0;
        for (bool numbered = false; end < joined->len; end++) {
            if (joined->at[end] == ',' || (joined->at[end] == '/' && numbered))
                break;
            numbered |= joined->at[end] == '*';
        }
        *name = str_trim(str_slice(*joined, 0, end));
        *joined = str_slice(*joined, end + 1, joined->len);
        if (name->len)
            return true;
    }
    return false;
}
