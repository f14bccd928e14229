#include "dgene/cdr3/index.h"

#include "base/threads.h"
#include "seq/kmers.h"

#include <pthread.h>

enum { WORD = 8, WORDS = 1 << 2 * WORD, MAX_PARTS = 16, PREFETCH_AHEAD = 24 };

/* Every position is filed under the word that starts there, with A for what is not a base. */
struct Cdr3Index {
    size_t n_cdr3s, text_size;
    char *text; /* the CDR3s, with a newline before and after each */
    uint32_t *positions;
    uint32_t first[WORDS + 1]; /* each word's first entry in `positions`, where they ascend */

    pthread_mutex_t lock; /* guards the answers */
    Dict asked;
    VEC(NextBases) answers;
};

typedef struct {
    Cdr3Index *index;
    size_t n_parts;
    uint32_t (*next)[WORDS]; /* for each part of the text: counts, then places to write */
    bool filing;
} Building;

static void scan_part(void *context, size_t part, size_t worker)
{
    (void)worker;
    const Building *building = context;
    const char *text = building->index->text;
    uint32_t *positions = building->index->positions, *next = building->next[part];
    size_t size = building->index->text_size, word = 0;
    size_t start = size * part / building->n_parts, end = size * (part + 1) / building->n_parts;
    for (size_t i = start; i < start + WORD - 1; i++)
        word = 4 * word + base_code(text[i]) % 4;
    for (size_t i = start; i < end; i++) {
        word = (4 * word + base_code(text[i + WORD - 1]) % 4) % WORDS;
        if (building->filing)
            positions[next[word]] = (uint32_t)i;
        next[word]++;
    }
}

void counts_to_places(uint32_t *counts, size_t n_parts, size_t n_words, uint32_t *first)
{
    uint32_t filed = first[0] = 0;
    for (size_t word = 0; word < n_words; word++) {
        for (size_t part = 0; part < n_parts; part++) {
            uint32_t count = counts[part * n_words + word];
            counts[part * n_words + word] = filed;
            filed += count;
        }
        first[word + 1] = filed;
    }
}

static void file_positions(Cdr3Index *index)
{
    Building building = {.index = index, .n_parts = MIN(thread_count(), MAX_PARTS)};
    building.next = xcalloc(building.n_parts, sizeof *building.next);
    index->positions = xmalloc_aligned(index->text_size + PREFETCH_AHEAD, sizeof(uint32_t));
    memset(index->positions + index->text_size, 0, PREFETCH_AHEAD * sizeof(uint32_t));
    parallel_for(building.n_parts, scan_part, &building);
    counts_to_places((uint32_t *)building.next, building.n_parts, WORDS, index->first);
    building.filing = true;
    parallel_for(building.n_parts, scan_part, &building);
    free(building.next);
}

typedef struct {
    const Cdr3s *cdr3s;
    char *text;
} Copying;

static void copy_part(void *context, size_t part, size_t worker)
{
    (void)worker;
    const Cdr3Part *parts = ((Copying *)context)->cdr3s->parts;
    char *place = ((Copying *)context)->text;
    for (size_t before = 0; before < part; before++)
        place += parts[before].text.len;
    if (parts[part].text.len)
        memcpy(place, parts[part].text.at, parts[part].text.len);
}

static void copy_text(Cdr3Index *index, const Cdr3s *cdr3s)
{
    size_t size = 1;
    for (size_t part = 0; part < cdr3s->n_parts; part++)
        size += cdr3s->parts[part].text.len;
    if (size > UINT32_MAX - 2 * MAX_CDR3)
        fail("the distinct CDR3s hold over 4 billion bases; use a sample of them");
    index->text_size = size;
    index->text = xmalloc_aligned(size + MAX_CDR3 + 1, 1);
    index->text[0] = '\n';
    memset(index->text + size, 0, MAX_CDR3 + 1);
    parallel_for(cdr3s->n_parts, copy_part, &(Copying){cdr3s, index->text + 1});
}

Cdr3Index *index_new(const Cdr3s *cdr3s)
{
    Cdr3Index *index = xcalloc(1, sizeof *index);
    pthread_mutex_init(&index->lock, NULL);
    index->n_cdr3s = cdr3s->count;
    copy_text(index, cdr3s);
    file_positions(index);
    return index;
}

void index_free(Cdr3Index *index)
{
    pthread_mutex_destroy(&index->lock);
    dict_free(&index->asked);
    vec_free(&index->answers);
    free(index->text);
    free(index->positions);
    free(index);
}

size_t index_size(const Cdr3Index *index)
{
    return index->n_cdr3s;
}

/* A walk through the places of a string's rarest word, in ascending order. The text is far larger
 * than the cache, so callers use each occurrence as it is found. */
typedef struct {
    const char *text;
    Str string;
    const uint32_t *next, *end;
    uint32_t shift;   /* of that word within the string */
    uint32_t *sorted; /* a copy of the places, if they are those of several words; free() it */
} PlaceWalk;

