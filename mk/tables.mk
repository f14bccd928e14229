# The reader, the writer and airrcat.

library += common/io/bgzf.c common/io/bgzf.h
library += common/io/cells.h
library += common/io/chunk.c common/io/chunk.h
library += common/io/columns.c common/io/columns.h
library += common/io/delimited.c
library += common/io/fastx.c
library += common/io/gather.c common/io/gather.h
library += common/io/groups.c common/io/groups.h
library += common/io/gunzip.c common/io/gunzip.h
library += common/io/input.c common/io/input.h
library += common/io/output.c common/io/output.h
library += common/io/projection.c common/io/projection.h
library += common/io/row.c common/io/row.h
library += common/io/row_counts.c common/io/row_counts.h
library += common/io/rows.c common/io/rows.h
library += common/io/source.c common/io/source.h
library += common/io/spool.c common/io/spool.h
library += common/io/table.c common/io/table.h
library += common/io/table_chunks.h
library += common/io/schema.c common/io/schema.h
library += common/io/spelling.c common/io/spelling.h
library += common/io/calls.c common/io/calls.h
library += common/io/clean.c common/io/clean.h
library += common/io/record.c common/io/record.h
library += common/io/header.c common/io/header.h
library += common/io/header_line.c common/io/header_line.h
library += common/io/dialect.c common/io/dialect.h
library += common/io/dialect_rules.c common/io/dialect_rules.h
library += common/io/derive.c common/io/derive.h
library += common/io/sniff.c common/io/sniff.h
kernels += common/io/delimited_kernel.c common/io/delimited_kernel.h

bin_PROGRAMS += filters/airrcat
dist_man_MANS += man/airrcat.1 man/igsieve-tables.5
command_tests += tests/airrcat.bats tests/reader.bats
unit_tests += tests/unit/number tests/unit/byte_range tests/unit/threads
