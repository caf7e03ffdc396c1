# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Bash completion for perf-db. The program lists the candidates: see cmd/complete.h.

_perf_db_scripts() {
	local home script

	home=$(dirname "$(readlink -f "$(type -P "$1")")")
	for script in "$home"/scripts/python/*-*.py; do
		[[ -f $script ]] && echo "${script##*/}"
	done
	compgen -f -- "$2"
}

_perf_db_candidates() {
	local program=$1 word=$2 line

	"$program" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" | while read -r line; do
		case $line in
		'<programs>') compgen -c -- "$word" ;;
		'<scripts>') _perf_db_scripts "$program" "$word" ;;
		*) printf '%s\n' "$line" ;;
		esac
	done
}

# With no candidates, bash completes the names of files.
_perf_db() {
	local candidate

	COMPREPLY=()
	while read -r candidate; do
		[[ $candidate == "$2"* ]] && COMPREPLY+=("$candidate")
	done < <(_perf_db_candidates "$@" 2>/dev/null)
	return 0
}

complete -o default -o bashdefault -F _perf_db perf-db
