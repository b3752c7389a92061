"""How often the audit's interval holds the true accuracy of scripted days with planted errors, and how wide it is."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.audited_days import KINDS, RUSHES, audits_of, scripted_day

DAYS, DRAWS = 3, 200

if __name__ == "__main__":
    print("| Day | True accuracy | Usual interval | Held, on the worst day |\n|---|---|---|---|")
    for kind, options in (KINDS | {"a blind half hour of rush": {"blind": RUSHES[0]}}).items():
        rows = []
        for seed in range(DAYS):
            day = scripted_day(seed, **options)
            _, low, high = audits_of(day, DRAWS).T
            held = (low <= day.accuracy) & (day.accuracy <= high)
            rows.append((day.accuracy, low.mean(), high.mean(), held.mean()))
        truth, low, high, held = zip(*rows, strict=True)
        means = (sum(column) / DAYS for column in (truth, low, high))
        print("| {} | {:.0%} | {:.0%} to {:.0%} | {:.1%} |".format(kind.capitalize(), *means, min(held)))
