#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The clients of the tutorial's redis-server: 401 requests, of which one is slow.
ask() {
	redis-cli -s redis.sock "$@" >/dev/null
}

ask -r 200 get user:7
ask keys 'user:9999*'
ask -r 200 get user:8
