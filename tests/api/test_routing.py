"""Litestar's router never backtracks, so a fixed word in one path could hide a parameter in another."""

import re

import pytest
from litestar import Litestar
from litestar.handlers import HTTPRouteHandler

from domain import registry
from service.api.routes import operations
from tests.support.api import HttpTable

ID = "00000000-0000-4000-8000-000000000000"
LOOK_ALIKES = {
    ("GET", "/v1/rulesets/{ruleset}/ratings"),
    ("GET", "/v1/players/{player_id}"),
    ("PATCH", "/v1/players/me"),
    ("GET", "/v1/players/me/tokens"),
    ("DELETE", "/v1/players/me/tokens/{token_id}"),
    ("DELETE", "/v1/games/{game_id}/seats/{seat}"),
    ("PUT", "/v1/games/{game_id}/seats/me/seed"),
}


def handler(method, path):
    async def answer() -> None: ...

    return HTTPRouteHandler(path.replace("}", ":str}"), http_method=method, name=f"{method} {path}")(answer)


@pytest.mark.parametrize("ruleset", registry.current())
def test_every_path_reaches_its_own_operation(ruleset):
    def shape(route):
        return route[0], re.sub(r"{\w+}", "{}", route[1])

    routes = {shape(each): each for each in (*LOOK_ALIKES, *((op.method, op.path) for op in operations()))}
    router = Litestar([handler(*each) for each in routes.values()], openapi_config=None, logging_config=None)
    for method, path in routes.values():
        values = {name: ruleset if name == "ruleset" else ID for name in re.findall(r"{(\w+)}", path)}
        _, found, _, taken, _ = router.asgi_router.handle_routing(path=path.format_map(values), method=method)
        assert (found.name, taken) == (f"{method} {path}", values)


def test_a_move_gets_the_same_reply_with_and_without_the_router(server):
    player, path, legal = HttpTable(server).turn()
    for body in ({"type": "castle"}, legal[0]):
        direct = player.put(path, body)
        routed = player.put(path, body, headers={"Origin": "https://cards.example"})
        assert (routed.status_code, routed.content) == (direct.status_code, direct.content)
        assert routed.headers["access-control-allow-origin"] == "*"
