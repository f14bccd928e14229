#include "selection/pooled/clones.h"

#include "base/hash.h"

enum { PAGE_BYTES = 2000, MAX_CLONE_ID = 4096, FIRST_MEMBERS = 4096 };

#define REPEATED                                                                                   \
    "clone_id " STR_FORMAT                                                                         \
    " is repeated within a group and region, and a clone's members are not independent; run "      \
    "clonetree or cloneconsensus before mutcount, or give --independent"

/* A row in a part is this, then its clone_id, which with this makes its key, and for an edge then
 * its EdgeSums. */
typedef struct {
    uint32_t subject;
    uint16_t length;        /* of the clone_id */
    uint8_t is_edge, locus; /* a clone's edges are summed over its loci */
} CloneEntry;

typedef struct {
    int64_t x, n, logit; /* the last is times n */
} EdgeSums;

CloneCheck clone_check_new(Table *table, bool independent)
{
    CloneCheck check = {independent ? NO_COLUMN : table_find(table, "clone_id"),
                        table_find(table, "branch"), independent};
    int locus = table_find(table, "locus"); /* with which j_call need not be read */
    if (check.clone != NO_COLUMN)
        check.locus = locus == NO_COLUMN
                          ? find_locus_columns(table)
                          : (LocusColumns){locus, NO_COLUMN, table_find(table, "v_call")};
    return check;
}

bool clone_check_add(CloneCheck *check, const Row *row, uint32_t subject,
                     const Replicate *replicate)
{
    Str clone = row_text(row, check->clone), branch = row_text(row, check->branch);
    check->without_clone += clone.len == 0;
    if (clone.len == 0)
        return false;
    if (clone.len > MAX_CLONE_ID)
        row_fail(row, "clone_id is over %d bytes long; use shorter names", MAX_CLONE_ID);
    bool is_edge = str_is(branch, "trunk") || str_is(branch, "tip") || str_is(branch, "inner");
    CloneEntry entry = {subject, (uint16_t)clone.len, is_edge,
                        is_edge ? 0 : (uint8_t)row_locus(row, check->locus)};
    struct ClonePart *part =
        &check->parts[hash_integer(hash_bytes(clone) + subject, CLONE_PART_BITS)];
    size_t start = part->recent.len, known = check->first.keys.len;
    buf_str(&part->recent, (Str){(const char *)&entry, sizeof entry});
    buf_str(&part->recent, clone);
    if (is_edge) {
        EdgeSums edge = {replicate->x, replicate->n,
                         llrint((double)replicate->n * replicate->logit)};
        buf_str(&part->recent, (Str){(const char *)&edge, sizeof edge});
    } else if (known < FIRST_MEMBERS &&
               dict_add(&check->first,
                        str_slice(buf_view(&part->recent), start, part->recent.len)) < known) {
        row_fail(row, REPEATED, STR_ARGS(clone));
    }
    if (part->recent.len > PAGE_BYTES) {
        vec_push(&part->pages,
                 (ClonePage){spool_add(&check->spool, buf_view(&part->recent)), part->recent.len});
        part->recent.len = 0;
    }
    return is_edge;
}

static void read_part(Str rows, Dict *keys, const char *file, GroupSet *set)
{
    VEC(EdgeSums) sums = {0}; /* by key */
    CloneEntry entry;
    for (const char *at = rows.at; at < rows.at + rows.len;) {
        memcpy(&entry, at, sizeof entry);
        Str clone = {at + sizeof entry, entry.length};
        uint32_t number = dict_add(keys, (Str){at, sizeof entry + clone.len});
        EdgeSums edge = {0};
        if (entry.is_edge)
            memcpy(&edge, clone.at + clone.len, sizeof edge);
        at = clone.at + clone.len + (entry.is_edge ? sizeof edge : 0);
        if (number >= sums.len) {
            vec_push(&sums, edge);
            continue;
        }
        if (!entry.is_edge)
            fail_at(file, 0, REPEATED, STR_ARGS(clone));
        EdgeSums *sum = &sums.at[number];
        *sum = (EdgeSums){sum->x + edge.x, sum->n + edge.n, sum->logit + edge.logit};
    }
    for (size_t i = 0; set && i < sums.len; i++) {
        EdgeSums sum = sums.at[i];
        if (sum.n == 0) /* not an edge */
            continue;
        memcpy(&entry, keys->keys.at[i].at, sizeof entry);
        evidence_add_replicate(&set->subjects.at[entry.subject].evidence,
                               &(Replicate){sum.x, sum.n, (double)sum.logit / (double)sum.n});
        group_set_spill(set, 1);
    }
    vec_free(&sums);
}

void clone_check_finish(CloneCheck *check, const char *file, GroupSet *set)
{
    Dict keys = {0};
    Buf rows = {0};
    for (struct ClonePart *part = check->parts; part < check->parts + COUNT_OF(check->parts);
         part++) {
        rows.len = 0;
        for (size_t i = 0; i < part->pages.len; i++) {
            ClonePage page = part->pages.at[i];
            spool_fetch(&check->spool, page.offset, page.size, buf_room(&rows, page.size));
            rows.len += page.size;
        }
        buf_str(&rows, buf_view(&part->recent));
        read_part(buf_view(&rows), &keys, file, set);
        dict_clear(&keys);
        buf_free(&part->recent);
        vec_free(&part->pages);
    }
    if (check->without_clone && !check->independent)
        warning("no_clones",
                "took %llu rows with no clone_id as independent; if clones are expanded, run "
                "clonecall and clonetree first",
                (unsigned long long)check->without_clone);
    dict_free(&keys);
    dict_free(&check->first);
    buf_free(&rows);
    spool_free(&check->spool);
}
