// SPDX-License-Identifier: GPL-2.0-or-later
/* Describes PERF_SAMPLE_DATA_SRC: a memory access's operation, cache level, snoop, TLB and lock. */
#include "text/describe.h"

/*
 * Adds the name of each bit that is set, joined with "or". @names ends with NULL. Here and below,
 * @start is where the value of the current field begins in the phrase.
 */
static void add_alternatives(struct phrase *phrase, uint64_t bits, const char *const *names,
			     size_t start)
{
	for (; *names; names++, bits >>= 1)
		if (bits & 1)
			phrase__add(phrase, "%s%s", phrase->size > start ? " or " : "", *names);
}

/* The TLB has the same bits for a hit and a miss as the caches. */
static void add_outcome(struct phrase *phrase, uint64_t bits, size_t start)
{
	if (phrase->size == start)
		phrase__add(phrase, "N/A");
	if (bits & PERF_MEM_LVL_HIT)
		phrase__add(phrase, " hit");
	if (bits & PERF_MEM_LVL_MISS)
		phrase__add(phrase, " miss");
}

static void add_operation(struct phrase *phrase, union perf_mem_data_src source)
{
	static const char *const names[] = { "No", "N/A", "LOAD", "STORE", "PFETCH", "EXEC" };

	phrase__add(phrase, "|OP %s", names[__builtin_ffs(source.mem_op)]);
}

/* Newer kernels give the level as a number; older ones as bits; some give both. */
static void add_level(struct phrase *phrase, union perf_mem_data_src source)
{
	static const char *const by_bit[] = {
		"L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
		NULL,
	};
	static const char *const by_number[16] = {
		NULL,	"L1",	    "L2",  "L3",  "L4",	       "L2 MHB",  "Memory-side Cache",
		"L0",	"Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
		"PMEM", NULL,
	};
	static const char *const hops[8] = {
		"", "core, same node ", "node, same socket ", "socket, same board ", "board ",
	};
	size_t start;

	phrase__add(phrase, "|LVL ");
	start = phrase->size;
	if (by_number[source.mem_lvl_num])
		phrase__add(phrase, "%s%s%s", source.mem_remote ? "Remote " : "",
			    hops[source.mem_hops] ?: "", by_number[source.mem_lvl_num]);
	else
		add_alternatives(phrase, source.mem_lvl >> 3, by_bit, start);
	add_outcome(phrase, source.mem_lvl, start);
}

static void add_snoop(struct phrase *phrase, union perf_mem_data_src source)
{
	static const char *const names[] = {
		"N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer", NULL,
	};
	size_t start;

	phrase__add(phrase, "|SNP ");
	start = phrase->size;
	add_alternatives(phrase, source.mem_snoop | source.mem_snoopx << 5, names, start);
	add_outcome(phrase, 0, start);
}

static void add_tlb(struct phrase *phrase, union perf_mem_data_src source)
{
	static const char *const names[] = { "L1", "L2", "Walker", "Fault", NULL };
	size_t start;

	phrase__add(phrase, "|TLB ");
	start = phrase->size;
	add_alternatives(phrase, source.mem_dtlb >> 3, names, start);
	add_outcome(phrase, source.mem_dtlb, start);
}

static void add_lock_and_block(struct phrase *phrase, union perf_mem_data_src source)
{
	static const char *const locked[] = { "No", "N/A", "Yes" };

	phrase__add(phrase, "|LCK %s|BLK ", locked[__builtin_ffs(source.mem_lock)]);
	if (!source.mem_blk || source.mem_blk & PERF_MEM_BLK_NA)
		phrase__add(phrase, " N/A");
	else
		phrase__add(phrase, "%s%s", source.mem_blk & PERF_MEM_BLK_DATA ? " Data" : "",
			    source.mem_blk & PERF_MEM_BLK_ADDR ? " Addr" : "");
}

const char *describe__data_source(struct phrase *phrase, uint64_t data_src)
{
	union perf_mem_data_src source = { .val = data_src };

	phrase__clear(phrase);
	add_operation(phrase, source);
	add_level(phrase, source);
	add_snoop(phrase, source);
	add_tlb(phrase, source);
	add_lock_and_block(phrase, source);
	return phrase->text;
}
