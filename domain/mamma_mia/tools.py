"""What Mamma Mia! adds to the API."""

from domain.mamma_mia import oven_check
from domain.mamma_mia.oven_check import OvenCheck, OvenIngredients, OvenOrder, OvenReport
from domain.ruleset import Tool


def check_oven(check: OvenCheck) -> OvenReport:
    """Judge any Mamma Mia! oven

    For a dispute at a real table, or a what-if. The code that judges live games does it, and nothing
    is stored.
    """
    return oven_check.check_oven(check)


_MINIMALE = OvenOrder("green", "minimale", "salami", {"salami": 1, "pepper": 1})
OVEN_CHECK = Tool("oven-checks", check_oven, samples=(OvenCheck((OvenIngredients("salami", 2), _MINIMALE)),))
