// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/process/exec.h"

#include <fcntl.h>

#include "engine/core/log.h"
#include "engine/core/recorder.h"
#include "engine/core/requests.h"
#include "engine/core/switch.h"
#include "engine/core/user.h"
#include "engine/process/own_file.h"
#include "engine/process/program.h"
#include "engine/signal/actions.h"
#include "engine/signal/masks.h"

#define KNOWN_FLAGS (AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW)
#define NUMBERS_SIZE 64

struct exec {
	struct exec_request request;
	struct program program;
	char path[PATH_MAX]; /* as given */
	/* ENGINE_VARIABLE. It ends with @name: what the kernel would give as AT_EXECFN. */
	char variable[sizeof(ENGINE_VARIABLE) + PATH_MAX + 2 * NUMBERS_SIZE];
	const char *name;
	uint64_t *argv, *environment;
};

/* The kernel must have the program's whole mask and ignored signals, since an exec keeps them. */
static long execute(struct thread *thread, long number, const uint64_t args[6])
{
	uint64_t faults = thread->signals.blocked_faults;
	long result;

	actions__prepare_exec(thread->process, true);
	if (faults)
		masks__change(SIG_BLOCK, faults);
	result = interruptible_call(thread, number, args);
	if (faults)
		masks__change(SIG_UNBLOCK, faults);
	actions__prepare_exec(thread->process, false);
	return result;
}

static long execute_natively(struct thread *thread, const struct exec_request *request)
{
	if (request->folder == AT_FDCWD && !request->flags)
		return execute(thread, SYS_execve,
			       (uint64_t[6]){ request->path, request->argv, request->environment });
	return execute(thread, SYS_execveat,
		       (uint64_t[6]){ request->folder, request->path, request->argv,
				      request->environment, request->flags });
}

static long execute_untraced(struct thread *thread, const struct exec *exec,
			     enum engine_obstacle obstacle)
{
	struct engine_message message = { .type = ENGINE_UNTRACED_EXEC,
					  .number = obstacle,
					  .payload_size = strlen(exec->path) };

	log__post(thread, message, exec->path);
	return execute_natively(thread, &exec->request);
}

/* See abi/attach.h. The engine could never leave a program that it had loaded itself. */
static long execute_attached(struct thread *thread, const struct exec *exec)
{
	struct engine_message message = { .type = ENGINE_EXEC, .payload_size = strlen(exec->path) };
	long result;

	system_call(SYS_close, exec->program.fd);
	requests__pause_others(thread);
	recorder__ask(thread, message, exec->path, NO_FD);
	result = execute_natively(thread, &exec->request);
	system_call(ATTACH_NO_EXEC_CALL, engine.attachment);
	requests__resume_others(thread);
	return result;
}

/* Returns the number of pointers before the NULL, or -EFAULT. */
static long count_pointers(uint64_t array)
{
	uint64_t pointer = array;
	long count = 0;

	for (; array; count++) {
		if (!user__read(&pointer, array + count * sizeof(pointer), sizeof(pointer)))
			return -EFAULT;
		if (!pointer)
			break;
	}
	return count;
}

/* Each interpreter comes before its script, whose name replaces argv[0]. */
static uint64_t *put_interpreters(uint64_t *next, const struct exec *exec)
{
	for (int i = exec->program.script_count; i--;) {
		const struct script *script = &exec->program.scripts[i];

		*next++ = (uint64_t)script->interpreter;
		if (script->argument)
			*next++ = (uint64_t)script->argument;
	}
	*next++ = (uint64_t)exec->name;
	return next;
}

