/* The data of each kind of figure. The kind's file in gnuplot/ says what each block holds. */
#ifndef IGSIEVE_FIGURE_KINDS_KINDS_H
#define IGSIEVE_FIGURE_KINDS_KINDS_H

#include "figure/dataset.h"
#include "figure/figure.h"
#include "figure/names.h"
#include "figure/script.h"

typedef struct {
    Table *table;
    FigureOptions options;
    Dataset data; /* if it is left without marks, the figure says "No data" */
} Figure;

static inline Dataset *figure_read(Figure *figure, GroupColumns groups,
                                   const DatasetColumns *columns)
{
    figure->data = dataset_read(figure->table, &groups, columns, (size_t)figure->options.top);
    return &figure->data;
}

static inline GroupColumns figure_groups(Figure *figure, const char *first)
{
    return dataset_groups(figure->table, figure->options.by, first);
}

typedef void FigureData(Figure *figure, Script *script);

FigureData write_genotype, write_haplotype;                /* alleles.c */
FigureData write_diversity, write_abundance, write_length; /* curves.c */
FigureData write_usage, write_threshold, write_dposition;  /* genes.c */
FigureData write_isotype, write_mutation, write_distance;  /* distributions.c */
FigureData write_overlap, write_clones;                    /* matrices.c */
FigureData write_mutability, write_logo, write_map;        /* models.c */
FigureData write_density, write_interval, write_position;  /* selection.c */
FigureData write_dendrogram, write_tree;                   /* each in the file of its name */

#endif
