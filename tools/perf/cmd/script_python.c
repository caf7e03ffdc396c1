// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/script_request.h"

#include "cmd/progress.h"
#include "text/printer.h"

static void hide_progress(struct session_sink *sink)
{
	progress_bar__erase(container_of(sink, struct progress_bar, sink));
}

int script_request__run(struct script_request *request)
{
	struct script_options options = request->script;
	struct input *input = &request->input;
	int status, own_status = STATUS_DONE;
	struct script *script = NULL;
	struct progress_bar bar;
	int err = input__open(input);

	if (err)
		return input__finish(input, err);
	progress_bar__init(&bar);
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

int main(int argc, char **argv)
{
	return command__finish(script_command.main(argc, argv));
}
