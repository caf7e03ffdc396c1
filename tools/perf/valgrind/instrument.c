// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Cuts a block into spans, and has each append its word to the ring.
 *
 * Most spans do not check the ring for room. A block that only leads forward
 * within its page can be followed by a page's worth of such blocks at most, and
 * the ring has that much to spare. Other blocks compare the cursor with a limit
 * and take a timestamp, which makes room again, when it is past. Calls and
 * returns have a much nearer limit, because their times matter.
 */
#include "valgrind/engine.h"

#include "libvex_guest_amd64.h"

#define RIP_OFFSET offsetof(VexGuestAMD64State, guest_RIP)

struct span {
	Addr start;
	struct instruction last;
	UInt count;
	Int end; /* the statement after it */
};

static void stamp(Addr address)
{
	stream__post_before_code((struct engine_message){ .type = ENGINE_AT, .address = address });
}

static void log_ptwrite(Addr address, ULong value, UWord width)
{
	stream__post_before_code((struct engine_message){
		.type = ENGINE_PTWRITE, .address = address, .value = value, .number = width });
}

static IRExpr *load_word(IRSB *out, const void *address)
{
	return ir__bind(out, IRExpr_Load(Iend_LE, Ity_I64, mkIRExpr_HWord((HWord)address)));
}

static void add_call(IRSB *out, const HChar *name, void *function, IRExpr **args, IRExpr *guard)
{
	IRDirty *call = unsafeIRDirty_0_N(0, name, VG_(fnptr_to_fnentry)(function), args);

	call->mFx = Ifx_Modify;
	call->mAddr = mkIRExpr_HWord((HWord)&stream_cursor);
	call->mSize = sizeof(stream_cursor);
	if (guard)
		call->guard = guard;
	addStmtToIRSB(out, IRStmt_Dirty(call));
}

static void add_stamp_past(IRSB *out, ULong *const *limit, Addr address)
{
	IRExpr *due = load_word(out, limit);
	IRExpr *next = load_word(out, &stream_cursor.next);

	add_call(out, "stamp", stamp, mkIRExprVec_1(mkIRExpr_HWord(address)),
		 ir__bind(out, IRExpr_Binop(Iop_CmpLE64U, due, next)));
}

static void add_span(IRSB *out, const struct span *span)
{
	ULong word = (ULong)span->last.kind << SPAN_KIND_SHIFT |
		     (ULong)span->count << SPAN_COUNT_SHIFT |
		     (span->last.address - span->start) << SPAN_LAST_SHIFT | span->start;
	IRExpr *next = load_word(out, &stream_cursor.next);

	addStmtToIRSB(out, IRStmt_Store(Iend_LE, next, mkIRExpr_HWord(word)));
	next = ir__bind(out, IRExpr_Binop(Iop_Add64, next, mkIRExpr_HWord(sizeof(word))));
	addStmtToIRSB(out, IRStmt_Store(Iend_LE, mkIRExpr_HWord((HWord)&stream_cursor.next), next));
}

/* The place of the instruction that ends the block because Valgrind cannot run it, or 0. */
static Addr undecoded_address(const IRSB *block)
{
	if (block->jumpkind != Ijk_NoDecode || block->next->tag != Iex_Const)
		return 0;
	return block->next->Iex.Const.con->Ico.U64;
}

/* The size of the instruction at a mark, or 0 if it will never run. */
static UInt size_at(const IRSB *block, const IRStmt *mark)
{
	Addr address = mark->Ist.IMark.addr;

	return address == undecoded_address(block) ? ptwrite__size(address) : mark->Ist.IMark.len;
}

/* Any instruction that can leave the block ends a span, so a span that starts is whole or faults. */
static struct span find_span(const IRSB *block, Int first)
{
	Addr start = block->stmts[first]->Ist.IMark.addr;
	struct span span = { .start = start, .last = { .address = start, .kind = SPAN_STRAIGHT } };
	Bool closed = False;

