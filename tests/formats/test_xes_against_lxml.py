"""The tag splitter and a full XML parser must agree on logs that use all of XML's spellings."""

import random

import pytest
from lxml import etree

from pds_stream.formats import tags

LETTERS = "ab éñ<>&\"'/=-?!]\t\n"
NAMED = {"<": "&lt;", ">": "&gt;", "&": "&amp;", '"': "&quot;", "'": "&apos;"}
ASIDES = [
    *("", "", "", "\r\n\t", "stray > 'words' &amp; /", "<!---->", "<!-- <event> ?> ]]> ' -->"),
    *("<![CDATA[<trace> <!-- ]] > ]]>", "<![CDATA[]]>", '<?note <event/> --> " ?>'),
]
DOCTYPES = ["", "<!DOCTYPE log>", "<!DOCTYPE log [<!ELEMENT log ANY>\n]>"]


class Writer:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.prefix = self.chance.choice(["", "xes:"])

    def log(self):
        encoding = self.chance.choice(["UTF-8", "utf-8", "ISO-8859-1", "UTF-16", "windows-1252"])
        traces = "".join(self.trace() for _ in range(self.chance.randint(1, 3)))
        inner = self.element("global", self.attributes()) + self.attributes() + traces
        root = self.element("log", inner, ' xmlns="urn:a" xmlns:xes="urn:b"')
        top = f"<?xml version='1.0' encoding='{encoding}'?>{self.chance.choice(DOCTYPES)}"
        return f"{top}{root}<!-- end -->\n".encode(encoding)

    def trace(self):
        events = [self.element("event", self.attributes() + self.name()) for _ in range(3)]
        parts = [self.name(), self.attributes(), *events]
        self.chance.shuffle(parts)
        return self.element("trace", "".join(parts))

    def name(self):
        return self.attribute("string", "concept:name", 0)

    def attributes(self, depth=0):
        kinds = self.chance.choices(["string", "string", "list", "container"], k=2 - depth)
        return "".join(self.attribute(k, self.chance.choice("pqr"), depth) for k in kinds)

    def attribute(self, kind, key, depth):
        pairs = [("key", key), ("value", "x" + "".join(self.chance.choices(LETTERS, k=3)))]
        inner = self.attributes(depth + 1) if self.chance.random() < 0.3 else ""
        if self.chance.random() < 0.3:
            pairs.reverse()
        written = "".join(self.pair(*pair) for pair in pairs)
        return self.element(
            kind, self.element("values", inner) if kind == "list" else inner, written
        )

    def pair(self, name, value):
        choose = self.chance.choice
        quote, spelt = choose('""\''), ""
        for letter in value:
            escapes = [f"&#{ord(letter)};", f"&#x{ord(letter):X};", NAMED.get(letter, letter)]
            spelt += choose(escapes if letter in f"<&{quote}" else [letter] * 20 + escapes)
        before, equals = choose([" ", " ", " ", "\r\n  "]), choose(["=", "=", "=", " = "])
        return f"{before}{name}{equals}{quote}{spelt}{quote}"

    def element(self, name, inner, attributes=""):
        name, space = self.prefix + name, self.chance.choice(["", " ", "\n"])
        if not inner and self.chance.random() < 0.7:
            return f"<{name}{attributes}{space}/>"
        aside = self.chance.choice(ASIDES)
        return f"<{name}{attributes}{space}>{aside}{inner}{aside}</{name}{space}>"


def strings(element):
    return {each.get("key"): each.get("value").strip() for each in element.iterfind("{*}string")}


def steps_by_lxml(log):
    for trace in etree.fromstring(log).iterfind("{*}trace"):
        for event in trace.iterfind("{*}event"):
            context = strings(trace) | strings(event)
            yield strings(trace)["concept:name"], context.pop("concept:name"), context


@pytest.mark.parametrize("piece", [3, 50, 100_000])
def test_generated_logs_read_as_lxml_reads_them(read, monkeypatch, piece):
    monkeypatch.setattr(tags, "_PIECE", piece)
    for seed in range(piece, piece + 40):
        log = Writer(seed).log()
        steps = [(step.episode, step.action, step.context) for step in read("log.xes", log)]
        assert steps == list(steps_by_lxml(log)), log
