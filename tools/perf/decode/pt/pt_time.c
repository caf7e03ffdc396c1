// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Three clocks: a TSC packet sets the time. An MTC packet gives 8 bits of the
 * slower crystal clock, which a TMA packet has tied to the TSC. A CYC packet
 * counts core cycles, which the CBR packet's ratio turns into TSC ticks.
 */
#include "decode/pt/pt_time.h"

#define TSC_PACKET_BITS 56
#define TMA_CTC_BITS 16
#define MTC_BITS 8
#define GUESSED_CYCLES_PER_INSN 2

/* The value with these low bits that is closest to @near, which is 0 if nothing is known. */
static uint64_t widen_tsc(uint64_t low, uint64_t near)
{
	const unsigned int missing = 64 - TSC_PACKET_BITS;

	if (!near)
		return low;
	return near + ((int64_t)((low - near) << missing) >> missing);
}

static void set_exact(struct pt_time *time, uint64_t tsc)
{
	time->tsc = time->exact_tsc = tsc;
	time->cycles = 0;
}

static void apply_mtc(struct pt_time *time, const struct trace_config *config, uint8_t mtc)
{
	unsigned int mtc_top = config->mtc_shift + MTC_BITS;
	uint32_t ctc = (uint32_t)mtc << config->mtc_shift;
	uint32_t wrap = 1U << min(time->ctc_bits, mtc_top);

	if (!time->ctc_bits || !config->tsc_ctc_denominator)
		return;
	/* An MTC that repeats the last value has gone all the way round. */
	time->tma_ticks += (ctc - time->ctc) % wrap ?: wrap;
	time->ctc = ctc;
	time->ctc_bits = mtc_top;
	set_exact(time, time->tma_tsc + time->tma_ticks * config->tsc_ctc_numerator /
						config->tsc_ctc_denominator);
}

static uint64_t cycles_to_ticks(const struct pt_time *time, const struct trace_config *config,
				uint64_t cycles)
{
	if (!time->core_ratio || !config->max_nonturbo_ratio)
		return cycles;
	return cycles * config->max_nonturbo_ratio / time->core_ratio;
}

uint64_t pt_time__after(const struct pt_time *time, const struct trace_config *config,
			uint64_t insns)
{
	return time->tsc + cycles_to_ticks(time, config, insns * GUESSED_CYCLES_PER_INSN);
}

uint64_t pt_time__update(struct pt_time *time, const struct trace_config *config,
			 const struct pt_packet *packet, uint64_t reference)
{
	uint64_t before = time->tsc;

	switch (packet->type) {
	case ppt_tsc:
		set_exact(time, widen_tsc(packet->payload.tsc.tsc, time->tsc ?: reference));
		time->ctc_bits = 0;
		break;
	case ppt_tma:
		time->tma_tsc = time->exact_tsc - packet->payload.tma.fc;
		time->tma_ticks = 0;
		time->ctc = packet->payload.tma.ctc;
		time->ctc_bits = TMA_CTC_BITS;
		break;
	case ppt_mtc:
		apply_mtc(time, config, packet->payload.mtc.ctc);
		if (!time->has_cyc && config->max_nonturbo_ratio && time->tsc > before)
			return (time->tsc - before) * time->core_ratio / config->max_nonturbo_ratio;
		break;
	case ppt_cbr:
		set_exact(time, time->tsc);
		time->core_ratio = packet->payload.cbr.ratio;
		break;
	case ppt_cyc:
		time->cycles += packet->payload.cyc.value;
		time->has_cyc = true;
		if (time->exact_tsc && time->core_ratio && config->max_nonturbo_ratio)
			time->tsc = time->exact_tsc + cycles_to_ticks(time, config, time->cycles);
		return packet->payload.cyc.value;
	default:
		break;
	}
	return 0;
}
