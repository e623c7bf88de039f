# A user's own capture. FAULT names the bug to plant in it.
defmodule Capture do
  def framecheck_capture(skip, count) do
    fault = System.get_env("FAULT")
    {_, [_own | stack]} = :erlang.process_info(self(), :current_stacktrace)
    skip = if fault == "wrong-skip" and skip > 0, do: skip + 1, else: skip
    rest = stack |> Enum.flat_map(&plant(fault, &1)) |> Enum.drop(skip)
    if count == :all, do: rest, else: Enum.take(rest, count)
  end

  defp plant("dropped-frame", {_, :m0, _, _}), do: []

  defp plant("shifted-line", {module, :m0, arity, place}),
    do: [{module, :m0, arity, Keyword.update!(place, :line, &(&1 + 1))}]

  defp plant(_, frame), do: [frame]
end
