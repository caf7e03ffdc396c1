// SPDX-License-Identifier: GPL-2.0-or-later
#include "text/branch_code.h"

#include "base/text.h"
#include "text/describe.h"

/* More straight code than this between two branches means that some are missing. */
#define MAX_STRAIGHT_BYTES (16 << 10)
/* How far to look for the next branch when the last one does not lead to the sample. */
#define SEARCH_BYTES 128
#define BRANCH_WIDTH 30

struct listing {
	const struct sample *sample;
	const struct branch_code_options *options;
	FILE *out;
	const struct symbol *symbol; /* of the last label */
	unsigned int cycles; /* of the branches so far */
};

/* Reads the instruction at @ip. If it is in another function than the last, names that first. */
static struct instruction listing__visit(struct listing *listing, uint64_t ip)
{
	struct location at = sample__resolve(listing->sample, ip);
	struct instruction instruction = instruction__read(at, listing->options->arch);
	const char *name = location__symbol_name(at);

	if (!instruction.size || !name || at.symbol == listing->symbol)
		return instruction;
	listing->symbol = at.symbol;
	fputc('\t', listing->out);
	text__print(listing->out, name);
	if (at.offset)
		fprintf(listing->out, "+%" PRIu64, at.offset);
	fputs(":\n", listing->out);
	return instruction;
}

/* Returns the width of the instruction's own text. */
static int listing__start_line(const struct listing *listing, uint64_t ip,
			       const struct instruction *instruction)
{
	int width;

	fprintf(listing->out, "\t%016" PRIx64 "\t", ip);
	if (listing->options->assembly)
		return instruction__print_assembly(instruction, ip, listing->out);
	width = fprintf(listing->out, "insn: ");
	for (size_t i = 0; i < instruction->size; i++)
		width += fprintf(listing->out, "%02x ", instruction->bytes[i]);
	return width;
}

static void listing__print_plain(const struct listing *listing, uint64_t ip,
				 const struct instruction *instruction)
{
	listing__start_line(listing, ip, instruction);
	if (listing->options->lengths)
		fprintf(listing->out, "\tilen: %zu", instruction->size);
	fputc('\n', listing->out);
}

/* @count instructions ran since the branch before, with this one; 0 if that is not known. */
static void listing__print_branch(struct listing *listing, const struct perf_branch_entry *entry,
				  const struct instruction *instruction, unsigned int count)
{
	int width = listing__start_line(listing, entry->from, instruction);
	unsigned int cycles = entry->cycles;
	FILE *out = listing->out;

	fprintf(out, "%*s\t", max(BRANCH_WIDTH - width, 0), "");
	if (listing->options->lengths)
		fprintf(out, "ilen: %zu\t", instruction->size);
	fprintf(out, "#%s%s%s%s", entry->predicted ? " PRED" : "", entry->mispred ? " MISPRED" : "",
		entry->in_tx ? " INTX" : "", entry->abort ? " ABORT" : "");
	listing->cycles += cycles;
	if (cycles)
		fprintf(out, " %u cycles [%u]", cycles, listing->cycles);
	if (cycles && count)
		fprintf(out, " %.2f IPC", (double)count / cycles);
	fputc('\n', out);
}

static bool is_straight(uint64_t start, uint64_t end)
{
	return start && end && end - start < MAX_STRAIGHT_BYTES;
}

/* The code from @ip up to and with the branch @entry. */
static void listing__print_block(struct listing *listing, uint64_t ip,
				 const struct perf_branch_entry *entry)
{
	unsigned int count = 0;

	if (!is_straight(ip, entry->from))
		return;
	while (ip <= entry->from) {
		struct instruction instruction = listing__visit(listing, ip);

		if (!instruction.size)
			break;
		count++;
		if (ip == entry->from) {
			listing__print_branch(listing, entry, &instruction, count);
			return;
		}
		listing__print_plain(listing, ip, &instruction);
		ip += instruction.size;
	}
	if (count)
		fputs("\tmismatch of LBR data and executable\n", listing->out);
}

/* The code from the newest branch's target to the sample. As in perf, it stops at any branch. */
static void listing__print_tail(struct listing *listing, uint64_t ip)
{
	uint64_t sampled = listing->sample->ip, end = sampled < ip ? ip + SEARCH_BYTES : sampled;

	if (!is_straight(ip, end))
		ip = end = sampled;
	while (ip <= end) {
		struct instruction instruction = listing__visit(listing, ip);

		if (!instruction.size)
			return;
		listing__print_plain(listing, ip, &instruction);
		if (instruction.can_branch && ip != sampled) {
			fputs("\t... not reaching sample ...\n", listing->out);
			return;
		}
		ip += instruction.size;
	}
}

void branch_code__print(const struct sample *sample, const struct branch_code_options *options,
			FILE *out)
{
	const struct perf_branch_entry *newest = sample->fields->branch_stack, *entry;
	struct listing listing = { .sample = sample, .options = options, .out = out };
	struct instruction first;

	if (!sample->fields->branch_stack_size)
		return;
	fputc('\n', out);
	/* Nothing says what ran before the oldest branch. */
	entry = newest + sample->fields->branch_stack_size - 1;
	first = listing__visit(&listing, entry->from);
	if (first.size)
		listing__print_branch(&listing, entry, &first, 0);
	while (entry != newest) {
		uint64_t start = entry->to;

		entry--;

		/* With only user branches wanted, a CPU still records each return from the kernel. */
		if (entry != newest && start && entry->from &&
		    is_kernel_address(start) != is_kernel_address(entry->from))
			entry--;
		listing__print_block(&listing, start, entry);
	}
	if (newest->from != sample->ip && !newest->abort)
		listing__print_tail(&listing, newest->to);
}
