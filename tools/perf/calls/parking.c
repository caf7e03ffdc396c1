// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/parking.h"

#include <assert.h>

/* A trace does not show that a coroutine was abandoned. Past this many, the oldest are ended. */
#define MAX_PARKED_STACKS (1 << 17)

struct parking {
	TAILQ_HEAD(parked_stacks, parked_stack) stacks; /* oldest first */
	size_t count; /* of those */
	size_t references; /* one for each thread of the process that has a call stack */
	LIST_HEAD(, scheduling_thread) threads;
	bool has_guessed;
	struct hash queues; /* struct resume_queue, by key and kind; empty ones stay */
	struct arena memory; /* of the queues */
};

struct parking *parking__get(struct parking *parking)
{
	if (!parking) {
		parking = calloc(1, sizeof(*parking));
		if (!parking)
			return NULL;
		TAILQ_INIT(&parking->stacks);
	}
	parking->references++;
	return parking;
}

void parking__put(struct parking *parking)
{
	assert(parking->references);
	if (--parking->references)
		return;
	for (struct parked_stack *parked = parking__oldest(parking), *next; parked; parked = next) {
		next = TAILQ_NEXT(parked, link);
		stack__free(&parked->stack);
		free(parked);
	}
	hash__free(&parking->queues);
	arena__free(&parking->memory);
	free(parking);
}

const struct resume_point *parking__find(const struct parking *parking, enum resume_kind kind,
					 uint64_t key)
{
	const struct resume_queue *queue = hash__find(&parking->queues, key, kind);

	return queue ? TAILQ_FIRST(queue) : NULL;
}

const struct resume_point *parking__find_newest(const struct parking *parking,
						enum resume_kind kind, uint64_t key)
{
	struct resume_queue *queue = hash__find(&parking->queues, key, kind);

	return queue ? TAILQ_LAST(queue, resume_queue) : NULL;
}

struct parked_stack *parking__oldest(const struct parking *parking)
{
	return TAILQ_FIRST(&parking->stacks);
}

void parking__add_thread(struct parking *parking, struct scheduling_thread *thread,
			 struct stack *stack)
{
	if (thread->stack)
		return;
	thread->stack = stack;
	LIST_INSERT_HEAD(&parking->threads, thread, link);
}

void parking__remove_thread(struct scheduling_thread *thread)
{
	if (thread->stack)
		LIST_REMOVE(thread, link);
	thread->stack = NULL;
}

const struct scheduling_thread *parking__threads(const struct parking *parking)
{
	return LIST_FIRST(&parking->threads);
}

void parking__note_guess(struct parking *parking)
{
	parking->has_guessed = true;
}

bool parking__has_guessed(const struct parking *parking)
{
	return parking->has_guessed;
}

/* A @key of 0 is an unknown place, which no jump can be matched with. */
static int add_point(struct parking *parking, struct parked_stack *parked, enum resume_kind kind,
		     uint64_t key, size_t depth)
{
	struct resume_queue *queue = hash__find(&parking->queues, key, kind);
	struct resume_point *point;

	if (!key)
		return 0;
	if (!queue) {
		queue = arena__alloc(&parking->memory, sizeof(*queue));
		if (!queue || hash__put(&parking->queues, key, kind, queue))
			return -ENOMEM;
		TAILQ_INIT(queue);
	}
	point = &parked->points[parked->point_count++];
	point->candidate = (struct candidate){ .parked = parked, .depth = depth };
	if (kind == RESUME_BY_RETURN || kind == RESUME_BY_JUMP)
		point->candidate.action = ACTION_RETURN;
	point->queue = queue;
	TAILQ_INSERT_TAIL(queue, point, link);
	return 0;
}

static size_t count_scheduler_calls(const struct stack *stack)
{
	size_t count = 0;

	for (size_t i = stack->frames.count; (i = stack__scheduler_call(stack, i));)
		count++;
	return count;
}

/* Takes ownership of what @stack holds. NULL when out of memory. */
static struct parked_stack *add_stack(struct parking *parking, struct stack *stack,
				      size_t most_points)
{
	struct parked_stack *parked =
		malloc(sizeof(*parked) + most_points * sizeof(struct resume_point));

	if (!parked) {
		stack__free(stack);
		return NULL;
	}
	*parked = (struct parked_stack){ .stack = *stack };
	TAILQ_INSERT_TAIL(&parking->stacks, parked, link);
	parking->count++;
	return parked;
}

