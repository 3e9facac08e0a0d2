-- SPDX-License-Identifier: GPL-2.0
-- Ordinary work for the interpreter: calls, strings, tables, sorting and garbage.
-- The argument, 1 by default, is the number of rounds.

local function fibonacci(n)
	return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2)
end

local function count_words(words)
	local counts, state = {}, 1
	for _ = 1, words do
		state = (state * 1103515245 + 12345) % 2147483648
		local word = "w" .. state // 256 % 5000
		counts[word] = (counts[word] or 0) + 1
	end
	return counts
end

local function ranked(counts)
	local rows = {}
	for word, count in pairs(counts) do
		rows[#rows + 1] = { word = word, count = count }
	end
	table.sort(rows, function(a, b)
		return a.count > b.count or a.count == b.count and a.word < b.word
	end)
	return rows
end

for _ = 1, tonumber(arg[1] or 1) do
	print(fibonacci(23), ranked(count_words(20000))[1].word)
end
