// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Intel PT: what each packet means. pt_walk.c follows the code, and pt_fast.c takes
 * over wherever the trace is routine.
 *
 *	TNT	a bit for each conditional branch or compressed return: taken or not
 *	TIP	the target of an indirect branch; TIP.PGE and TIP.PGD turn tracing on and off
 *	PSB	a point where decoding can start; status packets follow, up to PSBEND
 *	FUP	an address, whose meaning depends on the packets before it
 *
 * A FUP is bound if it belongs to an earlier packet. After PSB it gives the current
 * address; after an overflow, where tracing resumes; after PTW, EXSTOP or MODE.TSX, where
 * that event happened. An unbound FUP is the source of an interrupt, whose target follows
 * in a TIP. So events wait for their FUP, and the FUP waits for the walk to reach its
 * address.
 *
 * libipt's flow decoders cannot pause at a time, nor carry on in a new buffer,
 * so only its packet decoder is used.
 */
#include <assert.h>
#include <stdlib.h>

#include "decode/pt/pt_fast.h"
#include "decode/pt/pt_synth.h"

#define MAX_WAITING_EVENTS 6

enum tx_change { TX_SAME, TX_BEGINS, TX_COMMITS, TX_ABORTS };

enum psb_state {
	PSB_OUTSIDE,
	PSB_OPEN, /* between PSB and PSBEND */
	PSB_OPEN_WITH_IP, /* the same, after its FUP */
	PSB_IP_PENDING, /* past PSBEND, but the flow has not reached the FUP's address */
};

enum fup_state {
	FUP_NONE,
	FUP_WALKING, /* the walk's goal is the FUP's address */
	FUP_INTERRUPTED, /* the flow is at an unbound FUP, and the next TIP says where it goes */
};

/* A new field belongs in save_state() too. */
struct pt_decoder {
	struct pt_walk walk;
	enum psb_state psb;
	enum fup_state fup;
	bool needs_full_ip; /* after FAULT_NO_CODE, only an uncompressed address restarts the flow */
	bool after_mode_exec; /* the previous packet was MODE.Exec */
	int reported_core_ratio; /* of the last cbr event; -1 before the first */

	/* What happens at the address of the next FUP. */
	bool fup_is_bound; /* if so, it is not an interrupt, unless tx_change is TX_ABORTS */
	enum tx_change tx_change;
	struct synth_event waiting[MAX_WAITING_EVENTS];
	size_t waiting_count;

	struct pt_packets packets;
};

static bool is_in_psb(const struct pt_decoder *pt)
{
	return pt->psb == PSB_OPEN || pt->psb == PSB_OPEN_WITH_IP;
}

static bool psb_has_ip(const struct pt_decoder *pt)
{
	return pt->psb == PSB_OPEN_WITH_IP || pt->psb == PSB_IP_PENDING;
}

static void close_psb(struct pt_decoder *pt)
{
	pt->psb = psb_has_ip(pt) ? PSB_IP_PENDING : PSB_OUTSIDE;
}

static void emit(struct pt_decoder *pt, const struct synth_event *event, uint64_t ip)
{
	struct trace_item *item;

	pt_walk__apply_time(&pt->walk);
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

	pt_walk__fault(walk, fault);
	emit_waiting(pt, pt->fup == FUP_WALKING ? walk->goal_ip : 0);
	close_psb(pt);
	pt->fup = FUP_NONE;
	pt->fup_is_bound = false;
	pt->tx_change = TX_SAME;
	/* As in perf: a compressed address most likely lies in the same unreadable code. */
	pt->needs_full_ip = fault == FAULT_NO_CODE;
}

/* Decompresses the packet's address into last_ip. False if the packet has none. */
static bool update_ip(struct pt_decoder *pt, const struct pt_packet_ip *packet)
{
	if (packet->ipc == pt_ipc_suppressed)
		return false;
	pt->packets.last_ip = pt_ip__expand(pt->packets.last_ip, packet->ipc, packet->ip);
	if (packet->ipc == pt_ipc_sext_48 || packet->ipc == pt_ipc_full)
		pt->needs_full_ip = false;
	return true;
}

