// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/pt/pt_density.h"

#include <intel-pt.h>

/* Direct jumps and calls leave no packet. Compiled code has about this many for each that does. */
#define BRANCHES_PER_TRACED_BRANCH 1.35

static unsigned int traced_branches(const struct pt_packet *packet)
{
	const struct pt_packet_tnt *tnt = &packet->payload.tnt;

	if (packet->type == ppt_tnt_8 || packet->type == ppt_tnt_64)
		return __builtin_popcountll(tnt->payload & ((1ULL << tnt->bit_size) - 1));
	return packet->type == ppt_tip || packet->type == ppt_tip_pge ||
	       packet->type == ppt_tip_pgd;
}

void pt_density__add(struct pt_density *density, const uint8_t *bytes, size_t size)
{
	struct pt_config config = { .size = sizeof(config),
				    .begin = (uint8_t *)bytes,
				    .end = (uint8_t *)bytes + size };
	struct pt_packet_decoder *decoder = pt_pkt_alloc_decoder(&config);
	struct pt_packet packet;

	if (decoder && pt_pkt_sync_forward(decoder) >= 0) {
		while (pt_pkt_next(decoder, &packet, sizeof(packet)) > 0) {
			density->bytes += packet.size;
			density->branches += BRANCHES_PER_TRACED_BRANCH * traced_branches(&packet);
		}
	}
	pt_pkt_free_decoder(decoder);
}
