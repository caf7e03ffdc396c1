// SPDX-License-Identifier: GPL-2.0-or-later
/* Which thread runs, what it is called, and what interrupts it. */
#include "valgrind/engine.h"

#define NAME_SIZE 16

struct thread {
	Int tid, creator_tid;
	UInt renamings_seen;
	HChar name[NAME_SIZE];
};

static struct thread *threads;
static Bool in_code; /* between a RESUME and the AT or the FAULT that ends it */
static UInt renamings;
static Int comm_fd = NO_FD; /* the /proc/.../comm that the program last opened */

Int threads__tid(ThreadId thread)
{
	return threads[thread].tid;
}

/* A thread can only read its own name, so each looks again after any was changed. */
static void check_name(struct thread *thread)
{
	HChar name[NAME_SIZE] = "";

	thread->renamings_seen = renamings;
	system_call(__NR_prctl, VKI_PR_GET_NAME, (UWord)name, 0);
	if (!VG_(strcmp)(name, thread->name))
		return;
	VG_(strcpy)(thread->name, name);
	stream__post((struct engine_message){ .type = ENGINE_NAME,
					      .payload_size = VG_(strlen)(name) },
		     name);
}

static Bool names_comm_file(Addr address)
{
	HChar path[64];
	SizeT length = maps__read_string(path, address, sizeof(path));

	return length > 5 && VG_STREQN(6, path, "/proc/") && VG_STREQ(path + length - 5, "/comm");
}

void threads__after_syscall(UInt number, const UWord *args, SysRes result)
{
	if (sr_isError(result))
		return;
	if (number == __NR_openat && names_comm_file(args[1]))
		comm_fd = sr_Res(result);
	else if (number == __NR_close && (Int)args[0] == comm_fd)
		comm_fd = NO_FD;
	else if ((number == __NR_write && (Int)args[0] == comm_fd) ||
		 (number == __NR_prctl && args[0] == VKI_PR_SET_NAME))
		renamings++;
}

static void on_create(ThreadId creator, ThreadId child)
{
	threads[child] = threads[creator];
	threads[child].creator_tid = threads[creator].tid;
	threads[child].tid = 0;
}

static void on_first_instruction(ThreadId id)
{
	struct thread *thread = &threads[id];

	thread->tid = VG_(gettid)();
	if (thread->creator_tid) {
		stream__post((struct engine_message){ .type = ENGINE_THREAD,
						      .number = thread->creator_tid },
			     NULL);
	} else {
		process__start(id);
		system_call(__NR_prctl, VKI_PR_GET_NAME, (UWord)thread->name, 0);
	}
}

static void on_exit(ThreadId id)
{
	/* A thread that could not be created never had an id. */
	if (threads[id].tid)
		stream__post((struct engine_message){ .type = ENGINE_THREAD_EXIT,
						      .tid = threads[id].tid },
			     NULL);
}

void threads__forked(ThreadId survivor)
{
	threads[survivor].tid = VG_(gettid)();
}

static void on_code_start(ThreadId id, ULong blocks_so_far)
{
	if (threads[id].renamings_seen != renamings)
		check_name(&threads[id]);
	stream__post_before_code((struct engine_message){ .type = ENGINE_RESUME });
	in_code = True;
}

static void on_code_stop(ThreadId id, ULong blocks_so_far)
{
	if (in_code)
		stream__post((struct engine_message){ .type = ENGINE_AT,
						      .address = VG_(get_IP)(id) },
			     NULL);
	in_code = False;
}

void threads__interrupt(ThreadId thread)
{
	struct engine_message message = { .type = ENGINE_SIGNAL, .address = VG_(get_IP)(thread) };
	UChar code[SPAN_LAST_MAX];

	if (in_code) {
		ULong span = stream_cursor.next[-1];

		if (message.address < span__start(span) || message.address > span__last(span))
			message.address = span__start(span);
		message.type = ENGINE_FAULT;
		message.payload_size = maps__read(code, span__start(span),
						  message.address - span__start(span));
		in_code = False;
	}
	stream__post(message, code);
}

static void on_signal(ThreadId thread, Int number, Bool on_alternate_stack)
{
	threads__interrupt(thread);
}

void threads__init(void)
{
	threads = VG_(calloc)("perf-db.threads", VG_N_THREADS, sizeof(*threads));
	VG_(track_pre_thread_ll_create)(on_create);
	VG_(track_pre_thread_first_insn)(on_first_instruction);
	VG_(track_pre_thread_ll_exit)(on_exit);
	VG_(track_start_client_code)(on_code_start);
	VG_(track_stop_client_code)(on_code_stop);
	VG_(track_pre_deliver_signal)(on_signal);
}