static PlaceWalk occurrences_of(const Cdr3Index *index, Str string)
{
    PlaceWalk walk = {index->text, string, index->positions, index->positions};
    if (string.len == 0 || string.len > MAX_CDR3)
        return walk;
    size_t known = MIN(string.len, WORD), spare_bits = 2 * (WORD - known);
    size_t word = 0, count = SIZE_MAX;
    for (size_t i = 0; i < string.len; i++) {
        word = (4 * word + base_code(string.at[i]) % 4) % WORDS;
        size_t from = index->first[word << spare_bits], to = index->first[(word + 1) << spare_bits];
        if (i + 1 >= known && to - from < count) {
            walk.shift = (uint32_t)(i + 1 - known);
            walk.next = index->positions + from;
            count = to - from;
        }
    }
    if (spare_bits) {
        walk.sorted = xcalloc(count + PREFETCH_AHEAD, sizeof *walk.sorted);
        walk.next = memcpy(walk.sorted, walk.next, count * sizeof *walk.sorted);
        sort_items(walk.sorted, count, sizeof *walk.sorted, compare_uint32);
    }
    walk.end = walk.next + count;
    return walk;
}

static inline uint64_t eight_letters(const char *text)
{
    uint64_t letters;
    memcpy(&letters, text, sizeof letters);
    return letters;
}

/* As memcmp(), without the call and with no branch on the letters. */
static inline bool starts_with(const char *text, Str string)
{
    if (string.len < sizeof(uint64_t))
        return memcmp(text, string.at, string.len) == 0;
    size_t last = string.len - sizeof(uint64_t);
    uint64_t differences = eight_letters(text + last) ^ eight_letters(string.at + last);
    for (size_t i = 0; i < last; i += sizeof(uint64_t))
        differences |= eight_letters(text + i) ^ eight_letters(string.at + i);
    return differences == 0;
}

/* Where the string next starts, or 0 after the last. */
static inline uint32_t next_occurrence(PlaceWalk *walk)
{
    while (walk->next != walk->end) {
        const char *ahead =
            walk->text + (MAX(walk->next[PREFETCH_AHEAD], walk->shift) - walk->shift);
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + walk->string.len);
        uint32_t place = *walk->next++;
        if (place > walk->shift && starts_with(walk->text + place - walk->shift, walk->string))
            return place - walk->shift;
    }
    return 0;
}

/* The start of the CDR3 after the one that goes on at `position`. */
static inline uint32_t next_cdr3(const Cdr3Index *index, size_t position)
{
    return (uint32_t)(position + str_find((Str){index->text + position, MAX_CDR3}, '\n') + 1);
}

static NextBases count_neighbours(const Cdr3Index *index, Str string)
{
    uint32_t counts[2][BASE_OTHER + 1] = {0};
    unsigned counted[2] = {0}; /* a bit for each base seen in the CDR3 in hand */
    PlaceWalk walk = occurrences_of(index, string);
    for (uint32_t start, last = 0; (start = next_occurrence(&walk)); last = start) {
        bool same_cdr3 = start - last < MAX_CDR3 && start < next_cdr3(index, last);
        unsigned bases[2] = {base_code(index->text[start - 1]),
                             base_code(index->text[start + string.len])};
        for (Side side = LEFT; side <= RIGHT; side++) {
            counted[side] *= same_cdr3;
            counts[side][bases[side]] += !(counted[side] >> bases[side] & 1);
            counted[side] |= 1U << bases[side];
        }
    }
    free(walk.sorted);
    NextBases neighbours;
    for (Side side = LEFT; side <= RIGHT; side++)
        memcpy(neighbours.cdr3s[side], counts[side], sizeof neighbours.cdr3s[side]);
    return neighbours;
}

NextBases index_neighbours(Cdr3Index *index, Str string)
{
    pthread_mutex_lock(&index->lock);
    uint32_t number = dict_find(&index->asked, string);
    NextBases answer = number == DICT_ABSENT ? (NextBases){0} : index->answers.at[number];
    pthread_mutex_unlock(&index->lock);
    if (number != DICT_ABSENT)
        return answer;
    answer = count_neighbours(index, string);
    pthread_mutex_lock(&index->lock);
    if (dict_add(&index->asked, string) == index->answers.len)
        vec_push(&index->answers, answer);
    pthread_mutex_unlock(&index->lock);
    return answer;
}

Placement index_placement(const Cdr3Index *index, Str string)
{
    PlaceWalk walk = occurrences_of(index, string);
    uint32_t at_distance[2][MAX_CDR3] = {0}, unseen = 0, most = 0;
    uint64_t offsets_by_room[MAX_CDR3 + 1] = {0}; /* whole numbers, so row order cannot matter */
    Placement placement = {0};
    for (uint32_t start; (start = next_occurrence(&walk));) {
        if (start < unseen)
            continue;
        unseen = next_cdr3(index, start + string.len);
        const char *first = (const char *)memrchr(index->text, '\n', start) + 1;
        size_t before = (size_t)(index->text + start - first),
               after = unseen - 1 - start - string.len;
        placement.cdr3s++;
        offsets_by_room[before + after + 1] += before;
        at_distance[LEFT][before]++;
        at_distance[RIGHT][after]++;
        most = MAX(most, MAX(at_distance[LEFT][before], at_distance[RIGHT][after]));
    }
    free(walk.sorted);
    for (size_t room = 1; room <= MAX_CDR3; room++)
        placement.relative_position += (double)offsets_by_room[room] / (double)room;
    placement.relative_position /= (double)placement.cdr3s;
    placement.anchored = most / (double)placement.cdr3s;
    return placement;
}