	for (span.end = first; span.end < block->stmts_used; span.end++) {
		const IRStmt *statement = block->stmts[span.end];
		struct instruction next;

		closed |= statement->tag == Ist_Exit;
		if (statement->tag != Ist_IMark || !size_at(block, statement))
			continue;
		next = instruction__classify(statement->Ist.IMark.addr, size_at(block, statement));
		if (closed || span.count + next.count > SPAN_COUNT_MAX ||
		    next.address - start > SPAN_LAST_MAX)
			break;
		span.last = next;
		span.count += next.count;
		closed = next.kind != SPAN_STRAIGHT;
	}
	return span;
}

static Bool calls_or_returns(UInt kind)
{
	return kind == SPAN_RETURN || (kind >= SPAN_CALL && kind < SPAN_STRAIGHT);
}

static Bool is_forward(Addr start, const IRConst *target)
{
	return target->Ico.U64 > start &&
	       target->Ico.U64 / UNCHECKED_SPANS_MAX == start / UNCHECKED_SPANS_MAX;
}

/* An exit of any other kind than a plain jump returns to us, and so makes room. */
static Bool only_leads_forward(const IRSB *block, Addr start)
{
	for (Int i = 0; i < block->stmts_used; i++) {
		const IRStmt *statement = block->stmts[i];

		if (statement->tag == Ist_Exit && statement->Ist.Exit.jk == Ijk_Boring &&
		    !is_forward(start, statement->Ist.Exit.dst))
			return False;
	}
	return block->next->tag == Iex_Const && is_forward(start, block->next->Iex.Const.con);
}

static Bool divides(const IRStmt *statement)
{
	const IRExpr *value = statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;

	return value && value->tag == Iex_Binop && value->Iex.Binop.op >= Iop_DivU32 &&
	       value->Iex.Binop.op <= Iop_DivModU32to32;
}

static void copy_statements(IRSB *out, const IRSB *in, Int first, Int end)
{
	Addr address = 0;

	for (Int i = first; i < end; i++) {
		IRStmt *statement = in->stmts[i];

		if (statement->tag == Ist_IMark)
			address = statement->Ist.IMark.addr;
		/* Valgrind keeps the ip exact only for faults of memory. */
		if (address && divides(statement))
			addStmtToIRSB(out, IRStmt_Put(RIP_OFFSET, mkIRExpr_HWord(address)));
		addStmtToIRSB(out, statement);
	}
}

static void emulate_ptwrite(IRSB *out, Addr address)
{
	UInt width;
	IRExpr *value = ptwrite__operand(out, address, &width);

	add_call(out, "log_ptwrite", log_ptwrite,
		 mkIRExprVec_3(mkIRExpr_HWord(address), value, mkIRExpr_HWord(width)), NULL);
	out->next = mkIRExpr_HWord(address + ptwrite__size(address));
	out->jumpkind = Ijk_Boring;
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
		 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
		 IRType host_word)
{
	IRSB *out = deepCopyIRSBExceptStmts(in);
	Addr undecoded = undecoded_address(in), start = extents->base[0];
	UInt ptwrite_size = undecoded ? ptwrite__size(undecoded) : 0;
	Int at = 0;

	maps__publish_code(start, undecoded ? undecoded + ptwrite_size - start : extents->len[0]);
	while (at < in->stmts_used && in->stmts[at]->tag != Ist_IMark)
		at++;
	copy_statements(out, in, 0, at);
	while (at < in->stmts_used) {
		struct span span = find_span(in, at);

		if (calls_or_returns(span.last.kind))
			add_stamp_past(out, &stream_cursor.stamp_due, span.start);
		else if (span.start != start || !only_leads_forward(in, start))
			add_stamp_past(out, &stream_cursor.nearly_full, span.start);
		if (span.count)
			add_span(out, &span);
		copy_statements(out, in, at, span.end);
		at = span.end;
	}
	if (ptwrite_size)
		emulate_ptwrite(out, undecoded);
	return out;
}
