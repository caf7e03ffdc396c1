// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/pt/pt_synth.h"

static struct synth_event from_cbr(uint32_t ratio, const struct trace_config *config)
{
	const struct tsc_clock *clock = &config->clock;
	uint64_t bus_khz = 0;

	if (clock->multiplier && config->max_nonturbo_ratio)
		bus_khz = (uint64_t)(((__uint128_t)NSEC_PER_SEC << clock->shift) /
				     clock->multiplier) /
			  config->max_nonturbo_ratio / 1000;
	return (struct synth_event){
		SYNTH_CBR, { ratio | config->max_nonturbo_ratio << 16, (uint32_t)(ratio * bus_khz) }
	};
}

struct synth_event pt_synth__from_packet(const struct pt_packet *packet,
					 const struct trace_config *config)
{
	const struct pt_packet_mwait *mwait = &packet->payload.mwait;
	const struct pt_packet_pwre *pwre = &packet->payload.pwre;
	const struct pt_packet_pwrx *pwrx = &packet->payload.pwrx;

	switch (packet->type) {
	case ppt_ptw:
		return (struct synth_event){
			SYNTH_PTWRITE, { packet->payload.ptw.ip, packet->payload.ptw.payload }
		};
	case ppt_mwait:
		return (struct synth_event){ SYNTH_MWAIT,
					     { 0, mwait->hints | (uint64_t)mwait->ext << 32 } };
	case ppt_pwre:
		return (struct synth_event){
			SYNTH_PWRE, { 0, pwre->hw << 7 | pwre->sub_state << 8 | pwre->state << 12 }
		};
	case ppt_exstop:
		return (struct synth_event){ SYNTH_EXSTOP, { packet->payload.exstop.ip, 0 } };
	case ppt_pwrx:
		return (struct synth_event){ SYNTH_PWRX,
					     { 0, pwrx->deepest | pwrx->last << 4 |
							  pwrx->interrupt << 8 | pwrx->store << 10 |
							  pwrx->autonomous << 11 } };
	default:
		return from_cbr(packet->payload.cbr.ratio, config);
	}
}
