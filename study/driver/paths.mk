# The short names that ../Makefile uses for files.
#
# The plan, which igsieve-study writes, comes before this file. It has OUT, and the lists SUBJECTS,
# SAMPLES, CELL_SAMPLES, samples.SUBJECT, parts.SUBJECT and tables.SAMPLE. A sample is named
# SUBJECT.SAMPLE, and its parts SUBJECT.SAMPLE.1 and so on.
#
# What depends on a rule's own subject, sample or part, which is make's stem $*, has a second $, so
# that make expands it only once it knows the stem.

MAKEFLAGS += --no-builtin-rules --silent
.SECONDEXPANSION:
.DEFAULT_GOAL = all
.PHONY: all kept

step = study-step $@ $^
long_step = study-step --long $@ $^

work = $(OUT)/work
steps = $(work)/steps
tables = $(OUT)/tables
figures = $(OUT)/figures

sample = $(work)/samples/%
part = $(work)/parts/%
subject = $(work)/subjects/%

# For a part, the folders of its sample and subject.
its_sample = $(work)/samples/$$(basename $$*)
its_subject = $(work)/subjects/$$(basename $$(basename $$*))
# For a sample, the split tables that it has rows in.
its_split_tables = $$(tables.$$*)
# For a subject, the table of cells if it has any.
its_cells = $$(if $$(filter $$*,$(basename $(CELL_SAMPLES))),$(work)/cells.tsv)
# For a figure, the table that SHOWN gives it.
its_table = $$(call table_of,$$*)
table_of = $(patsubst $1:%,$(tables)/%.tsv,$(filter $1:%,$(SHOWN)))
# For a table of the cohort, each subject's table of the same name.
its_namesakes = $$(call of_subjects,$$(@F))

# $(call in_samples,FILE,SUBJECT): that file of each of the subject's samples; likewise for parts.
in_samples = $(foreach sample,$(samples.$2),$(work)/samples/$(sample)/$1)
in_parts = $(foreach part,$(parts.$2),$(work)/parts/$(part)/$1)
# $(call of_samples,FILE): the same, for the rule's own subject.
of_samples = $$(call in_samples,$1,$$*)
of_parts = $$(call in_parts,$1,$$*)
# $(call of_subjects,FILES): those of every subject, after the list of subjects.
of_subjects = $(work)/names $(foreach name,$1,$(SUBJECTS:%=$(work)/subjects/%/$(name)))

# These working tables are made again only for a result that is out of date. So study-tidy may
# delete large ones once they have served: aligning reads again costs no more than compressing them.
LARGE = $(foreach name,$(SAMPLES),$(addprefix $(work)/samples/$(name)/,reads.tsv annotated.tsv)) \
    $(foreach name,$(SUBJECTS),$(call in_parts,reassigned.tsv,$(name)) \
    $(addprefix $(work)/subjects/$(name)/,members.tsv consensus.tsv edges.tsv))

.SECONDARY: $(LARGE)
