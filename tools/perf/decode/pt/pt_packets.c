// SPDX-License-Identifier: GPL-2.0-or-later
#include "decode/pt/pt_packets.h"

#include <string.h>

/* The second bytes of packets that are newer than libipt 2.0. */
enum { EXTENDED = 0x02, CFE = 0x13, BEP = 0x33, EVD = 0x53, BBP = 0x63, BEP_WITH_IP = 0xb3 };

/* More statuses, for this file only. They continue enum pt_read. */
enum { NEEDS_BYTES = PT_READ_END + 1, SKIPPED, KNOWN_TO_LIBIPT };

static int skip(struct window *window, size_t size, int status)
{
	if (window__left(window) < size)
		return NEEDS_BYTES;
	window->at += size;
	return status;
}

static int skip_newer_packet(struct pt_packets *packets)
{
	struct window *window = &packets->window;
	const uint8_t *bytes = window->bytes + window->at;

	if (packets->item_size && (bytes[0] & 7) == 4)
		return skip(window, packets->item_size, SKIPPED);
	if (bytes[0] != EXTENDED)
		return KNOWN_TO_LIBIPT;
	if (window__left(window) < 2)
		return NEEDS_BYTES;

	switch (bytes[1]) {
	case CFE:
		return skip(window, 4, bytes[2] & 0x80 ? PT_READ_BINDS_FUP : SKIPPED);
	case EVD:
		return skip(window, 11, SKIPPED);
	case BBP:
		packets->item_size = bytes[2] & 0x80 ? 5 : 9;
		return skip(window, 3, SKIPPED);
	case BEP:
	case BEP_WITH_IP:
		packets->item_size = 0;
		return skip(window, 2, bytes[1] == BEP ? SKIPPED : PT_READ_BINDS_FUP);
	default:
		return KNOWN_TO_LIBIPT;
	}
}

static int read_with_libipt(struct pt_packets *packets, struct pt_packet *packet)
{
	struct window *window = &packets->window;
	int size;

	if (!packets->libipt) {
		struct pt_config config;

		pt_config_init(&config);
		config.begin = window->bytes;
		config.end = window->bytes + window->end;
		packets->libipt = pt_pkt_alloc_decoder(&config);
		packets->libipt_at = SIZE_MAX;
		if (!packets->libipt)
			return -ENOMEM;
	}
	if (packets->libipt_at != window->at)
		pt_pkt_sync_set(packets->libipt, window->at);

	size = pt_pkt_next(packets->libipt, packet, sizeof(*packet));
	if (size == -pte_eos && window__left(window) < PT_PSB_SIZE)
		return NEEDS_BYTES;
	if (size <= 0) {
		window->at++;
		packets->synchronized = false;
		return PT_READ_BAD;
	}
	window->at += size;
	packets->libipt_at = window->at;
	if (packet->type == ppt_ovf)
		packets->item_size = 0;
	return PT_READ_PACKET;
}

static int synchronize(struct pt_packets *packets)
{
	struct window *window = &packets->window;
	const uint8_t *found = memmem(window->bytes + window->at, window__left(window), PT_PSB,
				      PT_PSB_SIZE);

	if (!found) {
		window->at = window->end - min(window__left(window), PT_PSB_SIZE - 1);
		return NEEDS_BYTES;
	}
	window->at = found - window->bytes;
	/* The packet before may end in the same two bytes: the PSB is the last 16 that match. */
	while (window__left(window) >= PT_PSB_SIZE + 2 &&
	       !memcmp(window->bytes + window->at + PT_PSB_SIZE, PT_PSB, 2))
		window->at += 2;
	packets->synchronized = true;
	packets->item_size = 0;
	return SKIPPED;
}

static int read_from_window(struct pt_packets *packets, struct pt_packet *packet)
{
	struct window *window = &packets->window;
	int status;

	if (unlikely(!packets->synchronized))
		return synchronize(packets);
	while (window__left(window) && !window->bytes[window->at])
		window->at++;
	if (!window__left(window))
		return NEEDS_BYTES;
	status = skip_newer_packet(packets);
	return status == KNOWN_TO_LIBIPT ? read_with_libipt(packets, packet) : status;
}

int pt_packets__next(struct pt_packets *packets, struct pt_packet *packet)
{
	for (;;) {
		int status = read_from_window(packets, packet);
		int err;

		if (likely(status < NEEDS_BYTES))
			return status;
		if (status == SKIPPED)
			continue;
		pt_packets__pause(packets);
		err = window__refill(&packets->window);
		if (err)
			return err;
		if (!packets->window.piece.size)
			return PT_READ_END;
		if (packets->window.piece.after_gap) {
			packets->synchronized = false;
			return PT_READ_GAP;
		}
	}
}

bool pt_packets__find_psb(struct pt_packets *packets)
{
	while (synchronize(packets) == NEEDS_BYTES)
		if (window__refill(&packets->window) || !packets->window.piece.size)
			return false;
	return true;
}

uint64_t pt_packets__offset(const struct pt_packets *packets)
{
	const struct window *window = &packets->window;

	return window->piece.offset + window->piece.size - window__left(window);
}

void pt_packets__pause(struct pt_packets *packets)
{
	pt_pkt_free_decoder(packets->libipt);
	packets->libipt = NULL;
}
