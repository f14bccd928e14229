#include "base/mem.h"

#include "base/diag.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, FIRST_PAGE = 2048, LARGEST_PAGE = 8 << 20 };

struct ArenaPage {
    struct ArenaPage *older;
    _Alignas(max_align_t) char bytes[];
};

static void *checked(void *block)
{
    if (!block)
        fail("out of memory; split the input or use a machine with more");
    return block;
}

static size_t bytes_for(size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        checked(NULL);
    return MAX(bytes, 1);
}

void *xmalloc(size_t count, size_t size)
{
    return checked(malloc(bytes_for(count, size)));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(bytes_for(count, size), 1));
}

void *xrealloc(void *block, size_t count, size_t size)
{
    return checked(realloc(block, bytes_for(count, size)));
}

void *xmalloc_aligned(size_t count, size_t size)
{
    size_t bytes = bytes_for(count, size);
    size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    size_t rounded = count_blocks(bytes, alignment) * alignment;
    void *block = checked(aligned_alloc(alignment, rounded));
    if (alignment == HUGE_PAGE)
        madvise(block, rounded, MADV_HUGEPAGE);
    return block;
}

void *xcalloc_aligned(size_t count, size_t size)
{
    return memset(xmalloc_aligned(count, size), 0, bytes_for(count, size));
}

void *vec_grow(void *items, size_t *cap, size_t count, size_t size)
{
    *cap = MAX(MAX(count, 8), 2 * *cap);
    return xrealloc(items, *cap, size);
}

void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

int compare_uint32(const void *one, const void *other)
{
    return COMPARE(*(const uint32_t *)one, *(const uint32_t *)other);
}

int compare_uint64(const void *one, const void *other)
{
    return COMPARE(*(const uint64_t *)one, *(const uint64_t *)other);
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    size_t bytes = bytes_for(count, size);
    size_t alignment = size == 1 ? 1 : _Alignof(max_align_t);
    size_t start = (arena->used + alignment - 1) & ~(alignment - 1);
    if (!arena->page || start + bytes > arena->size) {
        size_t margins = sizeof(struct ArenaPage) + READ_SLACK;
        size_t grown = arena->page ? MIN(4 * (arena->size + margins), LARGEST_PAGE) : FIRST_PAGE;
        arena->size = MAX(grown - margins, bytes);
        struct ArenaPage *page = xmalloc_aligned(arena->size + margins, 1);
        page->older = arena->page;
        arena->page = page;
        start = 0;
    }
    arena->used = start + bytes;
    return arena->page->bytes + start;
}

static void free_pages(struct ArenaPage *page)
{
    while (page) {
        struct ArenaPage *older = page->older;
        free(page);
        page = older;
    }
}

void arena_reset(Arena *arena)
{
    if (arena->page) {
        free_pages(arena->page->older);
        arena->page->older = NULL;
    }
    arena->used = 0;
}

void arena_free(Arena *arena)
{
    free_pages(arena->page);
    *arena = (Arena){0};
}
