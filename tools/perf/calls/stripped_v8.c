// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/stripped_v8.h"

#include <string.h>

#include "calls/stack.h"
#include "machine/dso.h"

#define JUMP_TO_CATCH "\xff\xe7" /* jmp *%rdi */
#define CALL_OF_HANDLER "\xff\xd1" /* call *%rcx */
#define LOAD_OF_BYTECODE "\x4c\x8b\x65" /* mov -N(%rbp),%r12 */

bool stripped_v8__is_builtin(struct location at)
{
	return at.symbol && is_unknown(at) && at.symbol->dso->is_stripped_v8;
}

static bool has_code(struct location at, const char *expected)
{
	uint8_t found[8];
	size_t size = strlen(expected);

	return stripped_v8__is_builtin(at) &&
	       dso__read_code(at.symbol->dso, location__address(at), found, size) == size &&
	       !memcmp(found, expected, size);
}

bool stripped_v8__throws_to_builtin(const struct branch *jump)
{
	return stripped_v8__is_builtin(jump->target) && has_code(jump->source, JUMP_TO_CATCH);
}

bool stripped_v8__calls_handlers(struct location call)
{
	return has_code(call, CALL_OF_HANDLER LOAD_OF_BYTECODE);
}

bool stripped_v8__ends_handlers(struct location target)
{
	target.offset -= strlen(CALL_OF_HANDLER);
	return stripped_v8__calls_handlers(target);
}