/* Takes ownership of what @stack holds, also on failure. */
static int park(struct parking *parking, struct stack *stack)
{
	const struct frame *top = stack__top(stack);
	size_t most_points = 2 * stack->setjmp_sites.count + count_scheduler_calls(stack) + 3;
	struct parked_stack *parked = add_stack(parking, stack, most_points);
	int err;

	if (!parked)
		return -ENOMEM;
	for (size_t i = stack->frames.count; (i = stack__scheduler_call(stack, i));) {
		err = add_point(parking, parked, RESUME_BY_JUMP, stack->frames.items[i].return_to,
				i);
		if (err)
			return err;
	}
	err = add_point(parking, parked, RESUME_BY_RETURN, top->return_to, stack__top_chain(stack));
	if (err)
		return err;
	err = add_point(parking, parked, RESUME_IN_FUNCTION, (uintptr_t)top->path->symbol,
			stack->frames.count);
	if (!err && stack->goroutine)
		err = add_point(parking, parked, RESUME_AS_GOROUTINE, stack->goroutine, 0);
	else if (!err)
		err = add_point(parking, parked, RESUME_AT_POINTER, stack->left_at,
				stack->frames.count);
	for (size_t i = 0; !err && i < stack->setjmp_sites.count; i++) {
		const struct setjmp_site *site = &stack->setjmp_sites.items[i];

		err = add_point(parking, parked, RESUME_BY_LONGJMP, site->return_to, site->depth) ?:
			      add_point(parking, parked, RESUME_AT_SETJMP_POINTER, site->pointer,
					site->depth);
	}
	return err;
}

/* Frees @parked. The caller owns the stack that is returned. */
static struct stack unpark(struct parking *parking, struct parked_stack *parked)
{
	struct stack stack = parked->stack;

	assert(parking->count);
	for (size_t i = 0; i < parked->point_count; i++)
		TAILQ_REMOVE(parked->points[i].queue, &parked->points[i], link);
	TAILQ_REMOVE(&parking->stacks, parked, link);
	parking->count--;
	free(parked);
	return stack;
}

static int end_stack(struct stack stack)
{
	int err = stack__unwind(&stack, 0);

	stack__free(&stack);
	return err;
}

int parking__end_stack(struct parking *parking, struct parked_stack *parked)
{
	return end_stack(unpark(parking, parked));
}

int parking__take_from_thread(struct parking *parking, struct stack *other, size_t depth,
			      struct parked_stack **parked)
{
	struct stack taken = *other;
	int err = 0;

	*other = (struct stack){ .context = taken.context,
				 .thread = taken.thread,
				 .saved_pointer = taken.saved_pointer,
				 .counts = taken.counts,
				 .sample = taken.sample,
				 .time = taken.time,
				 .role = STACK_FINISHED };
	for (size_t i = depth; !err && i < taken.frames.count; i++)
		err = stack__open_copy(other, &taken.frames.items[i]);
	if (err) {
		stack__free(&taken);
		return err;
	}
	other->frames.items[0].return_to = ANY_ADDRESS;
	other->transfer = taken.transfer;
	taken.transfer.kind = TRANSFER_NONE;
	taken.transaction.open = false;
	err = park(parking, &taken);
	*parked = TAILQ_LAST(&parking->stacks, parked_stacks);
	return err;
}

static int end_oldest_if_full(struct parking *parking)
{
	if (parking->count <= MAX_PARKED_STACKS)
		return 0;
	return parking__end_stack(parking, parking__oldest(parking));
}

/* Replaces @current with @next, or with an empty stack, and returns what it held. */
static struct stack replace(struct parking *parking, struct stack *current,
			    struct parked_stack *next)
{
	struct stack leaving = *current;

	*current = next ? unpark(parking, next) :
			  (struct stack){ .context = leaving.context, .comm = leaving.comm };
	current->keeps_comm = leaving.keeps_comm;
	current->thread = leaving.thread;
	current->saved_pointer = leaving.saved_pointer;
	/* A thread that has read ahead may lag behind the one that parked the stack. */
	current->sample = max(current->sample, leaving.sample);
	current->time = max(current->time, leaving.time);
	leaving.transaction.open = false;
	return leaving;
}

int parking__switch(struct parking *parking, struct stack *current, struct parked_stack *next)
{
	struct stack leaving = replace(parking, current, next);

	assert(leaving.frames.count);
	if (leaving.role == STACK_FINISHED)
		return end_stack(leaving);
	return park(parking, &leaving) ?: end_oldest_if_full(parking);
}

int parking__leave_window(struct parking *parking, struct stack *current, uint64_t key)
{
	const struct resume_point *older = parking__find(parking, RESUME_AS_WINDOW, key);
	int err = older ? parking__end_stack(parking, older->candidate.parked) : 0;
	struct parked_stack *parked;
	struct stack leaving;

	if (err)
		return err;
	leaving = replace(parking, current, NULL);
	if (!key || !leaving.frames.count)
		return end_stack(leaving);
	parked = add_stack(parking, &leaving, 1);
	if (!parked)
		return -ENOMEM;
	return add_point(parking, parked, RESUME_AS_WINDOW, key, 0) ?: end_oldest_if_full(parking);
}

void parking__resume_window(struct parking *parking, struct stack *current, uint64_t key)
{
	const struct resume_point *point = parking__find(parking, RESUME_AS_WINDOW, key);
	struct stack empty = replace(parking, current, point ? point->candidate.parked : NULL);

	stack__free(&empty);
}

int parking__end(struct parking *parking)
{
	int err = 0;

	if (parking->references > 1)
		return 0;
	for (struct parked_stack *parked = parking__oldest(parking), *next; parked && !err;
	     parked = next) {
		next = TAILQ_NEXT(parked, link);
		err = parking__end_stack(parking, parked);
	}
	return err;
}
