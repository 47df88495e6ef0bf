"""tagwright serve"""

from pathlib import Path
from typing import Annotated

from typer import Option

from tagwright.cli import common
from tagwright.errors import TagwrightError


def serve(
    http: Annotated[bool, Option("--http", help="Serve Streamable HTTP at /mcp, not stdio.")] = False,
    host: Annotated[str | None, Option(help="127.0.0.1 by default. Off loopback, set TAGWRIGHT_TOKEN.")] = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="8000 by default.")] = None,
    root: common.Roots = None,
    model: common.Offered = None,
    default_model: Annotated[
        list[str] | None, Option(help="What `default` means for the tasks that this model does. Repeatable.")
    ] = None,
    tool: Annotated[list[str] | None, Option(help="Serve only this tool. Repeatable.")] = None,
    workers: Annotated[int | None, Option(min=1, help="Processes that serve HTTP.")] = None,
    allow_host: Annotated[list[str] | None, Option(help="A name that clients reach the server by. Repeatable.")] = None,
    result_bytes: Annotated[int, Option(min=8000, help="The most that one result may take.")] = 32_000,
    # Hosts often give up on a call after 60 s. The default leaves time to finish a step and sum up.
    call_seconds: Annotated[
        float, Option(min=0, help="After this long a call gives a partial result, and the next goes on. 0: never.")
    ] = 40,
    no_cache: Annotated[bool, Option("--no-cache", help="Keep no tags on disk.")] = False,
    mask: Annotated[bool, Option("--mask", help="Give out placeholders in place of personal data.")] = False,
    mapping: Annotated[Path | None, Option(help="With --mask, keep what they stand for in this file.")] = None,
) -> None:
    """Run the MCP server."""
    from tagwright.server.app import serve_stdio
    from tagwright.tools import Workspace, served_tools
    from tagwright.tools.masking import MaskingGate

    if mapping and not mask:
        raise TagwrightError("--mapping is for masking. Add --mask, or leave it out.")
    if mask and workers and workers > 1:
        raise TagwrightError("--mask needs one worker, since each would number its own placeholders. Drop --workers.")
    workspace = Workspace(
        root or (),
        model or (),
        result_bytes,
        default_models=default_model or (),
        tools=tool or (),
        call_seconds=call_seconds,
        cache=not no_cache,
        jobs=0,
    )
    if mask:
        MaskingGate(workspace, mapping=mapping)
    tools = list(served_tools(workspace))
    if not http:
        for name in common.given(host=host, port=port, workers=workers, allow_host=allow_host):
            raise TagwrightError(
                f"--{name.replace('_', '-')} is for HTTP. Add --http, or leave it out to serve on stdio."
            )
        serve_stdio(workspace)
        return
    from tagwright.server.http import HttpSettings, serve_http

    serve_http(
        HttpSettings(
            host=host or "127.0.0.1",
            port=8000 if port is None else port,
            workers=workers or 1,
            allowed_hosts=allow_host or [],
            roots=list(map(str, workspace.roots)),
            models=model or [],
            default_models=workspace.default_models,
            tools=tools,
            result_bytes=result_bytes,
            call_seconds=call_seconds,
            cache=not no_cache,
            mask=mask,
            mapping=mapping,
        )
    )
