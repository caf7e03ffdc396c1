# SPDX-License-Identifier: GPL-2.0-or-later
# A wide load of counts that were just stored one by one stalls, and slows this loop by a third.
$(O)/tools/perf/calls/steps.o: override CFLAGS += -fno-tree-vectorize -fno-tree-slp-vectorize -fno-jump-tables
