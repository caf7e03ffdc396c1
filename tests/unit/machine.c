// SPDX-License-Identifier: GPL-2.0-or-later
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/hash.h"
#include "check.h"
#include "machine/machine.h"

#define KERNEL 0xffffffff81000000
#define MODULE 0xffffffffc0000000

static struct dso *map(struct machine *machine, struct thread *thread, uint64_t start,
		       uint64_t size, uint64_t offset, const char *path)
{
	struct mapping mapping = { start, size, offset, path, .executable = true };
	struct dso *dso;

	CHECK(!machine__map(machine, thread, &mapping, &dso));
	return dso;
}

static struct location at(struct thread *thread, uint64_t ip)
{
	return thread__resolve(thread, ADDRESS_ANY, ip, NULL);
}

static bool is_named(struct thread *thread, uint64_t ip, const char *name)
{
	return at(thread, ip).symbol && !strcmp(at(thread, ip).symbol->name, name);
}

static bool has_code(struct thread *thread, uint64_t ip, const char *code)
{
	struct location location = at(thread, ip);
	uint8_t bytes[16];

	return dso__read_code(location.symbol->dso, location__address(location), bytes,
			      sizeof(bytes)) == strlen(code) &&
	       !memcmp(bytes, code, strlen(code));
}

static void poke(struct thread *thread, uint64_t ip, const char *code)
{
	CHECK(!machine__poke(thread->machine, thread, ip, (const uint8_t *)code, strlen(code)));
}

static void maps_agree_with_an_array(struct machine *machine)
{
	struct thread *thread = machine__thread(machine, 1, 1);
	struct {
		struct dso *dso;
		uint64_t offset;
	} expected[300] = { 0 };

	for (uint64_t step = 1; step < 2000; step++) {
		uint64_t random = hash__mix(step, 7), start = random % 256;
		uint64_t size = (random >> 16) % 40, offset = (random >> 32) % 1000;
		struct dso *dso = map(machine, thread, start, size, offset,
				      step % 3 ? "/-a" : "/-b");

		for (uint64_t i = 0; i < size; i++) {
			expected[start + i].dso = dso;
			expected[start + i].offset = offset + i;
		}
		for (uint64_t ip = 0; ip < ARRAY_SIZE(expected); ip++) {
			struct location location = at(thread, ip);

			CHECK((location.symbol ? location.symbol->dso : NULL) == expected[ip].dso);
			CHECK(location.offset == expected[ip].offset);
		}
	}
}

static void processes_part_at_fork_and_exec(struct machine *machine)
{
	struct thread *parent = machine__thread(machine, 10, 10), *child, *sibling;
	struct dso *first = map(machine, parent, 0x1000, 0x1000, 0, "/-first"), *second;
	uint64_t generation;

	CHECK(!strcmp(parent->comm->name, ":10"));
	CHECK(!machine__set_comm(machine, parent, "shell", 5, false));
	sibling = machine__fork(machine, parent, 10, 11, true);
	child = machine__fork(machine, sibling, 12, 12, true);
	CHECK(sibling->leader == parent && !strcmp(child->comm->name, "shell"));
	generation = thread__code_generation(parent);
	CHECK(generation == thread__code_generation(sibling));
	CHECK(generation != thread__code_generation(child));

	second = map(machine, sibling, 0x1000, 0x1000, 0, "/-second");
	CHECK(generation != thread__code_generation(parent));
	CHECK(at(parent, 0x1000).symbol->dso == second && at(child, 0x1000).symbol->dso == first);
	CHECK(!machine__set_comm(machine, child, "ls", 6, true));
	CHECK(!at(child, 0x1000).symbol && child->exec_comm == child->comm);
	CHECK(machine__fork(machine, parent, 12, 12, true)->index != child->index);
}

static void generated_code_is_each_process_s_own(struct machine *machine)
{
	static const char names[] = "1000 100 old\nnonsense\n0x1040 10 new one\r\n1200 5";
	struct thread *parent = machine__thread(machine, 20, 20), *child;
	uint64_t generation;

	CHECK(!machine__set_perf_map(machine, 20, names, strlen(names)));
	map(machine, parent, 0x1000, 0x1000, 0x1000, "//anon");
	generation = thread__code_generation(parent);
	poke(parent, 0x103e, "abcd");
	poke(parent, 0x1040, "cdef");
	CHECK(generation == thread__code_generation(parent));
	child = machine__fork(machine, parent, 21, 21, true);
	poke(parent, 0x103f, "B");
	CHECK(generation != thread__code_generation(parent));
	CHECK(has_code(parent, 0x103e, "aBcdef") && has_code(child, 0x103e, "abcdef"));
	CHECK(has_code(parent, 0x103d, ""));
	CHECK(is_named(child, 0x103f, "old") && is_named(child, 0x104f, "new one"));
	CHECK(is_named(child, 0x1050, "old") && is_named(child, 0x1200, "unknown"));
}

