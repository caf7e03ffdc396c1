// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Intel PT: what each packet means.
 *
 * The hard one is FUP, which only gives an address. After PSB it is the status;
 * after an overflow, where tracing resumes; after PTW, EXSTOP or MODE.TSX, where
 * that event happened. Alone, it is the source of an interrupt, whose target
 * follows in a TIP. So events wait for their FUP, and the FUP waits for the walk
 * to reach its address.
 *
 * libipt's flow decoders cannot pause at a time, nor carry on in a new buffer,
 * so only its packet decoder is used.
 */
#include <stdlib.h>

#include "decode/pt/pt_packets.h"
#include "decode/pt/pt_synth.h"
#include "decode/pt/pt_walk.h"

#define MAX_WAITING_EVENTS 6

enum tx_change { TX_SAME, TX_BEGINS, TX_COMMITS, TX_ABORTS };

struct pt_decoder {
	struct pt_walk walk;
	uint64_t last_ip;
	bool enabled; /* the CPU is tracing, whether or not we can follow it */
	bool needs_full_ip; /* to start again */
	bool in_psb, psb_has_ip, after_mode_exec;
	int reported_core_ratio; /* -1 before the first */

	/* What the next FUP is for. */
	bool fup_is_bound;
	enum tx_change tx_change;
	struct synth_event waiting[MAX_WAITING_EVENTS];
	size_t waiting_count;

	bool walking_to_fup;
	bool interrupted; /* the flow is at a FUP, and the next TIP says where it goes */
	struct pt_packets packets;
};

static void emit(struct pt_decoder *pt, const struct synth_event *event, uint64_t ip)
{
	struct trace_item *item;

	pt_walk__release_time(&pt->walk);
	item = flow__event(&pt->walk.flow, ITEM_SYNTH, event->config, ip);
	item->raw = event->raw;
	item->branch.flags = 0; /* perf does not mark these as in a transaction */
}

static void emit_waiting(struct pt_decoder *pt, uint64_t ip)
{
	for (size_t i = 0; i < pt->waiting_count; i++)
		emit(pt, &pt->waiting[i], ip);
	pt->waiting_count = 0;
}

static void wait_for_address(struct pt_decoder *pt, struct synth_event event)
{
	if (pt->waiting_count == MAX_WAITING_EVENTS)
		emit_waiting(pt, 0);
	pt->waiting[pt->waiting_count++] = event;
}

static void fail(struct pt_decoder *pt, enum trace_fault fault)
{
	struct pt_walk *walk = &pt->walk;

	pt_walk__lose(walk, fault);
	emit_waiting(pt, pt->walking_to_fup ? walk->goal_ip : 0);
	pt->in_psb = pt->fup_is_bound = pt->walking_to_fup = pt->interrupted = false;
	pt->tx_change = TX_SAME;
	/* As perf does: a short address most likely lies in the same unreadable code. */
	pt->needs_full_ip = fault == FAULT_NO_CODE;
}

/* False where the packet has no address, or none to start from. */
static bool update_ip(struct pt_decoder *pt, const struct pt_packet_ip *packet)
{
	static const uint64_t kept[] = { [pt_ipc_update_16] = ~0xffffULL,
					 [pt_ipc_update_32] = ~0xffffffffULL,
					 [pt_ipc_update_48] = ~0xffffffffffffULL };

	if (packet->ipc == pt_ipc_suppressed)
		return false;
	if (packet->ipc == pt_ipc_sext_48 || packet->ipc == pt_ipc_full) {
		pt->last_ip = packet->ipc == pt_ipc_full ?
				      packet->ip :
				      (uint64_t)((int64_t)(packet->ip << 16) >> 16);
		pt->needs_full_ip = false;
	} else {
		pt->last_ip = (pt->last_ip & kept[packet->ipc]) | (packet->ip & ~kept[packet->ipc]);
	}
	return true;
}

static bool can_begin(const struct pt_decoder *pt)
{
	return !pt->needs_full_ip && pt->walk.flow.config->has_branches;
}

static void reach_fup(struct pt_decoder *pt, uint64_t ip)
{
	struct flow *flow = &pt->walk.flow;

	/* A PSB's timing packets were read before the walk to it. */
	if (pt->psb_has_ip)
		pt->walk.untimed_insns = 0;
	pt->psb_has_ip = false;
	emit_waiting(pt, ip);
	if (pt->tx_change == TX_BEGINS || pt->tx_change == TX_COMMITS) {
		flow->mode = pt->tx_change == TX_BEGINS ? BRANCH_IN_TX : 0;
		flow__event(flow, ITEM_TRANSACTION, 0, ip);
		pt->tx_change = TX_SAME;
	} else if (pt->tx_change == TX_ABORTS && !flow->placed) {
		flow->mode = 0;
		pt->tx_change = TX_SAME;
	}
	pt->interrupted = flow->placed && (!pt->fup_is_bound || pt->tx_change == TX_ABORTS);
	pt->fup_is_bound = pt->walking_to_fup = false;
}

