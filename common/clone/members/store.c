/* A member's text as it is put aside. Its three alignments are most of a row and much alike, so
 * each is stored as its differences from another. */
#include "clone/members/store.h"

#include "clone/differences.h"
#include "seq/imgt.h"

/* Both only bound the memory. The texts of a larger clone are fetched again, one at a time. */
enum { MAX_GERMLINES = 1 << 16, MAX_TEXTS_AT_HAND = 4096 };

typedef struct {
    uint32_t germline; /* its number in the thread's Dict, or DICT_ABSENT */
    uint32_t cells;
    uint16_t lengths[N_PARTS];
    Insertion insertions[MAX_INSERTIONS];
} StoredHeader;

static void store_differences(Str text, Str model, Buf *out)
{
    size_t common = MIN(text.len, model.len);
    char *room = buf_room(out, common + sizeof(uint64_t) * blocks_for(common));
    out->len +=
        (size_t)(WIDE_KERNEL_CALL(pack_differences)((Str){text.at, common}, model.at, room) - room);
    buf_str(out, str_slice(text, common, text.len));
}

/* Advances `*stored`. */
static Str expand(const char **stored, size_t length, Str model, Buf *out)
{
    size_t common = MIN(length, model.len);
    out->len = 0;
    const char *next = WIDE_KERNEL_CALL(unpack_differences)(*stored, (Str){model.at, common},
                                                            buf_room(out, length));
    out->len = common;
    buf_str(out, (Str){next, length - common});
    *stored = next + length - common;
    return buf_view(out);
}

/* The germline against which the other alignments are stored, and the other germline. */
static MemberPart model_part(const StoredHeader *header)
{
    return header->lengths[PART_GERMLINE] ? PART_GERMLINE : PART_D_MASK;
}

static MemberPart other_part(const StoredHeader *header)
{
    return header->lengths[PART_GERMLINE] ? PART_D_MASK : PART_GERMLINE;
}

void store_member(ThreadStore *thread, Member member, const MemberText *text, Buf *out)
{
    const Str *parts = text->parts;
    StoredHeader header = {.cells = (uint32_t)text->cells.len};
    for (MemberPart part = 0; part < N_PARTS; part++)
        header.lengths[part] = (uint16_t)parts[part].len;
    Str model = parts[model_part(&header)], v_germline = str_slice(model, 0, IMGT_JUNCTION_OFFSET);
    header.germline = thread->germlines.keys.len < MAX_GERMLINES
                          ? dict_add(&thread->germlines, v_germline)
                          : dict_find(&thread->germlines, v_germline);
    memcpy(header.insertions, text->insertions, sizeof header.insertions);
    size_t start = out->len;
    buf_fill(out, 0, sizeof member);
    buf_str(out, (Str){(const char *)&header, sizeof header});
    buf_str(out, text->cells);
    buf_str(out, parts[PART_JUNCTION]);
    size_t known = header.germline == DICT_ABSENT ? 0 : v_germline.len;
    buf_str(out, str_slice(model, known, model.len));
    store_differences(parts[other_part(&header)], model, out);
    size_t read_start = out->len;
    store_differences(parts[PART_SEQUENCE], model, out);
    member.hash = (uint32_t)(hash_bytes(text->cells) +
                             hash_bytes(str_slice(buf_view(out), read_start, out->len)));
    memcpy(out->at + start, &member, sizeof member);
}

/* The bytes of the first member and of those that lie right after it, as in a table sorted by
 * clone. */
static size_t adjoining_bytes(const MemberStore *store, const uint32_t *rows, size_t count)
{
    const MemberPlace *first = &store->places.at[rows[0]];
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const MemberPlace *place = &store->places.at[rows[i]];
        if (place->thread != first->thread || place->offset != first->offset + bytes)
            break;
        bytes += place->bytes;
    }
    return bytes;
}

Member *fetch_members(const MemberStore *store, const uint32_t *rows, size_t count, Arena *arena)
{
    Member *members = arena_alloc(arena, count, sizeof *members);
    Str fetched = {0};
    for (size_t i = 0; i < count; i++) {
        MemberPlace place = store->places.at[rows[i]];
        const Spool *spool = &store->threads[place.thread].spool;
        if (count > MAX_TEXTS_AT_HAND) {
            spool_fetch(spool, place.offset, sizeof *members, (char *)&members[i]);
        } else {
            if (fetched.len == 0) {
                size_t bytes = adjoining_bytes(store, rows + i, count - i);
                char *room = arena_alloc(arena, bytes, 1);
                spool_fetch(spool, place.offset, bytes, room);
                fetched = (Str){room, bytes};
            }
            memcpy(&members[i], fetched.at, sizeof *members);
            members[i].stored = fetched.at;
            fetched = str_slice(fetched, place.bytes, fetched.len);
        }
        members[i].row = rows[i];
    }
    return members;
}

void member_load(const MemberStore *store, const Member *member, MemberText *text)
{
    MemberPlace place = store->places.at[member->row];
    const ThreadStore *thread = &store->threads[place.thread];
    if (!member->stored)
        spool_fetch(&thread->spool, place.offset, place.bytes,
                    buf_room(&text->stored, place.bytes));
    const char *stored = (member->stored ? member->stored : text->stored.at) + sizeof *member;
    StoredHeader header;
    memcpy(&header, stored, sizeof header);
    memcpy(text->insertions, header.insertions, sizeof header.insertions);
    text->cells = (Str){stored + sizeof header, header.cells};
    Str junction = {text->cells.at + text->cells.len, header.lengths[PART_JUNCTION]};
    text->parts[PART_JUNCTION] = junction;

    MemberPart first = model_part(&header), other = other_part(&header);
    Buf *germline = &text->expanded[first];
    germline->len = 0;
    if (header.germline != DICT_ABSENT)
        buf_str(germline, thread->germlines.keys.at[header.germline]);
    Str rest = {junction.at + junction.len, header.lengths[first] - germline->len};
    buf_str(germline, rest);
    Str model = text->parts[first] = buf_view(germline);
    const char *next = rest.at + rest.len;
    text->parts[other] = expand(&next, header.lengths[other], model, &text->expanded[other]);
    text->parts[PART_SEQUENCE] =
        expand(&next, header.lengths[PART_SEQUENCE], model, &text->expanded[PART_SEQUENCE]);
}

void member_text_free(MemberText *text)
{
    buf_free(&text->stored);
    for (MemberPart part = 0; part < N_PARTS; part++)
        buf_free(&text->expanded[part]);
}

Row member_row(const MemberStore *store, Str cells, Str *fields)
{
    for (size_t column = 0; column < store->width; column++)
        fields[column] = STR("");
    const char *next = cells.at;
    for (size_t i = 0; i < store->kept.len; i++) {
        const char *start = next;
        while (*next != '\t')
            next++;
        fields[store->kept.at[i]] = (Str){start, (size_t)(next++ - start)};
    }
    return (Row){.fields = fields};
}
