"""Drawings of discovered regimes and routes."""

from dataclasses import dataclass

import numpy as np

from footfall.activity.discovery.routes import Findings
from footfall.reports.maps import Drawing, palette_colour

MAX_DOTS, MAX_PATHS = 2500, 400
REACH = 200  # from the middle of the regimes' plot to its edge
RING_SPEEDS = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20)  # m/s
ARROW = 0.018  # of the picture's width


@dataclass(frozen=True)
class RegimePlot:
    """A scatter plot of velocities, with an ellipse for each regime."""

    dots: str  # an SVG path
    ellipses: list[list[float]]  # x, y, two radii at two deviations, degrees
    shares: list[float]
    rings: list[tuple[float, float]]  # a speed in m/s and its radius, where there are metres


def draw_regimes(findings: Findings) -> RegimePlot:
    regimes, steps = findings.regimes, findings.steps[:: len(findings.steps) // MAX_DOTS + 1]
    scale = REACH / (1.15 * max(np.quantile(np.abs(steps), 0.998), np.abs(regimes.means).max() + 0.3))
    spreads, axes = np.linalg.eigh(regimes.covariances)
    degrees = np.degrees(np.arctan2(axes[:, 1, 0], axes[:, 0, 0]))
    ellipses = np.column_stack([regimes.means * scale, 2 * np.sqrt(spreads) * scale, degrees]).round(1)
    dots = "".join(f"M{x:.0f} {y:.0f}h0" for x, y in (steps * scale).tolist())
    per_metre = scale / findings.walking_speed[0]
    rings = [(speed, round(speed * per_metre, 1)) for speed in RING_SPEEDS if REACH / 5 < speed * per_metre < REACH]
    return RegimePlot(dots, ellipses.tolist(), findings.regime_shares.tolist(), rings if findings.in_metres else [])


def add_routes(drawing: Drawing, findings: Findings) -> None:
    """Draw a sample of the tracks, and over them the middle of each route, with an arrow."""
    for path in findings.paths[:: len(findings.paths) // MAX_PATHS + 1]:
        drawing.add_line(path, "path faint", "")
    for route in range(findings.route.max() + 1):
        middle = np.median(findings.paths[findings.route == route], axis=0)
        tip, heading = complex(*middle[-1]), np.angle(complex(*(middle[-1] - middle[-4])))
        barbs = tip - ARROW * drawing.width / drawing.scale * np.exp(1j * (heading + np.array([0.45, -0.45])))
        arrow = np.array([barbs[0], tip, barbs[1]])
        points = np.vstack([middle, np.column_stack([arrow.real, arrow.imag])])
        drawing.add_line(points, palette_colour(route), f"Route {route + 1}")
        drawing.add_label(middle[-5], str(route + 1))
