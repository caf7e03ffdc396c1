// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Everything that happens to a thread is applied at once, or deferred while the stack
 * reads ahead. Once the ambiguous jump is decided, the deferred entries are replayed
 * in order. One of them may be ambiguous too, and defer the rest again.
 */
#include "calls/call_stack.h"

#include <assert.h>

#include "calls/follow.h"
#include "calls/hints.h"
#include "calls/unwind.h"

/* Replaying a fork replays the child too, so this bounds the recursion. */
#define MAX_WAITING_ANCESTORS 64

struct call_stack *call_stack__new(struct call_context *context, struct thread *thread,
				   struct call_stack *sibling)
{
	struct call_stack *calls = calloc(1, sizeof(*calls));

	if (!calls)
		return NULL;
	calls->parking = parking__get(sibling ? sibling->parking : NULL);
	if (!calls->parking) {
		free(calls);
		return NULL;
	}
	calls->stack.context = context;
	calls->stack.thread = thread;
	return calls;
}

/* The entry will never be replayed, so a child has nothing more to wait for. */
static void drop_entry(const struct deferred *entry)
{
	if (entry->kind == DEFERRED_PLACE)
		free(entry->request);
	if (entry->kind != DEFERRED_FORK || !entry->child)
		return;
	entry->child->parent = NULL;
	if (entry->child->ended)
		call_stack__delete(entry->child);
}

void call_stack__delete(struct call_stack *calls)
{
	if (!calls || (calls->parent && calls->ended))
		return;
	if (calls->parent)
		vector__for_each(entry, &calls->parent->ahead.entries)
			if (entry->kind == DEFERRED_FORK && entry->child == calls)
				entry->child = NULL;
	vector__for_each(entry, &calls->ahead.entries)
		drop_entry(entry);
	parking__remove_thread(&calls->scheduling);
	parking__put(calls->parking);
	stack__free(&calls->stack);
	vector__free(&calls->first_frames);
	read_ahead__free(&calls->ahead);
	free(calls);
}

static bool is_reading_ahead(const struct call_stack *calls)
{
	return calls->ahead.entries.count;
}

static void set_transaction(struct stack *stack, bool begins)
{
	stack->transaction.open = begins;
	stack->transaction.least_depth = stack->frames.count;
	stack->transaction.closed.count = 0;
}

static int copy_stack(struct call_stack *child, const struct call_stack *parent)
{
	const struct stack *from = &parent->stack;
	struct stack *to = &child->stack;
	int err = 0;

	to->sample = from->sample;
	to->time = from->time;
	to->saved_pointer = from->saved_pointer;
	for (size_t i = 0; !err && i < from->frames.count; i++)
		err = stack__open_copy(to, &from->frames.items[i]);
	for (size_t i = 0; !err && i < from->setjmp_sites.count; i++)
		err = vector__push(&to->setjmp_sites, from->setjmp_sites.items[i]);
	child->departure.ip = parent->departure.ip;
	child->departure.next_ip = parent->departure.next_ip;
	return err;
}

static int finish_read_ahead(struct call_stack *calls);

static int replay_fork(struct call_stack *parent, struct call_stack *child)
{
	int err = copy_stack(child, parent);

	child->parent = NULL;
	if (!err)
		err = finish_read_ahead(child);
	if (!child->ended)
		return err;
	if (!err)
		err = call_stack__end(child, child->end_time);
	call_stack__delete(child);
	return err;
}

/* Whether the thread's last branch left it waiting in the kernel. */
static bool is_blocked(const struct call_stack *calls)
{
	const struct symbol *top = stack__top(&calls->stack)->path->symbol;

	if (calls->gap == GAP_CERTAIN)
		return false;
	return (calls->departure.ip && !calls->departure.interrupted) ||
	       (top && top->dso->is_kernel);
}

static int answer_request(const struct call_stack *calls, struct place_request *request)
{
	const struct stack *stack = &calls->stack;
	struct stack_place place = { .sample = stack->sample,
				     .time = stack->time,
				     .calls = calls,
				     .in_kernel = stack->frames.count && is_blocked(calls) };
	int err;

	for (size_t i = stack->frames.count; !place.path && i--;) {
		const struct frame *frame = &stack->frames.items[i];
		const struct symbol *function = frame->path->symbol;

		if (request->skips_kernel &&
		    (function ? function->dso->is_kernel : is_kernel_address(frame->path->ip)))
			continue;
		place.path = frame->path;
		place.call_id = frame->id;
	}
	err = request->answer(request, &place);
	free(request);
	return err;
}

