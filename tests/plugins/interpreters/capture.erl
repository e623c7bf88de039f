%% A user's own capture. FAULT names the bug to plant in it.
-module(capture).
-export([framecheck_capture/2]).

framecheck_capture(Skip, Count) ->
    {_, [_ | Stack]} = process_info(self(), current_stacktrace),
    Planted = os:getenv("FAULT") =:= "missing-frame",
    Frames = [Frame || Frame <- Stack, not (Planted andalso element(1, Frame) =:= lists)],
    Rest = lists:nthtail(min(Skip, length(Frames)), Frames),
    if Count =:= all -> Rest; true -> lists:sublist(Rest, Count) end.
