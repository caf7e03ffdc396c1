/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The frames of one thread or coroutine. Private to this folder.
 *
 *	index 4   handler   FRAME_CALL        the top
 *	index 3             FRAME_SIGNAL      a pseudo-frame
 *	index 2   g         FRAME_TAIL_CALL   \  a chain of tail calls: f jumped to g,
 *	index 1   f         FRAME_CALL        /  so one return ends both
 *	index 0   main      FRAME_CALL        the bottom
 *
 * A "depth" is a number of frames from the bottom: unwinding to depth 2 leaves
 * main and f. A "pseudo-frame" marks where control left the program's own flow.
 * It is not reported as a call, and has the path and id of the frame below it.
 */
#pragma once

#include "calls/call_context.h"
#include "calls/call_sites.h"

/* The return address of a frame whose call we did not see, or that the kernel made. */
#define ANY_ADDRESS 0

enum frame_kind {
	FRAME_CALL,
	FRAME_TAIL_CALL,

	/* The pseudo-frames. */
	FRAME_RESOLVER, /* lasts while the dynamic linker binds a lazy PLT entry */
	FRAME_SIGNAL, /* lies under a signal handler, and lasts until sigreturn */
	FRAME_KERNEL, /* lies under a system call or an interrupt */
};

struct counts {
	uint64_t branches, insns, cycles;
	uint64_t time; /* as charged to call paths, so without the waits of a coroutine */
};

struct frame {
	struct call_path *path; /* never NULL; its parent is the path of the call below */
	uint64_t return_to; /* or ANY_ADDRESS; the same throughout a chain of tail calls */
	struct location site; /* of the call or the interrupt, in the frame below; 0 if not seen */
	uint64_t id; /* of the call */
	uint64_t sample, time; /* of the branch that opened it */
	struct counts start; /* the stack's counts at that moment */
	struct skipped_code skipped;
	uint8_t kind; /* enum frame_kind */
	uint8_t flags; /* enum call_flag */
	bool flat; /* on a chain's first frame: later tail calls are its children, not nested */
	bool entered_inside; /* only in a JIT's tail call: it did not begin at its function's start */
	bool switched; /* on a chain's first frame: it loaded the stack pointer, then made a call */
};

/* A call or a jump that may pass through stubs (PLT entries, thunks) before it has a target. */
struct transfer {
	enum { TRANSFER_NONE, TRANSFER_CALL, TRANSFER_JUMP } kind; /* if NONE, the rest is stale */
	bool through_stub;
	bool lazy; /* it has passed the stub that leads to the lazy resolver */

	/* Of its first branch. */
	bool conditional;
	uint16_t traits;
	uint64_t return_to; /* the address after that branch */
	uint64_t sample;
	struct location site;
};

/* A call of setjmp whose caller is still open, so that longjmp may come back to it. */
struct setjmp_site {
	uint64_t return_to;
	size_t depth; /* that the caller is the top of */
	uint64_t pointer; /* the stack pointer that it saved; 0 if no hint said */
};

/* A function whose body is running on a new segment of a split stack: see split_stack.h. */
struct split_segment {
	size_t depth; /* that the function is the top of */
	uint64_t id; /* of its call; if that frame has another, the segment is gone */
	const struct symbol *allocator; /* __morestack */
	uint64_t body_returns_to, allocator_returns_to;
	struct location site; /* of the call of the allocator */
};

/* What an abort of the hardware transaction would have to undo. */
struct transaction {
	bool open; /* if false, the rest is stale */
	size_t least_depth; /* since it began */
	VECTOR(struct frame) closed; /* older calls that returned inside it, innermost first */
};

struct stack {
	struct call_context *context;
	struct thread *thread; /* the last that executed on it */
	struct comm *comm; /* of the process, when the bottom frame opened */
	bool keeps_comm; /* the thread has gone on to another program, so @comm must stay */

	VECTOR(struct frame) frames;
	VECTOR(struct setjmp_site) setjmp_sites; /* by depth; none is deeper than the stack */
	VECTOR(struct split_segment) segments; /* by depth */
	bool has_switched; /* if false, no frame has switched set */
	struct transfer transfer; /* the one under way */
	VECTOR(struct transfer) suspended; /* for each pseudo-frame, the one that it interrupted */
	struct transaction transaction;

	/* From hints, or 0. */
	uint64_t goroutine;
	uint64_t left_at; /* its stack pointer; valid while it is parked */
	uint64_t saved_pointer; /* by the last setjmp of @thread, on any stack */

	struct counts counts; /* of all the work done on this stack */
	uint64_t sample, time; /* of its last branch */

	enum {
		STACK_OF_THREAD, /* or of a coroutine whose start we did not see */
		STACK_OF_COROUTINE,
		STACK_FINISHED, /* it will not be resumed, as when its first function has returned */
	} role;

	/* The outermost frame that is undecided: the depth that it tops, or 0 if there is none. */
	size_t undecided_depth;
	uint64_t undecided_since; /* counts.insns when that began */
};

