# SPDX-License-Identifier: GPL-2.0-or-later
# The assembler reads the script, so the compiler does not list it as a dependency.
$(O)/$(SRC)/report/draw/flamegraph.o: $(SRC)/report/draw/flamegraph.js

# A pprof profile is gzipped.
LIBS += -lz
