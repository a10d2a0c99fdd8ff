"""Queries on what the user has answered about a sheet's columns."""

import json
from collections.abc import Sequence

from pulsecrete.sheets.api import ColumnMap, to_cell
from pulsecrete_devices.record.connection import Queries


class AnswerQueries(Queries):
    """An answer holds, in every project, for one task and one set of headers in any order."""

    def recall(self, task: str, headers: Sequence[str]) -> ColumnMap | None:
        query = "SELECT renames, constants FROM column_answers WHERE task = ? AND headers = ?"
        row = self._db.run(query, task, _key(headers)).fetchone()
        if row is None:
            return None
        renames, values = map(json.loads, row)
        cells = {name: to_cell(value) for name, value in values.items()}
        return ColumnMap(renames, cells, "the answer remembered for these headers")

    def remember(
        self,
        task: str,
        headers: Sequence[str],
        renames: dict[str, str],
        values: dict[str, float | str],
    ) -> None:
        """In place of any earlier answer. An empty one is forgotten."""
        key = _key(headers)
        self._db.run("DELETE FROM column_answers WHERE task = ? AND headers = ?", task, key)
        if renames or values:
            answer = {"renames": json.dumps(renames), "constants": json.dumps(values)}
            self._db.insert("column_answers", task=task, headers=key, **answer)


def _key(headers: Sequence[str]) -> str:
    return json.dumps(sorted(filter(None, map(str.strip, headers))))
