// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/options.h"

#include <assert.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "cmd/help.h"
#include "cmd/parse.h"

#define MAX_OPTIONS 128
/* getopt_long() returns a letter, or this plus the option's index. */
#define FIRST_LONG_OPTION 0x100

struct known_option {
	const struct option_spec *spec;
	const char *only;
	void *field;
	bool given;
};

/* getopt_long()'s table, with room for aliases, --help and the terminating zeros. */
struct long_names {
	struct option names[2 * MAX_OPTIONS + 2];
	size_t count;
};

struct parser {
	const struct command *command;
	struct known_option options[MAX_OPTIONS];
	size_t count;
	char letters[3 * MAX_OPTIONS + sizeof("+:h")];
	struct long_names all;
	struct long_names preferred; /* decides an abbreviation that fits several of @all */
};

int command__misuse(const struct command *command, const char *format, ...)
{
	char message[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	notice("%s; see 'perf-db %s --help'", message, command->name);
	return STATUS_USAGE;
}

int option__refuse(const struct option_value *value, const char *wanted)
{
	return command__misuse(value->command, "%s takes %s, not '%s'", value->spec->name, wanted,
			       value->text);
}

int option__take_flag(const struct option_value *value)
{
	*(bool *)value->field = true;
	return STATUS_DONE;
}

int option__take_text(const struct option_value *value)
{
	*(const char **)value->field = value->text;
	return STATUS_DONE;
}

/* Appends "a", ", b" or " or c" to a list in prose. */
static void append_choice(char *list, size_t size, const char *choice, bool is_last)
{
	size_t used = strlen(list);
	const char *separator = is_last ? " or " : ", ";

	snprintf(list + used, size - used, "%s%s", used ? separator : "", choice);
}

int option__take_choice(const struct option_value *value)
{
	const char *const *choices = value->spec->choices;
	char wanted[256] = "";

	for (unsigned int i = 0; choices[i]; i++) {
		if (parse__is_keyword(value->text, choices[i])) {
			*(unsigned int *)value->field = i;
			return STATUS_DONE;
		}
		append_choice(wanted, sizeof(wanted), choices[i], !choices[i + 1]);
	}
	return option__refuse(value, wanted);
}

static int take_number(const struct option_value *value, uint64_t *number)
{
	const struct option_spec *spec = value->spec;
	char wanted[80];

	if (!parse__number(value->text, spec->least, spec->most, number))
		return STATUS_DONE;
	snprintf(wanted, sizeof(wanted), "a number from %" PRIu64 " to %" PRIu64, spec->least,
		 spec->most);
	return option__refuse(value, wanted);
}

int option__take_u32(const struct option_value *value)
{
	uint64_t number;
	int status = take_number(value, &number);

	if (!status)
		*(uint32_t *)value->field = number;
	return status;
}

int option__take_u64(const struct option_value *value)
{
	return take_number(value, value->field);
}

/* For getopt_long(); also the number of colons after the option's letter. */
static int argument_kind(const struct option_spec *spec)
{
	if (!spec->value)
		return no_argument;
	return spec->value_is_optional ? optional_argument : required_argument;
}

static void add_long_names(struct long_names *table, const struct option_spec *spec, int code)
{
	int has_arg = argument_kind(spec);

	if (spec->name[1] == '-')
		table->names[table->count++] = (struct option){ spec->name + 2, has_arg, NULL,
								code };
	if (spec->alias)
		table->names[table->count++] = (struct option){ spec->alias + 2, has_arg, NULL,
								code };
}

/* @action is the first argument, if that names one. */
static void parser__init(struct parser *parser, const struct command *command, void *request,
			 const struct command_action *action)
{
	static const struct option_spec help = { .name = "--help" };
	char *letter = stpcpy(parser->letters, command->options_come_first ? "+:h" : ":h");

	parser->command = command;
	add_long_names(&parser->all, &help, 'h');
	add_long_names(&parser->preferred, &help, 'h');
	for_each_option(group, spec, command) {
		const char *only = spec->only ?: group->only;
		int code = FIRST_LONG_OPTION + parser->count;

		assert(parser->count < MAX_OPTIONS);
		parser->options[parser->count++] = (struct known_option){
			spec, only, .field = (char *)request + group->offset + spec->offset
		};
		add_long_names(&parser->all, spec, code);
		if (!spec->is_later && !group->is_later &&
		    (!action || command_action__is_among(action, only)))
			add_long_names(&parser->preferred, spec, code);
		if (command__letter_of(command, spec))
			letter += sprintf(letter, "%c%.*s", spec->letter, argument_kind(spec),
					  "::");
	}
}

/* No option has a space in its name, and SQL that starts with a comment has a second line. */
static bool is_sql_comment(const char *word)
{
	return !strncmp(word, "--", 2) && (word[2] == ' ' || strchr(word, '\n'));
}

/* Moves such SQL to the end, out of getopt_long()'s sight. Returns the number of other words. */
static int set_sql_aside(int argc, char **argv)
{
	for (int i = argc - 1; i > 0; i--) {
		char *word = argv[i];

		if (!is_sql_comment(word))
			continue;
		memmove(argv + i, argv + i + 1, (--argc - i) * sizeof(*argv));
		argv[argc] = word;
	}
	return argc;
}

static int parser__next(const struct parser *parser, int argc, char **argv)
{
	int found = getopt_long(argc, argv, parser->letters, parser->all.names, NULL);

	/* An unknown or ambiguous long option leaves optopt 0. */
	if (found != '?' || optopt)
		return found;
	optind--;
	return getopt_long(argc, argv, parser->letters, parser->preferred.names, NULL);
}

static int parser__take(struct parser *parser, int found)
{
	struct known_option *option = parser->options;

	if (found >= FIRST_LONG_OPTION)
		option += found - FIRST_LONG_OPTION;
	else
		while (option->spec->letter != found)
			option++;
	option->given = true;
	return option->spec->take(
		&(struct option_value){ parser->command, option->spec, optarg, option->field });
}

/* For the '?' or ':' that getopt_long() returned for @word. */
static int refuse_option(const struct command *command, int found, const char *word)
{
	if (found == ':')
		return command__misuse(command, "option '%s' needs a value", word);
	if (optopt > 0 && optopt < 128 && strncmp(word, "--", 2) != 0)
		return command__misuse(command, "unknown option '-%c'", optopt);
	return command__misuse(command, "unknown option '%s'", word);
}

static int refuse_action(const struct command *command, const char *name)
{
	char wanted[512] = "";

	for (const struct command_action *action = command->actions; action->name; action++)
		append_choice(wanted, sizeof(wanted), action->name, !action[1].name);
	if (name)
		return command__misuse(command, "unknown '%s': choose %s", name, wanted);
	return command__misuse(command, "choose %s", wanted);
}

static int count_words(const char *text)
{
	int count = *text != '\0';

	for (; *text; text++)
		count += *text == ' ';
	return count;
}

static int parser__take_action(const struct parser *parser, struct operands *operands)
{
	const struct command *command = parser->command;
	const char *name = command->default_action;
	const struct command_action *action;

	if (operands->count) {
		name = *operands->words++;
		operands->count--;
	}
	action = name ? command__find_action(command, name) : NULL;
	if (!action)
		return refuse_action(command, name);
	operands->action = action;

	if (operands->count > count_words(action->operand ?: ""))
		return command__misuse(command, "unexpected '%s'",
				       operands->words[operands->count - 1]);
	if (!operands->count && action->operand && action->operand[0] != '[')
		return command__misuse(command, "'%s' needs %s", name, action->operand);
	for (size_t i = 0; i < parser->count; i++)
		if (parser->options[i].given &&
		    !command_action__is_among(action, parser->options[i].only))
			return command__misuse(command, "'%s' does not take %s", name,
					       parser->options[i].spec->name);
	return STATUS_DONE;
}

int options__parse(const struct command *command, void *request, int argc, char **argv,
		   struct operands *operands)
{
	struct parser parser = {};
	int visible = command->operands_may_be_sql ? set_sql_aside(argc, argv) : argc;
	int found;

	optind = 0; /* getopt_long() starts afresh */
	parser__init(&parser, command, request,
		     argc > 1 ? command__find_action(command, argv[1]) : NULL);
	while ((found = parser__next(&parser, visible, argv)) != -1) {
		int status;

		if (found == 'h') {
			help__print(command);
			return STATUS_HELPED;
		}
		if (found == '?' || found == ':')
			return refuse_option(command, found, argv[optind - 1]);
		status = parser__take(&parser, found);
		if (status)
			return status;
	}
	*operands = (struct operands){ .words = argv + optind, .count = argc - optind };
	return command->actions ? parser__take_action(&parser, operands) : STATUS_DONE;
}
