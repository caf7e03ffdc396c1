# SPDX-License-Identifier: GPL-2.0-or-later
# "make kernel-test TESTS='-k marker'" runs some of the tests.

KERNEL_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/perf-db/kernel
KERNEL_PACKAGES := bc bison busybox-static cpio flex linux-source-6.12 patch perl python3-git \
	python3-ply python3-setuptools qemu-system-x86 xz-utils

.PHONY: kernel-deps kernel-test
kernel-deps: deps
	$(call install_packages,$(KERNEL_PACKAGES))

# The lock keeps another checkout from changing the cache under the tests.
kernel-test: kernel-deps all
	@mkdir -p '$(KERNEL_CACHE)'
	PERF_DB_BUILD=$(O) PERF_DB_KERNEL_CACHE='$(KERNEL_CACHE)' PYTHONPATH=tests \
	PYTHONDONTWRITEBYTECODE=1 flock '$(KERNEL_CACHE)' sh -c \
		'kernel-patches/build.sh "$$PERF_DB_KERNEL_CACHE" && exec "$$@"' sh \
		$(PYTHON) -m pytest kernel-patches/tests $(TESTS)
