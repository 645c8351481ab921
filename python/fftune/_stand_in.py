"""What a fused function is given in place of each array.

A stand-in puts off the operations that can join a chain. For any other, it computes its array and
hands that to the library. So the function runs afresh in every call, with its own control flow.
"""
import builtins
import copy
import functools
import operator
import sys
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from . import _dispatch, _operations
from ._chain import Build, Chain, Spec
from ._library import SPELLINGS, Array, Library
from ._operations import CannotFuse
from ._recording import Value

Call = Callable[..., Any]
_MOST_LINKS = 64  # Twice what a pipeline holds. A loop could otherwise keep any number of factors.


def library_of(x: Any) -> Library | None:
    """If x is an array. Subclasses of NumPy's, such as masked arrays, have other operators."""
    executor: Any = _dispatch.executors.get(type(x)) or (
        hasattr(x, "shape") and _dispatch.executor_of(x))
    is_array = executor and (executor.priority == Library.priority or type(x) is np.ndarray)
    return executor if is_array else None


def mapped(function: Call, x: Any) -> Any:
    """Applies the function to whatever lies in tuples, lists and dicts, which stay if it does."""
    if issubclass(type(x), (tuple, list)) or type(x) is dict:
        before = list(x.values()) if isinstance(x, dict) else x
        items = [mapped(function, item) for item in before]
        if all(map(operator.is_, items, before)):
            return x
        if isinstance(x, dict):
            return dict(zip(x, items))
        return getattr(x, "_make", type(x))(items)
    return function(x)


def array_of(x: Any) -> Any:
    return x._recorder.compute(x) if type(x) is StandIn else x


class Recorder:
    """One call of a fused function."""

    def __init__(self) -> None:
        self.open = True
        self.changed = False  # Whether an array of the caller's may have been written to.
        self.exposed = False  # Whether other code has one, and so could write to it unseen.
        self._waiting: list[weakref.ref[StandIn]] = []
        self._contexts: dict[Library, object] = {}

    def note(self, what: str, why: str) -> None:
        """Something was not fused."""

    def catch_up(self) -> None:
        """Gives every stand-in its value."""

    def spec(self, x: "StandIn") -> Spec:
        return x._value.spec()

    def first(self, x: "StandIn") -> Value:
        """The array that x is computed from."""
        return x._value.root()

    def run(self, library: Library, chain: Chain, operands: Sequence[Array]) -> Array:
        return library.run(chain, operands)

    def perform(self, action: Call, what: Any, args: Any, kwargs: Any) -> Any:
        """Most operations that can be put off come through here."""
        return action(what, args, kwargs)

    def stand_in(self, x: Any) -> Any:
        library = library_of(x)
        if library is None or not self.open:
            return x
        if library not in self._contexts:
            self._contexts[library] = library.context(x)
        return StandIn(self, Value(library, x))

    def put_off(self, x: "StandIn", build: Build, arguments: tuple[Any, ...],
                arrays: Sequence[Any] = (), call: Call | None = None) -> "StandIn":
        value = x._value
        if not self.open or self.exposed:
            raise CannotFuse("an array's memory has been handed to other code")
        like, depth = value.origin()
        if depth >= _MOST_LINKS:
            like = self.compute(x)
        if self._has_left_context(value.library, like):
            raise CannotFuse("the function has changed the stream, or turned gradients on or off")
        held = [self._held(value.library, array, like) for array in arrays] if arrays else ()
        result = StandIn(self, value.then(build, arguments, held, call))
        self._waiting.append(weakref.ref(result))
        return result

    def _has_left_context(self, library: Library, like: Array) -> bool:
        return library.context(like) != self._contexts[library]

    def replace(self, x: "StandIn", by: "StandIn") -> None:
        """An operation in place on x has been put off."""
        set_value(x, by._value)
        self._waiting.append(weakref.ref(x))

    def is_steady(self, x: Any) -> bool:
        """Whether this would learn of a write to the array in time."""
        return type(x) is StandIn and x._recorder is self

    def _held(self, library: Library, x: Any, like: Array) -> Array:
        """An array that will not change before the chain runs."""
        array = library.accept(array_of(x), like)
        if library.immutable or self.is_steady(x):
            return array
        self.note("a copy of a factor", "only an argument of the function is known not to change")
        return library.copy(array)

    def _others(self) -> list["StandIn"]:
        alive = [each for reference in self._waiting
                 if (each := reference()) is not None and each._value.link is not None]
        self._waiting = [weakref.ref(each) for each in alive]
        return alive

    def shares_memory(self, x: "StandIn") -> bool:
        return any(other is not x and other._value.owner() is x._value.owner()
                   for other in self._others())

    def compute(self, x: "StandIn") -> Array:
        value = x._value
        if value.link is None:
            return value.array
        as_view = value.link.base is not None and self.shares_memory(x)
        if as_view and value.transforms():
            self.note("a slice or a conversion", "the array that it is a view of is still in use")
        if value.is_stale():
            self.changed = True
            raise RuntimeError("an array was changed in place before fftune.fuse had read it: "
                               "change it through the function's own argument")
        return value.library.under(self._contexts[value.library], value.compute, self.run, as_view)

    def settle(self) -> None:
        """Computes all that is put off and still in use, before memory changes under it."""
        for each in self._others():
            self.compute(each)

    def finish(self, recorded: Any) -> Any:
        """The function's result, with arrays in place of stand-ins."""
        self.settle()
        return mapped(array_of, recorded)

    def forward(self, function: Call, args: Any, kwargs: Any, why: str, pure: bool) -> Any:
        """Carries out a call on the arrays themselves."""
        if not pure and not all(library.immutable for library in self._contexts):
            self.settle()
            self.changed = True
        args, kwargs = mapped(array_of, (args, kwargs))
        result = function(*args, **kwargs)
        if why:
            self.note(getattr(function, "__name__", "a call").strip("_"), why)
        return mapped(self.stand_in, result)


