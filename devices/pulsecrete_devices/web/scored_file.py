"""One file of the Score page: its result, or what must be asked first."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pulsecrete import Model
from pulsecrete.core.api import EXTRAPOLATED, TOO_SLOW, Estimates, InputError, Note
from pulsecrete.plants.api import Plant
from pulsecrete.scoring import Scoring
from pulsecrete.sheets.api import AMBIGUOUS_NUMBER, Block, Form, ReadOptions
from pulsecrete_devices.web.column_step import ColumnStep
from pulsecrete_devices.web.kept_plant import KeptPlant
from pulsecrete_devices.web.rendering import VOICE
from pulsecrete_devices.web.scratch import KeptFile, scratch


class _ScoringWithLines(Scoring):
    """Also keeps the lines that the summary names."""

    def __init__(
        self, model: Model, source: Path, options: ReadOptions, sites: list[Plant]
    ) -> None:
        super().__init__(model, source, options, VOICE, sites)
        self.defects: list[str] = []
        self.extrapolated: list[str] = []
        self.ambiguous: Note | None = None

    def blocks(self) -> Iterator[tuple[Block, Estimates]]:
        for block, estimates in super().blocks():
            outside = np.flatnonzero(estimates.status == EXTRAPOLATED).tolist()
            self.extrapolated += [str(block.lines[row]) for row in outside]
            for row, notes in sorted(estimates.notes.items()):
                for note in notes:
                    if TOO_SLOW.matches(note):
                        self.defects.append(str(block.lines[row]))
                    elif AMBIGUOUS_NUMBER.matches(note):
                        self.ambiguous = self.ambiguous or note
            yield block, estimates


class ScoredFile:
    """It has a `download` only if its `step` has no problems."""

    def __init__(
        self, model_name: str, model: Model, plant: KeptPlant | None, upload: KeptFile
    ) -> None:
        self.model_name, self._model, self.plant, self.upload = model_name, model, plant, upload
        self.step = ColumnStep(upload, Form(model.task, ()))
        self.download = self.step.attempt(self._score)

    def _score(self, options: ReadOptions) -> KeptFile:
        sites = [self.plant.site] if self.plant and self.plant.site else []
        self.scoring = _ScoringWithLines(self._model, self.upload.path, options, sites)
        ending = "xlsx" if self.scoring.table.sheet else "csv"
        output = scratch().new(f"{Path(self.upload.name).stem}-scored.{ending}")
        self.scoring.write_estimates(ending, output.path)
        if self.scoring.ambiguous:
            raise InputError(self.scoring.ambiguous)
        return output

    @property
    def sheets_left_out(self) -> list[str]:
        return [sheet for sheet in self.step.sheets if sheet != self.scoring.table.sheet]
