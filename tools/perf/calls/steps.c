// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each rule is a shortcut for what follow.c and jumps.c would do, and is applied only
 * where it gives the same result. Costs are summed in registers, and reach the stack and
 * its call path only when a call begins or ends.
 */
#include "calls/steps.h"

#include "calls/state.h"

#define INLINE static inline __attribute__((always_inline))

#define MAX_QUICK_CHAIN 8

/* The loop's state. The functions that take it are inlined, so that it stays in registers. */
struct stepper {
	struct stack *stack;
	struct step_rule *rules;
	const uint32_t *token, *end;
	struct tick *tick;
	struct step_batch *batch;
	struct step *step; /* the next to be written */

	struct frame *top; /* always a call, never a pseudo-frame */
	struct frame *lowest; /* the frames up to this one may not be closed here */
	struct frame *limit; /* nor may this one be opened */
	uint32_t path; /* the id of the top frame's */
	uint64_t insns; /* what stack->counts.insns would be if it were up to date */

	/* Added to the number of steps in the batch, these give the stack's branches and sample. */
	uint64_t branch_offset, sample_offset;

	uint64_t implied_above; /* a frame with a higher id opened in the batch's last segment */
	uint32_t mark_mask; /* all ones if the batch implies calls, or else 0 */

	struct known_calls *known; /* NULL if every call must be reported */
	uint64_t plain_after; /* the steps after this sample were all taken here, with no tick */
};

static struct stack_position position_of(const struct stack *stack, const struct frame *top)
{
	return (struct stack_position){
		.branches = stack->counts.branches,
		.insns = stack->counts.insns,
		.last_call = stack->context->tree.call_count,
		.top_call = top->id,
		.time = stack->time,
		.depth = top + 1 - stack->frames.items,
		.top_flags = top->flags,
	};
}

static struct segment *last_segment(struct step_batch *batch)
{
	return &batch->segments[batch->segment_count - 1];
}

/* It takes the place of the last segment if that implies no call. */
static void start_segment(struct step_batch *batch, size_t first_step, const struct stack *stack,
			  const struct frame *top)
{
	struct stack_position now = position_of(stack, top);

	if (!batch->segment_count || last_segment(batch)->implied)
		batch->segment_count++;
	*last_segment(batch) = (struct segment){ first_step, .start = now, .end = now };
}

/* Whether the stack is as the last segment left it. */
static bool segment_goes_on(struct step_batch *batch, const struct stack *stack)
{
	const struct stack_position *end;

	if (!batch->segment_count)
		return false;
	end = &last_segment(batch)->end;
	return end->branches == stack->counts.branches && end->top_call == stack__top(stack)->id &&
	       end->last_call == stack->context->tree.call_count &&
	       end->top_flags == stack__top(stack)->flags;
}

/* An implied call takes its comm from its samples, which have the process's present one. */
static uint64_t implied_above(struct step_batch *batch, const struct stack *stack)
{
	if (!batch->implies_calls || stack->comm != stack->thread->leader->exec_comm)
		return UINT64_MAX;
	return last_segment(batch)->start.last_call;
}

INLINE void mark_last_step(struct stepper *stepper, uint32_t mark)
{
	stepper->step[-1].edge |= mark << STEP_MARK_SHIFT & stepper->mark_mask;
}

INLINE void add_step(struct stepper *stepper, struct step_rule *rule)
{
	*stepper->step++ = (struct step){ *stepper->token++, stepper->path };
	stepper->insns += rule->insns;
	rule->count++;
}

/* Brings the stack's counts, and those of the top frame's path, up to date. */
INLINE void charge(struct stepper *stepper)
{
	struct stack *stack = stepper->stack;
	struct cost *self = &stepper->top->path->self;
	uint64_t steps = stepper->step - stepper->batch->steps;
	uint64_t branches = stepper->branch_offset + steps;

	self->branches += branches - stack->counts.branches;
	self->insns += stepper->insns - stack->counts.insns;
	stack->counts.branches = branches;
	stack->counts.insns = stepper->insns;
	stack->sample = stepper->sample_offset + steps;
}

