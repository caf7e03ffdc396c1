// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Following fork and exec.
 *
 * To follow an exec, Valgrind runs its launcher with its own options and the
 * program's arguments. The engine is its own launcher, through /proc,
 * which also works in another mount namespace. What the new engine must know
 * travels in those options.
 */
#include "valgrind/engine.h"

#include "pub_tool_clientstate.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_xarray.h"

/* After an exec by another thread, the leader that /proc/self names is gone. */
#define ENGINE_PATH "/proc/thread-self/exe"
#define OPTION_SOCKET "--socket="
#define OPTION_PROGRAM "--program="
#define OPTION_ARGV0 "--argv0="
#define OPTION_CORE "--core"

static Int child_socket = NO_FD;

/* The recorder passes each option once. This works before Valgrind has parsed them. */
static HChar **find_option(const HChar *name)
{
	for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
		HChar **argument = VG_(indexXA)(VG_(args_for_valgrind), i);

		if (VG_STREQN(VG_(strlen)(name), *argument, name))
			return argument;
	}
	return NULL;
}

/* NULL if it is absent or empty. */
static const HChar *option_value(const HChar *name)
{
	HChar **argument = find_option(name);

	return argument && (*argument)[VG_(strlen)(name)] ? *argument + VG_(strlen)(name) : NULL;
}

Bool process__option(const HChar *argument)
{
	static const HChar *const names[] = { OPTION_SOCKET, OPTION_PROGRAM, OPTION_ARGV0,
					      OPTION_CORE };

	for (SizeT i = 0; i < sizeof(names) / sizeof(*names); i++)
		if (VG_STREQN(VG_(strlen)(names[i]), argument, names[i]))
			return True;
	return False;
}

HChar *__wrap_vgPlain_getenv(const HChar *name)
{
	static HChar launcher[] = ENGINE_PATH;

	return VG_STREQ(name, "VALGRIND_LAUNCHER") ? launcher : __real_vgPlain_getenv(name);
}

/* Valgrind would search PATH, which exec does not, and take /proc/self/exe for itself. */
const HChar *__wrap_vgPlain_find_executable(const HChar *name)
{
	return option_value(OPTION_PROGRAM) ?: __real_vgPlain_find_executable(name);
}

static void before_fork(ThreadId thread)
{
	child_socket = stream__ask((struct engine_message){ .type = ENGINE_FORK }, NULL, NO_FD);
}

static void forget_child(ThreadId thread)
{
	if (child_socket != NO_FD)
		VG_(close)(child_socket);
	child_socket = NO_FD;
}

static void become_child(ThreadId thread)
{
	threads__forked(thread);
	stream__open(child_socket == NO_FD ? NO_FD : VG_(safe_fd)(child_socket));
	child_socket = NO_FD;
}

void process__init(void)
{
	const HChar *socket = option_value(OPTION_SOCKET);

	if (!socket) {
		VG_(log_output_sink) = 2;
		VG_(fmsg)("this program is for 'perf-db record' to run\n");
		VG_(exit)(1);
	}
	stream__open(VG_(safe_fd)((Int)VG_(strtoll10)(socket, NULL)));
	VG_(atfork)(before_fork, forget_child, become_child);
}

void process__start(ThreadId thread)
{
	const HChar *name = VG_(basename)(VG_(args_the_exename));
	HChar comm[16];

	VG_(strlcpy)(comm, name, sizeof(comm));
	system_call(__NR_prctl, VKI_PR_SET_NAME, (UWord)comm, 0);
	stream__ask((struct engine_message){ .type = ENGINE_EXEC,
					     .payload_size = VG_(strlen)(comm) },
		    comm, NO_FD);
	initial_stack__restore(VG_(get_SP)(thread), option_value(OPTION_ARGV0));
	if (find_option(OPTION_CORE))
		crash__prepare_core();
	maps__announce_initial();
}

