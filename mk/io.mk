# The reader, the writer, and the filters that only pass tables on.

library += common/io/dialect/calls.c common/io/dialect/calls.h
library += common/io/dialect/derive.c common/io/dialect/derive.h
library += common/io/dialect/rules.c common/io/dialect/rules.h
library += common/io/dialect/schema.c common/io/dialect/schema.h
library += common/io/dialect/spelling.c common/io/dialect/spelling.h

library += common/io/stream/bgzf.c common/io/stream/bgzf.h
library += common/io/stream/gunzip.c common/io/stream/gunzip.h
library += common/io/stream/json.c common/io/stream/json.h
library += common/io/stream/output.c common/io/stream/output.h
library += common/io/stream/source.c common/io/stream/source.h
library += common/io/stream/spool.c common/io/stream/spool.h

library += common/io/table/cells.h
library += common/io/table/columns.c common/io/table/columns.h
library += common/io/table/duplicates.c common/io/table/duplicates.h
library += common/io/table/groups.c common/io/table/groups.h
library += common/io/table/lookup.c common/io/table/lookup.h
library += common/io/table/point_rows.c common/io/table/point_rows.h
library += common/io/table/projection.c common/io/table/projection.h
library += common/io/table/row.c common/io/table/row.h
library += common/io/table/row_counts.c common/io/table/row_counts.h
library += common/io/table/rows.c common/io/table/rows.h
library += common/io/table/table.c common/io/table/table.h
library += common/io/table/view.c common/io/table/view.h
library += common/io/table/writers.c common/io/table/writers.h

library += common/io/table/reader/chunk.c common/io/table/reader/chunk.h
library += common/io/table/reader/clean.c common/io/table/reader/clean.h
wide_kernels += common/io/table/reader/clean_kernel.c
library += common/io/table/reader/delimited.c
wide_kernels += common/io/table/reader/delimited_kernel.c common/io/table/reader/delimited_kernel.h
library += common/io/table/reader/fastx.c
library += common/io/table/reader/header.c
library += common/io/table/reader/input.c common/io/table/reader/input.h
library += common/io/table/reader/plan.c
library += common/io/table/reader/record.c common/io/table/reader/record.h
library += common/io/table/reader/sniff.c
library += common/io/table/reader/table_chunks.h

bin_PROGRAMS += filters/airrcat filters/airruniq
dist_man_MANS += man/airrcat.1 man/airruniq.1 man/igsieve-tables.5
command_tests += tests/airrcat.bats tests/airruniq.bats tests/reader.bats
