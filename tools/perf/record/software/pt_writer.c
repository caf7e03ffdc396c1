// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/pt_writer.h"

#define PT_HALF_PSB 0x8202820282028202ULL
#define SYNC_INTERVAL 4096

static void put(struct pt_writer *pt, uint64_t bytes, size_t size)
{
	pt->buffer->next = pt_put(pt->buffer->next, bytes, size);
}

void pt_writer__time(struct pt_writer *pt)
{
	pt->buffer->next = pt_put_time(pt->buffer->next, pt->buffer->time);
}

void pt_writer__ip(struct pt_writer *pt, enum pt_opcode opcode, uint64_t ip)
{
	pt->buffer->next = pt_put_ip(pt->buffer->next, opcode, ip, &pt->last_ip);
}

void pt_writer__disable(struct pt_writer *pt)
{
	put(pt, PT_TIP_PGD, 1);
}

void pt_writer__ptwrite(struct pt_writer *pt, uint64_t ip, uint64_t value, int size)
{
	put(pt, size == 8 ? PT_PTW_64_WITH_FUP : PT_PTW_32_WITH_FUP, 2);
	put(pt, value, size == 8 ? 8 : 4);
	pt_writer__ip(pt, PT_FUP, ip);
}

void pt_writer__sync(struct pt_writer *pt, uint64_t ip)
{
	pt->last_ip = 0;
	pt->open_calls = 0;
	put(pt, PT_HALF_PSB, 8);
	put(pt, PT_HALF_PSB, 8);
	pt_writer__time(pt);
	put(pt, PT_MODE_64_BIT, 2);
	if (ip) {
		/* This makes it whole: perf 6.1 would complete it from the address before the PSB. */
		pt->last_ip = ~ip;
		pt_writer__ip(pt, PT_FUP, ip);
	}
	put(pt, PT_PSB_END, 2);
	pt->sync_end = trace_buffer__position(pt->buffer);
	pt->sync_ip = ip;
}

bool pt_writer__sync_is_due(const struct pt_writer *pt)
{
	return !pt->sync_end || trace_buffer__position(pt->buffer) - pt->sync_end >= SYNC_INTERVAL;
}

bool pt_writer__is_synced_at(const struct pt_writer *pt, uint64_t ip)
{
	return pt->sync_end && pt->sync_end == trace_buffer__position(pt->buffer) &&
	       pt->sync_ip == ip;
}
