from .activity.regimes import Regimes
from .api.analyze import analyze, load
from .api.arguments import SourceOptions
from .api.demo import Demo, demo
from .api.discover import Discovery, discover
from .api.explain import Explanation, explain
from .api.export import export
from .api.figures import Figures, figures
from .api.flow import optical_flow
from .api.models import classify, evaluate, train
from .api.paper import fit_regimes, pattern_costs, segment_steps, track_steps
from .api.report import Report, report
from .api.studio.server import studio
from .api.tracks import segment, track
from .api.train_detector import train_detector
from .api.watch import watch
from .api.watcher import Watcher
from .errors import FootfallError, IncompleteError
from .formats.collector import Collector
from .pipeline.models import Model
from .project import Calibration, Camera, Project, Site
from .result import Failure, Result, Totals
from .scene.zones import Scene, Zone
from .training.agreement import Agreement
from .training.count_check import CountCheck
from .training.evaluation import Evaluation

__version__: str
__all__ = [
    "Agreement", "Calibration", "Camera", "Collector", "CountCheck", "Demo", "Discovery", "Evaluation", "Explanation",
    "Failure", "Figures", "FootfallError", "IncompleteError", "Model", "Project", "Regimes", "Report", "Result",
    "Scene", "Site", "SourceOptions", "Totals", "Watcher", "Zone", "analyze", "classify", "demo", "discover",
    "evaluate", "explain", "export", "figures", "fit_regimes", "load", "optical_flow", "pattern_costs", "report",
    "segment", "segment_steps", "studio", "track", "track_steps", "train", "train_detector", "watch",
]  # fmt: skip
