// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/process/syscall_log.h"

#include "abi/remark.h"
#include "engine/core/log.h"
#include "engine/core/user.h"

#define ARGS_SIZE (6 * sizeof(uint64_t))
#define ELLIPSIS "..."
#define ARG(index) (1 << (index))

/* Calls that are newer than the headers which we build with. */
enum {
	FCHMODAT2 = 452,
	SETXATTRAT = 463,
	GETXATTRAT,
	LISTXATTRAT,
	REMOVEXATTRAT,
	OPEN_TREE_ATTR,
	FILE_GETATTR,
	FILE_SETATTR,
};

/* By a call's number: which of its arguments are paths. None has more than two. */
/* clang-format off */
static const unsigned char path_args[] = {
	[SYS_access] = ARG(0), [SYS_acct] = ARG(0), [SYS_chdir] = ARG(0), [SYS_chmod] = ARG(0),
	[SYS_chown] = ARG(0), [SYS_chroot] = ARG(0), [SYS_creat] = ARG(0), [SYS_execve] = ARG(0),
	[SYS_getxattr] = ARG(0), [SYS_lchown] = ARG(0), [SYS_lgetxattr] = ARG(0),
	[SYS_listxattr] = ARG(0), [SYS_llistxattr] = ARG(0), [SYS_lremovexattr] = ARG(0),
	[SYS_lsetxattr] = ARG(0), [SYS_lstat] = ARG(0), [SYS_mkdir] = ARG(0), [SYS_mknod] = ARG(0),
	[SYS_open] = ARG(0), [SYS_readlink] = ARG(0), [SYS_removexattr] = ARG(0),
	[SYS_rmdir] = ARG(0), [SYS_setxattr] = ARG(0), [SYS_stat] = ARG(0), [SYS_statfs] = ARG(0),
	[SYS_swapoff] = ARG(0), [SYS_swapon] = ARG(0), [SYS_truncate] = ARG(0),
	[SYS_umount2] = ARG(0), [SYS_unlink] = ARG(0), [SYS_uselib] = ARG(0), [SYS_utime] = ARG(0),
	[SYS_utimes] = ARG(0),

	[SYS_execveat] = ARG(1), [SYS_faccessat] = ARG(1), [SYS_faccessat2] = ARG(1),
	[SYS_fchmodat] = ARG(1), [FCHMODAT2] = ARG(1), [SYS_fchownat] = ARG(1),
	[SYS_fspick] = ARG(1), [SYS_futimesat] = ARG(1), [SYS_inotify_add_watch] = ARG(1),
	[SYS_mkdirat] = ARG(1), [SYS_mknodat] = ARG(1), [SYS_mount_setattr] = ARG(1),
	[SYS_name_to_handle_at] = ARG(1), [SYS_newfstatat] = ARG(1), [SYS_open_tree] = ARG(1),
	[SYS_openat] = ARG(1), [SYS_openat2] = ARG(1), [SYS_quotactl] = ARG(1),
	[SYS_readlinkat] = ARG(1), [SYS_statx] = ARG(1), [SYS_unlinkat] = ARG(1),
	[SYS_utimensat] = ARG(1), [SETXATTRAT ... FILE_SETATTR] = ARG(1),

	[SYS_fanotify_mark] = ARG(4),

	[SYS_link] = ARG(0) | ARG(1), [SYS_mount] = ARG(0) | ARG(1),
	[SYS_pivot_root] = ARG(0) | ARG(1), [SYS_rename] = ARG(0) | ARG(1),
	[SYS_symlink] = ARG(0) | ARG(1), [SYS_symlinkat] = ARG(0) | ARG(2),
	[SYS_linkat] = ARG(1) | ARG(3), [SYS_move_mount] = ARG(1) | ARG(3),
	[SYS_renameat] = ARG(1) | ARG(3), [SYS_renameat2] = ARG(1) | ARG(3),
};
/* clang-format on */

/* Returns the end of what it wrote, which is @out if the path cannot be read. */
static char *put_path(char *out, uint64_t address)
{
	if (!address)
		return out;
	if (user__read_string(out, address, SYSCALL_PATH_MAX + 1))
		return out + strlen(out) + 1;
	if (strlen(out) < SYSCALL_PATH_MAX)
		return out;
	memcpy(out + SYSCALL_PATH_MAX, ELLIPSIS, sizeof(ELLIPSIS));
	return out + SYSCALL_PATH_MAX + sizeof(ELLIPSIS);
}

void syscall_log__enter(struct thread *thread, int number, const uint64_t args[6])
{
	char payload[ARGS_SIZE + 2 * (SYSCALL_PATH_MAX + sizeof(ELLIPSIS))];
	char *const paths = payload + ARGS_SIZE, *end = paths;
	unsigned int left = (unsigned int)number < sizeof(path_args) ? path_args[number] : 0;
	struct engine_message message = { .type = ENGINE_SYSCALL, .number = number };

	_Static_assert(sizeof(payload) <= ENGINE_PAYLOAD_MAX, "both paths fit a message");
	memcpy(payload, args, ARGS_SIZE);
	for (; left; left &= left - 1) {
		end = put_path(end, args[__builtin_ctz(left)]);
		/* An empty string keeps the second path in second place. */
		if (end == paths && (left & (left - 1)))
			*end++ = '\0';
	}
	message.payload_size = end - payload;
	log__post(thread, message, payload);
}
