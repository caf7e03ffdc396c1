/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a database of ours is known: PRAGMA application_id and PRAGMA user_version. */
#pragma once

#define DB_APPLICATION_ID 0x70666462 /* "pfdb" */
#define DB_FORMAT_VERSION 1
