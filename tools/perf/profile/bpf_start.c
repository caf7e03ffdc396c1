// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Starts the BPF ring. Everything is pinned in a file system that is not mounted
 * until the last step, so the kernel frees it all if we fail or are killed before.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "profile/bpf_ring.h"
#include "profile/maps.h"

#define INITIAL_PID_NAMESPACE 0xeffffffc /* its inode number */
#define KERNEL_MINOR_BITS 20 /* the kernel packs a device number differently from libc */
#define TEXT_BLOCK_SIZE 4096

asm(".pushsection .rodata\n"
    ".balign 8\n"
    "sampler_object: .incbin \"sampler.bpf.o\"\n"
    "sampler_object_end:\n"
    ".popsection");
extern const char sampler_object[] __attribute__((visibility("hidden")));
extern const char sampler_object_end[] __attribute__((visibility("hidden")));

struct setup {
	const struct bpf_ring_options *options;
	struct error *error;
	struct bpf_object *object; /* the sampler; NULL until it is opened */
	int mount; /* the new file system; -1 until it is made */
	unsigned int links; /* clocks that have been pinned so far */
};

/* For a step that failed with errno set: says whether privilege or @feature is missing. */
static int explain_failure(struct error *error, const char *step, const char *feature)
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

/* Here a lack of privilege is EPERM, and EACCES is the verifier's verdict. */
static int explain_load_failure(struct error *error)
{
	if (errno == EACCES)
		return error__set(error, -EACCES, "the kernel's verifier rejects the BPF program");
	return explain_failure(error, "loading the BPF program", "CONFIG_BPF_EVENTS");
}

static int make_file_system(struct setup *setup)
{
	int context = fsopen("bpf", FSOPEN_CLOEXEC), err = 0;

	if (context >= 0 && !fsconfig(context, FSCONFIG_SET_STRING, "mode", "0700", 0) &&
	    !fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		setup->mount = fsmount(context, FSMOUNT_CLOEXEC, 0);
	if (setup->mount < 0)
		err = explain_failure(setup->error, "making a BPF file system",
				      "CONFIG_BPF_SYSCALL");
	if (context >= 0)
		close(context);
	return err;
}

static int pin(const struct setup *setup, int fd, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fd/%d/%s", setup->mount, name);
	return bpf_obj_pin(fd, path) ? error__from_errno(setup->error, "pinning %s", name) : 0;
}

static struct profile_state initial_state(const struct bpf_ring_options *options)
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

static int load_sampler(struct setup *setup)
{
	struct profile_state state = initial_state(setup->options);
	struct bpf_map *slots;
	uint32_t first = 0;
	int state_fd;

	libbpf_set_print(NULL);
	setup->object = bpf_object__open_mem(
		sampler_object, (uintptr_t)sampler_object_end - (uintptr_t)sampler_object, NULL);
	if (!setup->object)
		return error__from_errno(setup->error, "opening the BPF program");
	slots = bpf_object__find_map_by_name(setup->object, "slots");
	if (bpf_map__set_max_entries(slots, state.size) || bpf_object__load(setup->object))
		return explain_load_failure(setup->error);
	state_fd = bpf_object__find_map_fd_by_name(setup->object, "state");
	if (bpf_map_update_elem(state_fd, &first, &state, BPF_ANY))
		return error__from_errno(setup->error, "setting up the ring");
	return pin(setup, state_fd, "state") ?: pin(setup, bpf_map__fd(slots), "slots");
}

/* A BPF file system holds no plain files, so the text goes into an array of blocks. */
static int pin_text(const struct setup *setup, const char *name, const char *text, size_t size)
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
	err = err ? error__from_errno(setup->error, "saving %s", name) : pin(setup, fd, name);
	if (fd >= 0)
		close(fd);
	return err;
}

