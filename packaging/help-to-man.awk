# SPDX-License-Identifier: GPL-2.0-or-later
# Turns a --help text into a man page. The text is made of paragraphs: "usage:" first, then
# prose, headings ("Options:"), and indented blocks. A block is a list of terms if a column
# of descriptions can be seen in it; otherwise, as under "Examples:", it is kept as it is.

function escape(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	return "\\&" text
}

function trim(text) {
	gsub(/^ +| +$/, "", text)
	return text
}

# A heading is printed only once there is something under it.
function emit(text) {
	if (section != printed_section)
		print ".SH \"" section "\""
	printed_section = section
	print text
}

# Where the descriptions start: the first column that follows a gap within a line.
function description_column(    i, column) {
	for (i = 1; i <= lines; i++)
		if (match(block[i], /[^ ]  +/) && (!column || RSTART + RLENGTH < column))
			column = RSTART + RLENGTH
	return column
}

function print_entry(line, column,    term) {
	# A term that runs into the column has its description after a gap, or on the next line.
	if (substr(line, column - 1, 1) != " ")
		column = match(line, /[^ ]  +/) ? RSTART + RLENGTH : length(line) + 1
	term = trim(substr(line, 1, column - 1))
	if (term != "")
		emit(".TP\n.B " escape(term))
	if (column <= length(line))
		emit(escape(trim(substr(line, column))))
}

function end_block(    i, column) {
	if (!lines)
		return
	column = section ~ /^(SYNOPSIS|EXAMPLES?)$/ ? 0 : description_column()
	if (column) {
		for (i = 1; i <= lines; i++)
			print_entry(block[i], column)
	} else {
		emit(".PP\n.nf")
		for (i = 1; i <= lines; i++)
			emit(escape(substr(block[i], 3)))
		emit(".fi")
	}
	lines = 0
}

BEGIN {
	print ".TH " toupper(name) " 1 \"\" \"" version "\" \"perf-db manual\""
	print ".nh\n.ad l"
	section = "NAME"
	emit(name " \\- " escape(summary))
	section = "SYNOPSIS"
}

section == "SYNOPSIS" && NF {
	block[++lines] = "  " substr($0, length("usage: ") + 1)
	next
}

/^ / {
	if (section == "DESCRIPTION" && $1 ~ /^-/)
		section = "OPTIONS"
	block[++lines] = $0
	in_paragraph = 0
	next
}

{ end_block() }

!NF {
	if (section == "SYNOPSIS")
		section = "DESCRIPTION"
	in_paragraph = 0
	next
}

/^[A-Za-z]+( [a-z]+)?:$/ {
	section = toupper(substr($0, 1, length($0) - 1))
	next
}

{
	if (!in_paragraph)
		emit(".PP")
	in_paragraph = 1
	emit(escape($0))
}

END {
	end_block()
	section = "SEE ALSO"
	count = split(related, pages, " ")
	for (i = 1; i <= count; i++)
		emit(".BR " pages[i] " (1)" (i < count ? "," : ""))
}
