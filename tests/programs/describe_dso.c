// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Prints what machine/ knows about a file, for comparison with binutils.
 *
 * usage: describe_dso PATH BUILD_ID SYMFS < hexadecimal addresses
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine/machine.h"

static void describe(struct dso *dso, uint64_t address)
{
	static const char *const kinds[] = { "function", "unknown", "plt", "header", "thunk" };
	static const char *const frames[] = { "unknown", "live", "gone" };
	const struct symbol *symbol = dso__find_symbol(dso, address);
	struct source_line here = dso__source_line(dso, address);
	struct source_line defined = symbol__source_line(symbol);

	printf("%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%s\t%" PRIu64
	       "\t%s:%u\t%s:%u\t",
	       symbol->name, kinds[symbol->kind], symbol->start, symbol->end,
	       symbol->function->start, symbol->possible_owner ? symbol->possible_owner->start : 0,
	       frames[dso__frame_state(dso, address)], dso__landing_pad(dso, address),
	       here.file ?: "??", here.line, defined.file ?: "??", defined.line);
	for (const struct inlined_copy *copy = dso__inlined_at(dso, address); copy;
	     copy = copy->parent)
		printf("%s|%s:%u|", copy->name, copy->call.file ?: "??", copy->call.line);
	putchar('\n');
}

int main(int argc, char **argv)
{
	struct mapping mapping = { .start = 1ULL << 40, .size = 1ULL << 32, .executable = true };
	struct machine *machine;
	struct dso *dso;
	char line[32];

	if (argc != 4)
		return 2;
	mapping.path = argv[1];
	mapping.build_id = build_id__parse(argv[2]);
	machine = machine__new(HOST_PID, &(struct machine_options){ .symfs = argv[3] });
	if (!machine || machine__map(machine, machine__thread(machine, 1, 1), &mapping, &dso))
		return 1;
	while (fgets(line, sizeof(line), stdin))
		describe(dso, strtoull(line, NULL, 16));
	fputs(dso__problem(dso) ?: "", stderr);
	machine__delete(machine);
	return 0;
}