/* Saves the processes' mappings, so that one which exits before the read still has symbols. */
static int save_maps(const struct setup *setup)
{
	const struct bpf_ring_options *options = setup->options;
	struct pids all = {};
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	int err;

	if (!out)
		return -ENOMEM;
	for (size_t i = 0; i < options->pids.count; i++)
		maps__print(out, options->pids.items[i]);
	if (!options->pids.count)
		proc__processes(&all);
	vector__for_each(pid, &all)
		maps__print(out, *pid);
	vector__free(&all);
	err = fclose(out) ? -ENOMEM : pin_text(setup, "maps", text, size);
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

/* Opens a clock and pins its link, which keeps it open. Skips an offline CPU or a dead thread. */
static int attach(struct setup *setup, pid_t tid, int cpu)
{
	int program = bpf_program__fd(bpf_object__next_program(setup->object, NULL));
	int clock = open_clock(setup->options->rate, tid, cpu), link, err;
	char name[32];

	if (clock < 0 && errno == (tid > 0 ? ESRCH : ENODEV))
		return 0;
	if (clock < 0 && errno == EINVAL)
		return error__set(
			setup->error, -EINVAL,
			"the kernel refuses %u samples a second; see kernel.perf_event_max_sample_rate",
			setup->options->rate);
	if (clock < 0)
		return explain_failure(setup->error, "opening the CPU clock", "CONFIG_PERF_EVENTS");
	snprintf(name, sizeof(name), "clock-%u", setup->links++);
	link = bpf_link_create(program, clock, BPF_PERF_EVENT, NULL);
	if (link < 0) {
		err = explain_failure(setup->error, "attaching the BPF program",
				      "CONFIG_BPF_EVENTS");
	} else {
		err = pin(setup, link, name);
		close(link);
	}
	close(clock);
	return err;
}

/* Lists the threads before attaching: one that starts meanwhile may inherit a clock already. */
static int attach_to_process(struct setup *setup, pid_t pid)
{
	unsigned int links = setup->links;
	struct pids tids = {};
	int err = proc__threads(pid, &tids);

	/* A process that cannot be listed gets the message below. */
	if (err != -ENOMEM)
		err = 0;
	for (size_t i = 0; i < tids.count && !err; i++)
		err = attach(setup, tids.items[i], -1);
	vector__free(&tids);
	if (!err && links == setup->links)
		return error__set(setup->error, -ESRCH, "there is no process %d", pid);
	return err;
}

static int attach_all(struct setup *setup)
{
	const struct bpf_ring_options *options = setup->options;
	int cpus = options->pids.count ? 0 : libbpf_num_possible_cpus();
	int err = min(cpus, 0);

	for (int cpu = 0; cpu < cpus && !err; cpu++)
		err = attach(setup, -1, cpu);
	for (size_t i = 0; i < options->pids.count && !err; i++)
		err = attach_to_process(setup, options->pids.items[i]);
	return err;
}

static int refuse_second_ring(struct error *error)
{
	if (!bpf_ring__exists())
		return 0;
	return error__set(error, -EEXIST,
			  "a profile is already running; end it with 'perf-db profile stop'");
}

static int mount_file_system(const struct setup *setup)
{
	int folder, err;

	if (mkdir(BPF_RING_FOLDER, 0700) && errno != EEXIST)
		return error__from_errno(setup->error, BPF_RING_FOLDER);
	folder = open(BPF_RING_FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return error__from_errno(setup->error, BPF_RING_FOLDER);
	flock(folder, LOCK_EX);
	err = refuse_second_ring(setup->error);
	if (!err && move_mount(setup->mount, "", folder, "",
			       MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH))
		err = error__from_errno(setup->error, "mounting " BPF_RING_FOLDER);
	close(folder);
	return err;
}

static int set_up(struct setup *setup)
{
	int err;

	err = make_file_system(setup);
	if (err)
		return err;
	err = load_sampler(setup);
	if (err)
		return err;
	err = save_maps(setup);
	if (err)
		return err;
	err = attach_all(setup);
	if (err)
		return err;
	return mount_file_system(setup);
}

int bpf_ring__start(const struct bpf_ring_options *options, struct error *error)
{
	struct setup setup = { .options = options, .error = error, .mount = -1 };
	int err = refuse_second_ring(error) ?: set_up(&setup);

	bpf_object__close(setup.object);
	if (setup.mount >= 0)
		close(setup.mount);
	return err;
}