static long build_arrays(struct thread *thread, struct exec *exec)
{
	uint64_t argv = exec->request.argv, *next;
	long arguments = count_pointers(argv),
	     variables = count_pointers(exec->request.environment);

	if (arguments < 0 || variables < 0)
		return -EFAULT;
	thread->exec_arrays_size = (arguments + variables + 2 * SCRIPT_DEPTH_MAX + 4) *
				   sizeof(uint64_t);
	next = exec->argv = thread->exec_arrays = memory__map(thread->exec_arrays_size);
	if (!next)
		return -ENOMEM;
	if (exec->program.script_count) {
		next = put_interpreters(next, exec);
		argv += sizeof(uint64_t);
		arguments -= arguments > 0;
	}
	exec->environment = next + arguments + 1;
	exec->environment[variables] = (uint64_t)exec->variable;
	if (!user__read(next, argv, arguments * sizeof(uint64_t)) ||
	    !user__read(exec->environment, exec->request.environment, variables * sizeof(uint64_t)))
		return -EFAULT;
	return 0;
}

static bool is_relative_to_fd(const struct exec *exec)
{
	return exec->request.folder != AT_FDCWD && exec->path[0] != '/';
}

static void build_variable(struct exec *exec, int socket)
{
	char *end = text__append(exec->variable, ENGINE_VARIABLE);

	end = text__append(text__append_number(end, socket), ",");
	end = text__append(text__append_number(end, exec->program.fd), ",");
	exec->name = end;
	if (is_relative_to_fd(exec)) {
		end = text__append_number(text__append(end, "/dev/fd/"), exec->request.folder);
		end = text__append(end, exec->path[0] ? "/" : "");
	}
	text__append(end, exec->path);
}

static long execute_engine(struct thread *thread, struct exec *exec)
{
	int socket = thread->process->socket;
	int file = recorder__ask_for_fd(thread, (struct engine_message){ .type = ENGINE_EXEC },
					NULL);
	long result;

	if (file == NO_FD)
		return RESTART;
	system_call(SYS_fcntl, socket, F_SETFD, 0);
	system_call(SYS_fcntl, exec->program.fd, F_SETFD, 0);
	result = execute(thread, SYS_execveat,
			 (uint64_t[6]){ file, (uint64_t) "", (uint64_t)exec->argv,
					(uint64_t)exec->environment, AT_EMPTY_PATH });
	system_call(SYS_fcntl, socket, F_SETFD, FD_CLOEXEC);
	system_call(SYS_close, file);
	return result;
}

static long execute_traced(struct thread *thread, struct exec *exec)
{
	long result;

	/* The interpreter could not open the script through a descriptor that the exec closes. */
	if (exec->program.script_count && is_relative_to_fd(exec) &&
	    system_call(SYS_fcntl, exec->request.folder, F_GETFD) & FD_CLOEXEC)
		return -ENOENT;
	requests__pause_others(thread);
	build_variable(exec, thread->process->socket);
	result = build_arrays(thread, exec) ?: execute_engine(thread, exec);
	memory__unmap(thread->exec_arrays, thread->exec_arrays_size);
	thread->exec_arrays = NULL;
	requests__resume_others(thread);
	return result;
}

long exec__call(struct thread *thread, struct exec_request request)
{
	struct exec exec = { .request = request };
	enum engine_obstacle obstacle = OBSTACLE_UNREADABLE;
	const char *path = exec.path;
	long result;

	if (own_file__is_named(thread, request.path)) {
		path = engine.program_path;
		exec.request.path = (uint64_t)path;
	}
	if (user__read_string(exec.path, request.path, sizeof(exec.path)) &&
	    !(request.flags & ~KNOWN_FLAGS))
		obstacle = program__open(&exec.program, request.folder, path, request.flags);
	if (obstacle)
		return execute_untraced(thread, &exec, obstacle);
	if (engine.attachment)
		return execute_attached(thread, &exec);
	result = execute_traced(thread, &exec);
	system_call(SYS_close, exec.program.fd);
	/* The program may be allowed where the engine is not, such as under another user. */
	if (result == -EACCES || result == -EPERM)
		return execute_untraced(thread, &exec, OBSTACLE_UNREADABLE);
	return result;
}
