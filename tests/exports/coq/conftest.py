import shutil

import pytest

from certified.system.files import proofs_folder
from tests.exports.coq.running import make, shell


@pytest.fixture(scope="session")
def development(tmp_path_factory):
    """The development, built once from its sources alone."""
    folder = tmp_path_factory.mktemp("coq") / "development"
    shutil.copytree(proofs_folder() / "coq", folder)
    shell(folder, "make", "clean")
    code, log = make(folder)
    assert code == 0, log
    return folder
