"""Makes a fused call cheap when it repeats an earlier one.

A call that comes to one pipeline of its arguments leaves a script of its operations. A later call
with such arguments still runs the function, but only checks each operation against the script, and
its stand-ins get no values. If it does anything else, the operations so far are recorded after all.
"""
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._chain import BITS, KEPT, Chain, Spec
from ._cutting import cut
from ._library import Array, Library
from ._recording import Value
from ._stand_in import Call, Recorder, StandIn, set_number, set_value

_CONSTANTS = frozenset({int, float, bool, str, type, type(None), type(...)})


class Script(NamedTuple):
    moves: list[tuple[Any, ...]]  # What `perform` was given, with numbers for stand-ins.
    results: list[tuple[Spec, int]]  # Of each move, and the argument that it is computed from.
    chain: Chain
    operands: list[int]  # Among the array arguments.


Scripts = dict[tuple[object, ...], Script | None]  # None for a call that leaves no script.


class _Unscripted(Exception):
    pass


def _is_torch_size(kind: type) -> bool:
    return kind.__name__ == "Size" and kind.__module__ == "torch"


def _encoded(recorder: Recorder, items: Any) -> list[Any]:
    """With types, since 1, 1.0 and True are equal and need not do the same."""
    codes: list[Any] = []
    for x in items:
        kind = type(x)
        if kind is StandIn and x._recorder is recorder and x._number is not None:
            x = x._number
        elif kind is tuple or kind is list or _is_torch_size(kind):
            x = _encoded(recorder, x)
        elif kind is slice:
            x = _encoded(recorder, (x.start, x.stop, x.step))
        elif kind not in _CONSTANTS and kind.__name__ != "dtype":
            raise _Unscripted
        codes.append((kind, x))
    return codes


def _decoded(codes: list[Any], stand_ins: list[StandIn]) -> list[Any]:
    def decode(kind: type, x: Any) -> Any:
        if kind is slice:
            return slice(*_decoded(x, stand_ins))
        if issubclass(kind, (tuple, list)):
            return kind(_decoded(x, stand_ins))
        return stand_ins[x] if kind is StandIn else x

    return [decode(*code) for code in codes]


def _move(recorder: Recorder, action: Call, what: Any, args: Any, kwargs: Any) -> Any:
    try:
        return action, what, _encoded(recorder, args), kwargs and _encoded(recorder, kwargs.items())
    except _Unscripted:
        return None


class _Scripted(Recorder):
    """The array arguments have the first numbers, and the results of the moves have the rest."""

    def __init__(self, scripts: Scripts, key: tuple[object, ...], library: Library,
                 arrays: list[Array]):
        Recorder.__init__(self)
        self._scripts, self._key, self._library, self._arrays = scripts, key, library, arrays
        self._versions = list(map(library.version, arrays))
        self._context = self._contexts[library] = library.context(arrays[0])
        self._values: list[Value] = []

    def stand_in(self, x: Any) -> Any:
        number = len(self._values)
        if number == len(self._arrays) or x is not self._arrays[number]:
            return super().stand_in(x)
        self._values.append(Value(self._library, x))
        return StandIn(self, self._values[-1], number)

    def _arguments_are_unchanged(self) -> bool:
        return list(map(self._library.version, self._arrays)) == self._versions


class _Learner(_Scripted):
    _moves: list[Any] | None = None  # None once the call has done what no script can.
    _inside = False
    _runs: tuple[tuple[Chain, Sequence[Array], Array], ...] = ()

    def __init__(self, *arguments: Any):
        super().__init__(*arguments)
        self._moves = []
        self._results: list[tuple[Spec, int]] = []

    def perform(self, action: Call, what: Any, args: Any, kwargs: Any) -> Any:
        if self._inside or self._moves is None:
            return action(what, args, kwargs)
        move = _move(self, action, what, args, kwargs)
        self._inside = move is not None
        try:
            result = action(what, args, kwargs)
        finally:
            self._inside = False
        if type(result) is StandIn and self._moves is not None and result._number is None:
            set_number(result, len(self._arrays) + len(self._moves))
            self._moves.append(move)
            self._results.append((result._value.spec(), id(result._value.first())))
        return result

    def put_off(self, *arguments: Any, **named: Any) -> StandIn:
        if not self._inside:
            self._moves = None
        return super().put_off(*arguments, **named)

    def forward(self, *arguments: Any, **named: Any) -> Any:
        self._moves = None
        return super().forward(*arguments, **named)

    def compute(self, x: StandIn) -> Array:
        if x._value.link is not None:
            self._moves = None
        return super().compute(x)

    def run(self, library: Library, chain: Chain, operands: Sequence[Array]) -> Array:
        result = super().run(library, chain, operands)
        self._runs += ((chain, operands, result),)
        return result

    def finish(self, recorded: Any) -> Any:
        moves, numbers = self._moves, {id(x): i for i, x in enumerate(self._arrays)}
        simple = (moves and None not in moves and not self.changed and type(recorded) is StandIn
                  and recorded._number == len(self._arrays) + len(moves) - 1
                  and list(map(id, self._others())) == [id(recorded)]
                  and self._arguments_are_unchanged())
        result = super().finish(recorded)
        runs, self._runs = self._runs, ()
        self._scripts[self._key] = None
        if simple and moves and len(runs) == 1 and runs[0][2] is result:
            chain, operands, _ = runs[0]
            (part, _, obstacle), *others = cut(chain)
            if not obstacle and not others:
                self._scripts[self._key] = Script(
                    moves, [(spec, numbers[first]) for spec, first in self._results], part,
                    [numbers[id(x)] for x in operands])
        return result


