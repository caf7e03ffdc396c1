// SPDX-License-Identifier: GPL-2.0-or-later
#include "text/attribute.h"

#include <inttypes.h>
#include <string.h>

#include "base/macros.h"

/* Each list names the bits of a field, from the lowest. */
#define READ_FORMAT_BITS "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST"
#define BRANCH_FILTER_BITS                                                                      \
	"USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK " \
	"IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS"

struct named_number {
	const char *name;
	uint64_t value;
};

/* perf lists a few of these out of their numeric order. */
#define SAMPLED(field)                      \
	{                                   \
#field, PERF_SAMPLE_##field \
	}
static const struct named_number sample_bits[] = {
	SAMPLED(IP),
	SAMPLED(TID),
	SAMPLED(TIME),
	SAMPLED(ADDR),
	SAMPLED(READ),
	SAMPLED(CALLCHAIN),
	SAMPLED(ID),
	SAMPLED(CPU),
	SAMPLED(PERIOD),
	SAMPLED(STREAM_ID),
	SAMPLED(RAW),
	SAMPLED(BRANCH_STACK),
	SAMPLED(REGS_USER),
	SAMPLED(STACK_USER),
	SAMPLED(IDENTIFIER),
	SAMPLED(REGS_INTR),
	SAMPLED(DATA_SRC),
	SAMPLED(WEIGHT),
	SAMPLED(PHYS_ADDR),
	SAMPLED(AUX),
	SAMPLED(CGROUP),
	SAMPLED(DATA_PAGE_SIZE),
	SAMPLED(CODE_PAGE_SIZE),
	SAMPLED(WEIGHT_STRUCT),
	SAMPLED(TRANSACTION),
};

static void print_decimal(FILE *out, const char *name, uint64_t value)
{
	if (value)
		fprintf(out, ", %s = %" PRIu64, name, value);
}

static void print_hex(FILE *out, const char *name, uint64_t value)
{
	if (value)
		fprintf(out, ", %s = %#" PRIx64, name, value);
}

static void print_bits(FILE *out, const char *name, uint64_t value, const char *bit_names)
{
	const char *before = "";

	if (value)
		fprintf(out, ", %s = ", name);
	for (; *bit_names; value >>= 1) {
		int size = (int)strcspn(bit_names, " ");

		if (value & 1) {
			fprintf(out, "%s%.*s", before, size, bit_names);
			before = "|";
		}
		bit_names += size + !!bit_names[size];
	}
}

static void print_sample_type(FILE *out, uint64_t type)
{
	const char *before = ", sample_type = ";

	for (size_t i = 0; i < ARRAY_SIZE(sample_bits); i++) {
		if (type & sample_bits[i].value) {
			fprintf(out, "%s%s", before, sample_bits[i].name);
			before = "|";
		}
	}
}

static void print_flags(FILE *out, const struct perf_event_attr *attr)
{
#define FLAG(field)                 \
	{                           \
#field, attr->field \
	}
	const struct named_number flags[] = {
		FLAG(disabled),
		FLAG(inherit),
		FLAG(pinned),
		FLAG(exclusive),
		FLAG(exclude_user),
		FLAG(exclude_kernel),
		FLAG(exclude_hv),
		FLAG(exclude_idle),
		FLAG(mmap),
		FLAG(comm),
		FLAG(freq),
		FLAG(inherit_stat),
		FLAG(enable_on_exec),
		FLAG(task),
		FLAG(watermark),
		FLAG(precise_ip),
		FLAG(mmap_data),
		FLAG(sample_id_all),
		FLAG(exclude_host),
		FLAG(exclude_guest),
		FLAG(exclude_callchain_kernel),
		FLAG(exclude_callchain_user),
		FLAG(mmap2),
		FLAG(comm_exec),
		FLAG(use_clockid),
		FLAG(context_switch),
		FLAG(write_backward),
		FLAG(namespaces),
		FLAG(ksymbol),
		FLAG(bpf_event),
		FLAG(aux_output),
		FLAG(cgroup),
		FLAG(text_poke),
		FLAG(build_id),
		FLAG(inherit_thread),
		FLAG(remove_on_exec),
		FLAG(sigtrap),
	};

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		print_decimal(out, flags[i].name, flags[i].value);
}

void attribute__print(const struct perf_event_attr *attr, FILE *out)
{
	print_decimal(out, "type", attr->type);
	print_decimal(out, "size", attr->size);
	print_hex(out, "config", attr->config);
	print_decimal(out, "{ sample_period, sample_freq }", attr->sample_period);
	print_sample_type(out, attr->sample_type);
	print_bits(out, "read_format", attr->read_format, READ_FORMAT_BITS);
	print_flags(out, attr);
	print_decimal(out, "{ wakeup_events, wakeup_watermark }", attr->wakeup_events);
	print_decimal(out, "bp_type", attr->bp_type);
	print_hex(out, "{ bp_addr, config1 }", attr->config1);
	print_hex(out, "{ bp_len, config2 }", attr->config2);
	print_bits(out, "branch_sample_type", attr->branch_sample_type, BRANCH_FILTER_BITS);
	print_hex(out, "sample_regs_user", attr->sample_regs_user);
	print_decimal(out, "sample_stack_user", attr->sample_stack_user);
	print_decimal(out, "clockid", attr->clockid);
	print_hex(out, "sample_regs_intr", attr->sample_regs_intr);
	print_decimal(out, "aux_watermark", attr->aux_watermark);
	print_decimal(out, "sample_max_stack", attr->sample_max_stack);
	print_decimal(out, "aux_sample_size", attr->aux_sample_size);
	print_decimal(out, "sig_data", attr->sig_data);
}
