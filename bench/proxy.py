"""A relay on loopback that counts the bytes between a client and its server."""

import contextlib
import socket
import socketserver
import threading
from collections.abc import Iterator
from urllib.parse import urlsplit


def relay(source: socket.socket, target: socket.socket, sizes: list[int]) -> None:
    with contextlib.suppress(OSError):
        while block := source.recv(1 << 16):
            sizes.append(len(block))
            target.sendall(block)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)


@contextlib.contextmanager
def counting_proxy(url: str) -> Iterator[tuple[str, list[int]]]:
    """Gives a URL that leads to the same server, and the sizes of the blocks that pass in either direction."""
    parts = urlsplit(url)
    sizes: list[int] = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection((parts.hostname, parts.port or 5432)) as server:
                replies = threading.Thread(target=relay, args=(server, self.request, sizes))
                replies.start()
                relay(self.request, server, sizes)
                replies.join()

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever).start()
        user, at, _ = parts.netloc.rpartition("@")
        try:
            yield parts._replace(netloc=f"{user}{at}127.0.0.1:{proxy.server_address[1]}").geturl(), sizes
        finally:
            proxy.shutdown()
