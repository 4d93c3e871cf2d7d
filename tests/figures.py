#!/usr/bin/env python3
"""Prints the tables of docs/figures.md and draws its picture. Needs numpy and matplotlib.

Usage, from the project's root, after `cargo build --release`: python3 tests/figures.py
"""

import csv
import dataclasses
import sys
from pathlib import Path

YARDSTICK = Path(__file__).with_name("yardstick")
sys.path.insert(0, str(YARDSTICK))

import matplotlib.pyplot as plt
import numpy as np
from drive import drive, positions
from run import measure
from scenarios import build

OURS = ["target/release/motionsync", "trace"]
FIXED = [sys.executable, str(YARDSTICK / "peers/fixed_delay.py"), "150"]
PEERS = ["fixed 150 ms", "Mirror", "geckos", "Colyseus 200 ms"]
SCORES = ["lag_ms", "judder_pct", "jumps_per_min", "error_px"]
SEEDS = [0, 1, 2]
FRESH_SEEDS = list(range(100, 130))
PICTURED = "path/keys/mobile"
PICTURED_SECONDS = (10, 25)


def read(name: str) -> list[dict[str, str]]:
    with (YARDSTICK / name).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def cell(lag: float, judder: float, jumps: float, error: float) -> str:
    return f"{lag:.0f} / {judder:.1f} / {jumps:.3g} / {error:.1f}"


def ours(scenario: str, seeds: list[int], *flags: str) -> str:
    return cell(*dataclasses.astuple(measure([*OURS, *flags], scenario, seeds)))


def print_table(head: list[str], rows: list[list[str]]) -> None:
    print("\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows]), end="\n\n")


def print_tables() -> None:
    peers = {(row["scenario"], row["peer"]): cell(*(float(row[key]) for key in SCORES)) for row in read("peers.tsv")}
    names = [row["scenario"] for row in read("limits.tsv")]
    rows = [
        [f"`{name}`", f"**{ours(name, SEEDS)}**", *(peers.get((name, peer), "") for peer in PEERS)] for name in names
    ]
    print_table(["Scenario", "Motion Sync", *PEERS], rows)

    presets = ["responsive", "balanced", "smooth"]
    names = [f"path/keys/{link}" for link in ("fibre", "wifi", "mobile", "awful", "tcp")]
    rows = [[f"`{name}`", *(ours(name, FRESH_SEEDS, "--preset", preset) for preset in presets)] for name in names]
    print_table(["Scenario", *presets], rows)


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
    print_tables()
    draw_speeds()
