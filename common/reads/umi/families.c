#include "reads/umi/families.h"

#include "io/table/cells.h"

/* Limits on the work for a UMI that many molecules share, such as a run of Gs. */
enum { MOST_SEEDS_TRIED = 2000, MOST_ALIGNED = 8, FEW_FAMILIES = 8 };

typedef struct ShardRead {
    PackedUmi umi;
    uint64_t row;
    Str line;
    CopyRead read;
    uint32_t mean_quality; /* in sixteenths */
    uint32_t next;         /* of its family, or NO_FAMILY */
} ShardRead;

/* A family's first and best read, which the others are compared with. */
typedef struct FamilySeed {
    uint32_t first, last, rows;
    uint64_t count;
    ReadSketch sketch;
} FamilySeed;

CopyRead read_of_line(const LineColumns *columns, Str line, uint64_t count)
{
    CalledBases called = {{line.at, 0}, {line.at, 0}};
    Str cell;
    for (int column = 0;
         column <= MAX(columns->sequence, columns->quality) && str_next(&line, '\t', &cell);
         column++) {
        if (column == columns->sequence)
            called.bases = cell;
        if (column == columns->quality)
            called.quality = cell;
    }
    return copy_read(called, (uint32_t)MIN(count, UINT32_MAX));
}

void write_molecule(const LineColumns *columns, Str line, CalledBases molecule, uint64_t count,
                    Buf *out)
{
    size_t start = 0;
    for (int column = 0; start <= line.len; column++) {
        Str cell = str_slice(line, start, line.len);
        cell.len = str_find(cell, '\t');
        start += cell.len + 1;
        if (column == columns->count)
            cell_integer(out, (int64_t)count);
        else
            cell_str(out, column == columns->sequence     ? molecule.bases
                          : column == columns->quality    ? molecule.quality
                          : column == columns->duplicates ? STR("1")
                                                          : cell);
    }
    end_row(out);
}

static uint32_t mean_quality(Str quality)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < quality.len; i++)
        sum += (unsigned char)quality.at[i];
    return (uint32_t)(16 * (uint64_t)sum / MAX(quality.len, 1));
}

/* By UMI, and then the best first: whole, standing for most reads, of best quality, earliest. */
static int compare_reads(const void *one, const void *other)
{
    const ShardRead *a = one, *b = other;
    int order = compare_umis(a->umi, b->umi);
    order = order ? order : COMPARE(a->read.unread_end > 0, b->read.unread_end > 0);
    order = order ? order : COMPARE(b->read.count, a->read.count);
    order = order ? order : COMPARE(b->mean_quality, a->mean_quality);
    return order ? order : COMPARE(a->row, b->row);
}

static void load_reads(const LineColumns *columns, ShardFamilies *shard)
{
    Str records = buf_view(&shard->records);
    shard->reads.len = 0;
    for (size_t done = 0; done < records.len;) {
        UmiRecord record;
        memcpy(&record, records.at + done, sizeof record);
        Str line = {records.at + done + sizeof record, record.line_bytes - 1};
        CopyRead read = read_of_line(columns, line, record.count);
        vec_push(&shard->reads, (ShardRead){record.umi, record.row, line, read,
                                            mean_quality(read.called.quality), NO_FAMILY});
        done += sizeof record + record.line_bytes;
    }
    sort_items(shard->reads.at, shard->reads.len, sizeof(ShardRead), compare_reads);
}

/* Most UMIs have one molecule, so the first seed is tried before any sketch is made. */
static FamilySeed *find_seed(ShardFamilies *shard, const CopyRead *read, ReadSketch *sketch)
{
    FamilySeed *seeds = shard->seeds.at;
    size_t count = shard->seeds.len;
    CopyAlignment alignment;
    if (count == 1 && align_copy(&shard->reads.at[seeds->first].read, read, &alignment))
        return seeds;
    *sketch = KERNEL_CALL(sketch_read)(read->called.bases);
    uint64_t nearest[MOST_ALIGNED];
    size_t n_nearest = 0;
    for (size_t i = count - MIN(count, MOST_SEEDS_TRIED); count > 1 && i < count; i++)
        keep_nearest(nearest, &n_nearest, MOST_ALIGNED, sketch_distance(*sketch, seeds[i].sketch),
                     (uint32_t)i);
    for (size_t i = 0; i < n_nearest; i++) {
        FamilySeed *seed = &seeds[(uint32_t)nearest[i]];
        if (align_copy(&shard->reads.at[seed->first].read, read, &alignment))
            return seed;
    }
    return NULL;
}

