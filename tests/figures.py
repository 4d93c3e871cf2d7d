#!/usr/bin/env python3
"""Prints the tables of docs/figures.md and draws its picture. Needs numpy and matplotlib.

Usage, from the project's root, after `cargo build --release`: python3 tests/figures.py [--captures FOLDER]
"""

import argparse
import csv
import sys
from pathlib import Path

YARDSTICK = Path(__file__).with_name("yardstick")
sys.path.insert(0, str(YARDSTICK))

import matplotlib.pyplot as plt
import numpy as np
from drive import drive, positions
from run import measure
from scenarios import build

PROGRAM = "target/release/motionsync"
OURS = [PROGRAM, "trace"]
FIXED = [sys.executable, str(YARDSTICK / "peers/fixed_delay.py"), "150"]
SCORES = ["lag_ms", "judder_pct", "jumps_per_min", "error_px"]
FORMATS = {
    "lag_ms": ".0f",
    "judder_pct": ".1f",
    "jumps_per_min": ".3g",
    "error_px": ".1f",
    "worst_lag_ms": ".0f",
    "messages_per_s": ".1f",
}
SEEDS = [0, 1, 2]
FRESH_SEEDS = list(range(100, 130))
PICTURED = "path/keys/mobile"
PICTURED_SECONDS = (10, 25)


def read(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def scenarios(path: Path) -> list[str]:
    return [row["scenario"] for row in read(path)]


def cell(scores: dict, *more: str) -> str:
    """The four main scores, and then those that `more` names."""
    return " / ".join(format(float(scores[key]), FORMATS[key]) for key in [*SCORES, *more])


def print_table(head: list[str], rows: list[list[str]]) -> None:
    print("\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows]), end="\n\n")


def print_receivers(limits: Path, peer_scores: Path, captures: Path | None, *more: str) -> None:
    theirs = {(row["scenario"], row["peer"]): cell(row, *more) for row in read(peer_scores)}
    peers = sorted({peer for _, peer in theirs}, key=str.lower)
    rows = [
        [
            f"`{name}`",
            f"**{cell(measure(OURS, name, SEEDS, captures=captures), *more)}**",
            *(theirs.get((name, peer), "") for peer in peers),
        ]
        for name in scenarios(limits)
    ]
    print_table(["Scenario", "Motion Sync", *peers], rows)


def print_presets() -> None:
    presets = ["responsive", "balanced", "smooth"]
    names = [f"path/keys/{link}" for link in ("fibre", "wifi", "mobile", "awful", "tcp")]
    rows = [
        [f"`{name}`", *(cell(measure([*OURS, "--preset", preset], name, FRESH_SEEDS)) for preset in presets)]
        for name in names
    ]
    print_table(["Scenario", *presets], rows)


def print_senders(limits: Path, captures: Path | None) -> None:
    """Our emitter with each pacing, beside a server that sends its path on a 10 Hz timer."""
    rows = []
    for name in scenarios(limits):
        motion_and_link = name.removeprefix("emit/")
        scores = [measure(OURS, f"path/{motion_and_link}", SEEDS, captures=captures)]
        for pacing in ("steady", "forecast"):
            scores.append(measure(OURS, name, SEEDS, [PROGRAM, "emit", "--pacing", pacing], captures))
        rows.append([f"`{motion_and_link}`", *(cell(got, "messages_per_s") for got in scores)])
    print_table(["Motion and link", "A 10 Hz server", "Our emitter, steady", "Our emitter, forecasting"], rows)


def draw_speeds() -> None:
    scenario = build(PICTURED, SEEDS[0])
    seconds = scenario.frame_times / 1000
    panels = [
        ("The player's true speed", "#555555", scenario.truth.at(scenario.frame_times)),
        ("Drawn by a fixed 150 ms buffer", "#d1603d", positions(drive(FIXED, scenario.trace)[0])),
        ("Drawn by Motion Sync", "#1f77b4", positions(drive(OURS, scenario.trace)[0])),
    ]
    figure, rows = plt.subplots(len(panels), figsize=(9, 5), sharex=True, sharey=True, layout="constrained")
    for axes, (title, colour, drawn) in zip(rows, panels, strict=True):
        axes.plot(seconds[1:], np.abs(np.diff(drawn)) / np.diff(seconds), color=colour, linewidth=1)
        axes.set(xlim=PICTURED_SECONDS, ylim=(-20, 620), ylabel="px/s", yticks=[0, 200, 400, 600])
        axes.set_title(title, loc="left", fontsize=10)
        axes.spines[["top", "right"]].set_visible(False)
    rows[-1].set_xlabel("seconds")
    figure.savefig("docs/speed.png", dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--captures", type=Path, help="a folder of recorded links and motions")
    parser.add_argument(
        "--tables",
        type=Path,
        help="the folder of their captured.tsv, captured-peers.tsv and emitted.tsv [default: CAPTURES/../yardstick]",
    )
    args = parser.parse_args()
    tables = (args.tables or args.captures / "../yardstick") if args.captures else YARDSTICK
    print_receivers(YARDSTICK / "limits.tsv", YARDSTICK / "peers.tsv", None)
    print_presets()
    if args.captures:
        print_receivers(tables / "captured.tsv", tables / "captured-peers.tsv", args.captures, "worst_lag_ms")
    print_senders(tables / "emitted.tsv", args.captures)
    draw_speeds()
