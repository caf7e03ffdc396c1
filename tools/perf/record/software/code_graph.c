// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/code_graph.h"

#include <Zydis/Zydis.h>
#include <errno.h>
#include <string.h>

#define PAGE_BYTES ((uint64_t)LOG_PAGE_SIZE)
/* With the instruction that passes it, a block still ends in the page after its first. */
#define BLOCK_BYTES_MAX 1024
/* Stands for bytes that are unknown. Zeros would be an endless row of valid instructions. */
#define INVALID_OPCODE 0x06

struct code_page {
	struct code_node *nodes; /* those that start in it */
	uint8_t bytes[PAGE_BYTES];
};

static uint64_t page_of(uint64_t address)
{
	return address & -PAGE_BYTES;
}

void code_graph__clear(struct code_graph *graph)
{
	hash__free(&graph->nodes);
	hash__free(&graph->pages);
	arena__free(&graph->arena);
	*graph = (struct code_graph){ .files = graph->files };
}

static struct code_page *load_page(struct code_graph *graph, uint64_t address)
{
	struct code_page *page = hash__find(&graph->pages, page_of(address), 0);

	if (page)
		return page;
	page = hash__find_or_add(&graph->pages, page_of(address), 0, &graph->arena, sizeof(*page));
	if (!page)
		return NULL;
	memset(page->bytes, INVALID_OPCODE, sizeof(page->bytes));
	mapped_code__read_page(graph->files, page_of(address), page->bytes);
	return page;
}

struct code_node *code_graph__find(struct code_graph *graph, uint64_t address)
{
	struct code_node *node = hash__find(&graph->nodes, address, 0);
	struct code_page *page;

	if (likely(node))
		return node;
	page = load_page(graph, address);
	node = page ? hash__find_or_add(&graph->nodes, address, 0, &graph->arena, sizeof(*node)) :
		      NULL;
	if (node) {
		node->start = address;
		node->next_in_page = page->nodes;
		page->nodes = node;
	}
	return node;
}

static bool decode_at(struct code_graph *graph, uint64_t address,
		      ZydisDecodedInstruction *instruction)
{
	const struct code_page *page = load_page(graph, address);
	size_t left = PAGE_BYTES - address % PAGE_BYTES;
	uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
	ZydisDecoder decoder;

	if (!page)
		return false;
	memcpy(bytes, page->bytes + address % PAGE_BYTES, min(left, sizeof(bytes)));
	if (left < sizeof(bytes)) {
		page = load_page(graph, address + left);
		if (!page)
			return false;
		memcpy(bytes + left, page->bytes, sizeof(bytes) - left);
	}
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return ZYAN_SUCCESS(
		ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, sizeof(bytes), instruction));
}

static enum block_end classify(const ZydisDecodedInstruction *instruction)
{
	bool direct = instruction->raw.imm[0].is_relative;

	/* Zydis counts these as branches, because a transaction may abort. */
	if (instruction->meta.isa_set == ZYDIS_ISA_SET_RTM)
		return END_STRAIGHT;
	switch (instruction->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return END_CONDITIONAL;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return direct ? END_JUMP : END_INDIRECT_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return direct ? END_CALL : END_INDIRECT_CALL;
	case ZYDIS_CATEGORY_RET:
		return END_RETURN;
	case ZYDIS_CATEGORY_SYSCALL:
	case ZYDIS_CATEGORY_INTERRUPT:
		return END_SYSTEM_CALL;
	default:
		return END_STRAIGHT;
	}
}

void code_graph__decode(struct code_graph *graph, struct code_node *node)
{
	ZydisDecodedInstruction instruction;
	enum block_end end = END_STRAIGHT;

	node->size = node->instructions = 0;
	while (end == END_STRAIGHT && node->size < BLOCK_BYTES_MAX &&
	       decode_at(graph, node->start + node->size, &instruction)) {
		end = classify(&instruction);
		node->size += instruction.length;
		node->last_length = instruction.length;
		node->instructions++;
	}
	node->end = END_UNREADABLE;
	node->target = NULL;
	node->after = node->size ? code_graph__find(graph, node->start + node->size) : NULL;
	if (!node->after)
		return;
	if (end == END_JUMP || end == END_CALL || end == END_CONDITIONAL) {
		node->target = code_graph__find(graph, node->after->start +
							       instruction.raw.imm[0].value.s);
		if (!node->target)
			return;
	}
	node->end = end;
}

int code_graph__count_before(struct code_graph *graph, const struct code_node *node,
			     uint64_t address)
{
	ZydisDecodedInstruction instruction;
	uint64_t at = node->start;
	int count = 0;

	if (address - node->start >= node->size)
		return -1;
	if (address == code_node__last(node))
		return node->instructions - 1;
	for (; at < address && decode_at(graph, at, &instruction); at += instruction.length)
		count++;
	return at == address ? count : -1;
}

/* Of the blocks that start in a page, forgets those that depend on the bytes in a range. */
static void forget_blocks(struct code_graph *graph, uint64_t page_address, uint64_t start,
			  uint64_t end)
{
	const struct code_page *page = hash__find(&graph->pages, page_address, 0);

	for (struct code_node *node = page ? page->nodes : NULL; node; node = node->next_in_page)
		if (node->start < end &&
		    node->start + node->size + ZYDIS_MAX_INSTRUCTION_LENGTH > start)
			node->end = END_UNDECODED;
}

static void forget_range(struct code_graph *graph, uint64_t start, size_t size_within_page)
{
	forget_blocks(graph, page_of(start) - PAGE_BYTES, start, start + size_within_page);
	forget_blocks(graph, page_of(start), start, start + size_within_page);
}

int code_graph__write(struct code_graph *graph, uint64_t address, const void *bytes, size_t size)
{
	for (size_t done = 0, piece; done < size; done += piece, address += piece) {
		struct code_page *page = load_page(graph, address);
		size_t offset = address % PAGE_BYTES;

		if (!page)
			return -ENOMEM;
		piece = min(size - done, PAGE_BYTES - offset);
		memcpy(page->bytes + offset, (const uint8_t *)bytes + done, piece);
		forget_range(graph, address, piece);
	}
	return 0;
}

void code_graph__reload(struct code_graph *graph, uint64_t start, uint64_t size)
{
	hash__for_each(slot, &graph->pages) {
		struct code_page *page = slot->value;

		if (slot->first - start < size) {
			mapped_code__read_page(graph->files, slot->first, page->bytes);
			forget_range(graph, slot->first, PAGE_BYTES);
		}
	}
}