static void divide_reads(ShardFamilies *shard, uint32_t first, uint32_t end)
{
    shard->seeds.len = 0;
    for (uint32_t i = first; i < end; i++) {
        const CopyRead *read = &shard->reads.at[i].read;
        ReadSketch sketch;
        FamilySeed *seed = find_seed(shard, read, &sketch);
        if (seed) {
            seed->last = shard->reads.at[seed->last].next = i;
            seed->count += read->count;
            seed->rows++;
        } else {
            vec_push(&shard->seeds, (FamilySeed){i, i, 1, read->count, sketch});
        }
    }
}

/* Do the reads differ at no more than `share` of the `count` bases at their C ends, or V ends? */
static bool end_alike(Str a, Str b, bool at_c_end, size_t count, double share)
{
    return MIN(a.len, b.len) >= count &&
           (double)KERNEL_CALL(count_differences)(a.at + at_c_end * (a.len - count),
                                                  b.at + at_c_end * (b.len - count),
                                                  count) <= share * (double)count;
}

/* A strand that switched templates in the PCR keeps its UMI and the bases next to it. At the C end
 * those hold the junction. At the V end they are only a gene, so there it takes a lone read and a
 * UMI too long to be shared by chance. */
static bool is_chimeric_copy(const ShardFamilies *shard, const FamilySeed *seed)
{
    const ShardRead *own = &shard->reads.at[seed->first];
    bool lone = seed->count == 1 && own->umi.length >= READS.long_umi;
    for (size_t i = 0; shard->seeds.len <= FEW_FAMILIES && i < shard->seeds.len; i++) {
        const FamilySeed *larger = &shard->seeds.at[i];
        Str a = shard->reads.at[larger->first].read.called.bases, b = own->read.called.bases;
        if (larger->count >= 2 * seed->count &&
            (end_alike(a, b, true, READS.junction_reach, READS.junction_differs) ||
             (lone && end_alike(a, b, false, READS.start_reach, READS.start_differs))))
            return true;
    }
    return false;
}

static void add_family(const LineColumns *columns, ShardFamilies *shard, const FamilySeed *seed)
{
    shard->members.len = 0;
    for (uint32_t i = seed->first; i != NO_FAMILY; i = shard->reads.at[i].next)
        vec_push(&shard->members, shard->reads.at[i].read);
    CalledBases molecule = consensus_call(&shard->consensus, shard->members.at, shard->members.len);
    const ShardRead *best = &shard->reads.at[seed->first];
    if (best->read.unread_end && !shard->keeps_unread) {
        shard->unread++;
        shard->closed += close_unread(&shard->consensus, &best->read, &molecule);
    }
    ReadSketch sketch = seed->rows > 1 ? KERNEL_CALL(sketch_read)(molecule.bases) : seed->sketch;
    vec_push(&shard->families, (UmiFamily){best->umi, sketch, shard->lines.len, seed->count});
    write_molecule(columns, best->line, molecule, seed->count, &shard->lines);
}

void families_find(const LineColumns *columns, ShardFamilies *shard)
{
    shard->families.len = shard->lines.len = 0;
    load_reads(columns, shard);
    const ShardRead *reads = shard->reads.at;
    for (uint32_t first = 0, end = 0; first < shard->reads.len; first = end) {
        while (end < shard->reads.len && !compare_umis(reads[first].umi, reads[end].umi))
            end++;
        divide_reads(shard, first, end);
        size_t before = shard->families.len;
        for (const FamilySeed *seed = shard->seeds.at; seed < shard->seeds.at + shard->seeds.len;
             seed++) {
            if (is_chimeric_copy(shard, seed))
                shard->chimeric_rows += seed->rows;
            else
                add_family(columns, shard, seed);
        }
        shard->shared_umis += shard->families.len > before + 1;
    }
}

void families_append(UmiFamilies *families, const ShardFamilies *shard)
{
    if (families->all.len + shard->families.len >= NO_FAMILY)
        fail("more than 4 billion molecules; give each sample on its own");
    for (size_t i = 0; i < shard->families.len; i++) {
        vec_push(&families->all, shard->families.at[i]);
        families->all.at[families->all.len - 1].offset += families->bytes;
    }
    spool_add(&families->lines, buf_view(&shard->lines));
    families->bytes += shard->lines.len;
}

Str families_fetch(const UmiFamilies *families, size_t first, size_t end, Buf *text)
{
    uint64_t offset = families->all.at[first].offset;
    size_t bytes =
        (end < families->all.len ? families->all.at[end].offset : families->bytes) - offset;
    char *room = buf_room(text, bytes);
    spool_fetch(&families->lines, offset, bytes, room);
    text->len += bytes;
    return (Str){room, bytes};
}

void shard_families_free(ShardFamilies *shard)
{
    buf_free(&shard->records);
    vec_free(&shard->families);
    buf_free(&shard->lines);
    vec_free(&shard->reads);
    vec_free(&shard->seeds);
    vec_free(&shard->members);
    consensus_work_free(&shard->consensus);
}
