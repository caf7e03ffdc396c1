// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/answer/context.h"

#include <string.h>

int context__tracks(struct context *context, struct tracks **tracks)
{
	int err = context->tracks ? 0 : tracks__open(&context->tracks, &context->database);

	*tracks = context->tracks;
	return err;
}

int context__axis(struct context *context, const struct axis **axis)
{
	const char *name = request__text(context->request, "axis");
	struct tracks *tracks;
	int err = context__tracks(context, &tracks);

	if (err)
		return err;
	for (*axis = tracks->axes; *axis < tracks->axes + tracks->axis_count; ++*axis)
		if (!name || !strcmp(name, (*axis)->name))
			return 0;
	return error__set(&context->error, BAD_REQUEST, "this trace has no axis '%s'", name);
}

void context__close(struct context *context)
{
	tracks__close(context->tracks);
	context->tracks = NULL;
	database__close(&context->database);
	vector__free(&context->selection);
	sqlite3_free(context->spread_key);
	context->spread_key = NULL;
	free(context->selection_notes);
	context->selection_notes = NULL;
}
