/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Intel PT packets, as a CPU writes them when it traces user space only: see the Intel
 * SDM, volume 3, "Intel Processor Trace". The time stamp counter counts nanoseconds.
 *
 * The pt_put functions store up to 8 bytes past their packet, and return its end.
 */
#pragma once

#include <string.h>

#include "record/software/trace_buffer.h"

/* The first bytes of packets, as little-endian numbers. */
enum pt_opcode {
	PT_TIP_PGD = 0x01,
	PT_TIP = 0x0d,
	PT_TIP_PGE = 0x11,
	PT_TSC = 0x19,
	PT_FUP = 0x1d,
	PT_MODE_64_BIT = 0x0199,
	PT_PSB_END = 0x2302,
	PT_PTW_32_WITH_FUP = 0x9202,
	PT_PTW_64_WITH_FUP = 0xb202,
};

/* How much of an address a packet holds: the top three bits of its first byte. */
enum pt_ip_form { IP_LOW_16 = 1, IP_LOW_32, IP_SIGNED_48, IP_FULL = 6 };

#define PT_IP_FORM_SHIFT 5
#define PT_SHORT_TNT_BITS 6

/* A sync is a PSB with its status packets: all that a decoder needs to start there. */
struct pt_writer {
	struct trace_buffer *buffer;
	uint64_t last_ip; /* what the next address is compressed against */
	uint64_t sync_end; /* the stream's position after the last sync; 0 before the first */
	uint64_t sync_ip; /* that sync's address, or 0 */
	/* Calls since the last sync that have not returned. Only the walker keeps it up. */
	unsigned int open_calls;
};

static inline uint8_t *pt_put(uint8_t *out, uint64_t bytes, size_t size)
{
	memcpy(out, &bytes, sizeof(bytes));
	return out + size;
}

static inline uint8_t *pt_put_time(uint8_t *out, uint64_t time)
{
	return pt_put(out, time << 8 | PT_TSC, 8);
}

/* The form is found by arithmetic, because it is as hard to predict as the program's jumps. */
static inline uint8_t *pt_put_ip(uint8_t *out, enum pt_opcode opcode, uint64_t ip,
				 uint64_t *last_ip)
{
	uint64_t changed = ip ^ *last_ip;
	uint64_t form = IP_LOW_16 + (changed > UINT16_MAX) + (changed > UINT32_MAX);

	*last_ip = ip;
	if (unlikely(ip >> 47))
		return pt_put(pt_put(out, IP_FULL << PT_IP_FORM_SHIFT | opcode, 1), ip, 8);
	return pt_put(out, ip << 8 | form << PT_IP_FORM_SHIFT | opcode, 1 + 2 * form);
}

/* These write at buffer->next, where the caller has reserved room. */

void pt_writer__time(struct pt_writer *pt);
void pt_writer__ip(struct pt_writer *pt, enum pt_opcode opcode, uint64_t ip);
/* TIP.PGD: the thread enters the kernel. */
void pt_writer__disable(struct pt_writer *pt);
void pt_writer__ptwrite(struct pt_writer *pt, uint64_t ip, uint64_t value, int size);
/* @ip is the next instruction to run, or 0 outside the program's code. */
void pt_writer__sync(struct pt_writer *pt, uint64_t ip);

bool pt_writer__sync_is_due(const struct pt_writer *pt);
/* Whether the last thing written is a sync at @ip. */
bool pt_writer__is_synced_at(const struct pt_writer *pt, uint64_t ip);
