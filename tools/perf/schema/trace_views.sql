-- SPDX-License-Identifier: GPL-2.0-or-later
-- The views that perf-db adds. Each has a unique id, by which perf's viewer pages through it.

CREATE VIEW functions_view AS
SELECT f.id, y.name, y.dso, f.file, f.line, f.calls,
       f.self_branches, f.self_insns, f.self_time, f.self_period,
       f.total_branches, f.total_insns, f.total_time, f.total_period
FROM functions f LEFT JOIN symbols_view y ON y.id = f.id;

CREATE VIEW call_edges_view AS
SELECT e.id, caller.name AS caller, callee.name AS callee, e.calls,
       e.total_branches, e.total_insns, e.total_time, e.total_period,
       e.caller_id, caller.dso AS caller_dso, e.callee_id, callee.dso AS callee_dso
FROM call_edges e
LEFT JOIN symbols_view caller ON caller.id = e.caller_id
LEFT JOIN symbols_view callee ON callee.id = e.callee_id;

CREATE VIEW event_totals_view AS
SELECT min(t.id) AS id, e.name AS event, y.name, y.dso, sum(t.samples) AS samples,
       sum(t.period) AS self_period, p.symbol_id, t.evsel_id
FROM event_totals t
JOIN selected_events e ON e.id = t.evsel_id
JOIN call_paths p ON p.id = t.call_path_id
LEFT JOIN symbols_view y ON y.id = p.symbol_id
GROUP BY t.evsel_id, p.symbol_id;

CREATE VIEW lines_view AS
SELECT min(l.id) AS id, l.file, l.line, coalesce(i.name, y.name) AS function, y.dso,
       sum(l.executions) AS executions, sum(l.insns) AS insns, sum(l.period) AS period
FROM lines l
LEFT JOIN inlines i ON i.id = l.inline_id
LEFT JOIN symbols_view y ON y.id = l.symbol_id
GROUP BY l.file, l.line, coalesce(i.name, y.name), y.dso;

CREATE VIEW inlined_view AS
SELECT i.id, i.name, coalesce(parent.name, y.name) AS inlined_into, i.file, i.line,
       i.self_insns, i.total_insns, i.self_period, i.total_period,
       y.name AS function, y.dso, i.parent_id, i.symbol_id
FROM inlines i
LEFT JOIN inlines parent ON parent.id = i.parent_id
LEFT JOIN symbols_view y ON y.id = i.symbol_id;

CREATE VIEW blocks_view AS
SELECT b.id, y.name AS symbol, y.dso, b.address, l.file, l.line, b.insns, b.executions, b.taken,
       b.period, b.code, l.symbol_id, l.inline_id
FROM blocks b
JOIN lines l ON l.id = b.line_id
LEFT JOIN symbols_view y ON y.id = l.symbol_id;

CREATE VIEW folded_names_view AS
SELECT n.id, n.name, y.name AS folded_into, y.dso, n.symbol_id
FROM folded_names n LEFT JOIN symbols_view y ON y.id = n.symbol_id;

CREATE VIEW loops_view AS
SELECT l.id, y.name AS symbol, l.sym_offset, y.dso, l.file, l.line, l.iterations, l.symbol_id
FROM loops l LEFT JOIN symbols_view y ON y.id = l.symbol_id;

-- The bits are PERF_TXN_*, and the abort code is the upper half of the word.
CREATE VIEW transactions_view AS
SELECT x.id, y.name AS symbol, x.weight,
       x.flags & 1 AS elision,
       x.flags >> 1 & 1 AS transaction_,
       x.flags >> 2 & 1 AS sync,
       x.flags >> 3 & 1 AS async,
       x.flags >> 4 & 1 AS retry,
       x.flags >> 5 & 1 AS conflict,
       x.flags >> 6 & 1 AS capacity_write,
       x.flags >> 7 & 1 AS capacity_read,
       x.flags >> 32 & 0xffffffff AS abort_code,
       rtrim(iif(x.flags & 1, 'elision ', '') || iif(x.flags & 2, 'transaction ', '') ||
             iif(x.flags & 4, 'sync ', '') || iif(x.flags & 8, 'async ', '') ||
             iif(x.flags & 16, 'retry ', '') || iif(x.flags & 32, 'conflict ', '') ||
             iif(x.flags & 64, 'capacity_write ', '') ||
             iif(x.flags & 128, 'capacity_read ', '')) AS flags,
       s.time, t.tid, y.dso, s.symbol_id, s.sym_offset
FROM transactions x
LEFT JOIN samples s ON s.id = x.id
LEFT JOIN threads t ON t.id = s.thread_id
LEFT JOIN symbols_view y ON y.id = s.symbol_id;

