# SPDX-License-Identifier: GPL-2.0-or-later
"""perf-db's figures, each beside its peer's from the same run."""
