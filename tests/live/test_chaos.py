from contextlib import closing

from tests.chaos.faults import FAULTS
from tests.chaos.run import run
from tests.chaos.world import World
from tests.conftest import require, require_root


def test_every_fault_once_loses_and_doubles_nothing(tmp_path):
    require("java", "mvn", "initdb")
    require_root()
    with closing(World(tmp_path)) as world:
        result = run(world, records=10_000, faults=len(FAULTS), seed=1)

    assert result.problems == []
    assert result.produced >= 10_000
    assert result.outcomes["pass"]
    assert result.outcomes["not_evaluated"]
