"""Show the view, let the agent choose, carry that out, and again."""

from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from functools import partial
from inspect import isawaitable
from typing import TypeVar, Unpack

from wci_sim.agent.chats import Message
from wci_sim.agent.episode import AgentOptions, Episode
from wci_sim.agent.transcript import Transcript
from wci_sim.errors import UsageError
from wci_sim.session import Session

T = TypeVar("T")

Agent = Callable[[list[Message]], object]
"""Takes a turn's messages. Returns a move, an SDK's response or a part of one, or None to stop."""


def run_agent(session: Session, agent: Agent, task: str = "", **options: Unpack[AgentOptions]) -> Transcript:
    """Let `agent` use an opened session until it answers, stops or has used up its steps.

    An exception, such as a model client's, passes through with the turns so far as its `transcript`.
    """
    episode = Episode(session, task, **options)
    with _keeping_transcript(episode):
        while not episode.is_over:
            reply = agent(episode.messages)
            if isawaitable(reply):
                if isinstance(reply, Coroutine):
                    reply.close()
                raise UsageError("this agent is async: use `await run_agent_async(...)`")
            episode.take(reply)
    return episode.transcript


async def run_agent_async(
    session: Session, agent: Agent, task: str = "", **options: Unpack[AgentOptions]
) -> Transcript:
    """`run_agent` for an async agent. Give each its own session, and run them side by side with `asyncio.gather`."""
    import asyncio

    async def step(work: Callable[[], T]) -> T:
        # A live site is waited for on a thread. An app in this process may be tied to the thread that made it.
        return await asyncio.to_thread(work) if session.live_origins else work()

    episode = await step(lambda: Episode(session, task, **options))
    with _keeping_transcript(episode):
        while not episode.is_over:
            reply = agent(await step(lambda: episode.messages))
            await step(partial(episode.take, await reply if isawaitable(reply) else reply))
    return episode.transcript


@contextmanager
def _keeping_transcript(episode: Episode) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        vars(error)["transcript"] = episode.transcript
        raise
