"""Print PedPy's classic density and mean speed in each frame, as CSV: pedpy_peer.py PETRACK_FILE POLYGON_AS_JSON."""

import json
import sys
from pathlib import Path

import pedpy

tracks, area = pedpy.load_trajectory(trajectory_file=Path(sys.argv[1])), pedpy.MeasurementArea(json.loads(sys.argv[2]))
border = pedpy.SpeedCalculation.BORDER_SINGLE_SIDED
own = pedpy.compute_individual_speed(traj_data=tracks, frame_step=5, speed_calculation=border)
speed = pedpy.compute_mean_speed_per_frame(traj_data=tracks, individual_speed=own, measurement_area=area)
density = pedpy.compute_classic_density(traj_data=tracks, measurement_area=area)
density, speed = (one.reset_index().set_index("frame")[name] for one, name in ((density, "density"), (speed, "speed")))
print(density.to_frame().join(speed).to_csv())
