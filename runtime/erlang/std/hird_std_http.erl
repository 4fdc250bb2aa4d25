%% The pure primitive of Std.Http. Its tools are served in Python.
-module(hird_std_http).

-export([escape/1]).

%% As they are, these two would lead out of their place in a path.
-spec escape(binary()) -> binary().
escape(Dots) when Dots =:= <<".">>; Dots =:= <<"..">> ->
    binary:copy(<<"%2E">>, byte_size(Dots));
escape(Text) ->
    uri_string:quote(Text).
