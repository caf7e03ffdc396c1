/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The software engine: a Valgrind tool that reports the flow of a program to
 * the recorder, as abi/valgrind.h describes. It has no libc. Valgrind runs one
 * thread at a time, so nothing here needs a lock.
 */
#pragma once

#include "valgrind/internals.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_tooliface.h"
#include "pub_tool_vkiscnums.h"

#include "abi/valgrind.h"

#define NO_FD (-1)

/* stream.c: the way to the recorder. Once that is gone, the program runs on unrecorded. */

/* The most spans that generated code appends without a look at the limits. */
#define UNCHECKED_SPANS_MAX 4096

struct stream_cursor {
	ULong *next; /* generated code appends spans here */
	ULong *stamp_due; /* past this, a call or return asks for a timestamp */
	ULong *nearly_full; /* past this, a loop does */
};

extern struct stream_cursor stream_cursor;

/* Takes over @socket, and asks for a ring. */
void stream__open(Int socket);
/* The socket, or NO_FD. */
Int stream__socket(void);
/* These fill in the tag, the time, and the thread unless it is set. */
void stream__post(struct engine_message message, const void *payload);
/* Passes @fd unless it is NO_FD. Returns the descriptor that the answer carries, or NO_FD. */
Int stream__ask(struct engine_message message, const void *payload, Int fd);
/* Posts, and leaves room for generated code, up to its limits and past them. */
void stream__post_before_code(struct engine_message message);

/* threads.c */

void threads__init(void);
/* The kernel's id of a thread. */
Int threads__tid(ThreadId thread);
void threads__forked(ThreadId survivor);
/* Reports that a signal stops the thread where it now is. */
void threads__interrupt(ThreadId thread);
void threads__after_syscall(UInt number, const UWord *args, SysRes result);

/* instrument.c */

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
		 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
		 IRType host_word);

/* instruction.c */

#define INSTRUCTION_SIZE_MAX 15

struct instruction {
	Addr address;
	UInt size;
	UInt count; /* above 1 for a client request, which Valgrind takes as one */
	UInt kind; /* enum span_kind */
};

struct instruction instruction__classify(Addr address, UInt size);
/* The size of the PTWRITE at @address, or 0. */
UInt ptwrite__size(Addr address);
/* Adds code that reads its operand: a 64-bit value of which @width bytes count. */
IRExpr *ptwrite__operand(IRSB *block, Addr address, UInt *width);

static inline IRExpr *ir__bind(IRSB *block, IRExpr *value)
{
	IRTemp temporary = newIRTemp(block->tyenv, typeOfIRExpr(block->tyenv, value));

	addStmtToIRSB(block, IRStmt_WrTmp(temporary, value));
	return IRExpr_RdTmp(temporary);
}

/* maps.c */

void maps__init(void);
/* Reports the mappings that the program starts with. */
void maps__announce_initial(void);
/* Sees to it that the recorder can get at code that is about to run. */
void maps__publish_code(Addr start, SizeT size);
void maps__before_syscall(UInt number, const UWord *args);
/* Valgrind lends the program a page of its own, with stubs for the vsyscall page. */
Bool maps__is_valgrinds(const NSegment *segment);
/* Copies from the program's memory as far as it is readable, and returns how much. */
SizeT maps__read(void *to, Addr from, SizeT size);
/* The same up to a NUL, which is added in any case. Returns the length. */
SizeT maps__read_string(HChar *to, Addr from, SizeT size);
/* Fills the payload with a part of a segment, and returns its size. */
UShort maps__describe(struct engine_packet *packet, const NSegment *segment, Addr start, Addr end,
		      const HChar *path);

/* process.c */

Bool process__option(const HChar *argument);
void process__init(void);
/* Called once, before the program's first instruction. */
void process__start(ThreadId thread);
void process__before_syscall(UInt number, const UWord *args);
void process__after_syscall(UInt number);

/* initial_stack.c */

/* Takes Valgrind out of the environment, and sets argv[0] unless @argv0 is NULL. */
void initial_stack__restore(Addr stack, const HChar *argv0);

/* crash.c */

/* Notes what a core needs from the start of the program. */
void crash__prepare_core(void);
