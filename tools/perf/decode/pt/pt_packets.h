/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Splits a PT stream into packets, through libipt, across buffers and gaps. */
#pragma once

#include <intel-pt.h>

#include "decode/window.h"

/* The packet from which a stream can be decoded. */
#define PT_PSB "\2\202\2\202\2\202\2\202\2\202\2\202\2\202\2\202"
#define PT_PSB_SIZE (sizeof(PT_PSB) - 1)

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
	uint64_t last_ip; /* what the next compressed address is relative to */
	struct window window;
};

/* The bytes of address in a packet of this enum pt_ip_compression; 0 if it has none. */
static inline size_t pt_ip__size(unsigned int form)
{
	static const uint8_t sizes[8] = { [pt_ipc_update_16] = 2,
					  [pt_ipc_update_32] = 4,
					  [pt_ipc_sext_48] = 6,
					  [pt_ipc_update_48] = 6,
					  [pt_ipc_full] = 8 };

	return sizes[form];
}

/* The whole address. Only the first pt_ip__size() bytes of @payload count. */
static inline uint64_t pt_ip__expand(uint64_t last_ip, unsigned int form, uint64_t payload)
{
	static const uint64_t kept[8] = { [pt_ipc_update_16] = ~0xffffULL,
					  [pt_ipc_update_32] = ~0xffffffffULL,
					  [pt_ipc_update_48] = ~0xffffffffffffULL };
	uint64_t updated = (last_ip & kept[form]) | (payload & ~kept[form]);

	return form == pt_ipc_sext_48 ? (uint64_t)((int64_t)(payload << 16) >> 16) : updated;
}

/* An enum pt_read, or -errno. */
int pt_packets__next(struct pt_packets *packets, struct pt_packet *packet);
/* Skips to the next PSB. False if there is none, or the trace cannot be read. */
bool pt_packets__find_psb(struct pt_packets *packets);
/* Where in the trace the next packet starts. */
uint64_t pt_packets__offset(const struct pt_packets *packets);
/* Releases libipt's decoder; the next read makes another. */
void pt_packets__pause(struct pt_packets *packets);