/* The time since the last branch belongs to the call that takes the next. */
INLINE void take_tick(struct stepper *stepper)
{
	const struct tick *tick = stepper->tick++;
	struct stack *stack = stepper->stack;

	stepper->token++;
	stepper->plain_after = stepper->sample_offset + (stepper->step - stepper->batch->steps);
	if (tick->time > stack->time) {
		stepper->top->path->self.time += tick->time - stack->time;
		stack->counts.time += tick->time - stack->time;
		stack->time = tick->time;
	}
	stack->counts.cycles += tick->cycles;
	step_batch__set_time(stepper->batch, stepper->step - stepper->batch->steps, tick->time,
			     tick->cycles);
}

/* A loop with no other taken branch gives one edge many times over. Count those all at once. */
INLINE void repeat_backward_jump(struct stepper *stepper, struct step_rule *rule)
{
	const uint32_t *token = stepper->token;
	struct step same = { token[-1], stepper->path };
	uint64_t count;

	for (; token < stepper->end && *token == same.edge; token++)
		*stepper->step++ = same;
	count = token - stepper->token;
	stepper->token = token;
	stepper->insns += count * rule->insns;
	rule->count += count;
	loop__iterate(rule->loop, &stepper->top->skipped, rule->to, count);
}

INLINE bool take_backward_jump(struct stepper *stepper, struct step_rule *rule)
{
	if (unlikely(!rule->loop)) {
		struct location head = { rule->site.symbol,
					 rule->site.offset - (rule->from - rule->to) };

		rule->loop = loops__find(&stepper->stack->context->loops, head);
		if (!rule->loop)
			return false;
	}
	loop__iterate(rule->loop, &stepper->top->skipped, rule->to, 1);
	add_step(stepper, rule);
	if (*stepper->token == stepper->token[-1])
		repeat_backward_jump(stepper, rule);
	return true;
}

/* Reports the calls from the top down to @start, which has returned. */
INLINE void report_calls(struct stepper *stepper, const struct frame *start)
{
	struct step_batch *batch = stepper->batch;

	for (const struct frame *frame = stepper->top; frame >= start; frame--)
		stack__describe_call(stepper->stack, frame, frame[-1].id,
				     frame > start ? CALL_NO_RETURN : 0,
				     &batch->calls[batch->call_count++]);
	if (!batch->implies_calls)
		return;
	last_segment(batch)->end = position_of(stepper->stack, stepper->top);
	start_segment(batch, stepper->step - batch->steps, stepper->stack, start - 1);
	stepper->implied_above = implied_above(batch, stepper->stack);
}

/* The call @frame has just returned. It becomes a known call when it is seen twice running. */
INLINE void remember_call(struct stepper *stepper, const struct frame *frame)
{
	const struct stack *stack = stepper->stack;
	uint64_t count = stack->sample + 1 - frame->sample;
	struct known_call_set *set;
	uint16_t digest;

	if (!stepper->known || frame->sample <= stepper->plain_after ||
	    count > KNOWN_CALL_MAX_STEPS)
		return;
	set = known_calls__set(stepper->known, frame[-1].path, stepper->token - count);
	digest = (stepper->insns - frame->start.insns) * 251 + count * 4099 + frame->path->id;
	if (set->candidate == digest) {
		struct seen_call seen = { frame[-1].path, stepper->token - count,
					  stepper->step - count, count,
					  stack->context->tree.call_count + 1 - frame->id };

		stepper->known->last_found = NULL;
		known_calls__add(set, &seen, stepper->rules, &stack->context->tree);
		digest = 0;
	}
	set->candidate = digest;
}

