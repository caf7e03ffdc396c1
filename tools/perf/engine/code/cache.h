/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread's code cache and the tables that describe it.
 *
 *	| routines | exit stubs ->        | blocks ->                      |
 *
 * A block is the translation of a stretch of the program. A branch whose target has
 * no translation yet goes to an exit stub, and is linked to the target once it has.
 * When any table is full, everything is flushed.
 *
 * Translated code borrows registers, and takes several instructions for one of the
 * program's. A signal can come between any two, so every offset lies after a point,
 * which says how to recover the program's state there.
 */
#pragma once

#include "engine/core/state.h"

/* The ways into the translation of a pc. All but the first do some work, and then go on there. */
enum entry_kind {
	ENTRY_PLAIN,
	ENTRY_CALL, /* from a direct call */
	ENTRY_JUMP_PAD, /* from the lookup of an indirect jump, or of an unmatched return */
	ENTRY_CALL_PAD, /* from the lookup of an indirect call */
	ENTRY_TRAP_PAD, /* hides the ENTRY_JUMP_PAD, so that the lookup misses */
	ENTRY_PAST_WATCH, /* of a site: after the exit with which its ENTRY_PLAIN begins */
	ENTRY_KINDS,
};

struct label {
	uint64_t key; /* pc * ENTRY_KINDS + its kind */
	uint32_t offset;
	uint32_t next; /* in its bucket: an index plus 1, or 0 */
};

/* The registers whose program values are in struct slots. Without R11_LIVE, r11's is too. */
enum spill {
	SPILLED_RAX = 1,
	SPILLED_RCX = 2,
	SPILLED_R10 = 4,
	SPILLED_SCRATCH = 8, /* the register whose number is the point's @amount */
	SPILLED_FLAGS = 16, /* in ax, as lahf and seto leave them */
	R11_LIVE = 32, /* r11 is the program's, and the cursor is in thread->cursor */
	/* The point starts with the stores that spill, and nothing is spilled until after them. */
	SPILLING = 64,
};

/* What else must be done to get the program's state, which is then just before @pc. */
enum recovery {
	RECOVER_NOTHING,
	RECOVER_COPIED, /* copied instructions: the pc advances with the offset */
	RECOVER_CONDITION, /* the sequence for a jcc: its last instruction has logged too early */
	RECOVER_LOG_OUTCOME, /* @amount is still to be logged */
	RECOVER_CALL, /* the stack has the continuation where r10 belongs */
	RECOVER_CALL_POPPED, /* r10 is still to be pushed */
	RECOVER_JUMP_LOOKUP, /* the pc is in the log's next entry, which lacks its tag */
	RECOVER_CALL_LOOKUP, /* the same, and then as RECOVER_CALL */
	RECOVER_UNDO_RETURN, /* r10 is the rsp after a return that pops @amount more bytes */
	RECOVER_UNDO_LOGGED_RETURN, /* the same, and it is in the log */
	RECOVER_RETURNED, /* r10 is the rsp */
};

struct point {
	uint64_t pc;
	uint32_t offset;
	uint16_t amount;
	uint8_t spills, recovery;
};

enum exit_kind {
	EXIT_JUMP_MISS, /* these three are the first exits, in this order */
	EXIT_CALL_MISS,
	EXIT_MESSAGE_DUE,
	EXIT_FIXED_COUNT,

	EXIT_JUMP = EXIT_FIXED_COUNT, /* @link is the offset of the branch's displacement */
	EXIT_CALL, /* the same */
	EXIT_STALE, /* generated code has changed; @link is the offset of its block */
	EXIT_INSTRUCTION, /* the engine must carry out the instruction at the pc */
	EXIT_MARK,
	EXIT_WATCH, /* at a site */
	EXIT_CHECK_STACK, /* a watched call may have been left, or has jumped to its own start */
};

struct exit {
	uint64_t pc;
	union {
		uint32_t link;
		int32_t displacement; /* for EXIT_INSTRUCTION, as are the next two */
	};
	uint8_t instruction_kind, length;
	uint8_t operand_size; /* of a ptwrite or a load of rsp, whose operand is in rcx */
	uint8_t kind;
};

#define STUB_SIZE 17
#define ROUTINES_SIZE 512
/* The tables of pads have an entry for each value of a pc's low 16 bits. */
#define PC_HASH_SIZE 65536

/* The most that one block may add. */
#define BLOCK_INSTRUCTIONS_MAX 128
#define BLOCK_CODE_MAX (BLOCK_INSTRUCTIONS_MAX * 256)
#define BLOCK_POINTS_MAX (BLOCK_INSTRUCTIONS_MAX * 16)
#define BLOCK_EXITS_MAX (BLOCK_INSTRUCTIONS_MAX * 2 + 8) /* and labels */

/* The bytes of memory that a cache for @code_size bytes of blocks needs. */
size_t cache__memory_size(size_t code_size);
/* @memory is zeroed, and page-aligned. Fails if it cannot be made executable. */
bool cache__init(struct cache *cache, uint8_t *memory, size_t code_size);
/* Forgets all blocks. */
void cache__flush(struct cache *cache);
/* Goes over to the other set of blocks. The shadow stack must be empty. */
void cache__set_muted(struct cache *cache, bool muted);
bool cache__has_room_for_block(const struct cache *cache);

/* The offset of an entry, or 0. */
uint32_t cache__find(const struct cache *cache, uint64_t pc, enum entry_kind kind);
void cache__add_label(struct cache *cache, uint64_t pc, enum entry_kind kind, uint32_t offset);
/* The point that covers an offset in a block. */
const struct point *cache__point_at(const struct cache *cache, uint32_t offset);
/* Makes the 32-bit displacement at @link lead to @target. */
void cache__link(struct cache *cache, uint32_t link, uint32_t target);

static inline uint32_t cache__stub(const struct cache *cache, uint32_t exit_number)
{
	return cache->stubs + exit_number * STUB_SIZE;
}
