from tests.kits import first_setup, setup

__all__ = ["first_setup", "setup"]
