// SPDX-License-Identifier: GPL-2.0-or-later
#include "text/header_lines.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>

#include "base/cursor.h"
#include "base/text.h"
#include "data/format/format.h"
#include "text/attribute.h"

#define NSEC_PER_USEC 1000
#define MAX_STRING 4096

/* A feature section that is being shown. Its bytes are not trusted. */
struct section {
	const struct recording_info *info;
	struct cursor bytes;
	FILE *out;
};

/* A string is a u32 size and that many bytes, padded with NULs. */
static void section__print_string(struct section *section)
{
	struct cursor string = cursor__split(&section->bytes, cursor__u32(&section->bytes));
	char text[MAX_STRING] = "";

	if (string.left)
		memcpy(text, string.at, min(string.left, sizeof(text) - 1));
	text__print(section->out, text);
}

/* A count that the section cannot hold ends the loop over it when the bytes do. */
static bool section__has_more(const struct section *section, uint32_t index, uint32_t count)
{
	return index < count && section->bytes.left;
}

static void print_cpu_counts(struct section *section)
{
	uint32_t available = cursor__u32(&section->bytes);

	fprintf(section->out, "# nrcpus online : %u\n# nrcpus avail : %u\n",
		cursor__u32(&section->bytes), available);
}

static void print_memory(struct section *section)
{
	fprintf(section->out, "# total memory : %" PRIu64 " kB\n", cursor__u64(&section->bytes));
}

static void print_command_line(struct section *section)
{
	fputs("# cmdline : ", section->out);
	text__print(section->out, section->info->command_line ?: "");
	fputs(" \n", section->out);
}

static void print_events(struct section *section)
{
	uint32_t count = cursor__u32(&section->bytes), attr_size = cursor__u32(&section->bytes);
	const struct recording_info *info = section->info;

	for (uint32_t i = 0; section__has_more(section, i, count) && i < info->event_count; i++) {
		uint32_t id_count;

		cursor__take(&section->bytes, attr_size);
		id_count = cursor__u32(&section->bytes);
		fputs("# event : name = ", section->out);
		section__print_string(section);
		fputs(", ", section->out);
		for (uint32_t id = 0; section__has_more(section, id, id_count); id++)
			fprintf(section->out, "%s %" PRIu64 "%s", id ? "" : ", id = {",
				cursor__u64(&section->bytes), id + 1 < id_count ? "," : " }");
		attribute__print(&info->events[i]->attr, section->out);
		fputc('\n', section->out);
	}
}

static void print_pmu_types(struct section *section)
{
	uint32_t count = cursor__u32(&section->bytes);

	fputs("# pmu mappings: ", section->out);
	for (uint32_t i = 0; section__has_more(section, i, count); i++) {
		uint32_t type = cursor__u32(&section->bytes);

		fputs(i ? ", " : "", section->out);
		section__print_string(section);
		fprintf(section->out, " = %u", type);
	}
	fputs(count ? "\n" : "not available\n", section->out);
}

static void print_groups(struct section *section)
{
	uint32_t count = cursor__u32(&section->bytes);
	const struct recording_info *info = section->info;

	for (uint32_t i = 0; section__has_more(section, i, count); i++) {
		uint64_t leader, end;

		fputs("# group: ", section->out);
		/* A group that was not given a name is written with this one. */
		if (section->bytes.left > 4 &&
		    !strcmp((const char *)section->bytes.at + 4, "{anon_group}"))
			cursor__take(&section->bytes, cursor__u32(&section->bytes));
		else
			section__print_string(section);
		leader = cursor__u32(&section->bytes);
		end = leader + cursor__u32(&section->bytes);
		for (uint64_t member = leader; member < min(end, info->event_count); member++) {
			fputc(member == leader ? '{' : ',', section->out);
			text__print(section->out, info->events[member]->name);
		}
		fputs("}\n", section->out);
	}
}

static void print_sample_times(struct section *section)
{
	uint64_t first = cursor__u64(&section->bytes), last = cursor__u64(&section->bytes);

	fprintf(section->out, "# time of first sample : %" PRIu64 ".%06" PRIu64 "\n",
		first / NSEC_PER_SEC, first % NSEC_PER_SEC / NSEC_PER_USEC);
	fprintf(section->out, "# time of last sample : %" PRIu64 ".%06" PRIu64 "\n",
		last / NSEC_PER_SEC, last % NSEC_PER_SEC / NSEC_PER_USEC);
	fprintf(section->out, "# sample duration : %10.3f ms\n",
		(double)(last - first) / (double)NSEC_PER_MSEC);
}

