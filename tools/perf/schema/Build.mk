# SPDX-License-Identifier: GPL-2.0-or-later
# The assembler reads these, so the compiler does not list them as dependencies.
$(O)/$(SRC)/schema/views.o: $(wildcard $(SRC)/schema/*.sql)