static void go_to_fup(struct pt_decoder *pt)
{
	struct flow *flow = &pt->walk.flow;

	if (flow->placed) {
		pt_walk__aim(&pt->walk, GOAL_FUP, pt->last_ip);
		pt->walking_to_fup = true;
		return;
	}
	flow->ip = pt->last_ip;
	emit_waiting(pt, pt->last_ip);
	/* Some CPUs follow such a PSB with a TIP.PGE, and only one of the two should show. */
	if (can_begin(pt) && pt->psb_has_ip)
		flow->placed = pt->walk.placed_silently = true;
	else if (can_begin(pt))
		pt_walk__begin(&pt->walk, pt->last_ip);
	reach_fup(pt, pt->last_ip);
}

static void take_interrupt(struct pt_decoder *pt, uint64_t to, bool ends)
{
	struct flow *flow = &pt->walk.flow;
	uint16_t flags = BRANCH | BRANCH_ASYNC | (to ? BRANCH_CALL | BRANCH_INTERRUPT : 0);
	uint16_t mode = pt->tx_change == TX_ABORTS ? 0 : flow->mode;

	if (pt->tx_change == TX_ABORTS)
		flags = BRANCH | BRANCH_TX_ABORT;
	flow->mode = 0;
	flow__divert(flow, flow->ip, to, flags | (ends ? BRANCH_TRACE_END : 0));
	flow->mode = mode;
	flow->placed = !ends;
	pt->interrupted = false;
	pt->tx_change = TX_SAME;
}

static void on_tip(struct pt_decoder *pt, const struct pt_packet *packet)
{
	bool has_ip = update_ip(pt, &packet->payload.ip), ends = packet->type == ppt_tip_pgd;
	uint64_t ip = has_ip ? pt->last_ip : 0;
	struct flow *flow = &pt->walk.flow;

	pt->enabled = !ends;
	if (packet->type == ppt_tip_pge || (!flow->placed && !ends)) {
		pt->interrupted = pt->fup_is_bound = false;
		pt->walk.tnt_count = 0;
		if (has_ip && can_begin(pt))
			pt_walk__begin(&pt->walk, ip);
	} else if (pt->interrupted) {
		take_interrupt(pt, ip, ends);
	} else if (flow->placed) {
		pt->walk.leaves_kernel = is_kernel_address(flow->ip) && ip &&
					 !is_kernel_address(ip);
		pt_walk__aim(&pt->walk, ends ? GOAL_DISABLE : GOAL_TIP, ip);
	}
}

static void on_tnt(struct pt_decoder *pt, const struct pt_packet_tnt *tnt)
{
	struct pt_walk *walk = &pt->walk;

	if (unlikely(!walk->flow.placed || !tnt->bit_size))
		return;
	if (unlikely(walk->tnt_count || pt->interrupted)) {
		fail(pt, FAULT_MISMATCH);
		return;
	}
	walk->tnt = tnt->payload;
	walk->tnt_count = tnt->bit_size;
	pt_walk__aim(walk, GOAL_TNT, 0);
}

static void on_tsx(struct pt_decoder *pt, const struct pt_packet_mode_tsx *tsx)
{
	struct flow *flow = &pt->walk.flow;

	if (pt->in_psb || !(flow->placed || pt->enabled)) {
		flow->mode = tsx->intx ? BRANCH_IN_TX : 0;
		return;
	}
	pt->tx_change = tsx->abrt ? TX_ABORTS : tsx->intx ? TX_BEGINS : TX_COMMITS;
	pt->fup_is_bound = true;
}

static void on_event(struct pt_decoder *pt, const struct pt_packet *packet)
{
	struct flow *flow = &pt->walk.flow;
	struct synth_event event = pt_synth__from_packet(packet, flow->config);
	bool has_fup = event.config == SYNTH_MWAIT ||
		       ((event.config == SYNTH_PTWRITE || event.config == SYNTH_EXSTOP) &&
			event.raw.flags);

	pt->fup_is_bound |= has_fup;
	if (has_fup || pt->waiting_count)
		wait_for_address(pt, event);
	else
		emit(pt, &event, flow->placed || !flow->config->has_branches ? flow->ip : 0);
}

static void on_timing(struct pt_decoder *pt, const struct pt_packet *packet)
{
	struct flow *flow = &pt->walk.flow;
	uint64_t cycles = pt_time__update(&pt->walk.time, flow->config, packet,
					  pt->packets.window.piece.reference);

	if (packet->type != ppt_cbr)
		pt->walk.untimed_insns = 0;
	if (flow->placed || pt->enabled)
		pt->walk.held_cycles += cycles;
	pt->walk.time_is_held = true;
	if (!flow->placed || pt->interrupted)
		pt_walk__release_time(&pt->walk);
	if (packet->type == ppt_cbr && pt->walk.time.core_ratio != pt->reported_core_ratio) {
		pt->reported_core_ratio = pt->walk.time.core_ratio;
		on_event(pt, packet);
	}
}

