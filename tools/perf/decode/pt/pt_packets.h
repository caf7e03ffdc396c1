/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Splits a PT stream into packets, through libipt, across buffers and gaps. */
#pragma once

#include <intel-pt.h>

#include "decode/window.h"

enum pt_read {
	PT_READ_PACKET,
	PT_READ_BINDS_FUP, /* a packet that libipt does not know was skipped; its FUP follows */
	PT_READ_BAD, /* bytes that are no packet; reading resumes at the next PSB */
	PT_READ_GAP, /* trace is missing; reading resumes at the next PSB */
	PT_READ_END,
};

struct pt_packets {
	struct pt_packet_decoder *libipt; /* reads the window; NULL after a refill or a pause */
	size_t libipt_at; /* its position in the window; valid if libipt is not NULL */
	bool synchronized; /* window.at is known to be the start of a packet */
	uint8_t item_size; /* of a BIP packet, inside a PEBS block; else 0 */
	struct window window;
};

/* An enum pt_read, or -errno. */
int pt_packets__next(struct pt_packets *packets, struct pt_packet *packet);
/* Where in the trace the next packet starts. */
uint64_t pt_packets__offset(const struct pt_packets *packets);
/* Releases libipt's decoder; the next read makes another. */
void pt_packets__pause(struct pt_packets *packets);
