/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Repacks PT's event packets into the raw data of perf's synthesized events. */
#pragma once

#include <intel-pt.h>

#include "decode/trace.h"

struct synth_event {
	enum synth_config config;
	struct synth_raw raw;
};

/* For a PTW, MWAIT, PWRE, EXSTOP, PWRX or CBR packet. */
struct synth_event pt_synth__from_packet(const struct pt_packet *packet,
					 const struct trace_config *config);
