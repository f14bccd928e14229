/* The book: one HTML page that says whether a run can be trusted and what it found. book.c
 * describes its parts. */
#ifndef IGSIEVE_FIGURE_BOOK_BOOK_H
#define IGSIEVE_FIGURE_BOOK_BOOK_H

#include "base/buf.h"
#include "base/options.h"

/* Any of the inputs may be NULL, or an empty file. */
typedef struct {
    const char *title, *by;
    const char *asc, *novel;
    TextList genotypes; /* stdin if there is none */
    TextList haplotypes, tables, figures;
} BookSources;

void book_page(const BookSources *sources, Buf *page);

#endif
