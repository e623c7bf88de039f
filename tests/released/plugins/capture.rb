# A user's capture, which loses the frame of group_by.
def framecheck_capture(skip, count)
  frames = caller_locations(1).reject { |frame| frame.base_label == "group_by" }
  frames[skip, count || frames.size]
end
