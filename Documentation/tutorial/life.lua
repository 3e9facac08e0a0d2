-- SPDX-License-Identifier: GPL-2.0
-- The Game of Life on a board without edges: a table has a key for each living cell.

local ROW = 1 << 32
local AROUND = { -ROW - 1, -ROW, -ROW + 1, -1, 1, ROW - 1, ROW, ROW + 1 }

local function step(living)
	local neighbours, born = {}, {}
	for cell in pairs(living) do
		for i = 1, 8 do
			local near = cell + AROUND[i]
			neighbours[near] = (neighbours[near] or 0) + 1
		end
	end
	for cell, count in pairs(neighbours) do
		if count == 3 or count == 2 and living[cell] then
			born[cell] = true
		end
	end
	return born
end

local living = {}
for _, cell in ipairs({ 1, 2, ROW, ROW + 1, 2 * ROW + 1 }) do
	living[1000 * ROW + 1000 + cell] = true
end
for _ = 1, 200 do
	living = step(living)
end

local cells = 0
for _ in pairs(living) do
	cells = cells + 1
end
print(cells .. " cells live")