/* The stack must not be empty. */
static inline struct frame *stack__top(const struct stack *stack)
{
	return vector__last(&stack->frames);
}

/* The index of the first frame in the chain of tail calls that the frame at @index is part of. */
static inline size_t stack__chain_start(const struct stack *stack, size_t index)
{
	while (index && stack->frames.items[index].kind == FRAME_TAIL_CALL)
		index--;
	return index;
}

/* The index of the frame that a return from the top would end. */
static inline size_t stack__top_chain(const struct stack *stack)
{
	return stack__chain_start(stack, stack->frames.count - 1);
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

static inline bool is_generated(struct location location)
{
	return location.symbol && location.symbol->dso->is_anonymous;
}

static inline bool is_function_start(struct location location)
{
	return !is_unknown(location) && !location.offset &&
	       location.symbol->function == location.symbol;
}

/* Whether it is an ordinary call or return, as @flag says: no system call, no part of a thunk. */
static inline bool branch__is_plain(const struct branch *branch, uint16_t flag)
{
	return (branch->flags & ~BRANCH_IN_TX) == (BRANCH | flag) &&
	       !(branch->traits & TRAIT_ACTS_AS_JUMP);
}

static inline bool branch__leaves_kernel(const struct branch *branch)
{
	return is_kernel_address(branch->from) && !is_kernel_address(branch->to);
}

/* Completes a new frame, whose call begins with the stack's last branch. */
static inline void stack__begin_call(struct stack *stack, struct frame *frame,
				     struct call_path *path)
{
	path->calls += !(frame->flags & CALL_NOT_SEEN);
	frame->path = path;
	frame->id = ++stack->context->tree.call_count;
	frame->time = stack->time;
	frame->start.branches = stack->counts.branches;
	frame->start.insns = stack->counts.insns;
	frame->start.cycles = stack->counts.cycles;
	frame->start.time = stack->counts.time;
}

/* Adds the frame's call, which ends with the stack's last branch, to the cost of its site. */
static inline void stack__charge_site(const struct stack *stack, const struct frame *frame)
{
	struct call_site *site = call_sites__of_call(&stack->context->tree, frame->path,
						     frame->site);

	if (likely(!site))
		return;
	site->calls += !(frame->flags & CALL_NOT_SEEN);
	site->cost.branches += stack->counts.branches - frame->start.branches;
	site->cost.insns += stack->counts.insns - frame->start.insns;
	site->cost.time += stack->counts.time - frame->start.time;
}

/* Describes the frame's call, which ends with the stack's last branch. */
static inline void stack__describe_call(const struct stack *stack, const struct frame *frame,
					uint64_t parent_id, uint8_t flags,
					struct call *restrict call)
{
	call->id = frame->id;
	call->parent_id = parent_id;
	call->thread = stack->thread;
	call->comm = stack->comm;
	call->path = frame->path;
	call->site = frame->site;
	call->call_time = frame->time;
	call->return_time = stack->time;
	call->call_sample = frame->sample;
	call->return_sample = stack->sample;
	call->branches = stack->counts.branches - frame->start.branches;
	call->insns = stack->counts.insns - frame->start.insns;
	call->cycles = stack->counts.cycles - frame->start.cycles;
	call->flags = frame->flags | flags;
}

/* Drops the frames without reporting them. */
void stack__free(struct stack *stack);

/* Opens a call of the function at @ip. @frame gives its kind, flags, return_to, site and sample. */
int stack__open(struct stack *stack, const struct frame *frame, struct location at, uint64_t ip);
/* The same for a function that was entered before we could see it. */
int stack__open_unseen(struct stack *stack, struct location at, uint64_t ip, uint8_t flags);
/* Opens a pseudo-frame, which suspends the transfer under way. */
int stack__open_pseudo(struct stack *stack, enum frame_kind kind, uint64_t return_to,
		       struct location site);
/* Opens a copy of a frame that was closed, or is on another stack. */
int stack__open_copy(struct stack *stack, const struct frame *frame);

/* Closes the pseudo-frame at the top, and resumes the transfer that it suspended. */
int stack__close_pseudo(struct stack *stack);
/* Closes frames, flagged CALL_NO_RETURN, until @depth are left. */
int stack__unwind(struct stack *stack, size_t depth);
/* The same, but the last to close, the frame at index @depth, returns normally. */
int stack__return(struct stack *stack, size_t depth);
/* Ends the stack, and begins a new one with a function that was entered before. */
int stack__restart(struct stack *stack, struct location at, uint64_t ip);

/*
 * A goroutine sleeps by calling a function that switches to the scheduler's stack and calls
 * on from there. This is the index of the innermost such frame that is under the index
 * @below and near the top; 0 if there is none.
 */
size_t stack__scheduler_call(const struct stack *stack, size_t below);

/* Flags the frame that tops @depth. Until it ends, the stack's work counts as undecided. */
void stack__mark_undecided(struct stack *stack, size_t depth);
/* Flags the top frame as undecided, and reports why. */
int stack__report_error(struct stack *stack, enum stack_error error, const struct branch *branch);
