// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/syscalls.h"

#include <inttypes.h>
#include <seccomp.h>
#include <string.h>

#include "abi/remark.h"
#include "base/cursor.h"
#include "base/text.h"
#include "decode/tracepoint/tracepoint.h"

/* A program may try any number, and only the real ones are worth keeping. */
#define NAMES_MAX 4096
/* The frames of a last stack that get a source line. */
#define SITES_MAX 64
/* What sys_exit has for a number after sigreturn. */
#define NUMBER_FORGOTTEN (-1)

/* From the name that uname gives. */
static uint32_t find_arch(const char *name)
{
	if (!name)
		return SCMP_ARCH_X86_64;
	if (name[0] == 'i' && name[1] && !strcmp(name + 2, "86"))
		return SCMP_ARCH_X86;
	return text__after(name, "armv") ? SCMP_ARCH_ARM : seccomp_arch_resolve_name(name);
}

void syscalls__init(struct syscalls *syscalls, struct output *output)
{
	const struct recording_info *info = output->info;

	syscalls->output = output;
	syscalls->arch = find_arch(info->arch);
	for (size_t i = 0; i < info->event_count; i++)
		syscalls->has_exits |= !!text__after(info->events[i]->name,
						     "raw_syscalls:sys_exit");
}

static void forget_paths(struct syscall *call)
{
	for (size_t i = 0; i < ARRAY_SIZE(call->paths); i++) {
		free(call->paths[i]);
		call->paths[i] = NULL;
	}
}

void syscalls__free(struct syscalls *syscalls)
{
	vector__for_each(state, &syscalls->threads)
		forget_paths(&(*state)->call);
	vector__free(&syscalls->threads);
	hash__free(&syscalls->by_thread);
	hash__free(&syscalls->names);
	arena__free(&syscalls->memory);
}

/* A 32-bit process has its own numbers on a 64-bit kernel. */
static uint32_t arch_of(const struct syscalls *syscalls, bool is_32_bit)
{
	if (is_32_bit && syscalls->arch == SCMP_ARCH_X86_64)
		return SCMP_ARCH_X86;
	return is_32_bit && syscalls->arch == SCMP_ARCH_AARCH64 ? SCMP_ARCH_ARM : syscalls->arch;
}

/* NULL when out of memory. */
static const char *find_name(struct syscalls *syscalls, uint32_t arch, int64_t number)
{
	char *name = hash__find(&syscalls->names, number, arch), *known = NULL, made_up[32];

	if (name)
		return name;
	if (arch && number >= 0 && number <= INT_MAX)
		known = seccomp_syscall_resolve_num_arch(arch, (int)number);
	if (!known && syscalls->names.count >= NAMES_MAX)
		return "unknown";
	snprintf(made_up, sizeof(made_up), "syscall_%" PRId64, number);
	name = arena__copy(&syscalls->memory, known ?: made_up, strlen(known ?: made_up));
	free(known);
	return name && !hash__put(&syscalls->names, number, arch, name) ? name : NULL;
}

static struct thread_syscall *state_of(struct syscalls *syscalls, struct thread *thread)
{
	struct thread_syscall *state = hash__find_or_add(&syscalls->by_thread, (uintptr_t)thread, 0,
							 &syscalls->memory, sizeof(*state));

	if (!state || state->call.thread)
		return state;
	state->call.thread = thread;
	return vector__push(&syscalls->threads, state) ? NULL : state;
}

static int deliver(struct syscalls *syscalls, struct thread_syscall *state)
{
	struct session_sink *sink = syscalls->output->sink;
	bool was_open = state->is_open;

	state->is_open = false;
	return was_open ? sink->syscall(sink, &state->call) : 0;
}

/* Replaces the thread's call with one that is made at @place. */
static int open_call(struct syscalls *syscalls, struct thread_syscall *state,
		     const struct remark *place, uint32_t arch, int64_t number)
{
	forget_paths(&state->call);
	*state = (struct thread_syscall){ .call = { .thread = place->thread,
						    .time = place->time,
						    .number = number,
						    .name = find_name(syscalls, arch, number),
						    .path = place->path,
						    .call_id = place->call_id,
						    .sample_id = place->sample_id },
					  .is_open = true };
	return state->call.name ? 0 : -ENOMEM;
}

static void set_end(struct syscall *call, uint64_t time)
{
	call->duration = time > call->time ? time - call->time : 0;
	call->has_duration = true;
}

static int read_paths(struct syscall *call, struct cursor *payload)
{
	for (size_t i = 0; i < ARRAY_SIZE(call->paths) && payload->left; i++) {
		const char *path = cursor__c_string(payload);

		if (!path)
			break;
		call->paths[i] = text__from_bytes(path, strlen(path));
		if (!call->paths[i])
			return -ENOMEM;
	}
	return 0;
}

