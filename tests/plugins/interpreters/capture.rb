# A user's own capture. FAULT names the bug to plant in it.
def framecheck_capture(skip, count)
  frames = caller_locations(1)
  case ENV["FAULT"]
  when "missing-frame" then frames.reject! { |frame| frame.base_label == "group_by" }
  when "wrong-start" then skip -= 1 if skip > 1
  when "wrong-location" then frames.map! { |frame| frame.to_s.sub(/:\d+(?=:in .*each)/, ":999") }
  when "crash" then Process.kill(:KILL, Process.pid) if skip == 2 && count == 1
  when "hang" then sleep if skip == 3 && count == 1
  when "raises" then raise "no luck" if skip == 1
  end
  frames[skip, count || frames.size]
end
