// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/views.h"

__asm__(".pushsection .rodata\n"
	".globl schema__views\n"
	".hidden schema__views\n"
	"schema__views:\n"
	".incbin \"schema/perf_views.sql\"\n"
	".incbin \"schema/trace_views.sql\"\n"
	".byte 0\n"
	".popsection\n");
