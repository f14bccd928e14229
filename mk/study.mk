# The study's Makefile and scripts, its launcher, and the examples.

studydir = $(pkgdatadir)/study
dist_study_DATA = study/Makefile
study_stepsdir = $(studydir)/steps
dist_study_steps_DATA = study/steps/abundance study/steps/accounting \
	study/steps/allele-clusters study/steps/annotate study/steps/book study/steps/calls \
	study/steps/cell-ids study/steps/cells study/steps/clone-sizes study/steps/clones \
	study/steps/consensus study/steps/d-genes study/steps/diversity study/steps/export-germline \
	study/steps/figure study/steps/genotype study/steps/germline-fit study/steps/haplotype \
	study/steps/known-d-genes study/steps/largest-clones study/steps/largest-trees \
	study/steps/members study/steps/mutated-edges \
	study/steps/mutation-model study/steps/notices study/steps/novel-alleles \
	study/steps/novel-d-alleles study/steps/pool-d-genes study/steps/provenance \
	study/steps/quality study/steps/reads study/steps/reassign study/steps/selection \
	study/steps/selection-by-branch study/steps/selection-by-group \
	study/steps/selection-by-position study/steps/selection-in-groups \
	study/steps/selection-tests study/steps/sites study/steps/split-table study/steps/stack \
	study/steps/stack-beside study/steps/trees study/steps/usage
study_awkdir = $(studydir)/awk
dist_study_awk_DATA = study/awk/cells.awk study/awk/conclude.awk \
	study/awk/fates.awk study/awk/first.awk \
	study/awk/frequency.awk study/awk/junctions.awk study/awk/largest-clones.awk \
	study/awk/ledger.awk study/awk/name-cells.awk study/awk/notices.awk study/awk/owner.awk \
	study/awk/quality.awk study/awk/sample-clones.awk study/awk/stack.awk study/awk/table.awk
study_driverdir = $(studydir)/driver
dist_study_driver_DATA = study/driver/factors.awk study/driver/first-sheet.awk \
	study/driver/inputs.bash study/driver/mates.awk study/driver/messages.awk \
	study/driver/no_reads.tsv study/driver/paths.mk study/driver/probe.awk study/driver/records.bash \
	study/driver/samples.awk study/driver/settings.bash study/driver/sheet.awk \
	study/driver/step.bash
dist_study_driver_SCRIPTS = study/driver/start study/driver/study-conclude \
	study/driver/study-step study/driver/study-tidy
dist_man_MANS += man/igsieve-study.1
command_tests += tests/study.bats tests/study_inputs.bats
EXTRA_DIST += study/.shellcheckrc study/igsieve-study.in examples/cluster examples/demo tests/study.bash \
	tests/stored/study

# The launcher is made twice. The one to install finds the Makefile by a relative path, so that the
# prefix can move; the one beside the built filters finds it in the source.
bin_SCRIPTS = study/igsieve-study
noinst_SCRIPTS = filters/igsieve-study
CLEANFILES += $(bin_SCRIPTS) $(noinst_SCRIPTS)

study/igsieve-study: study_path = $$(realpath -m -s --relative-to="$(bindir)" "$(studydir)")
filters/igsieve-study: study_path = $(abs_srcdir)/study
$(bin_SCRIPTS) $(noinst_SCRIPTS): study/igsieve-study.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e "s|@study[@]|$(study_path)|" \
		-e 's|@version[@]|$(VERSION)|' $(srcdir)/study/igsieve-study.in >$@ && chmod +x $@

# Every file of every example, as the folders stand.
example_files = $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/examples/*/*))

install-data-local:
	for file in $(filter-out %/__pycache__,$(example_files)); do \
		$(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/$${file%/*}" || exit; \
		if test -x "$(srcdir)/$$file"; then copy='$(INSTALL_SCRIPT)'; else copy='$(INSTALL_DATA)'; fi; \
		$$copy "$(srcdir)/$$file" "$(DESTDIR)$(pkgdatadir)/$$file" || exit; \
	done

uninstall-local:
	rm -rf "$(DESTDIR)$(pkgdatadir)/examples"
