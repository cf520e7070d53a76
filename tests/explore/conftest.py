import pytest

from eraca_dash.server.app import create_app
from eraca_dash.shell.settings import Settings


@pytest.fixture(scope="module")
def templates(tmp_path_factory):
    app = create_app(Settings.local([], home=tmp_path_factory.mktemp("server")))
    with app.server.app_context():
        yield
