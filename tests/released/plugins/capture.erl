%% A user's capture.
-module(capture).
-export([framecheck_capture/2]).

framecheck_capture(Skip, Count) ->
    {_, [_ | Stack]} = process_info(self(), current_stacktrace),
    Rest = lists:nthtail(min(Skip, length(Stack)), Stack),
    if Count =:= all -> Rest; true -> lists:sublist(Rest, Count) end.
