"""The base of every fact and report."""

from typing import Self

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    # Building validators on first use keeps the models of other commands out of start-up time.
    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changed: object) -> Self:
        """A copy with these fields changed. Unlike `model_copy`, it refuses a misspelt one."""
        if unknown := changed.keys() - type(self).model_fields.keys():
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)}")
        return self.model_copy(update=changed)
