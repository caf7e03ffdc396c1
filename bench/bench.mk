# SPDX-License-Identifier: GPL-2.0-or-later
# "make bench BENCH='--quick export decode'" measures some sections, at a tenth of the size.

.PHONY: bench
bench:
	+@$(BUILD) >&2
	@$(PYTHON) -B -m bench --build $(O) $(BENCH)
