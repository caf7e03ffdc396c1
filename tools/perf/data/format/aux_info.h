/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a recording describes its BTS or PT trace. */
#pragma once

/*
 * Indexes into the 64-bit words that follow the type in an AUXTRACE_INFO record. The first five
 * are common to BTS and PT. Older recorders write fewer words.
 */
enum aux_parameter {
	AUX_PMU_TYPE,
	AUX_TIME_SHIFT,
	AUX_TIME_MULTIPLIER,
	AUX_TIME_ZERO,
	AUX_HAS_TIME_ZERO,

	AUX_BTS_SNAPSHOTS,
	AUX_BTS_PARAMETERS,

	AUX_PT_TSC_BIT = AUX_HAS_TIME_ZERO + 1,
	AUX_PT_NO_RETURN_COMPRESSION_BIT,
	AUX_PT_HAS_SWITCHES,
	AUX_PT_SNAPSHOTS,
	AUX_PT_PER_CPU,
	AUX_PT_MTC_BIT,
	AUX_PT_MTC_PERIOD_BITS,
	AUX_PT_TSC_CTC_NUMERATOR,
	AUX_PT_TSC_CTC_DENOMINATOR,
	AUX_PT_CYC_BIT,
	AUX_PT_MAX_NONTURBO_RATIO,
	AUX_PT_FILTER_SIZE,
	AUX_PT_PARAMETERS,
};

/* The bits of an intel_pt event's config. Without PASS_THROUGH, BRANCH is taken to be set. */
enum pt_config_bit {
	PT_CONFIG_PASS_THROUGH = 1 << 0,
	PT_CONFIG_FUP_ON_PTW = 1 << 5,
	PT_CONFIG_TSC = 1 << 10,
	PT_CONFIG_NO_RETURN_COMPRESSION = 1 << 11,
	PT_CONFIG_PTW = 1 << 12,
	PT_CONFIG_BRANCH = 1 << 13,
};