/* Takes the whole of the call that starts at the current token, if it is known. */
INLINE bool repeat_call(struct stepper *stepper)
{
	struct stack *stack = stepper->stack;
	struct known_call *call;

	if (!stepper->known)
		return false;
	call = known_calls__find(stepper->known, stepper->top->path, stepper->token,
				 stepper->end - stepper->token);
	if (!call || unlikely(stepper->top + call->depth >= stepper->limit))
		return false;
	call->repeats++;
	memcpy(stepper->step, call->steps, call->count * sizeof(*call->steps));
	stepper->step += call->count;
	stepper->token += call->count;
	stepper->insns += call->insns;
	/* These costs reach the paths in known_calls__settle(), so hide them from charge(). */
	stack->counts.branches += call->count;
	stack->counts.insns += call->insns;
	stack->context->tree.call_count += call->calls;
	if (stepper->mark_mask)
		last_segment(stepper->batch)->implied += call->calls;
	return true;
}

INLINE bool take_return(struct stepper *stepper, struct step_rule *rule)
{
	struct step_batch *batch = stepper->batch;
	struct frame *top = stepper->top, *start = top;
	bool is_implied;

	while (start > stepper->lowest && start->kind == FRAME_TAIL_CALL)
		start--;
	if (unlikely(start <= stepper->lowest || start->return_to != rule->to ||
		     !frame__is_call(start - 1)))
		return false;
	is_implied = start->id > stepper->implied_above && top - start < MARK_MOST_CLOSED;
	if (unlikely(!is_implied && batch->keeps_calls &&
		     batch->call_count + (top - start) >= BATCH_ENDED_CALLS))
		return false;
	add_step(stepper, rule);
	charge(stepper);
	for (const struct frame *frame = start; frame <= top; frame++)
		stack__charge_site(stepper->stack, frame);
	if (is_implied) {
		mark_last_step(stepper, top + 1 - start);
		last_segment(batch)->implied += top + 1 - start;
	} else if (batch->keeps_calls) {
		report_calls(stepper, start);
	}
	if (is_implied || !batch->keeps_calls)
		remember_call(stepper, start);
	stepper->top = start - 1;
	stepper->path = stepper->top->path->id;
	return true;
}

static inline uint32_t opening_mark(bool through_stub, enum frame_kind kind)
{
	return MARK_OPENS | (through_stub ? MARK_AFTER_STUB : 0) |
	       (kind == FRAME_CALL ? 0 : MARK_TAIL_CALL);
}

/* Takes the edge @first, and if that leads to a stub, the edge @arrival that leads out of it. */
INLINE bool open_call(struct stepper *stepper, struct step_rule *first, struct step_rule *arrival,
		      bool through_stub, enum frame_kind kind)
{
	struct stack *stack = stepper->stack;
	struct frame *top = stepper->top, *frame = top + 1;
	struct call_path *path;

	if (unlikely(frame >= stepper->limit || top->path->symbol != first->caller))
		return false;
	path = call_tree__callee(&stack->context->tree, top->path, arrival->function, arrival->to);
	if (unlikely(!path))
		return false;
	add_step(stepper, first);
	if (through_stub && unlikely(*stepper->token == TOKEN_TICK))
		take_tick(stepper);
	if (through_stub)
		add_step(stepper, arrival);
	mark_last_step(stepper, opening_mark(through_stub, kind));
	charge(stepper);

	frame->return_to = kind == FRAME_CALL ? first->return_to : top->return_to;
	frame->site = first->site;
	frame->sample = stack->sample - through_stub;
	frame->skipped = (struct skipped_code){ 0 };
	frame->kind = kind;
	frame->flags = kind == FRAME_CALL ? 0 : CALL_IS_JUMP | CALL_NO_RETURN;
	frame->flat = frame->switched = frame->entered_inside = false;
	stack__begin_call(stack, frame, path);
	stepper->top = frame;
	stepper->path = path->id;
	return true;
}

/* Whether a tail call only adds a frame: its chain is short, and has not begun to cycle. */
INLINE bool nests_tail_call(const struct stepper *stepper, const struct step_rule *arrival)
{
	const struct frame *top = stepper->top, *start = top;

	while (start->kind == FRAME_TAIL_CALL) {
		if (start == stepper->stack->frames.items || top - start == MAX_QUICK_CHAIN ||
		    (--start)->path->symbol == top->path->symbol)
			return false;
	}
	/* A jump to the return address may be a return. */
	return !start->flat && arrival->to != top->return_to;
}

