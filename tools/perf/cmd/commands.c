// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/commands.h"

#include <stdio.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/io.h"

int command__fail(const struct error *error, int err)
{
	if (interrupted()) {
		notice("stopped by SIG%s", sigabbrev_np(interrupted()));
		return 128 + interrupted();
	}
	notice("%s", error__message(error, err));
	return STATUS_FAILED;
}

int command__finish(int status)
{
	int err = io__flush(stdout);

	if (status == STATUS_HELPED)
		status = STATUS_DONE;
	if (err && status == STATUS_DONE) {
		notice("standard output: %s", strerror(-err));
		return STATUS_FAILED;
	}
	return status;
}
