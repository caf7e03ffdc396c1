/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Splits a PT stream into packets, through libipt, across buffers and gaps. */
#pragma once

#include <intel-pt.h>

#include "decode/window.h"

enum pt_read {
	PT_READ_PACKET,
	PT_READ_BINDS_FUP, /* one that libipt does not know, whose address follows in a FUP */
	PT_READ_BAD, /* after this and after a gap, the next packet is a PSB */
	PT_READ_GAP,
	PT_READ_END,
};

struct pt_packets {
	struct pt_packet_decoder *libipt; /* over the window, while it is open */
	size_t libipt_at;
	bool synchronized;
	uint8_t item_size; /* of a BIP packet, inside a PEBS block; else 0 */
	struct window window;
};

/* An enum pt_read, or -errno. */
int pt_packets__next(struct pt_packets *packets, struct pt_packet *packet);
/* Where in the trace the next packet starts. */
uint64_t pt_packets__offset(const struct pt_packets *packets);
/* Releases libipt's decoder; the next read makes another. */
void pt_packets__pause(struct pt_packets *packets);