int syscalls__take_remark(struct syscalls *syscalls, const struct remark *remark)
{
	struct cursor payload = cursor__over(remark->payload, remark->size);
	const void *bytes = cursor__take(&payload, sizeof(struct syscall_remark));
	struct thread_syscall *state;
	struct syscall_remark header;
	struct syscall *call;
	int err;

	if (!syscalls->output->sink->syscall || payload.overrun)
		return 0;
	state = state_of(syscalls, remark->thread);
	if (!state)
		return -ENOMEM;
	call = &state->call;
	memcpy(&header, bytes, sizeof(header));
	err = call->time == header.start ? 0 : deliver(syscalls, state);
	if (!err)
		err = open_call(syscalls, state, remark, syscalls->arch, header.number);
	if (err)
		return err;

	call->time = header.start;
	while (call->arg_count < min(header.arg_count, SYSCALL_ARGS_MAX) &&
	       payload.left >= sizeof(uint64_t))
		call->args[call->arg_count++] = cursor__u64(&payload);
	call->has_result = header.state == SYSCALL_RETURNED;
	call->result = header.result;
	state->may_go_on = header.state == SYSCALL_UNDER_WAY;
	state->is_remark = true;
	if (!state->may_go_on)
		set_end(call, remark->time);
	err = read_paths(call, &payload);
	return err || !call->has_result ? err : deliver(syscalls, state);
}

/* Reads a field that has @count longs, of the recorder's size and byte order. */
static bool read_longs(const struct sample *sample, const char *name, void *values, size_t count)
{
	const struct tracepoint_field *field = tracepoint__field(sample->tracepoint, name);

	return field && tracepoint_field__integers(field, sample->fields->raw,
						   sample->fields->raw_size, values, count);
}

bool syscall_tracepoint__read(struct syscall_tracepoint *fields, const struct sample *sample)
{
	const struct tracepoint *tracepoint = sample->tracepoint;

	if (strcmp(tracepoint->system, "raw_syscalls") != 0)
		return false;
	*fields = (struct syscall_tracepoint){ .exits = !strcmp(tracepoint->name, "sys_exit"),
					       .is_32_bit = thread__is_32_bit(sample->thread) };
	if (!read_longs(sample, "id", &fields->number, 1))
		return false;
	return fields->exits ? read_longs(sample, "ret", &fields->result, 1) :
			       read_longs(sample, "args", fields->args, SYSCALL_ARGS_MAX);
}

/* A new thread starts by returning from the call that made it, which is its parent's. */
static bool is_first_return(const struct syscall *call)
{
	return !call->result && (text__after(call->name, "clone") || strstr(call->name, "fork"));
}

int syscalls__take_tracepoint(struct syscalls *syscalls, const struct remark *remark)
{
	const struct syscall_tracepoint *fields = remark->payload;
	struct thread_syscall *state = state_of(syscalls, remark->thread);
	uint32_t arch = arch_of(syscalls, fields->is_32_bit);
	struct syscall *call;
	bool is_paired;

	if (!state)
		return -ENOMEM;
	call = &state->call;
	/* An exec returns with its number in the new program's architecture. */
	is_paired = fields->exits && state->is_open &&
		    (fields->number == call->number || fields->number == NUMBER_FORGOTTEN ||
		     text__after(call->name, "execve"));
	if (is_paired) {
		set_end(call, remark->time);
	} else {
		int err = deliver(syscalls, state) ?:
				  open_call(syscalls, state, remark, arch, fields->number);

		if (err)
			return err;
	}
	if (!fields->exits) {
		memcpy(call->args, fields->args, sizeof(call->args));
		call->arg_count = arch == SCMP_ARCH_X86_64 ?
					  syscall_args__trim(fields->number, call->args) :
					  SYSCALL_ARGS_MAX;
		state->may_go_on = syscalls->has_exits;
		return 0;
	}
	call->result = fields->result;
	call->has_result = true;
	state->is_open = is_paired || !is_first_return(call);
	return deliver(syscalls, state);
}

int syscalls__end_thread(struct syscalls *syscalls, const struct remark *end,
			 const struct stack_place *place, bool exits)
{
	struct thread_syscall *state = hash__find(&syscalls->by_thread, (uintptr_t)end->thread, 0);
	struct session_sink *sink = syscalls->output->sink;
	struct location sites[SITES_MAX];
	struct last_stack last = { .thread = end->thread,
				   .time = end->time,
				   .path = place->path,
				   .call_id = place->call_id,
				   .sites = sites,
				   .last_branch_time = place->time,
				   .in_kernel = place->in_kernel,
				   .exits = exits };

	if (place->calls)
		last.site_count = call_stack__sites(place->calls, sites, SITES_MAX);
	if (state && state->is_open) {
		/* A flight recorder may have dropped the remark of its return. */
		bool has_moved = state->is_remark && place->path &&
				 place->sample != state->call.sample_id;
		int err;

		if (state->may_go_on && !has_moved)
			set_end(&state->call, end->time);
		last.in_syscall = state->call.has_duration;
		last.in_kernel |= last.in_syscall;
		if (last.in_syscall && !last.path)
			last.path = state->call.path;
		err = deliver(syscalls, state);
		if (err)
			return err;
	}
	return sink->last_stack && (last.path || last.in_syscall) ? sink->last_stack(sink, &last) :
								    0;
}
