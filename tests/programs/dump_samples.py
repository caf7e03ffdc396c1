# SPDX-License-Identifier: GPL-2.0-or-later
"""A perf script: prints each sample as a line of JSON, with the raw bytes of a synth event."""
import json

perf_db_export_mode = True
events, tids, samples = {}, {}, []


def evsel_table(row_id, name, *_):
    events[row_id] = name


def thread_table(row_id, machine_id, process_id, pid, tid, *_):
    tids[row_id] = tid


def sample_table(*row):
    samples.append({"event": events[row[1]], "tid": tids[row[3]], "ip": row[8], "time": row[9],
                    "cpu": row[10], "to_ip": row[14], "period": row[15], "branch_type": row[19],
                    "in_tx": row[20], "insn_count": row[22], "cyc_count": row[23]})


def synth_data(sample_id, config, raw, *_):
    samples[-1].update(config=config, raw=bytes(raw).hex())


def trace_end():
    for sample in samples:
        print(json.dumps(sample))
