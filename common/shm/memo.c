#include "shm/memo.h"

#include "base/mem.h"

enum { SLOT_BITS = 18 };

typedef struct {
    uint64_t key; /* 0 while empty */
    ShmRate rate;
} Slot;

struct Memo {
    Slot slots[1 << SLOT_BITS];
};

Memo *memo_new(void)
{
    return xcalloc(1, sizeof(Memo));
}

void memo_free(Memo *memo)
{
    free(memo);
}

/* Fibonacci hashing. */
static size_t slot_of(uint64_t key)
{
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS));
}

/* The bases are digits in base 5, after the position: 5^21 x 314 is under 2^58. */
uint64_t memo_key(const Memo *memo, const ShmSite *site, int width, bool with_position)
{
    uint64_t key = 1U + (with_position ? site->imgt_position : 0U);
    for (int i = SHM_FLANK - width / 2; i <= SHM_FLANK + width / 2; i++)
        key = key * (BASE_OTHER + 1) + site->bases[i];
    const Slot *slot = &memo->slots[slot_of(key)];
    __builtin_prefetch(slot);
    __builtin_prefetch((const char *)(slot + 1) - 1);
    return key;
}

bool memo_find(const Memo *memo, uint64_t key, ShmRate *rate)
{
    const Slot *slot = &memo->slots[slot_of(key)];
    if (slot->key == key)
        *rate = slot->rate;
    return slot->key == key;
}

void memo_add(Memo *memo, uint64_t key, const ShmRate *rate)
{
    memo->slots[slot_of(key)] = (Slot){key, *rate};
}
