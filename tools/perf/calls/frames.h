/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The state behind a struct call_stack, and the steps that change it. Private to this folder. */
#pragma once

#include <sys/queue.h>

#include "calls/call_stack.h"

/* The return address of a frame whose call we did not see, or that the kernel made. */
#define ANY_ADDRESS 0

enum frame_kind {
	FRAME_CALL,
	FRAME_TAIL_CALL, /* shares the return address of the frame below */

	/* These are no calls, and get no row: each stands in for the frame below. */
	FRAME_RESOLVER, /* the lazy resolver is at work */
	FRAME_SIGNAL, /* lies under a signal handler, and lasts until sigreturn */
	FRAME_KERNEL, /* lies under a system call or an interrupt */
};

struct counts {
	uint64_t branches, insns, cycles;
};

struct frame {
	struct call_path *path;
	uint64_t return_to;
	struct location site; /* of the call or the interrupt, in the frame below */
	uint64_t id, sample, time;
	struct counts start;
	struct skipped_code skipped;
	uint8_t kind, flags;
	bool flat; /* its tail calls cycle through too many functions to nest */
};

/* A call or a jump, which may be on its way through stubs to the function that it is for. */
struct transfer {
	enum { TRANSFER_NONE, TRANSFER_CALL, TRANSFER_JUMP } kind;
	bool through_stub, lazy, conditional;
	uint16_t traits;
	uint64_t return_to, sample;
	struct location site;
};

/* The return address of a call of setjmp, and how many frames there were under it. */
struct landing {
	uint64_t address;
	size_t depth;
};

/* A thread's stack, or a coroutine's. */
struct stack {
	VECTOR(struct frame) frames;
	VECTOR(struct landing) landings;
	VECTOR(struct transfer) held; /* one for each frame that is no call */
	struct counts counts; /* of the work done on this stack */
	struct thread *thread; /* the last to run on it */
	struct comm *comm;
	uint64_t sample, time; /* of its last branch */
	bool is_coroutine; /* we saw it start, */
	bool finished; /* and its first function return */
	bool guessed; /* it may have been taken for another */
};

/* Where a jump may have gone: the first @depth frames of the running stack, or of a parked one. */
struct candidate {
	struct parked_stack *parked; /* NULL for the running one */
	size_t depth;
	bool returns; /* the frame above those returns normally */
};

enum wait_reason {
	WAITS_TO_RETURN, /* from the function that switched, to an address */
	WAITS_FOR_LONGJMP, /* to an address */
	WAITS_IN_FUNCTION, /* a symbol, into which the switch may be inlined */
};

/* One way in which a parked stack could go on, in line with the others that wait there. */
struct waiter {
	TAILQ_ENTRY(waiter) link;
	TAILQ_HEAD(waiters, waiter) * queue;
	struct candidate candidate;
};

struct parked_stack {
	TAILQ_ENTRY(parked_stack) link;
	struct stack stack;
	size_t waiter_count;
	struct waiter waiters[];
};

struct deferred_branch {
	struct branch branch;
	uint64_t sample;
};

struct call_stack {
	struct stack stack;
	struct call_context *context;
	struct transfer transfer;
	bool switched; /* the stack pointer was loaded since the last call or return */
	uint64_t left_at, resume_at; /* where tracing ended; 0 if it did not, or we do not know */
	bool interrupted; /* and not by an instruction of its own */
	struct parking *parking;

	bool in_transaction;
	size_t transaction_depth; /* the fewest frames since it began */
	VECTOR(struct frame) rolled_back; /* those that returned inside it, innermost first */

	/* The branches from an ambiguous jump on, until they show which candidate it was. */
	VECTOR(struct deferred_branch) deferred;
	VECTOR(uint64_t) returns_ahead; /* of frames that were open at that jump */
	size_t calls_ahead;
	bool looked_ahead;
	const struct call_path *replayed_path; /* of the last that was taken up again */
};

static inline struct frame *stack__top(const struct stack *stack)
{
	return vector__last(&stack->frames);
}

/* The index of the frame that began the chain of tail calls which ends at @index. */
static inline size_t stack__chain_start(const struct stack *stack, size_t index)
{
	while (index && stack->frames.items[index].kind == FRAME_TAIL_CALL)
		index--;
	return index;
}

static inline bool frame__is_call(const struct frame *frame)
{
	return frame->kind <= FRAME_TAIL_CALL;
}

static inline struct symbol *function_at(struct location location)
{
	return location.symbol ? location.symbol->function : NULL;
}

static inline bool is_unknown(struct location location)
{
	return !location.symbol || location.symbol->kind == SYMBOL_UNKNOWN;
}

static inline bool is_function_start(struct location location)
{
	return !is_unknown(location) && !location.offset &&
	       location.symbol->function == location.symbol;
}

/* frames.c */
void stack__free(struct stack *stack);
/* Opens a call of the function at @ip. The caller sets kind, flags, return_to, site and sample. */
int frames__open(struct call_stack *calls, const struct frame *frame, struct location at,
		 uint64_t ip);
/* The same for a function that is already running. */
int frames__open_unseen(struct call_stack *calls, struct location at, uint64_t ip, uint8_t flags);
/* Opens a frame that is no call, and holds the transfer under way until it closes. */
int frames__open_hidden(struct call_stack *calls, enum frame_kind kind, uint64_t return_to,
			struct location site);
/* Opens a copy of a frame that was closed, or is on another stack. */
int frames__reopen(struct call_stack *calls, const struct frame *frame);
/* Closes a frame that is no call at the top, and takes up its transfer again. */
int frames__close_hidden(struct call_stack *calls);
/* Closes frames of any stack, flagged "no return", until @depth are left. */
int frames__unwind(struct call_stack *calls, struct stack *stack, size_t depth);
/* The same, but the last to close returns normally. */
int frames__return(struct call_stack *calls, size_t depth);
int frames__doubt(struct call_stack *calls, enum call_doubt doubt, const struct branch *branch);

/* jumps.c */
int jumps__call(struct call_stack *calls, const struct branch *branch);
int jumps__jump(struct call_stack *calls, const struct branch *branch);

/* unwind.c */
/* For a return that does not match its call, or an indirect jump that is no tail call. */
int unwind__far_jump(struct call_stack *calls, const struct branch *branch);
/* Makes the stack fit code that is running after a stretch which we could not follow. */
int unwind__after_gap(struct call_stack *calls, struct location at, uint64_t ip, uint16_t traits);
/* Whether the deferred branches leave at most one candidate for the first of them. */
bool unwind__is_decided(const struct call_stack *calls);

/* parking.c */
/* Adds a user, to a new one if @parking is NULL. */
struct parking *parking__share(struct parking *parking);
const struct waiter *parking__first_waiter(const struct parking *parking, enum wait_reason reason,
					   uint64_t place);
struct parked_stack *parking__oldest(const struct parking *parking);
/* Parks the running stack and runs @next, or a new one if that is NULL. */
int parking__switch(struct call_stack *calls, struct parked_stack *next);
/* Ends the parked stacks, unless another thread could still run them. */
int parking__end(struct call_stack *calls);
void parking__release(struct parking *parking);

/* interrupts.c */
void interrupts__leave(struct call_stack *calls, const struct branch *branch);
int interrupts__resume(struct call_stack *calls, const struct branch *branch);
int interrupts__enter_kernel(struct call_stack *calls, const struct branch *branch);
int interrupts__leave_kernel(struct call_stack *calls, const struct branch *branch);
int interrupts__abort_transaction(struct call_stack *calls, const struct branch *branch);
