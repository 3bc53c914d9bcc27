"""Finding the function that `file.py:function` or `module:function` names."""

import codecs
import importlib
import importlib.util
import inspect
import pkgutil
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

Choose = Callable[[Any, Sequence[Any]], Any]


class NoSuchBot(Exception):
    """The name leads to nothing that could play."""


class Loader:
    """Each bot imports its own neighbours, even if another's folder has modules of the same names."""

    def __init__(self, names: Sequence[str]) -> None:
        self._folders = {name: _folder_of(name) for name in names}
        folders = list(dict.fromkeys(self._folders.values()))
        found = Counter(module.name for folder in folders for module in pkgutil.iter_modules([folder]))
        self._namesakes = {name for name, count in found.items() if count > 1} - sys.modules.keys()
        self._set_aside: dict[str, dict[str, ModuleType]] = {}
        self._files: dict[Path, ModuleType] = {}
        self._current = ""
        sys.path[:0] = folders

    def turn_to(self, name: str) -> None:
        """Call it before any of that bot's code runs."""
        folder = self._folders[name]
        if folder == self._current:
            return
        if folder in sys.path:
            sys.path.remove(folder)
        sys.path.insert(0, folder)
        if self._namesakes:
            loaded = [module for module in list(sys.modules) if module.partition(".")[0] in self._namesakes]
            self._set_aside[self._current] = {module: sys.modules.pop(module) for module in loaded}
            sys.modules.update(self._set_aside.get(folder, {}))
        self._current = folder

    def load(self, name: str) -> Choose:
        """Raises `NoSuchBot`, or whatever the bot's module raises."""
        self.turn_to(name)
        source, _, function = name.rpartition(":")
        module = self._file(_path(source)) if _is_file(source) else _module(source)
        if not callable(choose := getattr(module, function, None)):
            own = [
                key
                for key, value in vars(module).items()
                if inspect.isfunction(value) and value.__module__ == module.__name__
            ]
            hint = f" It has: {', '.join(own)}." if own else ""
            raise NoSuchBot(f"{source} has no function {function!r}.{hint}")
        if inspect.iscoroutinefunction(choose):
            raise NoSuchBot(f"{function} must be a plain function, not an async one.")
        chooser: Choose = choose
        return chooser

    def _file(self, path: Path) -> ModuleType:
        if not path.is_file():
            raise NoSuchBot(f"There is no file {path}.")
        if (source := path.read_bytes()).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise NoSuchBot(f"{path} is saved as UTF-16, which Python cannot import. Save it as UTF-8.")
        if path not in self._files:
            name = f"arena_bot_{len(self._files)}"  # Its own may be taken, as that of `random.py` is.
            loader = SourceFileLoader(name, str(path))
            spec = importlib.util.spec_from_file_location(name, path, loader=loader)
            assert spec is not None
            self._files[path] = sys.modules[name] = importlib.util.module_from_spec(spec)
            # From the source: cached bytecode misses an edit within the second that keeps the size.
            exec(loader.source_to_code(source, str(path)), vars(self._files[path]))
        return self._files[path]


def _module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # The module is there, but one that it imports is not.
        raise NoSuchBot(f"There is no module {name!r}. A file's name ends in .py.") from None


def _is_file(source: str) -> bool:
    return source.endswith(".py") or "/" in source


def _path(source: str) -> Path:
    return Path(source).expanduser().resolve()


def _folder_of(name: str) -> str:
    source = name.rpartition(":")[0]
    return str(_path(source).parent if _is_file(source) else Path.cwd())
