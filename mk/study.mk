# The study's Makefile and scripts, its launcher, and the examples.

studydir = $(pkgdatadir)/study
dist_study_DATA = study/Makefile study/count.awk study/first.awk study/ledger.awk \
	study/no_reads.tsv study/shard.awk study/sheet.awk
dist_study_SCRIPTS = study/plan study/recipe study/step
dist_man_MANS += man/igsieve-study.1
command_tests += tests/study.bats
EXTRA_DIST += study/igsieve-study.in examples/cluster examples/demo tests/study.bash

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
