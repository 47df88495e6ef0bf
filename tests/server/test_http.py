import asyncio
import http.client
import json
from urllib.parse import urlsplit

import pytest
from mcp import Client

from tagwright.server.http import MOST_REQUEST_BYTES, HttpSettings

TOKEN = "s3cret-token"
CALL = json.dumps(
    {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "tag_pos", "arguments": {"text": "private words", "model": "crf"}},
    }
)


def post(url, body=CALL, wait=True, **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    usual = {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "Authorization": f"Bearer {TOKEN}",
    }
    connection.request("POST", "/mcp", body, usual | headers)
    reply = connection.getresponse() if wait else None
    found = reply and (reply.status, reply.read().decode(), reply.getheader("mcp-session-id"))
    connection.close()
    return found


def test_guards_and_logs(http_server):
    with http_server("--allow-host", "tags.example.org", TAGWRIGHT_TOKEN=TOKEN) as (url, log):
        post(url, wait=False)  # a client that vanishes
        status, body, session = post(url)
        assert (status, "private" in body, session) == (200, True, None)
        assert post(url, Host="tags.example.org", Origin="https://tags.example.org")[0] == 200
        assert post(url, Authorization="")[0] == post(url, Authorization="Bearer wrong")[0] == 401
        assert post(url, Host="other.example.org")[0] == 421
        assert post(url, Origin="https://other.example.org")[0] == 403
        assert post(url, "", **{"Content-Length": str(MOST_REQUEST_BYTES + 1)})[0] == 413
        assert post(url, '{"private": "words"}')[0] == 400
        assert "private words" in post(url, CALL.replace('"crf"', '"private words"'))[1]
    assert "tag_pos answered" in log.read_text()
    assert "private" not in log.read_text()
    assert TOKEN not in log.read_text()


def test_several_workers_never_cross_answers(http_server):
    async def converse(url, number):
        async with Client(url) as client:
            results = [
                await client.call_tool("tag_pos", {"text": f"Room {number}x{turn}", "model": "crf"})
                for turn in range(5)
            ]
        return [result.structured_content["sentences"][0]["words"][1] for result in results]

    async def all_at_once(url):
        return await asyncio.gather(*(converse(url, number) for number in range(8)))

    with http_server("--workers", 2) as (url, _):
        assert asyncio.run(all_at_once(url)) == [[f"{number}x{turn}" for turn in range(5)] for number in range(8)]


def test_off_loopback_needs_a_token_and_still_checks_the_host(cli, monkeypatch):
    monkeypatch.delenv("TAGWRIGHT_TOKEN", raising=False)
    monkeypatch.setattr("uvicorn.run", lambda *arguments, **options: pytest.fail("it started"))
    assert "TAGWRIGHT_TOKEN" in cli("serve", "--http", "--host", "0.0.0.0", fails=True).stderr
    security = HttpSettings(
        host="0.0.0.0", port=1, workers=1, allowed_hosts=[], roots=[], models=[], result_bytes=8000
    ).security()
    assert (security.enable_dns_rebinding_protection, security.validate_host, security.validate_origin) == (
        True,
        True,
        True,
    )