static int apply(struct call_stack *calls, const struct deferred *entry)
{
	struct call_context *context = calls->stack.context;
	const struct call_path *path = call_stack__path(calls);
	int err = 0;

	if (entry->kind == DEFERRED_FORK)
		return entry->child ? replay_fork(calls, entry->child) : 0;
	if (entry->kind == DEFERRED_PLACE)
		return answer_request(calls, entry->request);
	if (entry->kind == DEFERRED_HINT) {
		hints__take(calls, &entry->hint);
		return 0;
	}
	if (entry->kind == DEFERRED_TRANSACTION) {
		set_transaction(&calls->stack, entry->begins);
		return 0;
	}
	if (entry->kind == DEFERRED_BRANCH) {
		err = follow__branch(calls, &entry->branch, entry->sample, &path);
		calls->replayed_path = path;
	}
	if (context->correct_path)
		context->correct_path(context, calls, entry->sample, path);
	return err;
}

/* Sets an entry aside, and decides the ambiguous jump once there is no more to learn about it. */
static int defer(struct call_stack *calls, const struct deferred *entry)
{
	struct read_ahead *ahead = &calls->ahead;
	int evidence = EVIDENCE_NONE;

	if (vector__push(&ahead->entries, *entry)) {
		drop_entry(entry);
		return -ENOMEM;
	}
	if (entry->kind != DEFERRED_BRANCH)
		return 0;
	if (ahead->entries.count >= MAX_READ_AHEAD)
		return calls->parent ? call_stack__decide(calls) : finish_read_ahead(calls);
	if (!calls->parent)
		evidence = read_ahead__examine(ahead, &entry->branch);
	if (evidence < 0)
		return evidence;
	if (evidence == EVIDENCE_OVER || (evidence == EVIDENCE_RETURN && unwind__is_decided(calls)))
		return finish_read_ahead(calls);
	return 0;
}

static int apply_or_defer(struct call_stack *calls, const struct deferred *entry)
{
	return is_reading_ahead(calls) ? defer(calls, entry) : apply(calls, entry);
}

/* Takes the ambiguous jump, and then replays the entries that were set aside. */
static int finish_read_ahead(struct call_stack *calls)
{
	struct read_ahead *ahead = &calls->ahead;
	__typeof__(ahead->entries) entries = ahead->entries;
	int err = 0;

	assert(entries.count);
	ahead->entries = (__typeof__(entries)){ 0 };
	calls->stack.context->reading_ahead--;
	if (entries.items[0].kind == DEFERRED_BRANCH) {
		calls->must_decide = true;
		err = unwind__nonlocal_jump(calls, &entries.items[0].branch);
		calls->must_decide = false;
	}
	read_ahead__reset(ahead);
	for (size_t i = 1; i < entries.count; i++) {
		if (err)
			drop_entry(&entries.items[i]);
		else
			err = apply_or_defer(calls, &entries.items[i]);
	}
	vector__free(&entries);
	return err;
}

int call_stack__decide(struct call_stack *calls)
{
	struct call_stack *oldest = calls;
	int err = 0;

	/* This replays the descendants too, and may delete those that have ended. */
	while (oldest->parent)
		oldest = oldest->parent;
	while (!err && is_reading_ahead(oldest))
		err = finish_read_ahead(oldest);
	return err;
}

void call_stack__mark_gap(struct call_stack *calls, enum gap_certainty certainty)
{
	calls->gap = max(calls->gap, certainty);
}

/* Takes the first branch after call_stack__mark_gap(). */
static int branch_after_gap(struct call_stack *calls, struct branch branch, uint64_t sample,
			    const struct call_path **path)
{
	const struct departure *left = &calls->departure;
	bool resumes = (branch.flags & BRANCH_TRACE_BEGIN) &&
		       (branch.to == left->ip || branch.to == left->next_ip);
	bool lost = calls->gap == GAP_CERTAIN || !resumes;
	struct call_context *context = calls->stack.context;

	calls->gap = GAP_NONE;
	if (lost && calls->stack.frames.count && !(branch.traits & TRAIT_AFTER_GAP)) {
		int err = context->error(context, STACK_LOST_TRACE, calls->stack.thread, &branch);

		if (err)
			return err;
		branch.traits |= TRAIT_AFTER_GAP;
	}
	return call_stack__branch(calls, &branch, sample, path);
}

int call_stack__branch(struct call_stack *calls, const struct branch *branch, uint64_t sample,
		       const struct call_path **path)
{
	int err;

	if (unlikely(calls->gap != GAP_NONE))
		return branch_after_gap(calls, *branch, sample, path);
	if (likely(!is_reading_ahead(calls)))
		return follow__branch(calls, branch, sample, path);
	err = defer(calls, &(struct deferred){ .sample = sample, .branch = *branch });
	*path = calls->ahead.entries.count > 1 ? call_stack__path(calls) : calls->replayed_path;
	return err;
}

