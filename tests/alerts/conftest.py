import pytest

from tests.conftest import require
from tests.services.promtool import promtool_3


@pytest.fixture(scope="session", params=["prometheus2", "prometheus3"])
def promtool(request):
    if request.param == "prometheus2":
        require("promtool")
        return "promtool"
    require("go")
    return promtool_3()