CREATE VIEW branch_stacks AS
SELECT b.id, b.sample_id, b.position,
       b.from_ip, b.from_symbol_id,
       (SELECT y.name FROM symbols y WHERE y.id = b.from_symbol_id) AS from_symbol,
       b.from_sym_offset,
       b.to_ip, b.to_symbol_id,
       (SELECT y.name FROM symbols y WHERE y.id = b.to_symbol_id) AS to_symbol,
       b.to_sym_offset,
       b.flags, b.cycles
FROM branch_entries b;

-- The types are PERF_BR_*, named as in perf's reports.
CREATE VIEW branch_stacks_view AS
SELECT b.id, b.sample_id, b.position,
       printf('%x', b.from_ip) AS from_ip_hex, b.from_symbol, b.from_sym_offset,
       (SELECT y.dso FROM symbols_view y WHERE y.id = b.from_symbol_id) AS from_dso,
       printf('%x', b.to_ip) AS to_ip_hex, b.to_symbol, b.to_sym_offset,
       (SELECT y.dso FROM symbols_view y WHERE y.id = b.to_symbol_id) AS to_dso,
       b.flags & 1 AS mispredicted,
       b.flags >> 1 & 1 AS predicted,
       b.flags >> 2 & 1 AS in_tx,
       b.flags >> 3 & 1 AS aborted,
       CASE b.flags >> 4
           WHEN 0 THEN '' WHEN 1 THEN 'COND' WHEN 2 THEN 'UNCOND' WHEN 3 THEN 'IND'
           WHEN 4 THEN 'CALL' WHEN 5 THEN 'IND_CALL' WHEN 6 THEN 'RET' WHEN 7 THEN 'SYSCALL'
           WHEN 8 THEN 'SYSRET' WHEN 9 THEN 'COND_CALL' WHEN 10 THEN 'COND_RET'
           WHEN 11 THEN 'ERET' WHEN 12 THEN 'IRQ' WHEN 13 THEN 'SERROR' WHEN 14 THEN 'NO_TX'
           ELSE b.flags >> 4 END AS type,
       b.cycles
FROM branch_stacks b;

CREATE VIEW markers_view AS
SELECT m.id, m.time, t.pid, t.tid, m.text, m.counter, m.value, m.delta, m.sample_id
FROM markers m LEFT JOIN threads t ON t.id = m.thread_id;

CREATE VIEW syscalls_view AS
SELECT s.id, s.time, t.pid, t.tid, s.duration, s.number, s.name,
       s.arg0, s.arg1, s.arg2, s.arg3, s.arg4, s.arg5, s.path, s.path2, s.result, s.error,
       y.name AS symbol, y.dso, s.call_path_id, s.call_id, s.sample_id, s.thread_id
FROM syscalls s
LEFT JOIN threads t ON t.id = s.thread_id
LEFT JOIN call_paths p ON p.id = s.call_path_id AND p.id > 0
LEFT JOIN symbols_view y ON y.id = p.symbol_id;

CREATE VIEW captures_view AS
SELECT c.id, c.call_id, t.pid, t.tid, c.time, y.name AS symbol, y.dso, c.name, c.value, c.type
FROM captures c
LEFT JOIN threads t ON t.id = c.thread_id
LEFT JOIN symbols_view y ON y.id = c.symbol_id;

CREATE VIEW crash_view AS
SELECT c.id, c.signal, c.fault_address, c.thread_id, t.pid, t.tid, c.ip,
       y.name AS symbol, y.dso, c.file, c.line,
       iif(c.fault_address IS NULL, NULL, printf('%x', c.fault_address)) AS fault_address_hex,
       printf('%x', c.ip) AS ip_hex
FROM crashes c
LEFT JOIN threads t ON t.id = c.thread_id
LEFT JOIN symbols_view y ON y.id = c.symbol_id;

CREATE VIEW trace_errors_view AS
SELECT e.id, e.time, e.cpu, t.pid, t.tid, e.sample_id, printf('%x', e.address) AS address_hex,
       e.kind, e.message
FROM trace_errors e LEFT JOIN threads t ON t.id = e.thread_id;

CREATE VIEW mmaps_view AS
SELECT m.id, m.time, m.pid, printf('%x', m.start) AS start_hex, printf('%x', m."end") AS end_hex,
       printf('%x', m."offset") AS offset_hex,
       iif(m.prot & 1, 'r', '-') || iif(m.prot & 2, 'w', '-') || iif(m.prot & 4, 'x', '-') AS prot,
       d.short_name AS dso, d.long_name AS path, d.build_id
FROM mmaps m LEFT JOIN dsos d ON d.id = m.dso_id;
