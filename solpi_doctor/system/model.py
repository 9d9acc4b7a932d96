"""The base of every fact and report."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    # Building validators on first use keeps the models of other commands out of start-up time.
    model_config = ConfigDict(frozen=True, defer_build=True)
