/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A taken branch: what the decoders give, and what call stacks are made from. */
#pragma once

#include "machine/dso.h"

/* perf's PERF_IP_FLAG_* bits. */
enum branch_flag {
	BRANCH = 1 << 0,
	BRANCH_CALL = 1 << 1,
	BRANCH_RETURN = 1 << 2,
	BRANCH_CONDITIONAL = 1 << 3,
	BRANCH_SYSCALL = 1 << 4,
	BRANCH_ASYNC = 1 << 5,
	BRANCH_INTERRUPT = 1 << 6,
	BRANCH_TX_ABORT = 1 << 7,
	BRANCH_TRACE_BEGIN = 1 << 8,
	BRANCH_TRACE_END = 1 << 9,
	BRANCH_IN_TX = 1 << 10,
	BRANCH_VM_ENTRY = 1 << 11,
	BRANCH_VM_EXIT = 1 << 12,
};

/* The bits of the branch_type column. */
#define BRANCH_TYPE_MASK (0x1fff & ~BRANCH_IN_TX)

/* What the code around a branch says about it. Call stacks depend on these. */
enum branch_trait {
	TRAIT_INDIRECT = 1 << 0,
	/* A call or a return in a retpoline, or a call that only reads rip. */
	TRAIT_ACTS_AS_JUMP = 1 << 1,
	TRAIT_FRAME_LIVE = 1 << 2, /* a jump taken while the function has a stack frame */
	TRAIT_LOADS_STACK = 1 << 3, /* the code before it switched to another stack pointer */
	TRAIT_RESTORES_STACK = 1 << 4, /* the code before it set rsp from the frame pointer */
	TRAIT_TO_STUB = 1 << 5, /* the target is a PLT entry or a thunk */
	TRAIT_TO_LAZY_STUB = 1 << 6, /* the target is the PLT header, which calls the resolver */
	TRAIT_TO_RETURN_THUNK = 1 << 7,
	TRAIT_TO_SETJMP = 1 << 8, /* the target saves its return address and stack pointer */
	TRAIT_AFTER_GAP = 1 << 9, /* some of the trace before it is missing */
	TRAIT_AFTER_NO_CODE = 1 << 10, /* the flow comes from code that we could not read */
	TRAIT_AFTER_POP = 1 << 11, /* an indirect jump straight after a pop: it may be a return */
	TRAIT_TO_FRAME_USER =
		1 << 12, /* the target starts by reading a local variable through rbp */
	TRAIT_PASSES_EXCEPTION = 1 << 13, /* a JIT's jump just after it popped its return address */
};

struct branch {
	uint64_t from, to; /* 0 where tracing begins and ends */
	struct location source, target; /* @from and @to, resolved */
	uint64_t time;
	uint32_t insns, cycles; /* since the previous branch, including this instruction */
	uint16_t flags, traits; /* enum branch_flag and enum branch_trait */
	uint8_t length; /* of the instruction at @from; 0 if it was not executed, or is unknown */
};

_Static_assert(sizeof(struct branch) == 72, "one is written and read for every branch");

static inline bool is_kernel_address(uint64_t ip)
{
	return ip >> 63;
}
