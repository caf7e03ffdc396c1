// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Everything is pinned in a file system that is mounted nowhere until the last
 * step. If we fail or are killed before that, the kernel takes it all away.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <dirent.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "profile/profile_ring.h"

#define INITIAL_PID_NAMESPACE 0xeffffffc
#define KERNEL_MINOR_BITS 20
#define TEXT_BLOCK_SIZE 4096

asm(".pushsection .rodata\n"
    ".balign 8\n"
    "sampler_object: .incbin \"profile_sampler.bpf.o\"\n"
    "sampler_object_end:\n"
    ".popsection");
extern const char sampler_object[] __attribute__((visibility("hidden")));
extern const char sampler_object_end[] __attribute__((visibility("hidden")));

struct launch {
	const struct profile_ring_options *options;
	struct error *error;
	struct bpf_object *object;
	int mount;
	unsigned int links;
};

/* For a step that failed with errno set: says whether privilege or @feature is missing. */
static int explain(struct error *error, const char *step, const char *feature)
{
	if (errno == EPERM || errno == EACCES)
		return error__from_errno(error, "the profile ring needs root (CAP_SYS_ADMIN): %s",
					 step);
	if (errno == ENOSYS || errno == ENODEV || errno == EINVAL || errno == EOPNOTSUPP)
		return error__from_errno(error,
					 "the profile ring needs Linux 5.15 or later with %s: %s",
					 feature, step);
	return error__from_errno(error, "%s", step);
}

static int make_file_system(struct launch *launch)
{
	int context = fsopen("bpf", FSOPEN_CLOEXEC), err = 0;

	if (context >= 0 && !fsconfig(context, FSCONFIG_SET_STRING, "mode", "0700", 0) &&
	    !fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		launch->mount = fsmount(context, FSMOUNT_CLOEXEC, 0);
	if (launch->mount < 0)
		err = explain(launch->error, "making a BPF file system", "CONFIG_BPF_SYSCALL");
	if (context >= 0)
		close(context);
	return err;
}

static int pin(const struct launch *launch, int fd, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fd/%d/%s", launch->mount, name);
	return bpf_obj_pin(fd, path) ? error__from_errno(launch->error, "pinning %s", name) : 0;
}

static struct profile_state initial_state(const struct profile_ring_options *options)
{
	struct profile_state state = { .size = options->size, .rate = options->rate };
	struct stat pids;

	if (!stat("/proc/self/ns/pid", &pids) && pids.st_ino != INITIAL_PID_NAMESPACE) {
		state.namespace_device = major(pids.st_dev) << KERNEL_MINOR_BITS |
					 minor(pids.st_dev);
		state.namespace_inode = pids.st_ino;
	}
	return state;
}

static int load_sampler(struct launch *launch)
{
	struct profile_state state = initial_state(launch->options);
	struct bpf_map *slots;
	uint32_t first = 0;
	int state_fd;

	libbpf_set_print(NULL);
	launch->object = bpf_object__open_mem(
		sampler_object, (uintptr_t)sampler_object_end - (uintptr_t)sampler_object, NULL);
	if (!launch->object)
		return error__from_errno(launch->error, "opening the BPF program");
	slots = bpf_object__find_map_by_name(launch->object, "slots");
	if (bpf_map__set_max_entries(slots, state.size) || bpf_object__load(launch->object))
		return explain(launch->error, "loading the BPF program", "CONFIG_BPF_EVENTS");
	state_fd = bpf_object__find_map_fd_by_name(launch->object, "state");
	if (bpf_map_update_elem(state_fd, &first, &state, BPF_ANY))
		return error__from_errno(launch->error, "setting up the ring");
	return pin(launch, state_fd, "state") ?: pin(launch, bpf_map__fd(slots), "slots");
}

/* A BPF file system holds no plain files, so the text goes into an array of blocks. */
static int pin_text(const struct launch *launch, const char *name, const char *text, size_t size)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE);
	uint32_t count = size / TEXT_BLOCK_SIZE + 1;
	int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, name, sizeof(count), TEXT_BLOCK_SIZE, count,
				&options);
	int err = min(fd, 0);

	for (uint32_t i = 0; i < count && !err; i++) {
		size_t start = (size_t)i * TEXT_BLOCK_SIZE;
		char block[TEXT_BLOCK_SIZE] = {};

		memcpy(block, text + start, min(size - start, sizeof(block)));
		err = bpf_map_update_elem(fd, &i, block, BPF_ANY);
	}
	err = err ? error__from_errno(launch->error, "saving %s", name) : pin(launch, fd, name);
	if (fd >= 0)
		close(fd);
	return err;
}