static bool can_begin(const struct pt_decoder *pt)
{
	return !pt->needs_full_ip && pt->walk.flow.config->has_branches;
}

static void reach_fup(struct pt_decoder *pt, uint64_t ip)
{
	struct flow *flow = &pt->walk.flow;

	assert(!is_in_psb(pt));
	/* A PSB's timing packets give the time here, though they were read before the walk. */
	if (pt->psb == PSB_IP_PENDING)
		pt->walk.untimed_insns = 0;
	pt->psb = PSB_OUTSIDE;
	emit_waiting(pt, ip);
	if (pt->tx_change == TX_BEGINS || pt->tx_change == TX_COMMITS) {
		flow->at.tx_flag = pt->tx_change == TX_BEGINS ? BRANCH_IN_TX : 0;
		flow__event(flow, ITEM_TRANSACTION, 0, ip);
		pt->tx_change = TX_SAME;
	} else if (pt->tx_change == TX_ABORTS && !flow->has_ip) {
		flow->at.tx_flag = 0;
		pt->tx_change = TX_SAME;
	}
	if (flow->has_ip && (!pt->fup_is_bound || pt->tx_change == TX_ABORTS))
		pt->fup = FUP_INTERRUPTED;
	else
		pt->fup = FUP_NONE;
	pt->fup_is_bound = false;
}

static void go_to_fup(struct pt_decoder *pt)
{
	struct flow *flow = &pt->walk.flow;

	if (flow->has_ip) {
		pt_walk__set_goal(&pt->walk, GOAL_FUP, pt->packets.last_ip);
		pt->fup = FUP_WALKING;
		return;
	}
	flow->at.ip = pt->packets.last_ip;
	emit_waiting(pt, pt->packets.last_ip);
	/* Some CPUs send a TIP.PGE after such a PSB. Only one of them may give a "trace begin". */
	if (can_begin(pt) && psb_has_ip(pt))
		flow->has_ip = pt->walk.begin_pending = true;
	else if (can_begin(pt))
		pt_walk__begin(&pt->walk, pt->packets.last_ip);
	reach_fup(pt, pt->packets.last_ip);
}

static void take_interrupt(struct pt_decoder *pt, uint64_t to, bool ends)
{
	struct flow *flow = &pt->walk.flow;
	uint16_t flags = BRANCH | BRANCH_ASYNC | (to ? BRANCH_CALL | BRANCH_INTERRUPT : 0);
	uint16_t tx_flag_after = pt->tx_change == TX_ABORTS ? 0 : flow->at.tx_flag;

	if (pt->tx_change == TX_ABORTS)
		flags = BRANCH | BRANCH_TX_ABORT;
	flow->at.tx_flag = 0;
	flow__implicit_branch(flow, flow->at.ip, to, flags | (ends ? BRANCH_TRACE_END : 0));
	flow->at.tx_flag = tx_flag_after;
	flow->has_ip = !ends;
	pt->fup = FUP_NONE;
	pt->tx_change = TX_SAME;
}

static void on_tip(struct pt_decoder *pt, const struct pt_packet *packet)
{
	bool has_ip = update_ip(pt, &packet->payload.ip), ends = packet->type == ppt_tip_pgd;
	uint64_t ip = has_ip ? pt->packets.last_ip : 0;
	struct flow *flow = &pt->walk.flow;

	pt->walk.enabled = !ends;
	if (packet->type == ppt_tip_pge || (!flow->has_ip && !ends)) {
		pt->fup = FUP_NONE;
		pt->fup_is_bound = false;
		pt->walk.tnt_count = 0;
		if (has_ip && can_begin(pt))
			pt_walk__begin(&pt->walk, ip);
	} else if (pt->fup == FUP_INTERRUPTED) {
		take_interrupt(pt, ip, ends);
	} else if (flow->has_ip) {
		pt->walk.leaves_kernel = is_kernel_address(flow->at.ip) && ip &&
					 !is_kernel_address(ip);
		pt_walk__set_goal(&pt->walk, ends ? GOAL_DISABLE : GOAL_TIP, ip);
	}
}

