%% The built-in handlers of Std.File. A path is a binary, which the system gets byte for byte.
-module(hird_std_file).

-export([read_file/1, write_file/1, list_files/1]).

-spec read_file(#{path := binary()}) -> binary().
read_file(#{path := Path}) ->
    %% The second field of a `file_info' is its type. A pipe or a device might never end.
    case element(3, done(file:read_file_info(Path, [raw]), Path)) of
        regular -> ok;
        directory -> fail({is_folder, Path});
        _ -> fail({file_failed, Path, <<"not a regular file">>})
    end,
    case unicode:characters_to_binary(done(file:read_file(Path), Path)) of
        Text when is_binary(Text) -> Text;
        _ -> fail({not_text, Path})
    end.

-spec write_file(#{path := binary(), text := binary()}) -> ok.
write_file(#{path := Path, text := Text}) ->
    Write = fun() -> file:write_file(Path, Text, [raw, sync]) end,
    case Write() of
        {error, enoent} -> done(filelib:ensure_dir(Path), Path), done(Write(), Path);
        Outcome -> done(Outcome, Path)
    end.

-spec list_files(#{path := binary()}) -> [binary()].
list_files(#{path := Path}) ->
    lists:sort([hird_sys:text(Name) || Name <- done(file:list_dir_all(Path), Path)]).

done(ok, _) -> ok;
done({ok, Value}, _) -> Value;
done({error, enoent}, Path) -> fail({not_found, Path});
done({error, Reason}, Path) when Reason =:= eacces; Reason =:= eperm -> fail({denied, Path});
done({error, eisdir}, Path) -> fail({is_folder, Path});
done({error, enotdir}, Path) -> fail({not_folder, Path});
done({error, Reason}, Path) ->
    fail({file_failed, Path, unicode:characters_to_binary(file:format_error(Reason))}).

-spec fail(tuple()) -> no_return().
fail(Error) ->
    throw({hird_exn, Error}).