static void on_psb(struct pt_decoder *pt, const struct pt_packet *packet)
{
	uint64_t offset = pt_packets__offset(&pt->packets) - packet->size;

	emit_waiting(pt, 0);
	wait_for_address(pt, (struct synth_event){ SYNTH_PSB, { 0, offset } });
	pt->in_psb = true;
	pt->psb_has_ip = pt->needs_full_ip = false;
	pt->last_ip = 0;
}

static void on_psb_end(struct pt_decoder *pt)
{
	if (!pt->in_psb)
		return;
	pt->in_psb = false;
	/* perf reports a first ratio even for a trace that states none. */
	if (pt->reported_core_ratio < 0)
		on_timing(pt, &(struct pt_packet){ .type = ppt_cbr });
	if (pt->psb_has_ip) {
		pt->fup_is_bound = true;
		go_to_fup(pt);
	} else {
		emit_waiting(pt, 0);
	}
}

static void on_packet(struct pt_decoder *pt, const struct pt_packet *packet)
{
	/* Event tracing reports a change of the interrupt flag as MODE.Exec and a FUP. */
	pt->fup_is_bound |= pt->after_mode_exec && packet->type == ppt_fup && !pt->in_psb;
	pt->after_mode_exec = packet->type == ppt_mode && packet->payload.mode.leaf == pt_mol_exec;

	switch (packet->type) {
	case ppt_tnt_8:
	case ppt_tnt_64:
		on_tnt(pt, &packet->payload.tnt);
		break;
	case ppt_tip:
	case ppt_tip_pge:
	case ppt_tip_pgd:
		on_tip(pt, packet);
		break;
	case ppt_fup:
		if (!update_ip(pt, &packet->payload.ip))
			pt->fup_is_bound = false;
		else if (pt->in_psb)
			pt->psb_has_ip = true;
		else
			go_to_fup(pt);
		break;
	case ppt_mode:
		if (packet->payload.mode.leaf == pt_mol_tsx)
			on_tsx(pt, &packet->payload.mode.bits.tsx);
		break;
	case ppt_psb:
		on_psb(pt, packet);
		break;
	case ppt_psbend:
		on_psb_end(pt);
		break;
	case ppt_ovf:
		fail(pt, FAULT_OVERFLOW);
		pt->walk.flow.mode = 0;
		pt->last_ip = pt->walk.untimed_insns = 0;
		pt->fup_is_bound = true;
		break;
	case ppt_stop:
		pt->walk.flow.placed = false;
		break;
	case ppt_tsc:
	case ppt_tma:
	case ppt_mtc:
	case ppt_cyc:
	case ppt_cbr:
		on_timing(pt, packet);
		break;
	case ppt_ptw:
	case ppt_mwait:
	case ppt_pwre:
	case ppt_exstop:
	case ppt_pwrx:
		on_event(pt, packet);
		break;
	default:
		break;
	}
}

static int read_packet(struct pt_decoder *pt)
{
	struct pt_packet packet;
	int result = pt_packets__next(&pt->packets, &packet);

	switch (result) {
	case PT_READ_PACKET:
		on_packet(pt, &packet);
		return 0;
	case PT_READ_BINDS_FUP:
		pt->fup_is_bound = true;
		return 0;
	case PT_READ_BAD:
	case PT_READ_GAP:
		fail(pt, result == PT_READ_BAD ? FAULT_BAD_PACKET : FAULT_LOST_DATA);
		return 0;
	case PT_READ_END:
		emit_waiting(pt, 0);
		pt->walk.flow.decoder.time = END_OF_TIME;
		return 0;
	default:
		return result;
	}
}

static void walk_to_goal(struct pt_decoder *pt)
{
	int fault = pt_walk__run(&pt->walk);

	if (unlikely(fault))
		fail(pt, fault);
	else if (unlikely(pt->walking_to_fup) && pt->walk.goal == GOAL_NONE)
		reach_fup(pt, pt->walk.flow.ip);
}

static int decode(struct trace_decoder *decoder, struct code_view *view, uint64_t horizon,
		  struct trace_chunk *chunk)
{
	struct pt_decoder *pt = container_of(decoder, struct pt_decoder, walk.flow.decoder);
	int result = 0;

	pt->walk.flow.view = view;
	pt->walk.flow.chunk = chunk;
	while (!result && flow__has_room(&pt->walk.flow, horizon)) {
		if (pt->walk.goal == GOAL_NONE)
			result = read_packet(pt);
		else
			walk_to_goal(pt);
	}
	pt_packets__pause(&pt->packets);
	return result;
}

struct trace_decoder *pt_decoder__new(struct trace_source *source,
				      const struct trace_config *config)
{
	struct pt_decoder *pt = calloc(1, sizeof(*pt));

	if (!pt)
		return NULL;
	flow__init(&pt->walk.flow, config);
	pt->walk.flow.decoder.decode = decode;
	pt->reported_core_ratio = -1;
	pt->packets.window.source = source;
	return &pt->walk.flow.decoder;
}
