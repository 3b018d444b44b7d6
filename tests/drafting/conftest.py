import shutil

import pytest

from tests.drafting.support import CONFIGS


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A working folder that holds a copy of the example configs."""
    shutil.copytree(CONFIGS, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def real_project(project, real_data):
    """The same, with the tools' real configs under `real`."""
    shutil.copytree(real_data / "configs", project / "real", copy_function=shutil.copyfile)
    return project