UNKNOWN = "no pipeline has such a step"


def multiply(a: Any, b: Any) -> "StandIn":
    first_is_data = type(b) is not StandIn or (
        type(a) is StandIn and _claim_to_be_data(a) > _claim_to_be_data(b))
    data: StandIn = a if first_is_data else b
    other = b if first_is_data else a
    if issubclass(type(other), (int, float)):
        return data._step(_operations.scaled, (other, False, type(other)), lambda x: x * other)
    value = data._value
    library, first = value.library, value.first()
    factor = other._value if type(other) is StandIn else None
    if (factor.library if factor else library_of(other)) is not library:
        raise CannotFuse("only a real number or an array of the same library is fused as a factor")
    if not library.together(first, factor.first() if factor else other):
        raise CannotFuse("its factors lie on different devices")
    original = factor and factor.unconjugated()
    conjugated = original is not None
    if original is not None:
        other = StandIn(other._recorder, original)
    weak = library.is_weak(array_of(other)) or (not value.transforms() and library.is_weak(first))
    return data._recorder.put_off(data, _operations.product, (conjugated, weak), [other],
                                  lambda x, h: x * (h.conj() if conjugated else h))


def _claim_to_be_data(x: "StandIn") -> tuple[Any, ...]:
    shape = x._value.spec().shape
    return len(shape), -shape.count(1), x._value.transforms()


def divide(x: Any, by: Any) -> "StandIn":
    if type(x) is not StandIn or not isinstance(by, (int, float)):
        raise CannotFuse("only division by a number is fused")
    return x._step(_operations.scaled, (by, True, type(by)), lambda data: data / by)


def power(x: Any, exponent: Any = 2) -> "StandIn":
    if type(x) is not StandIn or type(exponent) not in (int, float) or exponent != 2:
        raise CannotFuse("only the square is fused")
    return x._step(_operations.unary, ("power",), lambda data: data ** exponent)


def index(x: "StandIn", given: Any) -> "StandIn":
    if type(x) is not StandIn:
        raise CannotFuse(UNKNOWN)
    return x._step(_operations.sliced, (_operations.hashable_index(given),), lambda a: a[given])


