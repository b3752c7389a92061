"""Run an ONNX file on a GPU where ONNX Runtime's build has one that works, and otherwise on the CPU."""

import logging
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, redirect_stdout
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any

from footfall.errors import FootfallError

CPU, CUDA, DIRECTML, COREML = (f"{name}ExecutionProvider" for name in ("CPU", "CUDA", "Dml", "CoreML"))
GPUS = (CUDA, DIRECTML, COREML)  # no other is ever used, as a build may also list one that sends pictures to a server
CPU_ONLY = "FOOTFALL_CPU"  # a variable of the environment
_SETTINGS = {CUDA: {"cudnn_conv_algo_search": "HEURISTIC"}}  # by default it times every algorithm at each new size
_STARTING = Lock()


class OnnxSession:
    """An ONNX file, open on the first of `gpus` that this build has. If that fails, it moves to the CPU with a note.

    On the CPU it uses every core, or `one_core` where the others decode or serve other cameras. Any thread may run it.
    """

    def __init__(self, path: Path, gpus: Sequence[str] = GPUS, one_core: bool = False) -> None:
        import onnxruntime  # slow to load, and runs on track files never need it

        if not path.is_file():
            raise FootfallError(path, "there is no such ONNX file", "Check the path")
        self._path, self._one_core = path, one_core
        built = () if os.environ.get(CPU_ONLY, "0") not in ("", "0") else onnxruntime.get_available_providers()
        gpu = next((name for name in gpus if name in built), None)
        self._turn = Lock() if gpu == DIRECTML else nullcontext()  # DirectML takes one thread at a time
        self.runtime = self._on_gpu(gpu) if gpu else self._on_cpu()

    def run(self, feed: Mapping[str, Any]) -> list[Any]:
        """Return the network's outputs for its inputs, which are arrays by name."""
        runtime = self.runtime
        try:
            with self._turn:
                return runtime.run(None, feed)
        except Exception as error:  # ONNX Runtime's errors share no other base
            if (provider := runtime.get_providers()[0]) == CPU:
                raise
            outputs = (on_cpu := self._on_cpu()).run(None, feed)  # if this fails too, the GPU was not at fault
            self.runtime = on_cpu
            _note_fallback(provider, _first_line(error))
            return outputs

    def _on_gpu(self, provider: str) -> Any:
        try:
            with _STARTING:
                if provider == CUDA:
                    _load_cuda_libraries()
                runtime = self._open(provider)
            if provider in runtime.get_providers():
                return runtime
            cause = "its libraries did not load"  # which ONNX Runtime only logs
        except Exception as error:
            cause = _first_line(error)
        runtime = self._on_cpu()
        _note_fallback(provider, cause)
        return runtime

    def _on_cpu(self) -> Any:
        try:
            return self._open(CPU)
        except Exception as error:
            raise FootfallError(self._path, f"it cannot be loaded as ONNX ({error})", "Export it again") from None

    def _open(self, provider: str) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # decoding needs the cores too
        options.log_severity_level = 4
        options.intra_op_num_threads = 1 if self._one_core else 0
        # The person network's input changes its size from run to run, and DirectML cannot use the pattern.
        options.enable_mem_pattern = not self._one_core and provider != DIRECTML
        providers = [(name, _SETTINGS.get(name, {})) for name in dict.fromkeys([provider, CPU])]
        # Its own fallback prints to standard output, where the results go.
        return onnxruntime.InferenceSession(self._path, options, providers, enable_fallback=False)


@cache
def _load_cuda_libraries() -> None:
    """Load the libraries that `onnxruntime-gpu[cuda,cudnn]` installs, which are not on the system's path."""
    import onnxruntime

    if find_spec("nvidia"):
        with redirect_stdout(sys.stderr):
            onnxruntime.preload_dlls()


@cache
def _note_fallback(provider: str, cause: str) -> None:
    name = provider.removesuffix("ExecutionProvider").replace("Dml", "DirectML")
    note = f"The network runs on the CPU, as {name} failed ({cause}). Set {CPU_ONLY}=1 to leave the GPU alone."
    logging.getLogger("footfall").warning(note)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
