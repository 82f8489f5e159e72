"""Options that several commands share."""

from datetime import datetime
from pathlib import Path

import click
from platformdirs import user_data_path


class Moment(click.ParamType[datetime]):
    """An ISO 8601 time. The command applies the configured zone to one that has none."""

    name = "time"

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> datetime:
        try:
            return datetime.fromisoformat(value)
        except ValueError:
            self.fail(f"{value!r} is not an ISO 8601 time such as 2013-11-10T06:00Z", param, ctx)


config_option = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    envvar="PDS_CONFIG",
    help="A TOML file of settings.",
)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print JSON Lines, for programs."
)
speed_option = click.option(
    "--speed",
    type=click.FloatRange(min=0, min_open=True),
    help="Pace the timeline at this many times real time: 3600 is an hour a second.",
)
data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=user_data_path("pds-stream"),
    help="The console's folder: its log, history and tokens.  [default: your data folder]",
)