def convert(x: "StandIn", dtype: Any, call: Call) -> "StandIn":
    return x._step(_operations.converted, (x._value.library.name_of(dtype),), call)


def _astype(x: "StandIn", dtype: Any) -> "StandIn":
    if x._value.library.immutable or x._value.spec().dtype == x._value.library.name_of(dtype):
        raise CannotFuse("this conversion is left to the library")
    return convert(x, dtype, lambda data: data.astype(dtype))


def _unary(verb: str, call: Call) -> Call:
    return lambda x: x._step(_operations.unary, (verb,), call)


absolute = _unary("abs", abs)
conjugate = _unary("conj", lambda x: x.conj())
real = _unary("real", lambda x: x.real)

# By the name of a method, an operator or a function, and then by the count of its arguments.
FUSED: dict[tuple[str, int], Call] = {
    ("mul", 2): multiply, ("multiply", 2): multiply, ("truediv", 2): divide, ("divide", 2): divide,
    ("div", 2): divide, ("pow", 2): power, ("power", 2): power, ("square", 1): power,
    ("neg", 1): lambda x: multiply(x, -1), ("abs", 1): absolute, ("absolute", 1): absolute,
    ("conj", 1): conjugate, ("conjugate", 1): conjugate, ("real", 1): real, ("getitem", 2): index,
    ("astype", 2): _astype}


def _attempt(calls: tuple[Call, Call], args: Any, kwargs: Any) -> Any:
    fused, function = calls
    try:
        return fused(*args)
    except CannotFuse as obstacle:
        why = str(obstacle)
    recorder = next(x._recorder for x in args if type(x) is StandIn)
    return recorder.forward(function, args, kwargs, why, True)


_REAL = operator.attrgetter("real")


