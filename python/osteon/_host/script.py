"""The `python` command: a script, `-c`, `-m` or `-`, with its traceback and exit code."""

import atexit
import builtins
import contextlib
import gc
import io
import linecache
import os
import runpy
import signal
import sys
from types import ModuleType, TracebackType

_WRONG_USAGE = 2
_LOST_OUTPUT = 120
_BUFFERED_FILES = frozenset({io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom})
_LIMITS = ("does not support processes", "can't start new thread", "stack switching not supported")
_WAY_OUT = (
    "`osteon run` has no subprocesses, threads or native packages, and finds other packages on PYTHONPATH.\n"
    "The same script runs under `python` with the osteon wheel; see docs/internals/python.md."
)


def main(command_line: list[str]) -> int:
    """Gives the exit code, or a negative signal number."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module)["__builtins__"] = builtins
    try:
        _execute(command_line, vars(module))
        code = 0
    except SystemExit as request:
        code = _exit_code(request.code)
    except BaseException as error:
        code = 0 if _is_closed_output(error) else _report(error)
    atexit._run_exitfuncs()
    return code if _flush_files() else _LOST_OUTPUT


def _report(error: BaseException) -> int:
    error.with_traceback(_users_frames(error.__traceback__))
    if _is_beyond_pyodide(error):
        error.__notes__ = [_WAY_OUT]
    sys.excepthook(type(error), error, error.__traceback__)
    return -signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1


def _is_closed_output(error: BaseException) -> bool:
    """A reader that has seen enough, as `head` has, is not an error."""
    if not isinstance(error, BrokenPipeError):
        return False
    # The error does not say which pipe broke, and only a write tells whether this one did.
    try:
        os.write(1, b"\n")
    except BrokenPipeError:
        return True
    return False


def import_from(folder: str) -> None:
    """Puts a script's folder first on the path, ahead of the modules that were loaded in advance."""
    sys.path.insert(0, folder)
    with contextlib.suppress(OSError):
        siblings = {name.removesuffix(".py") for name in os.listdir(folder or ".") if name.endswith(".py")}
        for name in siblings - {"__main__", "osteon", *sys.builtin_module_names}:
            sys.modules.pop(name, None)


def _execute(command_line: list[str], namespace: dict[str, object]) -> None:
    source: str | bytes
    match command_line:
        case ["-c", text, *arguments]:
            sys.argv = ["-c", *arguments]
            import_from("")
            linecache.cache["<string>"] = (len(text), None, text.splitlines(keepends=True), "<string>")
            source, file = text, "<string>"
        case ["-m", name, *arguments]:
            sys.argv = ["-m", *arguments]
            import_from(os.getcwd())
            return _run_module(name, set_argv=True)
        case ["-", *_]:
            sys.argv = command_line
            import_from("")
            source, file = sys.stdin.buffer.read(), "<stdin>"
        case [path, *_] if not path.startswith("-"):
            sys.argv = command_line
            file = os.path.abspath(path)
            if os.path.isdir(file):
                import_from(file)
                return _run_module("__main__", set_argv=False)
            import_from(os.path.dirname(os.path.realpath(file)))
            source = _read_script(file)
            namespace["__file__"] = file
        case _:
            raise _refusal(f"expected a script, `-c CODE`, `-m MODULE` or `-`, not `{command_line[0]}`")
    exec(compile(source, file, "exec", dont_inherit=True), namespace)


def _run_module(name: str, *, set_argv: bool) -> None:
    # The interpreter's own entry point: `run_module` would not run it in `__main__`.
    runpy._run_module_as_main(name, set_argv)  # type: ignore[attr-defined]  # pyright: ignore


def _read_script(file: str) -> bytes:
    try:
        with open(file, "rb") as stream:
            return stream.read()
    except OSError as error:
        raise _refusal(f"cannot read {file}: {error.strerror}") from None


def _refusal(message: str) -> SystemExit:
    print(f"osteon: {message}", file=sys.stderr)
    return SystemExit(_WRONG_USAGE)


def _exit_code(value: object) -> int:
    if value is None or isinstance(value, int):
        return (value or 0) & 0xFF
    print(value, file=sys.stderr)
    return 1


def _is_beyond_pyodide(error: BaseException) -> bool:
    if type(error) in (OSError, RuntimeError):
        return any(limit in str(error) for limit in _LIMITS)
    return isinstance(error, ModuleNotFoundError)


def _users_frames(frames: TracebackType | None) -> TracebackType | None:
    while frames and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    return frames


def _flush_files() -> bool:
    """Flushes every file left open, as Python's shutdown would. False if standard output was lost."""
    for candidate in gc.get_objects():
        if type(candidate) in _BUFFERED_FILES:
            with contextlib.suppress(OSError, ValueError):
                candidate.flush()
    try:
        sys.stdout.flush()
    except (BrokenPipeError, ValueError):
        pass
    except OSError as error:
        print(f"osteon: cannot write to standard output: {error.strerror}", file=sys.stderr)
        return False
    return True
