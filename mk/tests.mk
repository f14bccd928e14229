# make check, make check-real, make bench and make lint.

check_PROGRAMS = $(unit_tests)
$(unit_tests): LIBS += $(CMOCKA_LIBS)
EXTRA_DIST += $(command_tests) tests/unit/unit.h tests/real tests/bench

test_environment = export PATH="$(abs_builddir)/filters:$$PATH" PROGRAMS="$(notdir $(bin_PROGRAMS))" \
	SOURCE="$(abs_srcdir)" BUILD="$(abs_builddir)" SHARED="$${SHARED:-$(abs_srcdir)/../shared}" \
	CMOCKA_MESSAGE_OUTPUT=TAP;

TESTS = $(command_tests) $(unit_tests)
AM_TESTS_ENVIRONMENT = $(test_environment)
TEST_EXTENSIONS = .bats
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
BATS_LOG_DRIVER = $(LOG_DRIVER)
BATS_LOG_COMPILER = bats --tap --print-output-on-failure

# ONLY=NAME picks tests/real/NAME.bats or tests/bench/NAME.sh.
ONLY = *

check-real: all
	@$(test_environment) bats --print-output-on-failure $(srcdir)/tests/real/$(ONLY).bats

bench: all
	@$(test_environment) $(srcdir)/tests/bench/run $(srcdir)/tests/bench/$(ONLY).sh

# FILES="a.c b.1" picks files, by their paths in the source tree.
lint:
	@cd $(srcdir) && tests/lint $(FILES)

.PHONY: check-real bench lint
