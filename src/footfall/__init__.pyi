from .api.analysis import analyze, load
from .api.demonstration import Demo, demo
from .api.detector_training import train_detector
from .api.discovering import Discovery, discover
from .api.explaining import Explanation, explain
from .api.exporting import export
from .api.flow import optical_flow
from .api.learning import classify, evaluate, train
from .api.paper import fit_regimes, pattern_costs, segment_steps, track_steps
from .api.paths import segment, track
from .api.reporting import Report, report
from .api.watching import watch
from .engine.models import Model
from .errors import FootfallError, IncompleteError
from .formats.collecting import Collector
from .regimes.model import Regimes
from .result import Result, Totals
from .scene.zones import Scene, Zone
from .training.agreement import Agreement
from .training.evaluation import Evaluation
from .web.launching import studio

__version__: str
__all__ = [
    "Agreement", "Collector", "Demo", "Discovery", "Evaluation", "Explanation", "FootfallError", "IncompleteError",
    "Model", "Regimes", "Report", "Result", "Scene", "Totals", "Zone", "analyze", "classify", "demo", "discover",
    "evaluate", "explain", "export", "fit_regimes", "load", "optical_flow", "pattern_costs", "report", "segment",
    "segment_steps", "studio", "track", "track_steps", "train", "train_detector", "watch",
]  # fmt: skip
