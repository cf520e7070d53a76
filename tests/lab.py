"""What the tests of the lab server share."""

from functools import partial

import argon2
import pytest

PASSWORD = "a long password"


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    """Import this into a test module: real Argon2, at a cost that suits a hundred sign-ins."""
    cheap = partial(argon2.PasswordHasher, time_cost=1, memory_cost=8, parallelism=1)
    monkeypatch.setattr(argon2, "PasswordHasher", cheap)
