// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stopping a script. A signal sets perf-db's flag, which ends the session, and
 * raises KeyboardInterrupt, which ends a handler that loops or sleeps. A script
 * that catches the exception, or is busy in a C library, gets a grace period.
 * After that the signal has its default effect.
 *
 * A child that the script forks inherits our handler. There the signals act as
 * in any Python program, so that multiprocessing can end its workers.
 */
#include "python/signals.h"

#include <signal.h>
#include <sys/time.h>

#include "base/interrupt.h"

#define GRACE_PERIOD_USEC 800000

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };
static void (*set_flag)(int); /* the handler that interrupt__catch() installed */
static pid_t owner; /* the process that installed forward() */

static void give_up(int alarm __attribute__((unused)))
{
	signal(interrupted(), SIG_DFL);
	raise(interrupted());
}

static void act_in_child(int number)
{
	if (number == SIGINT) {
		PyErr_SetInterruptEx(number);
		return;
	}
	signal(number, SIG_DFL);
	raise(number);
}

static void stop_script(int number)
{
	const struct itimerval grace_period = { .it_value.tv_usec = GRACE_PERIOD_USEC };
	struct sigaction last_resort = { .sa_handler = give_up };
	bool first = !interrupted();

	set_flag(number);
	if (first) {
		PyErr_SetInterruptEx(number);
		sigaction(SIGALRM, &last_resort, NULL);
		setitimer(ITIMER_REAL, &grace_period, NULL);
	}
}

/* A signal can reach a child before any hook of fork() has, so the pid is checked here. */
static void forward(int number)
{
	int saved_errno = errno;

	if (getpid() == owner)
		stop_script(number);
	else
		act_in_child(number);
	errno = saved_errno;
}

/* Python must believe that it handles the signal, or it ignores PyErr_SetInterruptEx(). */
static int forward_signal(PyObject *module, int number)
{
	struct sigaction action;
	PyObject *before;

	sigaction(number, NULL, &action);
	if (action.sa_handler == SIG_IGN)
		return 0;
	before = PyObject_CallMethod(module, "signal", "iN", number,
				     PyObject_GetAttrString(module, "default_int_handler"));
	if (!before)
		return -1;
	Py_DECREF(before);
	set_flag = action.sa_handler;
	action.sa_handler = forward;
	sigaction(number, &action, NULL);
	return 0;
}

int signals__forward(void)
{
	/* Not its wrapper, "signal", which is slow to import. */
	PyObject *module = PyImport_ImportModule("_signal");
	int failed = module ? 0 : -1;

	owner = getpid();
	for (size_t i = 0; !failed && i < ARRAY_SIZE(stop_signals); i++)
		failed = forward_signal(module, stop_signals[i]);
	Py_XDECREF(module);
	/* Python code expects BrokenPipeError. */
	signal(SIGPIPE, SIG_IGN);
	return failed;
}

void signals__restore(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	interrupt__catch();
}
