/* The stages of loading a set, which germline.c puts in order. */
#ifndef IGSIEVE_GERMLINE_LOADER_H
#define IGSIEVE_GERMLINE_LOADER_H

#include "base/buf.h"
#include "germline/germline.h"

/* records.c: a file's records as it states them, before any is checked, numbered or combined. */

typedef struct {
    Str name, sequence;
    Str barred_word; /* a FASTA title's first word, if it has bars and is not IMGT's */
    Str asc_name;
    Str parent;   /* the known allele from which a novel one was inferred, or empty */
    Str species;  /* such as "Mus musculus", without a strain; empty if unstated */
    Str aliases;  /* joined by commas */
    Locus locus;  /* LOCUS_ANY if unstated */
    char segment; /* 0 if unstated */
    Functionality functionality;
    int anchor;   /* of a J, or NO_ANCHOR if unstated */
    int cdr3_end; /* a GermlineSet's anchor, often wrong: 1-based in `sequence`, or 0 if unstated */
    bool rejected; /* by a genotype table */
    uint64_t line; /* 0 in JSON */
} AlleleRecord;

typedef struct {
    const char *name;
    Str release;          /* what the file says of itself, or empty */
    Str version;          /* a GermlineSet's, such as "9 of 2024-10-12" */
    bool genotype, novel; /* a table from genocall, or from novelcall */
    VEC(AlleleRecord) records;
    Arena text;
} RecordFile;

enum { MAX_GERMLINE_RECORDS = 1000000 };

/* FASTA, a table or GermlineSet JSON, not compressed. `name` must outlive the result. */
RecordFile records_parse(const char *name, Str bytes);
const RecordFile *records_built_in(Species species); /* read once, and kept; for any thread */
/* Where the file holds several species, keeps the records of the one whose name starts with
 * `chosen`. Fails, saying how to choose, if that is empty or does not single one out; if `strict`,
 * also where the file's only species is another. */
void records_keep_one_species(RecordFile *file, Str chosen, bool strict);
Str species_of_record(const AlleleRecord *record);
void records_free(RecordFile *file);

struct json_t;
Str json_member(const struct json_t *object, const char *key); /* empty unless it is a string */
Str keep_printable(Arena *arena, Str text); /* a copy with spaces for control characters */

/* curate.c: checks a record's letters, settles its segment and locus, numbers it and finds its
 * anchor. Any thread may call this. */

typedef struct {
    /* Its name, locus, segment, functionality, sequences, anchor and frame. A D or C gene's locus
     * may stay LOCUS_ANY. */
    Allele allele;
    const char *fault; /* why the record cannot be used, or NULL */
    bool shortened;    /* it lost bases to its numbering */
} Curated;

Curated curate(const AlleleRecord *record, bool built_in, Arena *arena);

/* numbering.c: IMGT unique numbering (Lefranc et al. 2003) for a V gene without gaps. */

enum { MAX_V_BASES = 2000 };

typedef struct {
    Locus locus;   /* whose profile fitted */
    size_t leader; /* bases before position 1, which are left out */
} Numbering;

/* Replaces `gapped` with `bases` under IMGT gaps. With LOCUS_ANY every locus is tried. False if the
 * sequence, of up to MAX_V_BASES, does not resemble a V gene. */
bool number_v(Str bases, Locus locus, Buf *gapped, Numbering *found);

/* Where FR3 lacks codons, the profile may misplace the end of CDR2. So this takes CDR2 and FR3 from
 * `given`, the same gene under IMGT's gaps, less the empty columns that IMGT added to FR3. */
void keep_given_cdr2(Str given, Numbering found, Buf *gapped);

#endif