static void print_compression(struct section *section)
{
	uint32_t level;

	cursor__take(&section->bytes, 2 * sizeof(uint32_t)); /* the version, and the method */
	level = cursor__u32(&section->bytes);
	fprintf(section->out, "# compressed : Zstd, level = %u, ratio = %u\n", level,
		cursor__u32(&section->bytes));
}

static void print_cpu_capabilities(struct section *section)
{
	uint32_t count = cursor__u32(&section->bytes);

	fputs("# cpu pmu capabilities: ", section->out);
	for (uint32_t i = 0; section__has_more(section, i, count); i++) {
		fputs(i ? ", " : "", section->out);
		section__print_string(section);
		fputc('=', section->out);
		section__print_string(section);
	}
	fputs(count ? "\n" : "not available\n", section->out);
}

/* By feature number. One that has only a name is said to be there, and is not shown. */
static const struct feature_line {
	const char *name;
	const char *label; /* for a section that is one string */
	const char *fact; /* for one that says something by being there */
	void (*print)(struct section *section);
} feature_lines[DESCRIBED_FEATURES] = {
	[FEATURE_TRACING_DATA] = { "TRACING_DATA", .fact = "" },
	{ "BUILD_ID", .fact = "" },
	{ "HOSTNAME", .label = "hostname" },
	{ "OSRELEASE", .label = "os release" },
	{ "VERSION", .label = "perf version" },
	{ "ARCH", .label = "arch" },
	{ "NRCPUS", .print = print_cpu_counts },
	{ "CPUDESC", .label = "cpudesc" },
	{ "CPUID", .label = "cpuid" },
	{ "TOTAL_MEM", .print = print_memory },
	{ "CMDLINE", .print = print_command_line },
	{ "EVENT_DESC", .print = print_events },
	{ .name = "CPU_TOPOLOGY" },
	{ .name = "NUMA_TOPOLOGY" },
	{ "BRANCH_STACK", .fact = "# contains samples with branch stack\n" },
	{ "PMU_MAPPINGS", .print = print_pmu_types },
	{ "GROUP_DESC", .print = print_groups },
	{ "AUXTRACE", .fact = "# contains AUX area data (e.g. instruction trace)\n" },
	{ "STAT", .fact = "# contains stat data\n" },
	{ .name = "CACHE" },
	{ "SAMPLE_TIME", .print = print_sample_times },
	{ .name = "MEM_TOPOLOGY" },
	{ .name = "CLOCKID" },
	{ .name = "DIR_FORMAT" },
	{ .name = "BPF_PROG_INFO" },
	{ .name = "BPF_BTF" },
	{ "COMPRESSED", .print = print_compression },
	{ "CPU_PMU_CAPS", .print = print_cpu_capabilities },
	{ .name = "CLOCK_DATA" },
	{ .name = "HYBRID_TOPOLOGY" },
	{ .name = "PMU_CAPS" },
};

static void print_feature(const struct recording_info *info, size_t feature, FILE *out)
{
	const struct feature_bytes *kept = &info->header.sections[feature];
	const struct feature_line *line = &feature_lines[feature];
	struct section section = { info, { kept->bytes, kept->size, info->swapped, false }, out };

	if (line->label) {
		fprintf(out, "# %s : ", line->label);
		section__print_string(&section);
		fputc('\n', out);
	} else if (line->fact) {
		fputs(line->fact, out);
	} else if (line->print) {
		line->print(&section);
	} else {
		fprintf(out, "# %s info available, use 'perf report --header-only -I' to display\n",
			line->name);
	}
}

void header_lines__print(const struct recording_info *info, FILE *out)
{
	const struct header_facts *header = &info->header;
	struct stat status;
	char date[32];

	fputs("# ========\n", out);
	if (!stat(info->path, &status) && ctime_r(&status.st_mtime, date))
		fprintf(out, "# captured on    : %s", date);
	fprintf(out,
		"# header version : 1\n# data offset    : %" PRIu64 "\n# data size      : %" PRIu64
		"\n# feat offset    : %" PRIu64 "\n",
		header->data_offset, header->data_size, header->data_offset + header->data_size);
	for (size_t feature = FEATURE_TRACING_DATA; feature < DESCRIBED_FEATURES; feature++)
		if (header->features >> feature & 1)
			print_feature(info, feature, out);
	fputs("# missing features: ", out);
	for (size_t feature = FEATURE_TRACING_DATA; feature < DESCRIBED_FEATURES; feature++)
		if (!(header->features >> feature & 1))
			fprintf(out, "%s ", feature_lines[feature].name);
	fputs("\n# ========\n#\n", out);
}
