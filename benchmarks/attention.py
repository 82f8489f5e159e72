"""How good are the reports put forward on the recorded timeline, and how often is it spoken?"""

import json
import os
from pathlib import Path

from pds_stream import Engine
from pds_stream.cli.playback import play
from pds_stream.formats.inputs import InputOptions, read_events

INFORMATIVE = "Related and informative"


def measure(data: Path) -> dict[str, float]:
    """Only tweets have crowd labels (CrisisLex's), so the share is of the tweets put forward."""
    rows = map(json.loads, (data / "haiyan/recorded_labels.jsonl").read_bytes().splitlines())
    labels = {row["id"]: row["informativeness"] for row in rows}
    events = read_events([str(data / "haiyan/recorded.jsonl")], InputOptions())
    forward, copies, documents, spoken = set(), set(), 0, 0
    for _, step in play(Engine(), events):
        if step.report:
            documents += 1
            spoken += bool(step.messages)
            if step.report.reading.copy_of:
                copies.add(step.report.id)
        for message in step.messages:
            forward.update(document.id for document in getattr(message, "documents", ()))
    labelled = [labels[id_] for id_ in forward if id_ in labels]
    return {
        "reports put forward": len(forward),
        "of them labelled": len(labelled),
        "informative share": labelled.count(INFORMATIVE) / len(labelled),
        "informative share of all": list(labels.values()).count(INFORMATIVE) / len(labels),
        "copies put forward": len(forward & copies),
        "share of documents that cause a message": spoken / documents,
    }


if __name__ == "__main__":
    for name, figure in measure(Path(os.environ["PDS_DATA"])).items():
        print(f"{name:42}{figure:8.3g}")
