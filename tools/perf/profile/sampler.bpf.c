// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs in the kernel, at each tick of a cpu-clock event. */
#include <linux/bpf.h>
#include <linux/bpf_perf_event.h>

#include <bpf/bpf_helpers.h>

#include "profile/bpf_layout.h"

#define PRIVILEGE_LEVEL 3 /* these bits of CS are 0 in kernel mode */

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct profile_state);
} state SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct profile_slot);
} slots SEC(".maps");

/* Fails for a task outside the ring's pid namespace. */
static long find_task(const struct profile_state *ring, struct bpf_pidns_info *task)
{
	__u64 ids;

	if (ring->namespace_inode)
		return bpf_get_ns_current_pid_tgid(ring->namespace_device, ring->namespace_inode,
						   task, sizeof(*task));
	ids = bpf_get_current_pid_tgid();
	task->tgid = ids >> 32;
	task->pid = (__u32)ids;
	return 0;
}

/* The kernel finds no build id for generated code, or while the process's mappings are changing. */
static void find_code(struct bpf_perf_event_data *tick, struct bpf_stack_build_id *code)
{
	bpf_get_stack(tick, code, sizeof(*code), BPF_F_USER_STACK | BPF_F_USER_BUILD_ID);
	if (code->status != BPF_STACK_BUILD_ID_VALID)
		*code = (struct bpf_stack_build_id){};
}

SEC("perf_event")
int perf_db_profile(struct bpf_perf_event_data *tick)
{
	struct bpf_stack_build_id code = {};
	struct bpf_pidns_info task = {};
	struct profile_state *ring;
	struct profile_slot *slot;
	__u32 index = 0;
	__u64 number;

	ring = bpf_map_lookup_elem(&state, &index);
	if (!ring)
		return 0;
	if (tick->regs.cs & PRIVILEGE_LEVEL) {
		if (find_task(ring, &task))
			return 0;
		find_code(tick, &code);
	}
	number = __sync_fetch_and_add(&ring->head, 1);
	index = number % ring->size;
	slot = bpf_map_lookup_elem(&slots, &index);
	if (!slot)
		return 0;

	/* x86 keeps stores in order, so only the compiler needs barriers. */
	slot->stamp = 0;
	barrier();
	slot->sample.time = bpf_ktime_get_ns();
	slot->sample.ip = tick->regs.rip;
	slot->sample.file_offset = code.offset;
	__builtin_memcpy(slot->sample.build_id, code.build_id, sizeof(code.build_id));
	slot->sample.pid = task.tgid;
	slot->sample.tid = task.pid;
	slot->sample.cpu = (__s32)bpf_get_smp_processor_id();
	bpf_get_current_comm(slot->sample.comm, sizeof(slot->sample.comm));
	barrier();
	slot->stamp = number + 1;
	return 0;
}

char program_license[] SEC("license") = "GPL";
