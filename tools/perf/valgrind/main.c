// SPDX-License-Identifier: GPL-2.0-or-later
#include "valgrind/engine.h"

#include "pub_tool_clreq.h"
#include "pub_tool_options.h"

#include "abi/notes.h"
#include "perf_db.h"

#define AVERAGE_TRANSLATION_SIZE 200

static void before_syscall(ThreadId thread, UInt number, UWord *args, UInt count)
{
	maps__before_syscall(number, args);
	process__before_syscall(number, args);
}

static void after_syscall(ThreadId thread, UInt number, UWord *args, UInt count, SysRes result)
{
	threads__after_syscall(number, args, result);
	process__after_syscall(number);
}

static Bool on_client_request(ThreadId thread, UWord *args, UWord *answer)
{
	/* One byte more shows whether a newline at the limit is the text's last byte. */
	HChar text[MARKER_TEXT_MAX + 2];
	SizeT length;

	if (args[0] != PERF_DB_MARK_REQUEST)
		return False;
	length = maps__read_string(text, args[1], sizeof(text));
	if (length && text[length - 1] == '\n')
		length--;
	stream__post((struct engine_message){ .type = ENGINE_MARK,
					      .address = VG_(get_IP)(thread),
					      .payload_size = VG_MIN(length, MARKER_TEXT_MAX) },
		     text);
	*answer = 0;
	return True;
}

static void print_no_usage(void)
{
}

static void after_options(void)
{
	/* A block must be straight code, for its spans to be. */
	VG_(clo_vex_control).guest_chase = False;
	VG_(clo_vex_control).iropt_unroll_thresh = 0;
	threads__init();
	maps__init();
	process__init();
}

static void finish(Int status)
{
	stream__ask((struct engine_message){ .type = ENGINE_END, .tid = VG_(getpid)() }, NULL,
		    NO_FD);
}

static void before_options(void)
{
	VG_(details_name)("perf-db");
	VG_(details_version)(NULL);
	VG_(details_description)("a branch tracer");
	VG_(details_copyright_author)("Licensed under the GNU GPL, version 2 or later.");
	VG_(details_bug_reports_to)("the perf-db project");
	VG_(details_avg_translation_sizeB)(AVERAGE_TRANSLATION_SIZE);
	VG_(basic_tool_funcs)(after_options, instrument, finish);
	VG_(needs_command_line_options)(process__option, print_no_usage, print_no_usage);
	VG_(needs_syscall_wrapper)(before_syscall, after_syscall);
	VG_(needs_client_requests)(on_client_request);
}

VG_DETERMINE_INTERFACE_VERSION(before_options)
