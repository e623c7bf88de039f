"""Results written by the tests, to drive every report through `framecheck report`."""
import json
from pathlib import Path

from helpers import run


def places(*names):
    return [{"name": name, "line": 1} for name in names]


def check(**fields):
    return {"subject": "mine.c", "cases": 10, "failed": 0, "verdict": "pass", **fields}


def finding(**fields):
    return {"subject": "mine.c", "family": "vm", "fault": "missing-frame", "shape": "method hidden",
            "skip": 0, "count": 1, "depth": 2, "expected": places("m0"), "actual": [],
            "reproduce": "framecheck check mine.c", **fields}


def timing(**fields):
    return {"subject": "mine.c", "family": "vm", "shape": "method*10", "skip": 1, "count": 1,
            "window": "top", "depth": 10, "ns": 4.1, "ns_low": 4.0, "ns_high": 4.4, **fields}


def comparison(**fields):
    return {"base": "old.c", "head": "mine.c", "shape": "method*10", "skip": 0, "count": None,
            "metric": "time", "ratio": 1.0, "ratio_low": 0.99, "ratio_high": 1.01,
            "threshold": 0.05, "verdict": "same", **fields}


def replay(**fields):
    return {"name": "a-case", "subject": "mine.c", "expected": "pass", "got": "pass",
            "verdict": "pass", **fields}


def difference(fault=None):
    return {"shape": "method", "skip": 0, "count": 1, "truth": places("m0"),
            "columns": [{"subject": "mine.c", "fault": fault,
                         "answer": [] if fault else places("m0")}]}


def everywhere(text):
    """Results with `text` in every string that a user or a subject controls."""
    call = {"shape": text, "skip": 0, "count": 1, "api": text}
    place = {"name": text, "line": 1, "file": text, "module": text}
    strings = dict.fromkeys(
        ["subject", "detail", "hint", "output", "program", "reproduce", "note", "link"], text)
    wrong = finding(**call, **strings, group=1, kinds=[text], apis=[text, "b"], after=[call],
                    where=[place], legend=[{"kind": text, "summary": text}],
                    peers=[{"subject": text}, {"subject": text, "fault": "crash"}],
                    expected=[place], actual=places("other"))
    return {"checks": [check(subject=text, family=text, version=text, verdict="fail", reason=text,
                             notes=[text], kinds=[{"kind": text, "result": "crash"}]),
                       check(summary=text)],
            "findings": [wrong, {**wrong, "known": True, "group": 2},
                         {**wrong, "shape": f"{text} b", "apis": [f"{text} c"]}],
            "gates": [{"base": text, "head": text}],
            "omissions": [{"subject": text, "what": text}], "limits": [{**wrong, "trait": text}],
            "gone": [{"subject": text, "fault": "crash", "kinds": [text]}],
            "replays": [replay(name=text, subject=text, title=text, link=text, got=text)],
            "timings": [timing(subject=text, window=text, depth=depth, **call) for depth in (1, 9)],
            "comparisons": [comparison(base=text, head=text, detail=text, **call)],
            "machine": {text: text}, "notes": [text], "gaps": [text]}


def save(name="saved.json", **fields):
    path = Path(name).resolve()
    path.write_text(json.dumps({"format": 1, "checks": [], "findings": [], **fields}))
    return path


def render(flag, **fields):
    """The text of one format, such as "--html"."""
    return run("report", save(**fields), flag, "-").stdout
