// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/script_request.h"

#include "cmd/progress.h"
#include "python/script_files.h"
#include "python/skeleton.h"
#include "text/header_lines.h"

static void hide_progress(struct session_sink *sink)
{
	progress_bar__erase(container_of(sink, struct progress_bar, sink));
}

static int run_script(struct script_request *request)
{
	struct script_options options = request->script;
	struct input *input = &request->input;
	int status, own_status = STATUS_DONE;
	struct script *script = NULL;
	struct progress_bar bar;
	int err = input__open(input);

	if (err)
		return input__finish(input, err);
	if (request->shows_header) {
		header_lines__print(recording__info(input->recording), stdout);
		fflush(stdout);
	}
	progress_bar__init(&bar);
	options.selection = &request->text.selection;
	options.chains = &request->text.chains;
	options.progress = &bar.sink;
	options.hide_progress = hide_progress;
	options.input = recording__info(input->recording);
	options.session = &input->options;
	err = script__start(&script, &options, &input->error);
	if (!err)
		err = input__start(input,
				   script__exports(script) ? ITRACE_EVERY_BRANCH : ITRACE_CALLS);
	if (!err)
		err = script__deliver(script, input->session);
	status = input__finish(input, script__stop(script, err, &own_status));
	return own_status ?: status;
}

static int write_skeleton(struct script_request *request)
{
	struct input *input = &request->input;
	int err = input__open(input);

	if (!err)
		err = skeleton__write(recording__info(input->recording), request->force,
				      &input->error);
	if (!err)
		notice("wrote " SKELETON_PATH "; run it with 'perf-db script -s " SKELETON_PATH
		       "'");
	return input__finish(input, err);
}

int script_request__run(struct script_request *request)
{
	if (request->skeleton_language)
		return write_skeleton(request);
	if (!request->lists_scripts)
		return run_script(request);
	script_files__list(stdout);
	return STATUS_DONE;
}

int main(int argc, char **argv)
{
	return command__finish(script_command.main(argc, argv));
}
