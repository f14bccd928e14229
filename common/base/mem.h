/* Allocation that cannot return NULL, growing arrays, and arenas. */
#ifndef IGSIEVE_BASE_MEM_H
#define IGSIEVE_BASE_MEM_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#undef MIN
#undef MAX
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* How many blocks of that size hold `count` items. */
static inline size_t count_blocks(size_t count, size_t block)
{
    return (count + block - 1) / block;
}

/* Vector code may read this many bytes past the end of a Buf, an arena's block or a row's field. */
enum { READ_SLACK = 64 };

#define ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

/* Room for `count` items of `size` bytes; release with free(). */
void *xmalloc(size_t count, size_t size) ALLOCATES;
void *xcalloc(size_t count, size_t size) ALLOCATES;
void *xrealloc(void *block, size_t count, size_t size) ALLOCATES;
/* Aligned for vectors. Large blocks get huge pages, which suit random access and fault less. */
void *xmalloc_aligned(size_t count, size_t size) ALLOCATES;
void *xcalloc_aligned(size_t count, size_t size) ALLOCATES;

/* A growing array, empty when zeroed:  VEC(int) v = {0};  vec_push(&v, 7);  vec_free(&v); */
#define VEC(Item)                                                                                  \
    struct {                                                                                       \
        Item *at; /* NOLINT(bugprone-macro-parentheses): a type */                                 \
        size_t len, cap;                                                                           \
    }
/* Makes room for `count` items in all. */
#define vec_reserve(v, count)                                                                      \
    ((count) > (v)->cap ? (void)((v)->at = vec_grow((v)->at, &(v)->cap, (count), sizeof *(v)->at)) \
                        : (void)0)
#define vec_push(v, ...) (vec_reserve(v, (v)->len + 1), (void)((v)->at[(v)->len++] = (__VA_ARGS__)))
#define vec_free(v) (free((v)->at), (v)->at = NULL, (void)((v)->len = (v)->cap = 0))
void *vec_grow(void *items, size_t *cap, size_t count, size_t size) ALLOCATES;

/* qsort that accepts an empty array at NULL. */
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
int compare_uint32(const void *one, const void *other);
int compare_uint64(const void *one, const void *other);

/* Many small blocks that never move and are released together. Empty when zeroed. */
typedef struct {
    struct ArenaPage *page;
    size_t used, size;
} Arena;

void *arena_alloc(Arena *arena, size_t count, size_t size) ALLOCATES; /* not zeroed */
void arena_reset(Arena *arena); /* forgets the blocks and keeps the largest page */
void arena_free(Arena *arena);

#endif
