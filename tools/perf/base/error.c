// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

void error__describe(struct error *error, const char *format, ...)
{
	va_list arguments;

	if (error->message[0])
		return;
	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
}

int error__from_errno(struct error *error, const char *format, ...)
{
	int cause = errno ? errno : EIO;
	char subject[sizeof(error->message)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(subject, sizeof(subject), format, arguments);
	va_end(arguments);
	return error__set(error, -cause, "%s: %s", subject, strerror(cause));
}

const char *error__message(const struct error *error, int code)
{
	if (error->message[0])
		return error->message;
	return code == -EINTR ? "interrupted" : strerror(-code);
}

void notice(const char *format, ...)
{
	char line[4096];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);

	flockfile(stderr);
	/* A progress bar may hold the line. */
	if (isatty(STDERR_FILENO))
		fputs("\r\033[K", stderr);
	fputs("perf-db: ", stderr);
	text__print(stderr, line);
	fputc('\n', stderr);
	funlockfile(stderr);
}
