"""The choice of a device. There is no GPU in these tests: a stand-in for ONNX Runtime's session plays one."""

import os
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from test_layouts import V8, save_graph

from footfall import FootfallError
from footfall.detection import person_network
from footfall.detection.networks import onnx_session
from footfall.detection.networks.onnx_session import COREML, CPU, CUDA, DIRECTML, OnnxSession

REAL = onnxruntime.InferenceSession


@pytest.fixture
def network(tmp_path):
    return save_graph(tmp_path / "a.onnx", [V8])


@pytest.fixture
def build(monkeypatch):
    def with_provider(gpu, fault=None):
        class Played(REAL):
            def __init__(self, path, options, providers, **more):
                self.asked, self.options = providers[0][0], options
                if self.asked != CPU and fault == "start":
                    raise RuntimeError("no driver\nat line 7")
                super().__init__(path, options, [CPU], **more)

            def get_providers(self):
                return [CPU] if fault == "libraries" else [self.asked, CPU]

            def run(self, *given):
                if self.asked != CPU and fault == "run":
                    raise RuntimeError("out of memory")
                return super().run(*given)

        monkeypatch.setattr(onnxruntime, "InferenceSession", Played)
        monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["AzureExecutionProvider", gpu, CPU])

    monkeypatch.delenv("FOOTFALL_CPU", raising=False)
    onnx_session._note_fallback.cache_clear()
    return with_provider


def run(session):
    (name,) = (one.name for one in session.runtime.get_inputs())
    return session.run({name: np.zeros((1, 3, 640, 640), np.float32)})[0]


@pytest.mark.parametrize(
    ("gpu", "theirs", "ours"), [(CUDA, CUDA, CUDA), (DIRECTML, DIRECTML, CPU), (COREML, COREML, CPU), (CPU, CPU, CPU)]
)
def test_the_device_for_a_users_network_and_for_the_packages(build, network, caplog, gpu, theirs, ours):
    build(gpu)
    runtime = OnnxSession(network).runtime
    assert (runtime.asked, runtime.options.enable_mem_pattern, caplog.text) == (theirs, gpu != DIRECTML, "")
    assert person_network._session.__wrapped__(person_network.WEIGHTS).runtime.asked == ours


def test_the_gpu_can_be_left_alone(build, network, monkeypatch):
    build(CUDA)
    monkeypatch.setenv("FOOTFALL_CPU", "1")
    assert OnnxSession(network).runtime.asked == CPU


@pytest.mark.parametrize(
    ("fault", "cause"), [("start", "no driver"), ("libraries", "its libraries did not load"), ("run", "out of memory")]
)
def test_a_gpu_that_fails_costs_one_note(build, network, caplog, capsys, fault, cause):
    build(CUDA, fault)
    for session in (OnnxSession(network), OnnxSession(network)):
        assert (np.allclose(run(session), V8), session.runtime.asked) == (True, CPU)
    assert [f"as CUDA failed ({cause})." in note for note in caplog.messages] == [True]
    assert capsys.readouterr().out == ""


def test_a_damaged_file_is_not_blamed_on_the_gpu(build, network, caplog):
    build(CUDA)
    network.write_bytes(b"not a network")
    with pytest.raises(FootfallError, match="cannot be loaded as ONNX"):
        OnnxSession(network)
    assert not caplog.messages


def test_onnx_runtime_keeps_no_usage_data(tmp_path):
    code = "from footfall.detection import person_network as network; network.is_person_network(network.WEIGHTS)"
    # ONNX Runtime keeps its identifier and its queue of events under the cache folder.
    environment = {"HOME": tmp_path, "XDG_CACHE_HOME": tmp_path, "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert not (tmp_path / "Microsoft").exists()
