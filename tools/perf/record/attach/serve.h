/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The keeper's own side: see keeper.h. */
#pragma once

/* Carries out the orders from @socket, and returns when no process is left to release. */
void serve__orders(int socket, const char *engine_path);
