"""What the service serves to browsers."""

from litestar.types import ControllerRouterHandler

HANDLERS: list[ControllerRouterHandler] = []