class StandIn:
    __slots__ = ("_recorder", "_value", "_number", "__weakref__")
    __array_priority__ = 1000.0
    _recorder: Recorder
    _value: Value  # A rehearsed call leaves it unset until it is needed.
    _number: int | None  # By which a script names it.

    def __init__(self, recorder: Recorder, value: Value | None, number: int | None = None):
        _set_recorder(self, recorder)
        set_number(self, number)
        if value is not None:
            set_value(self, value)

    def _step(self, build: Build, arguments: tuple[Any, ...], call: Call) -> "StandIn":
        return self._recorder.put_off(self, build, arguments, (), call)

    def _named(self, name: str, function: Call, args: Any, kwargs: Any, pure: bool) -> Any:
        fused = None if kwargs else FUSED.get((name, len(args)))
        if fused is None:
            return self._recorder.forward(function, args, kwargs, UNKNOWN, pure)
        return self._recorder.perform(_attempt, (fused, function), args, kwargs)

    def _expose(self) -> Array:
        """For code that could write to it unseen."""
        if not self._value.library.immutable:
            self._recorder.settle()
            self._recorder.changed = self._recorder.exposed = True
        return array_of(self)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """`isinstance` asks for this. Only NumPy's compiled code is safe from a false answer, and
        the true one could silently choose another branch, or skip a custom gradient."""
        like, caller = self._value.first(), sys._getframe(1)
        if type(like) is np.ndarray:
            return np.ndarray
        if self._recorder.open and not caller.f_globals.get("__name__", "").startswith("fftune."):
            raise TypeError(f"{caller.f_code.co_name} asks for the class of an array, "
                            "for which fftune.fuse has given it a stand-in")
        return StandIn

    @property
    def shape(self) -> Any:
        return self._recorder.first(self).library.shape(self._recorder.spec(self).shape)

    @property
    def ndim(self) -> int:
        return len(self._recorder.spec(self).shape)

    @property
    def dtype(self) -> Any:
        value = self._value
        if value.link is None or value.spec().dtype not in SPELLINGS:
            return array_of(self).dtype
        return value.library.dtype(value.spec().dtype)

    @property
    def device(self) -> Any:
        return self._recorder.first(self).array.device

    @property
    def real(self) -> Any:
        return self._named("real", _REAL, (self,), {}, True)

    def __len__(self) -> int:
        return int(self.shape[0]) if self.ndim else len(array_of(self))

    def __iter__(self) -> Iterator[Any]:
        return (self._named("getitem", operator.getitem, (self, i), {}, True)
                for i in range(len(self)))

    def __hash__(self) -> int:
        return id(self)

    def __getattr__(self, name: str) -> Any:
        if name == "_value":
            self._recorder.catch_up()
            return object.__getattribute__(self, name)
        like = self._recorder.first(self).array
        member = getattr(type(like), name, None)
        if name in _EXPOSING and hasattr(like, name):
            return getattr(self._expose(), name)
        if name.startswith("__"):
            raise AttributeError(name)
        if not callable(member):
            return mapped(self._recorder.stand_in, getattr(array_of(self), name))
        if hasattr(like, "__torch_function__"):
            return lambda *args, **named: self.__torch_function__(member, (), (self, *args), named)
        return lambda *args, **kwargs: self._named(name, member, (self, *args), kwargs, False)

    def __setattr__(self, name: str, value: Any) -> None:
        self._recorder.forward(setattr, (self, name, value), {}, UNKNOWN, False)

    def __imul__(self, other: Any) -> Any:
        value = self._value
        if value.transforms() and value.owner() is value and not self._recorder.shares_memory(self):
            try:
                result = multiply(self, other)
                link = result._value.link
                if link and link.parent is value and link.chain.result == value.spec():
                    self._recorder.replace(self, result)
                    return self
            except CannotFuse:
                pass
        return self._recorder.forward(operator.imul, (self, other), {}, "it works in place", False)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self._expose().__reduce_ex__(protocol)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(self._expose(), dtype) if copy else np.asarray(self._expose(), dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        name = ufunc.__name__ if method == "__call__" else ""
        return self._named(name, ufunc if name else getattr(ufunc, method), args, kwargs,
                           method != "at" and "out" not in kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return self._named(function.__name__, function, args, kwargs, False)

    @classmethod
    def __torch_function__(cls, function: Any, types: Any, args: Any = (),
                           kwargs: Any = None) -> Any:
        first = args[0] if args else None
        if type(first) in (list, tuple) and first:
            first = first[0]
        if type(first) is StandIn:
            return first._recorder.perform(_torch_calls(), function, args, kwargs or {})
        return _torch_calls()(function, args, kwargs or {})


@functools.cache
def _torch_calls() -> Call:
    from ._torch.calls import on_function
    return on_function


# A stand-in's own __setattr__ goes to its array.
_set_recorder, set_value, set_number = (
    vars(StandIn)[name].__set__ for name in ("_recorder", "_value", "_number"))
_EXPOSING = frozenset({"__cuda_array_interface__", "__cupy_get_ndarray__", "__dlpack__",
                       "__dlpack_device__", "ctypes", "data", "data_ptr", "flat", "numpy",
                       "untyped_storage"})


def _add_operator(name: str, function: Call, pure: bool = True, reflected: bool = False) -> None:
    def method(self: StandIn, *others: Any) -> Any:
        args = (*others, self) if reflected else (self, *others)
        return self._named(name, function, args, {}, pure)

    setattr(StandIn, f"__{'r' * reflected}{name}__", method)


def _add_conversion(name: str, function: Call) -> None:
    setattr(StandIn, f"__{name}__", lambda self, *others: function(array_of(self), *others))


for _name in "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift".split():
    _add_operator(_name, getattr(operator, f"__{_name}__"))
    _add_operator(_name, getattr(operator, f"__{_name}__"), reflected=True)
    if _name != "mul":
        _add_operator("i" + _name, getattr(operator, f"__i{_name}__"), pure=False)
for _name in "lt le eq ne gt ge neg pos abs invert getitem contains".split():
    _add_operator(_name, getattr(operator, _name))
_add_operator("setitem", operator.setitem, pure=False)
for _name in "bool int float complex repr str format".split():
    _add_conversion(_name, getattr(builtins, _name))
_add_conversion("index", operator.index)
_add_operator("copy", copy.copy)
_add_operator("deepcopy", copy.deepcopy)
