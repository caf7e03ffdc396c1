// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/watch_options.h"

#include <ctype.h>
#include <string.h>

#include "base/symbol_name.h"
#include "base/text.h"
#include "cmd/commands.h"
#include "cmd/parse.h"
#include "record/launch/options.h"

#define REQUESTS_MAX 256

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, " \t");
}

/* A C++ name may hold a ">" of its own. */
static bool split_trigger(struct watch_request *request, char *text)
{
	char *sign = strrchr(text, '>');
	int64_t threshold;
	bool is_time;

	if (!sign || parse__count_or_time(sign + 1 + (sign[1] == '='), &threshold, &is_time) ||
	    (!is_time && threshold))
		return false;
	*sign = '\0';
	request->threshold = threshold;
	return true;
}

static enum given_type parse_type(const char *text)
{
	if (parse__is_keyword(text, "int"))
		return GIVEN_INT;
	if (parse__is_keyword(text, "int32"))
		return GIVEN_INT32;
	if (parse__is_keyword(text, "str") || parse__is_keyword(text, "string"))
		return GIVEN_STR;
	return GIVEN_NOTHING;
}

/* Neither a colon of "::" nor that of "[abi:cxx11]" starts the types. */
static bool split_types(struct watch_request *request, char *text)
{
	char *colon = strrchr(text, ':'), *rest;

	if (!colon || (colon > text && colon[-1] == ':') || strchr(colon, ']'))
		return true;
	*colon = '\0';
	for (rest = colon + 1; rest;) {
		char *item = strsep(&rest, ","), *name = strsep(&item, "=");
		enum given_type type = parse_type(item ?: name);

		if (!type || (item ? !parse__is_keyword(name, "return") :
				     request->type_count == CAPTURE_ARGUMENTS_MAX))
			return false;
		if (item)
			request->result_type = type;
		else
			request->types[request->type_count++] = type;
	}
	return true;
}

static int add_request(const struct option_value *value, const char *given, size_t size)
{
	struct record_options *options = value->field;
	struct watch_request request = { .role = value->spec->tag, .option = value->spec->name };
	char *text = arena__copy(&options->joined_flags, given, size);

	if (!text)
		return command__fail(&(struct error){}, -ENOMEM);
	if (request.role == SITE_TRIGGER && !split_trigger(&request, text))
		return option__refuse(value,
				      "a function and a time in quotes, as in 'request>5ms'");
	if (request.role == SITE_CAPTURE && !split_types(&request, text))
		return option__refuse(value, "a function and up to 12 of the types int, int32 and "
					     "str, as in lookup:int,str");
	request.function = trim(text);
	if (!*request.function)
		return option__refuse(value, "the name of a function");
	if (options->watches.count == REQUESTS_MAX)
		return command__misuse(value->command, "at most %d functions can be watched",
				       REQUESTS_MAX);
	options->watch_roles |= request.role;
	if (vector__push(&options->watches, request))
		return command__fail(&(struct error){}, -ENOMEM);
	return STATUS_DONE;
}

/* The commas of --capture separate types, and those of the others separate functions. */
int watch_options__take(const struct option_value *value)
{
	for (const char *rest = value->text;; rest++) {
		size_t size = value->spec->tag == SITE_CAPTURE ? strlen(rest) :
								 symbol_name__first_size(rest);
		int status = add_request(value, rest, size);

		rest += size;
		if (status || !*rest)
			return status;
	}
}
