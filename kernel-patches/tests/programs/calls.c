// SPDX-License-Identifier: GPL-2.0-or-later
/* Usage: calls N [FIFO]. Makes N calls, once FIFO has been opened for writing, and says so. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "counted.h"

int main(int argc, char **argv)
{
	if (argc < 2 || (argc > 2 && open(argv[2], O_RDONLY) < 0))
		return 1;
	call_counted(strtol(argv[1], NULL, 0));
	puts("done");
	return 0;
}