static void on_tnt(struct pt_decoder *pt, const struct pt_packet_tnt *tnt)
{
	struct pt_walk *walk = &pt->walk;

	if (unlikely(!walk->flow.has_ip || !tnt->bit_size))
		return;
	if (unlikely(walk->tnt_count || pt->fup == FUP_INTERRUPTED)) {
		fail(pt, FAULT_MISMATCH);
		return;
	}
	walk->tnt = tnt->payload;
	walk->tnt_count = tnt->bit_size;
	pt_walk__set_goal(walk, GOAL_TNT, 0);
}

static void on_tsx(struct pt_decoder *pt, const struct pt_packet_mode_tsx *tsx)
{
	struct flow *flow = &pt->walk.flow;

	if (is_in_psb(pt) || !(flow->has_ip || pt->walk.enabled)) {
		flow->at.tx_flag = tsx->intx ? BRANCH_IN_TX : 0;
		return;
	}
	if (tsx->abrt)
		pt->tx_change = TX_ABORTS;
	else
		pt->tx_change = tsx->intx ? TX_BEGINS : TX_COMMITS;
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
		emit(pt, &event, flow->has_ip || !flow->config->has_branches ? flow->at.ip : 0);
}

static void on_timing(struct pt_decoder *pt, const struct pt_packet *packet)
{
	struct flow *flow = &pt->walk.flow;

	pt_walk__read_time(&pt->walk, packet, pt->packets.window.piece.reference);
	if (!flow->has_ip || pt->fup == FUP_INTERRUPTED)
		pt_walk__apply_time(&pt->walk);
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
	pt->psb = PSB_OPEN;
	pt->needs_full_ip = false;
	pt->packets.last_ip = 0;
	/* The CPU compresses no return whose call came before a PSB. */
	pt->walk.return_count = 0;
}

static void on_psb_end(struct pt_decoder *pt)
{
	if (!is_in_psb(pt))
		return;
	close_psb(pt);
	/* perf reports a first ratio even for a trace that states none. */
	if (pt->reported_core_ratio < 0)
		on_timing(pt, &(struct pt_packet){ .type = ppt_cbr });
	if (psb_has_ip(pt)) {
		pt->fup_is_bound = true;
		go_to_fup(pt);
	} else {
		emit_waiting(pt, 0);
	}
}

static void on_packet(struct pt_decoder *pt, const struct pt_packet *packet)
{
	/* Event tracing reports a change of the interrupt flag as MODE.Exec and a FUP. */
	pt->fup_is_bound |= pt->after_mode_exec && packet->type == ppt_fup && !is_in_psb(pt);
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
		else if (is_in_psb(pt))
			pt->psb = PSB_OPEN_WITH_IP;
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
		pt->walk.flow.at.tx_flag = 0;
		pt->packets.last_ip = pt->walk.untimed_insns = 0;
		pt->fup_is_bound = true;
		break;
	case ppt_stop:
		pt->walk.flow.has_ip = false;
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
	int status = pt_packets__next(&pt->packets, &packet);

	switch (status) {
	case PT_READ_PACKET:
		on_packet(pt, &packet);
		return 0;
	case PT_READ_BINDS_FUP:
		pt->fup_is_bound = true;
		return 0;
	case PT_READ_BAD:
	case PT_READ_GAP:
		fail(pt, status == PT_READ_BAD ? FAULT_BAD_PACKET : FAULT_LOST_DATA);
		return 0;
	case PT_READ_END:
		emit_waiting(pt, 0);
		pt->walk.flow.decoder.time = END_OF_TIME;
		return 0;
	default:
		return status;
	}
}

static void walk_to_goal(struct pt_decoder *pt)
{
	int fault = pt_walk__advance(&pt->walk);

	if (unlikely(fault))
		fail(pt, fault);
	else if (unlikely(pt->fup == FUP_WALKING) && pt->walk.goal == GOAL_NONE)
		reach_fup(pt, pt->walk.flow.at.ip);
}

