import json
import os
import re
import subprocess
import sys

import msgspec
import pytest

from pds_stream.errors import PdsError
from pds_stream.settings.configuration import changed_settings, load_configuration, load_settings
from pds_stream.settings.daemon import DaemonSettings
from pds_stream.settings.engine import Settings
from pds_stream.settings.kafka import KafkaSettings
from tests.broker import ROOT

MANUAL = (ROOT / "docs" / "operating.md").read_text()


@pytest.fixture
def file(tmp_path):
    def write(text):
        (path := tmp_path / "pds.toml").write_text(text)
        return path

    return write


def test_flags_beat_the_environment_which_beats_the_file(file, monkeypatch):
    path = file('id_window = 5\n[kafka]\nprefix = "file"\npartitions = 2\nreplicas = 3')
    for name, value in [("KAFKA_PREFIX", "env"), ("KAFKA_PARTITIONS", "4"), ("ID_WINDOW", "6")]:
        monkeypatch.setenv(f"PDS_{name}", value)
    kafka = load_configuration(path, kafka={"prefix": "flag", "partitions": None}).kafka
    assert (kafka.prefix, kafka.partitions, kafka.replicas) == ("flag", 4, 3)
    assert load_settings(path) == Settings(id_window=6)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('[kafka]\nbootstrapp = "a:1"', "kafka: .*bootstrapp"),
        ("[daemon]\nparsers = 0", "daemon.parsers: .*>= 1"),
        ('[kafka]\nbootstrap = "localhost"', "HOST:PORT"),
        ('[kafka]\nbootstrap = "me:hush@host:1"', "no scheme or login"),
        ('[kafka]\nprefix = "a b"', "kafka.prefix"),
        ('[kafka]\nusername = "me"\npassword = "hush"', "SASL_SSL"),
        ('[kafka]\npassword = ["hush"]', "kafka.password"),
        ('[kafka]\npassword = "hush', "pds.toml"),
        ('[kafka]\nca_file = "ca.pem"', "SSL"),
    ],
)
def test_a_mistake_is_named_and_no_password_with_it(file, text, complaint):
    with pytest.raises(PdsError, match=complaint) as error:
        load_configuration(file(text))
    assert "hush" not in str(error.value)


def test_check_prints_the_manuals_example_without_the_password(file, cli):
    path = file(re.search(r"```toml\n([^`]*)```", MANUAL)[1])
    result = cli(
        "check", "--offline", "--config", path, env=os.environ | {"PDS_KAFKA_PASSWORD": "hush"}
    )
    assert json.loads(result.stdout)["kafka"]["username"] == "pds"
    assert "hush" not in result.stdout + result.stderr


def test_the_manual_names_every_setting():
    names = KafkaSettings.__struct_fields__ + DaemonSettings.__struct_fields__
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


def test_changed_settings_rebuild_the_settings():
    changes = {"timezone": "Asia/Manila", "reading": {"model": "en_core_web_lg"}}
    assert changed_settings(msgspec.convert(changes, Settings)) == changes
    assert changed_settings(Settings()) == {}


def test_the_light_commands_import_no_heavy_library():
    commands = ", ".join(f"pds_stream.cli.commands.{name}" for name in ("feed", "act", "subscribe"))
    clients = "pds_stream.stream.publisher, pds_stream.stream.subscriber"
    script = f"import sys, {clients}, {commands}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert not {"spacy", "gensim", "cvxpy"} & set(loaded)