static void the_same_kernel_lends_its_vdso(void)
{
	struct utsname system;
	struct machine *machine;
	struct dso *vdso;
	uint8_t bytes[4];

	CHECK(!uname(&system));
	for (int same = 0; same < 2 && getauxval(AT_SYSINFO_EHDR); same++) {
		struct machine_options options = { .os_release = same ? system.release : "2.6.32" };

		machine = machine__new(HOST_PID, &options);
		vdso = map(machine, machine__thread(machine, 1, 1), 1ULL << 40, 8192, 0, "[vdso]");
		CHECK(dso__read_code(vdso, 0, bytes, sizeof(bytes)) == (same ? sizeof(bytes) : 0));
		CHECK(same ? !memcmp(bytes, "\177ELF", 4) : dso__problem(vdso) != NULL);
		machine__delete(machine);
	}
}

static void kallsyms_follows_the_kernel(uint64_t moved)
{
	char path[] = "kallsyms-XXXXXX";
	FILE *file = fdopen(mkstemp(path), "w");
	struct machine *machine;
	struct thread *thread;
	struct dso *module;
	size_t position = 0;

	CHECK(file);
	fputs("ffffffff81000000 T _text\nffffffff81000000 T startup\n"
	      "ffffffff81000100 t helper\nffffffff81000180 t helper.cold\n"
	      "ffffffff81000200 D data\nffffffffc0000010 t probe\t[snd_pcm]\n",
	      file);
	fclose(file);
	machine = machine__new(HOST_PID, &(struct machine_options){ .kallsyms = path });
	thread = machine__thread(machine, 0, 0);
	map(machine, NULL, KERNEL + moved, 0x1000, KERNEL + moved, "[kernel.kallsyms]_text");
	module = map(machine, NULL, MODULE, 0x1000, 0, "/lib/modules/6.1/snd-pcm.ko.xz");
	CHECK(is_named(thread, KERNEL + moved + 0xff, "startup"));
	CHECK(at(thread, KERNEL + moved + 0x180).symbol->function ==
	      at(thread, KERNEL + moved + 0x100).symbol);
	CHECK(is_named(thread, KERNEL + moved + 0x200, "unknown"));
	CHECK(!thread__resolve(thread, ADDRESS_USER, KERNEL + moved, NULL).symbol);
	CHECK(!strcmp(module->short_name, "[snd_pcm]"));
	CHECK(is_named(thread, MODULE + 0x20, moved ? "unknown" : "probe"));
	CHECK(machine__next_missing_dso(machine, &position) == (moved ? module : NULL));

	CHECK(!machine__kernel_symbol(machine, MODULE + 0x2000, 16, "bpf_prog_1", false));
	CHECK(is_named(thread, MODULE + 0x2008, "bpf_prog_1"));
	CHECK(!machine__kernel_symbol(machine, MODULE + 0x2000, 16, "bpf_prog_1", true));
	CHECK(!at(thread, MODULE + 0x2008).symbol);
	machine__delete(machine);
	unlink(path);
}

/* This program stands in for vmlinux, with main() as its anchor. */
static void vmlinux_follows_the_kernel(uintptr_t main_address)
{
	const uint64_t function = KERNEL + (uintptr_t)vmlinux_follows_the_kernel - main_address;
	struct machine *machine =
		machine__new(HOST_PID, &(struct machine_options){ .vmlinux = "/proc/self/exe" });
	struct dso *kernel = map(machine, NULL, KERNEL - 0x100000, 0x200000, KERNEL,
				 "[kernel.kallsyms]main");
	uint8_t bytes[16];

	CHECK(is_named(machine__thread(machine, 0, 0), KERNEL, "main"));
	CHECK(dso__find_symbol(kernel, function)->start == function);
	CHECK(dso__read_code(kernel, KERNEL, bytes, sizeof(bytes)) == sizeof(bytes));
	CHECK(!memcmp(bytes, (const void *)main_address, sizeof(bytes)));
	machine__delete(machine);
}

/* Work that grows faster than these counts would not end. */
static void many_processes_and_pokes(struct machine *machine)
{
	struct thread *parent = machine__thread(machine, 100, 100), *child = parent;

	for (uint64_t i = 100000; i > 0; i--) {
		map(machine, parent, i << 16, 0x1000, 0, "//anon");
		poke(parent, i << 16, "code");
	}
	for (int32_t pid = 101; pid < 10000; pid++)
		child = machine__fork(machine, child, pid, pid, true);
	CHECK(has_code(child, 5000 << 16, "code"));
}

int main(void)
{
	struct machine *machine = machine__new(HOST_PID, &(struct machine_options){ 0 });

	maps_agree_with_an_array(machine);
	processes_part_at_fork_and_exec(machine);
	generated_code_is_each_process_s_own(machine);
	many_processes_and_pokes(machine);
	machine__delete(machine);
	the_same_kernel_lends_its_vdso();
	kallsyms_follows_the_kernel(0);
	kallsyms_follows_the_kernel(0x200000);
	vmlinux_follows_the_kernel((uintptr_t)main);
	return 0;
}