/* At a point of the outline, the general way must take the next tick, and so end the segment. */
INLINE bool tick_ends_segment(const struct stepper *stepper)
{
	return stepper->mark_mask &&
	       outline__crosses(stepper->stack->time, stepper->tick->time, OUTLINE_NANOSECONDS);
}

/* The rule of the edge after the current one, if that leads out of a stub; or NULL. */
INLINE struct step_rule *stub_exit(const struct stepper *stepper)
{
	/* A stub's jump is indirect, so a new time often comes just before it. */
	const uint32_t *token = stepper->token + 1 + (stepper->token[1] == TOKEN_TICK);
	struct step_rule *next;

	if (unlikely(token >= stepper->end) ||
	    (unlikely(stepper->token[1] == TOKEN_TICK) && tick_ends_segment(stepper)))
		return NULL;
	next = &stepper->rules[*token];
	return likely(next->may_leave_stub) ? next : NULL;
}

INLINE bool take_token(struct stepper *stepper)
{
	struct step_rule *rule = &stepper->rules[*stepper->token], *arrival;
	enum rule_kind kind = rule->kind;

	__builtin_prefetch(&stepper->rules[stepper->token[TOKENS_READ_AHEAD]]);
	/* The CPU predicts these tests, in order of frequency, better than a jump table. */
	if (kind == RULE_FORWARD) {
		skipped_code__jump_forward(&stepper->top->skipped, rule->from, rule->to);
		add_step(stepper, rule);
		return true;
	}
	if (kind == RULE_BACKWARD)
		return take_backward_jump(stepper, rule);
	if (kind == RULE_RETURN)
		return take_return(stepper, rule);
	if ((kind == RULE_CALL || kind == RULE_CALL_TO_STUB) && repeat_call(stepper))
		return true;
	if (kind == RULE_CALL)
		return open_call(stepper, rule, rule, false, FRAME_CALL);
	if (kind == RULE_CALL_TO_STUB) {
		arrival = stub_exit(stepper);
		return arrival && open_call(stepper, rule, arrival, true, FRAME_CALL);
	}
	if (kind == RULE_NO_CALL && likely(rule->to != stepper->top->return_to)) {
		add_step(stepper, rule);
		return true;
	}
	if (kind == RULE_TICK) {
		if (unlikely(tick_ends_segment(stepper)))
			return false;
		take_tick(stepper);
		return true;
	}
	if (kind == RULE_TAIL_CALL)
		return nests_tail_call(stepper, rule) &&
		       open_call(stepper, rule, rule, false, FRAME_TAIL_CALL);
	arrival = kind == RULE_JUMP_TO_STUB ? stub_exit(stepper) : NULL;
	return arrival && nests_tail_call(stepper, arrival) &&
	       open_call(stepper, rule, arrival, true, FRAME_TAIL_CALL);
}

static bool is_in_usual_state(const struct call_stack *calls)
{
	const struct stack *stack = &calls->stack;

	return call_stack__is_steady(calls) && stack->counts.branches &&
	       frame__is_call(stack__top(stack));
}

/*
 * How many frames, from the bottom, only the general way may close. The bottom one has no known
 * caller, and there is more to do at the end of an undecided call or of a caller of setjmp.
 */
static size_t least_depth(const struct stack *stack)
{
	size_t depth = max(stack->undecided_depth, 1);

	if (stack->setjmp_sites.count)
		depth = max(vector__last(&stack->setjmp_sites)->depth, depth);
	return depth;
}

void call_stack__steps(struct call_stack *calls, struct step_rule *rules, struct known_calls *known,
		       struct token_cursor *cursor, struct step_batch *batch, uint64_t first_sample)
{
	struct stack *stack = &calls->stack;
	size_t tokens = cursor->end - cursor->next;
	struct stepper stepper;

