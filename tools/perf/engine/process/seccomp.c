// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The filter is run for each of the engine's calls. Their arguments are unknown, so a
 * jump that depends on one is followed both ways. Classic BPF jumps only forward.
 */
#include "engine/process/seccomp.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

#include "engine/core/user.h"

#define STEPS_MAX 100000
#define FORKS_MAX 128

/* execve is here because the engine makes an execveat in its place. */
static const uint16_t engine_calls[] = {
	SYS_arch_prctl,	  SYS_brk,
	SYS_close,	  SYS_execve,
	SYS_execveat,	  SYS_faccessat2,
	SYS_fcntl,	  SYS_fgetxattr,
	SYS_futex,	  SYS_getpid,
	SYS_gettid,	  SYS_kill,
	SYS_madvise,	  SYS_mmap,
	SYS_mprotect,	  SYS_munmap,
	SYS_newfstatat,	  SYS_openat,
	SYS_prctl,	  SYS_pread64,
	SYS_prlimit64,	  SYS_readlinkat,
	SYS_recvmsg,	  SYS_rt_sigaction,
	SYS_rt_sigreturn, SYS_rt_sigprocmask,
	SYS_sendmsg,	  SYS_rt_tgsigqueueinfo,
	SYS_sigaltstack,
};

/* One way through the filter. Its only register that we follow is the accumulator. */
struct path {
	unsigned int next;
	uint32_t accumulator;
	bool is_known;
};

struct search {
	struct sock_fprog filter;
	unsigned int call;
	struct path forks[FORKS_MAX]; /* the ways that are still to be followed */
	unsigned int fork_count;
};

static bool is_true(const struct sock_filter *jump, uint32_t accumulator)
{
	switch (BPF_OP(jump->code)) {
	case BPF_JEQ:
		return accumulator == jump->k;
	case BPF_JGT:
		return accumulator > jump->k;
	case BPF_JGE:
		return accumulator >= jump->k;
	default:
		return accumulator & jump->k;
	}
}

static bool follow_jump(struct search *search, struct path *path, const struct sock_filter *jump)
{
	if (BPF_OP(jump->code) == BPF_JA) {
		path->next += min(jump->k, (uint32_t)BPF_MAXINSNS);
	} else if (path->is_known && BPF_SRC(jump->code) == BPF_K) {
		path->next += is_true(jump, path->accumulator) ? jump->jt : jump->jf;
	} else if (search->fork_count < FORKS_MAX) {
		search->forks[search->fork_count] = *path;
		search->forks[search->fork_count++].next += jump->jf;
		path->next += jump->jt;
	} else {
		return false;
	}
	return true;
}

static void follow_other(const struct search *search, struct path *path,
			 const struct sock_filter *step)
{
	if (step->code == (BPF_LD | BPF_W | BPF_ABS)) {
		path->is_known = step->k <= offsetof(struct seccomp_data, arch);
		path->accumulator = step->k ? AUDIT_ARCH_X86_64 : search->call;
	} else if (step->code == (BPF_ALU | BPF_AND | BPF_K)) {
		path->accumulator &= step->k;
	} else {
		path->is_known = false;
	}
}

static bool allows(const struct sock_filter *verdict)
{
	uint32_t action = verdict->k & SECCOMP_RET_ACTION_FULL;

	return BPF_RVAL(verdict->code) == BPF_K &&
	       (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG);
}

static bool always_allows(struct search *search)
{
	struct path path = { .is_known = true };

	search->fork_count = 0;
	for (int steps = 0; steps < STEPS_MAX && path.next < search->filter.len; steps++) {
		struct sock_filter step;

		/* The kernel will refuse a filter that cannot be read. */
		if (!user__read(&step, (uint64_t)(search->filter.filter + path.next++),
				sizeof(step)))
			return true;
		if (BPF_CLASS(step.code) == BPF_JMP) {
			if (!follow_jump(search, &path, &step))
				return false;
		} else if (BPF_CLASS(step.code) != BPF_RET) {
			follow_other(search, &path, &step);
		} else if (allows(&step) && search->fork_count) {
			path = search->forks[--search->fork_count];
		} else {
			return allows(&step);
		}
	}
	return !search->filter.len;
}

bool seccomp__could_deny_engine(uint64_t address)
{
	struct search search;

	if (!user__read(&search.filter, address, sizeof(search.filter)))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(engine_calls); i++) {
		search.call = engine_calls[i];
		if (!always_allows(&search))
			return true;
	}
	return false;
}
