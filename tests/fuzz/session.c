// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Any bytes as a recording, through the decoders and the call stacks. The seeds
 * decide which decoder gets the work. $FUZZ_SYMFS holds the program that they
 * map, and keeps a mutated path from naming any other file.
 */
#include <sanitizer/lsan_interface.h>

#include "decode/tracepoint/tracepoint.h"
#include "fuzz.h"
#include "session/session.h"

/* A short trace can describe a long loop; more of it finds nothing new. */
#define SAMPLES_MAX 20000

/* It leaks a token of each format that it cannot parse. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
	return "leak:libtraceevent.so\n";
}

static int take_sample(struct session_sink *sink, const struct sample *sample)
{
	const struct value *values;

	(void)sink;
	if (sample->tracepoint)
		tracepoint__decode(sample->tracepoint, sample->fields->raw,
				   sample->fields->raw_size, &values);
	touch(sample->fields->raw, sample->fields->raw_size);
	touch(sample->chain, sample->chain_size * sizeof(*sample->chain));
	return sample->id < SAMPLES_MAX ? 0 : -ECANCELED;
}

static int take_call(struct session_sink *sink, const struct call *call)
{
	(void)sink;
	touch(call, 1);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct session_options options = {
		.machine.symfs = getenv("FUZZ_SYMFS"),
		.calls = true,
		.call_chains = true,
		.jobs = 1,
	};
	struct session_sink sink = { .sample = take_sample, .call = take_call };
	struct error error = { 0 };
	struct recording *recording = open_bytes(bytes, size, &error);
	struct session *session;

	if (!recording)
		return 0;
	if (itrace_options__parse(&options.itrace, size % 2 ? "bxwpei7i" : ITRACE_EVERY_BRANCH,
				  &error))
		abort();
	if (!session__new(&session, recording, &options, &error)) {
		session__deliver(session, &sink);
		session__delete(session);
	}
	recording__close(recording);
	return 0;
}
