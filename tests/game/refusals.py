import pytest

from domain.refusal import Refusal


def refusal_of(table, command, at=None):
    """The kind, code and rule with which the command is refused."""
    with pytest.raises(Refusal) as refusal:
        table.do(command, at)
    return type(refusal.value), refusal.value.code, refusal.value.rule
