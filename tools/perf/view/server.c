// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/server.h"

#include <arpa/inet.h>
#include <microhttpd.h>
#include <signal.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "view/jobs.h"
#include "view/web/assets.h"

#define TOKEN_LENGTH 32
#define MAX_HEADER_BYTES (64 << 10)
#define MAX_BODY_BYTES (64 << 10)
#define MAX_CONNECTIONS 128
#define IDLE_SECONDS 30
#define POLL_MILLISECONDS 500
#define STOPPED "the server has stopped"

struct entrance {
	char root[TOKEN_LENGTH + 3]; /* "/TOKEN/" */
	char address[TOKEN_LENGTH + 32];
};

struct server {
	struct MHD_Daemon *daemon;
	struct jobs jobs;
	struct entrance page, invitation;
	bool is_invited; /* the invitation has been given out, and not yet used */
	bool is_closing;
};

/* A request that has passed the checks, and needs a worker. */
struct exchange {
	struct job job;
	struct MHD_Connection *connection;
	char body[MAX_BODY_BYTES + 1];
	size_t body_size; /* may be above MAX_BODY_BYTES, and then the rest is lost */
};

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned int status,
			       const char *header, const char *value, const void *bytes,
			       size_t size)
{
	static const char *const headers[][2] = {
		{ "Content-Security-Policy",
		  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
		  "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'" },
		{ "X-Content-Type-Options", "nosniff" },
		{ "Cross-Origin-Resource-Policy", "same-origin" },
		{ "Referrer-Policy", "no-referrer" },
		{ "Cache-Control", "no-store" },
	};
	struct MHD_Response *response = MHD_create_response_from_buffer(size, (void *)bytes,
									MHD_RESPMEM_MUST_COPY);
	enum MHD_Result result;

	if (!response)
		return MHD_NO;
	MHD_add_response_header(response, header, value);
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++)
		MHD_add_response_header(response, headers[i][0], headers[i][1]);
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, const struct reply *reply)
{
	return respond(connection, reply->status, "Content-Type", "application/json", reply->json,
		       reply->size);
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned int status,
			      const char *why)
{
	struct reply reply = {};
	enum MHD_Result result;

	reply__fail(&reply, status, why);
	result = send_reply(connection, &reply);
	free(reply.json);
	return result;
}

/* Another site can point its own name at 127.0.0.1. Any port will do: ssh may forward another. */
static bool is_local_host(const char *host)
{
	static const char *const names[] = { "127.0.0.1", "localhost", "[::1]" };

	for (size_t i = 0; host && i < ARRAY_SIZE(names); i++) {
		const char *port;

		if (strncasecmp(host, names[i], strlen(names[i])) != 0)
			continue;
		port = host + strlen(names[i]);
		return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
	}
	return false;
}

/* The rest of @url, from its '/' on; NULL without the token. The time taken tells nothing of that. */
static const char *entrance__enter(const struct entrance *entrance, const char *url)
{
	size_t length = sizeof(entrance->root) - 1;
	int difference = 0;

	if (strlen(url) < length)
		return NULL;
	for (size_t i = 0; i < length; i++)
		difference |= url[i] ^ entrance->root[i];
	return difference ? NULL : url + length - 1;
}

/* Answers at once, or else makes *@state an exchange. */
static enum MHD_Result server__receive(struct server *server, struct MHD_Connection *connection,
				       const char *url, const char *method, void **state)
{
	const char *path = entrance__enter(&server->page, url);
	const struct web_asset *asset;
	const struct route *route;
	struct exchange *exchange;

	if (!is_local_host(MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host")))
		return refuse(connection, MHD_HTTP_FORBIDDEN,
			      "this server answers only to 127.0.0.1 and localhost");
	if (server->is_invited && entrance__enter(&server->invitation, url)) {
		server->is_invited = false;
		return respond(connection, MHD_HTTP_SEE_OTHER, "Location", server->page.root, "",
			       0);
	}
	if (!path)
		return refuse(
			connection, MHD_HTTP_FORBIDDEN,
			"open the whole address that 'perf-db view' printed, with its last '/'");
	asset = web_asset__find(path);
	route = route__find(path);
	if (!asset && !route)
		return refuse(connection, MHD_HTTP_NOT_FOUND, "there is no such page");
	if (strcmp(method, route && route->has_body ? "POST" : "GET") != 0)
		return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED,
			      "wrong method for this page");
	if (asset)
		return respond(connection, MHD_HTTP_OK, "Content-Type", asset->type, asset->text,
			       strlen(asset->text));
	*state = exchange = calloc(1, sizeof(*exchange));
	if (!exchange)
		return MHD_NO;
	exchange->connection = connection;
	exchange->job.route = route;
	exchange->job.client =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	return MHD_YES;
}

static enum MHD_Result add_parameter(void *request, enum MHD_ValueKind kind, const char *key,
				     const char *value)
{
	(void)kind;
	return *key && request__add(request, key, value ?: "") ? MHD_NO : MHD_YES;
}

static enum MHD_Result server__ask(struct server *server, struct exchange *exchange)
{
	struct MHD_Connection *connection = exchange->connection;
	struct request *request = &exchange->job.request;

	/* MHD_stop_daemon() aborts if a connection is still suspended. */
	if (server->is_closing)
		return refuse(connection, HTTP_UNAVAILABLE, STOPPED);
	if (exchange->body_size > MAX_BODY_BYTES)
		return refuse(connection, HTTP_TOO_LARGE, "the SQL is longer than 64 KiB");
	if (strlen(exchange->body) != exchange->body_size)
		return refuse(connection, HTTP_BAD_REQUEST, "the SQL holds a NUL");
	MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, request);
	if (request__add(request, REQUEST_BODY, exchange->body))
		return MHD_NO;
	MHD_suspend_connection(connection);
	jobs__add(&server->jobs, &exchange->job);
	return MHD_YES;
}

