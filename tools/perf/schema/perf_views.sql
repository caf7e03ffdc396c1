-- SPDX-License-Identifier: GPL-2.0-or-later
-- The views that perf's databases have. Their names and columns are perf's, and fixed.
-- The two large views look names up by subquery, so that a query pays only for those it uses.

CREATE VIEW machines_view AS
SELECT m.id, m.pid, m.root_dir,
       iif(m.id = 0, 'unknown', iif(m.pid = -1, 'host', 'guest')) AS host_or_guest
FROM machines m;

CREATE VIEW dsos_view AS
SELECT d.id, d.machine_id, m.host_or_guest, d.short_name, d.long_name, d.build_id
FROM dsos d LEFT JOIN machines_view m ON m.id = d.machine_id;

CREATE VIEW symbols_view AS
SELECT y.id, y.name, d.short_name AS dso, y.dso_id, y.sym_start, y.sym_end,
       CASE y.binding WHEN 0 THEN 'local' WHEN 1 THEN 'global' ELSE 'weak' END AS binding
FROM symbols y LEFT JOIN dsos d ON d.id = y.dso_id;

CREATE VIEW threads_view AS
SELECT t.id, t.machine_id, m.host_or_guest, t.process_id, t.pid, t.tid
FROM threads t LEFT JOIN machines_view m ON m.id = t.machine_id;

CREATE VIEW comm_threads_view AS
SELECT link.comm_id, c.comm AS command, link.thread_id, t.pid, t.tid
FROM comm_threads link
LEFT JOIN comms c ON c.id = link.comm_id
LEFT JOIN threads t ON t.id = link.thread_id;

CREATE VIEW call_paths_view AS
SELECT path.id, printf('%x', path.ip) AS ip, path.symbol_id,
       y.name AS symbol, y.dso_id, y.dso AS dso_short_name,
       path.parent_id, printf('%x', parent.ip) AS parent_ip, parent.symbol_id AS parent_symbol_id,
       py.name AS parent_symbol, py.dso_id AS parent_dso_id, py.dso AS parent_dso_short_name
FROM call_paths path
JOIN call_paths parent ON parent.id = path.parent_id
LEFT JOIN symbols_view y ON y.id = path.symbol_id
LEFT JOIN symbols_view py ON py.id = parent.symbol_id;

CREATE VIEW calls_view AS
SELECT c.id, c.thread_id,
       (SELECT t.pid FROM threads t WHERE t.id = c.thread_id) AS pid,
       (SELECT t.tid FROM threads t WHERE t.id = c.thread_id) AS tid,
       (SELECT n.comm FROM comms n WHERE n.id = c.comm_id) AS command,
       c.call_path_id, printf('%x', path.ip) AS ip, path.symbol_id,
       (SELECT y.name FROM symbols y WHERE y.id = path.symbol_id) AS symbol,
       c.call_time, c.return_time, c.return_time - c.call_time AS elapsed_time,
       c.branch_count, c.insn_count, c.cyc_count,
       iif(c.cyc_count, round(1.0 * c.insn_count / c.cyc_count, 2), 0.0) AS IPC,
       c.call_id, c.return_id,
       CASE c.flags WHEN 0 THEN '' WHEN 1 THEN 'no call' WHEN 2 THEN 'no return'
                    WHEN 3 THEN 'no call/return' WHEN 6 THEN 'jump'
                    -- perf has no bit 8
                    WHEN 8 THEN 'undecided' WHEN 9 THEN 'no call, undecided'
                    WHEN 10 THEN 'no return, undecided' WHEN 11 THEN 'no call/return, undecided'
                    WHEN 14 THEN 'jump, undecided' WHEN 15 THEN 'no call, jump, undecided'
                    ELSE c.flags END AS flags,
       c.parent_call_path_id, c.parent_id
FROM calls c JOIN call_paths path ON path.id = c.call_path_id;

CREATE VIEW samples_view AS
SELECT s.id, s.time, s.cpu,
       (SELECT t.pid FROM threads t WHERE t.id = s.thread_id) AS pid,
       (SELECT t.tid FROM threads t WHERE t.id = s.thread_id) AS tid,
       (SELECT n.comm FROM comms n WHERE n.id = s.comm_id) AS command,
       (SELECT e.name FROM selected_events e WHERE e.id = s.evsel_id) AS event,
       printf('%x', s.ip) AS ip_hex,
       (SELECT y.name FROM symbols y WHERE y.id = s.symbol_id) AS symbol,
       s.sym_offset,
       (SELECT d.short_name FROM dsos d WHERE d.id = s.dso_id) AS dso_short_name,
       printf('%x', s.to_ip) AS to_ip_hex,
       (SELECT y.name FROM symbols y WHERE y.id = s.to_symbol_id) AS to_symbol,
       s.to_sym_offset,
       (SELECT d.short_name FROM dsos d WHERE d.id = s.to_dso_id) AS to_dso_short_name,
       (SELECT b.name FROM branch_types b WHERE b.id = s.branch_type) AS branch_type_name,
       s.in_tx, s.insn_count, s.cyc_count,
       iif(s.cyc_count, round(1.0 * s.insn_count / s.cyc_count, 2), 0.0) AS IPC,
       s.flags
