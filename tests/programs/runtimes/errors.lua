-- SPDX-License-Identifier: GPL-2.0-or-later
-- Errors that leave C functions, so the interpreter is open several times when they are caught.
local ffi = require("ffi")
ffi.cdef "int getuid(void); int getgid(void);"
local function fail() error("caught") end
local function replace()
  pcall(table.sort, {2, 1}, fail)
  ffi.C.getgid()
  fail()
end
local worker = coroutine.wrap(function()
  while true do
    pcall(string.gsub, "a", ".", replace)
    ffi.C.getuid()
    coroutine.yield()
  end
end)
for _ = 1, 100 do worker() end
