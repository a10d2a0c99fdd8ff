"""Which indirect tests a task takes, and which a core has."""

import math

from pulsecrete.core.columns import Column
from pulsecrete.core.tasks import TASKS
from pulsecrete.core.tasks.custom import custom_task
from pulsecrete.core.tasks.indirect import PULSE_TEST, REBOUND_TEST
from pulsecrete.structures.survey.cores import Core


def test_each_shipped_task_has_its_indirect_tests():
    found = {name: task.indirect_tests for name, task in TASKS.items()}
    assert found == {"upv": [PULSE_TEST, REBOUND_TEST], "lwac": [PULSE_TEST], "rac": []}


def test_a_users_own_rebound_column_is_no_hammer():
    assert custom_task([Column("rebound"), Column("velocity_m_s")]).indirect_tests == [PULSE_TEST]


def test_a_core_gives_its_reading_in_the_test_of_the_site_line():
    core = Core("A1", {"velocity_m_s": 4200.0}, 30.0, rebound=38.0)
    assert (core.test, core.value_in(PULSE_TEST)) == (PULSE_TEST, 4200)
    assert core.test.on_line_scale(core.value_in(PULSE_TEST)) == 4.2


def test_a_core_with_no_reading_has_no_test():
    core = Core("A1", {}, 30.0)
    assert core.test is None
    assert math.isnan(core.value_in(PULSE_TEST))
