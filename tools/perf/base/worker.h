/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/*
 * Starts a thread that works for the calling one. False if there is none to be had.
 *
 * It takes no signals: those must break the caller's blocked reads. And it keeps
 * off the caller's present core. The scheduler likes to wake a thread where its
 * waker runs, which makes a pipeline take turns on one core while another idles.
 */
bool worker__start(pthread_t *thread, void *(*work)(void *), void *argument);
