"""Routing on ToolE, through the code of `skillhub route`. Usage: python -m bench.routing TOOLE_FOLDER [MORE_SKILLS]

The constants were chosen on the "tuning" half: the skills whose names have an even CRC, and every other line of the
files that name no single skill. MORE_SKILLS, a folder of real skills, gives the texts of a library of 10,000.
"""

import json
import os
import random
import sys
import time
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from statistics import fmean, quantiles
from tempfile import TemporaryDirectory
from typing import Any

from skillhub.cli.instance import read_settings
from skillhub.cli.routing import wait_for_embedding_model

Row = dict[str, Any]


def read(folder: Path, name: str) -> list[Row]:
    rows = [json.loads(line) for line in (folder / f"{name}.jsonl").read_text().split("\n") if line]
    for at, row in enumerate(rows):
        row["tuning"] = (zlib.crc32(row["skill"].encode()) if "skill" in row else at) % 2 == 0
    return rows


def router_over(skills: list[Row], examples: list[Row]) -> Any:
    from skillhub import skillformat
    from skillhub.transfer.folder_routing import FolderRouter

    with TemporaryDirectory() as folder:
        for skill in skills:
            text = skillformat.compose(
                name=skill["name"], description=skill["description"], instructions="Help.", tools=[]
            )
            own = [each["query"] for each in examples if each["skill"] == skill["name"]]
            (Path(folder) / skill["name"]).mkdir()
            (Path(folder) / skill["name"] / "SKILL.md").write_text(skillformat.add_examples(text, own))
        return FolderRouter(folder)


def share(results: Iterable[object]) -> str:
    return f"{fmean(map(bool, results)):.3f}"


def accuracy(data: Path, examples: list[Row]) -> None:
    router = router_over(read(data, "skills"), examples)
    answered = [
        [(row, router.answer(row["query"])) for row in read(data, name)]
        for name in ("queries", "no-skill", "multi-skill")
    ]
    for half, wanted in {"tuning": {True}, "held out": {False}, "all": {True, False}}.items():
        one, none, two = ([(row, got) for row, got in rows if row["tuning"] in wanted] for rows in answered)
        figures = {
            "recall@1": share(row["skill"] in got["skills"][:1] for row, got in one),
            "recall@5": share(row["skill"] in got["skills"][:5] for row, got in one),
            "activates or offers": share(got["active"] or got["offered"] for _, got in one),
            "right one active": share(row["skill"] in got["active"] for row, got in one),
            "silent": share(not (got["active"] or got["offered"]) for _, got in none),
            "both active": share({*row["skills"]} <= {*got["active"]} for row, got in two),
            "both active or offered": share({*row["skills"]} <= {*got["active"], *got["offered"]} for row, got in two),
        }
        print(f"  {half:9}", *(f"{name} {value};" for name, value in figures.items()))


def small_libraries(data: Path, examples: list[Row]) -> None:
    skills, queries, none, rng = read(data, "skills"), read(data, "queries"), read(data, "no-skill"), random.Random(1)
    for size in (1, 5):
        found, quiet = [], []
        for _ in range(20):
            router = router_over(chosen := rng.sample(skills, size), examples)
            own = [row for row in queries if any(row["skill"] == skill["name"] for skill in chosen)]
            found += [row["skill"] in router.answer(row["query"])["active"] for row in own[:20]]
            quiet += [not router.answer(row["query"])["active"] for row in rng.sample(none, 40)]
        print(f"  {size} skills: right one active {share(found)}; none active when none fits {share(quiet)}")


def large_library(data: Path, more: str) -> None:
    """ToolE's skills among 9,801 made of two real descriptions' halves."""
    from skillhub.engine.index import Index
    from skillhub.library.routing import route_among
    from skillhub.transfer.folder_routing import FolderRouter

    cards, real, rng = router_over(read(data, "skills"), []).cards, FolderRouter(more).cards, random.Random(1)
    for label, size in (("with the real skills", len(cards) + len(real)), ("at 10,000", 10_000)):
        while len(cards) < size:
            one, other = (real.pop(0),) * 2 if size < 10_000 else rng.sample(cards[199:800], 2)
            text = one.description[: len(one.description) // 2] + other.description[len(other.description) // 2 :]
            cards.append(replace(one, id=len(cards), description=text))
        index, started, took, results = Index(cards), time.process_time(), [], []
        route_among(index, "")
        embedded = time.process_time() - started
        for row in [*read(data, "queries")[::4], *read(data, "no-skill")]:
            started = time.process_time()
            results.append((row.get("skill"), route_among(index, row["query"])))
            took.append(1000 * (time.process_time() - started))
        found = share(name in [cards[pk].name for pk in got.scores][:5] for name, got in results if name)
        print(
            f"{label} ({size:,}): recall@5 {found};",
            f"activates or offers {share(got.active or got.runners_up for name, got in results if name)};",
            f"silent {share(not (got.active or got.runners_up) for name, got in results if not name)};",
            f"CPU a message p50 {quantiles(took, n=20)[9]:.1f} ms, p95 {quantiles(took, n=20)[18]:.1f} ms;",
            f"embedding them all {embedded:.0f} s",
        )


def main() -> None:
    os.environ.setdefault("SKILLHUB_DATA_DIR", ".cache/bench-routing")
    read_settings()
    wait_for_embedding_model()
    data = Path(sys.argv[1])
    for label, examples in {"Descriptions only": [], "Five examples": read(data, "examples")}.items():
        print(label)
        accuracy(data, examples)
        small_libraries(data, examples)
    if len(sys.argv) > 2:
        large_library(data, sys.argv[2])


if __name__ == "__main__":
    main()
