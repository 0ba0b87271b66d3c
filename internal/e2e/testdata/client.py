"""Start nacre with the official Python client, and print one search's result."""

import asyncio
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main(binary: str, query: str) -> None:
    async with stdio_client(StdioServerParameters(command=binary, args=["mcp"])) as streams:
        async with ClientSession(*streams) as session:
            await session.initialize()
            assert "search_history" in [tool.name for tool in (await session.list_tools()).tools]
            result = await session.call_tool("search_history", {"query": query})
            print(result.content[0].text)


asyncio.run(main(*sys.argv[1:]))
