# SPDX-License-Identifier: GPL-2.0-or-later
# "make fuzz" gives each target a short pass from a fixed seed; FUZZ_SECONDS=600 searches for that
# long instead. What fails is saved in $(FUZZ); once it is mended, keep it in tests/fuzz/found.

FUZZ := $(O)/fuzz
FUZZ_CC ?= clang
FUZZ_TARGETS ?= reader bts pt samples compact
FUZZ_LIMIT = $(if $(FUZZ_SECONDS),-max_total_time=$(FUZZ_SECONDS),-seed=1 -runs=5000)
FUZZ_BUILD = $(MAKE) --no-print-directory -f Makefile.perf -f tests/fuzz/Build.mk O=$(FUZZ) \
	CC=$(FUZZ_CC) NO_PYTHON=1 NO_LIBBPF=1 SANITIZE=address,undefined,fuzzer-no-link CFLAGS='-O1 -g'

.PHONY: fuzz fuzzers
fuzz: $(addprefix fuzz-,$(FUZZ_TARGETS))

fuzzers: all
	+@$(FUZZ_BUILD) $(addprefix $(FUZZ)/fuzz-,reader session compact)
	@PERF_DB_BUILD=$(O) PYTHONPATH=tests $(PYTHON) -B tests/fuzz/seeds.py $(FUZZ)

fuzz-%: fuzzers
	@mkdir -p $(FUZZ)/corpus/$*
	FUZZ_SYMFS=$(FUZZ)/symfs PERF_BUILDID_DIR=$(FUZZ)/symfs \
		$(FUZZ)/fuzz-$(or $(filter reader compact,$*),session) $(FUZZ_LIMIT) -max_len=16384 \
		-timeout=10 -rss_limit_mb=1024 -close_fd_mask=2 -verbosity=0 -print_funcs=0 \
		-print_final_stats=1 -artifact_prefix=$(FUZZ)/$*- \
		$(FUZZ)/corpus/$* $(FUZZ)/seeds/$* $(wildcard tests/fuzz/found)