static void on_job_done(struct job *job)
{
	MHD_resume_connection(container_of(job, struct exchange, job)->connection);
}

/* Is called for the headers, for each part of the body, at its end, and when the job is done. */
static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *url,
				  const char *method, const char *version, const char *part,
				  size_t *part_size, void **state)
{
	struct exchange *exchange = *state;

	(void)version;
	if (!exchange)
		return server__receive(server, connection, url, method, state);
	if (exchange->job.reply.status)
		return send_reply(connection, &exchange->job.reply);
	if (!*part_size)
		return server__ask(server, exchange);
	if (exchange->body_size + *part_size <= MAX_BODY_BYTES)
		memcpy(exchange->body + exchange->body_size, part, *part_size);
	exchange->body_size += *part_size;
	*part_size = 0;
	/* A reply can be sent only after the whole body, so one that goes on and on is cut off. */
	return exchange->body_size > 64UL * MAX_BODY_BYTES ? MHD_NO : MHD_YES;
}

static void on_request_end(void *unused, struct MHD_Connection *connection, void **state,
			   enum MHD_RequestTerminationCode code)
{
	struct exchange *exchange = *state;

	(void)unused, (void)connection, (void)code;
	if (!exchange)
		return;
	vector__free(&exchange->job.request);
	free(exchange->job.reply.json);
	free(exchange);
}

static int entrance__init(struct entrance *entrance, uint16_t port)
{
	unsigned long long random[2];

	if (getentropy(random, sizeof(random)))
		return -errno;
	snprintf(entrance->root, sizeof(entrance->root), "/%016llx%016llx/", random[0], random[1]);
	snprintf(entrance->address, sizeof(entrance->address), "http://127.0.0.1:%u%s", port,
		 entrance->root);
	return 0;
}

int server__open(struct server **opened, const struct server_options *options, struct error *error)
{
	struct sockaddr_in loopback = { .sin_family = AF_INET,
					.sin_port = htons(options->port),
					.sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	struct server *server = *opened = calloc(1, sizeof(*server));
	uint16_t port;

	if (!server)
		return -ENOMEM;
	server->jobs = (struct jobs){ { options->database, options->name },
				      options->time_limit,
				      .on_done = on_job_done };
	/* clang-format off */
	server->daemon = MHD_start_daemon(
		MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, options->port, NULL, NULL, on_request, server,
		MHD_OPTION_SOCK_ADDR, &loopback,
		MHD_OPTION_NOTIFY_COMPLETED, on_request_end, NULL,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MAX_HEADER_BYTES,
		MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
		MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
		MHD_OPTION_END);
	/* clang-format on */
	if (!server->daemon)
		return error__from_errno(error, "127.0.0.1:%u", options->port);
	port = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
	return entrance__init(&server->page, port) ?: entrance__init(&server->invitation, port);
}

const char *server__address(const struct server *server)
{
	return server->page.address;
}

const char *server__invite(struct server *server)
{
	server->is_invited = true;
	return server->invitation.address;
}

int server__run(struct server *server)
{
	int events = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;

	signal(SIGPIPE, SIG_IGN);
	while (!interrupted()) {
		struct pollfd watched[1 + JOBS_WATCHED] = { { .fd = events, .events = POLLIN } };
		size_t count = 1 + jobs__watch(&server->jobs, watched + 1);
		MHD_UNSIGNED_LONG_LONG timeout;

		if (!MHD_get_timeout(server->daemon, &timeout))
			timeout = POLL_MILLISECONDS;
		if (poll(watched, count, (int)min(timeout, POLL_MILLISECONDS)) < 0 &&
		    errno != EINTR)
			return -errno;
		jobs__advance(&server->jobs, watched + 1);
		MHD_run(server->daemon);
	}
	return 0;
}

void server__close(struct server *server)
{
	if (server && server->daemon) {
		server->is_closing = true;
		jobs__stop(&server->jobs, HTTP_UNAVAILABLE, STOPPED);
		MHD_run(server->daemon);
		MHD_stop_daemon(server->daemon);
	}
	free(server);
}
