"""A scripted chain of shops with a front and a back door each, as track files. Every figure of it is known."""

from datetime import timedelta

import footfall
from footfall.video.synthetic.stage import SCENE
from support.trade_days import LISBON, MONDAY, write_recording

HOURS, OPEN_S, VISIT_S = "Mon-Sat 9-13", 4 * 3600, 1200
CUSTOMERS = 44  # a day: one every five minutes, so that four are inside


def shop_day(folder, opening, back_until=OPEN_S, missed=0):
    """Write both doors' files. Of four who come, three use the front. All leave by the back, but for the `missed`."""
    arrivals = [30.0 + 300 * number for number in range(CUSTOMERS)]
    front = [("enters", at) for number, at in enumerate(arrivals) if number % 4]
    front += [("passes", at + 100) for at in range(0, OPEN_S, 300)]
    back = [("enters", at) for at in arrivals[::4]] + [("exits", at + VISIT_S - 60) for at in arrivals[missed:]]
    write_recording(folder / "front", opening, OPEN_S, front)
    if back_until:
        write_recording(folder / "back", opening, back_until, [one for one in back if one[1] < back_until - 20])


def receipts(path, days):
    """Every other customer pays 10, a minute after coming in."""
    times = (MONDAY + timedelta(day, 90 + 600 * number) for day in days for number in range(CUSTOMERS // 2))
    path.write_text("time,amount\n" + "".join(f"{time:%Y-%m-%d %H:%M:%S},10\n" for time in times))
    return path


def analysed_chain(folder, *sites, **options):
    cameras = [
        footfall.Camera(f"{site.name} {door}", folder / site.name / door, SCENE, site=site.name)
        for site in sites
        for door in ("front", "back")
    ]
    return footfall.analyze(footfall.Project(cameras, sites), timezone=LISBON, **options)


def two_shops(folder):
    """Monday to Wednesday of two weeks. In the second, the back door at Leeds is down from 11 on Tuesday."""
    days = (0, 1, 2, 7, 8, 9)
    for day in days:
        shop_day(folder / "leeds", MONDAY + timedelta(day), 7200 if day == 8 else OPEN_S)
        shop_day(folder / "york", MONDAY + timedelta(day))
    hours = HOURS.replace("Sat", "Wed")
    sites = footfall.Site("leeds", hours, receipts(folder / "sales.csv", days)), footfall.Site("york", hours)
    return analysed_chain(folder, *sites, out=folder / "out")