static enum engine_obstacle find_obstacle(const HChar *path)
{
	UChar prefix[ENGINE_ELF_PREFIX_SIZE] = { 0 };
	struct vg_stat status;
	Int fd;

	if (sr_isError(VG_(stat)(path, &status)) || !VKI_S_ISREG(status.mode) ||
	    VG_(access)(path, False, False, True))
		return OBSTACLE_NONE; /* the exec will fail */
	if (status.mode & (VKI_S_ISUID | VKI_S_ISGID) ||
	    system_call(__NR_getxattr, (UWord)path, (UWord) "security.capability", 0) > 0)
		return OBSTACLE_PRIVILEGED;
	if (VG_(access)(ENGINE_PATH, False, False, True))
		return OBSTACLE_NO_PROC;
	fd = VG_(fd_open)(path, VKI_O_RDONLY, 0);
	if (fd < 0)
		return OBSTACLE_UNREADABLE;
	VG_(read)(fd, prefix, sizeof(prefix));
	VG_(close)(fd);
	return engine__is_foreign_elf(prefix) ? OBSTACLE_FOREIGN : OBSTACLE_NONE;
}

static void set_option(HChar *storage, const HChar *name, const HChar *value)
{
	HChar **argument = find_option(name);

	VG_(sprintf)(storage, "%s%s", name, value);
	if (argument)
		*argument = storage;
}

static void pass_on(const HChar *program, Addr argv)
{
	static HChar socket_option[32], program_option[VKI_PATH_MAX + 16],
		argv0_option[VKI_PATH_MAX + 16];
	HChar text[VKI_PATH_MAX];
	Addr argv0 = 0;

	set_option(program_option, OPTION_PROGRAM, program);
	maps__read(&argv0, argv, sizeof(argv0));
	maps__read_string(text, argv0, sizeof(text));
	set_option(argv0_option, OPTION_ARGV0, text);
	VG_(sprintf)(text, "%d", stream__socket());
	set_option(socket_option, OPTION_SOCKET, text);
	system_call(__NR_fcntl, stream__socket(), VKI_F_SETFD, 0);
}

/* A program that the engine cannot run is better run untraced than not at all. */
static void before_exec(Int folder, Addr path_address, Addr argv)
{
	HChar given[VKI_PATH_MAX], through_fd[VKI_PATH_MAX + 32];
	const HChar *path = given, *program = given;
	enum engine_obstacle obstacle;

	maps__read_string(given, path_address, sizeof(given));
	if (VG_STREQ(given, "/proc/self/exe") && VG_(resolve_filename)(VG_(cl_exec_fd), &path)) {
		program = path;
	} else if (folder != VKI_AT_FDCWD && given[0] != '/') {
		VG_(sprintf)(through_fd, "/proc/self/fd/%d%s%s", folder, *given ? "/" : "", given);
		path = through_fd;
		program = "";
	}
	obstacle = find_obstacle(path);
	VG_(clo_trace_children) = !obstacle && stream__socket() != NO_FD;
	if (VG_(clo_trace_children))
		pass_on(program, argv);
	else if (obstacle)
		stream__post((struct engine_message){ .type = ENGINE_UNTRACED_EXEC,
						      .number = obstacle,
						      .payload_size = VG_(strlen)(path) },
			     path);
}

void process__before_syscall(UInt number, const UWord *args)
{
	if (number == __NR_execve)
		before_exec(VKI_AT_FDCWD, args[0], args[1]);
	else if (number == __NR_execveat)
		before_exec((Int)args[0], args[1], args[2]);
}

void process__after_syscall(UInt number)
{
	/* Valgrind calls nothing after a fork that failed. */
	forget_child(VG_INVALID_THREADID);
	if (number == __NR_execve || number == __NR_execveat)
		system_call(__NR_fcntl, stream__socket(), VKI_F_SETFD, VKI_FD_CLOEXEC);
}
