-- A user's own capture. FAULT names the bug to plant in it.
local fault = os.getenv("FAULT")

function framecheck_capture(skip, count)
  local frames = {}
  for level = skip + 2, 2147483647 do
    local frame = #frames ~= count and debug.getinfo(level, "Sln")
    if not frame then return frames end
    if fault ~= "missing-frame" or frame.name ~= "sort" then frames[#frames + 1] = frame end
  end
end