/* Whether TNT, TIP and timing packets would now concern nothing but the walk. */
static bool is_in_steady_state(const struct pt_decoder *pt)
{
	const struct pt_walk *walk = &pt->walk;

	if (walk->goal != (walk->tnt_count ? GOAL_TNT : GOAL_NONE))
		return false;
	return walk->flow.has_ip && !walk->begin_pending && !walk->leaves_kernel &&
	       pt->fup == FUP_NONE && pt->psb == PSB_OUTSIDE && !pt->needs_full_ip &&
	       !pt->after_mode_exec && pt->packets.synchronized && !pt->packets.item_size;
}

static int decode(struct trace_decoder *decoder, struct workspace *workspace, uint64_t horizon,
		  struct trace_chunk *chunk)
{
	struct pt_decoder *pt = container_of(decoder, struct pt_decoder, walk.flow.decoder);
	struct flow *flow = &pt->walk.flow;
	int err = 0;

	flow->workspace = workspace;
	workspace->config = flow->config;
	flow->chunk = chunk;
	flow->horizon = horizon;
	decoder->stopped = false;
	while (!err && !decoder->stopped && flow__has_room(flow)) {
		if (flow__uses_edges(flow) && is_in_steady_state(pt))
			pt_fast__follow(&pt->walk, &pt->packets);
		if (!flow__has_room(flow))
			break;
		if (pt->walk.goal != GOAL_NONE)
			walk_to_goal(pt);
		else if (window__consumed(&pt->packets.window) < decoder->stop_at)
			err = read_packet(pt);
		else
			decoder->stopped = true;
	}
	decoder->consumed = window__consumed(&pt->packets.window);
	pt_packets__pause(&pt->packets);
	return err;
}

/* It starts at the next PSB, which tells it nearly everything. For the rest, it takes ours. */
static struct trace_decoder *split(const struct trace_decoder *decoder, struct trace_source *source)
{
	const struct pt_decoder *pt = container_of(decoder, struct pt_decoder, walk.flow.decoder);
	struct trace_decoder *made = pt_decoder__new(source, pt->walk.flow.config);
	struct pt_decoder *later;

	if (!made)
		return NULL;
	later = container_of(made, struct pt_decoder, walk.flow.decoder);
	later->walk.enabled = pt->walk.enabled;
	later->walk.time = pt->walk.time;
	later->reported_core_ratio = pt->reported_core_ratio;
	if (!pt_packets__find_psb(&later->packets)) {
		free(made);
		return NULL;
	}
	made->consumed = window__consumed(&later->packets.window);
	return made;
}

static void save_state(const struct trace_decoder *decoder, struct decoder_state *state)
{
	const struct pt_decoder *pt = container_of(decoder, struct pt_decoder, walk.flow.decoder);

	state->count = 0;
	pt_walk__save_state(&pt->walk, state);
	DECODER_STATE__ADD(state, pt->psb, pt->fup, pt->needs_full_ip, pt->after_mode_exec,
			   pt->reported_core_ratio, pt->fup_is_bound, pt->tx_change,
			   pt->packets.last_ip, pt->packets.synchronized, pt->packets.item_size);
	for (const struct synth_event *event = pt->waiting; event < pt->waiting + pt->waiting_count;
	     event++)
		DECODER_STATE__ADD(state, event->config, event->raw.flags, event->raw.payload);
}

struct trace_decoder *pt_decoder__new(struct trace_source *source,
				      const struct trace_config *config)
{
	struct pt_decoder *pt = calloc(1, sizeof(*pt));

	if (!pt)
		return NULL;
	flow__init(&pt->walk.flow, config);
	pt->walk.flow.decoder.decode = decode;
	pt->walk.flow.decoder.split = split;
	pt->walk.flow.decoder.save_state = save_state;
	pt->reported_core_ratio = -1;
	pt->packets.window.source = source;
	return &pt->walk.flow.decoder;
}