FROM samples s;

-- A synthesized event shares its id with its sample. CROSS JOIN reads the small table first.

CREATE VIEW ptwrite_view AS
SELECT e.id, s.time, s.cpu, printf('%x', e.payload) AS payload_hex,
       iif(e.exact_ip, 'True', 'False') AS exact_ip
FROM ptwrite e CROSS JOIN samples s ON s.id = e.id;

CREATE VIEW cbr_view AS
SELECT e.id, s.time, s.cpu, e.cbr, e.mhz, e.percent
FROM cbr e CROSS JOIN samples s ON s.id = e.id;

CREATE VIEW mwait_view AS
SELECT e.id, s.time, s.cpu,
       printf('%x', e.hints) AS hints_hex, printf('%x', e.extensions) AS extensions_hex
FROM mwait e CROSS JOIN samples s ON s.id = e.id;

CREATE VIEW pwre_view AS
SELECT e.id, s.time, s.cpu, e.cstate, e.subcstate, iif(e.hw, 'True', 'False') AS hw
FROM pwre e CROSS JOIN samples s ON s.id = e.id;

CREATE VIEW exstop_view AS
SELECT e.id, s.time, s.cpu, iif(e.exact_ip, 'True', 'False') AS exact_ip
FROM exstop e CROSS JOIN samples s ON s.id = e.id;

CREATE VIEW pwrx_view AS
SELECT e.id, s.time, s.cpu, e.deepest_cstate, e.last_cstate,
       CASE e.wake_reason WHEN 1 THEN 'Interrupt' WHEN 2 THEN 'Timer Deadline'
                          WHEN 4 THEN 'Monitored Address' WHEN 8 THEN 'HW'
                          ELSE e.wake_reason END AS wake_reason
FROM pwrx e CROSS JOIN samples s ON s.id = e.id;

-- The five kinds of power event in one list. The columns of the other kinds are ''.
CREATE VIEW power_events_view AS
SELECT s.id, s.time, s.cpu, e.name AS event,
       ifnull(cbr.cbr, '') AS cbr, ifnull(cbr.mhz, '') AS mhz, ifnull(cbr.percent, '') AS percent,
       iif(mwait.id, printf('%x', mwait.hints), '') AS hints_hex,
       iif(mwait.id, printf('%x', mwait.extensions), '') AS extensions_hex,
       ifnull(pwre.cstate, '') AS cstate, ifnull(pwre.subcstate, '') AS subcstate,
       ifnull(pwre.hw, '') AS hw,
       ifnull(exstop.exact_ip, '') AS exact_ip,
       ifnull(pwrx.deepest_cstate, '') AS deepest_cstate,
       ifnull(pwrx.last_cstate, '') AS last_cstate,
       ifnull((SELECT x.wake_reason FROM pwrx_view x WHERE x.id = s.id), '') AS wake_reason
FROM samples s
JOIN selected_events e ON e.id = s.evsel_id
LEFT JOIN cbr ON cbr.id = s.id
LEFT JOIN mwait ON mwait.id = s.id
LEFT JOIN pwre ON pwre.id = s.id
LEFT JOIN exstop ON exstop.id = s.id
LEFT JOIN pwrx ON pwrx.id = s.id
WHERE e.name IN ('cbr', 'mwait', 'pwre', 'exstop', 'pwrx');

CREATE VIEW context_switches_view AS
SELECT w.id, w.machine_id, w.time, w.cpu,
       old.pid AS pid_out, old.tid AS tid_out, old_name.comm AS comm_out,
       new.pid AS pid_in, new.tid AS tid_in, new_name.comm AS comm_in,
       CASE w.flags WHEN 0 THEN 'in' WHEN 1 THEN 'out' WHEN 3 THEN 'out preempt'
                    ELSE w.flags END AS flags
FROM context_switches w
JOIN threads old ON old.id = w.thread_out_id
JOIN comms old_name ON old_name.id = w.comm_out_id
JOIN threads new ON new.id = w.thread_in_id
JOIN comms new_name ON new_name.id = w.comm_in_id;
