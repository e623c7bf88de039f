# Preloaded by a wrapper, to make a Ruby whose own APIs are wrong. FAULT names the bug.
module Kernel
  alias true_locations caller_locations

  Moved = Struct.new(:path, :lineno, :label) do
    def to_s
      "#{path}:#{lineno}:in '#{label}'"
    end
  end

  # These bugs are alike in every window, so only what the generator knows can show them.
  def caller_locations(start = 1, length = nil)
    frames = true_locations(1)
    generated = frames.index { |frame| frame.base_label == "m0" }
    frame = frames[generated] if generated
    case generated && ENV["FAULT"]
    when "missing-frame" then frames.delete_at(generated)
    when "duplicate-frame" then frames.insert(generated, frame)
    when "wrong-location" then frames[generated] = Moved.new(frame.path, 999, frame.label)
    end
    frames[start, length || frames.size]
  end
end

class Exception
  alias true_backtrace backtrace

  def backtrace
    frames = true_backtrace
    frames && ENV["FAULT"] == "disagreement" ? frames.grep_v(/each/) : frames
  end
end
