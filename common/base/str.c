#include "base/str.h"

int str_compare(Str a, Str b)
{
    size_t shared = MIN(a.len, b.len);
    int order = shared ? memcmp(a.at, b.at, shared) : 0;
    return order ? order : COMPARE(a.len, b.len);
}

bool str_equal_nocase(Str a, Str b)
{
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++)
        if (ascii_lower(a.at[i]) != ascii_lower(b.at[i]))
            return false;
    return true;
}

bool str_ends_with(Str text, const char *suffix)
{
    size_t len = strlen(suffix);
    return text.len >= len && str_is(str_slice(text, text.len - len, text.len), suffix);
}

bool str_contains(Str text, Str part)
{
    return part.len == 0 || (text.len && memmem(text.at, text.len, part.at, part.len));
}

Str str_trim(Str text)
{
    while (text.len && ascii_space(text.at[0]))
        text = (Str){text.at + 1, text.len - 1};
    while (text.len && ascii_space(text.at[text.len - 1]))
        text.len--;
    return text;
}

Str str_keep(Arena *arena, Str text)
{
    char *copy = arena_alloc(arena, text.len + 1, 1);
    if (text.len)
        memcpy(copy, text.at, text.len);
    copy[text.len] = '\0';
    return (Str){copy, text.len};
}

int word_number(const char *words, char separator, Str text)
{
    Str rest = str_of(words), word;
    for (int number = 0; str_next(&rest, separator, &word); number++)
        if (str_equal_nocase(word, text))
            return number;
    return -1;
}
