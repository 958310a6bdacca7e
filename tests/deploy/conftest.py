import os

import pytest

from tests.deploy import image as dockerfile
from tests.deploy.tools import lacking, output


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    if os.geteuid() != 0:
        lacking("root, to run the image's steps as the image's users")
    folder = tmp_path_factory.mktemp("image")
    # In memory, since deleting its many files from a disk can take as long as the build.
    output("mount", "-t", "tmpfs", "tmpfs", folder)
    try:
        yield dockerfile.build(folder)
    finally:
        output("umount", "--lazy", folder)
