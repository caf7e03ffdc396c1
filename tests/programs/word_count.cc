// SPDX-License-Identifier: GPL-2.0-or-later
/* Optimised C++ that is nearly all inlined templates: the commonest words of a file. */
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

int main(int argc, char **argv)
{
	std::unordered_map<std::string, int> counts;
	std::map<size_t, std::vector<std::string>> by_length;
	std::ifstream in(argv[argc - 1]);

	for (std::string word; in >> word;) {
		if (!counts[word]++)
			by_length[word.size()].push_back(word);
	}
	std::vector<std::pair<std::string, int>> sorted(counts.begin(), counts.end());
	std::sort(sorted.begin(), sorted.end(), [](const auto &a, const auto &b) {
		return a.second != b.second ? a.second > b.second : a.first < b.first;
	});
	for (const auto &entry : sorted)
		std::printf("%s %d %zu\n", entry.first.c_str(), entry.second,
			    by_length[entry.first.size()].size());
	return 0;
}
