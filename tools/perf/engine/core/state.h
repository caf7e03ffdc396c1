/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The software engine runs inside the traced program. It copies the program's
 * instructions into a code cache, rewrites the branches so that they write the
 * log (abi/engine.h), and runs the copy.
 *
 * A thread is either in the cache, or in the engine: in C code, on a stack of its
 * own. It comes to the engine through an exit, to have more code translated or to
 * make a system call, and when a signal arrives. The engine uses neither the vector
 * registers nor FS and GS, so these always hold the program's values.
 *
 * Every thread has its own cache, tables and log, in one mapping with its struct
 * thread. Translated code reaches them relative to rip, and takes no lock. When one
 * thread needs something of another, it makes a request.
 *
 * A "pc" is an address in the program. An "offset" is a place in the cache.
 */
#pragma once

#include <limits.h>
#include <signal.h>
#include <ucontext.h>

#include "abi/attach.h"
#include "abi/engine.h"
#include "abi/watch.h"
#include "engine/core/offsets.h"
#include "engine/core/system.h"

enum register_number { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, REGISTERS = 16 };

#define GOROUTINE_REGISTER 14

#define FLAG_TRAP 0x100UL
#define FLAG_DIRECTION 0x400UL
#define FLAG_OVERFLOW 0x800UL
#define FLAG_RESUME 0x10000UL
#define FLAG_ALIGNMENT_CHECK 0x40000UL

struct registers {
	uint64_t general[REGISTERS];
	uint64_t rip, rflags;
};

/* Reasons for a thread to come to the engine, and not to start a system call. */
enum request {
	REQUEST_SIGNAL = 1, /* signals.pending is to be delivered */
	REQUEST_HELD_SIGNAL = 2, /* look at signals.held */
	REQUEST_FLUSH = 4, /* code that it may have translated is gone */
	REQUEST_PAUSE = 8, /* wait while process->pauser is set */
	REQUEST_LEAVE = 16, /* the process is being let go */
};

/* An open call, in the ring that is a thread's shadow stack. */
struct open_call {
	uint64_t continuation; /* where the cache goes on after the return */
	uint64_t inverted_pc; /* ~(the program's return address), or NO_OPEN_CALL */
	struct open_call *next, *previous;
};

/* Inverted, it is an address in the kernel that no stack is likely to hold. */
#define NO_OPEN_CALL 0x5ad0f00d

/* What translated code reads and writes. */
struct slots {
	/* The program's values of registers that the translation has borrowed. */
	uint64_t rax, rcx, rdx, r10, r11, scratch;
	struct open_call *newest_call;
	/* Inverted low halves of the cursors at which a time and a message are due. */
	uint32_t time_due, message_due;
	uint64_t head_bias; /* the cursor plus this is the log's position */
	unsigned long long *head;
	uint64_t after_time; /* where the routine that logs the time goes on */
	uint64_t entry; /* where the trampoline goes */
	void (*exit)(void);
};

struct log {
	struct engine_log *shared; /* NULL if the recorder gave none */
	unsigned int chunk; /* the number of chunks before the cursor's */
	bool has_waited; /* for the recorder to free a chunk */
	bool inside; /* the log says that the thread is in its code */
};

/* A table that grows in a fixed space. */
#define TABLE(type)                       \
	struct {                          \
		type *items;              \
		uint32_t count, capacity; \
	}

/* See code/cache.h. */
struct cache {
	uint8_t *code; /* offsets count from here */
	uint32_t stubs, blocks; /* the offsets of the first exit stub and the first block */
	uint32_t used, size;
	uint32_t time_routine, trampoline, exit_routine; /* the offsets of the routines, in order */
	uint32_t *jump_pads, *call_pads, *buckets; /* there are two sets, and @muted chooses */
	bool muted; /* the thread runs blocks that log nothing */
	TABLE(struct label) labels;
	TABLE(struct point) points;
	TABLE(struct exit) exits;
	unsigned int flushes;
	unsigned int maps_seen; /* regions__generation() when the log last had a message for it */
	bool has_generated_code;
};

/* An open call of a watched function. */
struct watched_call {
	const struct engine_site *site;
	uint64_t id;
	uint64_t rsp; /* at its entry, so it points to @return_pc */
	uint64_t return_pc;
	uint64_t started; /* by thread__program_ticks(); by the real clock while it is suspended */
	uint64_t goroutine; /* or 0 */
	uint64_t stack_end; /* of the goroutine, when @rsp was last updated */
	bool was_resumed;
};

/* See watch.c. */
struct watch {
	unsigned int depth; /* the number of @calls */
	unsigned int window_depth; /* the window's place in @calls plus 1, or 0 */
	bool was_too_deep;
	struct watched_call calls[WATCHED_CALLS_MAX];
};

/* The kernel's struct sigaction. */
struct action {
	uint64_t handler, flags, restorer, mask;
};

/* A signal on its way to the program. */
struct caught_signal {
	siginfo_t info;
	uint64_t error_code, trap_number, fault_address;
	bool forced; /* a fault: blocking or ignoring it ends the process */
};

#define SIGNALS 64

struct signals {
	/* Valid with REQUEST_SIGNAL. Until it is delivered, the kernel blocks all others. */
	struct caught_signal pending;
	uint64_t mask_before_pending;
	/* The mask of a call such as sigsuspend(), while the signal that ended it is pending. */
	uint64_t temporary_mask;
	bool has_temporary_mask;

