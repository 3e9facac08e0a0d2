# SPDX-License-Identifier: GPL-2.0
# The front door. Each target is a script; Documentation/contributing.md describes them.

.PHONY: all demo test lint bench mutants install uninstall deb series real-alpha clean clean-cache help
.NOTPARALLEL:

all:
	@scripts/build perf

demo bench:
	@scripts/run-all $@ $(ONLY)

test:
	@scripts/test $(ONLY)

lint:
	@scripts/test lint

mutants:
	@scripts/mutants $(ONLY)

install:
	@scripts/install

uninstall:
	@scripts/install --remove

deb:
	@scripts/deb $(ONLY)

series:
	@scripts/series

real-alpha:
	@scripts/real-alpha "$$CONFIG"

clean:
	@scripts/clean

clean-cache:
	@scripts/clean --all

help:
	@echo 'make              build this machine'\''s perf as build/perf and build/BASE/perf'
	@echo 'make demo         install packages, build, and show each feature working'
	@echo 'make test         linters, unit tests, perf test suites and kselftests'
	@echo 'make lint         the linters alone'
	@echo 'make bench        each speed and memory figure beside its baseline'
	@echo 'make mutants      break the Alpha driver in many ways, and see the tests catch each'
	@echo 'make install      install it as perf-extras; takes PREFIX and DESTDIR, as does uninstall'
	@echo 'make deb          the Debian packages perf-extras and perf-extras-lab, in build/'
	@echo 'make series       the overlay as mails for git am, in build/series'
	@echo 'make real-alpha CONFIG=FILE  a kernel from your .config, with perf and the kselftests'
	@echo 'make clean        remove what was built from this checkout'
	@echo 'make clean-cache  remove downloads and third-party builds too'
	@echo
	@echo 'ONLY="NAME..."    run only these parts of demo, test, bench, mutants or deb'
	@echo 'LINUX=7.3         lay perf-extras over Linux 7.3, not 6.12; for every target and scripts/lab'
	@echo 'LINUX_SRC=DIR     use this tree of either, not Debian'\''s (QEMU_SRC=DIR: QEMU 10.0)'
	@echo 'NO_LIBNVME=1      and perf'\''s other NO_* switches: build without that feature'
