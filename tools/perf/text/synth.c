// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Describes the events that are synthesised from Intel PT packets, such as PTWRITE and power
 * events. Their raw data is 32 bits of flags and then, except for EXSTOP, a 64-bit payload.
 */
#include <ctype.h>

#include "base/cursor.h"
#include "text/describe.h"

static unsigned int bits(uint64_t word, unsigned int first, unsigned int count)
{
	return word >> first & ((1U << count) - 1);
}

/* A payload that is all printable ASCII is also shown as text, as perf does. */
static void add_ptwrite(struct phrase *phrase, uint32_t flags, uint64_t payload)
{
	char text[sizeof(payload) + 1] = "";
	uint64_t rest = payload;

	for (size_t i = 0; isascii((uint8_t)rest) && isprint((uint8_t)rest); rest >>= 8)
		text[i++] = (char)rest;
	phrase__add(phrase, " IP: %u payload: %#" PRIx64 " %s ", flags & 1, payload,
		    rest ? "" : text);
}

static void add_cbr(struct phrase *phrase, uint32_t flags, uint32_t khz)
{
	unsigned int ratio = bits(flags, 0, 8), nominal = bits(flags, 16, 8);

	phrase__add(phrase, " cbr: %2u freq: %4u MHz ", ratio, (khz + 500) / 1000);
	if (nominal)
		phrase__add(phrase, "(%3u%%) ", (ratio * 1000 / nominal + 5) / 10);
}

const char *describe__synth(struct phrase *phrase, const struct sample *sample)
{
	struct cursor raw = cursor__over(sample->fields->raw, sample->fields->raw_size);
	uint64_t config = sample->event->attr.config;
	uint32_t flags = cursor__u32(&raw);
	uint64_t payload = config == SYNTH_EXSTOP ? 0 : cursor__u64(&raw);

	phrase__clear(phrase);
	if (raw.overrun)
		return phrase->text;
	switch (config) {
	case SYNTH_PTWRITE:
		add_ptwrite(phrase, flags, payload);
		break;
	case SYNTH_MWAIT:
		phrase__add(phrase, " hints: %#x extensions: %#x ", bits(payload, 0, 8),
			    bits(payload, 32, 2));
		break;
	case SYNTH_PWRE:
		phrase__add(phrase, " hw: %u cstate: %u sub-cstate: %u ", bits(payload, 7, 1),
			    bits(payload, 12, 4), bits(payload, 8, 4));
		break;
	case SYNTH_EXSTOP:
		phrase__add(phrase, " IP: %u ", flags & 1);
		break;
	case SYNTH_PWRX:
		phrase__add(phrase, " deepest cstate: %u last cstate: %u wake reason: %#x ",
			    bits(payload, 0, 4), bits(payload, 4, 4), bits(payload, 8, 4));
		break;
	case SYNTH_CBR:
		add_cbr(phrase, flags, (uint32_t)payload);
		break;
	case SYNTH_PSB:
		phrase__add(phrase, " psb offs: %#" PRIx64, payload);
		break;
	}
	return phrase->text;
}
