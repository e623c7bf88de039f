-- Run before a program, to make a Lua whose own APIs are wrong. FAULT names the bug.
local true_getinfo, true_traceback = debug.getinfo, debug.traceback

local function is_m0(frame)
  return frame and frame.func == m0
end

-- Each is given the true level, and returns what debug.getinfo says of it.
local getinfo_faults = {
  ["dropped-frame"] = function(level)
    for inner = 2, level + 1 do
      if is_m0(true_getinfo(inner)) then return (true_getinfo(level + 2)) end
    end
    return (true_getinfo(level + 1))
  end,
}
for name, change in pairs({
  ["shifted-line"] = function(frame) frame.currentline = frame.currentline + 1 end,
  ["lost-name"] = function(frame) frame.name = nil end,
  ["no-tail-call"] = function(frame) frame.istailcall = false end,
}) do
  getinfo_faults[name] = function(level)
    local frame = true_getinfo(level + 1)
    if is_m0(frame) then change(frame) end
    return frame
  end
end

-- Each is a pattern in the text of a traceback, and what replaces its first match.
local traceback_faults = {
  ["first-line"] = {"\n\t[^\n]*", ""},
  ["line-before-gap"] = {"\n\t[^\n]*(\n\t%.%.%.[\t\n])", "%1"},
  ["line-after-gap"] = {"(\n\t%.%.%.\t?[^\n/.]*)\n\t[^\n]*", "%1"},
  ["number-after-gap"] = {"(\n\t%.%.%.\t?[^\n/.]*\n\t[^\n]*%.lua:)", "%11"},
  ["no-gap"] = {"\n\t%.%.%.\t?[^\n/.]*\n", "\n"},
  ["last-line"] = {"\n\t[^\n]*$", ""},
  ["label"] = {"'m1'", "'m2'"},
  ["no-fault"] = {"^$", ""},
}

local fault = os.getenv("FAULT")
if getinfo_faults[fault] then
  function debug.getinfo(level) return (getinfo_faults[fault](level + 1)) end
elseif traceback_faults[fault] then
  -- Only for a traceback of another coroutine, where this function's frame is not in the way.
  local pattern, replacement = traceback_faults[fault][1], traceback_faults[fault][2]
  function debug.traceback(...) return (true_traceback(...):gsub(pattern, replacement, 1)) end
elseif fault == "right-count" then
  function debug.traceback()
    local text = true_traceback("", 2)
    return (text:gsub("skipping (%d+)", function(said) return "skipping " .. tonumber(said) + 1 end))
  end
elseif fault == "error-level" then
  local true_error = error
  function error(message, level) true_error(message, level + 2) end
end