	if (!is_in_usual_state(calls))
		return;
	if (batch->implies_calls && !segment_goes_on(batch, stack))
		start_segment(batch, batch->count, stack, stack__top(stack));
	stepper = (struct stepper){
		.stack = stack,
		.rules = rules,
		.token = cursor->next,
		.end = cursor->next + min(tokens, step_batch__room(batch, first_sample)),
		.tick = cursor->tick,
		.batch = batch,
		.step = batch->steps + batch->count,
		.top = stack__top(stack),
		.lowest = stack->frames.items + least_depth(stack) - 1,
		.limit = stack->frames.items + min(stack->frames.capacity, MAX_CALL_DEPTH),
		.path = stack__top(stack)->path->id,
		.insns = stack->counts.insns,
		.branch_offset = stack->counts.branches - batch->count,
		.sample_offset = first_sample - 1,
		.implied_above = implied_above(batch, stack),
		.mark_mask = batch->implies_calls ? UINT32_MAX : 0,
		.plain_after = first_sample - 1 + batch->count,
	};
	if (!batch->keeps_calls || stepper.implied_above != UINT64_MAX)
		stepper.known = known;
	step_batch__set_time(batch, batch->count, cursor->time, 0);
	while (likely(stepper.token < stepper.end) && likely(take_token(&stepper)))
		continue;

	/*
	 * If the loop stopped between a tick and its edge, the general way will take both. So give
	 * back the tick's cycles. Applying its time twice does no harm.
	 */
	if (stepper.token > cursor->next && stepper.token[-1] == TOKEN_TICK) {
		stepper.token--;
		stack->counts.cycles -= (--stepper.tick)->cycles;
	}
	if (stepper.token == cursor->next)
		return;
	charge(&stepper);
	stack->frames.count = stepper.top + 1 - stack->frames.items;
	batch->count = stepper.step - batch->steps;
	if (batch->implies_calls)
		last_segment(batch)->end = position_of(stack, stepper.top);
	if (stepper.tick > cursor->tick)
		cursor->time = stepper.tick[-1].time;
	cursor->next = stepper.token;
	cursor->tick = stepper.tick;
}

/* Whether the one step since @before opened a call that a mark can describe, and did no more. */
static bool opened_usual_call(const struct stack *stack, const struct stack_position *before)
{
	const struct frame *top = stack__top(stack);
	uint8_t usual_flags = top->kind == FRAME_CALL ? 0 : CALL_IS_JUMP | CALL_NO_RETURN;

	return stack->frames.count == before->depth + 1 && top->id == before->last_call + 1 &&
	       top->id == stack->context->tree.call_count && top[-1].id == before->top_call &&
	       top[-1].flags == before->top_flags && top->flags == usual_flags &&
	       stack->sample - top->sample <= 1 && top->start.branches == stack->counts.branches;
}

void call_stack__mark_step(struct call_stack *calls, struct step_batch *batch)
{
	const struct stack *stack = &calls->stack;
	struct stack_position *end;
	const struct frame *top;

	if (!batch->segment_count || !stack->frames.count || calls->ahead.entries.count)
		return;
	end = &last_segment(batch)->end;
	top = stack__top(stack);
	if (stack->counts.branches != end->branches + 1 || !frame__is_call(top) ||
	    outline__crosses(end->time, stack->time, OUTLINE_NANOSECONDS))
		return;
	/* A call through a stub began at the step before, which may lie before a point too. */
	if (batch->count == 1 && top->sample + 1 == stack->sample)
		return;
	if (opened_usual_call(stack, end))
		batch->steps[batch->count - 1].edge |=
			opening_mark(top->sample != stack->sample, top->kind) << STEP_MARK_SHIFT;
	else if (stack->context->tree.call_count != end->last_call || top->id != end->top_call ||
		 stack->frames.count != end->depth || top->flags != end->top_flags)
		return;
	*end = position_of(stack, top);
}
