"""Traps that lose the replies to a client's writes."""

import re


def losing_replies(proxy, *requests):
    """Cuts the first reply to each of these short, once the service has acted. One more becomes a 503."""

    def cut(link, chunk):
        link.muted = True  # What is still on its way must spring no other trap.
        link.client.sendall(chunk[:-5])
        link.cut()

    def overloaded(link, _):
        link.muted = True
        link.client.sendall(
            b"HTTP/1.1 503 \r\nretry-after: 1\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"
        )
        link.cut()

    return [proxy.on_answer(lambda link, _: b"/bots " in link.request, overloaded)] + [
        proxy.on_answer(lambda link, chunk, line=line: re.match(line, link.request) and b'{"' in chunk, cut)
        for line in requests
    ]


WRITES = (
    rb"POST /v1/games ",
    rb"POST \S+/seats ",
    rb"POST \S+/bots ",
    rb"PUT \S+/seed ",
    rb"PUT \S+/moves/",
    rb"PUT \S+/moves/\d\d ",
)
