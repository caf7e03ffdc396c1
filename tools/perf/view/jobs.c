// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/jobs.h"

#include <string.h>

#include "base/clock.h"

#define REPLACED "the database has been replaced; reload the page"

static time_t now(void)
{
	return (time_t)(monotonic_now() / NSEC_PER_SEC);
}

static void jobs__finish(struct jobs *jobs, struct job *job)
{
	size_t kept = 0;

	for (size_t i = 0; i < jobs->count; i++)
		if (jobs->queue[i] != job)
			jobs->queue[kept++] = jobs->queue[i];
	jobs->count = kept;
	if (jobs->running[job->route->pane] == job)
		jobs->running[job->route->pane] = NULL;
	jobs->on_done(job);
}

static void jobs__fail(struct jobs *jobs, struct job *job, unsigned int status, const char *why)
{
	if (jobs->running[job->route->pane] == job)
		worker__stop(&jobs->workers[job->route->pane]);
	reply__fail(&job->reply, status, why);
	jobs__finish(jobs, job);
}

void jobs__stop(struct jobs *jobs, unsigned int status, const char *why)
{
	while (jobs->count)
		jobs__fail(jobs, jobs->queue[0], status, why);
	for (enum pane pane = 0; pane < PANE_COUNT; pane++)
		worker__stop(&jobs->workers[pane]);
}

/* Gives each idle worker the oldest job of its kind. */
static void jobs__start(struct jobs *jobs)
{
	for (size_t i = 0; i < jobs->count;) {
		struct job *job = jobs->queue[i];
		enum pane pane = job->route->pane;
		int err = 0;

		if (!jobs->running[pane]) {
			jobs->running[pane] = job;
			err = worker__ask(&jobs->workers[pane], &jobs->file, job->route,
					  &job->request);
		}
		if (err)
			jobs__fail(jobs, job, HTTP_SERVER_ERROR, strerror(-err));
		else
			i++;
	}
}

/* Ids mean something else in a new database, so only a page that starts afresh may see it. */
static bool jobs__follow_file(struct jobs *jobs, const struct route *route)
{
	const struct stat *known = &jobs->version;
	struct stat status;

	if (stat(jobs->file.path, &status) ||
	    (status.st_ino == known->st_ino && status.st_size == known->st_size &&
	     !memcmp(&status.st_mtim, &known->st_mtim, sizeof(status.st_mtim))))
		return true;
	if (known->st_ino && !route->starts_page)
		return false;
	jobs__stop(jobs, HTTP_CONFLICT, REPLACED);
	jobs->version = status;
	return true;
}

void jobs__add(struct jobs *jobs, struct job *job)
{
	job->deadline = now() + jobs->time_limit;
	if (!jobs__follow_file(jobs, job->route))
		jobs__fail(jobs, job, HTTP_CONFLICT, REPLACED);
	else if (jobs->count == MAX_JOBS)
		jobs__fail(jobs, job, HTTP_UNAVAILABLE, "too many questions are waiting");
	else
		jobs->queue[jobs->count++] = job;
	jobs__start(jobs);
}

size_t jobs__watch(const struct jobs *jobs, struct pollfd *watched)
{
	for (enum pane pane = 0; pane < PANE_COUNT; pane++)
		watched[pane] = (struct pollfd){ .fd = jobs->workers[pane].pid ?
							       jobs->workers[pane].socket :
							       -1,
						 .events = POLLIN };
	for (size_t i = 0; i < jobs->count; i++) {
		const struct job *job = jobs->queue[i];
		/* The timeline's answers are quick, but a new worker would have to index the file. */
		bool goes_on = job == jobs->running[PANE_TIMELINE];

		watched[PANE_COUNT + i] = (struct pollfd){ .fd = goes_on ? -1 : job->client,
							   .events = POLLRDHUP };
	}
	return PANE_COUNT + jobs->count;
}

static void jobs__take_reply(struct jobs *jobs, enum pane pane)
{
	struct job *job = jobs->running[pane];
	struct reply reply = {};

	if (worker__take_reply(&jobs->workers[pane], &reply)) {
		worker__stop(&jobs->workers[pane]);
		reply__fail(
			&reply, HTTP_SERVER_ERROR,
			"the process that was answering has died; it may have run out of memory");
	}
	if (!job) {
		free(reply.json);
		return;
	}
	job->reply = reply;
	jobs__finish(jobs, job);
}

void jobs__advance(struct jobs *jobs, const struct pollfd *watched)
{
	/* Backwards, since a job that ends moves those after it. */
	for (size_t i = jobs->count; i--;) {
		if (watched[PANE_COUNT + i].revents)
			jobs__fail(jobs, jobs->queue[i], HTTP_UNAVAILABLE, "cancelled");
		else if (now() > jobs->queue[i]->deadline)
			jobs__fail(
				jobs, jobs->queue[i], HTTP_TIMEOUT,
				"this took too long, and was stopped; 'perf-db view --time-limit' allows more");
	}
	for (enum pane pane = 0; pane < PANE_COUNT; pane++)
		if (watched[pane].revents && jobs->workers[pane].pid)
			jobs__take_reply(jobs, pane);
	jobs__start(jobs);
}
