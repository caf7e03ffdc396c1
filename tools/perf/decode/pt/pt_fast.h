/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "decode/pt/pt_packets.h"
#include "decode/pt/pt_walk.h"

/*
 * Follows TNT, TIP and timing packets through the graph, for as long as nothing unusual
 * comes. It leaves @walk and @packets as pt_walk__advance() and pt_packets__next() would
 * have. The flow must have an ip, and the goal must be GOAL_NONE or GOAL_TNT.
 */
void pt_fast__follow(struct pt_walk *walk, struct pt_packets *packets);