class _Follower(_Scripted):
    _following = True
    _catching_up = False

    def __init__(self, script: Script, *arguments: Any):
        _Scripted.__init__(self, *arguments)
        self._script = script
        self._made: list[weakref.ref[StandIn]] = []

    def perform(self, action: Call, what: Any, args: Any, kwargs: Any) -> Any:
        done, moves = len(self._made), self._script.moves
        if (self._following and self.open and done < len(moves)
                and _move(self, action, what, args, kwargs) == moves[done]
                and self._library.context(self._arrays[0]) == self._context):
            result = StandIn(self, None, len(self._arrays) + done)
            self._made.append(weakref.ref(result))
            return result
        return action(what, args, kwargs)

    def _foreseen(self, x: StandIn) -> tuple[Spec, int] | None:
        if self._following and x._number is not None and x._number >= len(self._arrays):
            return self._script.results[x._number - len(self._arrays)]
        return None

    def spec(self, x: StandIn) -> Spec:
        return known[0] if (known := self._foreseen(x)) else super().spec(x)

    def first(self, x: StandIn) -> Value:
        return self._values[known[1]] if (known := self._foreseen(x)) else super().first(x)

    def catch_up(self) -> None:
        """Records the moves as they would have been recorded at their time."""
        if not self._following:
            return
        self._following = False
        self._scripts.pop(self._key, None)
        versions = dict(zip(map(id, self._arrays), self._versions))
        stand_ins = [StandIn(self, value) for value in self._values]
        was_open, self.open, self._catching_up = self.open, True, True
        try:
            for (action, what, args, kwargs), made in zip(self._script.moves, self._made):
                result = action(what, _decoded(args, stand_ins),
                                dict(_decoded(kwargs, stand_ins)))
                stand_ins.append(result)
                if (alive := made()) is not None:
                    self.replace(alive, result)
        finally:
            self.open, self._catching_up = was_open, False
        for each in stand_ins:
            link = each._value.link
            while link is not None:
                link.versions = [(x, versions[id(x)]) for x, _ in link.versions]
                link = link.parent.link

    def _has_left_context(self, library: Library, like: Array) -> bool:
        return not self._catching_up and super()._has_left_context(library, like)

    def put_off(self, *arguments: Any, **named: Any) -> StandIn:
        self.catch_up()
        return super().put_off(*arguments, **named)

    def _others(self) -> list[StandIn]:
        self.catch_up()
        return super()._others()

    def finish(self, recorded: Any) -> Any:
        moves, _, chain, operands = self._script
        library, made = self._library, self._made
        if not (self._following and len(made) == len(moves) and recorded is not None
                and made[-1]() is recorded and all([each() is None for each in made[:-1]])
                and self._arguments_are_unchanged()):
            return super().finish(recorded)
        self._following = False
        x, *arrays = [self._arrays[i] for i in operands]
        result = library.under(self._context, library.launch, chain, x, arrays)
        set_value(recorded, Value(library, result))
        return result


def recorder_for(scripts: Scripts, library: Library, arrays: list[Array]) -> Recorder:
    """`arrays` are the array arguments, all of that library, in the order of their stand-ins."""
    key = library, *map(library.signature, arrays)
    if script := scripts.get(key):
        return _Follower(script, scripts, key, library, arrays)
    if None in key or key in scripts:
        return Recorder()
    if len(scripts) >= KEPT:
        scripts.clear()
    # What integers become depends on a default, and one array in two places hides which is read.
    if len(set(map(id, arrays))) < len(arrays) or any(
            library.spec(x).dtype not in BITS for x in arrays):
        return Recorder()
    return _Learner(scripts, key, library, arrays)
