#include "selection/clones.h"

#define REPEATED                                                                                   \
    "clone_id " STR_FORMAT                                                                         \
    " is repeated within a group and region, and a clone's members are not "                       \
    "independent; run cloneconsensus before mutcount, or give --independent"

enum { PREFIX = sizeof(uint32_t) + 1 };

void clones_add(Repeats *repeats, const Row *row, uint32_t subject, Locus locus, Str clone)
{
    char key[MAX_REPEAT_KEY];
    if (PREFIX + clone.len > sizeof key)
        row_fail(row, "clone_id is over %zu bytes long; use shorter names", sizeof key - PREFIX);
    memcpy(key, &subject, sizeof subject);
    key[sizeof subject] = (char)locus;
    memcpy(key + PREFIX, clone.at, clone.len);
    if (repeats_add(repeats, (Str){key, PREFIX + clone.len}))
        row_fail(row, REPEATED, STR_ARGS(clone));
}

void clones_check(Repeats *repeats, const char *file)
{
    Str key;
    if (repeats_find(repeats, &key))
        fail_at(file, 0, REPEATED, STR_ARGS(str_slice(key, PREFIX, key.len)));
}
