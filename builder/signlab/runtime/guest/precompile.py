"""Compiles modules in the interpreter that will run them, since bytecode is tied to its version."""

import json
import marshal
import sys


def compile_all(jobs: str, folder: str) -> None:
    """`jobs` is JSON, {output file: {module: [path, source]}}. Writes each output to `folder`."""
    magic = sys.modules["_frozen_importlib_external"].MAGIC_NUMBER
    for output, modules in json.loads(jobs).items():
        bundle = {
            name: (
                path,
                marshal.dumps(compile(source, path, "exec", dont_inherit=True, optimize=2)),
            )
            for name, (path, source) in modules.items()
        }
        with open(f"{folder}/{output}", "wb") as file:
            if output.endswith(".pyc"):
                [(_, code)] = bundle.values()
                file.write(magic + bytes(12) + code)
            else:
                file.write(marshal.dumps(bundle))
