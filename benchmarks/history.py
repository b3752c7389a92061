"""Add a day to a year of 20 cameras' tracks, against that day alone, and report on the year's last week.

python benchmarks/history.py [VISITORS_A_DAY] [FOLDER]
"""

import json
import shutil
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from measure import FOOTFALL, measure

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.chain import DOOR, MONDAY, ZONE, Trade, door_tracks, write_tracks

SITES, DOORS, DAYS = 10, 2, 365


def write_days(folder, days, visitors):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "door.json").write_text(json.dumps(DOOR))
    text = 'timezone = "Europe/Lisbon"\nout = "results"\nscene = "door.json"\n'
    for site in (f"shop {number}" for number in range(SITES)):
        text += f'[[sites]]\nname = "{site}"\nhours = "9-18"\nsales = "{site}.csv"\n'
        text += "".join(f'[[cameras]]\nsite = "{site}"\nrecordings = "{site} door {n}"\n' for n in range(DOORS))
        with (folder / f"{site}.csv").open("a") as sales:
            sales.write("" if sales.tell() else "time,amount\n")
            for day in days:
                trade = Trade.on(site, day, DOORS, visitors)
                sales.writelines(f"{datetime.fromtimestamp(at + 150, ZONE):%F %T},12.50\n" for at in trade.came[::2])
                for door in range(DOORS):
                    write_tracks(folder / f"{site} door {door}", day, door_tracks(trade, door, day))
    (folder / "chain.toml").write_text(text)
    return folder / "chain.toml"


def main(visitors, folder):
    *year, last = (MONDAY + timedelta(day) for day in range(DAYS + 1))
    analyze = [FOOTFALL, "analyze", "--config"]
    for name in ("day", "year"):
        shutil.rmtree(folder / name, ignore_errors=True)
    alone = write_days(folder / "day", [last], visitors)
    measure(*analyze, alone, "--out", folder / "day" / "warm")
    week = ["--from", str(last - timedelta(6)), "--to", str(last), "--out", folder / "week.html"]
    runs = {
        "A year, at once": measure(*analyze, write_days(folder / "year", year, visitors)),
        "The next day alone": measure(*analyze, alone),
        "That day added to the year": measure(*analyze, write_days(folder / "year", [last], visitors)),
        "The last week's report": measure(FOOTFALL, "report", "--config", folder / "year" / "chain.toml", *week),
    }
    for name, (seconds, megabytes) in runs.items():
        print(f"{name}: {seconds:.1f} s, {megabytes:,.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 300, Path(sys.argv[2] if sys.argv[2:] else scratch))
