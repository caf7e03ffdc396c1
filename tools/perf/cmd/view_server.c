// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "base/interrupt.h"
#include "cmd/view_request.h"
#include "report/ask/database.h"
#include "view/browser.h"
#include "view/server.h"

/* A file that is no database should fail here, and not in the page. */
static int check_database(const char *path, struct error *error)
{
	struct database database;
	int err = database__open(&database, path, error);

	if (!err && !database__has_table(&database, "threads"))
		err = database__lacks(&database, "not a trace; 'perf-db export' makes one");
	database__close(&database);
	return err;
}

static int serve(const struct view_request *request, struct error *error)
{
	struct server_options options = { .database = request->source.path,
					  .name = request->source.recording ?: request->source.path,
					  .port = request->port,
					  .time_limit = request->time_limit };
	struct server *server;
	int err = server__open(&server, &options, error);

	if (!err) {
		puts(server__address(server));
		fflush(stdout);
		notice("showing %s at that address; Ctrl-C stops it", options.name);
		if (!request->no_browser)
			browser__open(server__invite(server));
		err = server__run(server);
	}
	server__close(server);
	return err;
}

int view_request__run(struct view_request *request)
{
	struct error error = {};
	int status = database_source__resolve(&request->source, &view_command), err;

	if (status)
		return status;
	interrupt__catch();
	err = check_database(request->source.path, &error) ?: serve(request, &error);
	database_source__release(&request->source);
	return err ? command__fail(&error, err) : STATUS_DONE;
}

int main(int argc, char **argv)
{
	return command__finish(view_command.main(argc, argv));
}
