"""What a task is."""

from collections.abc import Callable, Collection
from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from pulsecrete.core.columns import Column, Interval
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.indirect import INDIRECT_TESTS, IndirectTest
from pulsecrete.core.tasks.rebound import MEDIAN_OF_NINE, ImpactRule
from pulsecrete.core.tasks.scope import Scope
from pulsecrete.core.tasks.terms import Effect

Rule = Callable[[Readings], None]  # completes or checks the readings in place


class Combination(Struct, frozen=True):
    """A sum of inputs, or a ratio of two sums, that has limits of its own."""

    name: str
    unit: str
    limits: Interval
    sum_of: tuple[str, ...]
    divided_by: tuple[str, ...] = ()


class Derivation(NamedTuple):
    """One way to work an input out from other columns. Several may share a rule."""

    target: str
    sources: tuple[str, ...]
    derive: Rule
    spans_rows: bool = False  # whether a row's value depends on other rows


class MixIdentity(NamedTuple):
    """What tells one mix from another."""

    inputs: tuple[str, ...] = ()
    only_within_study: bool = False  # two laboratories' mixes may agree in all of these inputs


class Task(Struct, frozen=True, eq=False, dict=True):
    """A kind of estimate. `helpers` are read too, to derive or check the inputs."""

    name: str
    summary: str
    inputs: tuple[Column, ...]
    helpers: tuple[Column, ...] = ()
    required_any: tuple[str, ...] = ()  # inputs that may be unknown, but not all in one row
    combinations: tuple[Combination, ...] = ()
    derivations: tuple[Derivation, ...] = ()
    checks: tuple[Rule, ...] = ()
    effects: tuple[Effect, ...] = ()
    # The terms that hold where there is a rebound number. Their inputs are NaN where unknown.
    rebound_effect: Effect | None = None
    mix: MixIdentity = MixIdentity()
    scope: Scope = Scope()
    impact_rule: ImpactRule = MEDIAN_OF_NINE  # a code of practice may replace it
    is_lightweight: bool = False
    has_mix_amounts: bool = False  # its inputs are the ingredients of a cubic metre, and an age
    needs_every_column: bool = False  # a column may have gaps, but may not be absent

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.inputs + self.helpers

    @property
    def indirect_tests(self) -> list[IndirectTest]:
        """With any, its rows are readings at places. With none, each row stands alone."""
        return list(filter(self.takes, INDIRECT_TESTS))

    @property
    def main_test(self) -> IndirectTest:
        """The test that every model of the task takes."""
        return self.indirect_tests[0]

    def takes(self, test: IndirectTest) -> bool:
        """A user's own column of the same name counts only if that name states a unit."""
        return self.has_input(test.column.name) if test.column.unit else test.column in self.inputs

    def has_input(self, name: str) -> bool:
        return any(column.name == name for column in self.inputs)

    def sources_of(self, name: str) -> tuple[str, ...]:
        """The columns from which an input can be derived instead, if any."""
        return next((d.sources for d in self.derivations if d.target == name), ())

    def is_given(self, name: str, found: Collection[str]) -> bool:
        """Whether the found columns hold the column, or can derive it."""
        ways = (d.sources for d in self.derivations if d.target == name)
        return name in found or any(all(s in found for s in sources) for sources in ways)

    def missing(self, found: Collection[str]) -> list[str]:
        """The needed inputs that the found columns neither hold nor can derive."""
        needed = [c.name for c in self.inputs if c.empty == "required" or self.needs_every_column]
        if not any(self.is_given(name, found) for name in self.required_any):
            needed += self.required_any
        return [name for name in needed if not self.is_given(name, found)]

    def spans_rows(self, found: Collection[str]) -> bool:
        """Whether a table with these columns cannot be read in parts."""
        spanning = [d for d in self.derivations if d.spans_rows]
        return any(source in found for d in spanning for source in d.sources)

    @cached_property
    def _rules(self) -> tuple[Rule, ...]:
        return (*dict.fromkeys(derivation.derive for derivation in self.derivations), *self.checks)

    def apply_rules(self, readings: Readings) -> None:
        """Complete and check the readings in place."""
        for rule in self._rules:
            rule(readings)

    def apply_checks(self, readings: Readings) -> None:
        for check in self.checks:
            check(readings)


@lru_cache(maxsize=16)
def needing_main_test(task: Task) -> Task:
    """The task as it is trained, and as it stands for a model that takes no rebound alone."""
    if task.rebound_effect is None or not task.required_any:
        return task
    main = task.main_test.column.name
    inputs = (replace(c, empty="required") if c.name == main else c for c in task.inputs)
    return replace(task, inputs=tuple(inputs), required_any=())
