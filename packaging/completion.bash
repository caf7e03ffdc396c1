# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Bash completion for perf-db. Commands, reports and options are read from --help.

# Of a help text, the first word of each line that is indented by two, up to the examples.
_perf_db_terms() {
	sed -n '/^Examples:/q; s/^  \([a-z][a-z-]*\) .*/\1/p'
}

_perf_db_options() {
	sed '/^Examples:/q' | grep -E '^ {2,6}-' | sed -E 's/^ +//; s/  .*//' |
		grep -oE -- '(^| )--?[A-Za-z][a-z-]*'
	echo --help
}

# The values of an option, if it has a fixed set of them.
_perf_db_values() {
	case $1 in
	--format) printf '%s\n' table csv json ;;
	--engine) printf '%s\n' auto hardware software ;;
	--columns) printf '%s\n' all branches ;;
	--by) printf '%s\n' insns branches time period ;;
	--sort) printf '%s\n' self total calls ;;
	-e | --event) printf '%s\n' intel_pt//u intel_bts//u cpu-clock ;;
	esac
}

_perf_db_scripts() {
	local home script

	home=$(dirname "$(readlink -f "$(type -P "$1")")")
	for script in "$home"/scripts/python/*-*.py; do
		[[ -f $script ]] && echo "${script##*/}"
	done
	compgen -f -- "$2"
}

_perf_db_candidates() {
	local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]}
	local before=" ${COMP_WORDS[*]:0:COMP_CWORD} " terms term

	if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
		"$program" --help | _perf_db_terms
	elif [[ $previous == -- && $command =~ ^(run|record)$ ]]; then
		compgen -c -- "$word"
	elif [[ $before == *" -- "* ]]; then
		return
	elif [[ $word == -* ]]; then
		"$program" "$command" --help | _perf_db_options
	elif [[ $command == script && $previous =~ ^(-s|--script)$ ]]; then
		_perf_db_scripts "$program" "$word"
	elif [[ $previous == -* ]]; then
		_perf_db_values "$previous"
	elif [[ $command == profile ]]; then
		((COMP_CWORD == 2)) && printf '%s\n' start read reset stop
	elif [[ $command == report ]]; then
		terms=$("$program" "$command" --help | _perf_db_terms)
		for term in $terms; do
			[[ $before == *" $term "* ]] && return
		done
		echo "$terms"
	fi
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
