"""An app with sockets, streams and a long poll, and a real server for it."""

import asyncio
import socket
import threading
import time
import zlib
from contextlib import contextmanager

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, StreamingResponse
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocketDisconnect

HELPERS = """<!doctype html><body><button id=go>Go</button><p id=out></p><script>
const say = (...words) => (console.log(...words), out.append(words.join(" "), ";"));
const watch = (line) => Object.assign(line, { onopen: () => say("open"), onerror: () => say("error", line.readyState),
  onmessage: (e) => say(e.data), onclose: (e) => say("close", e.code, e.wasClean, e.reason || "-") });
const read = async (response) => { for await (const part of response.body) say(new TextDecoder().decode(part)) };
</script>"""


async def echo(line):
    await line.accept(next(iter(line.scope["subprotocols"][1:]), None), [(b"set-cookie", b"seat=4")])
    while (message := await line.receive())["type"] == "websocket.receive":
        line.app.state.heard.append(text := message.get("text"))
        if text == "leave":
            return await line.close(4001, "enough")
        if text == "who":
            text = f"{line.cookies['user']} {line.headers['origin'] == f'http://{line.url.netloc}'}"
        if text == "think":
            text = await asyncio.to_thread(lambda: time.sleep(0.05) or "thought")
        await (line.send_bytes(message["bytes"][::-1]) if text is None else line.send_text(text))
    return line.app.state.heard.append(message["code"])


async def flood(line):
    await line.accept()
    with pytest.raises((WebSocketDisconnect, RuntimeError)):  # noqa: PT012
        while True:
            await line.send_text("more")


def stream(chunks, **options):
    return lambda request: StreamingResponse(chunks(request), **options)


async def events(request):
    last = request.headers.get("last-event-id", "").encode("latin-1").decode()
    yield f"retry: 20\n: note\n\nid: é7\nevent: from\ndata: {last}\r"
    await asyncio.sleep(0.01)
    yield "\ndata:b\r\n\r\ndata: last\n\ndata: unfinished\n"


async def ticks(request):
    try:
        for number in range(1, 10**6):
            await asyncio.sleep(1)
            yield f"data: tick {number}\n\n"
    finally:
        request.app.state.heard.append("stopped")


async def parts(request):
    yield "first"
    yield await request.app.state.news.get()


async def packed(request):
    packer = zlib.compressobj(wbits=31)
    async for part in parts(request):
        yield packer.compress(part.encode()) + packer.flush(zlib.Z_SYNC_FLUSH)


async def endless(request):
    while True:
        yield bytes(1 << 20)
        await asyncio.sleep(0)


async def poll(request):
    request.app.state.heard.append("poll")
    return PlainTextResponse(await request.app.state.news.get())


async def tell(request):
    request.app.state.news.put_nowait("news")
    return PlainTextResponse("told")


async def slow(request):
    await asyncio.sleep(0.1)
    return PlainTextResponse("slow")


def make_app(script, headers=None, markup=""):
    """`app.state.heard` lists what the app has noticed."""

    async def page(request):
        response = HTMLResponse(f"{HELPERS}{markup}<script>{script}</script>", headers=headers)
        response.set_cookie("user", "ann")
        return response

    app = Starlette(
        routes=[
            Route("/", page),
            Route("/other", lambda request: HTMLResponse("Other")),
            Route("/moved", lambda request: RedirectResponse("/parts", headers={"set-cookie": "hop=1"})),
            Route("/events", stream(events, media_type="text/event-stream")),
            Route("/ticks", stream(ticks, media_type="text/event-stream")),
            Route("/parts", stream(parts)),
            Route("/packed", stream(packed, headers={"content-encoding": "gzip"})),
            Route("/endless", stream(endless)),
            Route("/poll", poll),
            Route("/slow", slow),
            Route("/tell", tell, methods=["POST"]),
            WebSocketRoute("/echo", echo),
            WebSocketRoute("/flood", flood),
        ]
    )
    app.state.heard, app.state.news = [], asyncio.Queue()
    return app


@contextmanager
def on_loopback(app, **options):
    config = uvicorn.Config(app, ws="wsproto", log_level="critical", log_config=None, **options)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        (thread := threading.Thread(target=server.run, args=[[listener]], daemon=True)).start()
        try:
            yield f"{'https' if config.is_ssl else 'http'}://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = server.force_exit = True
            thread.join(10)
