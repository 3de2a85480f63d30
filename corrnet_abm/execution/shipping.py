"""How work reaches other processes, and is run only by this release."""

import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cloudpickle

from corrnet_abm import __version__
from corrnet_abm.errors import InputError


def pack(job: object) -> bytes:
    """Modules from the working folder travel whole, since workers may not have those files."""
    local = [
        module
        for name, module in list(sys.modules.items())
        if name != "__main__" and name == getattr(module, "__name__", "")
        if Path(vars(module).get("__file__") or "/").parent == Path.cwd()
    ]
    for module in local:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(job))
    except Exception as error:
        raise InputError(f"The work cannot go to other processes ({error}). Use one job.") from None
    finally:
        for module in local:
            cloudpickle.unregister_pickle_by_value(module)


class Parcel:
    """A call for a worker. One with another release does not run it, and returns a refusal as text.

    It unpickles to a plain function that needs nothing of ours until it has checked the release.
    """

    def __init__(self, call: Callable[[], Any]) -> None:
        packed, release = cloudpickle.dumps(call), __version__

        def run() -> Any:
            try:
                from corrnet_abm import __version__ as found

                if found != release:
                    raise ImportError(f"it has {found}")
                unpacked = pickle.loads(packed)
            except (ImportError, AttributeError) as error:
                return f"A worker lacks corrnet_abm {release} as it is here: {error}."
            return unpacked()

        self._run = run

    def __call__(self) -> Any:
        return self._run()

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (cloudpickle.dumps(self._run),)