/* The next entry of a /proc folder that is a number, or 0. */
static pid_t next_task(DIR *folder)
{
	struct dirent *entry;
	pid_t id = 0;

	while (!id && (entry = readdir(folder)))
		id = (pid_t)strtol(entry->d_name, NULL, 10);
	return id;
}

/* So that a process which has exited by the time of reading still has symbols. */
static int save_maps(const struct launch *launch)
{
	const struct profile_ring_options *options = launch->options;
	DIR *processes;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	int err;

	if (!out)
		return -ENOMEM;
	for (size_t i = 0; i < options->pid_count; i++)
		profile__print_maps(out, options->pids[i]);
	if (!options->pid_count && (processes = opendir("/proc"))) {
		for (pid_t pid; (pid = next_task(processes));)
			profile__print_maps(out, pid);
		closedir(processes);
	}
	err = fclose(out) ? -ENOMEM : pin_text(launch, "maps", text, size);
	free(text);
	return err;
}

static int open_clock(uint32_t rate, pid_t tid, int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.freq = 1,
		.sample_freq = rate,
		.exclude_idle = 1,
		.inherit = tid > 0,
		.inherit_thread = tid > 0,
	};

	return (int)syscall(SYS_perf_event_open, &attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* The pinned link holds the event open. A CPU that is offline, or a thread that is gone, gets none. */
static int attach(struct launch *launch, pid_t tid, int cpu)
{
	int program = bpf_program__fd(bpf_object__next_program(launch->object, NULL));
	int clock = open_clock(launch->options->rate, tid, cpu), link, err;
	char name[32];

	if (clock < 0 && errno == (tid > 0 ? ESRCH : ENODEV))
		return 0;
	if (clock < 0 && errno == EINVAL)
		return error__set(
			launch->error, -EINVAL,
			"the kernel refuses %u samples a second; see kernel.perf_event_max_sample_rate",
			launch->options->rate);
	if (clock < 0)
		return explain(launch->error, "opening the CPU clock", "CONFIG_PERF_EVENTS");
	snprintf(name, sizeof(name), "clock-%u", launch->links++);
	link = bpf_link_create(program, clock, BPF_PERF_EVENT, NULL);
	if (link < 0) {
		err = explain(launch->error, "attaching the BPF program", "CONFIG_BPF_EVENTS");
	} else {
		err = pin(launch, link, name);
		close(link);
	}
	close(clock);
	return err;
}

/* Lists the threads first: one that is born meanwhile may inherit a clock, and must not get two. */
static int attach_to_process(struct launch *launch, pid_t pid)
{
	unsigned int links = launch->links;
	VECTOR(pid_t) tids = {};
	char path[32];
	DIR *threads;
	int err = 0;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = opendir(path);
	if (threads) {
		for (pid_t tid; !err && (tid = next_task(threads));)
			err = vector__push(&tids, tid);
		closedir(threads);
	}
	vector__for_each(tid, &tids)
		err = err ?: attach(launch, *tid, -1);
	vector__free(&tids);
	if (!err && links == launch->links)
		return error__set(launch->error, -ESRCH, "there is no process %d", pid);
	return err;
}

static int attach_all(struct launch *launch)
{
	const struct profile_ring_options *options = launch->options;
	int cpus = options->pid_count ? 0 : libbpf_num_possible_cpus();
	int err = min(cpus, 0);

	for (int cpu = 0; cpu < cpus && !err; cpu++)
		err = attach(launch, -1, cpu);
	for (size_t i = 0; i < options->pid_count && !err; i++)
		err = attach_to_process(launch, options->pids[i]);
	return err;
}

static int refuse_second(struct error *error)
{
	if (!profile_ring__running())
		return 0;
	return error__set(error, -EEXIST,
			  "a profile is already running; end it with 'perf-db profile stop'");
}

static int publish(const struct launch *launch)
{
	int folder, err;

	if (mkdir(PROFILE_RING_FOLDER, 0700) && errno != EEXIST)
		return error__from_errno(launch->error, PROFILE_RING_FOLDER);
	folder = open(PROFILE_RING_FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return error__from_errno(launch->error, PROFILE_RING_FOLDER);
	flock(folder, LOCK_EX);
	err = refuse_second(launch->error);
	if (!err && move_mount(launch->mount, "", folder, "",
			       MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH))
		err = error__from_errno(launch->error, "mounting " PROFILE_RING_FOLDER);
	close(folder);
	return err;
}

int profile_ring__start(const struct profile_ring_options *options, struct error *error)
{
	struct launch launch = { .options = options, .error = error, .mount = -1 };
	int err = refuse_second(error) ?: make_file_system(&launch) ?: load_sampler(&launch);

	err = err ?: save_maps(&launch) ?: attach_all(&launch) ?: publish(&launch);
	bpf_object__close(launch.object);
	if (launch.mount >= 0)
		close(launch.mount);
	return err;
}
