from tests.disputes.house import auditor, node

__all__ = ["auditor", "node"]
