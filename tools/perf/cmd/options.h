/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Parses a command's arguments by its tables, which cmd/command.h describes. */
#pragma once

#include "base/macros.h"
#include "cmd/command.h"

/* What is left of the arguments when the options are taken out. */
struct operands {
	const struct command_action *action; /* NULL for a command that has no actions */
	char **words; /* those after the action; ends with NULL */
	int count;
};

/*
 * Fills @request from the options. For a command with actions, it also checks that the options
 * and the number of operands suit the action. Returns an exit status: go on only if that is 0.
 */
int options__parse(const struct command *command, void *request, int argc, char **argv,
		   struct operands *operands);

/* Prints the message and where to find help. Returns STATUS_USAGE. */
int command__misuse(const struct command *command, const char *format, ...) PRINTF_LIKE(2, 3);
/* Says "--option takes WANTED, not 'TEXT'". Returns STATUS_USAGE. */
int option__refuse(const struct option_value *value, const char *wanted);

int option__take_flag(const struct option_value *value);
int option__take_text(const struct option_value *value);
int option__take_choice(const struct option_value *value);
int option__take_u32(const struct option_value *value);
int option__take_u64(const struct option_value *value);

/* Does not compile unless @member is a @field_type. */
#define TYPED_OFFSET(type, member, field_type) \
	_Generic(((type *)0)->member, field_type : offsetof(type, member))

#define TAKE_FLAG(type, member) \
	.take = option__take_flag, .offset = TYPED_OFFSET(type, member, bool)
#define TAKE_TEXT(type, member) \
	.take = option__take_text, .offset = TYPED_OFFSET(type, member, const char *)
/* Stores the index of the value among @names, in an enum. */
#define TAKE_CHOICE(type, member, names)                                                 \
	.take = option__take_choice, .offset = TYPED_OFFSET(type, member, unsigned int), \
	.choices = names
#define TAKE_U32(type, member, from, to)                                                         \
	.take = option__take_u32, .offset = TYPED_OFFSET(type, member, uint32_t), .least = from, \
	.most = to
#define TAKE_U64(type, member, from, to)                                                         \
	.take = option__take_u64, .offset = TYPED_OFFSET(type, member, uint64_t), .least = from, \
	.most = to
/* With a take function of the command's own. A plain ".take = function" gets the group's part. */
#define TAKE_WITH(function, type, member) .take = function, .offset = offsetof(type, member)
