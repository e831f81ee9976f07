"""The one way hot loops are compiled."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, reduce
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, register_jitable


class _Cache(FunctionCache):
    """What `cache=True` installs, but a damaged file, as a power cut leaves, is only a miss."""

    sources: tuple[str, ...] = ()

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling can raise any
            self.flush()
            return None

    def _index_key(self, *arguments: Any) -> Any:
        """numba alone would miss a change to a step in another file."""
        return super()._index_key(*arguments), *self.sources


def kernel(function: Callable[..., Any], exact: bool = False, **options: Any) -> Any:
    """Compile on first call, release the GIL, and cache the code where there is room to.

    Unless `exact`, sums may be reordered. A kernel may call only an `inner_kernel` in its own
    file: numba misses changes to any other file.
    """
    options.update(nogil=True, fastmath=not exact, error_model="numpy", no_cfunc_wrapper=True)
    compiled = numba.njit(**options)(function)
    # Refused where neither the installation nor the home folder is writable.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return compiled


def compiled_loop(function: Callable[..., Any], steps: Sequence[Callable[..., Any]]) -> Any:
    """See `loops`. `steps` are the inlined functions that it calls."""
    for step in steps:
        _registered(step)
    compiled = kernel(function, exact=True, _nrt=False)
    compiled._cache.sources = tuple(map(inspect.getsource, steps))
    return compiled


def object_file(
    function: Callable[..., Any],
    steps: Sequence[Callable[..., Any]],
    kinds: Sequence[tuple[np.dtype, int]],
    refused: int,
    machine: Any,
) -> bytes:
    """See `machine_code`."""
    import llvmlite.binding as llvm

    for step in (function, *steps):
        _registered(step)
    fits, unpacked = _readers(kinds)

    def with_result(call: int) -> int:
        return function(*unpacked(call)) if fits(call) else refused

    def without(call: int) -> int:
        if not fits(call):
            return refused
        function(*unpacked(call))
        return 0

    options: Any = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    chosen = without if function.__annotations__["return"] is None else with_result
    entry: Any = numba.njit("int64(int64)", error_model="numpy", **options)(chosen)
    [(signature, result)] = entry.overloads.items()
    module = llvm.parse_assembly(entry.inspect_llvm(signature))
    return result.fndesc.mangled_name.encode() + b"\n" + machine.emit_object(module)


# Where CPython and NumPy keep what is needed, in bytes from an object's start.
CLASS, ITEMS, DATA, RANK, SHAPE, DTYPE, FLAGS, TYPE_NUMBER = 8, 24, 16, 24, 32, 56, 64, 28


def _readers(kinds: Sequence[tuple[np.dtype, int]]) -> tuple[Any, Any]:
    """Two intrinsics on the address of a tuple, which holds arrays and last their class: whether
    they are contiguous and of these kinds, and the arguments that they are.
    """
    elements = [numba.from_dtype(dtype) for dtype, _ in kinds]
    wanted = [
        numba.types.Array(it, rank, "C") if rank else it
        for it, (_, rank) in zip(elements, kinds, strict=True)
    ]

    def read(builder: Any, address: Any, offset: int, bits: int = 64) -> Any:
        place = builder.add(address, address.type(offset))
        return builder.load(builder.inttoptr(place, ir.IntType(bits).as_pointer()))

    def check(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        *arrays, ndarray = (
            read(builder, arguments[0], ITEMS + 8 * n) for n in range(len(kinds) + 1)
        )
        answer = cgutils.alloca_once_value(builder, cgutils.false_bit)

        def all_equal(pairs: list[tuple[Any, Any]]) -> Any:
            return reduce(builder.and_, (builder.icmp_signed("==", a, b) for a, b in pairs))

        with builder.if_then(all_equal([(read(builder, it, CLASS), ndarray) for it in arrays])):
            pairs, number = [], ir.IntType(32)
            for array, (dtype, rank) in zip(arrays, kinds, strict=True):
                pairs += [
                    (read(builder, array, RANK, 32), number(rank)),
                    (builder.and_(read(builder, array, FLAGS, 32), number(1)), number(1)),
                    (
                        read(builder, read(builder, array, DTYPE), TYPE_NUMBER, 32),
                        number(dtype.num),
                    ),
                ]
            builder.store(all_equal(pairs), answer)
        return builder.load(answer)

    def unpack(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = []
        for number, (element, kind) in enumerate(zip(elements, wanted, strict=True)):
            fields, stored = (
                read(builder, arguments[0], ITEMS + 8 * number),
                context.get_data_type(element),
            )
            data = builder.inttoptr(read(builder, fields, DATA), stored.as_pointer())
            if kind is element:
                values.append(context.unpack_value(builder, kind, data))
                continue
            shape = [read(builder, read(builder, fields, SHAPE), 8 * n) for n in range(kind.ndim)]
            strides = [fields.type(context.get_abi_sizeof(stored))]
            for size in shape[:0:-1]:
                strides.insert(0, builder.mul(strides[0], size))
            array = context.make_array(kind)(context, builder)
            context.populate_array(
                array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
            )
            values.append(array._getvalue())
        return context.make_tuple(builder, signature.return_type, values)

    return (
        intrinsic(lambda context, address: (numba.types.boolean(address), check)),
        intrinsic(lambda context, address: (numba.types.Tuple(wanted)(address), unpack)),
    )


@cache
def _registered(step: Callable[..., Any]) -> None:
    # Without numba's runtime nothing can be allocated, and no array's references are counted.
    register_jitable(forceinline=True, error_model="numpy", _nrt=False)(step)


def inner_kernel(function: Callable[..., Any]) -> Any:
    """One that another kernel calls, and that is compiled into its caller.

    Left apart, it would exist twice and round in two ways: the run that compiles would call one
    copy, and runs that load the cache the other, so the seed would not fix the model.
    """
    return kernel(function, forceinline=True)


@contextmanager
def announced(tell: Callable[[str], None]) -> Iterator[None]:
    """Explain the pause, once, if anything has to be compiled inside this block."""
    messages = ["Compiling for this machine; later runs skip this if the code can be cached."]

    class Announcer(event.Listener):
        def on_start(self, event: object) -> None:
            if messages:
                tell(messages.pop())

        def on_end(self, event: object) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
