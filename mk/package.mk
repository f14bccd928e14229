# bash completion, and the Debian packaging.

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completion/igsieve
EXTRA_DIST += debian/changelog debian/control debian/copyright debian/rules debian/source/format

install-data-hook:
	cd "$(DESTDIR)$(completiondir)" && for name in $(notdir $(bin_PROGRAMS)); do \
		ln -sf igsieve $$name || exit; done

uninstall-hook:
	for name in $(notdir $(bin_PROGRAMS)); do rm -f "$(DESTDIR)$(completiondir)/$$name"; done
