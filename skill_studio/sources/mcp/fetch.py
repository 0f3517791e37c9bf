"""Asking a connected server for its skills and its prompts."""

import base64
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any
from urllib.parse import unquote

import anyio
from mcp import Client, MCPError, Method, types
from mcp.extensions.skills.client import verify_file
from mcp.extensions.skills.types import EXTENSION_ID, LIST_SKILLS, ListSkillsRequestParams, Skill
from mcp.shared.exceptions import ConnectionClosedError
from pydantic import ValidationError

from skill_studio.core.limits import SKILL_BYTES
from skill_studio.core.skill import SKILL_FILE
from skill_studio.sources.json_files import as_dict, as_text
from skill_studio.sources.mcp.report import (
    Limits,
    ServedPrompt,
    ServedSkill,
    ServerFailure,
)

_AT_ONCE = 8
_DEEPEST_FILE = 8
_UNREAD = "the connection ended before its text arrived"


class _RawPage(types.PaginatedResult):
    """A page of skills as sent. The SDK's own drops an invalid skill, and we must say why."""

    skills: list[Any]


_LIST_RAW = Method(LIST_SKILLS.name, ListSkillsRequestParams, _RawPage)


class ServerReader:
    """Reads a server into `skills` and `prompts`, which keep whatever came before a failure."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.skills: dict[str, ServedSkill] = {}
        self.prompts: dict[str, ServedPrompt] = {}
        self.has_listed_skills = False
        """Whether the server answered `skills/list`."""
        self._reads: list[Callable[[], Awaitable[None]]] = []

    async def run(self, client: Client) -> None:
        offers = client.server_capabilities
        if offers_skills(client):
            await self._list_skills(client)
        elif offers.resources:
            await self._list_resources(client)
        await self._read_all()
        if offers.prompts:
            await self._list_prompts(client)
            await self._read_all()

    async def _read_all(self) -> None:
        reads = iter(self._reads)
        self._reads = []

        async def work() -> None:
            for read in reads:
                await read()

        async with anyio.create_task_group() as workers:
            for _ in range(_AT_ONCE):
                workers.start_soon(work)

    async def _pages(self, noun: str, page_at: Callable[..., Awaitable[Any]]) -> list[Any]:
        entries: list[Any] = []
        cursor = None
        seen = set()
        for _ in range(self.limits.pages):
            try:
                page = await page_at(cursor=cursor)
            except MCPError as error:
                # Some servers declare every capability, whatever they implement.
                if error.code == types.METHOD_NOT_FOUND and cursor is None:
                    return []
                raise
            entries += getattr(page, noun)
            if len(entries) > self.limits.entries:
                raise ServerFailure(f"lists more than {self.limits.entries:,} {noun}")
            cursor = page.next_cursor
            # A cursor is opaque, so an empty one too leads to another page.
            if cursor is None:
                return entries
            if cursor in seen:
                raise ServerFailure(f"sends the same page of {noun} again and again")
            seen.add(cursor)
        raise ServerFailure(f"has more than {self.limits.pages:,} pages of {noun}")

    async def _list_skills(self, client: Client) -> None:
        async def page_at(cursor: str | None) -> _RawPage:
            page = await client.request(_LIST_RAW, ListSkillsRequestParams(cursor=cursor))
            self.has_listed_skills = True
            return page

        for number, raw in enumerate(await self._pages("skills", page_at), 1):
            uri = as_text(as_dict(raw).get("uri")) or f"entry-{number}"
            try:
                entry = Skill.model_validate(raw, by_name=False)
            except ValidationError as error:
                frontmatter = as_dict(as_dict(raw).get("frontmatter"))
                name = as_text(frontmatter.get("name")) or _name_in(uri)
                self.skills.setdefault(uri, ServedSkill(name, uri, fault=explain(error)))
            else:
                files = []
                if entry.resources != "dynamic":
                    files = [file.uri for file in entry.resources]
                self._expect(client, uri, files, entry)

    async def _list_resources(self, client: Client) -> None:
        uris = [each.uri for each in await self._pages("resources", client.list_resources)]
        mains = [
            uri for uri in uris if uri.startswith("skill://") and uri.endswith(f"/{SKILL_FILE}")
        ]
        files: dict[str, list[str]] = {uri: [] for uri in mains}
        for uri in uris:
            for depth in range(1, _DEEPEST_FILE + 1):
                main = f"{uri.rsplit('/', depth)[0]}/{SKILL_FILE}"
                if main in files:
                    files[main].append(uri)
        for uri in mains:
            self._expect(client, uri, files[uri], None)

    def _expect(self, client: Client, uri: str, files: Sequence[str], entry: Skill | None) -> None:
        if uri in self.skills:
            return
        folder = uri.removesuffix(SKILL_FILE)
        names = {unquote(file.removeprefix(folder)) for file in files if file.startswith(folder)}
        # `_manifest` is FastMCP's index of the files, and not one of them.
        in_order = (SKILL_FILE, *sorted(names - {SKILL_FILE, "_manifest"}))
        self.skills[uri] = ServedSkill(_name_in(uri), uri, files=in_order, fault=_UNREAD)
        self._reads.append(partial(self._read_skill, client, uri, entry))

    async def _read_skill(self, client: Client, uri: str, entry: Skill | None) -> None:
        content = b""
        fault = ""
        try:
            content = _bytes_of(await client.read_resource(uri))
            if entry:
                verify_file(entry, SKILL_FILE, content, allow_dynamic=True)
        except ConnectionClosedError:
            raise
        except (MCPError, ValueError) as error:
            fault = explain(error)
        self.skills[uri] = self.skills[uri]._replace(content=content, fault=fault)

    async def _list_prompts(self, client: Client) -> None:
        for prompt in await self._pages("prompts", client.list_prompts):
            names = tuple(each.name for each in prompt.arguments or ())
            required = tuple(each.name for each in prompt.arguments or () if each.required)
            self.prompts[prompt.name] = ServedPrompt(
                prompt.name, prompt.description or "", names, required
            )
        for served in self.prompts.values():
            self._reads.append(partial(self._read_prompt, client, served))

    async def _read_prompt(self, client: Client, prompt: ServedPrompt) -> None:
        placeholders = {name: f"${name}" for name in prompt.arguments}
        try:
            answer = await client.get_prompt(prompt.name, placeholders)
        except ConnectionClosedError:
            raise
        except (MCPError, ValueError):
            return
        text = "\n\n".join(map(_text_of, answer.messages))
        if len(text) <= SKILL_BYTES:
            self.prompts[prompt.name] = prompt._replace(text=text)


def offers_skills(client: Client) -> bool:
    """Whether the server declared the skills extension."""
    return EXTENSION_ID in (client.server_capabilities.extensions or {})


def explain(error: BaseException) -> str:
    """An error in words. Pydantic's own quote the input, cut so that half a secret could show."""
    if not isinstance(error, ValidationError):
        return str(error) or type(error).__name__
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"][:1]))
    problem = first["msg"].removeprefix("Value error, ")
    return f"{place}: {problem}" if place else problem


def _name_in(uri: str) -> str:
    return unquote(uri.removesuffix(f"/{SKILL_FILE}").rpartition("/")[2]) or uri


def _text_of(message: types.PromptMessage) -> str:
    if isinstance(message.content, types.TextContent):
        return message.content.text
    return f"[{message.content.type}]"


def _bytes_of(result: types.ReadResourceResult) -> bytes:
    if not result.contents:
        raise ValueError(f"the server sent nothing for its {SKILL_FILE}")
    item = result.contents[0]
    if isinstance(item, types.TextResourceContents):
        content = item.text.encode()
    else:
        content = base64.b64decode(item.blob)
    if len(content) > SKILL_BYTES:
        raise ValueError(
            f"its {SKILL_FILE} has {len(content):,} bytes, and the limit is {SKILL_BYTES:,}"
        )
    return content
