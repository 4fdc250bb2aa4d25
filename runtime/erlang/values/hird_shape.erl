%% Wire shapes: the literal terms that stand for types at run time.
%%
%% A shape names an ADT and does not unfold it, so recursive types stay finite. This module is the
%% declaring module of the predeclared ADTs.
-module(hird_shape).

-export(['$type'/1, bind/2, display/1]).
-export_type([shape/0]).

-type shape() ::
    unit
    | int
    | float
    | string
    | {list, shape()}
    | {tuple, [shape()]}
    | {record, [{atom(), binary(), shape()}]}
    | {adt, module(), binary(), [shape()]}
    | {param, pos_integer()}.

-spec '$type'(binary()) -> [{atom(), binary(), [shape()]}].
'$type'(<<"Bool">>) -> [{true, <<"True">>, []}, {false, <<"False">>, []}];
'$type'(<<"Option">>) -> [{some, <<"Some">>, [{param, 1}]}, {none, <<"None">>, []}];
'$type'(<<"Next">>) -> [{continue, <<"Continue">>, [{param, 1}]}, {stop, <<"Stop">>, []}].

%% The shapes of a constructor's fields at the given type arguments.
-spec bind([shape()], [shape()]) -> [shape()].
bind(Shapes, []) -> Shapes;
bind(Shapes, Args) -> [substitute(Shape, Args) || Shape <- Shapes].

substitute({param, N}, Args) ->
    lists:nth(N, Args);
substitute({list, Element}, Args) ->
    {list, substitute(Element, Args)};
substitute({tuple, Elements}, Args) ->
    {tuple, bind(Elements, Args)};
substitute({record, Fields}, Args) ->
    {record, [{Label, Name, substitute(Shape, Args)} || {Label, Name, Shape} <- Fields]};
substitute({adt, Module, Name, Own}, Args) ->
    {adt, Module, Name, bind(Own, Args)};
substitute(Scalar, _) ->
    Scalar.

%% The type as Hirð writes it.
-spec display(shape()) -> binary().
display(Shape) ->
    iolist_to_binary(text(Shape, 8)).

%% Polymorphic recursion can double a type's text at each level, hence the depth.
text(_, 0) -> <<"…"/utf8>>;
text(unit, _) -> "()";
text(int, _) -> "Int";
text(float, _) -> "Float";
text(string, _) -> "String";
text({param, N}, _) -> [$t, integer_to_binary(N)];
text({list, Element}, Depth) -> ["List<", texts([Element], Depth), ">"];
text({tuple, Elements}, Depth) -> ["(", texts(Elements, Depth), ")"];
text({adt, _, Name, []}, _) -> Name;
text({adt, _, Name, Args}, Depth) -> [Name, "<", texts(Args, Depth), ">"];
text({record, []}, _) -> "{}";
text({record, Fields}, Depth) ->
    Texts = [[Name, ": ", text(Shape, Depth - 1)] || {_, Name, Shape} <- Fields],
    ["{ ", lists:join(", ", Texts), " }"].

texts(Shapes, Depth) ->
    lists:join(", ", [text(Shape, Depth - 1) || Shape <- Shapes]).
