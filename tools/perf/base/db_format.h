/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What marks a database as perf-db's: PRAGMA application_id and PRAGMA user_version. */
#pragma once

#define DB_APPLICATION_ID 0x70666462 /* "pfdb" */
#define DB_FORMAT_VERSION 1
