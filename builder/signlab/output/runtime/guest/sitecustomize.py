"""The first of our code to run in the browser: a quick importer, and the worker's entry points.

Compiled modules come in bundles, each one marshalled {name: (path, marshalled code)}. Importing
from memory spares the emulated file system a search for every module.
"""

import gc
import marshal
import sys
from _frozen_importlib import ModuleSpec

TYPE_CHECKING = False  # nothing but built-in modules can be imported before the importer below
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any
else:
    ModuleType = type(sys)

_compiled: "dict[str, tuple[str, bytes]]" = {}
_deferred: "dict[str, list[str]]" = {}  # module -> the functions that Pyodide takes from it


class Deferred(ModuleType):
    """Stands for a module that is imported at start-up but seldom used, until it is used."""

    def __getattr__(self, attribute: str) -> "Any":
        if attribute.startswith("__") and attribute not in ("__path__", "__all__"):
            raise AttributeError(attribute)  # code that walks over all modules wakes none
        return getattr(_wake(self.__name__), attribute)


def _wake(name: str) -> ModuleType:
    if _deferred.pop(name, None) is not None:
        del sys.modules[name]
    __import__(name)
    return sys.modules[name]


def _forward(module: str, function: str) -> "Any":
    return lambda *args, **options: getattr(_wake(module), function)(*args, **options)


class Importer:
    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name in _deferred:
            return ModuleSpec(name, cls)  # type: ignore[arg-type]
        if name not in _compiled:
            return None
        file = _compiled[name][0]
        spec = ModuleSpec(name, cls, origin=file)  # type: ignore[arg-type]
        spec.has_location = True
        if file.endswith("/__init__.py"):
            spec.submodule_search_locations = [file.removesuffix("/__init__.py")]
        return spec

    @staticmethod
    def create_module(spec: ModuleSpec) -> None:
        """An ordinary module will do."""

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        name = module.__name__
        if name in _deferred:
            vars(module).update({each: _forward(name, each) for each in _deferred[name]})
            module.__class__ = Deferred
        else:
            exec(marshal.loads(_compiled[name][1]), vars(module))


def install(bundle: "Any") -> None:
    """Make a bundle's modules importable, and any files that the worker has just written."""
    _compiled.update(marshal.loads(bundle.to_bytes()))
    sys.path_importer_cache.clear()
    sys.excepthook = sys.__excepthook__  # Pyodide's would need `traceback`, which is not here yet


def add_routines(routines: "Any") -> None:
    """Hand over the WebAssembly routines, where `signlab_engine.routines` looks for them."""
    sys.modules["signlab_routines"] = routines


def call(name: str, *args: "Any") -> "Any":
    """Call the lab's "module.function". Gives its bytes, if any, or an error as text."""
    module, _, function = f"signlab_engine.lab.{name}".rpartition(".")
    try:
        if module not in sys.modules:
            __import__(module)
        values = [arg if isinstance(arg, str) else arg.to_bytes() for arg in args]
        return sys.modules["_pyodide_core"].to_js(getattr(sys.modules[module], function)(*values))
    except BaseException as error:  # even SystemExit must leave the interpreter running
        return f"{type(error).__name__}: {error}"
    finally:
        if not gc.isenabled():
            gc.freeze()  # what the start made will stay, so it need never be searched
            gc.enable()


if __name__ == "sitecustomize":
    gc.disable()  # until the first call has ended
    _archive: "Any" = __spec__.loader
    _compiled.update(marshal.loads(_archive.get_data("bundle")))
    for _line in _archive.get_data("deferred").decode().splitlines():
        _deferred[_line.split()[0]] = _line.split()[1:]
    sys.meta_path.insert(2, Importer)  # after the built-in and frozen modules
    _rest = f"/lib/python{sys.version_info.major}.{sys.version_info.minor}"
    sys.path.append(_rest)
    sys.modules["encodings"].__path__.append(f"{_rest}/encodings")