	struct caught_signal copy_fault; /* why the last user__read() or user__write() failed */

	uint64_t blocked_faults; /* the program's mask for FAULT_SIGNALS */
	uint64_t held; /* those of FAULT_SIGNALS that were sent, and wait in @held_info */
	siginfo_t held_info[SIGSEGV + 1];
	stack_t alternate_stack; /* the program's; the kernel has the engine's */
	bool interrupted; /* the engine's handler ran for no signal that the program will see */
};

struct process {
	int pid;
	int socket; /* NO_FD once it is let go */
	struct lock question_lock;
	unsigned int wants; /* ENGINE_WANTS_* */
	bool shares_memory; /* with its parent, as after vfork() */
	bool parent_waits; /* until its exit or exec, and then frees what the engine made for it */

	/* Under engine.lock. */
	unsigned int thread_count; /* a futex */
	unsigned int pauser; /* the tid of the thread that has paused the others, or 0; a futex */
	enum engine_obstacle obstacle; /* why it is being let go, once it is */
	struct action actions[SIGNALS + 1]; /* the program's */
};

/* What a new thread or process learns from the thread that makes it. */
struct birth {
	uint64_t flags; /* of clone() */
	uint64_t mask; /* for the kernel */
	int creator; /* its tid */
	int socket; /* for a process */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): assembly code knows the order */
struct thread {
	/* The program's, while the thread is in the engine. */
	struct registers registers;
	uint8_t *cursor; /* in the log; translated code keeps it in r11 */
	uint64_t engine_rsp; /* valid while it is in the cache */
	const uint8_t *trampoline;
	unsigned int requests; /* enum request; changed atomically */
	bool in_cache; /* or about to be; others then interrupt it for a request */

	_Alignas(64) struct slots slots;
	_Alignas(64) struct open_call calls[ENGINE_OPEN_CALLS];

	struct process *process;
	struct thread *next; /* in engine.threads */
	int tid;
	size_t mapping_size;
	struct log log;
	struct cache cache;
	struct signals signals;
	/* What the signal handler is to do at the next trap_to_handler(). */
	void (*on_trap)(struct thread *thread, ucontext_t *context);
	void (*dispatch)(struct thread *thread); /* runs the thread, and never returns */
	enum engine_obstacle obstacle; /* found by this thread, and not yet acted on */
	long restart; /* see struct native_state; only on its way into or out of the engine */

	uint64_t thrown_size; /* for the next stack hint */
	uint64_t saved_stack; /* by its last setjmp: see abi/stack_hint.h */
	struct birth birth; /* valid during a clone, in both threads */
	int name_fd, name_tid; /* the /proc/.../comm that it opened last, or NO_FD */
	void *exec_arrays; /* mapped during an exec; a vfork parent frees them */
	size_t exec_arrays_size;

	/* For a core. @fxsave is from its last system call or pause. */
	uint64_t fs_base, gs_base;
	_Alignas(16) uint8_t fxsave[512];

	uint64_t engine_ticks; /* see thread__program_ticks() */
	struct watch watch;
};

#define AUXV_WORDS_MAX 128

/* What all threads in the address space share. */
struct engine {
	struct lock lock; /* also for regions and generated code */
	struct thread *threads;
	struct process first_process;
	struct attachment *attachment; /* NULL if the engine has loaded the program */
	char program_path[PATH_MAX]; /* what /proc/self/exe should name, or empty */
	uint64_t auxv[AUXV_WORDS_MAX];
	size_t auxv_size;
};

extern struct engine engine;

/* A thread's mapping starts with the engine's stack, then its handler's, then its struct thread. */
#define ENGINE_STACK_SIZE (128UL << 10)
#define SIGNAL_STACK_SIZE (256UL << 10)

static inline stack_t thread__signal_stack(struct thread *thread)
{
	return (stack_t){ (char *)thread - SIGNAL_STACK_SIZE, 0, SIGNAL_STACK_SIZE };
}

static inline void *thread__engine_stack_top(struct thread *thread)
{
	return (char *)thread - SIGNAL_STACK_SIZE;
}

/* A clock that leaves out what the engine spends on translating, and on waiting for the recorder. */
static inline uint64_t thread__program_ticks(const struct thread *thread)
{
	return __builtin_ia32_rdtsc() - thread->engine_ticks;
}

/* Sets that clock back to an earlier reading. */
static inline void thread__set_clock_back(struct thread *thread, uint64_t ticks)
{
	thread->engine_ticks = __builtin_ia32_rdtsc() - ticks;
}

static inline bool thread__wants_hints(const struct thread *thread)
{
	return thread->process->wants & ENGINE_WANTS_STACK_HINTS && !thread->cache.muted;
}

static inline void thread__request(struct thread *thread, enum request request)
{
	__atomic_fetch_or(&thread->requests, request, __ATOMIC_SEQ_CST);
}

static inline bool thread__is_asked(const struct thread *thread, unsigned int requests)
{
	return __atomic_load_n(&thread->requests, __ATOMIC_SEQ_CST) & requests;
}

static inline void thread__clear_request(struct thread *thread, enum request request)
{
	__atomic_fetch_and(&thread->requests, ~request, __ATOMIC_SEQ_CST);
}

/* Has the process let go, before this thread runs another instruction. */
static inline void thread__give_up(struct thread *thread, enum engine_obstacle obstacle)
{
	if (!thread->obstacle)
		thread->obstacle = obstacle;
	thread__request(thread, REQUEST_LEAVE);
}
