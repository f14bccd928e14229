#include "align/table/gapped.h"

/* With N for the bases that are not evidence. */
static void copy_evidence(const EncodedRead *read, int start, int len, char *out)
{
    memcpy(out, read->letters + start, (size_t)len);
    for (int at = 0; at < len; at += 64) {
        uint64_t masked = read_bits(read->known, start + at) ^ read_bits(read->trusted, start + at);
        for (masked &= bits_before(len - at, 0); masked; masked &= masked - 1)
            out[at + __builtin_ctzll(masked)] = 'N';
    }
}

/* The read's letter for each position of the path, from its start, with '-' for deletions. */
static void lay_out(const EncodedRead *read, const AlignPath *path, char *out)
{
    int origin = path->blocks[0].start;
    for (const PathBlock *block = path->blocks; block <= path_last(path); block++) {
        if (block > path->blocks)
            memset(out + block[-1].end - origin, '-', (size_t)(block->start - block[-1].end));
        copy_evidence(read, block->start + block->diagonal, block->end - block->start,
                      out + block->start - origin);
    }
}

static void add_v(GappedRead *gapped, const EncodedRead *read, const GeneMatch *v)
{
    int first = v->path.blocks[0].start, end = path_last(&v->path)->end;
    char letters[MAX_TARGET];
    lay_out(read, &v->path, letters + first);
    memset(gapped->sequence, '.', MAX_V_COLUMNS);
    for (const PathBlock *run = v->target->runs + v->target->n_runs; run-- > v->target->runs;) {
        int from = MAX(run->start, first), to = MIN(run->end, end);
        if (from >= to)
            continue;
        memcpy(gapped->sequence + from + run->diagonal, letters + from, (size_t)(to - from));
        gapped->v = (AlignedRange){from + run->diagonal, MAX(gapped->v.end, to + run->diagonal)};
    }
    gapped->len = gapped->v.end;
    memcpy(gapped->germline, v->target->allele->gapped.at, (size_t)gapped->len);
}

static void add_junction(GappedRead *gapped, const Rearrangement *found)
{
    int start = path_read_end(&found->v.path), len = path_read_start(&found->j.path) - start;
    copy_evidence(found->read, start, len, gapped->sequence + gapped->len);
    memset(gapped->germline + gapped->len, 'N', (size_t)len);
    if (found->d.calls.len) {
        PathBlock d = found->d.block;
        gapped->d.start = gapped->len + d.start + d.diagonal - start;
        gapped->d.end = gapped->d.start + d.end - d.start;
        memcpy(gapped->germline + gapped->d.start, found->d.calls.at[0]->bases.at + d.start,
               (size_t)(d.end - d.start));
    }
    gapped->len += len;
}

static void add_j(GappedRead *gapped, const EncodedRead *read, const GeneMatch *j)
{
    int start = j->path.blocks[0].start, len = path_last(&j->path)->end - start;
    lay_out(read, &j->path, gapped->sequence + gapped->len);
    memcpy(gapped->germline + gapped->len, j->target->allele->bases.at + start, (size_t)len);
    gapped->j = (AlignedRange){gapped->len, gapped->len + len};
    gapped->len += len;
}

void gapped_build(GappedRead *gapped, const Rearrangement *found)
{
    gapped->len = 0;
    gapped->v = gapped->d = gapped->j = (AlignedRange){0};
    if (!found->v.target)
        return;
    add_v(gapped, found->read, &found->v);
    if (found->j.target) {
        add_junction(gapped, found);
        add_j(gapped, found->read, &found->j);
    }
}