int call_stack__defer_sample(struct call_stack *calls, uint64_t sample)
{
	const struct deferred *last;

	if (!is_reading_ahead(calls))
		return 0;
	last = vector__last(&calls->ahead.entries);
	/* The first entry, the ambiguous jump, has its final path already. */
	if (last->kind == DEFERRED_BRANCH && last->sample == sample)
		return calls->ahead.entries.count > 1;
	return defer(calls, &(struct deferred){ .kind = DEFERRED_SAMPLE, .sample = sample }) ?: 1;
}

/* These may keep coming with no branch between them. */
static int take_remark(struct call_stack *calls, const struct deferred *entry)
{
	int err = apply_or_defer(calls, entry);

	return err || calls->ahead.entries.count < MAX_READ_AHEAD ? err : call_stack__decide(calls);
}

int call_stack__find_place(struct call_stack *calls, struct place_request *request)
{
	return take_remark(calls, &(struct deferred){ .kind = DEFERRED_PLACE, .request = request });
}

int call_stack__hint(struct call_stack *calls, const struct stack_hint *hint)
{
	return take_remark(calls, &(struct deferred){ .kind = DEFERRED_HINT, .hint = *hint });
}

int call_stack__leave_window(struct call_stack *calls, uint64_t key)
{
	int err = call_stack__decide(calls);

	calls->switched = false;
	calls->departure = (struct departure){ 0 };
	return err ?: parking__leave_window(calls->parking, &calls->stack, key);
}

int call_stack__resume_window(struct call_stack *calls, uint64_t key, uint64_t time)
{
	int err = call_stack__leave_window(calls, 0);

	if (err)
		return err;
	parking__resume_window(calls->parking, &calls->stack, key);
	/* As for any coroutine, the wait counts for no call path. */
	calls->stack.time = max(calls->stack.time, time);
	return 0;
}

size_t call_stack__sites(const struct call_stack *calls, struct location *sites, size_t count)
{
	const struct stack *stack = &calls->stack;
	struct location site = { 0 };
	size_t found = 0;

	if (calls->departure.ip)
		site = thread__resolve(stack->thread, ADDRESS_ANY, calls->departure.ip, NULL);
	for (size_t i = stack->frames.count; found < count && i--;) {
		const struct frame *frame = &stack->frames.items[i];

		if (frame__is_call(frame))
			sites[found++] = site;
		site = frame->site;
	}
	return found;
}

struct thread *call_stack__thread(const struct call_stack *calls)
{
	return calls->stack.thread;
}

const struct call_path *call_stack__path(const struct call_stack *calls)
{
	return calls->stack.frames.count ? stack__top(&calls->stack)->path : NULL;
}

uint64_t call_stack__time(const struct call_stack *calls)
{
	return calls->stack.time;
}

int call_stack__transaction(struct call_stack *calls, bool begins)
{
	return apply_or_defer(calls,
			      &(struct deferred){ .kind = DEFERRED_TRANSACTION, .begins = begins });
}

int call_stack__add_first_frame(struct call_stack *calls, uint64_t ip, bool follows_call)
{
	if (calls->stack.frames.count || calls->first_frames.count >= MAX_CALL_DEPTH / 2)
		return 0;
	return vector__push(&calls->first_frames, (struct real_frame){ ip, follows_call });
}

int call_stack__inherit(struct call_stack *child, struct call_stack *parent)
{
	int err = 0;

	if (parent->parent && parent->waiting_ancestors >= MAX_WAITING_ANCESTORS)
		err = call_stack__decide(parent);
	if (err || !is_reading_ahead(parent))
		return err ?: copy_stack(child, parent);
	err = call_stack__start_read_ahead(child, &(struct deferred){ .kind = DEFERRED_PARENT });
	if (err)
		return err;
	child->parent = parent;
	child->waiting_ancestors = parent->parent ? parent->waiting_ancestors + 1 : 1;
	return defer(parent, &(struct deferred){ .kind = DEFERRED_FORK, .child = child });
}

int call_stack__end(struct call_stack *calls, uint64_t time)
{
	struct stack *stack = &calls->stack;
	int err = 0;

	if (calls->parent) {
		calls->ended = stack->keeps_comm = true;
		calls->end_time = time;
		stack->comm = stack->thread->leader->exec_comm;
		return 0;
	}
	err = call_stack__decide(calls);
	if (err)
		return err;
	stack->transaction.open = false;
	/* A child that was not traced made none of the calls that it inherited. */
	if (!stack->counts.branches && !parking__oldest(calls->parking))
		return 0;
	if (stack->frames.count && time > stack->time && is_blocked(calls)) {
		stack__top(stack)->path->self.time += time - stack->time;
		stack->counts.time += time - stack->time;
		stack->time = time;
	}
	return stack__unwind(stack, 0) ?: parking__end(calls->parking);
}
