"""The names that Numba does not promise to keep. When it moves one, the failing case names it."""

import pkgutil
import re
from pathlib import Path

import numba
import numpy as np
import pytest

import arcade_agents
import arcade_envs
from arcade_envs.core.compiler import array
from arcade_envs.core.numba_internals import entry_point, machine_code


@pytest.mark.parametrize(
    "name",
    [
        "numba.core.cpu:CPUTargetOptions._nrt",
        "numba.core.dispatcher:Dispatcher.compile",
        "numba.core.dispatcher:Dispatcher.recompile",
        "numba.core.base:BaseContext.make_array",
        "numba.core.base:BaseContext.cast",
        "numba.core.event:Listener.on_start",
        "numba.core.event:register",
        "numba.core.event:install_recorder",
    ],
)
def test_the_name_is_still_there(name):
    assert pkgutil.resolve_name(name) is not None


def test_compile_gives_an_entry_point_that_runs_our_instructions():
    @machine_code(lambda builder, values, index: builder.load(builder.gep(values, [index])))
    def read(values, index):
        return -1

    def second(values):
        return read(values, np.int32(1))

    function = entry_point(second, (array(np.int64),), cache=False, nogil=True, allocates=False)
    assert function(np.array([5, 7])) == (-1 if numba.config.BOUNDSCHECK else 7)


def test_no_other_module_uses_them():
    private = re.compile(r"numba\.core|_nrt\b|\bintrinsic\b|make_array")
    files = [
        file for package in (arcade_envs, arcade_agents) for file in Path(package.__path__[0]).rglob("*.py")
    ]
    users = {file.name for file in files if private.search(file.read_text(encoding="utf-8"))}
    assert users - {"inputs.py"} == {"numba_internals.py"}  # that test of the contract counts compilations
