# SPDX-License-Identifier: GPL-2.0-or-later
# "make install", "make uninstall", "make deb" and "make dist".

prefix ?= /usr/local
bindir ?= $(prefix)/bin
libexecdir ?= $(prefix)/libexec
includedir ?= $(prefix)/include
datadir ?= $(prefix)/share
mandir ?= $(datadir)/man
docdir ?= $(datadir)/doc/perf-db

VERSION = $(shell sed -n 's/^\#define PERF_DB_VERSION "\(.*\)"/\1/p' tools/perf/base/install.h)
HOME_DIR = $(DESTDIR)$(libexecdir)/perf-db
COMPLETION = $(DESTDIR)$(datadir)/bash-completion/completions/perf-db
# The program, and what it looks for beside itself. A build without a feature lacks its part.
RUNTIME = perf-db perf-db-engine perf-db-python perf-db-view perf-db-sqlite.so scripts
BUILT_RUNTIME = $(notdir $(wildcard $(addprefix $(O)/,$(RUNTIME))))
REMOVE_RUNTIME = rm -rf $(foreach name,$(RUNTIME),'$(HOME_DIR)/$(name)')

.PHONY: install uninstall deb dist

install: all
	$(REMOVE_RUNTIME)
	umask 022 && mkdir -p '$(HOME_DIR)' '$(DESTDIR)$(bindir)' '$(DESTDIR)$(docdir)'
	tar -C $(O) -c --exclude=__pycache__ --mode=u=rwX,go=rX $(BUILT_RUNTIME) | \
		tar -C '$(HOME_DIR)' -xp --no-same-owner
	ln -sfr '$(HOME_DIR)/perf-db' '$(DESTDIR)$(bindir)/perf-db'
	install -D -m 644 -t '$(DESTDIR)$(includedir)' include/perf_db.h
	packaging/man-pages.sh $(O)/perf-db '$(DESTDIR)$(mandir)/man1'
	install -D -m 644 -t '$(DESTDIR)$(docdir)' $(wildcard README.md) COPYING
	install -D -m 644 -t '$(DESTDIR)$(docdir)/Documentation' Documentation/*.*
	install -D -m 644 -t '$(DESTDIR)$(docdir)/Documentation/examples' Documentation/examples/*
	install -D -m 644 packaging/completion.bash '$(COMPLETION)'

uninstall:
	$(REMOVE_RUNTIME)
	rm -rf '$(DESTDIR)$(docdir)/Documentation'
	rm -f '$(DESTDIR)$(bindir)/perf-db' '$(DESTDIR)$(includedir)/perf_db.h' '$(COMPLETION)' \
		'$(DESTDIR)$(mandir)/man1'/perf-db.1 '$(DESTDIR)$(mandir)/man1'/perf-db-*.1 \
		'$(DESTDIR)$(docdir)/README.md' '$(DESTDIR)$(docdir)/COPYING'
	-rmdir '$(HOME_DIR)' '$(DESTDIR)$(docdir)'

deb:
	rm -rf $(O)/deb
	+@$(MAKE) --no-print-directory install prefix=/usr DESTDIR=$(O)/deb/debian/perf-db
	packaging/deb.sh $(O)/deb $(VERSION) $(O)

# The files that git tracks, as they are now. The same files give the same bytes.
dist:
	@mkdir -p $(O)
	git ls-files -z >$(O)/dist-files
	tar -czf $(O)/perf-db-$(VERSION).tar.gz --null --files-from=$(O)/dist-files \
		--transform='s,^,perf-db-$(VERSION)/,S' --owner=0 --group=0 --numeric-owner \
		--mode=u=rwX,go=rX --mtime=@$$(git log -1 --format=%ct)
