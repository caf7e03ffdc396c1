/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Estimates the TSC from PT's timing packets. */
#pragma once

#include <intel-pt.h>

#include "decode/trace.h"

struct pt_time {
	uint64_t tsc; /* the estimate; 0 before the first TSC packet */
	uint64_t exact_tsc; /* at the last TSC or MTC packet */
	uint64_t cycles; /* since then */
	uint64_t tma_tsc, tma_ticks; /* the TSC at a TMA's crystal tick, and the ticks since */
	uint32_t ctc; /* the crystal clock's low bits, at the last TMA or MTC */
	uint8_t ctc_bits; /* how many of them are known; 0 before a TMA */
	uint8_t core_ratio; /* core cycles per bus cycle, from the last CBR; 0 before one */
	bool has_cyc; /* a CYC packet has been seen, so cycles are not derived from MTC */
};

/*
 * Returns the core cycles that the packet accounts for. @reference is a TSC value
 * near it, for the byte that a TSC packet lacks.
 */
uint64_t pt_time__update(struct pt_time *time, const struct trace_config *config,
			 const struct pt_packet *packet, uint64_t reference);
/* A guess at the TSC after @insns more instructions. */
uint64_t pt_time__after(const struct pt_time *time, const struct trace_config *config,
			uint64_t insns);
