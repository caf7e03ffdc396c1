-- SPDX-License-Identifier: GPL-2.0-or-later
-- Coroutines and errors, with loops that are hot enough to be compiled.
local function worker()
  for round = 1, 20 do
    local sum = 0
    for i = 1, 300 do sum = sum + i % round end
    pcall(error, "caught")
    coroutine.yield(sum)
  end
end
local first, second = coroutine.wrap(worker), coroutine.wrap(worker)
for _ = 1, 20 do
  first()
  second()
end
os.time()
